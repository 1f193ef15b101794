package lexer

import (
	"bytes"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/tags"
)

const closedEarly = "the JSON goes on after the root's closer, so it closed too early or its opener is missing"

// A trail is the text after a root, for as long as that reads as more members or
// elements. If it comes to a closer with no opener, the root was not the whole.
type trail struct {
	open    bool
	whole   bool // the root was well formed, and still stands
	mention bool // the root was one
	empty   bool // it holds only spaces, commas, closers and comments
	comment bool // a // comment is open, outside a JSON fence

	members  bool // there are others, before the root or after it
	elements bool // the same
	valueDue bool // after a comma, a key or an opener
	depth    int  // of the brackets that opened in the trail
	quote    rune // that ends the string being passed, or 0
}

// afterDocument reports whether a whole document is the last thing in the text.
func (t *trail) afterDocument() bool { return t.open && t.whole && t.empty }

// siblingsBefore returns what the text before the position says of a root that starts
// there: it is an element after a comma, and a member after a key.
func (l *Lexer) siblingsBefore() (members, elements bool) {
	before := trimSpaceRight(l.behind(l.pos))
	last, size := utf8.DecodeLastRune(before)
	if narrow(last) != ':' {
		return false, narrow(last) == ','
	}
	// One word and a colon is a label, unless a comma comes before it.
	key := trimSpaceRight(before[:len(before)-size])
	beforeWord := lastChar(trimSpaceRight(bytes.TrimRightFunc(key, inWord)))
	return closingQuote(lastChar(key)) != 0 || beforeWord == ',', false
}

// trailComma reads a comma or a semicolon. A key after it shows at once that the root goes on.
func (l *Lexer) trailComma(size int) bool {
	t, p := &l.page.trail, l.peekAt(l.pos+size)
	p.left = peekBytes
	p.spaces()
	member := t.depth == 0 && t.empty && (l.bareKeys || closingQuote(p.char()) != 0) && p.key()
	switch {
	case l.mustWait(&p):
		return false
	case member:
		l.reopen(closedEarly)
		return l.skipRest()
	}
	t.valueDue = true
	return l.pass(size, false)
}

func (l *Lexer) trailCloser(r rune, size int) bool {
	t := &l.page.trail
	switch {
	case t.depth > 0:
		t.depth--
		return l.passInTrail(size, false)
	case t.members || t.elements && r == ']':
		l.reopen(closedEarly)
	case !t.empty:
		return l.words()
	case t.whole:
		l.repaired(ExtraCloser, l.offset())
	}
	l.pos += size
	return true
}

// trailOpener passes a bracket that starts no document, as in [[1]], [2]].
func (l *Lexer) trailOpener(size int) bool {
	t := &l.page.trail
	t.elements = t.elements || t.valueDue && t.depth == 0
	t.depth++
	return l.passInTrail(size, true)
}

// trailComment reads a slash. A comment after a root does not end the trail, because
// members may go on in the next line.
func (l *Lexer) trailComment() bool {
	p := l.peekAt(l.pos)
	l.page.trail.comment = p.takeAll("//")
	return !l.mustWait(&p) && l.words()
}

// trailText reads a key or a value. Anything else ends the trail.
func (l *Lexer) trailText(r rune, size int) bool {
	t := &l.page.trail
	if t.empty && !t.whole && r == '"' && isCloser(rune(l.buf[l.pos-1])) {
		return l.skipRest() // The brackets that balanced were in a string.
	}
	rest, p := l.peekAt(l.pos), l.peekAt(l.pos)
	inString := t.afterDocument() && l.touchesQuotedCloser() && rest.stringEnds()
	quoted := closingQuote(r) != 0
	word := quoted && (p.quoted() || p.spent) || !quoted && len(p.takeWhile(inWord)) > 0
	length := p.at
	key := word && p.colon()
	if key && !quoted && l.page.lineStart && !l.bareKeys && !t.valueDue {
		after := p.spot
		key = p.valueStart() // A line such as "Note: it needs a }" is prose.
		p.spot = after
	}
	value := word && (t.valueDue || startsNumber(r) || quoted && isSpace(rune(l.buf[l.pos-1])))

	switch {
	case l.mustWait(&rest) || !inString && l.mustWait(&p):
		return false
	case inString:
		l.reopen("a string goes on after the root's closer, so an inner quote is not escaped")
		return l.skipRest()
	case !quoted && bytes.Contains(p.text[:length], []byte(tags.StrippedFinal)):
		return l.words()
	case key && quoted:
		return l.skipMembers(p.valueStart(), &p)
	case key:
		t.members = t.members || t.depth == 0
		return l.passInTrail(p.at, true)
	case !value:
		return l.words()
	}
	t.elements = t.elements || t.depth == 0
	if quoted {
		t.quote = closingQuote(r)
		return l.passInTrail(size, false)
	}
	return l.passInTrail(length, false)
}

// trailString passes one character of a string, or an escape.
func (l *Lexer) trailString(r rune, size int) bool {
	t, p := &l.page.trail, l.peekAt(l.pos)
	switch {
	case r == t.quote:
		t.quote = 0
	case p.take('\\') && p.char() != '\n':
		size += p.size
	case p.atReasoningEnd():
		*t = trail{}
		return true
	}
	return !l.mustWait(&p) && l.passInTrail(size, false)
}

func (l *Lexer) passInTrail(n int, valueDue bool) bool {
	g := &l.page
	g.lineStart, g.trail.empty, g.trail.valueDue = false, false, valueDue
	return l.pass(n, false)
}

// touchesQuotedCloser reports whether the position is right after a quote and a
// closer, as in {"code": "print("}")"}.
func (l *Lexer) touchesQuotedCloser() bool {
	return l.pos >= 2 && l.buf[l.pos-2] == '"' && isCloser(rune(l.buf[l.pos-1]))
}

// stringEnds reports whether a string seems to end further along the line.
func (p *peek) stringEnds() (ends bool) {
	for r := p.char(); !ends && r != nothing && r != '\n' && !isOpener(r); r = p.char() {
		p.skip()
		if r != '"' {
			continue
		}
		after := p.spot
		p.spaces()
		ends = isCloser(p.char())
		if !ends && p.take(',') {
			p.spaces()
			ends = p.char() == '"' && p.key()
		}
		p.spot = after
	}
	return ends
}

// reopen takes back the root before the trail, if it still stands.
func (l *Lexer) reopen(cause string) {
	if l.page.trail.whole {
		l.emit(Reopened, l.pos, []byte(cause)).Fault = ClosedEarly
	}
	l.page.trail.whole = false
}
