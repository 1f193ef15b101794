package schema

import (
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// findDefaults gives each member the default that is to be used for it.
func (s *Schema) findDefaults() {
	for _, n := range s.graph.nodes {
		for _, m := range n.keys {
			if m.node == nil {
				continue
			}
			if fallback := m.node.fallback(); fallback.Kind() != 0 && !s.graph.evaluate(m.node, fallback).failed() {
				m.fallback = fallback
			}
		}
	}
}

// fallback returns the default of a node, or else of one that it refers to.
func (n *node) fallback() partial.Value {
	if n.hook.hasDefault {
		value, _ := readValue(encode(n.hook.fallback)) // It was read once as part of the schema.
		return value
	}
	for _, e := range n.inPlace {
		if e.role == must {
			if value := e.fallback(); value.Kind() != 0 {
				return value
			}
		}
	}
	return partial.Value{}
}

// fillDefaults adds the missing members of the object that is about to close. Only
// a check that the document cannot pass without has a say.
func (c *checker) fillDefaults() {
	e := c.answer
	if e.stopped() {
		return
	}
	// Outer nodes come last, and their defaults override those that they refer to.
	for i := e.end() - 1; i >= e.top().checks; i-- {
		binding := false
		for _, m := range e.checks[i].node.keys {
			if m.fallback.Kind() == 0 || e.has(i, m) {
				continue
			}
			if binding = binding || e.dooms(func(other int32) bool { return other == i }); !binding {
				break
			}
			c.report(lexer.Defaulted, c.offset)
			c.emit(lexer.Token{Kind: lexer.Key, Offset: c.offset, Text: []byte(m.key)})
			if spell(m.fallback, c.emit); e.stopped() {
				return
			}
		}
	}
}
