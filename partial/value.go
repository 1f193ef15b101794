package partial

import (
	"encoding/json"
	"iter"
	"sort"
)

// Kind is the JSON type of a [Value].
type Kind uint8

// The kinds of value. The zero Kind is that of an absent one.
const (
	Null Kind = iota + 1
	Bool
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"nothing", "null", "boolean", "number", "string", "array", "object"}[k]
}

func (k Kind) nests() bool { return k >= Array }

// State says how much of a value has arrived.
type State uint8

// The states of a value, in the order that it passes through them.
const (
	Absent State = iota // none of it yet, or none at all
	Open                // it may still grow
	Closed              // the writer has ended it
)

func (s State) String() string { return [...]string{"absent", "open", "closed"}[s] }

// A Value is a JSON value as it stood at one moment. It never changes, costs
// nothing to copy, and may be read by any goroutine while parsing goes on.
//
// The zero Value is absent. Every method works on any Value, so calls can be
// chained: one that does not fit the value's kind returns a zero result.
//
// A Value, and any string taken from it, keeps its document's text in memory.
type Value struct {
	tape *tape
	edge
	at int32 // this value's node
}

// An edge is how far a tape had grown.
type edge struct {
	nodes int32
	open  int32  // the innermost open node, or none
	text  uint32 // where that node's text ended, if it is a string; otherwise 0
}

func (v Value) node() *node { return &v.tape.nodes[v.at] }

func (v Value) move(i int32) Value {
	if i == none {
		return Value{}
	}
	v.at = i
	return v
}

// Kind returns the value's JSON type, or 0 if it is absent.
func (v Value) Kind() Kind {
	if v.tape == nil {
		return 0
	}
	return v.node().kind()
}

// State returns the state of the value at a path below v. That of v itself is
// State("").
func (v Value) State(path string) State {
	switch v = v.Get(path); {
	case v.tape == nil:
		return Absent
	case v.isOpen():
		return Open
	default:
		return Closed
	}
}

func (v Value) isOpen() bool {
	return v.at == v.open || v.at < v.open && v.node().kind().nests() && v.tape.childToward(v.at, v.open) != none
}

// Text returns the content of a string, or as much of it as has arrived.
func (v Value) Text() string {
	if v.Kind() != String {
		return ""
	}
	return v.content()
}

// Number returns a number with the digits that the writer gave it.
func (v Value) Number() json.Number {
	if v.Kind() != Number {
		return ""
	}
	return json.Number(v.content())
}

func (v Value) content() string {
	n := v.node()
	if v.at == v.open {
		return v.tape.text[n.text:v.text]
	}
	return v.tape.text[n.text:n.end]
}

// Bool reports whether the value is true.
func (v Value) Bool() bool { return v.tape != nil && v.node().link&trueBit != 0 }

// lastChild returns the newest child of a container, or none.
func (v Value) lastChild() int32 {
	if !v.Kind().nests() {
		return none
	}
	if v.isOpen() {
		return v.tape.childToward(v.at, v.nodes-1)
	}
	return v.tape.childToward(v.at, int32(v.node().end)-1)
}

// children yields the nodes of a container's children. If an object has a key
// twice, that has its first place and its last value.
func (v Value) children(yield func(int32) bool) {
	last, winners := v.lastChild(), v.winners()
	for i := v.at + 1; i <= last; i = v.tape.after(i) {
		shown := i
		if winners != nil {
			shown, winners[v.tape.keyOf(i)] = winners[v.tape.keyOf(i)], none
		}
		if shown != none && !yield(shown) || i == last {
			return
		}
	}
}

// winners maps each key to its last member, or is nil if no key can repeat.
func (v Value) winners() map[string]int32 {
	if !v.tape.repeats || v.Kind() != Object {
		return nil
	}
	winners := map[string]int32{}
	for i, last := v.at+1, v.lastChild(); i <= last; i = v.tape.after(i) {
		if winners[v.tape.keyOf(i)] = i; i == last {
			break
		}
	}
	return winners
}

// Last returns the newest element or member, in O(depth).
func (v Value) Last() Value { return v.move(v.lastChild()) }

// Len returns the number of elements, in O(depth), or counts the members.
func (v Value) Len() int {
	n := 0
	if v.Kind() == Object {
		for range v.Members() {
			n++
		}
	} else if last := v.lastChild(); last != none {
		n = int(v.tape.nodes[last].key) + 1
	}
	return n
}

// Index returns element i of an array. It searches the tape by halves, having
// tried the newest element first.
func (v Value) Index(i int) Value {
	last := v.lastChild()
	if v.Kind() != Array || last == none || i < 0 || i > int(v.tape.nodes[last].key) {
		return Value{}
	}
	if i == int(v.tape.nodes[last].key) {
		return v.move(last)
	}
	first := v.at + 1
	return v.move(first + int32(sort.Search(int(last-first), func(n int) bool {
		return int(v.tape.nodes[v.tape.childToward(v.at, first+int32(n))].key) >= i
	})))
}

// Member returns the value of a key in an object. It looks through the members
// in order, having tried the newest first.
func (v Value) Member(key string) Value {
	last := v.lastChild()
	if v.Kind() != Object || last == none {
		return Value{}
	}
	if v.tape.keyOf(last) == key {
		return v.move(last)
	}
	found := int32(none)
	for i := v.at + 1; i < last && (found == none || v.tape.repeats); i = v.tape.after(i) {
		if v.tape.keyOf(i) == key {
			found = i
		}
	}
	return v.move(found)
}

// Elements yields the elements of an array.
func (v Value) Elements() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if v.Kind() != Array {
			return
		}
		for i := range v.children {
			if !yield(int(v.tape.nodes[i].key), v.move(i)) {
				return
			}
		}
	}
}

// Members yields the members of an object in the order they were written. If
// duplicate keys were allowed, a key has its first place and its last value.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Kind() != Object {
			return
		}
		for i := range v.children {
			if !yield(v.tape.keyOf(i), v.move(i)) {
				return
			}
		}
	}
}

// Key returns the key under which v stands, or "" if it is not a member.
func (v Value) Key() string {
	if v.Parent().Kind() != Object {
		return ""
	}
	return v.tape.keyOf(v.at)
}

// Parent returns the container that holds v, as it stood at the same moment.
func (v Value) Parent() Value {
	if v.tape == nil {
		return v
	}
	return v.move(v.node().parent())
}

// Root returns the whole document, as it stood at the same moment.
func (v Value) Root() Value { return v.move(0) }
