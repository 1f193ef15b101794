package partial

import (
	"iter"
	"sort"
)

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

// written yields the nodes of a container's children.
func (v Value) written(yield func(int32) bool) {
	open := v.tape.childToward(v.at, v.open)
	for i := v.at + 1; i < v.nodes && v.tape.nodes[i].parent() == v.at && yield(i) && i != open; {
		i = v.tape.after(i)
	}
}

// children is written, but a key that an object has twice gets its first place and
// its last value.
func (v Value) children(yield func(int32) bool) {
	winners := v.winners()
	for i := range v.written {
		if winners != nil {
			i = v.tape.winner(winners, i)
		}
		if i != none && !yield(i) {
			return
		}
	}
}

func (v Value) count() (n int) {
	for range v.children {
		n++
	}
	return n
}

// winners maps each key to its last member, or is nil if no key can repeat.
func (v Value) winners() map[string]int32 {
	if !v.tape.repeats || v.Kind() != Object {
		return nil
	}
	winners := map[string]int32{}
	for i := range v.written {
		winners[v.tape.keyOf(i)] = i
	}
	return winners
}

// winner returns the member that stands in the place of node i, or none if its key
// has had a place.
func (t *tape) winner(winners map[string]int32, i int32) int32 {
	key := t.keyOf(i)
	i, winners[key] = winners[key], none
	return i
}

// Last returns the newest element or member, in O(depth).
func (v Value) Last() Value { return v.move(v.lastChild()) }

// Len returns the number of elements, in O(depth), or counts the members.
func (v Value) Len() int {
	if v.Kind() == Object {
		return v.count()
	}
	if last := v.lastChild(); last != none {
		return int(v.tape.nodes[last].key) + 1
	}
	return 0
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
