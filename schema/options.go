package schema

import (
	"fmt"
	"reflect"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/validator"
)

// An Option changes what a [Schema] does.
type Option func(*config)

type config struct {
	validator.Options
	askedReply *validator.Schema
	err        error
}

// Defaults gives each missing member its default when its object closes, and
// reports that as a repair of kind Defaulted. A default that breaks its own schema
// is not used; nor is one in a union whose branch is still in doubt, nor one that might make
// a valid document invalid.
func Defaults() Option { return func(c *config) { c.Defaults = true } }

// Coerce mends a value if nothing is lost by it, and reports that as a repair of kind
// Coerced. Where the schema needs it:
//   - a string that holds JSON, such as "25", "true" or "[1, 2]", becomes that JSON;
//   - a string that differs from one enum value only in letter case becomes that value;
//   - a number becomes a string with the same digits;
//   - 3.0 becomes the integer 3;
//   - one value becomes a list of one, but not a blank string, a word for null such as
//     "None", or an object that is empty or starts with a key that the elements do not have;
//   - an optional member that is null, and must not be, is left out.
//
// A valid document changes only in how its integers are written. A string that may yet
// be coerced stays out of snapshots until that is settled.
func Coerce() Option { return func(c *config) { c.Coerce = true } }

// Formats checks the format keyword under a $schema of 2019-09 or 2020-12, which
// make it a mere note. Everywhere else it is checked without this option.
func Formats() Option { return func(c *config) { c.Formats = true } }

// IgnoreUnknownKeys lets an object have keys that the schema does not name, even where it
// says "additionalProperties": false, as that of a struct does. They stay in the document.
// A model is still asked for the named keys only.
func IgnoreUnknownKeys() Option { return func(c *config) { c.IgnoreUnknownKeys = true } }

// Resource supplies the schema that a $ref names by this URL, which may be
// relative, as in "address.json".
func Resource(url string, data []byte) Option {
	supplied := validator.Resource{URL: url, Text: string(data)}
	return func(c *config) { c.Resources = append(c.Resources, supplied) }
}

// Rule adds a check that a schema cannot state. It gets each document that passed
// the schema, as a T, and may be called by several goroutines at once.
//
// Its error makes the document invalid, and is the cause of the
// [*partial.InvalidError]. To name paths, return such an error yourself.
func Rule[T any](rule func(T) error) Option {
	return func(c *config) {
		c.Rules = append(c.Rules, func(doc partial.Value) error {
			decoded, err := engine.Decode[T](doc, engine.AnyKeys)
			if err != nil {
				return err
			}
			return rule(decoded)
		})
	}
}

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
