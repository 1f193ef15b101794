package validator_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
)

// A load is a schema, and a large document that fits it.
type load struct{ name, schema, doc string }

// loads returns documents of about this size, and one of 999 levels.
func loads(size int) []load {
	const records = `{"type": "array", "items": {"type": "object", "additionalProperties": false,
		"required": ["id", "name", "state", "price", "tags"], "properties": {
		"id": {"type": "integer", "minimum": 0}, "name": {"type": "string", "maxLength": 80},
		"state": {"enum": ["open", "paid", "shipped"]}, "price": {"anyOf": [{"type": "number"}, {"type": "null"}]},
		"tags": {"type": "array", "maxItems": 9, "items": {"type": "string"}}}}}`
	const tiny = `{"type": "array", "items": {"type": "object", "required": ["a"], "properties": {"a": {"type": "integer"}}}}`
	const tree = `{"type": "array", "items": {"$ref": "#/$defs/n"}, "$defs": {"n": {"oneOf": [
		{"type": "object", "required": ["op"], "properties": {"op": {"const": "not"}, "of": {"$ref": "#/$defs/n"}}},
		{"type": "object", "required": ["op"], "properties": {"op": {"const": "is"}, "name": {"type": "string"}}}]}}}`
	many := func(element string) string {
		return schematest.Array(size/(len(element)+1), func() string { return element })
	}
	return []load{
		{"records", records, many(`{"id": 1207, "name": "Order number 1207", "state": "shipped", "price": 12.25, "tags": ["gift", "春天"]}`)},
		{"tiny", tiny, many(`{"a":1}`)},
		{"unknown-keys", tiny, many(`{"a": 1, "note": "x", "confidence": 0.5}`)},
		{"patterns", `{"items": {"patternProperties": {"^[0-9]+$": {"type": "string"}}}}`, many(`{"1207": "x", "1208": "y"}`)},
		{"unique", `{"items": {"uniqueItems": true}}`, many(`[10, 20.5, "a", {"b": 300}]`)},
		{"union", tree, many(`{"op": "not", "of": {"op": "is", "name": "colour"}}`)},
		{"deep", `{"type": "object", "properties": {"a": {"$ref": "#"}}}`, strings.Repeat(`{"a":`, 998) + "{}" + strings.Repeat("}", 998)},
		{"deep-union", tree, "[" + strings.Repeat(`{"op":"not","of":`, 997) + `{"op":"is"}` + strings.Repeat("}", 997) + "]"},
	}
}

// parse reads a text so many bytes at a time. The schema may be nil.
func parse(t schematest.TB, s *schema.Schema, text string, size int) {
	p := partial.NewParser(partial.Validate(s))
	for i := 0; i < len(text); i += size {
		_, _ = p.WriteString(text[i:min(i+size, len(text))])
	}
	if err := p.Close(); err != nil {
		t.Fatalf("%v", err)
	}
}

// BenchmarkChecking sets the parse alone against the parse with a schema.
func BenchmarkChecking(b *testing.B) {
	for _, size := range []struct{ doc, piece int }{{10 << 10, 4}, {8 << 20, 4096}} {
		for _, l := range loads(size.doc) {
			schemas := []*schema.Schema{nil, schematest.Compile(b, l.schema), schematest.Compile(b, l.schema, schema.Coerce())}
			for i, name := range []string{"parse", "check", "coerce"} {
				b.Run(fmt.Sprintf("by%d/%s/%s", size.piece, l.name, name), func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						parse(b, schemas[i], l.doc, size.piece)
					}
				})
			}
		}
	}
}
