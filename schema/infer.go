package schema

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	inferred "github.com/invopop/jsonschema"

	"github.com/jsondrip/jsondrip/partial"
)

// For makes the schema of a Go type, with github.com/invopop/jsonschema.
//
// A struct takes no other keys than its fields, and requires those without
// omitempty or omitzero. A pointer may be null. The jsonschema tag adds keywords,
// as in `jsonschema:"enum=low,enum=high,description=How urgent it is"`, and a format
// is checked.
func For[T any](opts ...Option) (*Schema, error) { return infer(reflect.TypeFor[T](), "", opts) }

// infer starts the name of each definition with a prefix.
func infer(t reflect.Type, prefix string, opts []Option) (*Schema, error) {
	in := inference{prefix: prefix, names: map[reflect.Type]string{}, taken: map[string]bool{}, refined: map[*inferred.Schema]bool{}}
	data, err := in.run(t)
	if err != nil {
		return nil, fmt.Errorf("no schema for %v: %w", t, err)
	}
	return Compile(data, append([]Option{Formats()}, opts...)...)
}

// An inference brings the reflector's schema in line with what the decoder takes.
type inference struct {
	prefix      string
	names       map[reflect.Type]string
	taken       map[string]bool
	definitions inferred.Definitions
	refined     map[*inferred.Schema]bool
}

const definitionsPath = "#/$defs/"

func (in *inference) run(t reflect.Type) (data []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil { // That is how the reflector refuses a type.
			err = fmt.Errorf("%v", cause)
		}
	}()
	t = pointee(t)
	root := (&inferred.Reflector{Anonymous: true, Namer: in.name, Mapper: special}).ReflectFromType(t)
	in.definitions = root.Definitions
	in.refine(t, root)

	// Providers want the root itself to say that it is an object.
	if name, ok := strings.CutPrefix(root.Ref, definitionsPath); ok {
		all, err := json.Marshal(in.definitions)
		if err != nil {
			return nil, err
		}
		recursive := strings.Contains(string(all), `"`+root.Ref+`"`)
		root = new(*in.definitions[name])
		if root.Version, root.Definitions = inferred.Version, in.definitions; !recursive {
			delete(root.Definitions, name)
		}
	}
	return json.Marshal(root)
}

func pointee(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// name keeps apart types of one name, and keeps a generic type's from spoiling a $ref.
func (in *inference) name(t reflect.Type) string {
	if t.Name() != "" && in.names[t] == "" {
		base, _, _ := strings.Cut(t.Name(), "[")
		base = in.prefix + notInName.ReplaceAllString(base, "T")
		name := base
		for n := 2; in.taken[name]; n++ {
			name = base + strconv.Itoa(n)
		}
		in.names[t], in.taken[name] = name, true
	}
	return in.names[t]
}

// describesItself reports whether a type tells the reflector its own schema.
func describesItself(t reflect.Type) bool {
	_, whole := t.MethodByName("JSONSchema")
	_, alias := t.MethodByName("JSONSchemaAlias")
	return whole || alias
}

// special returns the schema of a type that is not decoded as its kind suggests.
func special(t reflect.Type) *inferred.Schema {
	switch pointer := reflect.PointerTo(t); {
	case describesItself(t) || t == reflect.TypeFor[time.Time]():
	case t == reflect.TypeFor[json.Number]():
		return &inferred.Schema{Type: "number"}
	case t.Kind() == reflect.String:
	case t == reflect.TypeFor[partial.Value]() || pointer.Implements(reflect.TypeFor[json.Unmarshaler]()):
		return &inferred.Schema{}
	case pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return &inferred.Schema{Type: "string"}
	case embedsItself(t, nil):
		panic(t.String() + " embeds itself") // The reflector would overflow the stack.
	}
	return nil
}

func embedsItself(t reflect.Type, within []reflect.Type) bool {
	if t = pointee(t); t.Kind() != reflect.Struct || slices.Contains(within, t) {
		return t.Kind() == reflect.Struct
	}
	for field := range t.Fields() {
		if field.Anonymous && jsonName(field) == "" && embedsItself(field.Type, append(within, t)) {
			return true
		}
	}
	return false
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// refine walks a type and its schema together, and returns the schema to use.
func (in *inference) refine(t reflect.Type, s *inferred.Schema) *inferred.Schema {
	if t.Kind() == reflect.Pointer {
		return nullable(in.refine(pointee(t), s))
	}
	target := s
	if name, ok := strings.CutPrefix(s.Ref, definitionsPath); ok {
		target = in.definitions[name]
	}
	if target == nil || in.refined[target] || describesItself(t) {
		return s
	}
	in.refined[target] = true

	switch kind := t.Kind(); {
	case kind == reflect.Struct && target.Properties != nil:
		in.refineFields(t, target)
	case (kind == reflect.Slice || kind == reflect.Array) && target.Items != nil:
		target.Items = in.refine(t.Elem(), target.Items)
	case kind == reflect.Map && target.PatternProperties["^[0-9]+$"] != nil:
		target.PatternProperties = map[string]*inferred.Schema{"^-?[0-9]+$": in.refine(t.Elem(), target.PatternProperties["^[0-9]+$"])}
	case kind == reflect.Map && target.AdditionalProperties != nil:
		target.AdditionalProperties = in.refine(t.Elem(), target.AdditionalProperties)
	case reflect.Uint <= kind && kind <= reflect.Uint64 && target.Type == "integer" && target.Minimum == "":
		target.Minimum = "0"
	}
	return s
}

func (in *inference) refineFields(t reflect.Type, s *inferred.Schema) {
	done := map[string]bool{}
	for _, field := range reflect.VisibleFields(t) {
		name := jsonName(field)
		if name == "" {
			name = field.Name
		}
		if property, ok := s.Properties.Get(name); ok && field.IsExported() && !done[name] {
			done[name] = true
			s.Properties.Set(name, in.refine(field.Type, property))
		}
	}
}

func nullable(s *inferred.Schema) *inferred.Schema {
	if len(s.OneOf) == 2 && s.OneOf[1].Type == "null" { // The nullable tag has done it.
		return s
	}
	either := &inferred.Schema{AnyOf: []*inferred.Schema{s, {Type: "null"}}, Description: s.Description, Default: s.Default}
	s.Description, s.Default = "", nil
	return either
}
