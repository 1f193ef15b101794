package dialect

// The parameters of tools are often written by hand, or by a serializer that knows nothing of
// JSON Schema. Providers take them all the same. Each slip that is mended here has one meaning;
// any other is left for the compiler to report.

import (
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
)

// Tidy returns the standard form of a tool's parameters. Its root says that it is an object, and
// lists its properties, since providers refuse a tool whose schema does not.
func Tidy(parameters partial.Value) (string, error) {
	t := tidier{namesDraft: parameters.Member("$schema").Text() != ""}
	root, isObject := t.schema(parameters).(*object)
	if !isObject {
		return parameters.String(), nil
	}
	if !root.has("type", "$ref") {
		root.fields = slices.Insert(root.fields, 0, field{"type", []string{"object"}})
	}
	if !root.has("properties", "$ref") {
		root.set("properties", &object{})
	}
	text, err := root.MarshalJSON()
	return string(text), err
}

// A tidier mends one schema.
type tidier struct {
	namesDraft bool // the schema has $schema, so the keywords of old drafts are the compiler's to judge
}

// typeNames gives the standard name of each type that is known, in lower case. The others are Python's.
var typeNames = map[string]string{
	"string": "string", "integer": "integer", "number": "number", "boolean": "boolean", "array": "array", "object": "object", "null": "null",
	"str": "string", "int": "integer", "float": "number", "bool": "boolean", "list": "array", "dict": "object",
}

// schema returns a mended *object, or the value itself if it is a boolean or no schema at all.
func (t tidier) schema(v partial.Value) any {
	switch name, isType := typeNames[strings.ToLower(v.Text())]; {
	case isType: // "city": "string"
		return objectOf(field{"type", []string{name}})
	case isUnset(v):
		return &object{}
	case v.Kind() != partial.Object:
		return v
	}

	o := &object{}
	for key, value := range v.Members() {
		if mended := t.keyword(key, value); mended != nil {
			o.fields = append(o.fields, field{key, mended})
		}
	}
	var flagged []string
	for name, property := range v.Member("properties").Members() {
		if property.Member("required").Bool() { // That is how draft 3 said it.
			flagged = append(flagged, name)
		}
	}
	if required := lookup[[]string](o, "required"); flagged != nil && (required != nil || !o.has("required")) {
		o.set("required", distinct(append(required, flagged...)))
	}
	if v.Member("nullable").Bool() {
		allowNull(o)
	}
	if !t.namesDraft {
		modernize(o)
	}
	return o
}

// keyword returns the mended value of a keyword, or nil if the keyword says nothing.
func (t tidier) keyword(key string, value partial.Value) any {
	switch kind := value.Kind(); {
	case key == "const" || key == "default" || key == "enum" && kind != partial.Null:
		return value
	case isUnset(value), kind == partial.Bool && (key == "required" || key == "nullable"):
		return nil
	case key == "type":
		return standardTypes(value)
	case key == "required" && kind == partial.Object && value.Len() == 0:
		return nil
	case key == "required":
		return stringsIn(value)
	case key == "examples" && kind != partial.Array:
		return []partial.Value{value}
	case kind == partial.Object && (slices.Contains(holdsNamed, key) || key == "$defs" || key == "definitions"):
		return t.named(value)
	case !slices.Contains(holdsSchemas, key):
		return value
	case kind == partial.Array:
		return t.list(value)
	}
	return t.schema(value)
}

// named mends an object of schemas by name, such as properties.
func (t tidier) named(v partial.Value) *object {
	named := &object{}
	for name, child := range v.Members() {
		named.fields = append(named.fields, field{name, t.schema(child)})
	}
	return named
}

// list mends a list of schemas. It is a []*object unless one of them is something else.
func (t tidier) list(v partial.Value) any {
	mended := elements(v, t.schema)
	objects := make([]*object, len(mended))
	for i, schema := range mended {
		o, isObject := schema.(*object)
		if !isObject {
			return mended
		}
		objects[i] = o
	}
	return objects
}

// isUnset reports whether a value is how a serializer writes nothing. Go and Python write null,
// and PHP and Lua write [] even for an empty object.
func isUnset(v partial.Value) bool {
	return v.Kind() == 0 || v.Kind() == partial.Null || v.Kind() == partial.Array && v.Len() == 0
}

// stringsIn returns a string or a list of strings as a []string without repeats. It returns any
// other value as it is.
func stringsIn(v partial.Value) any {
	if v.Kind() == partial.String {
		return []string{v.Text()}
	}
	isOther := func(element partial.Value) bool { return element.Kind() != partial.String }
	if v.Kind() != partial.Array || slices.Contains(elements(v, isOther), true) {
		return v
	}
	return distinct(elements(v, partial.Value.Text))
}

// standardTypes returns the value of the keyword type, or nil if it allows any.
func standardTypes(v partial.Value) any {
	names, ok := stringsIn(v).([]string)
	if !ok {
		return v
	}
	for i, name := range names {
		if name == "" || strings.EqualFold(name, "any") {
			return nil
		}
		if standard, known := typeNames[strings.ToLower(name)]; known {
			names[i] = standard
		}
	}
	return distinct(names)
}

// allowNull does what OpenAPI means by "nullable": true.
func allowNull(o *object) {
	if types := o.types(); types != nil {
		o.set("type", distinct(append(types, "null")))
	}
	if values := lookup[partial.Value](o, "enum"); values.Kind() == partial.Array && !slices.Contains(elements(values, isNull), true) {
		o.set("enum", append(elements(values, func(v partial.Value) any { return v }), nil))
	}
}

// distinct returns the strings in their order, without repeats.
func distinct(texts []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(texts, func(text string) bool {
		repeats := seen[text]
		seen[text] = true
		return repeats
	})
}
