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
	old, done, i := p.text, 0, 0 // old is what follows the first done bytes of text
	p.text = text
	for range maxRevisions {
		if old == text[done:] {
			return true
		}
		differs := done + commonPrefix(old, text[done:])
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
		if differs > at+was || !p.relex(n, at+is) {
			return false
		}
		if is != was {
			p.shift(int32(i), int32(is-was))
		}
		old, done = old[was:], at+is
	}
	return false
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

// extent guesses the length of the number or string content that starts a text.
// The lexer has the last word.
func extent(kind lexer.Kind, text string) int {
	if kind == lexer.String {
		return closingQuote(text, '"')
	}
	if n := strings.IndexAny(text, ",}] \n"); n >= 0 {
		return n
	}
	return len(text)
}

// relex reads a node's new content, which ends at end. It reports false unless that
// is exactly one value of the same kind.
func (p *payload) relex(n *node, end int) bool {
	if end >= len(p.text) {
		return false
	}
	p.lexer.Reset()
	n.content, n.escaped = span{n.at, int32(end)}, false
	if n.kind == lexer.Number {
		number := p.text[n.at:end]
		p.lexer.ScanString(number)
		tokens := p.lexer.Close()
		return len(tokens) == 2 && tokens[0].Kind == lexer.Number && len(tokens[0].Text) == len(number)
	}

	tokens := p.lexer.ScanString(p.text[n.at-1 : end+1])
	if len(tokens) < 3 || tokens[len(tokens)-1].Kind != lexer.End {
		return false
	}
	if len(tokens[1].Text) != end-int(n.at) {
		n.content, n.escaped = p.decode(nil), true
		for i := range tokens {
			n.content.to = p.decode(tokens[i].Text).to
		}
	}
	return true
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
