package relay

import (
	"cmp"
	"net/http"
	"time"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// ServeObject is like [Serve], for the useObject hook of Vercel's AI SDK. It sends
// the first choice's one document, from its text or a tool call, as compact JSON
// in a text/plain response.
//
// That has no place for a verdict and no way to take text back. So the response
// is aborted, which the hook reports as an error, unless the outcome is complete;
// and also if what was sent is withdrawn or replaced, or a different document
// follows. If nothing has been sent by then, the status is 502.
func ServeObject(w http.ResponseWriter, r *http.Request, model Model, opts ...Option) error {
	config := newConfig(opts)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	return forward(r.Context(), model, config, &object{response: newResponse(w, config.heartbeat), config: config, w: w})
}

type object struct {
	response
	*config
	w http.ResponseWriter

	document *document
	others   []partial.Value // documents that closed, until they can be compared with it
	text     jsonText
	spoiled  error // why the text can no longer be right
}

func (o *object) update(c *changes) (bool, error) {
	if o.document != nil && c.takeBack(o.document) {
		o.spoiled = cmp.Or(o.spoiled, stream.ErrWithdrawn)
	}
	for _, d := range c.documents {
		switch {
		case d.choice != 0 || d == o.document:
		case o.document == nil && d.value.Kind() != 0:
			o.document = d
		case d.ended && d.err == nil:
			o.others = append(o.others, d.value)
		}
	}
	if o.spoiled == nil && o.document != nil && o.document.ended {
		o.spoiled, o.others = o.differing(), nil
	}
	if o.spoiled != nil || o.document == nil {
		return false, o.spoiled
	}
	text := o.text.extend(o.document.value)
	return len(text) > 0, o.send(text)
}

func (o *object) differing() error {
	for _, other := range o.others {
		if o.document.err == nil && !other.Equal(o.document.value) {
			return partial.Blame(other, "useObject takes one document, and a different one follows", partial.ErrExtraDocument)
		}
	}
	return nil
}

func (o *object) send(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	return o.write(func() error {
		if _, err := o.w.Write(text); err != nil {
			return err
		}
		return o.control.Flush()
	})
}

// beat has nothing to send: any byte would be part of the document.
func (*object) beat() error { return nil }

func (o *object) end(verdict error) error {
	if verdict == nil && o.document == nil {
		verdict = &partial.NoJSONError{} // Only other choices had one.
	}
	switch {
	case verdict == nil:
		return o.send(o.text.last)
	case o.document == nil:
		http.Error(o.w, o.describe(verdict).message, http.StatusBadGateway)
	// A deadline that has passed breaks the response even behind middleware that
	// recovers from panics, and lets the handler go on.
	case o.control.SetWriteDeadline(time.Unix(1, 0)) != nil:
		panic(http.ErrAbortHandler)
	}
	return verdict
}

// jsonText spells a growing document so that each piece extends the last.
type jsonText struct {
	seen    partial.Value
	buffer  []byte
	follows bool   // a value has closed in the open container
	last    []byte // what closes the root; held back so that no bad answer is valid JSON
}

func (t *jsonText) extend(snapshot partial.Value) []byte {
	text := t.buffer[:0]
	for event := range snapshot.Since(t.seen) {
		v, start := event.Value, len(text)
		switch kind := v.Kind(); {
		case event.Kind == partial.StringGrew:
			text = display.AppendJSON(text, event.Text)
			text = append(text[:start], text[start+1:len(text)-1]...)
		case event.Kind == partial.ValueOpened:
			text = append(t.introduce(text, v), brackets[kind][0])
		case kind >= partial.String:
			text = append(text, brackets[kind][1])
		default:
			text = v.AppendJSON(t.introduce(text, v))
		}
		if t.follows = event.Kind == partial.ValueClosed; t.follows && v.Parent().Kind() == 0 {
			t.last, text = append(t.last, text[start:]...), text[:start]
		}
	}
	t.seen, t.buffer = snapshot, text
	return text
}

var brackets = [...]string{partial.String: `""`, partial.Array: "[]", partial.Object: "{}"}

func (t *jsonText) introduce(text []byte, v partial.Value) []byte {
	if t.follows {
		text = append(text, ',')
	}
	if v.Parent().Kind() == partial.Object {
		text = append(display.AppendJSON(text, v.Key()), ':')
	}
	return text
}
