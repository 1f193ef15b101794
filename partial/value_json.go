package partial

import (
	"maps"
	"strconv"

	"github.com/jsondrip/jsondrip/internal/display"
)

// AppendJSON appends the value as compact, valid JSON: whatever is open is
// shown closed, and an absent value as null. Characters that could control a
// terminal are escaped.
func (v Value) AppendJSON(dst []byte) []byte {
	if v.tape == nil {
		return append(dst, "null"...)
	}
	dst, _ = v.appendNode(dst, v.at)
	return dst
}

// appendNode appends one node with its descendants, and returns the node after those.
func (v *Value) appendNode(dst []byte, at int32) (_ []byte, next int32) {
	t := v.tape
	n, next := &t.nodes[at], at+1
	switch n.kind() {
	case String:
		return display.AppendJSON(dst, v.move(at).content()), next
	case Number:
		return append(dst, t.text[n.text:n.end]...), next
	case Bool:
		return strconv.AppendBool(dst, n.link&trueBit != 0), next
	case Null:
		return append(dst, "null"...), next
	}

	object, brackets := n.kind() == Object, "[]"
	var winners map[string]int32
	if object {
		brackets = "{}"
		if t.repeats {
			winners = v.move(at).winners()
		}
	}
	dst = append(dst, brackets[0])
	for first := next; next < v.nodes && t.nodes[next].parent() == at; {
		child, after := next, int32(none)
		if winners != nil {
			child, after = t.winner(winners, next), v.after(next)
			if child == none {
				next = after
				continue
			}
		}
		if next > first {
			dst = append(dst, ',')
		}
		if object {
			dst = append(display.AppendJSON(dst, t.keyOf(child)), ':')
		}
		dst, next = v.appendNode(dst, child)
		if after != none {
			next = after
		}
	}
	return append(dst, brackets[1]), next
}

// json returns the value as JSON, in a buffer that is likely to be large enough.
func (v Value) json() []byte {
	size := 0
	if last := v.Last(); last.tape != nil {
		size = int(last.node().text-v.node().text) + int(last.at-v.at)*len(`"":"",`)
	}
	return v.AppendJSON(make([]byte, 0, size+size/8+64))
}

// MarshalJSON returns what [Value.AppendJSON] appends.
func (v Value) MarshalJSON() ([]byte, error) { return v.json(), nil }

// String returns the value as JSON. For the content of a string, use [Value.Text].
func (v Value) String() string { return frozen(v.json()) }

// Equal reports whether two values hold the same JSON, whatever the order of
// their keys. Numbers must have the same digits.
func (v Value) Equal(w Value) bool { return equal(v, w, func(a, b string) bool { return a == b }) }

// equal compares two values, and leaves their numbers to sameNumber.
func equal(v, w Value, sameNumber func(a, b string) bool) bool {
	switch kind := v.Kind(); {
	case kind != w.Kind():
		return false
	case kind == Object:
		members := maps.Collect(w.Members())
		for key, member := range v.Members() {
			if !equal(member, members[key], sameNumber) {
				return false
			}
			delete(members, key)
		}
		return len(members) == 0
	case kind == Array:
		if v.count() != w.count() {
			return false
		}
		other := w.at + 1
		for _, element := range v.Elements() {
			if !equal(element, w.move(other), sameNumber) {
				return false
			}
			other = w.after(other)
		}
		return true
	case kind == Number:
		return sameNumber(v.content(), w.content())
	default:
		return v.Text() == w.Text() && v.Bool() == w.Bool()
	}
}
