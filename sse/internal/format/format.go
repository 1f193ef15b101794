// Package format says what a wire format must provide. Each provider has a package below
// this one.
//
// To add a provider:
//
//  1. Make a folder here that exports a [Format]. Package ollama is the smallest to learn from.
//  2. Give it a variable in sse/format.go, and add that to the list formats there. The tests
//     and fuzzers that range over sse.Formats then run it too.
//  3. Give it a writer in stream/streamtest, and add that to the list wires there.
//  4. If it declares tools or takes a schema in its own way, add a row to forms in schema/request.go.
//
// Framing, limits, HTTP errors and the rules for calls come with it. A finish reason or an
// error code of its own is a row in emit/finish.go or fault/codes.go.
package format

import (
	"net/http"

	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// A Format is one way that providers write their payloads.
type Format struct {
	Name string

	// Matches reports whether a payload has the format's shape. It must not accept the
	// payloads of another format, or JSON that a model might write as its answer.
	Matches func(root payload.Value) bool

	// OwnsError reports whether a payload that is an error is written in the format's style.
	// It may be nil. It serves only to name the format of a response that holds nothing else.
	OwnsError func(root payload.Value) bool

	// NewReader returns the reader for one response.
	NewReader func() Reader

	EndsWithDone  bool // the event [DONE] is its end marker
	EndsWithArray bool // the ] that ends a body is its end marker
}

// A Reader reads the payloads of one response. Errors of the shapes that all formats
// share are left to the source.
type Reader interface {
	// Decode turns a payload into deltas. If the output has a message, it also keeps
	// there what must be sent back. The root is valid only until Decode returns.
	//
	// It is not called for a payload that only repeats a run of earlier ones with other
	// text, so it must not count payloads without looking at their text. See sse/repeat.go.
	Decode(root payload.Value, e framing.Event, out *emit.Output)

	emit.MessageShape
}

// A RequestReader is a reader that needs to know what was asked for.
type RequestReader interface {
	// ReadRequest is called before the first payload is decoded. The request may be nil.
	ReadRequest(*http.Request)
}

// A Flusher is a reader that holds payloads back.
type Flusher interface {
	// Flush is called when the response has ended, in whatever way.
	Flush(*emit.Output)
}
