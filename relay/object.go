package relay

// The response is the document's text and nothing else. Its last byte waits for the verdict,
// so only a complete answer is ever valid JSON.

import (
	"net/http"
	"time"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/internal/feed"
	"github.com/jsondrip/jsondrip/stream"
)

// ServeObject is like [Serve], for the useObject hook of Vercel's AI SDK. It sends
// the answer's one document as compact JSON in a text/plain response.
//
// That has no place for a verdict and no way to take text back. So the response
// is aborted, which the hook reports as an error, unless the outcome is complete;
// and also if what was sent is withdrawn. If nothing has been sent by then, the status is 502.
//
// Where a response cannot be aborted, the document is sent only at the end. That is
// so in HTTP/1.0, under Fiber, and behind middleware whose ResponseWriter neither
// embeds the one that it wraps nor has an Unwrap method. With partial.Last the document
// waits too, since a later one may replace it.
func ServeObject(w http.ResponseWriter, r *http.Request, model Model, opts ...Option) error {
	config := newConfig(opts)
	config.Prose, config.Reasoning, config.RawText, config.ManyDocuments = false, false, false, false
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	to := &object{response: newResponse(w, config.heartbeat)}
	to.abortable = r.ProtoAtLeast(1, 1) && to.setDeadline != nil && to.setDeadline(time.Time{}) == nil
	return newGeneration(r.Context(), config, to).run(model)
}

// An object is the receiver of [ServeObject].
type object struct {
	response
	abortable bool

	document *feed.Document
	text     jsonText
	last     []byte // the end of the text, which waits for the verdict
	spoiled  error  // why the text can no longer be right
}

// notJSON makes any start of an object or an array unreadable, so that the hook
// drops the value that it was showing.
const notJSON = "\n,\"\":\"\n"

// beforeAbort gives a browser time to read the last text. It drops what it has not
// read when the response breaks.
const beforeAbort = 200 * time.Millisecond

func (o *object) update(u *feed.Update) (bool, error) {
	if o.spoiled == nil {
		o.spoiled = o.follow(u)
	}
	if o.spoiled != nil || o.document == nil || o.document.Provisional || !o.abortable {
		return false, o.spoiled
	}
	piece := o.text.extend(o.document.Value)
	if len(piece) > 0 && o.text.writer.Depth() == 0 {
		closer := 0 // A root that is a scalar is held whole.
		if o.document.Value.Kind() >= partial.String {
			closer = len(piece) - 1
		}
		o.last, piece = append(o.last, piece[closer:]...), piece[:closer]
	}
	if len(piece) == 0 {
		return false, nil
	}
	return true, o.write(piece)
}

// follow picks the document, and returns an error if the response cannot be right.
func (o *object) follow(u *feed.Update) error {
	if o.document != nil && o.document.Withdrawn {
		if o.begun {
			_ = o.write([]byte(notJSON)) // The response is aborted either way.
			return stream.ErrWithdrawn
		}
		o.document, o.text, o.last = nil, jsonText{}, nil
	}
	for _, d := range u.Documents {
		if d.IsAnswer() && d.Value.Kind() != 0 {
			o.document = d
		}
	}
	return nil
}

// beat has nothing to send: any byte would be part of the document.
func (*object) beat() error { return nil }

// judge refuses an answer that has no document to send.
func (o *object) judge() error {
	if o.document == nil {
		return &partial.NoJSONError{} // Only calls or other choices had one.
	}
	return nil
}

func (o *object) end(v feed.Verdict) error {
	switch {
	case v.Outcome == partial.Complete:
		return o.write(append(o.last, o.text.extend(o.document.Value)...))
	case !o.begun:
		http.Error(o.w, v.Message, http.StatusBadGateway)
		return nil
	}
	time.Sleep(beforeAbort)
	// A deadline that has passed breaks the response. Unlike a panic, no middleware
	// can recover from it, and the handler goes on.
	return o.setDeadline(time.Unix(1, 0))
}
