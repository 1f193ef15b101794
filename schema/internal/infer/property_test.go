package infer_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"net/netip"
	"net/url"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/infer"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
)

// Embedded types have few fields, so that they often shadow and hide one another.
type (
	Left struct {
		A int
		B string `json:"b"`
	}
	Right struct {
		A []string
		C *bool `json:"b,omitempty"`
	}
	tree   map[string]tree
	forest []forest
)

// leaves are values of the types that random ones are built from.
var leaves = []any{
	true, "春 <\"\n", -3, int8(-128), uint16(65535), uint64(1<<64 - 1), 2.5, float32(1e-9), json.Number("1.10"), []byte("hi"),
	time.Date(2025, 1, 31, 9, 30, 0, 5, time.UTC), time.Minute, url.URL{Scheme: "https", Host: "example.com"}, netip.IPv6Loopback(),
	big.NewInt(7), json.RawMessage(`[1]`), price{"1.50"}, day{time.Date(2025, 1, 31, 0, 0, 0, 0, time.UTC)}, high,
	tree{"a": {"b": nil}}, forest{nil, {}}, Left{1, "b"},
}

func goType(g schematest.Generator, depth int) reflect.Type {
	kind := g.UpTo(7)
	if depth == 0 || kind == 7 {
		return reflect.TypeOf(leaves[g.UpTo(len(leaves)-1)])
	}
	switch elem := goType(g, depth-1); kind {
	case 0:
		return reflect.PointerTo(elem)
	case 1:
		return reflect.SliceOf(elem)
	case 2:
		return reflect.ArrayOf(g.UpTo(2), elem)
	case 3:
		return reflect.MapOf(reflect.TypeOf([]any{"", -1, uint8(1), netip.Addr{}}[g.UpTo(3)]), elem)
	case 4:
		return reflect.TypeFor[any]()
	}
	return goStruct(g, depth)
}

func goStruct(g schematest.Generator, depth int) reflect.Type {
	var fields []reflect.StructField
	for _, embedded := range []reflect.Type{reflect.TypeFor[Left](), reflect.TypeFor[Right]()} {
		if field := (reflect.StructField{Name: embedded.Name(), Type: embedded, Anonymous: true}); g.UpTo(2) == 2 {
			if g.UpTo(1) == 1 {
				field.Type = reflect.PointerTo(embedded)
			}
			fields = append(fields, field)
		}
	}
	for _, name := range []string{"A", "B", "C"}[:g.UpTo(3)] {
		tag := g.Pick("", "", "a", "b", "名", "-") + g.Pick("", "", ",", ",omitempty", ",omitzero", ",string")
		fields = append(fields, reflect.StructField{Name: name, Type: goType(g, depth-1), Tag: reflect.StructTag(fmt.Sprintf("json:%q", tag))})
	}
	return reflect.StructOf(fields)
}

// fill gives a value random content, of which some stays zero.
func fill(g schematest.Generator, v reflect.Value) {
	if g.UpTo(3) == 3 {
		return
	}
	for _, leaf := range leaves {
		if reflect.TypeOf(leaf) == v.Type() {
			v.Set(reflect.ValueOf(leaf))
			return
		}
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(g, v.Elem())
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), g.UpTo(2), 2))
		}
		for i := range v.Len() {
			fill(g, v.Index(i))
		}
	case reflect.Map:
		key, elem := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(g, key)
		fill(g, elem)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, elem)
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(g, field)
		}
	case reflect.Interface:
		v.Set(reflect.ValueOf([]any{"a", 1.5, []any{nil}}[g.UpTo(2)]))
	default:
	}
}

func TestWhatEncodingJSONWritesPassesForAndDecodes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := schematest.Generator{T: t}
		typ := goStruct(g, 3)
		result, err := infer.Type(typ, "")
		if err != nil {
			t.Fatalf("%v", err)
		}
		s := schematest.Compile(t, result.Accepted, schema.Formats())
		for range 10 {
			original, ours, theirs := reflect.New(typ), reflect.New(typ), reflect.New(typ)
			fill(g, original.Elem())
			text, err := json.Marshal(original.Interface())
			if err != nil {
				t.Fatalf("%v", err)
			}
			if json.Unmarshal(text, theirs.Interface()) != nil {
				continue // Under ",string", encoding/json cannot read what a type's own method wrote.
			}
			doc, err := partial.Parse[partial.Value](string(text), partial.Strict(), partial.Validate(s))
			if err != nil {
				t.Fatalf("%s of %v: %v", text, typ, err)
			}
			target := ours.Interface() // An interface that holds a pointer is decoded through it.
			if err := partial.NewDecoder(&target).Update(doc); err != nil || !reflect.DeepEqual(ours.Interface(), theirs.Interface()) {
				t.Fatalf("%s of %v is decoded as %+v, %v", text, typ, ours.Elem(), err)
			}
		}
	})
}
