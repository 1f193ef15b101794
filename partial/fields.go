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
	name string
	location
	typ    reflect.Type
	tagged bool
	quoted bool // it has the ",string" option
	order  uint
	plan   *plan

	unusual bool // it takes more than a value at an offset
}

// A location is the way from the start of a struct to a field.
type location struct {
	index  []int // more than one step leads through embedded structs
	hops   []hop
	offset uintptr // after the last hop
}

// A hop follows an embedded pointer.
type hop struct {
	offset uintptr
	to     reflect.Type
}

// fieldsOf lists the fields of a struct and of those embedded in it. Of several
// with one name the shallowest wins, then the tagged one; a tie hides them all.
func fieldsOf(t reflect.Type) []field {
	all := appendFields(nil, t, location{}, nil)
	return slices.DeleteFunc(slices.Clone(all), func(f field) bool {
		return slices.ContainsFunc(all, func(rival field) bool {
			if rival.name != f.name || slices.Equal(rival.index, f.index) {
				return false
			}
			return len(rival.index) < len(f.index) || len(rival.index) == len(f.index) && (rival.tagged || !f.tagged)
		})
	})
}

func appendFields(fields []field, t reflect.Type, start location, within []reflect.Type) []field {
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
		at := location{slices.Concat(start.index, declared.Index), start.hops, start.offset + declared.Offset}
		if embeds && name == "" {
			if base != declared.Type {
				at.hops, at.offset = append(slices.Clip(at.hops), hop{at.offset, base}), 0
			}
			fields = appendFields(fields, base, at, append(within, t))
			continue
		}
		shape := shapeOfKind(base.Kind())
		fields = append(fields, field{
			name: cmp.Or(name, declared.Name), location: at, typ: declared.Type, tagged: name != "",
			quoted: asBool <= shape && shape <= asString && slices.Contains(strings.Split(options, ","), "string"),
		})
	}
	return fields
}

func notInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
}

// search returns the field that a key reaches, or nil.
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

// in returns the address of the field in a struct, making the embedded structs
// on the way.
func (f *field) in(a address) address {
	for _, hop := range f.hops {
		a = deref(a.plus(hop.offset), hop.to)
	}
	return a.plus(f.offset)
}

// deref returns where a pointer points, having made a value there if need be.
func deref(pointer address, to reflect.Type) address {
	p := as[address](pointer)
	if *p == (address{}) {
		*p = pointee(reflect.New(to))
	}
	return *p
}
