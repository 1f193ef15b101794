package partial

import (
	"fmt"
	"reflect"

	"github.com/jsondrip/jsondrip/internal/gotype"
)

// This file fills structs. Package gotype says which field a key reaches. No two different keys
// may fill one field, since the second would silently replace the first.

// A field is the part of a struct that one key fills.
type field struct {
	name    string
	plan    *plan
	order   uint32  // its place among the struct's fields
	hops    []hop   // the embedded pointers on the way to it
	offset  uintptr // from the last hop, or from the start of the struct
	quoted  bool    // it has the ",string" option
	tagged  bool    // its json tag gives its name
	omitted bool    // schema.For leaves it out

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
	f := field{name: declared.Name, plan: plan, quoted: declared.Quoted, tagged: declared.Tagged, omitted: declared.Omitted}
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

// untilClosed is the plan to wait with for a value that is of no use until it closes.
var untilClosed = &plan{waits: true}

// member decodes node i, the next member of an object that fills a struct, or
// starts to.
func (d *Decoder) member(parent *frame, i int32) error {
	t, fields := d.now.tape, parent.plan.fields
	var f *field
	// Models mostly write keys in the order declared, so trying the next field first saves a search.
	if int(parent.likelyField) < len(fields) && fields[parent.likelyField].name == t.keyOf(i) && t.restricted == nil {
		f = &fields[parent.likelyField]
	} else {
		f = parent.plan.fieldFor(t, i)
	}
	if f == nil {
		parent.sawUnknownKey = true
		if !d.waitsFor(i, untilClosed) {
			d.next = t.after(i)
		}
		return nil
	}
	if !f.plain || parent.mayHaveFilled(f) || t.restricted != nil {
		return d.memberSlowPath(parent, f, d.now.move(i))
	}
	parent.markFilled(f)
	return d.fill(target{parent.plus(f.offset), f.plan}, i)
}

func (f *frame) mayHaveFilled(reached *field) bool {
	return f.filled&(1<<(reached.order&63)) != 0 || f.filledBy != nil
}

func (f *frame) markFilled(reached *field) {
	f.filled |= 1 << (reached.order & 63)
	f.likelyField = reached.order + 1
}

// memberSlowPath fills a field that waits, is quoted, lies behind an embedded
// pointer, may have been filled before, or may be forbidden to this member.
func (d *Decoder) memberSlowPath(parent *frame, f *field, v Value) error {
	if err := checkUse(v, f); err != nil {
		return err
	}
	if f.quoted && d.waitsFor(v.at, untilClosed) || d.waitsFor(v.at, f.plan) {
		return nil
	}
	dst := target{f.in(parent.address), f.plan}
	if parent.mayHaveFilled(f) {
		if earlier := parent.earlierMember(f, v); earlier.Kind() != 0 {
			if earlier.Key() != v.Key() {
				return invalid(v, fmt.Sprintf("the keys %q and %q both fill the field %s", earlier.Key(), v.Key(), f.name), nil)
			}
			dst.value().SetZero() // The parser allowed the repeat, so the last one wins.
		}
	}
	parent.markFilled(f)
	if f.quoted {
		d.next = v.tape.after(v.at)
		return dst.setQuoted(v)
	}
	return d.fill(dst, v.at)
}

// earlierMember returns the member before v that filled a field, or an absent value. It
// records that v fills the field now.
func (f *frame) earlierMember(reached *field, v Value) Value {
	if f.filledBy == nil {
		f.filledBy = map[*field]int32{}
		for i := f.node + 1; i < v.at; i = v.tape.after(i) {
			f.filledBy[f.plan.fieldFor(v.tape, i)] = i
		}
	}
	i, found := f.filledBy[reached]
	f.filledBy[reached] = v.at
	if !found || i == v.at {
		return Value{}
	}
	return v.move(i)
}
