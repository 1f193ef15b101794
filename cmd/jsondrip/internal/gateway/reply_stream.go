package gateway

import (
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/jsonwrite"
	"github.com/jsondrip/jsondrip/partial"
)

// A chunkWriter writes a streamed reply. It sends the headers only with the first chunk, so that
// a failure before then can still have an HTTP status.
//
// It ignores the errors of writing. When a client has left or stopped reading, the server ends
// the request's context, and that ends the stream.
type chunkWriter struct {
	w       http.ResponseWriter
	control *http.ResponseController
	head    func() head

	begun      bool // the headers have gone out
	hasContent bool // so has some of the answer
	unflushed  bool
	quietSince time.Time // zero if the upstream's last bytes gave a chunk

	space string // white space that the words begin with, held back until there are more

	json jsonwrite.Incremental
	sent partial.Value // the snapshot of the document that has gone out

	// A chunk of text is written by hand, since there is one for each token.
	start  string // of such a chunk, up to its key
	piece  jsonwrite.Compact
	buffer []byte
}

func newChunkWriter(w http.ResponseWriter, h func() head) *chunkWriter {
	return &chunkWriter{w: w, control: http.NewResponseController(w), head: h}
}

// document sends what a snapshot adds to the last one, as compact JSON.
func (c *chunkWriter) document(snapshot partial.Value) {
	c.piece = c.piece[:0]
	for event := range snapshot.Since(c.sent) {
		c.json.Write(&c.piece, event)
	}
	c.sent = snapshot
	if len(c.piece) > 0 {
		c.hasContent = true
		c.text(`"content":`, string(c.piece))
	}
}

// words sends a piece of the assistant's words. Many models write a blank line before a call.
// That alone is not sent, so that a bad call can still be asked for again.
func (c *chunkWriter) words(text string) {
	if !c.hasContent && strings.TrimSpace(text) == "" {
		c.space += text
		return
	}
	c.text(`"content":`, c.space+text)
	c.hasContent, c.space = true, ""
}

func (c *chunkWriter) reasoning(text string) { c.text(`"reasoning_content":`, text) }

// text sends a chunk whose delta has one string.
func (c *chunkWriter) text(key, text string) {
	c.begin()
	c.buffer = display.AppendJSON(append(append(c.buffer[:0], c.start...), key...), text)
	c.buffer = append(c.buffer, `},"finish_reason":null}]}`+"\n\n"...)
	c.write(c.buffer)
}

// chunk sends any other chunk.
func (c *chunkWriter) chunk(chunk completion) {
	c.begin()
	chunk.head = c.head()
	c.event(chunk.encode())
}

// begin sends the headers and the role, unless they have gone out.
func (c *chunkWriter) begin() {
	if c.begun {
		return
	}
	c.begun = true
	c.start = "data: " + strings.TrimSuffix(string(encode(c.head())), "}") + `,"choices":[{"index":0,"delta":{`
	header := c.w.Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-cache")
	header.Set("X-Accel-Buffering", "no") // nginx would hold the events back.
	c.chunk(completion{Choices: []choice{{Delta: object{"role": encode("assistant")}}}})
}

func (c *chunkWriter) event(data []byte) {
	c.buffer = append(append(append(c.buffer[:0], "data: "...), data...), "\n\n"...)
	c.write(c.buffer)
}

func (c *chunkWriter) write(event []byte) {
	_, _ = c.w.Write(event)
	c.unflushed = true
}

func (c *chunkWriter) flush() {
	if c.unflushed {
		_ = c.control.Flush()
		c.unflushed = false
	}
}

// longestQuiet is well within the time for which proxies and SDKs bear a silent server.
const longestQuiet = 15 * time.Second

// keepAlive sends an empty chunk if the upstream has long been sending only what must wait, such
// as a tool call. A chunk is the one kind of event that every client reads.
func (c *chunkWriter) keepAlive() {
	switch {
	case c.unflushed:
		c.quietSince = time.Time{}
	case c.quietSince.IsZero():
		c.quietSince = time.Now()
	case time.Since(c.quietSince) >= longestQuiet:
		c.chunk(completion{Choices: []choice{{Delta: object{}}}})
		c.quietSince = time.Time{}
	}
}

// A flushingBody is the upstream's body, which flushes the reply before each read. So no chunk
// waits for the upstream, and events that arrived together go out in one system call.
type flushingBody struct {
	io.ReadCloser
	chunks *chunkWriter
}

func (b flushingBody) Read(buffer []byte) (int, error) {
	b.chunks.keepAlive()
	b.chunks.flush()
	return b.ReadCloser.Read(buffer)
}

// endStream sends what had to wait for the verdict, and then the finish reason.
func (x *exchange) endStream(end *ending, finish string, done *work) {
	if end.document.Kind() != 0 {
		x.chunks.document(end.document)
	}
	rest := x.message(end)
	for _, sent := range []string{"role", "content", "refusal", "reasoning_content", "reasoning"} {
		delete(rest, sent)
	}
	if len(rest) > 0 {
		x.chunks.chunk(completion{Choices: []choice{{Delta: rest}}})
	}
	x.chunks.chunk(completion{Choices: []choice{{Delta: object{}, FinishReason: &finish}}, Work: done})
	if x.request.wantsUsage {
		x.chunks.chunk(completion{Choices: []choice{}, Usage: usageOf(end.result.Usage)})
	}
	x.chunks.event([]byte("[DONE]"))
}
