package schema

import (
	"fmt"
	"reflect"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/validator"
)

// ErrorReply declares what the model replies when it cannot answer, such as
// {"error": "...", "need": [...]}. T is a struct with at least one required field.
//
// A document that fits [For] of T fails with a [*ReplyError], even if it fits the
// schema too. While a document may still be that reply, the error of an early
// check waits, and so does the text from the fault on.
func ErrorReply[T any]() Option {
	return func(c *config) {
		s, err := forType(reflect.TypeFor[T](), "Reply", nil)
		switch {
		case err != nil:
			c.err = fmt.Errorf("error reply: %w", err)
		case s.accepts.JSON().Member("required").Len() == 0:
			c.err = fmt.Errorf("error reply %v needs a required field, to tell it from an answer", reflect.TypeFor[T]())
		default:
			decode := func(text string) error { return decodeReply[T](text, s) }
			c.Reply, c.askedReply = &validator.Reply{Schema: s.accepts, Decode: decode}, s.asks.Answer
		}
	}
}

// decodeReply reads the reply under its own schema, which decides the fields that it may fill.
func decodeReply[T any](text string, s *Schema) error {
	value, err := partial.Parse[T](text, partial.Strict(), partial.Validate(s))
	if err != nil {
		return err
	}
	return &ReplyError[T]{Reply: value, Excerpt: display.Head(text, 400)}
}

// A ReplyError says that the model gave the reply that [ErrorReply] declared. It
// is a [partial.ErrRefused], so it counts as no fault of form and is not retried.
type ReplyError[T any] struct {
	Reply   T
	Excerpt string // the start of the reply, as JSON
}

func (e *ReplyError[T]) Error() string { return "the model gave the error reply " + e.Excerpt }

// Is reports whether target is [partial.ErrRefused].
func (e *ReplyError[T]) Is(target error) bool { return target == partial.ErrRefused }
