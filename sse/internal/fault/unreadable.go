package fault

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

// ErrNotResponse says that a body is no provider's response: it is plain text, or
// JSON of no known shape.
var ErrNotResponse = errors.New("the body is not a provider's response")

var (
	// ErrCutEvent says that the body ended, or its connection broke, inside an event.
	ErrCutEvent  = fmt.Errorf("%w: the body ended inside an event", stream.ErrDropped)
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

// NotResponse returns the error for a body that starts with this text, and is no response.
func NotResponse(text string) error { return &textError{ErrNotResponse, text} }

// Unreadable returns the error for a payload with this text. A limit that it passed stays a limit error.
func Unreadable(cause error, text string) error {
	if limit, ok := errors.AsType[*lexer.LimitError](cause); ok {
		if limit.Limit == lexer.LimitDepth {
			return &partial.LimitError{Limit: LimitDepth, Max: limit.Max}
		}
		return &partial.LimitError{Limit: limit.Limit, Max: limit.Max}
	}
	return &textError{fmt.Errorf("a payload is unreadable: %w", cause), text}
}

// NotObject returns the error for an event whose data is not a JSON object. The cause may be nil.
func NotObject(cause error, data string) error { return Unreadable(cmp.Or(cause, errNotObject), data) }

// OtherFormat returns the error for a payload that is not in the format that the caller named.
func OtherFormat(named, found, text string) error {
	return &textError{fmt.Errorf("%w in the format %s: it looks like %s", ErrNotResponse, named, found), text}
}

// OddEnding returns the error for a body that was cut after a payload of no known shape,
// which may be an error under a key of its own.
func OddEnding(text string) error { return &textError{errOddEnding, text} }

// Dropped marks the cause as a broken connection.
func Dropped(cause error) error { return sources.Dropped(withoutURL(cause)) }

// LimitDepth names the limit on the nesting of a payload.
const LimitDepth partial.Limit = "a payload's nesting depth"
