package policy

// A shape answers, when a value begins, whether it may be streamed: is its key known, and
// is it of the right kind? Whether the value fits in every detail is left to the decoder,
// which the filter asks when the document closes.

import (
	"encoding"
	"encoding/json"
	"reflect"
	"sync"

	"github.com/jsondrip/jsondrip/internal/gotype"
	"github.com/jsondrip/jsondrip/partial"
)

// A shape is what a Go type allows in its place. A nil shape allows anything.
type shape struct {
	typ  reflect.Type
	kind partial.Kind // of the JSON that fills the type, or 0 if none does

	// converts says that other kinds may fill it too, as a string fills a time.Time.
	converts bool

	element *shape            // of a list or a map
	keys    *gotype.Keys      // of a struct
	fields  []field           // of a struct, in the order of keys
	tag     string            // of a union
	cases   map[string]*shape // of a union, by the value of its tag
}

type field struct {
	key   string
	shape *shape
}

var (
	shapes     sync.Map // reflect.Type to *shape
	textShape  = &shape{typ: reflect.TypeFor[string](), kind: partial.String}
	converting = []reflect.Type{reflect.TypeFor[json.Unmarshaler](), reflect.TypeFor[encoding.TextUnmarshaler]()}
)

func shapeOf(t reflect.Type) *shape {
	known, ok := shapes.Load(t)
	if !ok {
		known, _ = shapes.LoadOrStore(t, begunShapes{}.shapeOf(t))
	}
	return known.(*shape)
}

// begunShapes remembers the shapes that are being built, so that a type can refer to itself.
type begunShapes map[reflect.Type]*shape

func (begun begunShapes) shapeOf(t reflect.Type) *shape {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	union := gotype.UnionOf(t)
	isAny := t.Kind() == reflect.Interface && t.NumMethod() == 0 && union == nil
	if isAny || t == reflect.TypeFor[json.RawMessage]() || t == reflect.TypeFor[partial.Value]() {
		return nil
	}
	if begun[t] != nil {
		return begun[t]
	}
	s := &shape{typ: t}
	begun[t] = s
	for _, unmarshaler := range converting {
		s.converts = s.converts || reflect.PointerTo(t).Implements(unmarshaler)
	}

	switch kind := t.Kind(); {
	case union != nil:
		s.kind, s.tag, s.cases = partial.Object, union.Tag, map[string]*shape{}
		for _, c := range union.Cases {
			s.cases[c.Name] = begun.shapeOf(c.Type)
		}
	case kind == reflect.Struct:
		s.kind, s.keys = partial.Object, gotype.KeysOf(t)
		for _, f := range gotype.Fields(t) {
			inner := begun.shapeOf(f.Type)
			if f.Quoted {
				inner = textShape
			}
			s.fields = append(s.fields, field{f.Name, inner})
		}
	case kind == reflect.Map:
		s.kind, s.element = partial.Object, begun.shapeOf(t.Elem())
	case kind == reflect.Slice || kind == reflect.Array:
		s.kind, s.element = partial.Array, begun.shapeOf(t.Elem())
		s.converts = s.converts || t.Elem().Kind() == reflect.Uint8 // Bytes come as base64.
	case t == reflect.TypeFor[json.Number]():
		s.kind, s.converts = partial.Number, true
	case kind == reflect.String:
		s.kind = partial.String
	case kind == reflect.Bool:
		s.kind = partial.Bool
	case reflect.Int <= kind && kind <= reflect.Float64:
		s.kind = partial.Number
	}
	return s
}

// actionFor returns the least that must be done to a value of some kind in this place.
func (s *shape) actionFor(kind partial.Kind) action {
	switch {
	case kind == s.kind || kind == partial.Null:
		return show
	case s.converts && kind < partial.Array:
		return hold // Only the type's own code can tell whether it fits.
	default:
		return refuse
	}
}

// child returns the shape of an element, or of the member with some key and how the type
// spells that key. A union has no members until a case has been chosen.
func (s *shape) child(key string, chosen *shape) (child *shape, spelling string, known bool) {
	switch {
	case s.cases != nil && chosen == nil:
		return nil, "", false
	case s.cases != nil && key == s.tag:
		return textShape, key, true
	case s.cases != nil:
		return chosen.child(key, nil)
	case s.keys == nil:
		return s.element, key, true
	}
	i := s.keys.Find(key)
	if i < 0 {
		return nil, "", false
	}
	return s.fields[i].shape, s.fields[i].key, true
}
