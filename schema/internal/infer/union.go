package infer

import (
	"encoding/json"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/jsondrip/jsondrip/internal/gotype"
	"github.com/jsondrip/jsondrip/schema/internal/validator"
)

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
