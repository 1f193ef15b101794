package schema_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v5"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
)

// Schemas and documents share a small vocabulary, so that they often meet.
var (
	someKeys    = []string{"a", "b", "ab", "名/~"}
	someScalars = strings.Fields(`null true false 0 -0 1 1.0 2 2.5 -1 10e-1 "" "a" "A" "ab" "abc" "春天" "1" "true" "[1]" "2025-01-31"`)
	someTypes   = strings.Fields(`"null" "boolean" "integer" "number" "string" "array" "object" ["string","null"] ["object","array"] ["integer","string"]`)
)

type generator struct {
	*rapid.T
	old bool // draft 7
}

func (g generator) pick(options ...string) string { return rapid.SampledFrom(options).Draw(g.T, "") }
func (g generator) upTo(n int) int                { return rapid.IntRange(0, n).Draw(g.T, "") }

func (g generator) keys(least int) []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(someKeys), least, 3, rapid.ID).Draw(g.T, "")
}

func object(keys []string, value func() string) string {
	var members []string
	for _, key := range keys {
		members = append(members, fmt.Sprintf("%q:%s", key, value()))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func array(n int, value func() string) string {
	var elements []string
	for range n {
		elements = append(elements, value())
	}
	return "[" + strings.Join(elements, ",") + "]"
}

func (g generator) document(depth int, repeats bool) string {
	child := func() string { return g.document(depth-1, repeats) }
	switch kind := g.upTo(3); {
	case depth == 0 || kind == 3:
		return g.pick(someScalars...)
	case kind == 2:
		return array(g.upTo(3), child)
	case repeats:
		return object(append(g.keys(0), g.keys(0)...), child)
	}
	return object(g.keys(0), child)
}

var someKeywords = strings.Fields(`properties anyOf items type oneOf allOf $ref not if then else required additionalProperties
	enum const unevaluatedProperties unevaluatedItems prefixItems patternProperties propertyNames contains minContains maxContains
	dependentRequired dependentSchemas uniqueItems minItems maxItems minProperties maxProperties minLength maxLength pattern
	format minimum maximum exclusiveMinimum exclusiveMaximum multipleOf default`)

// schema generates one that may use refs here, and any reference further down.
func (g generator) schema(depth int, refs ...string) string {
	if depth == 0 || g.upTo(9) == 9 {
		return g.pick("true", "false", "{}", `{"type":`+g.pick(someTypes...)+"}", `{"const":`+g.pick(someScalars...)+"}")
	}
	same := func() string { return g.schema(depth-1, refs...) }
	child := func() string { return g.schema(depth-1, "#", "#/$defs/shared") }
	names := func() string { list, _ := json.Marshal(g.keys(1)); return string(list) }
	members := map[string]string{}
	for range 1 + g.upTo(3) {
		// Shrinking aside, rapid favours the ends of a list, so the sum evens it out.
		keyword, value := someKeywords[(g.upTo(6)*7+g.upTo(40))%len(someKeywords)], ""
		switch keyword {
		case "properties":
			value = object(g.keys(1), child)
		case "patternProperties":
			value = object([]string{g.pick("^a", "b$")}, child)
		case "dependentSchemas":
			value = object(g.keys(1), same)
		case "dependentRequired":
			value = object(g.keys(1), names)
		case "anyOf", "oneOf", "allOf":
			value = array(1+g.upTo(2), same)
		case "prefixItems":
			value = array(1+g.upTo(1), child)
		case "if", "then", "else":
			members["if"], value = same(), same()
		case "not":
			value = same()
		case "minContains", "maxContains":
			members["contains"], value = child(), g.pick("0", "1", "2")
		case "items", "additionalProperties", "unevaluatedProperties", "unevaluatedItems", "propertyNames", "contains":
			value = child()
		case "$ref":
			if len(refs) == 0 {
				continue
			}
			value = `"` + g.pick(refs...) + `"`
		case "type":
			value = g.pick(someTypes...)
		case "required":
			value = names()
		case "enum":
			value = g.pick(`["a","ab",1]`, `["abc","春天"]`, `[null,[1],{"a":1}]`, `[true,2.5,"A"]`)
		case "const", "default":
			value = g.document(g.upTo(1), false)
		case "uniqueItems":
			value = "true"
		case "pattern":
			value = g.pick(`"^a"`, `"b$"`)
		case "format":
			value = `"date"`
		case "multipleOf":
			value = g.pick("0.5", "2")
		default:
			value = g.pick("0", "1", "2")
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

// draw returns a random schema, and the library's own verdict on a document.
func draw(t *rapid.T) (g generator, text string, valid func(doc string) bool) {
	g = generator{T: t, old: rapid.IntRange(0, 4).Draw(t, "draft") == 4}
	text = fmt.Sprintf(`{"allOf":[%s],"$defs":{"shared":%s}`, g.schema(3, "#/$defs/shared"), g.schema(2))
	switch {
	case g.old:
		text += "," + draft7
	case g.upTo(2) == 2:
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

const documentsPerSchema = 30

func verdict(valid bool) partial.Outcome {
	if valid {
		return partial.Complete
	}
	return partial.Invalid
}

func TestEarlyChecksAgreeWithTheFullCheck(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, text, valid := draw(t)
		s := compile(t, text)
		// Inside an array that never closes, only the early checks can speak.
		early := compile(t, `{"items": {"$ref": "inner.json"}}`, schema.Resource("inner.json", []byte(text)))
		for range documentsPerSchema {
			doc := g.document(3, false)
			want := verdict(valid(doc))
			whole, _ := read(s, doc, len(doc))
			if whole.Outcome != want || partial.OutcomeOf(s.Check(value(t, doc))) != want {
				t.Fatalf("%s under %s: got %v and %v, want %v", doc, text, whole, s.Check(value(t, doc)), want)
			}
			if bytewise, _ := read(s, doc, 1); !cmp.Equal(whole, bytewise) {
				t.Fatalf("%s under %s depends on the split:\n%s", doc, text, cmp.Diff(whole, bytewise))
			}
			p := partial.NewParser(partial.Strict(), partial.Validate(early))
			_, _ = p.WriteString("[" + doc + ",")
			if partial.OutcomeOf(p.Err()) != want {
				t.Fatalf("%s under %s: the early checks gave %v, want %v", doc, text, p.Err(), want)
			}
		}
	})
}

func TestTheLastOfRepeatedKeysIsJudged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, text, valid := draw(t)
		s := compile(t, text)
		for range documentsPerSchema {
			doc := g.document(2, true)
			if got, err := read(s, doc, 3, partial.AllowDuplicateKeys()); got.Outcome != verdict(valid(doc)) {
				t.Fatalf("%s under %s: got %v", doc, text, err)
			}
		}
	})
}

// integers undoes the only change that coercion may make to a valid document.
var integers = strings.NewReplacer("1.0", "1", "10e-1", "1")

func TestRewritingGivesValidDocumentsAndSparesThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, text, valid := draw(t)
		coercing, both := compile(t, text, schema.Coerce()), compile(t, text, schema.Coerce(), schema.Defaults())
		for range documentsPerSchema {
			doc := g.document(3, false)
			if got, err := read(coercing, doc, 1); valid(doc) && integers.Replace(got.Doc) != integers.Replace(doc) {
				t.Fatalf("the valid %s under %s became %v, %v", doc, text, got, err)
			}
			whole, _ := read(both, doc, len(doc))
			if whole.Outcome == partial.Complete && (!valid(whole.Doc) || (whole.Doc == doc) != (whole.Repairs == nil)) {
				t.Fatalf("%s under %s became %v", doc, text, whole)
			}
			if bytewise, _ := read(both, doc, 1); !cmp.Equal(whole, bytewise) {
				t.Fatalf("%s under %s depends on the split:\n%s", doc, text, cmp.Diff(whole, bytewise))
			}
		}
	})
}

