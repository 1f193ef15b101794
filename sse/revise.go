package sse

import (
	"encoding/binary"
	"strings"

	"github.com/jsondrip/jsondrip/lexer"
)

// maxRevisions is how many values may differ before a fresh index is cheaper.
const maxRevisions = 6

// revise indexes a text that is the last one but for a few strings and numbers, as
// nearly every payload of a stream is. It gives the lexer only those, and keeps the
// rest of the index. If it reports false, the index is
// spoiled.
func (p *payload) revise(text string) bool {
	if !p.whole || max(len(p.text), len(text)) > scanSize || len(p.decoded) > scanSize/4 {
		return false
	}
	old, ok := unpadded(p.text)
	p.text = text
	text, closed := unpadded(text)
	if !ok || !closed {
		return false
	}
	done, i := 0, 0 // old is what follows the first done bytes of text
	for range maxRevisions {
		differs := done + commonPrefix(old, text[done:])
		if differs == len(text) && differs-done == len(old) {
			p.nodes[0].content.to = int32(len(p.text))
			return true
		}
		for i+1 < len(p.nodes) && int(p.nodes[i+1].at) <= differs {
			i++
		}
		n := &p.nodes[i]
		at := int(n.at)
		if at < done || at > differs || n.kind != lexer.String && n.kind != lexer.Number {
			return false
		}
		old = old[at-done:]
		was, is := extent(n.kind, old), extent(n.kind, text[at:])
		if differs > at+was || !isWhole(n, was, at+is < len(text)) || !p.relex(n, at+is) {
			return false
		}
		if is != was {
			p.shift(int32(i), int32(is-was))
		}
		old, done = old[was:], at+is
	}
	return false
}

// unpadded cuts off an object's closing brace and the spaces before it, whose number
// Anthropic varies.
func unpadded(text string) (string, bool) {
	text, ok := strings.CutSuffix(text, "}")
	return strings.TrimRight(text, " "), ok
}

func commonPrefix(a, b string) int {
	n, size := 0, min(len(a), len(b))
	for n+64 <= size && a[n:n+64] == b[n:n+64] {
		n += 64
	}
	for n+8 <= size && word(a[n:n+8]) == word(b[n:n+8]) {
		n += 8
	}
	for n < size && a[n] == b[n] {
		n++
	}
	return n
}

func word(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s)) }

// extent guesses the length of the integer or string content that starts a text.
// The lexer has the last word.
func extent(kind lexer.Kind, text string) int {
	if kind == lexer.String {
		return closingQuote(text, '"')
	}
	n := 0
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return n
}

// isWhole reports whether a revision would replace all of a value: an old number may
// have more than digits, and a new string may have no closing quote.
func isWhole(n *node, was int, closed bool) bool {
	if n.kind == lexer.String {
		return closed
	}
	return was == int(n.content.to-n.content.from)
}

// relex reads a node's new content, which ends at end. It reports false unless that
// is exactly one value of the same kind. The lexer takes these values as elements of
// one endless array, which is quicker than starting a text for each.
func (p *payload) relex(n *node, end int) bool {
	if !p.relexing {
		p.relexing = true
		p.lexer.Reset()
		p.lexer.ScanString("[")
	}
	literal := p.text[n.at:end]
	if n.kind == lexer.String {
		literal = p.text[n.at-1 : end+1]
	}
	p.element = append(append(p.element[:0], literal...), ',')
	tokens := p.lexer.Scan(p.element)
	if len(tokens) == 0 || tokens[len(tokens)-1].Kind != n.kind || p.lexer.Err() != nil {
		return false
	}

	n.content, n.escaped = span{n.at, int32(end)}, false
	if len(tokens) == 1 && len(tokens[0].Text) == end-int(n.at) {
		return true
	}
	n.content, n.escaped = p.decode(nil), true
	for i := range tokens {
		n.content.to = p.decode(tokens[i].Text).to
	}
	return n.kind == lexer.String
}

// shift moves what follows a node that grew by some bytes.
func (p *payload) shift(grown, by int32) {
	for i := range p.nodes[:grown] {
		if n := &p.nodes[i]; n.end > grown {
			n.content.to += by
		}
	}
	after := p.nodes[grown+1:]
	for i := range after {
		n := &after[i]
		if n.at += by; !n.escaped {
			n.content = span{n.content.from + by, n.content.to + by}
		}
	}
}
