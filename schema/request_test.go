package schema_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
)

func request(t *testing.T, s *schema.Schema, api schema.API) partial.Value {
	t.Helper()
	fields, err := s.Request(api)
	if err != nil {
		t.Fatal(err)
	}
	body, err := json.Marshal(fields)
	if err != nil {
		t.Fatal(err)
	}
	return value(t, string(body))
}

func TestRequestFields(t *testing.T) {
	const text = `{"type":"object","properties":{"z":{"type":"string"},"a":{"type":"number"}},"required":["z","a"],"additionalProperties":false}`
	for api, want := range map[schema.API]string{
		schema.OpenAIChat:      `{"response_format":{"type":"json_schema","json_schema":{"name":"answer","strict":true,"schema":` + text + `}}}`,
		schema.OpenAIResponses: `{"text":{"format":{"type":"json_schema","name":"answer","strict":true,"schema":` + text + `}}}`,
		schema.Anthropic:       `{"output_config":{"format":{"type":"json_schema","schema":` + text + `}}}`,
		schema.Gemini:          `{"generationConfig":{"responseMimeType":"application/json","responseJsonSchema":` + text + `}}`,
		schema.Bedrock:         `{"outputConfig":{"textFormat":{"type":"json_schema","structure":{"jsonSchema":{"name":"answer","schema":` + strconv.Quote(text) + `}}}}}`,
		schema.Ollama:          `{"format":` + text + `}`,
		schema.LlamaCPP:        `{"response_format":{"type":"json_schema","json_schema":{"name":"answer","schema":` + text + `}}}`,
		schema.VLLM:            `{"response_format":{"type":"json_schema","json_schema":{"name":"answer","schema":` + text + `}}}`,
		schema.JSONMode:        `{"response_format":{"type":"json_object"}}`,
	} {
		if diff := cmp.Diff(want, request(t, compile(t, text), api).String()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", api, diff)
		}
	}
}

var schemaIn = map[schema.API]string{
	schema.OpenAIChat: "/response_format/json_schema/schema",
	schema.Anthropic:  "/output_config/format/schema",
	schema.Gemini:     "/generationConfig/responseJsonSchema",
	schema.Ollama:     "/format",
	schema.VLLM:       "/response_format/json_schema/schema",
}

// holding returns the schema of an object whose one member v has another.
func holding(member string) string {
	return `{"type": "object", "required": ["v"], "properties": {"v": ` + member + `}, "$defs": {"名": {"type": "string"}}}`
}

