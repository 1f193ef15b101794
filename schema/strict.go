package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
)

// A dialect is the part of JSON Schema that a provider's strict mode takes.
type dialect struct {
	limits  []string // the keywords on values that it enforces
	formats []string
	openAI  bool // every key is required, the root is an object, recursion works and size is limited
}

var (
	openAI = dialect{
		limits:  strings.Fields("pattern format multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minItems maxItems"),
		formats: strings.Fields("date-time time date duration email hostname ipv4 ipv6 uuid"),
		openAI:  true,
	}
	anthropic = dialect{
		limits:  strings.Fields("pattern format minItems default"),
		formats: strings.Fields("date-time time date duration email hostname uri ipv4 ipv6 uuid"),
	}
)

// What each dialect takes, what it can be told in words, and what it cannot express.
var (
	structural = strings.Fields("type properties required additionalProperties items enum const anyOf $ref title description")
	valueLimit = strings.Fields(`pattern format minLength maxLength contentEncoding contentMediaType multipleOf minimum maximum
		exclusiveMinimum exclusiveMaximum minItems maxItems uniqueItems minProperties maxProperties default examples`)
	inexpressible = strings.Fields(`allOf not if dependentRequired dependentSchemas dependencies patternProperties propertyNames
		prefixItems contains`)
)

// The limits of OpenAI's strict form.
const (
	maxStrictProperties = 5000
	maxStrictDepth      = 10
	maxStrictEnumValues = 1000
	maxStrictText       = 120_000 // characters of keys, names of definitions, and enum and const values
	longEnum            = 250     // an enum of more values may have only maxLongEnumText characters
	maxLongEnumText     = 15_000
)

// A restriction rewrites a schema in a dialect.
type restriction struct {
	dialect
	dropsNulls bool
	lacks      []string

	properties, enumValues, text int
}

func (s *Schema) restrict(d dialect) (*sketch, error) {
	root, err := s.bundle(true, nil)
	if err != nil {
		return nil, err
	}
	if d.openAI && s.reply != nil {
		return nil, errors.New("an error reply, since the root must be one object and no union; use JSONMode")
	}
	r := &restriction{dialect: d, dropsNulls: s.coerce}
	definitions := lookup[*sketch](root, "$defs")
	root.remove("$defs")
	r.rewrite(root, 0)
	if definitions != nil {
		for _, f := range definitions.fields {
			r.text += len(f.key)
			r.rewrite(f.value.(*sketch), 0)
		}
		root.set("$defs", definitions)
	}

	if d.openAI {
		if encode(lookup[any](root, "type")) != `"object"` {
			r.lack(root, "a root that is not simply an object (make it a member of one)")
		}
		r.limit(root, r.properties, maxStrictProperties, "properties")
		r.limit(root, r.enumValues, maxStrictEnumValues, "enum values")
		r.limit(root, r.text, maxStrictText, "characters of keys and enum values")
	} else if loop := s.graph.root.recursion(make([]partial.State, len(s.graph.nodes))); loop != nil {
		r.lack(&sketch{node: loop}, "recursion")
	}
	if r.lacks != nil {
		return nil, errors.New(display.Head(strings.Join(r.lacks, "; "), 2000))
	}
	return root, nil
}

// recursion returns a node that leads back to itself, or nil.
func (n *node) recursion(visits []partial.State) *node {
	switch visits[n.id] {
	case partial.Open:
		return n
	case partial.Closed:
		return nil
	}
	visits[n.id] = partial.Open
	for _, under := range n.below() {
		if loop := under.recursion(visits); loop != nil {
			return loop
		}
	}
	visits[n.id] = partial.Closed
	return nil
}

func (r *restriction) lack(s *sketch, what string) {
	if s.node != nil {
		what = "at " + s.node.where() + ", " + what
	}
	r.lacks = append(r.lacks, what)
}

func (r *restriction) limit(s *sketch, n, most int, what string) {
	if r.openAI && n > most {
		r.lack(s, fmt.Sprintf("more than %d %s", most, what))
	}
}

func (r *restriction) rewrite(s *sketch, depth int) {
	if !s.has("anyOf") {
		s.rename("oneOf", "anyOf") // That exactly one fits is checked when the answer arrives.
	}
	if all := lookup[[]*sketch](s, "allOf"); len(all) == 1 && !s.has("anyOf") {
		s.rename("allOf", "anyOf")
	}
	known := len(r.lacks)
	for _, f := range s.fields {
		if slices.Contains(inexpressible, f.key) || f.key == "oneOf" {
			r.lack(s, "the keyword "+f.key)
		}
	}
	if len(r.lacks) > known {
		return
	}
	if others := lookup[*sketch](s, "unevaluatedProperties"); others != nil && !s.has("additionalProperties") && !s.has("anyOf", "$ref") {
		s.set("additionalProperties", others)
	}
	r.moveLimits(s)

	if !s.has("anyOf", "$ref") {
		r.rewriteTyped(s, depth)
		return
	}
	if s.has("properties", "required", "items", "enum", "const") || s.has("anyOf") && s.has("$ref") {
		r.lack(s, "a union or a $ref beside keywords of its own")
		return
	}
	s.remove("type", "additionalProperties")
	for _, branch := range lookup[[]*sketch](s, "anyOf") {
		r.rewrite(branch, depth)
	}
	s.isolateRef()
}

