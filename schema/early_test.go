package schema_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
)

const shapes = `{"oneOf": [
	{"type": "object", "required": ["kind", "radius"], "properties": {"kind": {"const": "circle"}, "radius": {"type": "number"}}},
	{"type": "object", "required": ["kind", "side"], "properties": {"kind": {"const": "square"}, "side": {"type": "number"}}}]}`

// checkFailsAt writes a text a byte at a time. The error must come with the last
// byte before the bar, and be the same if the text is written at once.
func checkFailsAt(t *testing.T, s *schema.Schema, marked, want string) {
	t.Helper()
	before, after, _ := strings.Cut(marked, "|")
	text := before + after
	p := partial.NewParser(partial.Strict(), partial.Validate(s))
	written := 0
	for ; written < len(text) && p.Err() == nil; written++ {
		_, _ = p.WriteString(text[written : written+1])
	}
	if diff := cmp.Diff([]string{before, want}, []string{text[:written], strings.Join(problems(p.Err()), "; ")}); diff != "" {
		t.Errorf("text up to the error, and its problems (-want +got):\n%s", diff)
	}
	whole, _ := read(s, text, len(text))
	if bytewise, _ := read(s, text, 1); !cmp.Equal(whole, bytewise) || whole.Excerpt == "" {
		t.Errorf("at once: %v\na byte at a time: %v", whole, bytewise)
	}
}

