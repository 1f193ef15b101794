package dialect

// A converted schema states its type, closes its objects, and has only keywords that the mode
// takes. It may refuse keys that the original allows, but it asks for no structure that the
// original refuses.

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/pattern"
)

// convertPossible converts a schema that some value must fit, such as the root or the
// items of an array. No provider takes false there.
func (c *converter) convertPossible(source *object, depth int) *object {
	o := c.convert(source, depth)
	if o.isFalse {
		c.refuse(o, "a schema that no value fits")
	}
	return o
}

// convert returns a schema in the strict form, which is false if no value fits it. The
// depth counts the objects around it.
func (c *converter) convert(source *object, depth int) *object {
	c.nesting++
	defer func() { c.nesting-- }()
	o := c.flatten(source)
	for o.has("$ref") && (c.inlines || c.resolve(lookup[string](o, "$ref")).isFalse) {
		o = c.flatten(c.expand(o))
	}
	if o.isFalse || !c.expresses(o) {
		return o
	}
	if o.has("unevaluatedProperties") && !o.has("additionalProperties") {
		o.rename("unevaluatedProperties", "additionalProperties")
	}
	if !c.openAI && len(o.types()) > 1 && slices.Contains(o.types(), "array") && !o.has("$ref") {
		o = splitTypes(o) // Anthropic's own SDK does not send items beside a list of types.
	}
	ownKeywords := !o.has("anyOf", "$ref")
	o.describe(func(f field) bool { return slices.Contains(valueLimits, f.key) && (!ownKeywords || !c.enforces(f)) })
	o.fields = slices.DeleteFunc(o.fields, func(f field) bool {
		return !slices.Contains(structural, f.key) && !slices.Contains(valueLimits, f.key)
	})
	switch {
	case o.has("$ref"):
		c.convertRef(o)
	case o.has("anyOf"):
		return c.convertUnion(o, depth)
	default:
		c.convertTyped(o, depth)
	}
	return o
}

// expresses reports whether a schema has no inexpressible keyword, and records each that it has.
func (c *converter) expresses(o *object) bool {
	for _, f := range o.fields {
		if slices.Contains(inexpressible, f.key) {
			c.refuse(o, "the keyword "+f.key)
		}
	}
	return !o.has(inexpressible...)
}

// enforces reports whether the provider holds a model to a limit on values.
func (c *converter) enforces(f field) bool {
	value, _ := f.value.(partial.Value)
	switch {
	case f.key == "format":
		return slices.Contains(c.formats, value.Text())
	case f.key == "minItems" && !c.openAI:
		return value.Number() == "0" || value.Number() == "1"
	case f.key == "pattern":
		return !isUnportablePattern(f) && (c.openAI || anthropicTakesPattern(value.Text()))
	}
	return slices.Contains(c.limits, f.key)
}

// anthropicTakesPattern reports whether a portable pattern has no word boundary and only
// small counts. Anthropic refuses large counts without saying how large, so the bound is low.
func anthropicTakesPattern(source string) bool {
	const largestCount = 16
	return !strings.Contains(strings.ToLower(source), `\b`) && pattern.LargestCount(source) <= largestCount
}

// splitTypes returns a schema of several types as a union with one branch for each.
func splitTypes(o *object) *object {
	union := &object{where: o.where}
	if o.has("description") {
		union.set("description", lookup[string](o, "description"))
	}
	var branches []*object
	for _, name := range o.types() {
		branch := o.clone()
		branch.remove("description")
		if name == "null" && !o.has("enum", "const") {
			branch.fields = nil
		}
		branch.set("type", []string{name})
		branches = append(branches, branch)
	}
	union.set("anyOf", branches)
	return union
}

// convertRef converts a reference, and at its first use the definition that it names.
func (c *converter) convertRef(o *object) {
	o.remove("type", "additionalProperties")
	ref := lookup[string](o, "$ref")
	name := strings.TrimPrefix(ref, definitionsPath)
	if ref != "#" && !c.definitions.has(name) {
		c.definitions.set(name, nil)
		c.definitions.set(name, c.convertPossible(c.resolve(ref), 0))
	}
	if c.openAI {
		o.isolateRef()
		return
	}
	o.remove("title") // Anthropic allows only a description beside a $ref.
	if lookup[*object](&c.definitions, name) == nil {
		c.refuse(c.resolve(ref), "recursion")
	}
}

// convertUnion converts the branches of a union, and drops those that no value fits.
func (c *converter) convertUnion(o *object, depth int) *object {
	var branches []*object
	for _, source := range o.branches() {
		switch branch := c.convert(source, depth); {
		case branch.isFalse:
		case len(branch.fields) == 1 && branch.has("anyOf"):
			branches = append(branches, branch.branches()...)
		default:
			branches = append(branches, branch)
		}
	}
	o.remove("additionalProperties")
	o.isFalse = len(branches) == 0
	c.setBranches(o, branches)
	return o
}

