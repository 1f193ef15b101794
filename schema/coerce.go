package schema

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// coercion is what a checker keeps back until it knows whether to change it.
type coercion struct {
	key lexer.Token // of an optional member that must not be null

	holding bool // the open string is in text
	text    []byte
	start   int64
}

// coerce reports whether it has dealt with a token.
func (c *checker) coerce(t lexer.Token) bool {
	e := c.answer
	if c.key.Kind == lexer.Key {
		switch {
		case t.Kind == lexer.Scalar && announced(t.Text[0]) == partial.Null:
			return true
		case t.Kind == lexer.Null:
			c.key.Kind = 0
			c.report(lexer.Coerced, c.offset)
			return true
		}
		c.emit(c.key)
		c.key.Kind = 0
	}
	switch {
	case e.stopped():
		return false
	case t.Kind == lexer.Key && c.dropsNull(t.Text):
		c.key = lexer.Token{Kind: lexer.Key, Offset: t.Offset, Text: append(c.key.Text[:0], t.Text...)}
		return true
	case !isString(t):
		return false
	case !c.holding:
		if e.due(); e.top().kind != 0 || e.stopped() || !c.refuses(func(n *node) bool { return !n.kinds.has(partial.String) || n.enum != nil }) {
			return false
		}
		c.holding, c.text, c.start = true, c.text[:0], c.offset
	}

	c.text = append(c.text, t.Text...)
	if t.Kind == lexer.StringPiece && c.mayConvert() {
		return true
	}
	if c.holding = false; t.Kind == lexer.StringPiece || !c.convert() {
		c.emit(lexer.Token{Kind: t.Kind, Text: c.text})
	}
	return true
}

// dropsNull reports whether a null under this key would doom the document, where
// the lack of the key would not.
func (c *checker) dropsNull(key []byte) bool {
	e := c.answer
	return e.dooms(func(i int32) bool {
		m := e.checks[i].node.members[string(key)]
		return m != nil && m.node != nil && !m.required && !m.node.admitted.has(partial.Null) && m.node.admitted != 0 && !e.has(i, m)
	})
}

// refuses reports whether the document is doomed if the value that is due fails
// the nodes for which fails is true.
func (c *checker) refuses(fails func(*node) bool) bool {
	return c.answer.dooms(func(i int32) bool { return fails(c.answer.checks[i].node) })
}

func (c *checker) takesKind(kind partial.Kind) bool {
	return !c.refuses(func(n *node) bool { return !n.kinds.has(kind) })
}

func (c *checker) takesString(text []byte) bool {
	return !c.refuses(func(n *node) bool {
		if n.enum == nil || !n.kinds.has(partial.String) {
			return !n.kinds.has(partial.String)
		}
		_, whole := n.enum.find(text)
		return !whole
	})
}

// choices yields the strings of the enums that apply to the value that is due.
func (c *checker) choices(yield func(string) bool) {
	for _, check := range c.answer.checks[c.answer.top().checks:] {
		if check.node.enum == nil {
			continue
		}
		for _, choice := range check.node.enum.strings {
			if !yield(choice) {
				return
			}
		}
	}
}

// mayConvert reports whether the held text could go on to be something that
// convert changes. If not, the checks need not wait for the end of it.
func (c *checker) mayConvert() bool {
	if len(c.text) == 0 {
		return true
	}
	kind := announced(c.text[0])
	switch c.text[0] {
	case '[':
		kind = partial.Array
	case '{':
		kind = partial.Object
	}
	if kind != 0 && (kind >= partial.Number || len(c.text) <= len("false")) && c.takesKind(kind) {
		return true
	}
	for choice := range c.choices {
		if startsAlike(choice, c.text) {
			return true
		}
	}
	return false
}

// startsAlike reports whether text starts with prefix, whatever their letter case.
func startsAlike(text string, prefix []byte) bool {
	for _, r := range text {
		if len(prefix) == 0 {
			break
		}
		other, size := utf8.DecodeRune(prefix)
		if prefix = prefix[size:]; r != other && !strings.EqualFold(string(r), string(other)) {
			return false
		}
	}
	return len(prefix) == 0
}

// convert emits what the held string stands for, if it needs to and there is one
// such thing.
func (c *checker) convert() bool {
	if c.takesString(c.text) || !c.mayConvert() {
		return false
	}
	var alike []string
	for choice := range c.choices {
		if bytes.EqualFold([]byte(choice), c.text) && !slices.Contains(alike, choice) && c.takesString([]byte(choice)) {
			alike = append(alike, choice)
		}
	}
	if len(alike) == 1 {
		c.report(lexer.Coerced, c.start)
		c.emit(lexer.Token{Kind: lexer.String, Text: []byte(alike[0])})
	}
	if len(alike) > 0 {
		return len(alike) == 1
	}

	value, err := readValue(string(c.text), partial.MaxDigits(c.doc.MaxDigits()))
	if err != nil || value.Kind() == partial.String || !c.takesKind(value.Kind()) ||
		value.Kind() < partial.Array && value.String() != string(c.text) {
		return false
	}
	c.report(lexer.Coerced, c.start)
	// Whatever is changed within the string is reported at its start.
	c.offset = c.start
	spell(value, func(t lexer.Token) {
		t.Offset = c.offset
		c.rewrite(&t)
	})
	return true
}