// moveLimits drops the keywords that the dialect lacks, and says in the description
// what they asked for.
func (r *restriction) moveLimits(s *sketch) {
	var notes []string
	refers := s.has("anyOf", "$ref")
	s.fields = slices.DeleteFunc(s.fields, func(f field) bool {
		if slices.Contains(structural, f.key) || !refers && r.enforces(f) {
			return false
		}
		if slices.Contains(valueLimit, f.key) {
			notes = append(notes, f.key+": "+encode(f.value))
		}
		return true
	})
	if notes != nil {
		s.set("description", strings.TrimSpace(lookup[partial.Value](s, "description").Text()+" ("+strings.Join(notes, ", ")+")"))
	}
}

func (r *restriction) enforces(f field) bool {
	switch value, _ := f.value.(partial.Value); {
	case f.key == "format":
		return slices.Contains(r.formats, value.Text())
	case f.key == "minItems" && !r.openAI:
		return value.Number() == "0" || value.Number() == "1"
	case f.key == "pattern" && !r.openAI:
		return !strings.Contains(strings.ToLower(value.Text()), `\b`)
	}
	return slices.Contains(r.limits, f.key)
}

func (r *restriction) rewriteTyped(s *sketch, depth int) {
	var types []string
	switch {
	case s.node == nil || s.node.kinds == 0:
	case s.node.enum != nil:
		types = r.rewriteEnum(s)
	case len(s.node.Types) > 0:
		types = s.node.Types
	case s.has("properties"):
		types = []string{"object"}
	case s.has("items"):
		types = []string{"array"}
	}
	switch len(types) {
	case 0:
		r.lack(s, "a value of no stated type")
	case 1:
		s.set("type", types[0])
	default:
		s.set("type", types)
	}

	isObject, isArray := slices.Contains(types, "object"), slices.Contains(types, "array")
	if (isObject || isArray) && s.node.enum != nil {
		r.lack(s, "an enum or const that holds an object or an array")
		return
	}
	if isObject {
		if depth++; depth == maxStrictDepth+1 {
			r.limit(s, depth, maxStrictDepth, "levels of objects")
		}
		r.rewriteObject(s, depth)
	} else {
		s.remove("properties", "required", "additionalProperties")
	}
	if items := lookup[*sketch](s, "items"); !isArray {
		s.remove("items")
	} else if items == nil {
		r.lack(s, "an array whose items have no stated type")
	} else {
		r.rewrite(items, depth)
	}
}

// rewriteEnum counts the values of an enum, and returns their types.
func (r *restriction) rewriteEnum(s *sketch) []string {
	e, text := s.node.enum, 0
	for _, value := range e.strings {
		text += utf8.RuneCountInString(value)
	}
	if r.enumValues, r.text = r.enumValues+len(e.values), r.text+text; len(e.values) > longEnum {
		r.limit(s, text, maxLongEnumText, "characters in a long enum")
	}
	if len(s.node.Types) > 0 {
		return s.node.Types
	}
	var types []string
	for kind := partial.Object; kind >= partial.Null; kind-- {
		if e.kinds.has(kind) {
			types = append(types, kind.String())
		}
	}
	return types
}

func (r *restriction) rewriteObject(s *sketch, depth int) {
	properties, others := lookup[*sketch](s, "properties"), lookup[*sketch](s, "additionalProperties")
	if properties == nil {
		properties = &sketch{}
	}
	if closed := others != nil && others.never; !closed && (len(properties.fields) == 0 || others != nil && len(others.fields) > 0) {
		r.lack(s, "an object with keys of the model's choosing (use an array of key and value pairs)")
		return
	}
	for _, m := range s.node.required {
		if m.node == nil {
			r.lack(s, "the required key "+show(m.key)+", which is not among the properties")
		}
	}

	properties.fields = slices.DeleteFunc(properties.fields, func(f field) bool { return f.value.(*sketch).never })
	required := []string{}
	for i, f := range properties.fields {
		m, property := s.node.members[f.key], f.value.(*sketch)
		r.properties, r.text = r.properties+1, r.text+utf8.RuneCountInString(f.key)
		if r.rewrite(property, depth); m.required || r.openAI {
			required = append(required, f.key)
		}
		switch {
		case m.required || !r.openAI || m.node.admitted.has(partial.Null):
		case r.dropsNulls:
			properties.fields[i].value = orNull(property)
		default:
			r.lack(property, "an optional key that cannot be null (require it, allow null, or add Coerce)")
		}
	}
	s.set("properties", properties)
	s.set("required", required)
	s.set("additionalProperties", false)
}

func orNull(s *sketch) *sketch {
	null := sketchOf(field{"type", "null"})
	if branches := lookup[[]*sketch](s, "anyOf"); branches != nil {
		s.set("anyOf", append(branches, null))
		return s
	}
	return sketchOf(field{"anyOf", []*sketch{s, null}})
}
