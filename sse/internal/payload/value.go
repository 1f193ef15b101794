package payload

import (
	"strconv"

	"github.com/jsondrip/jsondrip/lexer"
)

// A Value is a place in a payload, valid until the next payload. The zero value
// is absent. Asking a value for what it does not have gives an absent or zero
// answer, so lookups chain.
type Value struct {
	p *Index
	i int32
}

func (v Value) kind() lexer.Kind {
	if v.p == nil {
		return 0
	}
	return v.p.nodes[v.i].kind
}

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v.kind() == lexer.ObjectStart }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v.kind() == lexer.ArrayStart }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.kind() == lexer.String }

// IsNumber reports whether v is a number.
func (v Value) IsNumber() bool { return v.kind() == lexer.Number }

// IsTrue reports whether v is true.
func (v Value) IsTrue() bool { return v.kind() == lexer.True }

// IsBool reports whether v is true or false.
func (v Value) IsBool() bool { return v.IsTrue() || v.kind() == lexer.False }

// Exists reports whether v is there at all, even as null.
func (v Value) Exists() bool { return v.p != nil }

// Given reports whether v is neither absent nor null.
func (v Value) Given() bool { return v.p != nil && v.kind() != lexer.Null }

// lookAt returns the node of a value, and notes how much of it is about to be read. Every method
// whose answer depends on more than a value's key and kind must get its node here, or a [Pattern]
// would have a hole for a value that matters.
func (v Value) lookAt(how look) *node {
	n := &v.p.nodes[v.i]
	n.looked = max(n.looked, how)
	return n
}

// Filled reports whether v is a string, object or array with something in it.
func (v Value) Filled() bool {
	if v.p == nil {
		return false
	}
	n := v.lookAt(atSize)
	return n.end > v.i+1 || n.opaque || n.kind == lexer.String && n.content.to > n.content.from
}

// Or returns v if it is filled, and otherwise other.
func (v Value) Or(other Value) Value {
	if v.Filled() {
		return v
	}
	return other
}

// Get returns an object's member.
func (v Value) Get(key string) Value {
	if v.p == nil {
		return Value{}
	}
	nodes := v.p.nodes[:v.p.nodes[v.i].end]
	for i := v.i + 1; int(i) < len(nodes); i = nodes[i].end {
		if nodes[i].key == key {
			return Value{v.p, i}
		}
	}
	return Value{}
}

// Source returns the whole payload that v is in, for an error to quote.
func (v Value) Source() string { return v.p.text }

// Key returns the name of a member.
func (v Value) Key() string { return v.p.nodes[v.i].key }

// Each yields an array's elements or an object's members.
func (v Value) Each(yield func(Value) bool) {
	if v.p == nil {
		return
	}
	for i, end := v.i+1, v.p.nodes[v.i].end; i < end && yield(Value{v.p, i}); {
		i = v.p.nodes[i].end
	}
}

// Members yields an object's members, and nothing for any other value.
func (v Value) Members(yield func(Value) bool) {
	if v.IsObject() {
		v.Each(yield)
	}
}

// First returns an array's first element, or an object's first member.
func (v Value) First() Value {
	for element := range v.Each {
		return element
	}
	return Value{}
}

// Text returns a string's content, nothing for null, and the JSON of any other
// value. The result may share the payload's memory; clone what is kept.
func (v Value) Text() string { return v.text(atContent) }

// TextToSend is [Value.Text] for a caller that hands the text on, and would do the same
// with any other text that is not empty.
func (v Value) TextToSend() string {
	if v.IsString() {
		return v.text(atSize)
	}
	return v.Text()
}

func (v Value) text(how look) string {
	switch v.kind() {
	case 0, lexer.Null:
		return ""
	case lexer.True, lexer.False:
		return strconv.FormatBool(v.IsTrue())
	}
	n := v.lookAt(how)
	if n.escaped {
		return string(v.p.decoded[n.content.from:n.content.to])
	}
	return v.p.text[n.content.from:n.content.to]
}

// JSON returns a value as it was written, or "" if it is absent.
func (v Value) JSON() string {
	switch v.kind() {
	case lexer.Null:
		return "null"
	case lexer.String:
		return `"` + v.Written() + `"`
	}
	return v.Text()
}

// Written returns a string's content as it was written, escapes and all.
func (v Value) Written() string {
	text := v.p.text[v.lookAt(atContent).at:]
	return text[:ClosingQuote(text, '"')]
}

// ClosingQuote returns the index of the first quote that is not escaped, or the
// length of the text.
func ClosingQuote[Text string | []byte](text Text, quote byte) int {
	i := 0
	for ; i < len(text) && text[i] != quote; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return min(i, len(text))
}

// Int returns a whole number, or 0.
func (v Value) Int() int {
	if !v.Given() {
		return 0
	}
	n, _ := strconv.Atoi(v.Text())
	return n
}

// String returns a value that is this string.
func String(text string) Value {
	return Value{p: &Index{text: text, nodes: []node{{kind: lexer.String, content: span{0, int32(len(text))}, end: 1}}}}
}
