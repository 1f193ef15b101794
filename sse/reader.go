package sse

import "net/http"

// A wireFormat is one way that providers write their payloads.
type wireFormat struct {
	name string

	// matches reports whether a payload has the format's shape. It must not accept the
	// payloads of another format, or JSON that a model might write as its answer.
	matches func(root value) bool

	// ownsError reports whether a payload that is an error is written in the format's style.
	// It may be nil. It only gives a name to the format of a response that has nothing else.
	ownsError func(root value) bool

	// newReader returns the reader for one response.
	newReader func() decoder

	endsWithDone  bool // the event [DONE] is its end marker
	endsWithArray bool // the ] that ends a body is its end marker
}

// A decoder reads the payloads of one response. Errors of the shapes that all formats
// share are left to the source.
type decoder interface {
	// decode turns a payload into deltas. If the output has a message, it also keeps
	// there what must be sent back. The root is valid only until it returns.
	decode(root value, e event, out *output)

	messageShape
}

// A requestReader is a reader that needs to know what was asked for.
type requestReader interface {
	// readRequest is called before the first payload is decoded. The request may be nil.
	readRequest(*http.Request)
}

// A flusher is a reader that holds payloads back.
type flusher interface {
	// flush is called when the response has ended, in whatever way.
	flush(*output)
}
