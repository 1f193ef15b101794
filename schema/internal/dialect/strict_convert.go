package dialect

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
func (r *restriction) convertPossible(source *object, depth int) *object {
	o := r.convert(source, depth)
	if o.never {
		r.lack(o, "a schema that no value fits")
	}
	return o
}

// convert returns a schema in the strict form, which is false if no value fits it. The
// depth counts the objects around it.
func (r *restriction) convert(source *object, depth int) *object {
	r.nesting++
	defer func() { r.nesting-- }()
	o := r.flatten(source)
	for o.has("$ref") && (r.inlines || r.resolve(lookup[string](o, "$ref")).never) {
		o = r.flatten(r.expand(o))
	}
	if o.never || !r.expresses(o) {
		return o
	}
	if o.has("unevaluatedProperties") && !o.has("additionalProperties") {
		o.rename("unevaluatedProperties", "additionalProperties")
	}
	if !r.openAI && len(o.types()) > 1 && slices.Contains(o.types(), "array") && !o.has("$ref") {
		o = splitTypes(o) // Anthropic's own SDK does not send items beside a list of types.
	}
	ownKeywords := !o.has("anyOf", "$ref")
	o.describe(func(f field) bool { return slices.Contains(valueLimit, f.key) && (!ownKeywords || !r.enforces(f)) })
	o.fields = slices.DeleteFunc(o.fields, func(f field) bool {
		return !slices.Contains(structural, f.key) && !slices.Contains(valueLimit, f.key)
	})
	switch {
	case o.has("$ref"):
		r.convertRef(o)
	case o.has("anyOf"):
		return r.convertUnion(o, depth)
	default:
		r.convertTyped(o, depth)
	}
	return o
}

func (r *restriction) expresses(o *object) bool {
	for _, f := range o.fields {
		if slices.Contains(inexpressible, f.key) {
			r.lack(o, "the keyword "+f.key)
		}
	}
	return !o.has(inexpressible...)
}

func (r *restriction) enforces(f field) bool {
	value, _ := f.value.(partial.Value)
	switch {
	case f.key == "format":
		return slices.Contains(r.formats, value.Text())
	case f.key == "minItems" && !r.openAI:
		return value.Number() == "0" || value.Number() == "1"
	case f.key == "pattern":
		return !isUnportablePattern(f) && (r.openAI || anthropicTakesPattern(value.Text()))
	}
	return slices.Contains(r.limits, f.key)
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

func (r *restriction) convertRef(o *object) {
	o.remove("type", "additionalProperties")
	ref := lookup[string](o, "$ref")
	name := strings.TrimPrefix(ref, definitionsPath)
	if ref != "#" && !r.definitions.has(name) {
		r.definitions.set(name, nil)
		r.definitions.set(name, r.convertPossible(r.resolve(ref), 0))
	}
	if r.openAI {
		o.isolateRef()
		return
	}
	o.remove("title") // Only a description may stand beside it.
	if lookup[*object](&r.definitions, name) == nil {
		r.lack(r.resolve(ref), "recursion")
	}
}

func (r *restriction) convertUnion(o *object, depth int) *object {
	var branches []*object
	for _, source := range o.branches() {
		switch branch := r.convert(source, depth); {
		case branch.never:
		case len(branch.fields) == 1 && branch.has("anyOf"):
			branches = append(branches, branch.branches()...)
		default:
			branches = append(branches, branch)
		}
	}
	o.remove("additionalProperties")
	o.never = len(branches) == 0
	r.setBranches(o, branches)
	return o
}

// setBranches gives a union its branches. With only one, it becomes that branch.
func (r *restriction) setBranches(union *object, branches []*object) {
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
	if r.openAI {
		union.isolateRef()
	} else if union.has("$ref") {
		union.remove("title")
	}
}

func (r *restriction) convertTyped(o *object, depth int) {
	switch {
	case o.has("enum", "const"):
		r.convertLiterals(o)
		o.remove("properties", "required", "additionalProperties", "items")
		return
	case o.has("type"):
	case o.has("properties"):
		o.set("type", []string{"object"})
	case o.has("items"):
		o.set("type", []string{"array"})
	default:
		r.lack(o, "a value of no stated type")
	}

	if slices.Contains(o.types(), "object") {
		r.convertObject(o, depth+1)
	} else {
		o.remove("properties", "required", "additionalProperties")
	}
	switch items := lookup[*object](o, "items"); {
	case !slices.Contains(o.types(), "array"):
		o.remove("items")
	case items == nil:
		r.lack(o, "an array whose items have no stated type")
	default:
		o.set("items", r.convertPossible(items, depth))
	}
}

// convertLiterals makes an enum or const agree with its type.
func (r *restriction) convertLiterals(o *object) {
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
			r.lack(o, "an enum or const that holds an object or an array")
		}
		values = append(values, value)
		if !slices.Contains(types, name) {
			types = append(types, name)
		}
	}
	o.never = len(values) == 0
	if o.has("const") {
		o.remove("enum")
	} else {
		o.set("enum", values)
	}
	o.set("type", types)
	if len(types) > 1 && !r.openAI {
		o.remove("type") // Anthropic refuses a list of types beside an enum, and needs none.
	}
	// OpenAI refuses a literal that holds a double quote or a line break.
	if r.openAI && slices.ContainsFunc(values, func(v partial.Value) bool { return strings.ContainsAny(v.Text(), "\"\n\r") }) {
		o.describeKeys("enum", "const")
	}
}

