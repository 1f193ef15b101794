package partial

import "reflect"

// Decode returns a value, or as much of it as has arrived, as a T that shares
// nothing mutable with it.
//
// A value that does not fit gives an [*InvalidError] with its path. The rules are
// those of encoding/json, except that:
//   - an integer beyond ±2⁵³ goes into an interface as an [encoding/json.Number];
//   - two keys may not reach one field or map key, nor an array be longer than a
//     Go array;
//   - a ",string" field must hold JSON;
//   - a nil embedded pointer to an unexported struct is made, like any other;
//   - UnmarshalJSON gets compact JSON, and counts when promoted to an unnamed struct.
func Decode[T any](v Value) (T, error) {
	if v.tape == nil {
		var zero T
		return zero, Blame(v, "there is no value to decode", ErrMissing)
	}
	return decodeWith[T](&Decoder{}, planOf(reflect.TypeFor[T]()), v)
}

func decodeWith[T any](d *Decoder, plan *plan, v Value) (T, error) {
	var result T
	d.root, d.next = target{addressOf(&result), plan}, none
	if err := d.Update(v); err != nil {
		var zero T
		return zero, err
	}
	return result, nil
}

// A Decoder keeps one Go value in step with a growing JSON value. Each update
// costs only what has arrived since the last.
type Decoder struct {
	root target
	now  Value // the last snapshot given
	err  error

	growing    *string // the open string, if setting it is all that its growth needs
	sharesTape bool    // a Value was stored

	stack   []frame // the values that are open in it
	aside   int     // how many of them are built aside
	changed int     // the outermost of them that may have changed since they were stored
	next    int32   // the first node not yet decoded, or none before the first update
	wait    bool    // that node is of no use until it closes
}

// NewDecoder returns a decoder that fills *dst, as [Decode] would. Like
// encoding/json, it leaves alone the fields that the JSON does not name.
func NewDecoder[T any](dst *T) *Decoder {
	d := new(struct {
		Decoder
		room [3]frame
	})
	d.root, d.next, d.stack = targetOf(dst), none, d.room[:0]
	return &d.Decoder
}

// Update brings the Go value up to v, which must be a later snapshot of the
// value last given. After an error, it returns that error again.
//
// Strings, slices, maps and structs grow as they arrive. A type with its own
// unmarshaler, and a []byte, is filled when its value closes. Under a map key of
// more than a kilobyte, which is slow to hash, an open value lags by a few updates.
func (d *Decoder) Update(v Value) error {
	// Most tokens add no value: they are part of a key, or lengthen a string.
	if v.nodes == d.now.nodes && v.open == d.now.open {
		if v.text == d.now.text {
			return d.err
		}
		if d.growing != nil {
			*d.growing = v.tape.text[v.tape.nodes[v.open].text:v.text]
			return nil
		}
	}
	if d.err != nil || v.tape == nil {
		return d.err
	}
	d.now, d.growing = v, nil
	if d.err = d.catchUp(); d.aside > 0 && d.err == nil {
		d.storeChanged()
	}
	return d.err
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

func (d *Decoder) catchUp() error {
	if d.next == none || d.next == d.now.at {
		d.next, d.wait = d.now.at, false
		if !d.waitsFor(d.now.at, d.root.plan.waits) {
			if err := d.fill(d.root, d.now.at); err != nil {
				return err
			}
		}
	}
	for t := d.now.tape; len(d.stack) > 0; {
		top := &d.stack[len(d.stack)-1]
		switch {
		case top.plan.shape == asValue:
			if *as[Value](top.address) = d.now.move(top.node); d.isOpen(top.node) {
				return nil
			}
			d.next = t.after(top.node)
		case top.plan.shape == asString:
			text := as[string](top.address)
			if *text = d.now.move(top.node).content(); top.node == d.now.open && d.aside == 0 {
				d.growing = text
			}
		case d.next < d.now.nodes && t.nodes[d.next].parent() == top.node:
			if d.waitsFor(d.next, d.wait) {
				return nil
			}
			d.wait = false
			if err := d.child(top, d.next); err != nil || d.wait {
				return err
			}
			continue
		}
		if top.node == d.now.open {
			break
		}
		d.pop()
	}
	return nil
}

func (d *Decoder) isOpen(i int32) bool { return i <= d.now.open && d.now.move(i).isOpen() }

// waitsFor pauses the decoder at node i, if that must be whole and is not.
func (d *Decoder) waitsFor(i int32, whole bool) bool {
	if whole && d.isOpen(i) {
		d.next, d.wait = i, true
		return true
	}
	return false
}

// fill decodes node i into dst. A closed value is done at once, and an open one
// gets a frame on the stack.
func (d *Decoder) fill(dst target, i int32) error {
	t := d.now.tape
	n := &t.nodes[i]
	kind, open := n.kind(), d.isOpen(i)
	if dst.plan.shape == asPointer || dst.plan.shape == asInterface {
		dst = dst.follow(kind)
	}
	d.next = i + 1
	shape := dst.plan.shape
	d.sharesTape = d.sharesTape || shape == asValue
	switch {
	case kind == String && shape == asString && !open:
		*as[string](dst.address) = t.text[n.text:n.end]
		return nil
	case kind == dst.plan.opens || open && shape == asValue:
		return d.enter(dst, i, open)
	case !open:
		d.next = t.after(i)
		return dst.set(d.now.move(i))
	case d.waitsFor(i, dst.plan.waits): // It was behind an interface.
		return nil
	case shape == asInterface && dst.plan.typ.NumMethod() == 0:
		err := d.enter(untypedTarget(kind), i, open)
		d.stack[len(d.stack)-1].box = as[any](dst.address)
		d.aside++
		return err
	}
	return dst.mismatch(d.now.move(i))
}

// enter starts on a value that is filled piece by piece.
func (d *Decoder) enter(dst target, i int32, open bool) (err error) {
	var closed frame
	f := &closed
	if open {
		d.stack = append(d.stack, frame{})
		f = &d.stack[len(d.stack)-1]
	}
	if f.target, f.node = dst, i; dst.plan.opens != String && dst.plan.shape != asStruct {
		f.prepare(d.now.move(i))
	}
	if open {
		if f.entry != nil {
			d.aside++
		}
		return nil
	}
	for end := int32(d.now.tape.nodes[i].end); d.next < end && err == nil; {
		if dst.plan.shape == asStruct {
			err = d.member(f, d.next)
		} else {
			err = d.child(f, d.next)
		}
	}
	return err
}

// pop ends the innermost open value.
func (d *Decoder) pop() {
	top := len(d.stack) - 1
	if f := &d.stack[top]; d.aside > 0 {
		if f.stored = false; top > 0 && d.stack[top-1].entry != nil {
			d.stack[top-1].entry.toSkip = 0
		}
		if d.store(top); f.box != nil {
			d.aside--
		}
		if f.entry != nil {
			d.aside--
		}
	}
	d.stack, d.changed = d.stack[:top], max(min(d.changed, top-1), 0)
}

// store puts the value of frame i where its parent keeps it.
func (d *Decoder) store(i int) {
	f := &d.stack[i]
	if f.stored && f.entry != nil {
		return // A map stays the same map.
	}
	if f.stored = true; f.box != nil {
		*f.box = f.value().Interface()
	}
	if i > 0 && d.stack[i-1].entry != nil {
		d.stack[i-1].entry.storeSoon()
	}
}
