package partial

import (
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/jsondrip/jsondrip/internal/engine/bridge"
)

// This file drives decoding. A decoder visits each node of the tape once, in order. A closed
// value is filled at once. An open one gets a frame on the stack, and later updates go on from
// there. Decoding a whole document is the same walk with a single update.
//
// The other decode_ files say how each kind of Go type is filled.

// Decode returns a value, or as much of it as has arrived, as a T that shares
// nothing mutable with it.
//
// Values that do not fit give an [*InvalidError] with their paths. The rules are
// those of encoding/json, except that:
//   - a whole document that has keys must have one that its struct knows, and
//     must not be a JSON Schema, unless the struct knows the key "properties";
//   - an interface type may be a tagged union: see [RegisterUnion];
//   - an integer beyond ±2⁵³ goes into an any as an [encoding/json.Number];
//   - two keys may not reach one field or map key, nor an array be longer than a
//     Go array;
//   - a ",string" field must hold JSON;
//   - a nil embedded pointer to an unexported struct is made, like any other;
//   - UnmarshalJSON gets compact JSON, and counts when promoted to an unnamed struct.
func Decode[T any](v Value) (T, error) {
	return decodeWith[T](&Decoder{}, planOf(reflect.TypeFor[T]()), v)
}

// decodeWith is [Decode] for a caller who has the plan, and wants to look at the decoder afterwards.
func decodeWith[T any](d *Decoder, plan *plan, v Value) (T, error) {
	var result, zero T
	if err := d.decodeOnce(target{addressOf(&result), plan}, v); err != nil {
		return zero, err
	}
	return result, nil
}

// decodeOnce fills dst from a snapshot that will get no updates. Its error names each
// value that does not fit.
func (d *Decoder) decodeOnce(dst target, v Value) error {
	if v.tape == nil {
		return invalid(v, "there is no value to decode", ErrMissing)
	}
	d.root, d.next, d.collectsProblems = dst, none, true
	err := d.Update(v)
	if d.problems != nil && (err == nil || OutcomeOf(err) == Invalid) {
		d.collect(err)
		return d.problems
	}
	return err
}

// A Decoder keeps one Go value in step with a growing JSON value. Each update
// costs only what has arrived since the last.
type Decoder struct {
	root target
	keys bridge.KeyRule
	now  Value // the last snapshot given
	err  error

	next        int32        // the first node not yet decoded, or none before the first update
	waitingWith *plan        // if more of that node must arrive first, the plan that says how much
	stack       []frame      // the values that are open, outermost first
	tree        *untypedTree // fills the innermost open value, if that is untyped

	// A map's element, or a struct in an interface, cannot be changed in place. It
	// is built as a copy, which is stored again after each change.
	copies  int // how many copies are being built
	changed int // the outermost frame that may have changed since the last store

	growing    *string // the Go string for the open string, if its growth changes nothing else
	sharesTape bool    // the result holds a Value, so the tape's nodes must not be reused

	collectsProblems bool          // decoding goes on past a value that does not fit
	problems         *InvalidError // the error of the first such value, with the others' problems added
}

var errNilDestination = errors.New("cannot decode into a nil pointer")

// NewDecoder returns a decoder that fills *dst, as [Decode] would. Like
// encoding/json, it leaves alone the fields that the JSON does not name.
//
// Between updates the caller may read all of *dst, and change any part whose
// value has closed. If it changes a part that is still open, what that part ends
// up holding is not defined, but nothing panics.
func NewDecoder[T any](dst *T) *Decoder {
	if dst == nil {
		return &Decoder{err: errNilDestination}
	}
	d := decoders.Get().(*Decoder)
	d.root, d.next = target{addressOf(dst), planOf(reflect.TypeFor[T]())}, none
	return d
}

// usualDepth is how many frames a new decoder has room for.
const usualDepth = 3

// decoders holds the decoders that this module's other packages have finished with. Each is zero,
// but for the room of its stack.
var decoders = sync.Pool{New: func() any {
	d := new(struct {
		Decoder
		room [usualDepth]frame
	})
	d.stack = d.room[:0]
	return &d.Decoder
}}

// recycle puts the decoder in the pool, unless it has outgrown its room.
func (d *Decoder) recycle() {
	if room := d.stack[:cap(d.stack)]; len(room) == usualDepth {
		clear(room)
		*d = Decoder{stack: room[:0]}
		decoders.Put(d)
	}
}

// Update brings the Go value up to v, which must be a later snapshot of the
// value last given. After an error, it returns that error again.
//
// Strings, slices, maps and structs grow as they arrive, and a union does once its
// tag has closed. A type with its own unmarshaler, and a []byte, is filled when its
// value closes. Under a map key of more than a kilobyte, which is slow to hash, an
// open value lags by a few updates.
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
		if d.tree != nil && len(d.tree.open) > 0 && d.copies == 0 && d.err == nil && d.tree.root != nil {
			d.now = v
			d.tree.growString(v)
			return nil
		}
	}
	if d.err != nil || v.tape == nil {
		return d.err
	}
	d.now, d.growing = v, nil
	if err := d.catchUp(); err != nil {
		d.err = err
		return err
	}
	if d.copies > 0 {
		d.storeChanged()
	}
	return nil
}

