package dialect

// No hosted provider takes allOf, or keywords beside a $ref. This file merges such schemas into
// one, and never changes the schemas that it is given.

import (
	"math/big"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

// shapeKeywords are the keywords that make a schema more than a note on its $ref or its union.
var shapeKeywords = []string{"properties", "required", "items", "enum", "const"}

// flatten returns a schema that means the same and has no allOf. The result has one of three
// forms: a $ref, a union, or keywords of its own. Only notes and limits on values stand
// beside the first two. A oneOf becomes an anyOf, since the check of the answer sees to
// it that exactly one branch fits.
func (c *converter) flatten(source *object) *object {
	o := source.clone()
	if negated := lookup[*object](o, "not"); negated != nil && !negated.isFalse && len(negated.fields) == 0 || !c.step(o) {
		return &object{where: o.where, isFalse: true} // zod writes undefined as {"not": {}}.
	}
	parts := lookup[[]*object](o, "allOf")
	if o.has("oneOf") && o.has("anyOf") {
		parts = append(slices.Clip(parts), objectOf(field{"anyOf", lookup[any](o, "oneOf")}))
		o.remove("oneOf")
	}
	o.rename("oneOf", "anyOf")
	o.remove("allOf")
	for _, part := range parts {
		o = c.merge(o, c.flatten(part))
	}
	for o.has("$ref") && (o.has(shapeKeywords...) || o.has("anyOf")) {
		o = c.expand(o)
	}
	if o.has("anyOf") {
		distribute(o)
	}
	return o
}

// expand returns a schema with its $ref replaced by what that names.
func (c *converter) expand(o *object) *object {
	named, rest := c.resolve(lookup[string](o, "$ref")), o.clone()
	rest.remove("$ref")
	return c.merge(rest, c.flatten(named))
}

// distribute moves a union's own keywords into each of its branches.
func distribute(union *object) {
	shared := &object{where: union.where}
	for _, f := range union.fields {
		if slices.Contains(shapeKeywords, f.key) || f.key == "type" || f.key == "additionalProperties" {
			shared.fields = append(shared.fields, f)
		}
	}
	for _, f := range shared.fields {
		union.remove(f.key)
	}
	if len(shared.fields) > 0 {
		union.set("anyOf", eachWith(union.branches(), shared))
	}
}

// eachWith returns the branches, each joined with the shared schema.
func eachWith(branches []*object, shared *object) []*object {
	joined := make([]*object, len(branches))
	for i, branch := range branches {
		joined[i] = both(shared, branch)
	}
	return joined
}

// both returns the schema of what fits a and b. Either may be nil, for no schema.
func both(a, b *object) *object {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return &object{fields: []field{{"allOf", []*object{a, b}}}, where: b.where}
}

// merge returns a schema that takes what both of two do. Neither has an allOf.
func (c *converter) merge(a, b *object) *object {
	for a.has("$ref") && b.has("$ref") {
		b = c.expand(b)
	}
	merged := a.clone()
	merged.isFalse = a.isFalse || b.isFalse
	if merged.where == "" {
		merged.where = b.where
	}
	for _, f := range b.fields {
		if a.has(f.key) {
			merged.set(f.key, mergeKeyword(a, f))
		} else {
			merged.fields = append(merged.fields, f)
		}
	}
	if merged.has("properties") {
		merged.set("properties", mergeProperties(a, b))
	}
	if first, ok := a.literals(); ok && b.has("enum", "const") {
		second, _ := b.literals()
		merged.remove("const")
		merged.set("enum", slices.DeleteFunc(slices.Clone(first), func(v partial.Value) bool {
			return !slices.ContainsFunc(second, func(w partial.Value) bool { return engine.EqualByValue(v, w) })
		}))
	}
	if merged.has("type") && len(merged.types()) == 0 {
		merged.isFalse = true
	}
	return merged
}

// mergeKeyword returns the value of a keyword that both a and another schema have. Of
// two notes, or two limits that cannot be joined, it keeps the first.
func mergeKeyword(a *object, other field) any {
	key := other.key
	switch value := other.value.(type) {
	case []string:
		if key == "type" {
			return commonTypes(a.types(), value)
		}
		required := lookup[[]string](a, key)
		return append(slices.Clone(required), slices.DeleteFunc(slices.Clone(value), func(k string) bool { return slices.Contains(required, k) })...)
	case []*object:
		if key == "anyOf" {
			return eachWith(a.branches(), objectOf(other))
		}
	case *object:
		if key == "items" || key == "additionalProperties" {
			return both(lookup[*object](a, key), value)
		}
	case partial.Value:
		if isTighter(key, value, lookup[partial.Value](a, key)) {
			return value
		}
	}
	return lookup[any](a, key)
}

// commonTypes returns the types that both lists allow. Every integer is a number.
func commonTypes(a, b []string) []string {
	common := []string{}
	for _, name := range slices.Concat(a, b) {
		if takesType(a, name) && takesType(b, name) && !takesType(common, name) {
			common = append(common, name)
		}
	}
	return common
}

func takesType(types []string, name string) bool {
	return slices.Contains(types, name) || name == "integer" && slices.Contains(types, "number")
}

// isTighter reports whether a is the stricter value of a keyword such as minItems.
func isTighter(key string, a, b partial.Value) bool {
	x, isNumber := new(big.Rat).SetString(string(a.Number()))
	y, otherIsNumber := new(big.Rat).SetString(string(b.Number()))
	if !isNumber || !otherIsNumber {
		return false
	}
	key = strings.ToLower(key)
	return strings.Contains(key, "min") && x.Cmp(y) > 0 || strings.Contains(key, "max") && x.Cmp(y) < 0
}

// mergeProperties returns the keys that either schema names, each with what both ask of it.
func mergeProperties(a, b *object) *object {
	of := func(o *object, key string) *object {
		if properties := lookup[*object](o, "properties"); properties != nil && properties.has(key) {
			return lookup[*object](properties, key)
		}
		return lookup[*object](o, "additionalProperties")
	}
	merged := &object{}
	for _, f := range slices.Concat(a.properties(), b.properties()) {
		merged.set(f.key, both(of(a, f.key), of(b, f.key)))
	}
	return merged
}
