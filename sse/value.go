package sse

import (
	"strconv"

	"github.com/jsondrip/jsondrip/lexer"
)

// A value is a place in a payload, valid until the next payload. The zero value
// is absent. Asking a value for what it does not have gives an absent or zero
// answer, so lookups chain.
type value struct {
	p *payload
	i int32
}

func (v value) kind() lexer.Kind {
	if v.p == nil {
		return 0
	}
	return v.p.nodes[v.i].kind
}

// isObject reports whether v is an object.
func (v value) isObject() bool { return v.kind() == lexer.ObjectStart }

// isArray reports whether v is an array.
func (v value) isArray() bool { return v.kind() == lexer.ArrayStart }

// isString reports whether v is a string.
func (v value) isString() bool { return v.kind() == lexer.String }

// isNumber reports whether v is a number.
func (v value) isNumber() bool { return v.kind() == lexer.Number }

// isTrue reports whether v is true.
func (v value) isTrue() bool { return v.kind() == lexer.True }

// isBool reports whether v is true or false.
func (v value) isBool() bool { return v.isTrue() || v.kind() == lexer.False }

// exists reports whether v is there at all, even as null.
func (v value) exists() bool { return v.p != nil }

// given reports whether v is neither absent nor null.
func (v value) given() bool { return v.p != nil && v.kind() != lexer.Null }

// content returns the node of a value whose content is about to be read. Every method whose
// answer depends on more than a value's key and kind gets its node here.
func (v value) content() *node { return &v.p.nodes[v.i] }

// filled reports whether v is a string, object or array with something in it.
func (v value) filled() bool {
	if v.p == nil {
		return false
	}
	n := v.content()
	return n.end > v.i+1 || n.opaque || n.kind == lexer.String && n.content.to > n.content.from
}

// or returns v if it is filled, and otherwise other.
func (v value) or(other value) value {
	if v.filled() {
		return v
	}
	return other
}

// get returns an object's member.
func (v value) get(key string) value {
	if v.p == nil {
		return value{}
	}
	nodes := v.p.nodes[:v.p.nodes[v.i].end]
	for i := v.i + 1; int(i) < len(nodes); i = nodes[i].end {
		if nodes[i].key == key {
			return value{v.p, i}
		}
	}
	return value{}
}

// source returns the whole payload that v is in, for an error to quote.
func (v value) source() string { return v.p.text }

// key returns the name of a member.
func (v value) key() string { return v.p.nodes[v.i].key }

// each yields an array's elements or an object's members.
func (v value) each(yield func(value) bool) {
	if v.p == nil {
		return
	}
	for i, end := v.i+1, v.p.nodes[v.i].end; i < end && yield(value{v.p, i}); {
		i = v.p.nodes[i].end
	}
}

// members yields an object's members, and nothing for any other value.
func (v value) members(yield func(value) bool) {
	if v.isObject() {
		v.each(yield)
	}
}

// first returns an array's first element, or an object's first member.
func (v value) first() value {
	for element := range v.each {
		return element
	}
	return value{}
}

// text returns a string's content, nothing for null, and the JSON of any other
// value. The result may share the payload's memory; clone what is kept.
func (v value) text() string {
	switch v.kind() {
	case 0, lexer.Null:
		return ""
	case lexer.True, lexer.False:
		return strconv.FormatBool(v.isTrue())
	}
	n := v.content()
	if n.escaped {
		return string(v.p.decoded[n.content.from:n.content.to])
	}
	return v.p.text[n.content.from:n.content.to]
}

// json returns a value as it was written, or "" if it is absent.
func (v value) json() string {
	switch v.kind() {
	case lexer.Null:
		return "null"
	case lexer.String:
		return `"` + v.written() + `"`
	}
	return v.text()
}

// written returns a string's content as it was written, escapes and all.
func (v value) written() string {
	text := v.p.text[v.content().at:]
	return text[:closingQuote(text, '"')]
}

// closingQuote returns the index of the first quote that is not escaped, or the
// length of the text.
func closingQuote(text string, quote byte) int {
	i := 0
	for ; i < len(text) && text[i] != quote; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return min(i, len(text))
}

// int returns a whole number, or 0.
func (v value) int() int {
	if !v.given() {
		return 0
	}
	n, _ := strconv.Atoi(v.text())
	return n
}

// stringValue returns a value that is this string.
func stringValue(text string) value {
	return value{p: &payload{text: text, nodes: []node{{kind: lexer.String, content: span{0, int32(len(text))}, end: 1}}}}
}
