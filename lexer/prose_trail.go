package lexer

import (
	"bytes"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/tags"
)

// This file watches the text after a root. A model may close its root too early and go on with
// more members, as in {"a": 1}, "b": 2}. The first part must not pass for the whole, so it is
// then taken back with a [Reopened] token.

const closedEarlyCause = "the JSON goes on after the root's closer, so it closed too early or its opener is missing"

// A trail is the text after a root, for as long as that reads as more members or
// elements. If it comes to a closer with no opener, the root was not the whole.
type trail struct {
	open       bool // a root has ended, and no plain word has come since
	rootStands bool // the root was well formed, and still stands
	mention    bool // the root was a mention
	empty      bool // the trail holds only spaces, commas, closers and comments
	comment    bool // a // comment is open, outside a JSON fence

	members  bool // the root has members beside it, before or after
	elements bool // the root has elements beside it, before or after
	valueDue bool // the last thing was a comma, a key or an opener
	depth    int  // how many brackets that opened in the trail are still open
	quote    rune // the quote that ends the string being passed, or 0
}

// afterDocument reports whether a whole document is the last thing in the text.
func (t *trail) afterDocument() bool { return t.open && t.rootStands && t.empty }

// siblingsBefore returns what the text before the position says of a root that starts
// there: it is an element after a comma, and a member after a key.
func (l *Lexer) siblingsBefore() (members, elements bool) {
	before := trimSpaceRight(l.behind(l.pos))
	last, size := utf8.DecodeLastRune(before)
	if toHalfWidth(last) != ':' {
		return false, toHalfWidth(last) == ','
	}
	// One word and a colon is a label, unless a comma comes before it.
	key := trimSpaceRight(before[:len(before)-size])
	beforeWord := lastChar(trimSpaceRight(bytes.TrimRightFunc(key, inWord)))
	return closingQuote(lastChar(key)) != 0 || beforeWord == ',', false
}

// trailComma reads a comma or a semicolon. A key after it shows at once that the root goes on.
func (l *Lexer) trailComma(size int) bool {
	t, p := &l.prose.trail, l.peekAt(l.pos+size)
	p.left = peekBytes
	p.spaces()
	member := t.depth == 0 && t.empty && (l.hadBareKey || closingQuote(p.char()) != 0) && p.key()
	switch {
	case l.mustWait(&p):
		return false
	case member:
		l.reopen(closedEarlyCause)
		return l.skipRest()
	}
	t.valueDue = true
	return l.pass(size, false)
}

// trailCloser reads a closer. With no opener in the trail, it either closes the container that
// the root was a part of, or is only one too many.
func (l *Lexer) trailCloser(r rune, size int) bool {
	t := &l.prose.trail
	switch {
	case t.depth > 0:
		t.depth--
		return l.passInTrail(size, false)
	case t.members || t.elements && r == ']':
		l.reopen(closedEarlyCause)
	case !t.empty:
		return l.readWords()
	case t.rootStands:
		l.repaired(ExtraCloser, l.offset())
	}
	l.pos += size
	return true
}

// trailOpener passes a bracket that starts no document, as in [[1]], [2]].
func (l *Lexer) trailOpener(size int) bool {
	t := &l.prose.trail
	t.elements = t.elements || t.valueDue && t.depth == 0
	t.depth++
	return l.passInTrail(size, true)
}

// trailComment reads a slash. A comment after a root does not end the trail, because
// members may go on in the next line.
func (l *Lexer) trailComment() bool {
	p := l.peekAt(l.pos)
	l.prose.trail.comment = p.takeAll("//")
	return !l.mustWait(&p) && l.readWords()
}

// trailText reads a key or a value. Anything else ends the trail.
func (l *Lexer) trailText(r rune, size int) bool {
	t := &l.prose.trail
	if t.empty && !t.rootStands && r == '"' && isCloser(rune(l.buf[l.pos-1])) {
		return l.skipRest() // The brackets that balanced were in a string.
	}
	rest, p := l.peekAt(l.pos), l.peekAt(l.pos)
	inString := t.afterDocument() && l.touchesQuotedCloser() && rest.stringEnds()
	quoted := closingQuote(r) != 0
	word := quoted && (p.quoted() || p.outOfReach) || !quoted && len(p.takeWhile(inWord)) > 0
	length := p.at
	key := word && p.colon()
	if key && !quoted && l.prose.lineStart && !l.hadBareKey && !t.valueDue {
		after := p.cursor
		key = p.valueStart() // A line such as "Note: it needs a }" is prose.
		p.cursor = after
	}
	value := word && (t.valueDue || startsNumber(r) || quoted && isSpace(rune(l.buf[l.pos-1])))

	switch {
	case l.mustWait(&rest) || !inString && l.mustWait(&p):
		return false
	case inString:
		l.reopen("a string goes on after the root's closer, so an inner quote is not escaped")
		return l.skipRest()
	case !quoted && bytes.Contains(p.text[:length], []byte(tags.StrippedFinal)):
		return l.readWords()
	case key && quoted:
		return l.skipMembers(p.valueStart(), &p)
	case key:
		t.members = t.members || t.depth == 0
		return l.passInTrail(p.at, true)
	case !value:
		return l.readWords()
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
	t, p := &l.prose.trail, l.peekAt(l.pos)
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

// passInTrail passes n bytes that keep the trail open. ValueDue says whether a value should
// follow them.
func (l *Lexer) passInTrail(n int, valueDue bool) bool {
	ps := &l.prose
	ps.lineStart, ps.trail.empty, ps.trail.valueDue = false, false, valueDue
	return l.pass(n, false)
}

// touchesQuotedCloser reports whether the position is right after a quote and a
// closer, as in {"code": "print("}")"}.
func (l *Lexer) touchesQuotedCloser() bool {
	return l.pos >= 2 && l.buf[l.pos-2] == '"' && isCloser(rune(l.buf[l.pos-1]))
}

// stringEnds reports whether a string seems to end further along the line.
func (p *peek) stringEnds() (ends bool) {
	for r := p.char(); !ends && r != noChar && r != '\n' && !isOpener(r); r = p.char() {
		p.skip()
		if r != '"' {
			continue
		}
		after := p.cursor
		p.spaces()
		ends = isCloser(p.char())
		if !ends && p.take(',') {
			p.spaces()
			ends = p.char() == '"' && p.key()
		}
		p.cursor = after
	}
	return ends
}

// reopen takes back the root before the trail, if it still stands.
func (l *Lexer) reopen(cause string) {
	if l.prose.trail.rootStands {
		l.emit(Reopened, l.pos, []byte(cause)).Fault = ClosedEarly
	}
	l.prose.trail.rootStands = false
}