func (r *restriction) convertObject(o *object, depth int) {
	if r.openAI && depth == maxOpenAIDepth+1 {
		r.lack(o, fmt.Sprintf("more than %d levels of objects", maxOpenAIDepth))
	}
	others := &object{}
	if o.has("additionalProperties") {
		others = r.flatten(lookup[*object](o, "additionalProperties"))
	}
	if !others.never && (len(o.properties()) == 0 || len(others.fields) > 0) {
		r.lack(o, "an object with keys of the model's choosing (use an array of key and value pairs)")
		return
	}

	properties, needed, required := &object{}, lookup[[]string](o, "required"), []string{}
	for _, f := range o.properties() {
		source := f.value.(*object)
		property, optional := r.convert(source, depth), !slices.Contains(needed, f.key)
		if property.never {
			if !optional {
				o.never, o.where = true, property.where
			}
			continue
		}
		if optional && r.openAI && !r.takesNull(source) {
			property = r.orNull(property)
		}
		if !optional || r.openAI {
			required = append(required, f.key)
		}
		properties.fields = append(properties.fields, field{f.key, property})
	}
	for _, key := range needed {
		if !properties.has(key) && !o.never {
			r.lack(o, fmt.Sprintf("the required key %q, which is not among the properties", key))
		}
	}
	o.set("properties", properties)
	o.set("required", required)
	o.set("additionalProperties", &object{never: true})
}

// takesNull reports whether null fits a schema that has not been converted.
func (r *restriction) takesNull(source *object) bool {
	o := r.flatten(source)
	values, limited := o.literals()
	switch {
	case o.never || o.has("type") && !slices.Contains(o.types(), "null") || limited && !slices.ContainsFunc(values, isNull):
		return false
	case o.has("$ref"):
		return r.takesNull(r.resolve(lookup[string](o, "$ref")))
	}
	return !o.has("anyOf") || slices.ContainsFunc(o.branches(), r.takesNull)
}

func isNull(v partial.Value) bool { return v.Kind() == partial.Null }

// orNull lets an optional key be null, since OpenAI requires every key.
func (r *restriction) orNull(o *object) *object {
	if !r.dropsNulls {
		r.lack(o, "an optional key that cannot be null (require it, allow null, or add Coerce)")
	}
	null := objectOf(field{"type", []string{"null"}})
	if o.has("anyOf") {
		o.set("anyOf", append(o.branches(), null))
		return o
	}
	return objectOf(field{"anyOf", []*object{o, null}})
}
