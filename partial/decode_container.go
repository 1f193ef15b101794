package partial

import (
	"fmt"
	"reflect"
)

// This file fills slices, arrays and maps. Go cannot change a map's element, or a struct held
// by an interface, in place. Such a value is built as a copy, and the copy is stored again at
// the end of each update that changed it.

// A frame is a string or container that is being decoded, and the Go value that
// it fills.
type frame struct {
	target
	node int32

	// A struct must notice a second key for one field. Each field that is filled sets one
	// of 64 bits. The map, which is exact, is made only once a bit has been set twice.
	filled      uint64
	filledBy    map[*field]int32
	likelyField uint32 // the one after the field that was filled last

	sawUnknownKey bool // some key has filled no field of the struct

	stored bool    // the copy has been stored since the value opened
	entry  *entry  // for a map, the entry that is being built
	union  *union  // for a struct, the union of which it is a case
	holder address // the interface that holds a copy of that struct
}

// prepare readies a slice, array or map for the children of v.
func (f *frame) prepare(v Value) {
	switch f.plan.shape {
	case asArray:
		f.value().SetZero()
	case asSlice, asBytes:
		*as[sliceHeader](f.address) = f.plan.empty
		if !v.isOpen() {
			f.reserve(v.count())
		}
	case asMap:
		in := f.value()
		if in.IsNil() {
			in.Set(reflect.MakeMapWithSize(f.plan.typ, v.count()))
		}
		f.entry = &entry{in: in, key: reflect.New(f.plan.key.typ).Elem(), elem: reflect.New(f.plan.elem.typ).Elem(), fresh: in.Len() == 0}
	}
}

// reserve makes room in a slice for n more elements.
func (f *frame) reserve(n int) {
	if f.plan.elem.shape == asString { // The commonest kind of slice grows without reflection.
		texts := as[[]string](f.address)
		*texts = append(make([]string, 0, len(*texts)+n), *texts...)
		return
	}
	f.value().Grow(n)
}

// child decodes node i, the next child of a container, or starts to.
func (d *Decoder) child(parent *frame, i int32) error {
	if parent.plan.shape == asStruct {
		return d.member(parent, i)
	}
	elem := parent.plan.elem
	if d.waitsFor(i, elem) {
		return nil
	}
	index, first := int(d.now.tape.nodes[i].index), parent.address
	switch parent.plan.shape {
	case asMap:
		return d.mapEntry(parent.entry, parent.plan, d.now.move(i))
	case asArray:
		if length := parent.plan.typ.Len(); index >= length {
			return invalid(d.now.move(i), fmt.Sprintf("expected at most %d elements", length), nil)
		}
	default:
		// The caller can change the slice between updates, so it is checked each time.
		slice := as[sliceHeader](parent.address)
		if index >= slice.cap {
			parent.reserve(max(2*index, 4) - slice.len)
		}
		slice.len, first = index+1, slice.data
	}
	return d.fill(target{first.plus(uintptr(index) * elem.size), elem}, i)
}

// mapEntry decodes a member into the entry of a map, and stores the entry if the member has closed.
func (d *Decoder) mapEntry(e *entry, of *plan, v Value) error {
	name := v.tape.keyOf(v.at)
	e.pace = paceFor(name)
	e.key.SetZero()
	e.elem.SetZero()
	key := target{pointee(e.key.Addr()), of.key}
	if err := key.setFromText(v, name); err != nil {
		return err
	}
	if of.key.shape != asString && e.fresh && !v.tape.repeats && e.in.MapIndex(e.key).IsValid() {
		return invalid(v, "this key and an earlier one are the same map key", nil)
	}
	err := d.fill(target{pointee(e.elem.Addr()), of.elem}, v.at)
	if err == nil && !d.isOpen(v.at) {
		e.store()
	}
	return err
}

// An entry is the map entry being built.
type entry struct {
	in, key, elem reflect.Value
	fresh         bool // the map had no entries before this value
	pace          pace
}

func (e *entry) store() {
	if e.in.IsNil() { // The caller has cleared it between updates.
		e.in.Set(reflect.MakeMap(e.in.Type()))
	}
	e.in.SetMapIndex(e.key, e.elem)
}

// A pace says when to store a growing value in a map. Each store hashes the key, so under
// a long key most stores are skipped, which keeps the work linear.
type pace struct{ skips, left int32 }

func paceFor(key string) pace { return pace{skips: int32(len(key) / 1024)} }

// due reports whether to store the value this time.
func (p *pace) due() bool {
	if p.left > 0 {
		p.left--
		return false
	}
	p.left = p.skips
	return true
}

// storeChanged stores the open values that the update changed. A change goes up
// through structs and arrays, and stops at a slice or map, which holds its
// children by reference.
func (d *Decoder) storeChanged() {
	i := len(d.stack) - 1
	for ; i >= d.changed; i-- {
		d.store(i)
	}
	for ; i >= 0 && (d.stack[i].plan.shape == asStruct || d.stack[i].plan.shape == asArray); i-- {
		d.store(i)
	}
	d.changed = max(len(d.stack)-1, 0)
}

// store puts the value of frame i in the interface or the map that holds it, if any.
func (d *Decoder) store(i int) {
	f := &d.stack[i]
	if f.stored && f.entry != nil {
		return // A map is a reference, so the stored one is still right.
	}
	f.stored = true
	if f.holder != (address{}) {
		f.holder.reflect(f.union.typ).Set(f.value())
	}
	if i > 0 && d.stack[i-1].entry != nil && d.stack[i-1].entry.pace.due() {
		d.stack[i-1].entry.store()
	}
}

// storeClosed stores the value of frame i for the last time, whatever the pace.
func (d *Decoder) storeClosed(i int) {
	f := &d.stack[i]
	f.stored = false
	if i > 0 && d.stack[i-1].entry != nil {
		d.stack[i-1].entry.pace.left = 0
	}
	d.store(i)
	if f.entry != nil || f.holder != (address{}) {
		d.copies--
	}
}
