package schema_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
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
		{name: "large", text: `{"anyOf": ` + array(10_001, func() string { return "{}" }) + `}`, want: "the limit is 10000"},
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

const echo = `{"type": "object", "properties": {"topic": "billing"}}`

func TestAnEchoedSchemaIsInvalid(t *testing.T) {
	for _, text := range []string{`{"properties": {"topic": {"type": "string"}}}`, `{"anyOf": [{"properties": {"topic": {}}}]}`} {
		s := compile(t, text)
		if got, err := read(s, echo, 1); got.Outcome != partial.Invalid || !errors.Is(s.Check(value(t, echo)), partial.ErrInvalid) {
			t.Errorf("%s: got %v", text, err)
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
		{name: "format as a note", schema: `{` + draft2020 + `, "format": "uuid"}`, text: `"a"`},
		{name: "format on request", schema: `{` + draft2020 + `, "format": "uuid"}`, text: `"a"`, opts: []schema.Option{schema.Formats()},
			want: []string{`the document: must have the format uuid, which "a" does not`}},
		{name: "draft 4", schema: `{` + draft4 + `, "minimum": 1, "exclusiveMinimum": true}`, text: `1`, want: []string{"the document: must be greater than 1, not 1"}},
		{name: "beside $ref in draft 7", schema: `{` + draft7 + `, "items": {"$ref": "#/definitions/a", "type": "null"}, "definitions": {"a": {}}}`, text: `[1]`},
		{name: "resource", schema: `{"$ref": "urn:shop:price"}`, text: `-1`, want: []string{"the document: must be at least 0, not -1"},
			opts: []schema.Option{schema.Resource("urn:shop:price", []byte(`{"minimum": 0}`))}},
		{name: "metaschema", schema: `{"$ref": "http://json-schema.org/draft-07/schema#"}`, text: `{"items": {"items": {"type": "string"}}}`},
		{name: "dynamic reference", schema: dynamicList, text: `{"next": {"next": {}}}`},
		{name: "dynamic reference broken", schema: dynamicList, text: `{"next": {"next": 1}}`, want: []string{"/next/next: expected object, but got number"}},
		{name: "dynamic reference negated", schema: `{"not": {"$ref": "list.json"}}`, text: `{"next": 1}`, opts: []schema.Option{schema.Resource("list.json", []byte(dynamicList))}},
		{name: "the library's errors in order", schema: `{` + draft2019 + `, "$recursiveAnchor": true, "type": "object", "additionalProperties": {"$recursiveRef": "#"}}`,
			text: `{"é /": 1, "b": 2, "a": 3}`,
			want: []string{"/a: expected object, but got number", "/b: expected object, but got number", "/é ~1: expected object, but got number"}},
	} {
		if got, err := read(compile(t, test.schema, test.opts...), test.text, 2); !cmp.Equal(got.Problems, test.want) || (err == nil) != (test.want == nil) {
			t.Errorf("%s: got %v, want %v", test.name, err, test.want)
		}
	}
}

func TestRootsFollowTheSchema(t *testing.T) {
	const text = "As [1] says:\n42\n"
	for schemaText, want := range map[string]string{
		`{"type": "integer"}`: "42",
		`{"enum": [42]}`:      "42",
		`{"type": "array"}`:   "[1]",
		`{"type": "object"}`:  "no_json",
		`{}`:                  "no_json",
		`{"$ref": "#/$defs/a", "$defs": {"a": {"anyOf": [{"type": "array"}, {"type": "object"}]}}}`: "[1]",
	} {
		v, err := partial.Parse[partial.Value](text, partial.Validate(compile(t, schemaText)))
		got := v.String()
		if err != nil {
			got = partial.OutcomeOf(err).String()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", schemaText, got, want)
		}
	}
}

func TestOneBadDocumentSparesTheOthers(t *testing.T) {
	s := compile(t, `{"properties": {"n": {"type": "integer"}}}`, schema.Coerce())
	got, err := partial.ParseAll[map[string]int]("{\"n\": 1}\n{\"n\": [[\"x\"]]}\n{\"n\": \"2\", \"m\": oops}\n{\"n\": \"3\"}", partial.Validate(s))
	if want := []map[string]int{{"n": 1}, {"n": 3}}; !cmp.Equal(got, want) || err == nil {
		t.Errorf("got %v, %v; want %v and an error", got, err, want)
	}
}

func TestCheck(t *testing.T) {
	s := compile(t, `{"items": {"type": "integer", "maximum": 5}}`)
	if got := problems(s.Check(value(t, array(500, func() string { return "6" })))); len(got) != 100 || got[99] != "/99: must be at most 5, not 6" {
		t.Errorf("got %d problems: %v", len(got), got)
	}
	if _, ok := errors.AsType[*partial.LimitError](s.Check(value(t, `[1e999999999]`))); !ok {
		t.Error("a huge exponent passed no limit")
	}
	if err := s.Check(partial.Value{}); !errors.Is(err, partial.ErrMissing) {
		t.Errorf("an absent value gave %v", err)
	}
	if got, err := json.Marshal(s); string(got) != `{"items":{"type":"integer","maximum":5}}` {
		t.Errorf("the schema is %s, %v", got, err)
	}
}

func TestNumbersThatTheLibraryPanicsOn(t *testing.T) {
	s := compile(t, `{"items": {"type": "integer", "maximum": 5}}`)
	for _, limit := range []int{partial.DefaultMaxDigits, 1 << 30} {
		if got, err := read(s, `[1e-999999999]`, 3, partial.MaxDigits(limit)); got.Outcome != partial.Failed {
			t.Errorf("with a limit of %d: got %v", limit, err)
		}
	}
}

// Each of these would outlast the test's timeout if the work were exponential.
func TestUnionsTakeLinearTime(t *testing.T) {
	union := func(keyword, branch string) string {
		var branches []string
		for _, tag := range []string{"a", "b", "c"} {
			branches = append(branches, strings.ReplaceAll(branch, "TAG", tag))
		}
		return fmt.Sprintf(`%q: [%s]`, keyword, strings.Join(branches, ","))
	}
	const tagged = `{"properties": {"tag": {"const": "TAG"}, "child": {"$ref": "#"}}, "required": ["tag"]}`
	const depth = 300
	documents := map[string]string{
		"tag first": strings.Repeat(`{"tag":"c","child":`, depth) + "LEAF" + strings.Repeat("}", depth),
		"tag last":  strings.Repeat(`{"child":`, depth) + "LEAF" + strings.Repeat(`,"tag":"b"}`, depth),
	}
	for name, text := range map[string]string{
		"anyOf":       `{` + union("anyOf", tagged) + `}`,
		"oneOf":       `{"unevaluatedProperties": false, ` + union("oneOf", tagged) + `}`,
		"nested":      `{"anyOf": [{"type": "null"}, {"$ref": "#/$defs/u"}], "$defs": {"u": {` + union("oneOf", `{"allOf": [`+tagged+`]}`) + `}}}`,
		"no tag":      `{"required": ["tag"], ` + union("anyOf", `{"properties": {"child": {"$ref": "#"}}}`) + `}`,
		"conditional": `{"required": ["tag"], ` + union("allOf", `{"if": `+tagged+`, "then": {}, "else": {"properties": {"child": {"$ref": "#"}}}}`) + `}`,
	} {
		s := compile(t, text)
		for order, doc := range documents {
			if _, err := read(s, strings.Replace(doc, "LEAF", `{"tag":"a"}`, 1), 5); err != nil {
				t.Errorf("%s, %s: %v", name, order, err)
			}
			_, err := read(s, strings.Replace(doc, "LEAF", `{}`, 1), 5)
			want := strings.Repeat("/child", depth) + "/tag"
			if invalid, ok := errors.AsType[*partial.InvalidError](err); !ok || invalid.Problems[0].Path != want {
				t.Errorf("%s, %s, with a bad leaf: %v", name, order, err)
			}
		}
	}

	s := compile(t, doubling(60, `{"anyOf": [{"items": NEXT}, {"items": NEXT}]}`, "{}"))
	if _, err := read(s, strings.Repeat("[", 60)+"1"+strings.Repeat("]", 60), 5); err != nil {
		t.Errorf("without recursion: %v", err)
	}

	s = compile(t, `{"$dynamicAnchor": "n", `+strings.ReplaceAll(union("anyOf", tagged), `"$ref": "#"`, `"$dynamicRef": "#n"`)+`}`)
	for depth, want := range map[int]string{3: "<nil>", 12: "steps through unions under a schema with $dynamicRef", 100: "nesting depth under"} {
		_, err := read(s, strings.Repeat(`{"tag":"c","child":`, depth)+`{"tag":"a"}`+strings.Repeat("}", depth), 5)
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("dynamic, at depth %d: got %v, want %s", depth, err, want)
		}
	}
}

