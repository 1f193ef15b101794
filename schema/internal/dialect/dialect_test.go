package dialect_test

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
)

func TestMain(m *testing.M) {
	proptest.Seed()
	os.Exit(m.Run())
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
		got := schematest.Request(t, schematest.Compile(t, holding(test.member)), test.api).Get(schematest.SchemaIn[test.api] + "/properties/v")
		if diff := cmp.Diff(test.want, got.String()); diff != "" {
			t.Errorf("%s for %s (-want +got):\n%s", test.member, test.api, diff)
		}
	}
}

func TestRequestsStandAlone(t *testing.T) {
	s := schematest.Compile(t, `{`+schematest.Draft7+`, "$id": "https://example.com/order.json", "items": [{"$ref": "price.json"}, {"$ref": "#/definitions/price"}],
		"additionalItems": false, "definitions": {"price": {"type": "string"}, "unused": {}}}`,
		schema.Resource("https://example.com/price.json", []byte(`{`+schematest.Draft4+`, "minimum": 0, "exclusiveMinimum": true}`)))
	const want = `{"prefixItems":[{"$ref":"#/$defs/price"},{"$ref":"#/$defs/price2"}],"items":false,` +
		`"$defs":{"price":{"exclusiveMinimum":0},"price2":{"type":"string"}}}`
	if diff := cmp.Diff(want, schematest.Request(t, s, schema.VLLM).Get("/response_format/json_schema/schema").String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRequestsAllowTheErrorReply(t *testing.T) {
	s := schematest.Compile(t, `{"type": "array", "items": {"$ref": "#"}}`, schema.ErrorReply[schematest.Unable]())
	sent := schematest.Compile(t, schematest.Request(t, s, schema.Ollama).Get("/format").String())
	for text, want := range map[string]bool{`[[]]`: true, `{"error": "x"}`: true, `[{"error": "x"}]`: false, `{}`: false} {
		if err := sent.Check(schematest.Value(t, text)); (err == nil) != want {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
