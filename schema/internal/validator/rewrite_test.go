package validator_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
	"github.com/jsondrip/jsondrip/stream"
)

func TestRewriting(t *testing.T) {
	member := func(schema string) string { return `{"properties": {"v": ` + schema + `}}` }
	list := func(of string) string { return `{"type": "array", "items": {"type": "` + of + `"}}` }
	for _, test := range []struct {
		name, schema, text string

		// want is the problems, or else the document and then each repair as KIND@OFFSET.
		want string
	}{
		{"number", member(`{"type": "integer"}`), `{"v": "25"}`, `{"v":25} coerced@7`},
		{"digits are kept", member(`{"type": "number"}`), `{"v": "1.10e400"}`, `{"v":1.10e400} coerced@7`},
		{"boolean", member(`{"type": "boolean"}`), `{"v": "false"}`, `{"v":false} coerced@7`},
		{"null", member(`{"type": ["integer", "null"]}`), `{"v": "null"}`, `{"v":null} coerced@7`},
		{"array, and within it", member(`{"type": "array", "items": {"type": "integer"}}`), `{"v": "[1, \"2\"]"}`, `{"v":[1,2]} coerced@7 coerced@7`},
		{"object, with a default", member(`{"type": "object", "properties": {"a": {"default": 1}}}`), `{"v": "{}"}`, `{"v":{"a":1}} coerced@7 defaulted@7`},
		{"root", `{"type": "array"}`, `"[true]"`, `[true] coerced@1`},
		{"letter case", member(`{"enum": ["Élevé", "bas"]}`), `{"v": "éLEVÉ"}`, `{"v":"Élevé"} coerced@7`},
		{"number of an enum", member(`{"enum": ["auto", 2]}`), `{"v": "2"}`, `{"v":2} coerced@7`},
		{"tag of a union", schematest.Shapes, `{"kind": "Square", "side": "2"}`, `{"kind":"square","side":2} coerced@10 coerced@28`},
		{"optional null", member(`{"type": "string"}`), `{"v": null, "w": null}`, `{"w":null} coerced@6`},
		{"optional null with a default", member(`{"type": "string", "default": "x"}`), `{"v": null}`, `{"v":"x"} coerced@6 defaulted@10`},
		{"an integer with a fraction", member(`{"type": "integer"}`), `{"v": -3.0}`, `{"v":-3} coerced@6`},
		{"an integer with an exponent, in a string", member(`{"type": ["integer", "null"]}`), `{"v": "1.5e3"}`, `{"v":1500} coerced@7 coerced@7`},
		{"a number for a string", member(`{"type": "string"}`), `{"v": 12345678901234567890.10}`, `{"v":"12345678901234567890.10"} coerced@6`},
		{"a string for a list", member(list("string")), `{"v": "7 春", "w": 1}`, `{"v":["7 春"],"w":1} coerced@7`},
		{"an object for a list", member(list("object")), `{"v": {"a": {}}, "w": 1}`, `{"v":[{"a":{}}],"w":1} coerced@6`},
		{"an element for a list", `{"type": "array", "items": {"anyOf": [` + member("{}") + `]}}`, `{"v": 1}`, `[{"v":1}] coerced@0`},
		{"a number for a list of strings", member(list("string")), `{"v": 7}`, `{"v":["7"]} coerced@6 coerced@6`},
		{"a string for a list of numbers", member(list("number")), `{"v": "7"}`, `{"v":[7]} coerced@7 coerced@7`},
		{"a word for a list of choices", member(`{"type": "array", "items": {"enum": ["low"]}}`), `{"v": "Low"}`, `{"v":["low"]} coerced@7 coerced@7`},
		{"values for lists in a list", `{"items": ` + list("boolean") + `}`, `[true, [false], false]`, `[[true],[false],[false]] coerced@1 coerced@16`},

		{"a number that is allowed", member(`{"type": "number"}`), `{"v": 3.0}`, `{"v":3.0}`},
		{"an integer that would grow long", member(`{"type": "integer"}`), `{"v": 1e300}`, `{"v":1e300}`},
		{"a boolean for a string", member(`{"type": "string"}`), `{"v": true}`, `/v: must be a string, not a boolean`},
		{"a value that is no element", member(list("object")), `{"v": "a"}`, `/v: must be an array, not a string`},
		{"an empty string for a list", member(list("string")), `{"v": ""}`, `/v: must be an array, not a string`},
		{"a blank string for a list", member(list("string")), `{"v": "\u3000"}`, `/v: must be an array, not a string`},
		{"the word null for a list", member(list("string")), `{"v": "null"}`, `/v: must be an array, not a string`},
		{"Python's word for it", member(list("string")), `{"v": "None"}`, `/v: must be an array, not a string`},
		{"another word for it, padded", member(list("string")), `{"v": "N/A "}`, `/v: must be an array, not a string`},
		{"a sentence that starts with such a word", member(list("string")), `{"v": "None left"}`, `{"v":["None left"]} coerced@7`},
		{"an empty object for a list", member(list("object")), `{"v": {}}`, `/v: must be an array, not an object`},
		{"an object around the list", `{"type": "array", "items": ` + member("{}") + `}`, `{"items": [{"v": 1}]}`, `the document: must be an array, not an object`},
		{"a list that is never deep enough", `{"type": "array", "items": {"$ref": "#"}}`, `[1]`, `/0: must be an array, not a number`},
		{"a string that is allowed", member(`{"type": ["string", "integer"]}`), `{"v": "25"}`, `{"v":"25"}`},
		{"a string that another branch allows", `{"anyOf": [` + member(`{"type": "integer"}`) + `, {"required": ["w"]}]}`, `{"v": "25", "w": 1}`, `{"v":"25","w":1}`},
		{"leading zeros", member(`{"type": "integer"}`), `{"v": "007"}`, `/v: must be an integer, not a string`},
		{"two numbers", member(`{"type": "integer"}`), `{"v": "1 1"}`, `/v: must be an integer, not a string`},
		{"padding", member(`{"type": "integer"}`), `{"v": "1 "}`, `/v: must be an integer, not a string`},
		{"empty", member(`{"type": "integer"}`), `{"v": ""}`, `/v: must be an integer, not a string`},
		{"a fraction", member(`{"type": "integer"}`), `{"v": "2.5"}`, `/v: must be an integer, not 2.5`},
		{"a huge exponent", member(`{"type": "integer"}`), `{"v": "1e999999999"}`, `/v: must be an integer, not a string`},
		{"a cut array", member(`{"type": "array"}`), `{"v": "[1, 2"}`, `/v: must be an array, not a string`},
		{"two cases", member(`{"enum": ["mb", "MB"]}`), `{"v": "Mb"}`, `/v: must be "mb" or "MB", not "Mb…"`},
		{"required null", `{"required": ["v"], "properties": {"v": {"type": "string"}}}`, `{"v": null}`, `/v: must be a string, not null`},

		{"default", `{"required": ["v"], "properties": {"v": {"default": [1.50, {"a": true}]}}}`, `{}`, `{"v":[1.50,{"a":true}]} defaulted@1`},
		{"default of null", member(`{"default": null}`), `{}`, `{"v":null} defaulted@1`},
		{"default not needed", member(`{"default": 1}`), `{"v": 0}`, `{"v":0}`},
		{"default by reference", `{"properties": {"v": {"$ref": "#/$defs/d"}}, "$defs": {"d": {"default": 3}}}`, `{}`, `{"v":3} defaulted@1`},
		{"default of a recursive member", `{"properties": {"v": {"$ref": "#", "default": {}}}}`, `{}`, `{"v":{}} defaulted@1`},
		{"default that breaks its schema", member(`{"type": "string", "default": null}`), `{}`, `{}`},
		{"default of the branch taken", `{"anyOf": [{"properties": {"t": {"const": 1}, "v": {"default": "one"}}},
			{"properties": {"t": {"const": 2}, "v": {"default": "two"}}}]}`, `{"t": 2}`, `{"t":2,"v":"two"} defaulted@7`},
		{"default of a branch in doubt", `{"anyOf": [` + member(`{"default": 1}`) + `, {}]}`, `{}`, `{}`},
		{"default that fits a second branch", `{"properties": {"v": {"default": 1}}, "oneOf": [{"required": ["id"]}, {"required": ["v"]}]}`, `{"id": 1}`, `{"id":1}`},
		{"default that needs another key", `{"properties": {"v": {"default": 1}}, "dependentRequired": {"v": ["w"]}}`, `{}`, `{}`},
		{"default that has the key it needs", `{"properties": {"v": {"default": 1}}, "dependentRequired": {"v": ["w"]}}`, `{"w": 0}`, `{"w":0,"v":1} defaulted@7`},
		{"default that another key needs", `{"properties": {"v": {"default": 1}}, "dependentRequired": {"w": ["v"]}}`, `{"w": 0}`, `{"w":0,"v":1} defaulted@7`},
		{"default past maxProperties", `{"properties": {"v": {"default": 1}}, "maxProperties": 1}`, `{"w": 0}`, `{"w":0}`},
		{"default that would repeat an item", `{"uniqueItems": true, "items": ` + member(`{"default": 1}`) + `}`, `[{}, {"v": 1}]`, `[{},{"v":1}]`},
		{"default beside a union that it leaves alone", `{"properties": {"v": {"default": 1}}, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]}`,
			`{"a": 0}`, `{"a":0,"v":1} defaulted@7`},
		{"default in a closed allOf", `{"allOf": [` + member(`{"default": 1}`) + `], "unevaluatedProperties": false}`, `{}`, `{"v":1} defaulted@1`},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := schematest.Compile(t, test.schema, schema.Coerce(), schema.Defaults())
			for _, size := range []int{1, len(test.text)} {
				r, _ := schematest.Read(s, test.text, size)
				got := r.Doc + strings.Join(r.Problems, "; ")
				for _, repair := range r.Repairs {
					got += fmt.Sprintf(" %v@%d", repair.Kind, repair.Offset)
				}
				if got != test.want {
					t.Errorf("%d bytes at a time: got %s, want %s", size, got, test.want)
				}
			}
		})
	}
}

