package partial

import (
	"encoding/json"
	"strconv"

	"github.com/jsondrip/jsondrip/internal/display"
)

// AppendJSON appends the value as compact, valid JSON: whatever is open is
// shown closed, and an absent value as null. Characters that could control a
// terminal are escaped.
func (v Value) AppendJSON(dst []byte) []byte {
	switch v.Kind() {
	case Object:
		dst = append(dst, '{')
		start := len(dst)
		for key, member := range v.Members() {
			if len(dst) > start {
				dst = append(dst, ',')
			}
			dst = member.AppendJSON(append(display.AppendJSON(dst, key), ':'))
		}
		return append(dst, '}')
	case Array:
		dst = append(dst, '[')
		for i, element := range v.Elements() {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = element.AppendJSON(dst)
		}
		return append(dst, ']')
	case String:
		return display.AppendJSON(dst, v.content())
	case Number:
		return append(dst, v.content()...)
	case Bool:
		return strconv.AppendBool(dst, v.Bool())
	default:
		return append(dst, "null"...)
	}
}

// MarshalJSON returns what [Value.AppendJSON] appends.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil), nil }

// String returns the value as JSON. For the content of a string, use [Value.Text].
func (v Value) String() string { return string(v.AppendJSON(nil)) }

// Untyped returns the value as nil, bool, [json.Number], string, []any or
// map[string]any.
func (v Value) Untyped() any {
	return v.untyped(func(number Value) any { return json.Number(number.content()) })
}

func (v Value) untyped(number func(Value) any) any {
	switch v.Kind() {
	case Object:
		members := map[string]any{}
		for i := range v.children {
			members[v.tape.keyOf(i)] = v.move(i).untyped(number)
		}
		return members
	case Array:
		elements := make([]any, 0, v.Len())
		for i := range v.children {
			elements = append(elements, v.move(i).untyped(number))
		}
		return elements
	case String:
		return v.content()
	case Number:
		return number(v)
	case Bool:
		return v.Bool()
	default:
		return nil
	}
}

// Equal reports whether two values hold the same JSON, whatever the order of
// their keys. Numbers must have the same digits.
func (v Value) Equal(w Value) bool {
	switch kind := v.Kind(); {
	case kind != w.Kind():
		return false
	case kind == Object:
		members := map[string]Value{}
		for key, member := range w.Members() {
			members[key] = member
		}
		for key, member := range v.Members() {
			if !member.Equal(members[key]) {
				return false
			}
			delete(members, key)
		}
		return len(members) == 0
	case kind == Array:
		if v.Len() != w.Len() {
			return false
		}
		other := w.at
		for i, element := range v.Elements() {
			if i == 0 {
				other++
			} else {
				other = w.tape.after(other)
			}
			if !element.Equal(w.move(other)) {
				return false
			}
		}
		return true
	default:
		return v.Text() == w.Text() && v.Number() == w.Number() && v.Bool() == w.Bool()
	}
}