func TestEachCheckFiresAtItsByte(t *testing.T) {
	// The schema is that of the member v, so that nothing depends on the root closing.
	for _, test := range []struct{ name, schema, value, want string }{
		{"string for a number", `{"type": "number"}`, `"|12"`, `/v: must be a number, not a string`},
		{"number for a string", `{"type": "string"}`, `-|12`, `/v: must be a string, not a number`},
		{"literal", `{"type": ["integer", "null"]}`, `t|rue`, `/v: must be an integer or null, not a boolean`},
		{"null", `{"type": "array"}`, `n|ull`, `/v: must be an array, not null`},
		{"object", `{"type": "array"}`, `{|}`, `/v: must be an array, not an object`},
		{"array", `{"enum": ["a", 1]}`, `[|]`, `/v: must be "a" or 1, not an array`},
		{"unknown key", `{"properties": {"a": {}, "z": false}, "patternProperties": {"^x-": {}}, "additionalProperties": false}`,
			`{"b"|: 1}`, `/v/b: is not an allowed key; the object takes "a" and any that matches ^x-`},
		{"any key", `{"additionalProperties": false}`, `{"é/~ %"|: 1}`, `/v/é~1~0 %: is not allowed; the object must be empty`},
		{"false property", `{"properties": {"a": false}}`, `{"a"|: 1}`, `/v/a: is not allowed; leave it out`},
		{"unevaluated key", `{"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": false}`, `{"a": 1, "b"|: 1}`, `/v/b: is not allowed; leave it out`},
		{"key name", `{"propertyNames": {"maxLength": 2}}`, `{"abc"|: 1}`, `/v/abc: the key must have at most 2 characters`},
		{"maxProperties", `{"maxProperties": 1}`, `{"a": 1, "b"|: 2}`, `/v: must have at most 1 key`},
		{"enum prefix", `{"enum": ["high", "hidden", "100%"]}`, `"his|tory"`, `/v: must be "high", "hidden" or "100%", not "his…"`},
		{"Chinese enum prefix", `{"enum": ["退款", "退货"]}`, `"退休|金"`, `/v: must be "退款" or "退货", not "退休…"`},
		{"enum that stops short", `{"const": "high"}`, `"hi"|`, `/v: must be "high", not "hi"`},
		{"maxLength", `{"maxLength": 2}`, `"春\u5929到|了"`, `/v: must have at most 2 characters`},
		{"maxLength of a long string", `{"maxLength": 40}`, `"` + strings.Repeat("春a", 20) + `b|c"`, `/v: must have at most 40 characters`},
		{"maxItems", `{"maxItems": 2}`, `[1, 2, 3|45]`, `/v: must have at most 2 items`},
		{"item past a tuple", `{"prefixItems": [{}], "items": false}`, `[1, 2|]`, `/v/1: is not allowed; leave it out`},
		{"uniqueItems", `{"uniqueItems": true}`, `[{"a": 1, "b": 2}, {"b": 2.0, "a": 1}|, 3]`, `/v/1: repeats item 0, but the items must all differ`},
		{"maxContains", `{"contains": {"const": "x"}, "maxContains": 1}`, `["x", "x"|, "y"]`, `/v: must have at most 1 item equal to "x"`},
		{"required", `{"required": ["b", "a", "c"]}`, `{"c": 1 }|`, `/v/b: is required, but missing; /v/a: is required, but missing`},
		{"dependentRequired", `{"dependentRequired": {"a": ["b"]}}`, `{"a": 1}|`, `/v/b: is required along with "a", but missing`},
		{"dependentSchemas", `{"dependentSchemas": {"a": {"required": ["b"]}}}`, `{"a": 1}|`, `/v/b: is required, but missing`},
		{"minProperties", `{"minProperties": 2}`, `{"a": 1}|`, `/v: must have at least 2 keys, not 1`},
		{"minItems", `{"minItems": 1}`, `[]|`, `/v: must have at least 1 item, not 0`},
		{"contains", `{"contains": {"type": "null"}}`, `[1]|`, `/v: must have at least 1 item fitting the schema at #/properties/v/contains`},
		{"minLength", `{"minLength": 3}`, `"春天"|`, `/v: must have at least 3 characters, not 2`},
		{"pattern", `{"pattern": "^[a-z]+$"}`, `"a1"|`, `/v: must match the pattern ^[a-z]+$, which "a1" does not`},
		{"format", `{"format": "date"}`, `"1/2/25"|`, `/v: must have the format date (as in 2025-01-31), which "1/2/25" does not`},
		{"integer", `{"type": "integer"}`, `1.5 |`, `/v: must be an integer, not 1.5`},
		{"minimum past float64", `{"minimum": 9007199254740993}`, `9007199254740992 |`, `/v: must be at least 9007199254740993, not 9007199254740992`},
		{"maximum and multipleOf", `{"maximum": 0.3, "multipleOf": 0.2}`, `0.5 |`, `/v: must be at most 0.3, not 0.5; /v: must be a multiple of 0.2, not 0.5`},
		{"exclusive bounds", `{"exclusiveMinimum": 1, "exclusiveMaximum": 1}`, `1 |`, `/v: must be greater than 1, not 1; /v: must be less than 1, not 1`},
		{"const of a container", `{"const": [1, {"a": null}]}`, `[1, {"a": 0}]|`, `/v: must be [1,{"a":null}], not [1,{"a":0}]`},
		{"not an enum", `{"not": {"enum": ["root", "admin"]}}`, `"root"|`, `/v: must not be "root" or "admin"`},
		{"not both keys", `{"not": {"required": ["a", "b"]}}`, `{"a": 1, "b": 2}|`, `/v: must not have "a" along with "b"`},
		{"not a pattern", `{"not": {"pattern": "^-"}}`, `"-f"|`, `/v: must not match the pattern ^-`},
		{"not a type", `{"not": {"type": "array"}}`, `[]|`, `/v: must not fit the schema at #/properties/v/not`},
		{"then", `{"if": {"required": ["a"]}, "then": {"required": ["b"]}, "else": false}`, `{"a": 1}|`, `/v/b: is required, but missing`},
		{"two of oneOf", `{"oneOf": [{"minLength": 1}, false, {"maxLength": 1}]}`, `"a"|`,
			`/v: must fit exactly one of the alternatives, but fits both number 1 and number 3`},
		{"nullable", `{"anyOf": [{"type": "object", "properties": {"a": {"type": "string"}}}, {"type": "null"}]}`, `{"a": 1|}`, `/v/a: must be a string, not a number`},
		{"union of types", `{"anyOf": [{"type": "object"}, {"type": "null"}]}`, `"|"`, `/v: must be an object or null, not a string`},
		{"unknown tag", shapes, `{"kind": "cu|be"}`, `/v/kind: must be "circle" or "square", not "cu…"`},
		{"tag first", shapes, `{"kind": "square", "side": "|2"}`, `/v/side: must be a number, not a string`},
		{"tag last", shapes, `{"side": "2", "kind": "s|quare"}`, `/v/side: must be a number, not a string`},
		{"no tag", `{"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}`, `{}|`,
			`/v: fits none of the alternatives: either /v/a is required, but missing; or /v/b is required, but missing`},
	} {
		t.Run(test.name, func(t *testing.T) {
			checkFailsAt(t, compile(t, `{"properties": {"v": `+test.schema+`}}`), `{"v": `+test.value+`, "w": 0}`, test.want)
		})
	}
}

func TestCoercionKeepsChecksEarly(t *testing.T) {
	s := compile(t, `{"properties": {"n": {"type": "integer"}, "b": {"type": "boolean"}, "e": {"enum": ["low"]}}}`, schema.Coerce())
	checkFailsAt(t, s, `{"n": "m|any"}`, `/n: must be an integer, not a string`)
	checkFailsAt(t, s, `{"b": "truthf|ul"}`, `/b: must be a boolean, not a string`)
	checkFailsAt(t, s, `{"e": "LOU|D"}`, `/e: must be "low", not "L…"`)
}

func TestExcerptOfAString(t *testing.T) {
	s := compile(t, `{"additionalProperties": {"maxLength": 100}}`)
	got, _ := read(s, `{"note": "`+strings.Repeat("春", 99)+`\u001bxyz"}`, 7)
	if want := `"note": …` + strings.Repeat("春", 78) + `\x1bx`; got.Excerpt != want {
		t.Errorf("got %s, want %s", got.Excerpt, want)
	}
}
