// Package infer makes the JSON Schema of a Go type.
//
// It walks the type by the decoder's own rules (package gotype), so that the two agree.
// github.com/invopop/jsonschema supplies the keywords of struct tags, and the methods by
// which a type describes itself.
package infer

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/jsondrip/jsondrip/internal/gotype"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/validator"
)

// A Result is two schemas of one type.
type Result struct {
	// Asked is the plain form, which a model is asked for.
	Asked string

	// Accepted also takes what encoding/json writes for the type, such as null for a nil
	// slice, and leaves a type with UnmarshalJSON to judge its own JSON.
	Accepted string

	// Keys holds the keys of all fields, and Untagged those with no name in their json tag.
	Keys, Untagged map[string]bool
}

// Type returns the schemas of a type. The name of each definition starts with prefix.
func Type(t reflect.Type, prefix string) (Result, error) {
	result := Result{Keys: map[string]bool{}, Untagged: map[string]bool{}}
	run := func(lenient bool) (string, error) {
		in := inference{
			lenient: lenient, prefix: prefix, result: &result,
			names: map[reflect.Type]string{}, openContainers: map[reflect.Type]bool{}, definitions: jsonschema.Definitions{},
		}
		data, err := in.run(t)
		return string(data), err
	}
	asked, askedErr := run(false)
	accepted, acceptedErr := run(true)
	if err := cmp.Or(askedErr, acceptedErr); err != nil {
		return Result{}, fmt.Errorf("no schema for %v: %w", t, err)
	}
	result.Asked, result.Accepted = asked, accepted
	return result, nil
}

// An inference is one walk over a type.
type inference struct {
	lenient bool // the walk makes Result.Accepted, not Result.Asked
	prefix  string
	result  *Result

	names          map[reflect.Type]string
	definitions    jsonschema.Definitions
	openContainers map[reflect.Type]bool // the named slices and maps that the walk is in

	// These schemas are to allow null, or to lose their type. The library reads a tag by the
	// type of its schema, so both changes wait until all tags have been read.
	nullable, untyped []*jsonschema.Schema

	err error
}

const definitionsPath = "#/$defs/"

// run returns the JSON of the schema of a root type.
func (in *inference) run(t reflect.Type) (data []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil { // A type's own JSONSchema method may panic.
			err = fmt.Errorf("%v", cause)
		}
	}()
	root := in.schemaOf(pointee(t))
	if in.err != nil {
		return nil, in.err
	}
	for _, s := range in.untyped {
		s.Type = ""
	}
	allowed := map[*jsonschema.Schema]bool{}
	for _, s := range in.nullable {
		if !allowed[s] {
			allowed[s] = true
			allowNull(s)
		}
	}

	// Providers want the root itself to say that it is an object.
	if name, ok := strings.CutPrefix(root.Ref, definitionsPath); ok {
		all, err := json.Marshal(in.definitions)
		if err != nil {
			return nil, err
		}
		recursive := strings.Contains(string(all), `"`+root.Ref+`"`)
		root = new(*in.definitions[name])
		if !recursive {
			delete(in.definitions, name)
		}
	}
	root.Version, root.Definitions = jsonschema.Version, in.definitions
	return json.Marshal(root)
}

func allowNull(s *jsonschema.Schema) {
	inner := *s
	*s = jsonschema.Schema{Description: inner.Description, Default: inner.Default}
	inner.Description, inner.Default = "", nil
	if !reflect.ValueOf(inner).IsZero() {
		s.AnyOf = []*jsonschema.Schema{&inner, {Type: "null"}}
	}
}

// fail records the first error, and returns an empty schema so that the walk can go on.
func (in *inference) fail(format string, args ...any) *jsonschema.Schema {
	if in.err == nil {
		in.err = fmt.Errorf(format, args...)
	}
	return &jsonschema.Schema{}
}

