package dialect

// Gemini lists the keywords that it takes. The schema that it gets has no others, and allows
// every answer that the original does. What it cannot enforce is said in descriptions.

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
)

// geminiKeywords are those that its SDK lists for responseJsonSchema.
var geminiKeywords = strings.Fields(`$ref type format title description enum items prefixItems minItems maxItems minimum maximum
	anyOf properties additionalProperties required propertyOrdering`)

// Gemini is the form of its responseJsonSchema.
func Gemini(ask Ask) (json.RawMessage, error) {
	c := &converter{}
	if !c.load(ask) {
		return c.result(nil, nil)
	}
	root := c.forGemini(c.source)
	schemas := map[string]*object{"#": root}
	refs := []string{"#"}
	for _, f := range c.named.fields {
		ref := definitionsPath + f.key
		schemas[ref], refs = c.forGemini(f.value.(*object)), append(refs, ref)
		c.definitions.set(f.key, schemas[ref])
	}
	for _, ref := range refs {
		loopSearch{schemas, ref, map[string]bool{}}.loosen(schemas[ref])
	}
	if len(c.definitions.fields) > 0 {
		root.set("$defs", &c.definitions)
		root.isolateRef()
	}
	return c.result(root, func(*object) {})
}

// forGemini returns a copy of a schema that has only Gemini's keywords.
func (c *converter) forGemini(source *object) *object {
	c.nesting++
	defer func() { c.nesting-- }()
	o := source.clone()
	if o.has("allOf") || o.has("anyOf") && o.has("oneOf") || o.has("$ref") && o.has("anyOf", "oneOf") {
		o = c.flatten(o)
	}
	if !c.step(o) {
		return &object{}
	}
	o.rename("oneOf", "anyOf") // Gemini reads them alike.
	limitLiterals(o)
	o.describePatternProperties()
	o.describe(func(f field) bool { return !slices.Contains(geminiKeywords, f.key) })
	o.convertChildren(c.forGemini)
	o.isolateRef()
	return o
}

// limitLiterals leaves a schema with no const, and with an enum only of strings and numbers.
func limitLiterals(o *object) {
	values, limited := o.literals()
	if !limited {
		return
	}
	o.remove("const")
	o.set("enum", values)
	isOther := func(v partial.Value) bool { return v.Kind() != partial.String && v.Kind() != partial.Number }
	if !slices.ContainsFunc(values, isOther) {
		return
	}
	notNull := slices.DeleteFunc(slices.Clone(values), isNull)
	if len(notNull) > 0 && !slices.ContainsFunc(notNull, isOther) && !o.has("anyOf", "$ref") {
		o.remove("enum")
		o.set("anyOf", []*object{objectOf(field{"enum", notNull}), objectOf(field{"type", []string{"null"}})})
		return
	}
	o.describeKeys("enum")
	if !o.has("type") {
		var types []string
		for _, v := range values {
			types = append(types, v.Kind().String())
		}
		slices.Sort(types)
		o.set("type", slices.Compact(types))
	}
}

// A loopSearch finds the ways by which one schema must hold itself. Gemini refuses such a
// loop of references unless it passes an optional key, or a plain array that may be empty.
type loopSearch struct {
	schemas map[string]*object // by their references
	start   string
	leads   map[string]bool // for each reference visited, whether it leads to start
}

// loosen breaks each loop that leaves o. A required key becomes optional, with a note
// that the model must write it all the same.
func (s loopSearch) loosen(o *object) {
	for _, f := range o.properties() {
		property, required := f.value.(*object), lookup[[]string](o, "required")
		if slices.Contains(required, f.key) && s.leadsToStart(property) {
			o.set("required", slices.DeleteFunc(slices.Clone(required), func(key string) bool { return key == f.key }))
			property.addNote("always write this key")
			property.isolateRef()
		}
	}
	if values := lookup[*object](o, "additionalProperties"); values != nil && s.leadsToStart(values) {
		o.describeKeys("additionalProperties")
	}
	for _, child := range childrenInLoops(o) {
		s.loosen(child)
	}
}

func (s loopSearch) leadsToStart(o *object) bool {
	ref := lookup[string](o, "$ref")
	if ref == "" {
		return slices.ContainsFunc(childrenInLoops(o), s.leadsToStart)
	}
	if _, visited := s.leads[ref]; !visited {
		s.leads[ref] = false
		s.leads[ref] = ref == s.start || s.leadsToStart(s.schemas[ref])
	}
	return s.leads[ref]
}

// childrenInLoops returns the schemas in o through which Gemini allows no loop.
func childrenInLoops(o *object) []*object {
	children := slices.Concat(o.branches(), lookup[[]*object](o, "prefixItems"))
	for _, f := range o.properties() {
		if slices.Contains(lookup[[]string](o, "required"), f.key) {
			children = append(children, f.value.(*object))
		}
	}
	least, _ := lookup[partial.Value](o, "minItems").Number().Float64()
	if items := lookup[*object](o, "items"); items != nil && (least > 0 || len(o.types()) > 1) {
		children = append(children, items)
	}
	if values := lookup[*object](o, "additionalProperties"); values != nil {
		children = append(children, values)
	}
	return children
}
