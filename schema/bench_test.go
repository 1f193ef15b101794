package schema_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/jsondrip/jsondrip/partial"
)

// BenchmarkStreaming sets checks on four bytes at a time against one check at the end.
func BenchmarkStreaming(b *testing.B) {
	const records = `{"type": "array", "items": {"type": "object", "additionalProperties": false,
		"required": ["id", "name", "state", "price", "tags"], "properties": {
		"id": {"type": "integer", "minimum": 0}, "name": {"type": "string", "maxLength": 80},
		"state": {"enum": ["open", "paid", "shipped"]}, "price": {"type": "number"},
		"tags": {"type": "array", "maxItems": 9, "items": {"type": "string"}}}}}`
	record := func(i int) string {
		return fmt.Sprintf(`{"id": %d, "name": "Order number %d", "state": "shipped", "price": %d.25, "tags": ["gift", "春天"]}`, i, i, i)
	}
	const tree = `{"type": "array", "items": {"$ref": "#/$defs/n"}, "$defs": {"n": {"oneOf": [
		{"type": "object", "required": ["op"], "properties": {"op": {"const": "not"}, "of": {"$ref": "#/$defs/n"}}},
		{"type": "object", "required": ["op"], "properties": {"op": {"const": "is"}, "name": {"type": "string"}}}]}}}`
	branch := func(i int) string { return fmt.Sprintf(`{"op": "not", "of": {"op": "is", "name": "field %d"}}`, i) }

	for _, w := range []struct {
		name, schema string
		element      func(int) string
		count        int
	}{{"one", records, record, 1}, {"10KB", records, record, 100}, {"1MB", records, record, 10_000}, {"union", tree, branch, 200}} {
		i := 0
		doc := array(w.count, func() string { i++; return w.element(i) })
		b.Run(w.name+"/streaming", func(b *testing.B) {
			s := compile(b, w.schema)
			b.SetBytes(int64(len(doc)))
			for b.Loop() {
				p := partial.NewParser(partial.Validate(s))
				for i := 0; i < len(doc); i += 4 {
					_, _ = p.WriteString(doc[i:min(i+4, len(doc))])
				}
				if err := p.Close(); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(w.name+"/at-the-end", func(b *testing.B) {
			compiler := jsonschema.NewCompiler()
			if err := compiler.AddResource("mem:///bench.json", strings.NewReader(w.schema)); err != nil {
				b.Fatal(err)
			}
			s, data := compiler.MustCompile("mem:///bench.json"), []byte(doc)
			b.SetBytes(int64(len(doc)))
			for b.Loop() {
				var untyped any
				if err := json.Unmarshal(data, &untyped); err != nil {
					b.Fatal(err)
				}
				if err := s.Validate(untyped); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
