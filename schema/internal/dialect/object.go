package dialect

import (
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/validator"
)

// An object is a JSON object, most often a schema, that can be edited and keeps its
// order. A model writes members in the order of properties, and that decides what a
// program can act on early.
type object struct {
	fields  []field
	where   string // the address of the schema that it was made from, if any
	isFalse bool   // it is the schema false, which no value fits
}

// A field's value is an *object, a []*object, a []string for type and required, a
// string for $ref and description, or any other JSON as a partial.Value.
type field struct {
	key   string
	value any
}

func objectOf(fields ...field) *object { return &object{fields: fields} }

// clone returns a copy that shares the values of the fields.
func (o *object) clone() *object { return &object{slices.Clone(o.fields), o.where, o.isFalse} }

// MarshalJSON implements json.Marshaler.
func (o *object) MarshalJSON() ([]byte, error) {
	if o.isFalse {
		return []byte("false"), nil
	}
	var members []string
	for _, f := range o.fields {
		if types, ok := f.value.([]string); ok && f.key == "type" && len(types) == 1 {
			f.value = types[0]
		}
		members = append(members, validator.Encode(f.key)+":"+validator.Encode(f.value))
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func (o *object) index(key string) int {
	return slices.IndexFunc(o.fields, func(f field) bool { return f.key == key })
}

// has reports whether the object has any of the keys.
func (o *object) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return o.index(key) >= 0 })
}

// lookup returns the value of a key, if it is there and is a T.
func lookup[T any](o *object, key string) (value T) {
	if i := o.index(key); i >= 0 {
		value, _ = o.fields[i].value.(T)
	}
	return value
}

func (o *object) set(key string, value any) {
	if i := o.index(key); i >= 0 {
		o.fields[i].value = value
	} else {
		o.fields = append(o.fields, field{key, value})
	}
}

func (o *object) remove(keys ...string) {
	o.fields = slices.DeleteFunc(o.fields, func(f field) bool { return slices.Contains(keys, f.key) })
}

func (o *object) rename(from, to string) {
	if i := o.index(from); i >= 0 {
		o.fields[i].key = to
	}
}

func (o *object) types() []string { return lookup[[]string](o, "type") }

func (o *object) branches() []*object { return lookup[[]*object](o, "anyOf") }

func (o *object) properties() []field {
	if properties := lookup[*object](o, "properties"); properties != nil {
		return properties.fields
	}
	return nil
}

// literals returns the values of a schema's const or enum, and whether it has either.
func (o *object) literals() (values []partial.Value, ok bool) {
	if o.has("const") {
		return []partial.Value{lookup[partial.Value](o, "const")}, true
	}
	return lookup[[]partial.Value](o, "enum"), o.has("enum")
}

// convertChildren replaces each schema directly in o by its conversion, and changes none of them.
// Of the keywords that hold schemas by name, o may have only properties.
func (o *object) convertChildren(convert func(*object) *object) {
	for i, f := range o.fields {
		switch child := f.value.(type) {
		case []*object:
			converted := make([]*object, len(child))
			for j := range child {
				converted[j] = convert(child[j])
			}
			o.fields[i].value = converted
		case *object:
			if f.key != "properties" {
				o.fields[i].value = convert(child)
				break
			}
			properties := child.clone()
			for j, property := range child.fields {
				properties.fields[j].value = convert(property.value.(*object))
			}
			o.fields[i].value = properties
		}
	}
}

// describe moves the keywords for which move is true into the description. The model
// is then told of them, and they are still checked when its answer arrives.
func (o *object) describe(move func(field) bool) {
	var notes []string
	o.fields = slices.DeleteFunc(o.fields, func(f field) bool {
		if !move(f) {
			return false
		}
		notes = append(notes, f.key+": "+validator.Encode(f.value))
		return true
	})
	if notes != nil {
		o.addNote(strings.Join(notes, ", "))
	}
}

// describeKeys is describe for the keywords with these names.
func (o *object) describeKeys(keys ...string) {
	o.describe(func(f field) bool { return slices.Contains(keys, f.key) })
}

// addNote appends a note in brackets to the description.
func (o *object) addNote(note string) {
	o.set("description", strings.TrimSpace(lookup[string](o, "description")+" ("+note+")"))
}

// describePatternProperties moves patternProperties into the description, and sees to it
// that additionalProperties does not then forbid the keys that the patterns allowed.
func (o *object) describePatternProperties() {
	patterns := lookup[*object](o, "patternProperties")
	if patterns == nil {
		return
	}
	others := lookup[*object](o, "additionalProperties")
	o.describeKeys("patternProperties", "additionalProperties", "unevaluatedProperties")
	if others != nil && others.isFalse && len(patterns.fields) == 1 {
		o.set("additionalProperties", patterns.fields[0].value)
	}
}

// isolateRef moves a $ref that has other keywords beside it into a union of one.
func (o *object) isolateRef() {
	if ref := lookup[string](o, "$ref"); ref != "" && len(o.fields) > 1 && !o.has("anyOf") {
		o.remove("$ref")
		o.set("anyOf", []*object{reference(ref)})
	}
}

func reference(ref string) *object { return objectOf(field{"$ref", ref}) }
