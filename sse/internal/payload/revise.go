package payload

// Some payloads resemble the last one and yet have no use for a [Pattern]: they bring new usage
// each time, as those of Gemini and DashScope do, or they stand in base64 inside Bedrock's chunks.
// This file updates the index for them, which takes a fifth off their time.

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/jsondrip/jsondrip/lexer"
)

// maxRevisions is how many values may differ before a fresh index is cheaper.
const maxRevisions = 6

// patience is how many payloads in a row may be unlike the last before only one in so many is tried.
const patience = 8

// tryRevise is revise, unless that has been failing.
func (p *Index) tryRevise(text string) bool {
	p.unlike++
	if p.unlike > patience && p.unlike%patience != 0 || !p.revise(text) {
		return false
	}
	p.unlike = 0
	for i := range p.nodes {
		p.nodes[i].looked = notLooked
	}
	return true
}

// revise indexes a text that is the last one but for a few strings and numbers. It reads only
// those, and keeps the rest of the index. If it reports false, the index is spoiled.
func (p *Index) revise(text string) bool {
	if !p.whole || max(len(p.text), len(text)) > scanSize || len(p.decoded) > scanSize/4 {
		return false
	}
	old, wasClosed := unpadded(p.text)
	p.text = text
	text, isClosed := unpadded(text)
	if !wasClosed || !isClosed {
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
		was := int(n.content.to - n.content.from)
		if n.escaped {
			was = ClosingQuote(old, '"')
		}
		is, ok := p.reread(n, text)
		if !ok || differs > at+was {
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
	for ; n+8 <= size; n += 8 {
		if different := word(a[n:n+8]) ^ word(b[n:n+8]); different != 0 {
			return n + bits.TrailingZeros64(different)/8
		}
	}
	for n < size && a[n] == b[n] {
		n++
	}
	return n
}

func word(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s)) }

// reread reads the new content of a string or a number in text, and returns its size
// as written. It reports false unless that is a whole value of the same kind.
func (p *Index) reread(n *node, text string) (size int, ok bool) {
	if n.kind == lexer.Number {
		size, ok = wholeNumber([]byte(text[n.at:]))
		n.content.to = n.at + int32(size)
		return size, ok
	}

	content, size, ok := lexer.Unquote([]byte(text[n.at:]), p.decoded[len(p.decoded):])
	n.content, n.escaped = span{n.at, n.at + int32(size)}, len(content) != size // Every escape is longer than what it stands for.
	if n.escaped {
		n.content = p.addDecoded(content)
	}
	return size, ok
}

// shift moves what follows a node that grew by some bytes.
func (p *Index) shift(grown, by int32) {
	for i := range p.nodes[:grown] {
		if n := &p.nodes[i]; n.end > grown {
			n.content.to += by
		}
	}
	after := p.nodes[grown+1:]
	for i := range after {
		n := &after[i]
		n.at += by
		if !n.escaped {
			n.content = span{n.content.from + by, n.content.to + by}
		}
	}
}
