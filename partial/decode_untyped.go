package partial

import "encoding/json"

// This file fills an any or a map[string]any. Their Go types are known, so it needs neither
// plans nor reflection, and is several times as fast for that. An untypedReader converts a
// closed value, and an untypedTree grows an open one.

// Untyped returns the value as nil, bool, [json.Number], string, []any or
// map[string]any.
func (v Value) Untyped() any {
	if v.tape == nil {
		return nil
	}
	r := untypedReader{now: v, keepDigits: true}
	value, _ := r.read(v.at)
	return value
}

// An untypedReader turns nodes into the Go values that stand for them in an any.
type untypedReader struct {
	now        Value
	keepDigits bool  // every number becomes a json.Number
	err        error // the error of the first number that did not fit
}

// read returns the value of node i, and the node after its descendants.
func (r *untypedReader) read(i int32) (value any, next int32) {
	switch v := r.now.move(i); v.node().kind() {
	case Object:
		members := make(map[string]any, v.count())
		return members, r.readMembers(members, i)
	case Array:
		elements := make([]any, v.count())
		next = i + 1
		for n := range elements {
			elements[n], next = r.read(next)
		}
		return elements, next
	case String:
		return v.content(), i + 1
	case Number:
		return r.number(v), i + 1
	case Bool:
		return v.Bool(), i + 1
	default:
		return nil, i + 1
	}
}

// readMembers adds the members of an object to a map, and returns the node after them.
func (r *untypedReader) readMembers(members map[string]any, object int32) (next int32) {
	t := r.now.tape
	for next = object + 1; next < r.now.nodes && t.nodes[next].parent() == object; {
		key := t.keyOf(next)
		members[key], next = r.read(next)
	}
	return next
}

// number returns a float64, unless v is an integer that a float64 would change.
func (r *untypedReader) number(v Value) any {
	text := v.content()
	if r.keepDigits || isHugeInteger(text) {
		return json.Number(text)
	}
	n, err := parseFloat(v, text, 64)
	if r.err == nil {
		r.err = err
	}
	return n
}

// setUntyped fills an any from a closed value, or adds a closed object's members
// to a map[string]any.
func (t target) setUntyped(v Value) error {
	r := untypedReader{now: v}
	if t.plan.shape == asUntypedMap {
		r.readMembers(t.untypedMap(v.count()), v.at)
	} else {
		*as[any](t.address), _ = r.read(v.at)
	}
	return r.err
}

// untypedMap returns the map[string]any that is the target, having made it if need be.
func (t target) untypedMap(size int) map[string]any {
	members := as[map[string]any](t.address)
	if *members == nil {
		*members = make(map[string]any, size)
	}
	return *members
}

// An untypedTree grows an any or a map[string]any while its value is open.
type untypedTree struct {
	root *any         // nil if the target is a map
	open []treeLevel  // outermost first
	room [4]treeLevel // the first room of open, which saves an allocation
}

// A treeLevel is one open string or container.
type treeLevel struct {
	node     int32
	kind     Kind
	members  map[string]any
	elements []any
	key      string // its key, if it is a member
	pace     pace
	stored   int // the length of a string when it was last stored

	// lastSize is the length of the child that closed last. Siblings tend to be
	// alike, so the next one starts with that much room.
	lastSize int
}

// startTree starts on the open value of a frame that is untyped.
func (d *Decoder) startTree(f *frame) {
	if d.tree == nil {
		d.tree = new(untypedTree)
		d.tree.open = d.tree.room[:0]
	}
	t := d.tree
	if f.plan.shape == asUntypedMap {
		t.root, t.open = nil, append(t.open, treeLevel{node: f.node, kind: Object})
		return
	}
	t.root = as[any](f.address)
	t.put(0, t.push(f.node, d.now.tape.nodes[f.node].kind(), "", 0))
}

// growTree brings the untyped value of a frame up to date. Once that has closed,
// the tree has no open level.
func (d *Decoder) growTree(f *frame) error {
	t := d.tree
	if t.root == nil {
		t.open[0].members = f.untypedMap(0) // The caller may have replaced it.
	}
	for len(t.open) > 0 {
		depth := len(t.open) - 1
		top := &t.open[depth]
		switch {
		case d.hasChildOf(top.node):
			if err := d.addToTree(depth); err != nil {
				return err
			}
			continue
		case top.kind == String:
			t.growString(d.now)
		case top.kind == Array && top.node != d.now.open && top.pace.skips > 0:
			t.put(depth, top.elements)
		}
		if top.node == d.now.open {
			break
		}
		if depth > 0 && top.kind != String {
			t.open[depth-1].lastSize = len(top.members) + len(top.elements)
		}
		t.open = t.open[:depth]
	}
	return nil
}

// growString stores what a snapshot has of the innermost open value, which is a string.
func (t *untypedTree) growString(now Value) {
	depth := len(t.open) - 1
	top := &t.open[depth]
	text := now.move(top.node).content()
	if len(text) > top.stored && (top.node != now.open || top.pace.due()) {
		top.stored = len(text)
		t.put(depth, text)
	}
}

// addToTree adds the next node to the container at a depth, which is the innermost.
func (d *Decoder) addToTree(depth int) error {
	t, i := d.tree, d.next
	var key string
	if t.open[depth].kind == Object {
		key = d.now.tape.keyOf(i)
	}
	var value any
	if d.isOpen(i) {
		kind := d.now.tape.nodes[i].kind()
		value, d.next = t.push(i, kind, key, t.open[depth].lastSize), i+1
	} else {
		r := untypedReader{now: d.now}
		value, d.next = r.read(i)
		if r.err != nil {
			return r.err
		}
	}
	parent := &t.open[depth]
	if parent.kind == Object {
		parent.members[key] = value
		return nil
	}
	parent.elements = append(parent.elements, value)
	if parent.pace.due() {
		t.put(depth, parent.elements) // An any holds the slice's length, so it needs the longer one.
	}
	return nil
}

// push adds a level for an open node, and returns its value, which is still empty.
func (t *untypedTree) push(node int32, kind Kind, key string, size int) any {
	t.open = append(t.open, treeLevel{})
	level := &t.open[len(t.open)-1]
	level.node, level.kind, level.key, level.pace = node, kind, key, paceFor(key)
	switch kind {
	case Object:
		level.members = make(map[string]any, size)
		return level.members
	case Array:
		level.elements = make([]any, 0, max(size, 4))
		return noElements
	default:
		return ""
	}
}

// noElements is the value of every array that has just opened. It can be shared, since it has no room to write to.
var noElements any = []any{}

// put stores the value of the level at a depth in the container that holds it.
func (t *untypedTree) put(depth int, value any) {
	if depth == 0 {
		*t.root = value
		return
	}
	if parent := &t.open[depth-1]; parent.kind == Object {
		parent.members[t.open[depth].key] = value
	} else {
		parent.elements[len(parent.elements)-1] = value
	}
}
