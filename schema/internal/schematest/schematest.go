// Package schematest holds what the tests of package schema and its internal packages share.
package schematest

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
)

// These members name each draft.
const (
	Draft4    = `"$schema": "http://json-schema.org/draft-04/schema#"`
	Draft7    = `"$schema": "http://json-schema.org/draft-07/schema#"`
	Draft2019 = `"$schema": "https://json-schema.org/draft/2019-09/schema"`
	Draft2020 = `"$schema": "https://json-schema.org/draft/2020-12/schema"`
)

// TB is a test or a property.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Compile compiles a schema, or ends the test.
func Compile(t TB, text string, opts ...schema.Option) *schema.Schema {
	t.Helper()
	s, err := schema.Compile([]byte(text), opts...)
	if err != nil {
		t.Fatalf("Compile(%s): %v", text, err)
	}
	return s
}

// A Reading is what came of a text.
type Reading struct {
	Outcome  partial.Outcome
	Doc      string // if it is complete
	Problems []string
	Excerpt  string
	Repairs  []partial.Repair
}

// Read parses a text strictly, so many bytes at a time.
func Read(s *schema.Schema, text string, size int, opts ...partial.Option) (Reading, error) {
	p := engine.NewParser(append(opts, partial.Strict(), partial.Validate(s))...)
	p.Keep()
	for i := 0; i < len(text); i += size {
		_, _ = p.WriteString(text[i:min(i+size, len(text))])
	}
	err := p.Close()
	r := Reading{Outcome: partial.OutcomeOf(err), Problems: Problems(err)}
	if invalid, ok := errors.AsType[*partial.InvalidError](err); ok {
		r.Excerpt = invalid.Excerpt
	}
	if err == nil {
		r.Doc, r.Repairs = p.Kept()[0].Value.String(), p.Kept()[0].Repairs
	}
	return r, err
}

// Problems returns the problems of an invalid document, each as "path: message".
func Problems(err error) []string {
	var lines []string
	if invalid, ok := errors.AsType[*partial.InvalidError](err); ok {
		for _, problem := range invalid.Problems {
			lines = append(lines, problem.String())
		}
	}
	return lines
}

// Value parses strict JSON, or ends the test.
func Value(t TB, text string) partial.Value {
	t.Helper()
	v, err := partial.Parse[partial.Value](text, partial.Strict())
	if err != nil {
		t.Fatalf("Parse(%s): %v", text, err)
	}
	return v
}

// Verdict returns the outcome of a whole document that is valid or not.
func Verdict(valid bool) partial.Outcome {
	if valid {
		return partial.Complete
	}
	return partial.Invalid
}

// For makes the schema of a type, or ends the test.
func For[T any](t *testing.T, opts ...schema.Option) *schema.Schema {
	t.Helper()
	s, err := schema.For[T](opts...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Open returns a stream that checks a text, which arrives a byte at a time.
func Open(t *testing.T, s *schema.Schema, text string, opts ...stream.Option) *stream.Stream {
	answer := stream.New(stream.FromText(iotest.OneByteReader(strings.NewReader(text))), append(opts, partial.Validate(s))...)
	t.Cleanup(func() { _ = answer.Close() })
	return answer
}

// Each returns the values that match a pattern, up to the first error.
func Each[T any](s *stream.Stream, pattern string) (values []T, err error) {
	for value, err := range stream.Each[T](s, pattern) {
		if err != nil {
			return values, err
		}
		values = append(values, value)
	}
	return values, nil
}

// CheckFailsAt writes a text a byte at a time. The text has one bar, which is not
// written. The error must come with the last byte before the bar, as in `{"n": "|x"}`, and
// be the same if the text is written at once. In want, "; " separates the problems.
func CheckFailsAt(t *testing.T, s *schema.Schema, marked, want string) {
	t.Helper()
	before, after, _ := strings.Cut(marked, "|")
	text := before + after
	p := partial.NewParser(partial.Strict(), partial.Validate(s))
	written := 0
	for ; written < len(text) && p.Err() == nil; written++ {
		_, _ = p.WriteString(text[written : written+1])
	}
	if diff := cmp.Diff([]string{before, want}, []string{text[:written], strings.Join(Problems(p.Err()), "; ")}); diff != "" {
		t.Errorf("text up to the error, and its problems (-want +got):\n%s", diff)
	}
	whole, _ := Read(s, text, len(text))
	if bytewise, _ := Read(s, text, 1); !cmp.Equal(whole, bytewise) || whole.Excerpt == "" {
		t.Errorf("at once: %v\na byte at a time: %v", whole, bytewise)
	}
}

// Request returns the fields that an API is sent for a schema, as one object.
func Request(t *testing.T, s *schema.Schema, api schema.API) partial.Value {
	t.Helper()
	fields, err := s.Request(api)
	if err != nil {
		t.Fatal(err)
	}
	body, err := json.Marshal(fields)
	if err != nil {
		t.Fatal(err)
	}
	return Value(t, string(body))
}

// SchemaIn gives the path of the schema in what [Request] returns.
var SchemaIn = map[schema.API]string{
	schema.OpenAIChat: "/response_format/json_schema/schema",
	schema.Anthropic:  "/output_config/format/schema",
	schema.Gemini:     "/generationConfig/responseJsonSchema",
	schema.Ollama:     "/format",
	schema.VLLM:       "/response_format/json_schema/schema",
}

// Shapes is a sample tagged union.
const Shapes = `{"oneOf": [
	{"type": "object", "required": ["kind", "radius"], "properties": {"kind": {"const": "circle"}, "radius": {"type": "number"}}},
	{"type": "object", "required": ["kind", "side"], "properties": {"kind": {"const": "square"}, "side": {"type": "number"}}}]}`

// A Line is one item of an [Order].
type Line struct {
	Name  string `json:"name"`
	Count int    `json:"count" jsonschema:"minimum=1"`
	Unit  string `json:"unit,omitempty" jsonschema:"enum=kg,enum=piece,default=piece"`
}

// An Order is a sample type with a limit, an enum and a default.
type Order struct {
	Lines []Line `json:"lines"`
}

// Unable is a sample error reply.
type Unable struct {
	Error string   `json:"error"`
	Need  []string `json:"need,omitempty"`
}
