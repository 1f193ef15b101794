package partial

import (
	"reflect"

	"github.com/jsondrip/jsondrip/internal/gotype"
)

// A field is the part of a struct that one key fills.
type field struct {
	name   string
	plan   *plan
	order  uint32  // its place among the struct's fields
	hops   []hop   // the embedded pointers on the way to it
	offset uintptr // after the last hop
	quoted bool    // it has the ",string" option

	// plain says that its value goes straight to its offset, and can start while open.
	plain bool
}

// A hop follows an embedded pointer.
type hop struct {
	offset uintptr
	to     reflect.Type
}

// newField works out where a field lies in the struct t.
func newField(t reflect.Type, declared gotype.Field, plan *plan) field {
	f := field{name: declared.Name, plan: plan, quoted: declared.Quoted}
	for _, i := range declared.Index {
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
			f.hops, f.offset = append(f.hops, hop{f.offset, t}), 0
		}
		f.offset += t.Field(i).Offset
		t = t.Field(i).Type
	}
	f.plain = !f.quoted && !plan.waits && len(f.hops) == 0
	return f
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
func deref(at address, to reflect.Type) address {
	p := as[address](at)
	if *p == (address{}) {
		*p = pointee(reflect.New(to))
	}
	return *p
}