// Random schemas seldom have a default that applies, so each gets some from outside: for the
// root object, for the objects in it, and for the elements of a root array.
func TestDefaultsKeepAValidDocumentValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, text, valid := draw(t)
		properties := `"properties":` + object(g.keys(1), func() string { return `{"default":` + g.document(g.upTo(1), false) + `}` })
		s := compile(t, fmt.Sprintf(`{"$ref":"inner.json",%s,"items":{%[1]s},"additionalProperties":{%[1]s}}`, properties),
			schema.Resource("inner.json", []byte(text)), schema.Defaults())
		for range documentsPerSchema {
			doc := g.document(2, false)
			if got, err := read(s, doc, len(doc)); valid(doc) && (err != nil || !valid(got.Doc)) {
				t.Fatalf("the valid %s under %s, with %s, became %s, %v", doc, text, properties, got.Doc, err)
			}
		}
	})
}

func TestTheSchemaInAPromptMeansTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, text, valid := draw(t)
		s := compile(t, text)
		for _, api := range []schema.API{schema.OpenAIChat, schema.Anthropic, schema.Gemini, schema.VLLM} {
			if _, err := s.Request(api); err != nil && !strings.Contains(err.Error(), "cannot express") {
				t.Fatalf("%s for %s: %v", text, api, err)
			}
		}
		prompt, err := s.Instructions(schema.Prompt{})
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		line := strings.Split(prompt, "\n")[3]
		sent := compile(t, line)
		for range documentsPerSchema {
			if doc := g.document(3, false); (sent.Check(value(t, doc)) == nil) != valid(doc) {
				t.Fatalf("%s and %s disagree on %s", text, line, doc)
			}
		}
	})
}

