package relay

// Each write to a client is flushed, and has a deadline. So a client that stops reading costs
// a bounded time, and the first error ends the response.

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"time"
)

// A response is one that is written a piece at a time.
type response struct {
	w           http.ResponseWriter
	flush       func() error          // nil if the writer cannot
	setDeadline func(time.Time) error // nil if the writer has no deadlines
	timeout     time.Duration
	made        time.Time // when the response was made
	begun       bool      // the status has been sent
	err         error     // the error of the first write that failed
}

func newResponse(w http.ResponseWriter, heartbeat time.Duration) response {
	header := w.Header()
	header.Set("Cache-Control", "no-store, no-transform")
	header.Set("X-Accel-Buffering", "no")
	header.Set("X-Content-Type-Options", "nosniff")
	return response{w: w, flush: flusherOf(w), setDeadline: deadlineOf(w), timeout: writeBeats * heartbeat, made: time.Now()}
}

// maxKeptBody is how much of a request's body is read ahead of the response.
const maxKeptBody = 1 << 20

// keepBody lets a [Model] read the request's body after the response has begun. In HTTP/1, the
// server discards what is unread at the first write, so a prompt in a form would be empty.
//
// Full duplex alone would prevent that, but the server notices a client's leaving only once the
// body has been read. So a body is read ahead, and only a large one is left to full duplex.
func keepBody(w http.ResponseWriter, r *http.Request) {
	if r.ProtoMajor != 1 || r.Body == nil || r.Body == http.NoBody {
		return
	}
	head, err := io.ReadAll(io.LimitReader(r.Body, maxKeptBody))
	if len(head) == maxKeptBody {
		_ = http.NewResponseController(w).EnableFullDuplex() // If the writer has none, reading the rest may fail.
	} else if err == nil {
		err = io.EOF // The server may close the body, and its own Read would then fail.
	}
	r.Body = &keptBody{ReadCloser: r.Body, head: bytes.NewReader(head), err: err}
}

// A keptBody is a request's body whose start has been read ahead.
type keptBody struct {
	io.ReadCloser // the rest

	head *bytes.Reader
	err  error // the error that ended the reading ahead
}

func (b *keptBody) Read(p []byte) (int, error) {
	switch {
	case b.head.Len() > 0:
		return b.head.Read(p)
	case b.err != nil:
		return 0, b.err
	}
	return b.ReadCloser.Read(p)
}

// write writes and flushes, under a deadline.
func (r *response) write(data []byte) error {
	if r.err != nil {
		return r.err
	}
	if r.setDeadline != nil {
		age := time.Since(r.made)                      // This reads one clock, where time.Now reads two.
		_ = r.setDeadline(r.made.Add(age + r.timeout)) // The write reports a broken connection.
	}
	if !r.begun { // Middleware that compresses sets its headers here, so it must precede a flush.
		r.begun = true
		r.w.WriteHeader(http.StatusOK)
	}
	_, err := r.w.Write(data)
	if err == nil && r.flush != nil {
		err = r.flush()
	}
	if err != nil {
		r.err = fmt.Errorf("writing to the client: %w", err)
	} else if r.setDeadline != nil {
		_ = r.setDeadline(time.Time{}) // HTTP/2 resets a stream at its deadline, even between writes.
	}
	return r.err
}

type unwrapper interface{ Unwrap() http.ResponseWriter }

// flusherOf finds the Flush that an [http.ResponseController] would call. Unlike
// that, it can tell that there is none before anything is written.
func flusherOf(w http.ResponseWriter) func() error {
	switch w := w.(type) {
	case interface{ FlushError() error }:
		return w.FlushError
	case http.Flusher:
		return func() error {
			w.Flush()
			return nil
		}
	case unwrapper:
		return flusherOf(w.Unwrap())
	}
	return nil
}

// deadlineOf finds the write deadline of the connection, behind any middleware.
func deadlineOf(w http.ResponseWriter) func(time.Time) error {
	switch w := w.(type) {
	case nil:
		return nil
	case interface{ SetWriteDeadline(time.Time) error }:
		return w.SetWriteDeadline
	case unwrapper:
		return deadlineOf(w.Unwrap())
	}
	return deadlineOf(embeddedWriter(w))
}

// embeddedWriter returns the writer in a wrapper's field ResponseWriter, or nil.
// Much middleware, such as gin's gzip, embeds one and has no Unwrap method.
func embeddedWriter(w http.ResponseWriter) http.ResponseWriter {
	wrapper := reflect.Indirect(reflect.ValueOf(w))
	if wrapper.Kind() != reflect.Struct {
		return nil
	}
	field, found := wrapper.Type().FieldByName("ResponseWriter")
	if !found {
		return nil
	}
	value, err := wrapper.FieldByIndexErr(field.Index)
	if err != nil {
		return nil
	}
	inner, _ := reflect.TypeAssert[http.ResponseWriter](value)
	return inner
}

// An output takes events to one client: as server-sent events, or to a loop.
type output interface {
	// add queues a JSON text with no line breaks, and keeps no reference to it. The
	// id may be empty.
	add(id string, event []byte)

	// send sends what is queued, and reports whether there was anything.
	send() (bool, error)

	// beat sends something that keeps the connection open, and that pages ignore.
	beat() error
}

// endID is the id of a verdict, so a client that comes back with it has seen all.
const endID = "end"

// An eventStream is a response of server-sent events.
type eventStream struct {
	response
	queued []byte
}

const beatComment = ": beat\n\n"

// newEventStream begins a response of events. If the writer cannot stream, it answers the
// request with an error.
func newEventStream(w http.ResponseWriter, heartbeat time.Duration) (*eventStream, error) {
	c := &eventStream{response: newResponse(w, heartbeat), queued: make([]byte, 0, usualEvent)}
	if c.flush == nil {
		http.Error(w, "this server cannot stream", http.StatusInternalServerError)
		return nil, errors.New("the ResponseWriter must have a Flush or Unwrap method")
	}
	w.Header().Set("Content-Type", "text/event-stream")
	return c, nil
}

func (c *eventStream) add(id string, event []byte) { c.queued = appendEvent(c.queued, id, event) }

// emit queues an event with no id.
func (c *eventStream) emit(event []byte) { c.add("", event) }

func (c *eventStream) send() (bool, error) {
	if len(c.queued) == 0 {
		return false, c.err
	}
	err := c.write(c.queued)
	c.queued = c.queued[:0]
	return true, err
}

func (c *eventStream) beat() error { return c.write([]byte(beatComment)) }

func appendEvent(dst []byte, id string, event []byte) []byte {
	if id != "" {
		dst = append(append(append(dst, "id: "...), id...), '\n')
	}
	return append(append(append(dst, "data: "...), event...), "\n\n"...)
}

// sendNow sends an event at once, after any that are queued.
func sendNow(out output, id string, event []byte) error {
	out.add(id, event)
	_, err := out.send()
	return err
}
