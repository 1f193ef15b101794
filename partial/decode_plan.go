package partial

import (
	"encoding"
	"encoding/json"
	"reflect"
	"sync"

	"github.com/jsondrip/jsondrip/internal/gotype"
)

// This file works out, once for each Go type, how JSON fills it. Decoding then needs little
// reflection: it follows the plan's offsets. A plan never changes once it is shared.

// A plan says how to fill one Go type.
type plan struct {
	typ    reflect.Type
	shape  shape
	size   uintptr
	opens  Kind         // the kind of value that fills it piece by piece, if one does
	elem   *plan        // of a pointer, slice, array or map
	key    *plan        // of a map
	empty  sliceHeader  // a slice of no elements that is not nil
	fields []field      // of a struct, in the order declared
	keys   *gotype.Keys // finds the field that a key fills
	union  *union       // of a union, or of a pointer to one

	// waits says that an open value may be of no use yet. Half a time or half of some
	// base64 means nothing, and a union needs its tag.
	waits bool
}

// A shape is the way in which a type is filled.
type shape uint8

const (
	asNothing shape = iota // such as a channel, which JSON cannot fill
	asBool
	asInt
	asUint
	asFloat
	asString
	asNumber // json.Number
	asBytes  // from base64, or from an array
	asSlice
	asArray
	asMap
	asUntypedMap // map[string]any
	asStruct
	asPointer
	asInterface
	asUnion // an interface given to RegisterUnion
	asValue // Value
	asJSON  // by UnmarshalJSON
	asText  // by UnmarshalText
)

func (s shape) isNumeric() bool { return asInt <= s && s <= asFloat }

var (
	plans sync.Map // reflect.Type to *plan

	jsonUnmarshaler = reflect.TypeFor[json.Unmarshaler]()
	textUnmarshaler = reflect.TypeFor[encoding.TextUnmarshaler]()
)

// planOf returns the plan of a type, from the cache if it is there.
func planOf(t reflect.Type) *plan {
	if known, ok := plans.Load(t); ok {
		return known.(*plan)
	}
	p := planner{}.plan(t)
	plans.Store(t, p)
	return p
}

// pointedTo returns the plan of what a type points to, or its own if it is no pointer.
func (p *plan) pointedTo() *plan {
	for p.shape == asPointer {
		p = p.elem
	}
	return p
}

// A planner remembers the plans it has begun, so that a type can refer to itself.
type planner map[reflect.Type]*plan

func (begun planner) plan(t reflect.Type) *plan {
	if p := begun[t]; p != nil {
		return p
	}
	p := newPlan(t, shapeOf(t))
	begun[t] = p
	switch p.shape {
	case asNumber, asJSON, asText:
		p.waits = true
	case asPointer:
		p.elem = begun.plan(t.Elem())
		p.waits, p.union = p.elem.waits, p.elem.union
	case asUnion:
		declared := gotype.UnionOf(t)
		p.waits, p.union = true, &union{typ: t, tag: declared.Tag, cases: map[string]*plan{}}
		for _, c := range declared.Cases {
			p.union.cases[c.Name] = begun.plan(c.Type)
		}
	case asSlice, asBytes:
		p.elem, p.waits = begun.plan(t.Elem()), p.shape == asBytes
		p.empty.data = addressOf(new(struct{}))
	case asArray:
		p.elem = begun.plan(t.Elem())
	case asMap:
		p.elem, p.key = begun.plan(t.Elem()), newPlan(t.Key(), keyShapeOf(t.Key()))
	case asStruct:
		declared := gotype.Fields(t)
		p.fields, p.keys = make([]field, len(declared)), gotype.KeysOf(t)
		for i, d := range declared {
			p.fields[i] = newField(t, d, begun.plan(d.Type))
			p.fields[i].order = uint32(i)
		}
	}
	return p
}

func newPlan(t reflect.Type, shape shape) *plan {
	opens := [asText + 1]Kind{asString: String, asBytes: Array, asSlice: Array, asArray: Array, asMap: Object, asStruct: Object}
	return &plan{typ: t, shape: shape, size: t.Size(), opens: opens[shape]}
}

func shapeOf(t reflect.Type) shape {
	switch byAddress := reflect.PointerTo(t); {
	case t == reflect.TypeFor[Value]():
		return asValue
	case t == reflect.TypeFor[json.Number]():
		return asNumber
	case byAddress.Implements(jsonUnmarshaler):
		return asJSON
	case byAddress.Implements(textUnmarshaler):
		return asText
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return asBytes
	case t.Kind() == reflect.Interface && gotype.UnionOf(t) != nil:
		return asUnion
	case t.Kind() == reflect.Map && t.ConvertibleTo(reflect.TypeFor[map[string]any]()):
		return asUntypedMap
	case t.Kind() == reflect.Map && keyShapeOf(t.Key()) == asNothing:
		return asNothing
	}
	return shapeOfKind(t.Kind())
}

// keyShapeOf says how a member's key becomes a map key.
func keyShapeOf(t reflect.Type) shape {
	if reflect.PointerTo(t).Implements(textUnmarshaler) {
		return asText
	}
	if s := shapeOfKind(t.Kind()); s == asString || s == asInt || s == asUint {
		return s
	}
	return asNothing
}

func shapeOfKind(kind reflect.Kind) shape {
	switch kind {
	case reflect.Bool:
		return asBool
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return asInt
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		return asUint
	case reflect.Float32, reflect.Float64:
		return asFloat
	case reflect.String:
		return asString
	case reflect.Slice:
		return asSlice
	case reflect.Array:
		return asArray
	case reflect.Map:
		return asMap
	case reflect.Struct:
		return asStruct
	case reflect.Pointer:
		return asPointer
	case reflect.Interface:
		return asInterface
	default:
		return asNothing
	}
}

// takesUntyped reports whether a value of this kind fills the type with untyped JSON.
func (p *plan) takesUntyped(kind Kind) bool {
	return p.shape == asInterface && p.typ.NumMethod() == 0 || p.shape == asUntypedMap && kind == Object
}

// wants names the JSON that fills the type, for an error.
func (p *plan) wants() string {
	switch p.shape {
	case asBool:
		return "true or false"
	case asInt, asUint:
		return "an integer"
	case asFloat, asNumber:
		return "a number"
	case asString, asText:
		return "a string"
	case asBytes:
		return "a base64 string"
	case asSlice, asArray:
		return "an array"
	case asMap, asUntypedMap, asStruct, asUnion:
		return "an object"
	case asInterface:
		return "null, since " + p.typ.String() + " is an interface that partial.RegisterUnion was not given"
	case asJSON:
		return "JSON"
	default:
		return "null, since JSON cannot fill " + p.typ.String()
	}
}
