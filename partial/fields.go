package partial

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// A field is one that a key can reach in a struct, by the rules of encoding/json.
type field struct {
	name   string
	index  []int // more than one step leads through embedded structs
	typ    reflect.Type
	tagged bool
	quoted bool // it has the ",string" option
	order  int
	plan   *plan
}

// fieldsOf lists the fields of a struct and of those embedded in it. Of several
// with one name the shallowest wins, then the tagged one; a tie hides them all.
func fieldsOf(t reflect.Type) []field {
	all := appendFields(nil, t, nil, nil)
	return slices.DeleteFunc(slices.Clone(all), func(f field) bool {
		return slices.ContainsFunc(all, func(rival field) bool {
			if rival.name != f.name || slices.Equal(rival.index, f.index) {
				return false
			}
			return len(rival.index) < len(f.index) || len(rival.index) == len(f.index) && (rival.tagged || !f.tagged)
		})
	})
}

func appendFields(fields []field, t reflect.Type, index []int, within []reflect.Type) []field {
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
		shape := shapeOfKind(base.Kind())
		fields = append(fields, field{
			name: cmp.Or(name, declared.Name), index: at, typ: declared.Type, tagged: name != "",
			quoted: asBool <= shape && shape <= asString && slices.Contains(strings.Split(options, ","), "string"),
		})
	}
	return fields
}

func notInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
}

// lookup returns the field that a key reaches, or nil. Models mostly write keys
// in the order declared, so the guess saves hashing.
func (p *plan) lookup(key string, guess int) *field {
	if guess < len(p.fields) && p.fields[guess].name == key {
		return &p.fields[guess]
	}
	return p.search(key)
}

func (p *plan) search(key string) *field {
	if f := p.byName[key]; f != nil {
		return f
	}
	for i := range p.fields {
		if strings.EqualFold(p.fields[i].name, key) {
			return &p.fields[i]
		}
	}
	return nil
}

// in returns the field of a struct, making the embedded structs on the way. The
// result is not valid if one of those is a nil pointer that cannot be set.
func (f *field) in(v reflect.Value) reflect.Value {
	for _, i := range f.index[:len(f.index)-1] {
		if v = v.Field(i); v.Kind() == reflect.Pointer {
			if v.IsNil() && !v.CanSet() {
				return reflect.Value{}
			}
			v = deref(v)
		}
	}
	if v = v.Field(f.index[len(f.index)-1]); !v.CanSet() && v.Kind() == reflect.Pointer {
		return reflect.Value{}
	}
	return v
}

// deref returns what a pointer points to, making it if need be.
func deref(pointer reflect.Value) reflect.Value {
	if pointer.IsNil() {
		pointer.Set(reflect.New(pointer.Type().Elem()))
	}
	return pointer.Elem()
}
