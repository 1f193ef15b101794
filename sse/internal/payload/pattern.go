package payload

// This file turns a payload into a pattern, and matches bytes against it. A hole takes only a
// value of the kind that stood there, so whatever matches has the same index as the payload,
// but for the content of values that no reader looked at.

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/lexer"
)

// maxPattern is the size of the longest payload that gets a pattern.
const maxPattern = 2 << 10

// A Pattern is a payload with holes:
//
//	{"type":"delta","text":"░░","sequence":░░}
type Pattern struct {
	sample string
	holes  []hole // in the order they stand
}

// A hole is a span of the sample that may hold something else.
type hole struct {
	span
	kind holeKind

	// Most values that nothing reads are the same in every event. To compare their bytes
	// is much quicker than to check them, so a hole opens only once it has been seen to vary.
	open bool
}

type holeKind uint8

const (
	textHole    holeKind = iota // the content of the string that is handed on
	stringHole                  // the content of any other string
	numberHole                  // a number
	paddingHole                 // the spaces before the last brace, whose number Anthropic varies
)

// MakePattern sets a pattern to the payload, with holes for a text and for the strings and numbers
// that no reader has looked at. It reports false if a reader has looked at the text's content.
func (p *Index) MakePattern(pattern *Pattern, text Value) bool {
	if text.p != p || !text.IsString() || len(p.text) > maxPattern || !strings.HasSuffix(p.text, "}") {
		return false
	}
	holes, hasText := slices.Grow(pattern.holes[:0], 10), false
	for i := int32(0); int(i) < len(p.nodes); i++ {
		switch n := &p.nodes[i]; {
		case n.looked == atContent:
			i = n.end - 1 // All that a container holds has been seen with it.
		case i == text.i:
			holes, hasText = append(holes, hole{p.written(n), textHole, true}), true
		case n.looked == atSize:
		case n.kind == lexer.String:
			holes = append(holes, hole{p.written(n), stringHole, false})
		case n.kind == lexer.Number:
			holes = append(holes, hole{n.content, numberHole, false})
		}
	}
	brace := len(p.text) - len("}")
	padding := span{int32(len(strings.TrimRight(p.text[:brace], " "))), int32(brace)}
	holes = append(holes, hole{padding, paddingHole, false})
	pattern.sample, pattern.holes = p.text, holes
	return hasText
}

// written returns where a string's content stands in the text.
func (p *Index) written(n *node) span {
	if n.escaped {
		return span{n.at, n.at + int32(ClosingQuote(p.text[n.at:], '"'))}
	}
	return n.content
}

// Join reports whether another pattern is the same outside its holes. If it is, the holes in
// which the two differ are open from now on.
func (p *Pattern) Join(other *Pattern) bool {
	if len(p.holes) != len(other.holes) {
		return false
	}
	for i := range slices.Backward(p.holes) {
		if p.holes[i].kind != other.holes[i].kind || p.before(i) != other.before(i) {
			return false
		}
	}
	for i := range p.holes {
		p.holes[i].open = p.holes[i].open || p.inside(i) != other.inside(i)
	}
	return true
}

// before returns the bytes between a hole and the one before it. Only a brace follows the last.
func (p *Pattern) before(i int) string {
	if i == 0 {
		return p.sample[:p.holes[0].from]
	}
	return p.sample[p.holes[i-1].to:p.holes[i].from]
}

func (p *Pattern) inside(i int) string { return p.sample[p.holes[i].from:p.holes[i].to] }

// Wrap returns the pattern of the payload with other bytes around it. It is only for matching.
func (p *Pattern) Wrap(head, tail string) Pattern {
	wrapped := Pattern{head + p.sample + tail, make([]hole, 0, 4)}
	for _, h := range p.holes {
		if h.open {
			h.span = span{h.from + int32(len(head)), h.to + int32(len(head))}
			wrapped.holes = append(wrapped.holes, h)
		}
	}
	return wrapped
}

// A Matcher matches bytes against patterns. The zero Matcher is ready to use.
type Matcher struct {
	decoded [32]byte // the room for a short string that has escapes

	// The texts of many events share one allocation. A builder never changes what it has been given.
	texts strings.Builder
}

// sharedTexts is the size of that allocation.
const sharedTexts = 256

// Match returns the text and the size of what matches a pattern at the start of data. The text
// is empty if nothing does. The zero Pattern has no text.
func (m *Matcher) Match(p *Pattern, data []byte) (text string, size int) {
	var from int32 // where the sample's next bytes start
	for i := range p.holes {
		h := &p.holes[i]
		if !h.open {
			continue
		}
		same := p.sample[from:h.from]
		if len(data)-size <= len(same) || string(data[size:size+len(same)]) != same {
			return "", 0
		}
		size, from = size+len(same), h.to

		rest, filled, ok := data[size:], 0, true
		switch h.kind {
		case textHole:
			var content []byte
			content, filled, ok = lexer.Unquote(rest, m.decoded[:])
			text = m.keep(content)
		case stringHole:
			_, filled, ok = lexer.Unquote(rest, m.decoded[:])
		case numberHole:
			filled, ok = wholeNumber(rest)
		case paddingHole:
			filled = spaces(rest)
		}
		if !ok {
			return "", 0
		}
		size += filled
	}
	same := p.sample[from:]
	if len(data)-size < len(same) || string(data[size:size+len(same)]) != same {
		return "", 0
	}
	return text, size + len(same)
}

// keep returns a copy of a text.
func (m *Matcher) keep(text []byte) string {
	if len(text) > m.texts.Cap()-m.texts.Len() {
		m.texts.Reset()
		m.texts.Grow(max(len(text), sharedTexts))
	}
	from := m.texts.Len()
	m.texts.Write(text)
	return m.texts.String()[from:]
}

// wholeNumber returns how many digits a text starts with, and whether JSON allows them as a number.
func wholeNumber(text []byte) (size int, ok bool) {
	for size < len(text) && '0' <= text[size] && text[size] <= '9' {
		size++
	}
	return size, size == 1 || size > 1 && text[0] != '0'
}

// spaces returns how many spaces a text starts with. It takes a word at a time, because a loop
// over so few bytes ends in a branch that the processor cannot predict.
func spaces(text []byte) int {
	const eightSpaces = 0x2020202020202020
	for size := 0; size < len(text) && size+8 <= cap(text); size += 8 { // A word may reach past the text's end.
		if others := binary.LittleEndian.Uint64(text[size:size+8]) ^ eightSpaces; others != 0 {
			return min(size+bits.TrailingZeros64(others)/8, len(text))
		}
	}
	return len(text) - len(bytes.TrimLeft(text, " "))
}
