package dialect_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
)

func TestAnthropicGetsNoDefinitionsBesideARootUnion(t *testing.T) {
	sent := schematest.Request(t, schematest.For[schematest.Order](t, schema.ErrorReply[schematest.Unable]()), schema.Anthropic).Get(schematest.SchemaIn[schema.Anthropic])
	if strings.Contains(sent.String(), "$") || sent.Get("/anyOf/0/properties/lines/items/required").String() != `["name","count"]` ||
		sent.Get("/anyOf/1/required").String() != `["error"]` {
		t.Errorf("got %v", sent)
	}
}

// repeating returns the schema of an object with n optional members alike.
func repeating(n int, member string) string {
	var keys []string
	for i := range n {
		keys = append(keys, "k"+strconv.Itoa(i))
	}
	return `{"properties": ` + schematest.Object(keys, func() string { return member }) + `}`
}

func TestAnthropicsLimitsAreMetWhereNothingIsLost(t *testing.T) {
	for _, member := range []string{`{"anyOf": [{"type": "string"}, {"type": "null"}], "default": null}`, `{"type": ["string", "null"]}`} {
		sent := schematest.Request(t, schematest.Compile(t, repeating(40, member)), schema.Anthropic).Get(schematest.SchemaIn[schema.Anthropic])
		if unions, required := strings.Count(sent.String(), `"null"`), sent.Member("required").Len(); unions != 16 || required != 16 {
			t.Errorf("%d unions and %d required keys in %v", unions, required, sent)
		}
	}
}

func TestAStrictAnswerWithNullsFitsTheSchema(t *testing.T) {
	s := schematest.For[schematest.Order](t, schema.Coerce())
	sent := schematest.Compile(t, schematest.Request(t, s, schema.OpenAIChat).Get(schematest.SchemaIn[schema.OpenAIChat]).String())
	const answer = `{"lines": [{"name": "tea", "count": 1, "unit": null}]}`
	if err := sent.Check(schematest.Value(t, answer)); err != nil {
		t.Errorf("the strict form refuses null: %v", err)
	}
	if got, err := schematest.Read(s, answer, 1); got.Doc != `{"lines":[{"name":"tea","count":1}]}` {
		t.Errorf("got %s, %v", got.Doc, err)
	}
}

func TestWhatAnAPICannotExpress(t *testing.T) {
	n := 0
	manyValues := schematest.Array(1001, func() string { n++; return strconv.Itoa(n) })
	deep := `{"type": "string"}`
	for range 11 {
		deep = `{"required": ["v"], "properties": {"v": ` + deep + `}}`
	}
	for _, test := range []struct {
		api        schema.API
		text, want string
		opts       []schema.Option
	}{
		{api: schema.OpenAIChat, text: `{"type": "array", "items": {"type": "string"}}`, want: "a root that is not simply an object"},
		{api: schema.OpenAIChat, text: schematest.Shapes, want: "a root that is not simply an object"},
		{api: schema.OpenAIChat, text: holding(`{"not": {"const": 1}, "if": {}}`), want: "at #/properties/v, the keyword not; at #/properties/v, the keyword if"},
		{api: schema.OpenAIChat, text: holding(`{"type": "object", "additionalProperties": {"type": "string"}}`), want: "keys of the model's choosing"},
		{api: schema.OpenAIChat, text: holding(`true`), want: "at #/properties/v, a value of no stated type"},
		{api: schema.OpenAIChat, text: holding(`{"type": "array"}`), want: "items have no stated type"},
		{api: schema.OpenAIChat, text: holding(`{"enum": [[1]]}`), want: "holds an object or an array"},
		{api: schema.OpenAIChat, text: holding(`{"$ref": "#", "required": ["a"]}`), want: "at #/properties/v, a schema that is endless"},
		{api: schema.OpenAIChat, text: holding(`{"enum": ` + manyValues + `}`), want: "more than 1000 enum values"},
		{api: schema.OpenAIChat, text: deep, want: "more than 10 levels"},
		{api: schema.OpenAIChat, text: `{"properties": {"a": {"type": "string"}}}`, want: "at #/properties/a, an optional key that cannot be null"},
		{api: schema.OpenAIChat, text: `{"properties": {"a": {"type": "null"}}, "required": ["b"]}`, want: `the required key "b"`},
		{api: schema.OpenAIResponses, text: holding(`{"type": "null"}`), opts: []schema.Option{schema.ErrorReply[schematest.Unable]()}, want: "an error reply"},
		{api: schema.Anthropic, text: holding(`{"$ref": "#"}`), want: "at #, recursion"},
		{api: schema.Anthropic, text: repeating(25, `{"type": "string"}`), want: "more than 24 optional keys (it has 25)"},
		{api: schema.Bedrock, text: repeating(17, `{"type": ["string", "number"]}`), want: "more than 16 unions"},
		{api: schema.Anthropic, text: holding(`{"allOf": [{"type": "string"}, {"type": "null"}]}`), want: "at #/properties/v, a schema that no value fits"},
		{api: schema.Ollama, text: `{"items": {"$dynamicRef": "#"}}`, want: "$dynamicRef at #/items"},
		{api: schema.Gemini, text: `{"items": {"$ref": "http://json-schema.org/draft-07/schema"}}`, want: "a reference to http://json-schema.org/draft-07/schema"},
		{api: schema.JSONMode, text: `{"type": "array"}`, want: "a root that is not an object"},
		{api: "telex", text: `{}`, want: `unknown API "telex"`},
	} {
		if _, err := schematest.Compile(t, test.text, test.opts...).Request(test.api); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s: got %v, want an error with %q", test.api, err, test.want)
		}
	}
}

// shape generates a schema of the keywords that a strict mode enforces.
func shape(g schematest.Generator, depth int) string {
	child := func() string { return shape(g, depth-1) }
	switch kind := g.UpTo(6); {
	case depth == 0 || kind == 0:
		return g.Pick(`{"type":"number"}`, `{"type":["integer","null"]}`, `{"type":"string"}`, `{"enum":[1,2.5,"a",null]}`, `{"const":"a"}`, `{"not":{}}`)
	case kind == 1:
		return `{"type":` + g.Pick(`"array"`, `["array","null"]`) + `,"items":` + child() + "}"
	case kind <= 3:
		return `{"` + g.Pick("allOf", "anyOf") + `":` + schematest.Array(2, child) + g.Pick("", "", `,"type":"object"`, `,"anyOf":[{"required":["a"]},{}]`) + "}"
	}
	return `{"type":"object","properties":` + schematest.Object(g.Keys(1), child) + g.Pick("", `,"required":["a"]`) + g.Pick("", `,"additionalProperties":false`) + "}"
}

// A strict form closes objects, so it may refuse a valid document, but only one that has keys.
func TestTheStrictFormAsksForValidDocuments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := schematest.Generator{T: t}
		text := shape(g, 3)
		s, err := schema.Compile([]byte(text))
		if err != nil {
			return // It has anyOf twice.
		}
		fields, err := s.Request(schema.Anthropic)
		if err != nil {
			return
		}
		sent := schematest.Value(t, string(fields["output_config"])).Get("/format/schema").String()
		strict := schematest.Compile(t, sent)
		for range 3 * schematest.DocumentsPerSchema {
			doc := g.Document(g.UpTo(2), false)
			asked, valid := strict.Check(schematest.Value(t, doc)) == nil, s.Check(schematest.Value(t, doc)) == nil
			if asked && !valid || valid && !asked && !strings.Contains(doc, ":") {
				t.Fatalf("%s and %s disagree on %s", text, sent, doc)
			}
		}
	})
}
