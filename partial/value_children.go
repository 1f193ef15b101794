package partial

import (
	"iter"
	"sort"
)

// This file finds the children of a container. The end of an open node is not written yet, so
// each step past a child asks first whether this snapshot sees the child as open.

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

// after returns the node that follows node i and its descendants.
func (v Value) after(i int32) int32 {
	if v.move(i).isOpen() {
		return v.nodes
	}
	return v.tape.after(i)
}

// allChildren yields the nodes of a container's children, repeated keys included.
func (v Value) allChildren(yield func(int32) bool) {
	open := v.tape.childToward(v.at, v.open)
	for i := v.at + 1; i < v.nodes && v.tape.nodes[i].parent() == v.at; i = v.tape.after(i) {
		if !yield(i) || i == open {
			return
		}
	}
}

// children yields the nodes of a container's children. A key that an object has
// twice gets its first place and its last value.
func (v Value) children(yield func(int32) bool) {
	winners := v.winners()
	for i := range v.allChildren {
		if winners != nil {
			i = v.tape.winner(winners, i)
		}
		if i != none && !yield(i) {
			return
		}
	}
}

// count returns what Len does, in time that grows with the children and not with
// their depth. That is the cheaper way for a walk that visits every container.
func (v Value) count() int {
	t := v.tape
	if v.isOpen() {
		return v.Len()
	}
	n := 0
	for i, end := v.at+1, int32(v.node().end); i < end; i = t.after(i) {
		n = int(t.nodes[i].index) + 1
	}
	return n
}

// winners maps each key of an object to its last member, which wins where keys repeat. It
// is nil if the document repeats no key.
func (v Value) winners() map[string]int32 {
	if !v.tape.repeats || v.Kind() != Object {
		return nil
	}
	winners := map[string]int32{}
	for i := range v.allChildren {
		winners[v.tape.keyOf(i)] = i
	}
	return winners
}

// winner returns the member to show in the place of node i: the last with its key. It
// returns none if that key has been shown already.
func (t *tape) winner(winners map[string]int32, i int32) int32 {
	key := t.keyOf(i)
	i, winners[key] = winners[key], none
	return i
}

// Last returns the newest element or member, in O(depth).
func (v Value) Last() Value { return v.move(v.lastChild()) }

// Len returns the number of elements or members, in O(depth).
func (v Value) Len() int {
	if last := v.lastChild(); last != none {
		return int(v.tape.nodes[last].index) + 1
	}
	return 0
}

// Index returns element i of an array. It searches the tape by halves, having
// tried the newest element first.
func (v Value) Index(i int) Value {
	last := v.lastChild()
	if v.Kind() != Array || last == none || i < 0 || i > int(v.tape.nodes[last].index) {
		return Value{}
	}
	if i == int(v.tape.nodes[last].index) {
		return v.move(last)
	}
	first := v.at + 1
	return v.move(first + int32(sort.Search(int(last-first), func(n int) bool {
		return int(v.tape.nodes[v.tape.childToward(v.at, first+int32(n))].index) >= i
	})))
}

// Member returns the value of a key in an object. Its cost does not grow with the
// object, unless the key is there and the document repeats some key.
func (v Value) Member(key string) Value {
	last := v.lastChild()
	if v.Kind() != Object || last == none {
		return Value{}
	}
	t := v.tape
	if t.keyOf(last) == key {
		return v.move(last)
	}
	found := v.firstWithKey(key, last)
	for i := found; t.repeats && i != none && i < last; i = t.after(i) {
		if t.keyOf(i) == key {
			found = i
		}
	}
	return v.move(found)
}

// firstWithKey returns the first member before last that has a key, or none.
func (v Value) firstWithKey(key string, last int32) int32 {
	t := v.tape
	passed := 0
	for i := v.at + 1; i < last; i = t.after(i) {
		if t.keyOf(i) == key {
			return i
		}
		passed++
		if passed == wideObject || t.nodes[last].index >= wideObject {
			member, _ := v.probe(hashKey(v.at, key), key)
			return member
		}
	}
	return none
}

// Elements yields the elements of an array.
func (v Value) Elements() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if v.Kind() != Array {
			return
		}
		for i := range v.children {
			if !yield(int(v.tape.nodes[i].index), v.move(i)) {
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
