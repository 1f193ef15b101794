package validator_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
)

// doubling returns a schema in which each of n definitions leads twice to the next.
func doubling(n int, twice, last string) string {
	definitions := fmt.Sprintf(`"d%d": %s`, n, last)
	for i := range n {
		definitions += fmt.Sprintf(`, "d%d": `, i) + strings.ReplaceAll(twice, "NEXT", fmt.Sprintf(`{"$ref": "#/$defs/d%d"}`, i+1))
	}
	return `{"$ref": "#/$defs/d0", "$defs": {` + definitions + `}}`
}

func TestBadSchemas(t *testing.T) {
	file := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(file, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name, text, want string
		opts             []schema.Option
	}{
		{name: "not JSON", text: `{"type": }`, want: "line 1, column 10"},
		{name: "two values", text: `{} {}`, want: "more than one JSON value"},
		{name: "wrong keyword", text: `{"properties": {"名": {"minLength": "3"}}}`, want: "in /properties/名/minLength: expected integer"},
		{name: "bad pattern", text: `{"pattern": "(?=a"}`, want: "in /pattern: '(?=a' is not a regular expression"},
		{name: "file", text: `{"$ref": "file://` + filepath.ToSlash(file) + `"}`, want: "other.json, which was not supplied"},
		{name: "file as metaschema", text: `{"$schema": "file://` + filepath.ToSlash(file) + `"}`, want: "other.json, which was not supplied"},
		{name: "relative file", text: `{"$ref": "other.json"}`, want: "it refers to other.json, which"},
		{name: "missing definition", text: `{"$ref": "#/$defs/a"}`, want: "bad schema: #/$defs/a not found"},
		{name: "panic in the library", text: `{"regexProperties": 1}`, want: "cannot be compiled"},
		{name: "huge exponent", text: `{"multipleOf": 1e999999999}`, want: "exponent"},
		{name: "deep", text: strings.Repeat(`{"not":`, 200) + "{}" + strings.Repeat("}", 200), want: "depth"},
		{name: "large", text: `{"anyOf": ` + schematest.Array(10_001, func() string { return "{}" }) + `}`, want: "the limit is 10000"},
		{name: "loop", text: `{"allOf": [{"$ref": "#"}]}`, want: "loop"},
		{name: "loop that the library misses", want: "endless loop", text: `{"$ref": "#/$defs/a", "$defs": {
			"a": {"properties": {"x": {"$ref": "#/$defs/b"}}, "if": {"$ref": "#/$defs/b"}}, "b": {"not": {"$ref": "#/$defs/a"}}}}`},
		{name: "references that multiply", text: doubling(40, `{"allOf": [NEXT, NEXT]}`, "{}"), want: "more than 50000 subschemas"},
		{name: "bad resource", text: `{}`, opts: []schema.Option{schema.Resource("a.json", []byte("{"))}, want: "resource a.json"},
		{name: "resource with a fragment", text: `{}`, opts: []schema.Option{schema.Resource("a.json#b", []byte("{}"))}, want: "no fragment"},
		{name: "reply that anything fits", text: `{}`, opts: []schema.Option{schema.ErrorReply[struct{}]()}, want: "needs a required field"},
		{name: "reply of no JSON type", text: `{}`, opts: []schema.Option{schema.ErrorReply[func()]()}, want: "unsupported type"},
	} {
		if _, err := schema.Compile([]byte(test.text), test.opts...); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want an error with %q", test.name, err, test.want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	const dynamicList = `{"$dynamicAnchor": "n", "type": "object", "properties": {"next": {"$dynamicRef": "#n"}}}`
	for _, test := range []struct {
		name, schema, text string
		want               []string
		opts               []schema.Option
	}{
		{name: "empty enum", schema: `{"enum": []}`, text: `1`, want: []string{"the document: is not allowed; leave it out"}},
		{name: "not an empty enum", schema: `{"not": {"enum": []}}`, text: `1`},
		{name: "count past an int", schema: `{"maxLength": 1e30}`, text: `"a"`},
		{name: "a schema where one is asked for", schema: `{"properties": {"type": {}, "properties": {}}}`, text: echo},
		{name: "a schema where no key is named", schema: `{"type": "object"}`, text: echo},
		{name: "byte order mark", schema: "\ufeff{}", text: `1`},
		{name: "format as a note", schema: `{` + schematest.Draft2020 + `, "format": "uuid"}`, text: `"a"`},
		{name: "format on request", schema: `{` + schematest.Draft2020 + `, "format": "uuid"}`, text: `"a"`, opts: []schema.Option{schema.Formats()},
			want: []string{`the document: must have the format uuid, which "a" does not`}},
		{name: "draft 4", schema: `{` + schematest.Draft4 + `, "minimum": 1, "exclusiveMinimum": true}`, text: `1`, want: []string{"the document: must be greater than 1, not 1"}},
		{name: "beside $ref in draft 7", schema: `{` + schematest.Draft7 + `, "items": {"$ref": "#/definitions/a", "type": "null"}, "definitions": {"a": {}}}`, text: `[1]`},
		{name: "resource", schema: `{"$ref": "urn:shop:price"}`, text: `-1`, want: []string{"the document: must be at least 0, not -1"},
			opts: []schema.Option{schema.Resource("urn:shop:price", []byte(`{"minimum": 0}`))}},
		{name: "metaschema", schema: `{"$ref": "http://json-schema.org/draft-07/schema#"}`, text: `{"items": {"items": {"type": "string"}}}`},
		{name: "dynamic reference", schema: dynamicList, text: `{"next": {"next": {}}}`},
		{name: "dynamic reference broken", schema: dynamicList, text: `{"next": {"next": 1}}`, want: []string{"/next/next: expected object, but got number"}},
		{name: "dynamic reference negated", schema: `{"not": {"$ref": "list.json"}}`, text: `{"next": 1}`, opts: []schema.Option{schema.Resource("list.json", []byte(dynamicList))}},
		{name: "the library's errors in order", schema: `{` + schematest.Draft2019 + `, "$recursiveAnchor": true, "type": "object", "additionalProperties": {"$recursiveRef": "#"}}`,
			text: `{"é /": 1, "b": 2, "a": 3}`,
			want: []string{"/a: expected object, but got number", "/b: expected object, but got number", "/é ~1: expected object, but got number"}},
	} {
		if got, err := schematest.Read(schematest.Compile(t, test.schema, test.opts...), test.text, 2); !cmp.Equal(got.Problems, test.want) || (err == nil) != (test.want == nil) {
			t.Errorf("%s: got %v, want %v", test.name, err, test.want)
		}
	}
}

func TestIgnoringKeysKeepsAnAnswerThatFitsOneBranch(t *testing.T) {
	s := schematest.Compile(t, `{"oneOf": [{"$ref": "#/$defs/a"}, {"$ref": "#/$defs/b"}], "$defs": {
		"a": {"properties": {"a": {}}, "additionalProperties": false},
		"b": {"properties": {"b": {}}, "additionalProperties": false}}}`, schema.IgnoreUnknownKeys())
	if _, err := schematest.Read(s, `{"a": 1}`, 1); err != nil {
		t.Error(err)
	}
}

func TestPatternsReachEveryKeyword(t *testing.T) {
	for _, test := range []struct{ pattern, match, other string }{
		{`^\s$`, "\u3000", "a"},                // The library would read this one otherwise.
		{`^[\u4e00-\u9fa5]+$`, "苏州", "Suzhou"}, // It cannot compile these two.
		{`^(?=.*\d)\w{2,}$`, "a1", "ab"},
	} {
		for where, text := range map[string]string{
			"pattern":           `{"propertyNames": {"pattern": ` + schematest.Quote(test.pattern) + `}}`,
			"patternProperties": `{"patternProperties": {` + schematest.Quote(test.pattern) + `: {"type": "null"}}, "additionalProperties": false}`,
			"dynamic":           `{"items": {"$dynamicRef": "#"}, "propertyNames": {"pattern": ` + schematest.Quote(test.pattern) + `}}`,
		} {
			s := schematest.Compile(t, text)
			for key, want := range map[string]bool{test.match: true, test.other: false} {
				if got, err := schematest.Read(s, "{"+schematest.Quote(key)+": null}", 3); got.Outcome != schematest.Verdict(want) {
					t.Errorf("%s as %s, on %q: got %v", test.pattern, where, key, err)
				}
			}
		}
	}
}

func TestPatternsAreShownAsWritten(t *testing.T) {
	const text = `{"properties":{"pattern":{"pattern":"(?=a)"},"b":{"const":{"pattern":"(?=a)"}}},"patternProperties":{"^(?=c/)":{"minimum":1}}}`
	s := schematest.Compile(t, text)
	got, _ := schematest.Read(s, `{"b": {"pattern": "(?=a)"}, "pattern": "b"}`, 1)
	if want := `/pattern: must match the pattern (?=a), which "b" does not`; strings.Join(got.Problems, "; ") != want {
		t.Errorf("got %v, want %s", got.Problems, want)
	}
	if prompt, err := s.Instructions(schema.Prompt{}); !strings.Contains(prompt, text) {
		t.Errorf("got %s, %v", prompt, err)
	}
}

func TestBacktrackingIsBounded(t *testing.T) {
	t.Parallel() // It waits for the limit.
	s := schematest.Compile(t, `{"items": {"not": {"pattern": "^(?=(a|aa?)+\\1b)"}}}`)
	_, err := schematest.Read(s, schematest.Array(1000, func() string { return schematest.Quote(strings.Repeat("a", 80)) }), 512)
	if limit, ok := errors.AsType[*partial.LimitError](err); !ok || !strings.Contains(limit.Error(), "time in seconds for the pattern") {
		t.Errorf("got %v", err)
	}
}