func TestGeminisFormAllowsEveryValidDocument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, text, valid := draw(t)
		fields, err := compile(t, text).Request(schema.Gemini)
		if err != nil {
			return // Merging its allOf never ends.
		}
		sent := value(t, string(fields["generationConfig"])).Member("responseJsonSchema").String()
		loose := compile(t, sent)
		for range documentsPerSchema {
			if doc := g.document(3, false); valid(doc) && loose.Check(value(t, doc)) != nil {
				t.Fatalf("%s became %s, which refuses %s", text, sent, doc)
			}
		}
	})
}

// shape generates a schema of the keywords that a strict mode enforces.
func (g generator) shape(depth int) string {
	child := func() string { return g.shape(depth - 1) }
	switch kind := g.upTo(6); {
	case depth == 0 || kind == 0:
		return g.pick(`{"type":"number"}`, `{"type":["integer","null"]}`, `{"type":"string"}`, `{"enum":[1,2.5,"a",null]}`, `{"const":"a"}`, `{"not":{}}`)
	case kind == 1:
		return `{"type":` + g.pick(`"array"`, `["array","null"]`) + `,"items":` + child() + "}"
	case kind <= 3:
		return `{"` + g.pick("allOf", "anyOf") + `":` + array(2, child) + g.pick("", "", `,"type":"object"`, `,"anyOf":[{"required":["a"]},{}]`) + "}"
	}
	return `{"type":"object","properties":` + object(g.keys(1), child) + g.pick("", `,"required":["a"]`) + g.pick("", `,"additionalProperties":false`) + "}"
}

// A strict form closes objects, so it may refuse a valid document, but only one that has keys.
func TestTheStrictFormAsksForValidDocuments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := generator{T: t}
		text := g.shape(3)
		s, err := schema.Compile([]byte(text))
		if err != nil {
			return // It has anyOf twice.
		}
		fields, err := s.Request(schema.Anthropic)
		if err != nil {
			return
		}
		sent := value(t, string(fields["output_config"])).Get("/format/schema").String()
		strict := compile(t, sent)
		for range 3 * documentsPerSchema {
			doc := g.document(g.upTo(2), false)
			asked, valid := strict.Check(value(t, doc)) == nil, s.Check(value(t, doc)) == nil
			if asked && !valid || valid && !asked && !strings.Contains(doc, ":") {
				t.Fatalf("%s and %s disagree on %s", text, sent, doc)
			}
		}
	})
}