func TestDialects(t *testing.T) {
	for _, test := range []struct {
		api          schema.API
		member, want string
	}{
		{schema.OpenAIChat, `{"type": "string", "description": "Code.", "maxLength": 3, "pattern": "^a", "format": "uri", "x-y": 1}`,
			`{"type":"string","description":"Code. (maxLength: 3, format: \"uri\")","pattern":"^a"}`},
		{schema.OpenAIChat, `{"enum": ["a", null], "default": "a"}`, `{"enum":["a",null],"description":"(default: \"a\")","type":["string","null"]}`},
		{schema.OpenAIChat, `{"oneOf": [{"const": 1}, {"type": "null"}]}`, `{"anyOf":[{"const":1,"type":"number"},{"type":"null"}]}`},
		{schema.OpenAIChat, `{"$ref": "#/$defs/%E5%90%8D", "description": "Name."}`, `{"description":"Name.","anyOf":[{"$ref":"#/$defs/_"}]}`},
		{schema.OpenAIChat, `{"items": {"allOf": [{"$ref": "#"}]}, "maxItems": 2}`, `{"items":{"$ref":"#"},"maxItems":2,"type":"array"}`},
		{schema.OpenAIChat, `{"properties": {"a": {"type": ["string", "null"]}, "b": false}}`,
			`{"properties":{"a":{"type":["string","null"]}},"type":"object","required":["a"],"additionalProperties":false}`},
		{schema.Anthropic, `{"properties": {"a": {"type": "integer", "minimum": 1, "default": 2}}}`,
			`{"properties":{"a":{"type":"integer","default":2,"description":"(minimum: 1)"}},"type":"object","required":[],"additionalProperties":false}`},
		{schema.Anthropic, `{"type": "array", "minItems": 2, "items": {"type": "string", "pattern": "a\\b"}}`,
			`{"type":"array","items":{"type":"string","description":"(pattern: \"a\\\\b\")"},"description":"(minItems: 2)"}`},
		{schema.Anthropic, `{"type": ["string", "null"], "enum": ["a", null]}`, `{"enum":["a",null]}`},
		{schema.Anthropic, `{"type": ["array", "null"], "description": "D.", "items": {"$ref": "#/$defs/%E5%90%8D", "title": "T", "description": "N."}}`,
			`{"description":"D.","anyOf":[{"type":"array","items":{"$ref":"#/$defs/_","description":"N."}},{"type":"null"}]}`},
		{schema.Anthropic, `{"anyOf": [{"anyOf": [{"not": {}}, {"type": "string"}]}, {"type": "null"}]}`, `{"anyOf":[{"type":"string"},{"type":"null"}]}`},
		{schema.OpenAIChat, `{"type": "string", "pattern": "^(?!a)"}`, `{"type":"string","description":"(pattern: \"^(?!a)\")"}`},
		{schema.OpenAIChat, `{"allOf": [{"properties": {"a": {"type": "number", "minimum": 1}}, "required": ["a"]},
			{"properties": {"b": {"$ref": "#/$defs/%E5%90%8D", "enum": ["x", 1]}, "a": {"type": "integer", "minimum": 2}}, "required": ["b", "a"]}]}`,
			`{"properties":{"a":{"type":"integer","minimum":2},"b":{"enum":["x"],"type":"string"}},"required":["a","b"],"type":"object","additionalProperties":false}`},
		{schema.Anthropic, `{"properties": {"a": {"type": "null"}}, "oneOf": [{"required": ["a"]}, {"properties": {"a": false}}]}`,
			`{"anyOf":[{"properties":{"a":{"type":"null"}},"required":["a"],"type":"object","additionalProperties":false},` +
				`{"properties":{},"type":"object","required":[],"additionalProperties":false}]}`},
		{schema.Ollama, `{"anyOf": [{"pattern": "^a$"}, {"type": "string", "pattern": "a"}]}`, `{"anyOf":[{"pattern":"^a$"},{"type":"string","description":"(pattern: \"a\")"}]}`},
		{schema.Ollama, `{"title": "Any"}`, `{"title":"Any","type":["string","number","boolean","null","object","array"]}`},
		{schema.Ollama, `{"pattern": "^\\d\\.[\\w\\-]\\/$", "minLength": 4}`, `{"pattern":"^[0-9]\\.[0-9A-Za-z_\\x2d]/$","minLength":4}`},
		{schema.Ollama, `{"type": "string", "pattern": "^\\S$", "maxLength": 2000}`, `{"type":"string","description":"(pattern: \"^\\\\S$\", maxLength: 2000)"}`},
		{schema.OpenAIChat, `{"type": "string", "pattern": "(?i)a"}`, `{"type":"string","description":"(pattern: \"(?i)a\")"}`},
		{schema.Gemini, `{"anyOf": [{"const": "a"}, {"$ref": "#", "title": "T"}]}`,
			`{"anyOf":[{"enum":["a"]},{"title":"T","anyOf":[{"$ref":"#"}]}],"description":"(always write this key)"}`},
		{schema.OpenAIChat, `{"enum": ["15\" screen", "a"]}`, `{"type":"string","description":"(enum: [\"15\\\" screen\",\"a\"])"}`},
		{schema.OpenAIChat, `{"const": "a\nb"}`, `{"type":"string","description":"(const: \"a\\nb\")"}`},
		{schema.Anthropic, `{"type": "string", "pattern": "^a{3,5}$"}`, `{"type":"string","pattern":"^a{3,5}$"}`},
		{schema.Anthropic, `{"type": "string", "pattern": "^a{1,500}$"}`, `{"type":"string","description":"(pattern: \"^a{1,500}$\")"}`},
		{schema.Gemini, `{"type": "string", "pattern": "^a", "maxLength": 3}`, `{"type":"string","description":"(pattern: \"^a\", maxLength: 3)"}`},
		{schema.Gemini, `{"allOf": [{"type": "number", "minimum": 1}, {"multipleOf": 2}]}`, `{"type":"number","minimum":1,"description":"(multipleOf: 2)"}`},
		{schema.Gemini, `{"enum": ["a", null]}`, `{"anyOf":[{"enum":["a"]},{"type":"null"}]}`},
		{schema.Gemini, `{"const": true}`, `{"description":"(enum: [true])","type":"boolean"}`},
		{schema.Gemini, `{"patternProperties": {"^a": {"type": "null"}}, "additionalProperties": false}`,
			`{"description":"(patternProperties: {\"^a\":{\"type\":\"null\"}}, additionalProperties: false)","additionalProperties":{"type":"null"}}`},
		{schema.VLLM, `{"type": "array", "uniqueItems": true, "items": {"multipleOf": 2}}`,
			`{"type":"array","items":{"description":"(multipleOf: 2)"},"description":"(uniqueItems: true)"}`},
		{schema.VLLM, `{"format": "email", "maxLength": 9}`, `{"format":"email","description":"(maxLength: 9)"}`},
		{schema.VLLM, `{"format": "iban", "maxLength": 9}`, `{"maxLength":9,"description":"(format: \"iban\")"}`},
		{schema.VLLM, `{"properties": {}, "patternProperties": {"^a": {}}}`, `{"properties":{},"description":"(patternProperties: {\"^a\":{}})"}`},
		{schema.Ollama, `{"properties": {"const": true, "$id": {"const": 1}}}`, `{"properties":{"const":{},"$id":{"const":1}}}`},
	} {
		got := request(t, compile(t, holding(test.member)), test.api).Get(schemaIn[test.api] + "/properties/v")
		if diff := cmp.Diff(test.want, got.String()); diff != "" {
			t.Errorf("%s for %s (-want +got):\n%s", test.member, test.api, diff)
		}
	}
}