// pointee returns the type behind any number of pointers.
func pointee(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// valueOf returns the schema of a member or an element. nilIsWritten says that
// encoding/json writes null for its nil value, and does not leave it out.
func (in *inference) valueOf(t reflect.Type, nilIsWritten bool) *jsonschema.Schema {
	s := in.schemaOf(pointee(t))
	canBeNil := t.Kind() == reflect.Slice || t.Kind() == reflect.Map || t.Kind() == reflect.Interface
	writesNull := in.lenient && canBeNil && nilIsWritten
	if t.Kind() == reflect.Pointer || writesNull && s.Ref != "" {
		in.nullable = append(in.nullable, s)
	} else if writesNull && s.Type != "" {
		s.Extras = map[string]any{validator.AlsoNull: true}
	}
	return s
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

// The methods by which a type tells invopop/jsonschema about itself.
type (
	describer interface{ JSONSchema() *jsonschema.Schema }
	aliaser   interface{ JSONSchemaAlias() any }
	extender  interface{ JSONSchemaExtend(*jsonschema.Schema) }
)

// schemaOf returns a new schema for a type that is no pointer.
func (in *inference) schemaOf(t reflect.Type) *jsonschema.Schema {
	zero := reflect.New(t).Interface()
	if own, ok := zero.(aliaser); ok {
		return in.schemaOf(pointee(reflect.TypeOf(own.JSONSchemaAlias())))
	}
	if own, ok := zero.(describer); ok {
		return in.define(t, own.JSONSchema)
	}
	switch {
	case t == reflect.TypeFor[time.Time]():
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case t == reflect.TypeFor[json.Number]():
		return &jsonschema.Schema{Type: "number"}
	case t == reflect.TypeFor[partial.Value]():
		return &jsonschema.Schema{}
	case implements[json.Unmarshaler](t):
		return in.selfDecoding(t)
	case implements[encoding.TextUnmarshaler](t):
		return extend(t, &jsonschema.Schema{Type: "string"})
	}
	return in.byKind(t)
}

// extend lets a type add to its own schema.
func extend(t reflect.Type, s *jsonschema.Schema) *jsonschema.Schema {
	if own, ok := reflect.TypeAssert[extender](reflect.New(t)); ok {
		own.JSONSchemaExtend(s)
	}
	return s
}

// byKind returns the schema of a type, whatever methods it has for decoding.
func (in *inference) byKind(t reflect.Type) *jsonschema.Schema {
	switch kind := t.Kind(); {
	case kind == reflect.Struct:
		return in.define(t, func() *jsonschema.Schema { return in.object(t) })
	case gotype.UnionOf(t) != nil:
		return in.define(t, func() *jsonschema.Schema { return in.union(gotype.UnionOf(t)) })
	case kind == reflect.Interface && t.NumMethod() == 0:
		return &jsonschema.Schema{}
	case kind == reflect.Interface:
		return in.fail("JSON cannot fill the interface %v; declare its cases with partial.RegisterUnion", t)
	case kind != reflect.Slice && kind != reflect.Array && kind != reflect.Map:
		return extend(t, in.scalar(t))
	case in.openContainers[t]:
		return in.define(t, func() *jsonschema.Schema { return extend(t, in.container(t)) })
	}
	// A container is written in place, so that a field's tag can add to it.
	in.openContainers[t] = t.Name() != ""
	defer delete(in.openContainers, t)
	return extend(t, in.container(t))
}

func (in *inference) scalar(t reflect.Type) *jsonschema.Schema {
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case kind == reflect.String:
		return &jsonschema.Schema{Type: "string"}
	case kind == reflect.Float32 || kind == reflect.Float64:
		return &jsonschema.Schema{Type: "number"}
	case kind == reflect.Int8 || kind == reflect.Int16:
		return &jsonschema.Schema{Type: "integer", Minimum: number(-1 << (t.Bits() - 1)), Maximum: number(1<<(t.Bits()-1) - 1)}
	case kind == reflect.Uint8 || kind == reflect.Uint16:
		return &jsonschema.Schema{Type: "integer", Minimum: "0", Maximum: number(1<<t.Bits() - 1)}
	case isSigned(kind):
		return &jsonschema.Schema{Type: "integer"}
	case isUnsigned(kind):
		return &jsonschema.Schema{Type: "integer", Minimum: "0"}
	}
	return in.fail("unsupported type %v", t)
}

func number(n int) json.Number { return json.Number(strconv.Itoa(n)) }

func isSigned(kind reflect.Kind) bool   { return reflect.Int <= kind && kind <= reflect.Int64 }
func isUnsigned(kind reflect.Kind) bool { return reflect.Uint <= kind && kind <= reflect.Uintptr }

// container returns the schema of a slice, an array or a map.
func (in *inference) container(t reflect.Type) *jsonschema.Schema {
	elem := t.Elem()
	switch {
	case t.Kind() == reflect.Map:
		return in.mapOf(t)
	case t.Kind() == reflect.Array:
		length := new(uint64(t.Len()))
		return &jsonschema.Schema{Type: "array", Items: in.valueOf(elem, true), MinItems: length, MaxItems: length}
	case elem.Kind() == reflect.Uint8 && !implements[json.Marshaler](elem) && !implements[encoding.TextMarshaler](elem):
		return &jsonschema.Schema{Type: "string", ContentEncoding: "base64"}
	}
	return &jsonschema.Schema{Type: "array", Items: in.valueOf(elem, true)}
}

func (in *inference) mapOf(t reflect.Type) *jsonschema.Schema {
	s, value := &jsonschema.Schema{Type: "object"}, in.valueOf(t.Elem(), true)
	switch key := t.Key(); {
	case key.Kind() == reflect.String || implements[encoding.TextUnmarshaler](key):
		if !reflect.ValueOf(*value).IsZero() {
			s.AdditionalProperties = value
		}
	case isSigned(key.Kind()) || isUnsigned(key.Kind()):
		s.PatternProperties = map[string]*jsonschema.Schema{quotedPattern(key): value}
		s.AdditionalProperties = jsonschema.FalseSchema
	default:
		return in.fail("unsupported type of key in %v", t)
	}
	return s
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// define returns a reference to the schema of a named type, which build makes the first
// time. For a type with no name it returns the schema itself.
func (in *inference) define(t reflect.Type, build func() *jsonschema.Schema) *jsonschema.Schema {
	if t.Name() == "" {
		return new(*build()) // The original may belong to a type that describes itself.
	}
	if in.names[t] == "" {
		// Two types may have one name, and that of a generic type would spoil a $ref.
		base, _, _ := strings.Cut(t.Name(), "[")
		base = in.prefix + notInName.ReplaceAllString(base, "T")
		name := base
		for n := 2; in.definitions[name] != nil; n++ {
			name = base + strconv.Itoa(n)
		}
		in.names[t], in.definitions[name] = name, &jsonschema.Schema{}
		in.definitions[name] = build()
	}
	return &jsonschema.Schema{Ref: definitionsPath + in.names[t]}
}
