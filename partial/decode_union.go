package partial

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/jsondrip/jsondrip/internal/gotype"
	"github.com/jsondrip/jsondrip/internal/pointer"
)

// This file fills tagged unions. The first tag of an object chooses its Go type, and nothing is
// filled before that tag has closed, so a value never changes its type.

// RegisterUnion makes the interface type T a tagged union. An object decodes into
// a T as the case that its member with the key tag names:
//
//	func init() {
//		partial.RegisterUnion("type", map[string]Shape{"circle": Circle{}, "square": &Square{}})
//	}
//
// That holds wherever a T is decoded, as a root, an element or a field, and in
// schema.For. Only the types of the cases count, not their values. Each is a struct
// or a pointer to one, and need not have a field for the tag.
//
// The tag may stand anywhere in its object. An open object is left out of the Go
// value until its tag has closed, and grows from then on. A tag that is missing or
// unknown gives an [*InvalidError], and null gives a nil T.
//
// Call it from an init function. It panics if T is not a named interface type, if
// a case is not as described, or if T already has another tag or other cases.
func RegisterUnion[T any](tag string, cases map[string]T) {
	var declared []gotype.Case
	for name, example := range cases {
		declared = append(declared, gotype.Case{Name: name, Type: reflect.TypeOf(example)})
	}
	if err := gotype.DeclareUnion(reflect.TypeFor[T](), tag, declared); err != nil {
		panic("partial.RegisterUnion: " + err.Error())
	}
	plans.Clear() // Any of them may have taken T for a plain interface.
}

// A union says how to fill an interface type that [RegisterUnion] was given.
type union struct {
	typ   reflect.Type
	tag   string
	cases map[string]*plan
}

// canStart reports whether enough of the open value v has arrived to start
// filling its case, or to refuse it.
func (u *union) canStart(v Value) bool {
	if v.Kind() != Object {
		return true
	}
	tag := u.tagOf(v)
	if tag.State("") != Closed {
		return false
	}
	chosen := u.caseOf(tag)
	return chosen == nil || !chosen.waits
}

// tagOf returns the tag of an object: the first, if the key is repeated.
func (u *union) tagOf(object Value) Value {
	last := object.lastChild()
	if last == none {
		return Value{}
	}
	if first := object.firstWithKey(u.tag, last); first != none {
		return object.move(first)
	}
	return object.Member(u.tag)
}

// caseOf returns the case that the value of a tag names, or nil.
func (u *union) caseOf(tag Value) *plan {
	if tag.Kind() != String {
		return nil
	}
	return u.cases[tag.content()]
}

// fillUnion fills an interface from the object at node i, or starts to.
func (d *Decoder) fillUnion(dst target, i int32) error {
	if d.waitsFor(i, dst.plan) {
		return nil
	}
	u, v := dst.plan.union, d.now.move(i)
	if err := u.checkRepeats(v); err != nil {
		return err
	}
	chosen := u.caseOf(u.tagOf(v))
	if chosen == nil {
		return u.noCase(v)
	}
	value, depth := target{pointee(reflect.New(chosen.typ)), chosen}, len(d.stack)
	if err := d.fillCase(value, i, u); err != nil {
		return err
	}
	dst.value().Set(value.value())
	if len(d.stack) > depth { // It is still open.
		d.stack[depth].union = u
		if chosen.shape != asPointer {
			d.stack[depth].holder = dst.address
			d.copies++
		}
	}
	return nil
}

// fillCase is [Decoder.fill] for a case of a union. The rule for keys must know the union,
// since its tag need not fill a field.
func (d *Decoder) fillCase(dst target, i int32, u *union) error {
	if d.isOpen(i) || dst.plan.pointedTo().shape != asStruct {
		return d.fill(dst, i)
	}
	d.next = i + 1
	return d.fillClosed(dst.follow(Object), i, u)
}

// noCase returns the error for an object whose tag is missing or unknown.
func (u *union) noCase(object Value) error {
	expected := "expected one of " + listed(slices.Sorted(maps.Keys(u.cases)))
	if tag := u.tagOf(object); tag.Kind() != 0 {
		return invalid(tag, expected+", found "+tag.excerpt(), nil)
	}
	err := invalid(object, expected+", found nothing", nil)
	err.Problems[0].Path = string(pointer.Append([]byte(object.Path()), u.tag))
	return err
}

// checkRepeats refuses a closed object with two tags that differ. The last cannot
// win, as other repeated keys may, since the first has already chosen the Go type.
func (u *union) checkRepeats(object Value) error {
	if !object.tape.repeats || object.isOpen() {
		return nil
	}
	first, last := u.tagOf(object), object.Member(u.tag)
	if !last.Equal(first) {
		return invalid(last, fmt.Sprintf("the tag is both %s and %s", first.excerpt(), last.excerpt()), nil)
	}
	return nil
}