func TestGeminiGetsNoLoopOfRequiredKeys(t *testing.T) {
	for member, want := range map[string]string{
		`{"type": "array", "items": {"$ref": "#"}}`:                `["v"]`,
		`{"properties": {"next": {"$ref": "#"}}}`:                  `["v"]`,
		`{"type": "array", "minItems": 1, "items": {"$ref": "#"}}`: `[]`,
		`{"type": ["array", "null"], "items": {"$ref": "#"}}`:      `[]`,
		`{"anyOf": [{"$ref": "#"}, {"type": "null"}]}`:             `[]`,
	} {
		if got := request(t, compile(t, holding(member)), schema.Gemini).Get(schemaIn[schema.Gemini] + "/required"); got.String() != want {
			t.Errorf("%s: the required keys are %v, want %s", member, got, want)
		}
	}
}

func TestRequestsStandAlone(t *testing.T) {
	s := compile(t, `{`+draft7+`, "$id": "https://example.com/order.json", "items": [{"$ref": "price.json"}, {"$ref": "#/definitions/price"}],
		"additionalItems": false, "definitions": {"price": {"type": "string"}, "unused": {}}}`,
		schema.Resource("https://example.com/price.json", []byte(`{`+draft4+`, "minimum": 0, "exclusiveMinimum": true}`)))
	const want = `{"prefixItems":[{"$ref":"#/$defs/price"},{"$ref":"#/$defs/price2"}],"items":false,` +
		`"$defs":{"price":{"exclusiveMinimum":0},"price2":{"type":"string"}}}`
	if diff := cmp.Diff(want, request(t, s, schema.VLLM).Get("/response_format/json_schema/schema").String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRequestsAllowTheErrorReply(t *testing.T) {
	s := compile(t, `{"type": "array", "items": {"$ref": "#"}}`, schema.ErrorReply[unable]())
	sent := compile(t, request(t, s, schema.Ollama).Get("/format").String())
	for text, want := range map[string]bool{`[[]]`: true, `{"error": "x"}`: true, `[{"error": "x"}]`: false, `{}`: false} {
		if err := sent.Check(value(t, text)); (err == nil) != want {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestAnthropicGetsNoDefinitionsBesideARootUnion(t *testing.T) {
	sent := request(t, schemaFor[order](t, schema.ErrorReply[unable]()), schema.Anthropic).Get(schemaIn[schema.Anthropic])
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
	return `{"properties": ` + object(keys, func() string { return member }) + `}`
}

func TestAnthropicsLimitsAreMetWhereNothingIsLost(t *testing.T) {
	for _, member := range []string{`{"anyOf": [{"type": "string"}, {"type": "null"}], "default": null}`, `{"type": ["string", "null"]}`} {
		sent := request(t, compile(t, repeating(40, member)), schema.Anthropic).Get(schemaIn[schema.Anthropic])
		if unions, required := strings.Count(sent.String(), `"null"`), sent.Member("required").Len(); unions != 16 || required != 16 {
			t.Errorf("%d unions and %d required keys in %v", unions, required, sent)
		}
	}
}

func TestAStrictAnswerWithNullsFitsTheSchema(t *testing.T) {
	s := schemaFor[order](t, schema.Coerce())
	sent := compile(t, request(t, s, schema.OpenAIChat).Get(schemaIn[schema.OpenAIChat]).String())
	const answer = `{"lines": [{"name": "tea", "count": 1, "unit": null}]}`
	if err := sent.Check(value(t, answer)); err != nil {
		t.Errorf("the strict form refuses null: %v", err)
	}
	if got, err := read(s, answer, 1); got.Doc != `{"lines":[{"name":"tea","count":1}]}` {
		t.Errorf("got %s, %v", got.Doc, err)
	}
}

func TestWhatAnAPICannotExpress(t *testing.T) {
	n := 0
	manyValues := array(1001, func() string { n++; return strconv.Itoa(n) })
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
		{api: schema.OpenAIChat, text: shapes, want: "a root that is not simply an object"},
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
		{api: schema.OpenAIResponses, text: holding(`{"type": "null"}`), opts: []schema.Option{schema.ErrorReply[unable]()}, want: "an error reply"},
		{api: schema.Anthropic, text: holding(`{"$ref": "#"}`), want: "at #, recursion"},
		{api: schema.Anthropic, text: repeating(25, `{"type": "string"}`), want: "more than 24 optional keys (it has 25)"},
		{api: schema.Bedrock, text: repeating(17, `{"type": ["string", "number"]}`), want: "more than 16 unions"},
		{api: schema.Anthropic, text: holding(`{"allOf": [{"type": "string"}, {"type": "null"}]}`), want: "at #/properties/v, a schema that no value fits"},
		{api: schema.Ollama, text: `{"items": {"$dynamicRef": "#"}}`, want: "$dynamicRef at #/items"},
		{api: schema.Gemini, text: `{"items": {"$ref": "http://json-schema.org/draft-07/schema"}}`, want: "a reference to http://json-schema.org/draft-07/schema"},
		{api: schema.JSONMode, text: `{"type": "array"}`, want: "a root that is not an object"},
		{api: "telex", text: `{}`, want: `unknown API "telex"`},
	} {
		if _, err := compile(t, test.text, test.opts...).Request(test.api); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s: got %v, want an error with %q", test.api, err, test.want)
		}
	}
}

func TestInstructions(t *testing.T) {
	s := compile(t, `{"required": ["a"], "description": "two\nlines"}`, schema.ErrorReply[unable]())
	other := compile(t, `{"type": "array", "items": {"$dynamicRef": "#"}}`)
	const line = "\n" + `{"required":["a"],"description":"two\nlines"}` + "\n"
	for _, test := range []struct {
		prompt schema.Prompt
		want   []string // in this order
	}{
		{schema.Prompt{}, []string{"one JSON document", line, "If you cannot answer", `"required":["error"]`}},
		{schema.Prompt{Many: true}, []string{"series of JSON documents", line}},
		{schema.Prompt{Then: []*schema.Schema{other}, Examples: []string{`{"a": 1}`}}, []string{"2 JSON documents", line, "Document 2", "$dynamicRef", `{"a":1}`}},
		{schema.Prompt{Examples: []string{"{\n\"a\": 1}", `{"error": "x"}`}}, []string{"Each of these lines", "\n{\"a\":1}\n{\"error\":\"x\"}"}},
		{schema.Prompt{Examples: []string{`{"a": 1}`, `{}`}}, []string{"example 2: invalid JSON in /a"}},
		{schema.Prompt{Examples: []string{`{a: 1}`}}, []string{"example 1: malformed"}},
		{schema.Prompt{Many: true, Pairs: []schema.Pair{{Input: "两个\n\"a\"", Output: `{"a": 1} {"a": 2}`}}},
			[]string{`For the input "两个\n\"a\"", the answer is:` + "\n{\"a\":1}\n{\"a\":2}"}},
		{schema.Prompt{Pairs: []schema.Pair{{Output: `{"a": 1} {"a": 2}`}}}, []string{"pair 1: the text holds more than one"}},
		{schema.Prompt{Pairs: []schema.Pair{{Output: `{}`}}}, []string{"pair 1: invalid JSON in /a"}},
		{schema.Prompt{Many: true, Then: []*schema.Schema{other}}, []string{"not both"}},
	} {
		got, err := s.Instructions(test.prompt)
		if err != nil {
			got = err.Error()
		}
		rest, found := got, false
		for _, want := range test.want {
			_, rest, found = strings.Cut(rest, want)
			if !found {
				t.Errorf("no %q in its place in:\n%s", want, got)
				break
			}
		}
	}
}
