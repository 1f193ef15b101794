package validator_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
)

func TestEachCheckFiresAtItsByte(t *testing.T) {
	// In each value, a bar follows the byte at which the error must come.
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
		{"unknown tag", schematest.Shapes, `{"kind": "cu|be"}`, `/v/kind: must be "circle" or "square", not "cu…"`},
		{"tag first", schematest.Shapes, `{"kind": "square", "side": "|2"}`, `/v/side: must be a number, not a string`},
		{"tag last", schematest.Shapes, `{"side": "2", "kind": "s|quare"}`, `/v/side: must be a number, not a string`},
		{"no tag", `{"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}`, `{}|`,
			`/v: fits none of the alternatives: either /v/a is required, but missing; or /v/b is required, but missing`},
	} {
		t.Run(test.name, func(t *testing.T) {
			schematest.CheckFailsAt(t, schematest.Compile(t, `{"properties": {"v": `+test.schema+`}}`), `{"v": `+test.value+`, "w": 0}`, test.want)
		})
	}
}

func TestCoercionKeepsChecksEarly(t *testing.T) {
	s := schematest.Compile(t, `{"properties": {"n": {"type": "integer"}, "b": {"type": "boolean"}, "e": {"enum": ["low"]}}}`, schema.Coerce())
	schematest.CheckFailsAt(t, s, `{"n": "m|any"}`, `/n: must be an integer, not a string`)
	schematest.CheckFailsAt(t, s, `{"b": "truthf|ul"}`, `/b: must be a boolean, not a string`)
	schematest.CheckFailsAt(t, s, `{"e": "LOU|D"}`, `/e: must be "low", not "L…"`)
}

func TestExcerptOfAString(t *testing.T) {
	s := schematest.Compile(t, `{"additionalProperties": {"maxLength": 100}}`)
	got, _ := schematest.Read(s, `{"note": "`+strings.Repeat("春", 99)+`\u001bxyz"}`, 7)
	if want := `"note": …` + strings.Repeat("春", 78) + `\x1bx`; got.Excerpt != want {
		t.Errorf("got %s, want %s", got.Excerpt, want)
	}
}

func TestNumbersThatTheLibraryPanicsOn(t *testing.T) {
	s := schematest.Compile(t, `{"items": {"type": "integer", "maximum": 5}}`)
	for _, limit := range []int{partial.DefaultMaxDigits, 1 << 30} {
		if got, err := schematest.Read(s, `[1e-999999999]`, 3, partial.MaxDigits(limit)); got.Outcome != partial.Failed {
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
		s := schematest.Compile(t, text)
		for tagOrder, doc := range documents {
			if _, err := schematest.Read(s, strings.Replace(doc, "LEAF", `{"tag":"a"}`, 1), 5); err != nil {
				t.Errorf("%s, %s: %v", name, tagOrder, err)
			}
			_, err := schematest.Read(s, strings.Replace(doc, "LEAF", `{}`, 1), 5)
			want := strings.Repeat("/child", depth) + "/tag"
			if invalid, ok := errors.AsType[*partial.InvalidError](err); !ok || invalid.Problems[0].Path != want {
				t.Errorf("%s, %s, with a bad leaf: %v", name, tagOrder, err)
			}
		}
	}

	s := schematest.Compile(t, doubling(60, `{"anyOf": [{"items": NEXT}, {"items": NEXT}]}`, "{}"))
	if _, err := schematest.Read(s, strings.Repeat("[", 60)+"1"+strings.Repeat("]", 60), 5); err != nil {
		t.Errorf("without recursion: %v", err)
	}

	s = schematest.Compile(t, `{"$dynamicAnchor": "n", `+strings.ReplaceAll(union("anyOf", tagged), `"$ref": "#"`, `"$dynamicRef": "#n"`)+`}`)
	for depth, want := range map[int]string{3: "<nil>", 12: "steps through unions under a schema with $dynamicRef", 100: "nesting depth under"} {
		_, err := schematest.Read(s, strings.Repeat(`{"tag":"c","child":`, depth)+`{"tag":"a"}`+strings.Repeat("}", depth), 5)
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("dynamic, at depth %d: got %v, want %s", depth, err, want)
		}
	}
}

func TestUniqueItemsThatDifferOnlyInSigns(t *testing.T) {
	n := 0
	doc := schematest.Array(1<<13, func() string {
		n++
		bits := n << 1
		return schematest.Array(13, func() string { bits >>= 1; return []string{"1", "-1"}[bits&1] })
	})
	if _, err := schematest.Read(schematest.Compile(t, `{"uniqueItems": true}`), doc, 512); err != nil {
		t.Error(err)
	}
}