func TestUniqueItemsThatDifferOnlyInSigns(t *testing.T) {
	n := 0
	doc := array(1<<13, func() string {
		n++
		bits := n << 1
		return array(13, func() string { bits >>= 1; return []string{"1", "-1"}[bits&1] })
	})
	if _, err := read(compile(t, `{"uniqueItems": true}`), doc, 512); err != nil {
		t.Error(err)
	}
}

func TestUniqueItemsAtEveryLevel(t *testing.T) {
	s, long := compile(t, `{"uniqueItems": true, "items": {"$ref": "#"}}`), quote(strings.Repeat("a", 100_000))
	deep := strings.Repeat("[", 500) + long + strings.Repeat("]", 500)
	if size := allocated(func() { parse(t, s, deep, 512) }); size > 5<<20 {
		t.Errorf("allocated %d bytes", size)
	}
	for doc, valid := range map[string]bool{"[" + deep + "," + deep + "]": false, "[" + deep + "," + strings.Replace(deep, `a"`, `b"`, 1) + "]": true} {
		if got, err := read(s, doc, 512); got.Outcome != verdict(valid) {
			t.Errorf("got %v, want %v", err, verdict(valid))
		}
	}
}

func TestALongKeyIsNotCopiedForEachValue(t *testing.T) {
	doc := `{"` + strings.Repeat("k", 100_000) + `": ` + array(5000, func() string { return "1" }) + `}`
	s := compile(t, `{"additionalProperties": {"items": {"anyOf": [{"type": "string"}, true]}}}`)
	if size := allocated(func() { parse(t, s, doc, 512) }); size > 50<<20 {
		t.Errorf("allocated %d bytes", size)
	}
	if _, err := read(compile(t, `{"items": {"$dynamicRef": "#"}}`), doc, 512); !strings.Contains(fmt.Sprint(err), "size of a key") {
		t.Errorf("with a dynamic reference: got %v", err)
	}
}

func TestConcurrentUse(t *testing.T) {
	for _, ref := range []string{`"$ref": "#"`, `"$dynamicRef": "#n"`} {
		s := compile(t, `{"$dynamicAnchor": "n", "type": "array", "items": {`+ref+`}}`)
		var group sync.WaitGroup
		for i := range 8 {
			group.Go(func() {
				for range 20 {
					if got, err := read(s, []string{`[[[]], [[]]]`, `[[[]], [[1]]]`}[i%2], 3); got.Outcome != verdict(i%2 == 0) {
						t.Errorf("%s: got %v", ref, err)
					}
				}
			})
		}
		group.Wait()
	}
}
