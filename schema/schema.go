package schema

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/dialect"
	"github.com/jsondrip/jsondrip/schema/internal/infer"
	"github.com/jsondrip/jsondrip/schema/internal/validator"
)

// A Schema is a compiled JSON Schema with its options. It is safe for concurrent use.
type Schema struct {
	forParsers
	accepts *validator.Schema // what an answer is checked against
	asks    dialect.Ask       // what a model is asked for; for a Go type, this is narrower
}

// forParsers makes a Schema a [partial.Schema].
type forParsers = engine.Schema

// Compile reads a JSON Schema of draft 4, 6, 7, 2019-09 or 2020-12. One without
// $schema is taken for 2020-12.
//
// It reads no file and no URL: a schema that this one refers to must be given
// with [Resource]. Patterns are those of ECMAScript.
func Compile(data []byte, opts ...Option) (*Schema, error) {
	return compile(infer.Result{Asked: string(data), Accepted: string(data)}, opts)
}

// CompileParameters is [Compile] for the parameters of a tool, as a request or an MCP server
// lists them. They must describe an object. With no data, or with null, any object fits.
//
// It also takes the slips that are common there and have one meaning, such as "required": null,
// "type": "STRING", or "required": true on a property.
func CompileParameters(data []byte, opts ...Option) (*Schema, error) {
	source, err := validator.ReadSchema(cmp.Or(strings.TrimSpace(string(data)), "null"))
	if err != nil {
		return nil, fmt.Errorf("bad schema: %w", err)
	}
	text, err := dialect.Tidy(source)
	if err != nil {
		return nil, fmt.Errorf("bad schema: %w", err)
	}
	s, err := Compile([]byte(text), opts...)
	if err == nil && !s.accepts.TakesObjects() {
		return nil, errNoObject
	}
	return s, err
}

var errNoObject = errors.New("bad schema: the arguments of a tool are an object, and it allows none")

// For makes the schema of a Go type, by the rules of encoding/json.
//
// A struct takes no other keys than its fields, and requires those without omitempty or
// omitzero. A pointer may be null. An interface needs [partial.RegisterUnion] first. The
// jsonschema tag adds keywords, as in `jsonschema:"enum=low,high,description=How urgent"`,
// and a format is checked. A field with `jsonschema:"-"` is left out, and no key fills it.
//
// The check takes a little more than a model is asked for, so that what encoding/json
// writes passes: null for a nil slice or map, and any letter case in the key of a field
// that has no json tag. A type with UnmarshalJSON is asked for as the kind of JSON that
// the method reads, which For learns by calling it with a few samples. If it reads the
// struct's own fields, they are checked like those of any struct.
func For[T any](opts ...Option) (*Schema, error) { return forType(reflect.TypeFor[T](), "", opts) }

// forType is [For] with a prefix for the name of each definition.
func forType(t reflect.Type, prefix string, opts []Option) (*Schema, error) {
	texts, err := infer.Type(t, prefix)
	if err != nil {
		return nil, err
	}
	return compile(texts, append([]Option{Formats()}, opts...))
}

// compile makes a Schema of the form that is asked for and the form that is accepted.
func compile(texts infer.Result, opts []Option) (*Schema, error) {
	var c config
	for _, opt := range opts {
		opt(&c)
	}
	c.AnyCase = texts.Untagged
	if c.IgnoreUnknownKeys {
		c.AnyCase = texts.Keys // The decoder fills "count" from "Count", so that must not go unchecked.
	}
	if c.err != nil {
		return nil, fmt.Errorf("bad schema: %w", c.err)
	}
	accepts, err := validator.Compile(texts.Accepted, c.Options)
	asked := accepts
	if err == nil && texts.Asked != texts.Accepted {
		asked, err = validator.Compile(texts.Asked, validator.Options{Resources: c.Resources})
	}
	if err != nil {
		return nil, fmt.Errorf("bad schema: %w", err)
	}
	return &Schema{
		forParsers: engine.WithKinds(engine.NewSchema(accepts.Roots(), accepts.NewChecker), accepts.KindsAt),
		accepts:    accepts,
		asks:       dialect.Ask{Answer: asked, Reply: c.askedReply, DropsNulls: c.Coerce},
	}, nil
}

// MarshalJSON returns the schema as compact JSON, such as for a tool's parameters.
func (s *Schema) MarshalJSON() ([]byte, error) { return s.asks.Answer.JSON().MarshalJSON() }

// Check judges a value that is already whole, and changes nothing in it. Its error lists
// up to 100 problems, in the order of the text.
//
// The value may be decoded into a struct afterwards. So Check also refuses a key that the schema
// names only in another letter case, and the key of a field that [For] has left out.
func (s *Schema) Check(v partial.Value) error {
	if v.State("") != partial.Closed {
		return engine.Invalid(v, "the value is not whole", partial.ErrMissing)
	}
	// The value may come from a parser that had no schema, and so no limit on numbers.
	if _, err := validator.Read(v.String(), partial.MaxDepth(maxCheckedDepth)); err != nil {
		return err
	}
	if err := s.accepts.Check(v); err != nil {
		return err
	}
	return s.accepts.CheckKeys(v)
}

// maxCheckedDepth bounds the recursion of [Schema.Check].
const maxCheckedDepth = 10_000