func TestCoerceKeepsAPlusSignInAString(t *testing.T) {
	s := schematest.For[[]string](t, schema.Coerce())
	const text = `[+8613800, 1]`
	whole, wholeErr := partial.Parse[[]string](text, partial.Validate(s))
	split, splitErr := stream.Decode[[]string](schematest.Open(t, s, text))
	if want := []string{"+8613800", "1"}; !cmp.Equal(whole, want) || !cmp.Equal(split, want) {
		t.Errorf("got %q, %v whole, and %q, %v split", whole, wholeErr, split, splitErr)
	}
}

func TestTypedCallsSeeDefaultsAndCoercion(t *testing.T) {
	s := schematest.For[schematest.Order](t, schema.Defaults(), schema.Coerce())
	const text = "Sure:\n```json\n" + `{lines: [{name: 'tea', count: "25"}, {"name": "米", "count": 2, "unit": "KG"},]}` + "\n```"
	want := schematest.Order{Lines: []schematest.Line{{Name: "tea", Count: 25, Unit: "piece"}, {Name: "米", Count: 2, Unit: "kg"}}}

	if got, err := schematest.Each[schematest.Line](schematest.Open(t, s, text), "/lines/*"); err != nil || !cmp.Equal(got, want.Lines) {
		t.Errorf("Each gave %v, %v", got, err)
	}
	if got, err := stream.Decode[schematest.Order](schematest.Open(t, s, text)); err != nil || !cmp.Equal(got, want) {
		t.Errorf("Decode gave %v, %v", got, err)
	}
	var grown schematest.Order
	for snapshot, err := range stream.Into(schematest.Open(t, s, text), &grown) {
		if err != nil || snapshot.Get("/lines/0/count").Kind() == partial.String || strings.Contains(snapshot.String(), `"K`) {
			t.Fatalf("Into showed %v, %v", snapshot, err)
		}
	}
	if !cmp.Equal(grown, want) {
		t.Errorf("Into gave %v", grown)
	}

	p := engine.NewParser(partial.Validate(s))
	_, _ = p.WriteString(text)
	if got := p.Repairs(); got[lexer.Coerced] != 2 || got[lexer.Defaulted] != 1 {
		t.Errorf("the repairs are %v", got)
	}
}