// catchUp decodes the nodes that d.now has added, and ends the frames that it has closed.
func (d *Decoder) catchUp() error {
	if d.waitingWith != nil {
		if d.waitsFor(d.next, d.waitingWith) {
			return nil
		}
		d.waitingWith = nil
	}
	if d.next == none || d.next == d.now.at {
		if d.waitsFor(d.now.at, d.root.plan) {
			return nil
		}
		if err := d.fill(d.root, d.now.at); err != nil {
			return err
		}
	}
	for t := d.now.tape; len(d.stack) > 0; {
		top := &d.stack[len(d.stack)-1]
		switch shape := top.plan.shape; {
		case shape == asString:
			text := as[string](top.address)
			*text = d.now.move(top.node).content()
			if top.node == d.now.open && d.copies == 0 {
				d.growing = text
			}
		case shape == asInterface || shape == asUntypedMap:
			if err := d.growTree(top); err != nil || len(d.tree.open) > 0 {
				return err
			}
		case shape == asValue:
			*as[Value](top.address) = d.now.move(top.node)
			if d.isOpen(top.node) {
				return nil
			}
			d.next = t.after(top.node)
		case d.hasChildOf(top.node):
			if err := d.child(top, d.next); err != nil || d.waitingWith != nil {
				return err
			}
			continue
		}
		if top.node == d.now.open {
			break
		}
		if err := d.pop(); err != nil {
			return err
		}
	}
	return nil
}

// hasChildOf reports whether the next node has arrived, and is a child of this one.
func (d *Decoder) hasChildOf(parent int32) bool {
	return d.next < d.now.nodes && d.now.tape.nodes[d.next].parent() == parent
}

func (d *Decoder) isOpen(i int32) bool { return i <= d.now.open && d.now.tape.contains(i, d.now.open) }

// waitsFor pauses the decoder at node i if the plan cannot start on it yet, and reports
// whether it did.
func (d *Decoder) waitsFor(i int32, p *plan) bool { return p.waits && d.pause(i, p) }

// pause is the rare part of waitsFor, kept apart so that the compiler inlines the rest.
func (d *Decoder) pause(i int32, p *plan) bool {
	if !d.isOpen(i) || p.union != nil && p.union.canStart(d.now.move(i)) {
		return false
	}
	d.next, d.waitingWith = i, p
	return true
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
	switch shape := dst.plan.shape; {
	case kind == String && shape == asString && !open:
		*as[string](dst.address) = t.text[n.text:n.end]
		return nil
	case kind == Number && shape.isNumeric():
		return dst.setNumber(d.now.move(i), t.text[n.text:n.end])
	case kind == dst.plan.opens && !open:
		return d.fillClosed(dst, i, nil)
	case kind == Object && shape == asUnion:
		return d.fillUnion(dst, i)
	case !open:
		d.next, d.sharesTape = t.after(i), d.sharesTape || shape == asValue
		return dst.set(d.now.move(i))
	case kind == dst.plan.opens || shape == asValue || dst.plan.takesUntyped(kind):
		d.push(dst, i)
		return nil
	case d.waitsFor(i, dst.plan): // An interface held a pointer to a type that must wait.
		return nil
	}
	return dst.mismatch(d.now.move(i))
}

// fillClosed fills a struct, slice, array or map from a closed container. If the struct is
// a case of a union, that is given too.
func (d *Decoder) fillClosed(dst target, i int32, caseOf *union) error {
	var f frame // A composite literal would be built and then copied, which is measurably slower.
	f.target, f.node, f.union = dst, i, caseOf
	end := int32(d.now.tape.nodes[i].end)
	if dst.plan.shape == asStruct {
		for d.next < end {
			at := d.next
			if err := d.member(&f, at); err != nil && !d.skipInvalid(at, err) {
				return err
			}
		}
		return d.checkKeys(&f)
	}
	f.prepare(d.now.move(i))
	for d.next < end {
		at := d.next
		if err := d.child(&f, at); err != nil && !d.skipInvalid(at, err) {
			return err
		}
	}
	return nil
}

// push gives an open value a frame.
func (d *Decoder) push(dst target, i int32) {
	d.stack = append(d.stack, frame{})
	f := &d.stack[len(d.stack)-1]
	f.target, f.node = dst, i
	switch dst.plan.shape {
	case asString, asStruct, asValue:
	case asInterface, asUntypedMap:
		d.startTree(f)
	default:
		f.prepare(d.now.move(i))
		if f.entry != nil {
			d.copies++
		}
	}
}

// pop ends the innermost open value, which has closed.
func (d *Decoder) pop() error {
	top := len(d.stack) - 1
	f := &d.stack[top]
	if d.copies > 0 {
		d.storeClosed(top)
	}
	d.stack, d.changed = d.stack[:top], max(min(d.changed, top-1), 0)
	if f.union != nil {
		if err := f.union.checkRepeats(d.now.move(f.node)); err != nil {
			return err
		}
	}
	return d.checkKeys(f)
}

// maxProblems is how many values that do not fit a Go type one error names.
const maxProblems = 100

// skipInvalid notes that the closed node i does not fit, and moves past it. It reports
// false if the decoder must stop at the error instead.
func (d *Decoder) skipInvalid(i int32, err error) bool {
	if !d.collectsProblems || !d.collect(err) {
		return false
	}
	d.next = d.now.tape.after(i)
	return true
}

// collect adds an error's problems to d.problems, and reports whether it did.
func (d *Decoder) collect(err error) bool {
	invalid, ok := errors.AsType[*InvalidError](err)
	switch {
	case !ok || d.problems != nil && len(d.problems.Problems) >= maxProblems:
		return false
	case d.problems == nil:
		d.problems = &InvalidError{Problems: slices.Clone(invalid.Problems), Excerpt: invalid.Excerpt, Err: invalid.Err}
	default:
		d.problems.Problems = append(d.problems.Problems, invalid.Problems...)
	}
	return true
}
