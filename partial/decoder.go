package partial

import (
	"fmt"
	"reflect"
)

// Decode returns a value, or as much of it as has arrived, as a T that shares
// nothing mutable with it.
//
// A value that does not fit gives an [*InvalidError] with its path. The rules are
// those of encoding/json, except that:
//   - an integer beyond ±2⁵³ goes into an interface as an [encoding/json.Number];
//   - two keys may not reach one field or map key, nor an array be longer than a
//     Go array;
//   - a ",string" field must hold JSON;
//   - UnmarshalJSON gets compact JSON, and counts when promoted to an unnamed struct.
func Decode[T any](v Value) (T, error) {
	var result T
	if v.tape == nil {
		return result, Blame(v, "there is no value to decode", ErrMissing)
	}
	if whole, ok := any(&result).(*Value); ok {
		*whole = v
		return result, nil
	}
	if err := NewDecoder(&result).Update(v); err != nil {
		var zero T
		return zero, err
	}
	return result, nil
}

// A Decoder keeps one Go value in step with a growing JSON value. Each update
// costs only what has arrived since the last.
type Decoder struct {
	root  target
	stack []frame // the values that were open at the last update
	next  int32   // the first node not yet decoded, or none before the first update
	wait  bool    // that node is of no use until it closes
	seen  []int32 // for each field of each open struct, the node that filled it, or 0
	err   error

	room [4]frame
}

// A target is a Go value to fill.
type target struct {
	reflect.Value
	plan *plan
}

// A frame is an open string or container, and the Go value that it fills.
type frame struct {
	target
	node  int32
	guess int // of a struct: the field likely to come next
	seen  int // of a struct: where its part of Decoder.seen starts

	// What cannot be changed in place is built aside, and stored after each change.
	box   reflect.Value // the interface that holds the value
	entry *entry        // of a map
}

// An entry is the map entry being built.
type entry struct {
	key, elem reflect.Value
	fresh     bool // the map had no entries before this value
}

// NewDecoder returns a decoder that fills *dst, as [Decode] would. Like
// encoding/json, it leaves alone the fields that the JSON does not name.
func NewDecoder[T any](dst *T) *Decoder {
	d := &Decoder{root: target{reflect.ValueOf(dst).Elem(), planOf(reflect.TypeFor[T]())}, next: none}
	d.stack = d.room[:0]
	return d
}

// Update brings the Go value up to v, which must be a later snapshot of the
// value last given. After an error, it returns that error again.
//
// Strings, slices, maps and structs grow as they arrive. A type with its own
// unmarshaler, and a []byte, is filled when its value closes.
func (d *Decoder) Update(v Value) error {
	if d.err == nil && v.tape != nil {
		d.err = d.update(v)
	}
	return d.err
}

func (d *Decoder) update(v Value) error {
	if d.next == none {
		d.next = v.at
	}
	if d.next == v.at {
		if d.root.plan.waits && v.isOpen() {
			return nil
		}
		d.wait = false
		if err := d.begin(d.root, v); err != nil {
			return err
		}
	}
	nodes := v.tape.nodes
	for len(d.stack) > 0 {
		top := &d.stack[len(d.stack)-1]
		switch {
		case top.plan.shape == asValue:
			top.Set(reflect.ValueOf(v.move(top.node)))
			if v.move(top.node).isOpen() {
				d.storeOpen()
				return nil
			}
			d.next = v.tape.after(top.node)
		case top.plan.shape == asString:
			top.SetString(v.move(top.node).content())
		case d.next < v.nodes && nodes[d.next].parent() == top.node:
			child := v.move(d.next)
			if d.wait && child.isOpen() {
				return nil
			}
			d.wait = false
			if err := d.child(top, child); err != nil {
				return err
			}
			if d.wait {
				d.storeOpen()
				return nil
			}
			continue
		}
		if top.node == v.open {
			d.storeOpen()
			break
		}
		d.end()
	}
	return nil
}

// child decodes the next child of a container, or starts to.
func (d *Decoder) child(parent *frame, v Value) error {
	if parent.plan.shape == asStruct {
		return d.member(parent, v)
	}
	elem := parent.plan.elem
	if d.wait = elem.waits && v.isOpen(); d.wait {
		return nil
	}
	index := int(v.node().key)
	switch parent.plan.shape {
	case asMap:
		return d.mapEntry(parent, v)
	case asArray:
		if index >= parent.Len() {
			return Blame(v, fmt.Sprintf("expected at most %d elements", parent.Len()), nil)
		}
	default:
		if index == parent.Cap() {
			parent.Grow(max(index, 4))
		}
		parent.SetLen(index + 1)
	}
	return d.begin(target{parent.Index(index), elem}, v)
}