// setBranches gives a union its branches. With only one, it becomes that branch.
func (c *converter) setBranches(union *object, branches []*object) {
	if len(branches) != 1 {
		union.set("anyOf", branches)
		return
	}
	union.remove("anyOf")
	for _, f := range branches[0].fields {
		if f.key == "description" {
			f.value = strings.TrimSpace(lookup[string](union, f.key) + " " + f.value.(string))
		}
		union.set(f.key, f.value)
	}
	if c.openAI {
		union.isolateRef()
	} else if union.has("$ref") {
		union.remove("title")
	}
}

// convertTyped converts a schema that is neither a reference nor a union.
func (c *converter) convertTyped(o *object, depth int) {
	switch {
	case o.has("enum", "const"):
		c.convertLiterals(o)
		o.remove("properties", "required", "additionalProperties", "items")
		return
	case o.has("type"):
	case o.has("properties"):
		o.set("type", []string{"object"})
	case o.has("items"):
		o.set("type", []string{"array"})
	default:
		c.refuse(o, "a value of no stated type")
	}

	if slices.Contains(o.types(), "object") {
		c.convertObject(o, depth+1)
	} else {
		o.remove("properties", "required", "additionalProperties")
	}
	switch items := lookup[*object](o, "items"); {
	case !slices.Contains(o.types(), "array"):
		o.remove("items")
	case items == nil:
		c.refuse(o, "an array whose items have no stated type")
	default:
		o.set("items", c.convertPossible(items, depth))
	}
}

// convertLiterals makes an enum or const agree with its type.
func (c *converter) convertLiterals(o *object) {
	all, _ := o.literals()
	var values []partial.Value
	var types []string
	for _, value := range all {
		name := value.Kind().String()
		exact, isNumber := new(big.Rat).SetString(string(value.Number()))
		if isNumber && exact.IsInt() && o.has("type") && !slices.Contains(o.types(), name) {
			name = "integer"
		}
		if o.has("type") && !slices.Contains(o.types(), name) {
			continue
		}
		if value.Kind() >= partial.Array {
			c.refuse(o, "an enum or const that holds an object or an array")
		}
		values = append(values, value)
		if !slices.Contains(types, name) {
			types = append(types, name)
		}
	}
	o.isFalse = len(values) == 0
	if o.has("const") {
		o.remove("enum")
	} else {
		o.set("enum", values)
	}
	o.set("type", types)
	if len(types) > 1 && !c.openAI {
		o.remove("type") // Anthropic refuses a list of types beside an enum, and needs none.
	}
	// OpenAI refuses a literal that holds a double quote or a line break.
	if c.openAI && slices.ContainsFunc(values, func(v partial.Value) bool { return strings.ContainsAny(v.Text(), "\"\n\r") }) {
		o.describeKeys("enum", "const")
	}
}

// convertObject converts the properties of an object, and closes it to other keys.
func (c *converter) convertObject(o *object, depth int) {
	if c.openAI && depth == maxOpenAIDepth+1 {
		c.refuse(o, fmt.Sprintf("more than %d levels of objects", maxOpenAIDepth))
	}
	others := &object{}
	if o.has("additionalProperties") {
		others = c.flatten(lookup[*object](o, "additionalProperties"))
	}
	if !others.isFalse && (len(o.properties()) == 0 || len(others.fields) > 0) {
		c.refuse(o, "an object with keys of the model's choosing (use an array of key and value pairs)")
		return
	}

	properties, needed, required := &object{}, lookup[[]string](o, "required"), []string{}
	for _, f := range o.properties() {
		source := f.value.(*object)
		property, optional := c.convert(source, depth), !slices.Contains(needed, f.key)
		if property.isFalse {
			if !optional {
				o.isFalse, o.where = true, property.where
			}
			continue
		}
		if optional && c.openAI && !c.takesNull(source) {
			property = c.orNull(property)
		}
		if !optional || c.openAI {
			required = append(required, f.key)
		}
		properties.fields = append(properties.fields, field{f.key, property})
	}
	for _, key := range needed {
		if !properties.has(key) && !o.isFalse {
			c.refuse(o, fmt.Sprintf("the required key %q, which is not among the properties", key))
		}
	}
	o.set("properties", properties)
	o.set("required", required)
	o.set("additionalProperties", &object{isFalse: true})
}

// takesNull reports whether null fits a schema that has not been converted.
func (c *converter) takesNull(source *object) bool {
	o := c.flatten(source)
	values, limited := o.literals()
	switch {
	case o.isFalse || o.has("type") && !slices.Contains(o.types(), "null") || limited && !slices.ContainsFunc(values, isNull):
		return false
	case o.has("$ref"):
		return c.takesNull(c.resolve(lookup[string](o, "$ref")))
	}
	return !o.has("anyOf") || slices.ContainsFunc(o.branches(), c.takesNull)
}

func isNull(v partial.Value) bool { return v.Kind() == partial.Null }

// orNull lets an optional key be null, since OpenAI requires every key.
func (c *converter) orNull(o *object) *object {
	if !c.dropsNulls {
		c.refuse(o, "an optional key that cannot be null (require it, allow null, or add Coerce)")
	}
	null := objectOf(field{"type", []string{"null"}})
	if o.has("anyOf") {
		o.set("anyOf", append(o.branches(), null))
		return o
	}
	return objectOf(field{"anyOf", []*object{o, null}})
}
