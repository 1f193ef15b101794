package infer

// A struct's schema has the fields that the decoder fills, under the same keys. A union's schema
// has one such object for each case.

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/jsondrip/jsondrip/internal/gotype"
	"github.com/jsondrip/jsondrip/schema/internal/validator"
)

// The methods by which a struct tells invopop/jsonschema about its fields.
type (
	fieldAliaser    interface{ JSONSchemaProperty(key string) any }
	fieldDocumenter interface{ GetFieldDocString(name string) string }
)

// object returns the schema of a struct.
func (in *inference) object(t reflect.Type) *jsonschema.Schema {
	var fields []reflect.StructField
	var schemas []*jsonschema.Schema
	var omitted []string
	for _, f := range gotype.Fields(t) {
		if f.Omitted {
			omitted, in.result.Keys[f.Name] = append(omitted, f.Name), true
			continue
		}
		declared := t.FieldByIndex(f.Index)
		s, tag, err := in.property(t, f, declared)
		if err != nil {
			in.fail("the tag of %v.%s: %w", t, declared.Name, err)
			continue
		}
		fields = append(fields, reflect.StructField{Name: f.Name, Type: reflect.TypeFor[int](), Tag: tag})
		schemas = append(schemas, s)
	}

	// The library reads the tags. It is shown an empty struct with these fields added, and
	// when it asks for the schema of each one's type, it gets ours.
	reflector := jsonschema.Reflector{
		Anonymous:        true,
		AdditionalFields: func(reflect.Type) []reflect.StructField { return fields },
		Mapper: func(t reflect.Type) (next *jsonschema.Schema) {
			if t.Kind() == reflect.Int {
				next, schemas = schemas[0], schemas[1:]
			}
			return next
		},
	}
	s := reflector.Reflect(struct{}{})
	s.Version, s.Definitions = "", nil
	if in.lenient && omitted != nil {
		s.Extras = map[string]any{validator.OmittedKeyword: omitted}
	}
	return extend(t, s)
}

// property returns the schema of a field's type, and the field's tags in a form that the
// library reads as they were meant.
func (in *inference) property(owner reflect.Type, f gotype.Field, declared reflect.StructField) (*jsonschema.Schema, reflect.StructTag, error) {
	name, rest, _ := strings.Cut(declared.Tag.Get("json"), ",")
	options := strings.Split(rest, ",")
	omitted := slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero")
	in.result.Keys[f.Name] = true
	if name != f.Name {
		in.result.Untagged[f.Name] = true
	}
	t, description := f.Type, declared.Tag.Get("jsonschema_description")
	if own, ok := reflect.TypeAssert[fieldAliaser](reflect.New(owner)); ok && own.JSONSchemaProperty(f.Name) != nil {
		t = reflect.TypeOf(own.JSONSchemaProperty(f.Name))
	}
	if own, ok := reflect.TypeAssert[fieldDocumenter](reflect.New(owner)); ok {
		description = own.GetFieldDocString(declared.Name)
	}

	keywords, err := splitTag(declared.Tag.Get("jsonschema"))
	if err != nil {
		return nil, "", err
	}
	s := in.valueOf(t, !omitted && !keywords.forbidEmpty())
	if f.Quoted {
		*s = jsonschema.Schema{Type: "string", Pattern: quotedPattern(pointee(t))}
	}
	if keywords.has("nullable") {
		in.nullable = append(in.nullable, s)
	}
	tag, err := keywords.prepare(s, pointee(t))

	jsonTag := ","
	if omitted || in.lenient && behindPointer(owner, f.Index) {
		jsonTag = ",omitempty"
	}
	return s, reflect.StructTag(fmt.Sprintf("json:%q jsonschema:%q jsonschema_description:%q jsonschema_extras:%q",
		jsonTag, tag, description, declared.Tag.Get("jsonschema_extras"))), err
}

// behindPointer reports whether a field is in an embedded pointer. While that is nil,
// encoding/json leaves the field out.
func behindPointer(t reflect.Type, index []int) bool {
	for i := 1; i < len(index); i++ {
		if t.FieldByIndex(index[:i]).Type.Kind() == reflect.Pointer {
			return true
		}
	}
	return false
}

// quotedPattern returns the pattern of a scalar whose JSON is inside a string, as under
// the option ",string" or in the key of a map.
func quotedPattern(t reflect.Type) string {
	switch kind := t.Kind(); {
	case decodesItself(t):
		return ""
	case isSigned(kind):
		return "^-?[0-9]+$"
	case isUnsigned(kind):
		return "^[0-9]+$"
	case kind == reflect.Bool:
		return "^(true|false)$"
	case kind == reflect.String && t != reflect.TypeFor[json.Number]():
		return `^".*"$`
	}
	return `^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$`
}

// union returns the schema of a tagged union.
func (in *inference) union(u *gotype.Union) *jsonschema.Schema {
	s := &jsonschema.Schema{}
	for _, c := range u.Cases {
		s.AnyOf = append(s.AnyOf, in.unionCase(u.Tag, c))
	}
	return s
}

// unionCase returns the schema of one case, with the tag as its first key.
func (in *inference) unionCase(tag string, c gotype.Case) *jsonschema.Schema {
	t := pointee(c.Type)
	decodesOwnWay := implements[json.Unmarshaler](t) && !actsAsStruct(t)
	s := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties()}
	if !decodesOwnWay || !in.lenient {
		s = in.object(t)
	}
	if f, ok := gotype.FieldFor(t, tag); ok {
		if !decodesOwnWay && !reads(f.Type, validator.Encode(c.Name)) {
			in.fail("the field %s of %v cannot hold the tag %q; make it a string", f.Name, t, c.Name)
		}
		s.Properties.Delete(f.Name)
		if omitted, ok := s.Extras[validator.OmittedKeyword].([]string); ok {
			s.Extras[validator.OmittedKeyword] = slices.DeleteFunc(omitted, func(key string) bool { return key == f.Name })
		}
		s.Required = slices.DeleteFunc(s.Required, func(key string) bool { return key == f.Name })
	}
	s.Properties.Set(tag, &jsonschema.Schema{Type: "string", Const: c.Name})
	_ = s.Properties.MoveToFront(tag) // It fails only for a key that is not there.
	s.Required = slices.Insert(s.Required, 0, tag)
	return s
}
