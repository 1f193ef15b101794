package sse

// This file has the errors for a body that cannot be read, as against those that a provider reports.

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// errNotResponse says that a body is no provider's response: it is plain text, or
// JSON of no known shape.
var errNotResponse = errors.New("the body is not a provider's response")

var (
	// errCutEvent says that the body ended, or its connection broke, inside an event.
	errCutEvent  = fmt.Errorf("%w: the body ended inside an event", stream.ErrDropped)
	errOddEnding = fmt.Errorf("%w: the body ended on a payload of no known shape", stream.ErrDropped)
	errNotObject = errors.New("it is not a JSON object")
)

// A textError is a cause, and the text that it is about.
type textError struct {
	cause error
	text  string
}

func (e *textError) Error() string { return fmt.Sprintf("%v; it starts: %s", e.cause, e.text) }
func (e *textError) Unwrap() error { return e.cause }

// notResponse returns the error for a body that starts with this text, and is no response.
func notResponse(text string) error { return &textError{errNotResponse, text} }

// unreadable returns the error for a payload with this text. A limit that it passed stays a limit error.
func unreadable(cause error, text string) error {
	if limit, ok := errors.AsType[*lexer.LimitError](cause); ok {
		if limit.Limit == lexer.LimitDepth {
			return &partial.LimitError{Limit: limitDepth, Max: limit.Max}
		}
		return &partial.LimitError{Limit: limit.Limit, Max: limit.Max}
	}
	return &textError{fmt.Errorf("a payload is unreadable: %w", cause), text}
}

// notObject returns the error for an event whose data is not a JSON object. The cause may be nil.
func notObject(cause error, data string) error { return unreadable(cmp.Or(cause, errNotObject), data) }

// otherFormat returns the error for a payload that is not in the format that the caller named.
func otherFormat(named, found, text string) error {
	return &textError{fmt.Errorf("%w in the format %s: it looks like %s", errNotResponse, named, found), text}
}

// oddEnding returns the error for a body that was cut after a payload of no known shape,
// which may be an error under a key of its own.
func oddEnding(text string) error { return &textError{errOddEnding, text} }

// dropped marks the cause as a broken connection.
func dropped(cause error) error { return sources.Dropped(withoutURL(cause)) }

// limitDepth names the limit on the nesting of a payload.
const limitDepth partial.Limit = "a payload's nesting depth"