func (d *Decoder) member(parent *frame, v Value) error {
	key := v.tape.keyOf(v.at)
	f := parent.plan.lookup(key, parent.guess)
	if d.wait = (f == nil || f.plan.waits || f.quoted) && v.isOpen(); d.wait {
		return nil
	}
	if f == nil {
		d.next = v.tape.after(v.at)
		return nil
	}
	dst := target{f.in(parent.Value), f.plan}
	if !dst.IsValid() {
		return Blame(v, "the field is behind a nil pointer to an unexported struct", nil)
	}
	earlier := &d.seen[parent.seen+f.order]
	if *earlier != 0 && *earlier != v.at {
		if other := v.tape.keyOf(*earlier); other != key {
			return Blame(v, fmt.Sprintf("the keys %q and %q both fill the field %s", other, key, f.name), nil)
		}
		if dst.CanSet() {
			dst.SetZero() // The parser allowed the repeat, so the last one wins.
		}
	}
	*earlier, parent.guess = v.at, f.order+1
	if f.quoted {
		d.next = v.tape.after(v.at)
		return dst.setQuoted(v)
	}
	return d.begin(dst, v)
}

func (d *Decoder) mapEntry(parent *frame, v Value) error {
	e, depth := parent.entry, len(d.stack)
	e.key.SetZero()
	e.elem.SetZero()
	key := target{e.key, parent.plan.key}
	if err := key.setFromText(v, v.tape.keyOf(v.at)); err != nil {
		return err
	}
	if key.plan.shape != asString && e.fresh && !v.tape.repeats && parent.MapIndex(e.key).IsValid() {
		return Blame(v, "this key and an earlier one are the same map key", nil)
	}
	if err := d.begin(target{e.elem, parent.plan.elem}, v); err != nil {
		return err
	}
	if len(d.stack) == depth {
		d.stack[depth-1].SetMapIndex(e.key, e.elem)
	}
	return nil
}

// begin fills dst from v if that can be done at once, and otherwise opens a frame.
func (d *Decoder) begin(dst target, v Value) error {
	kind := v.node().kind()
	if dst.plan.shape == asPointer || dst.plan.shape == asInterface {
		dst = dst.follow(kind)
	}
	d.next = v.at + 1
	if kind < String || kind == String && v.at != v.open {
		return dst.set(v)
	}

	f := frame{target: dst, node: v.at}
	switch shape := dst.plan.shape; {
	case shape == asStruct && kind == Object:
		f.seen = len(d.seen)
		d.seen = append(d.seen, make([]int32, len(dst.plan.fields))...)
	case shape == asString && kind == String, shape == asValue && v.isOpen():
	case shape == asArray && kind == Array:
		dst.SetZero()
	case (shape == asSlice || shape == asBytes) && kind == Array:
		dst.Set(dst.plan.empty)
		dst.Grow(v.Len())
	case shape == asMap && kind == Object:
		if dst.IsNil() {
			dst.Set(reflect.MakeMap(dst.plan.typ))
		}
		f.entry = &entry{reflect.New(dst.plan.key.typ).Elem(), reflect.New(dst.plan.elem.typ).Elem(), dst.Len() == 0}
	case shape == asInterface && dst.NumMethod() == 0 && v.isOpen():
		err := d.begin(untypedTarget(kind), v)
		d.stack[len(d.stack)-1].box = dst.Value
		return err
	case dst.plan.waits && v.isOpen(): // It was behind an interface.
		d.next, d.wait = v.at, true
		return nil
	case v.isOpen():
		return dst.mismatch(v)
	default:
		d.next = v.tape.after(v.at)
		return dst.set(v)
	}
	d.stack = append(d.stack, f)
	return nil
}

// end closes the innermost frame.
func (d *Decoder) end() {
	top := len(d.stack) - 1
	d.store(top)
	if f := &d.stack[top]; f.plan.shape == asStruct {
		d.seen = d.seen[:f.seen]
	}
	d.stack = d.stack[:top]
}

// store puts the value of frame i where its parent keeps it.
func (d *Decoder) store(i int) {
	if f := &d.stack[i]; f.box.IsValid() {
		f.box.Set(f.Value)
	}
	if i > 0 && d.stack[i-1].entry != nil {
		parent := &d.stack[i-1]
		parent.SetMapIndex(parent.entry.key, parent.entry.elem)
	}
}

func (d *Decoder) storeOpen() {
	for i := len(d.stack) - 1; i >= 0; i-- {
		if f := &d.stack[i]; f.box.IsValid() || i > 0 && d.stack[i-1].entry != nil {
			d.store(i)
		}
	}
}
