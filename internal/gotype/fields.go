// Package gotype says how Go types stand for JSON. The decoder, the schemas and
// the relay all ask it, so that they agree.
package gotype

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A Field is one that a key can reach in a struct, by the rules of encoding/json.
type Field struct {
	Name    string // the key
	Index   []int  // as for reflect.Type.FieldByIndex
	Type    reflect.Type
	Quoted  bool // it has the ",string" option, and a type to which that applies
	Tagged  bool // its json tag gives the key
	Omitted bool // it has the tag jsonschema:"-", so no model is told of it
}

// Fields lists the fields of a struct and of those embedded in it, in the order
// declared. Of several with one name the shallowest wins, then the tagged one; a
// tie hides them all. The list is shared, so the caller must not change it.
func Fields(t reflect.Type) []Field { return layoutOf(t).fields }

// KeysOf returns the rule for a struct's keys. Its indices are those of [Fields].
func KeysOf(t reflect.Type) *Keys { return layoutOf(t).keys }

// FieldFor returns the field of a struct that a key fills.
func FieldFor(t reflect.Type, key string) (field Field, found bool) {
	l := layoutOf(t)
	if i := l.keys.Find(key); i >= 0 {
		return l.fields[i], true
	}
	return Field{}, false
}

// A layout is what is worked out once for each struct.
type layout struct {
	fields []Field
	keys   *Keys
}

var layouts sync.Map // reflect.Type to *layout

func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	all := appendFields(nil, t, nil, nil)
	var visible []Field
	var names []string
	for _, f := range all {
		if !slices.ContainsFunc(all, f.hiddenBy) {
			visible, names = append(visible, f), append(names, f.Name)
		}
	}
	l := &layout{slices.Clip(visible), NewKeys(names)}
	layouts.Store(t, l)
	return l
}

func (f Field) hiddenBy(rival Field) bool {
	if rival.Name != f.Name || slices.Equal(rival.Index, f.Index) {
		return false
	}
	return len(rival.Index) < len(f.Index) || len(rival.Index) == len(f.Index) && (rival.Tagged || !f.Tagged)
}

// appendFields adds the fields of t, which is embedded at index, inside the
// structs listed in within.
func appendFields(fields []Field, t reflect.Type, index []int, within []reflect.Type) []Field {
	if slices.Contains(within, t) {
		return fields
	}
	for declared := range t.Fields() {
		base := declared.Type
		if base.Kind() == reflect.Pointer && base.Name() == "" {
			base = base.Elem()
		}
		embeds := declared.Anonymous && base.Kind() == reflect.Struct
		tag := declared.Tag.Get("json")
		if tag == "-" || !declared.IsExported() && !embeds {
			continue
		}
		name, options, _ := strings.Cut(tag, ",")
		if strings.ContainsFunc(name, notInName) {
			name = ""
		}
		at := slices.Concat(index, declared.Index)
		if embeds && name == "" {
			fields = appendFields(fields, base, at, append(within, t))
			continue
		}
		firstKeyword, _, _ := strings.Cut(declared.Tag.Get("jsonschema"), ",")
		fields = append(fields, Field{
			Name: cmp.Or(name, declared.Name), Index: at, Type: declared.Type, Tagged: name != "",
			Omitted: firstKeyword == "-",
			Quoted:  isScalar(base.Kind()) && slices.Contains(strings.Split(options, ","), "string"),
		})
	}
	return fields
}

func isScalar(kind reflect.Kind) bool {
	return reflect.Bool <= kind && kind <= reflect.Float64 || kind == reflect.String
}

func notInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
}
