package schematest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"pgregory.net/rapid"
)

// Schemas and documents share a small vocabulary, so that they often meet.
var (
	someKeys    = []string{"a", "b", "ab", "名/~"}
	someScalars = strings.Fields(`null true false 0 -0 1 1.0 2 2.5 -1 10e-1 "" "a" "A" "ab" "abc" "春天" "1" "true" "[1]" "2025-01-31"`)
	someTypes   = strings.Fields(`"null" "boolean" "integer" "number" "string" "array" "object" ["string","null"] ["object","array"] ["integer","string"]`)
)

// A Generator makes random schemas and documents.
type Generator struct {
	*rapid.T
	old bool // draft 7
}

// Pick returns one of the options.
func (g Generator) Pick(options ...string) string { return rapid.SampledFrom(options).Draw(g.T, "") }

// UpTo returns a number from 0 to n.
func (g Generator) UpTo(n int) int { return rapid.IntRange(0, n).Draw(g.T, "") }

// Keys returns up to three distinct keys, and at least so many.
func (g Generator) Keys(least int) []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(someKeys), least, 3, rapid.ID).Draw(g.T, "")
}

// Object returns the JSON of an object, and calls value for each key.
func Object(keys []string, value func() string) string {
	var members []string
	for _, key := range keys {
		members = append(members, fmt.Sprintf("%q:%s", key, value()))
	}
	return "{" + strings.Join(members, ",") + "}"
}

// Array returns the JSON of an array, and calls value for each element.
func Array(n int, value func() string) string {
	var elements []string
	for range n {
		elements = append(elements, value())
	}
	return "[" + strings.Join(elements, ",") + "]"
}

// Document returns a JSON value, whose objects may repeat a key if told to.
func (g Generator) Document(depth int, repeats bool) string {
	child := func() string { return g.Document(depth-1, repeats) }
	switch kind := g.UpTo(3); {
	case depth == 0 || kind == 3:
		return g.Pick(someScalars...)
	case kind == 2:
		return Array(g.UpTo(3), child)
	case repeats:
		return Object(append(g.Keys(0), g.Keys(0)...), child)
	}
	return Object(g.Keys(0), child)
}

var someKeywords = strings.Fields(`properties anyOf items type oneOf allOf $ref not if then else required additionalProperties
	enum const unevaluatedProperties unevaluatedItems prefixItems patternProperties propertyNames contains minContains maxContains
	dependentRequired dependentSchemas uniqueItems minItems maxItems minProperties maxProperties minLength maxLength pattern
	format minimum maximum exclusiveMinimum exclusiveMaximum multipleOf default`)

// schema generates one that may use refs here, and any reference further down.
func (g Generator) schema(depth int, refs ...string) string {
	if depth == 0 || g.UpTo(9) == 9 {
		return g.Pick("true", "false", "{}", `{"type":`+g.Pick(someTypes...)+"}", `{"const":`+g.Pick(someScalars...)+"}")
	}
	same := func() string { return g.schema(depth-1, refs...) }
	child := func() string { return g.schema(depth-1, "#", "#/$defs/shared") }
	names := func() string { list, _ := json.Marshal(g.Keys(1)); return string(list) }
	members := map[string]string{}
	for range 1 + g.UpTo(3) {
		// Shrinking aside, rapid favours the ends of a list, so the sum evens it out.
		keyword, value := someKeywords[(g.UpTo(6)*7+g.UpTo(40))%len(someKeywords)], ""
		switch keyword {
		case "properties":
			value = Object(g.Keys(1), child)
		case "patternProperties":
			value = Object([]string{g.Pick("^a", "b$")}, child)
		case "dependentSchemas":
			value = Object(g.Keys(1), same)
		case "dependentRequired":
			value = Object(g.Keys(1), names)
		case "anyOf", "oneOf", "allOf":
			value = Array(1+g.UpTo(2), same)
		case "prefixItems":
			value = Array(1+g.UpTo(1), child)
		case "if", "then", "else":
			members["if"], value = same(), same()
		case "not":
			value = same()
		case "minContains", "maxContains":
			members["contains"], value = child(), g.Pick("0", "1", "2")
		case "items", "additionalProperties", "unevaluatedProperties", "unevaluatedItems", "propertyNames", "contains":
			value = child()
		case "$ref":
			if len(refs) == 0 {
				continue
			}
			value = `"` + g.Pick(refs...) + `"`
		case "type":
			value = g.Pick(someTypes...)
		case "required":
			value = names()
		case "enum":
			value = g.Pick(`["a","ab",1]`, `["abc","春天"]`, `[null,[1],{"a":1}]`, `[true,2.5,"A"]`)
		case "const", "default":
			value = g.Document(g.UpTo(1), false)
		case "uniqueItems":
			value = "true"
		case "pattern":
			value = g.Pick(`"^a"`, `"b$"`)
		case "format":
			value = `"date"`
		case "multipleOf":
			value = g.Pick("0.5", "2")
		default:
			value = g.Pick("0", "1", "2")
		}
		if g.old {
			switch keyword {
			case "prefixItems":
				keyword, members["additionalItems"] = "items", child()
			case "dependentRequired", "dependentSchemas":
				keyword = "dependencies"
			}
		}
		members[keyword] = value
	}
	var parts []string
	for keyword, value := range members {
		parts = append(parts, fmt.Sprintf("%q:%s", keyword, value))
	}
	slices.Sort(parts)
	return "{" + strings.Join(parts, ",") + "}"
}

// Draw returns a random schema, and the library's own verdict on a document.
func Draw(t *rapid.T) (g Generator, text string, valid func(doc string) bool) {
	g = Generator{T: t, old: rapid.IntRange(0, 4).Draw(t, "draft") == 4}
	text = fmt.Sprintf(`{"allOf":[%s],"$defs":{"shared":%s}`, g.schema(3, "#/$defs/shared"), g.schema(2))
	switch {
	case g.old:
		text += "," + Draft7
	case g.UpTo(2) == 2:
		text += `,"unevaluatedProperties":false,"unevaluatedItems":{"type":"number"}`
	}
	text += "}"
	oracle, err := jsonschema.CompileString("mem:///oracle.json", text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return g, text, func(doc string) bool {
		decoder := json.NewDecoder(strings.NewReader(doc))
		decoder.UseNumber()
		var untyped any
		if err := decoder.Decode(&untyped); err != nil {
			t.Fatalf("%s: %v", doc, err)
		}
		return oracle.Validate(untyped) == nil
	}
}

// DocumentsPerSchema is how many documents a property tries, since to compile costs more than to check.
const DocumentsPerSchema = 30

// Quote returns a text as a JSON string.
func Quote(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}
