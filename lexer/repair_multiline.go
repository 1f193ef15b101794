package lexer

import (
	"bytes"
	"strings"
)

// This file reads strings that span lines: those with raw line breaks, and those in Python's
// triple quotes. A line break is text unless the next line proves that the closing quote is
// missing.

// controlCharacter reads a raw line break, tab or the like in a string. A line break
// and the white space after it are text, unless the object's next key follows and shows
// that the string lacks its closing quote.
func (l *Lexer) controlCharacter(r rune) bool {
	s := &l.str
	if !s.hasRepair(ControlCharacter) { // The string is still on its first line.
		l.repairs.indent = l.locationOf(l.pos).indent
	}
	mayEnd := (r == '\n' || r == '\r') && l.state == inString && l.closer == '}' && !s.unpaired && !s.triple && !s.encoded
	if !mayEnd {
		l.keepAsText(ControlCharacter, 1)
		return true
	}

	p := l.peekAt(l.pos)
	p.spaces()
	gap := p.text[:p.at]
	ends := closingQuote(p.char()) == s.closer && l.linesUp(gap) && canEndValue(l.behind(l.pos)) && p.key() && p.valueStart()
	switch {
	case l.mustWait(&p):
		return l.waitInString()
	case ends:
		l.reportOnce(MissingQuote)
		return l.endString(0)
	}
	l.keepAsText(ControlCharacter, len(gap))
	return true
}

// linesUp reports whether a key after this white space would be a sibling of the open string's
// key. It would if it is indented alike. It also would if it begins a paragraph at the margin,
// because the writer of a long text drifts there.
func (l *Lexer) linesUp(gap []byte) bool {
	lines := bytes.Count(gap, []byte{'\n'})
	indent := len(gap) - 1 - bytes.LastIndexByte(gap, '\n')
	return lines > 0 && indent == l.repairs.indent || lines > 1 && indent == 0
}

// canEndValue reports whether a string can end with this text. After an opener or a comma, the
// next key may belong to JSON that the string quotes. A comma could also be the one between
// members.
func canEndValue(text []byte) bool {
	text = trimSpaceRight(text)
	return len(text) > 0 && !strings.ContainsRune("{[(,", toHalfWidth(lastChar(text)))
}

// openingQuotes returns how many quotes in a row open the string, if the one at the position
// is the second of three or more. Otherwise it returns 0. The peek is after that quote.
func (l *Lexer) openingQuotes(quote rune, p *peek) int {
	before := l.behind(l.pos)
	second := !l.str.slow && rune(before[len(before)-1]) == quote && (len(before) < 2 || before[len(before)-2] != '\\')
	if !second || p.char() != quote {
		return 0
	}
	run := 2 + len(p.takeWhile(func(r rune) bool { return r == quote }))
	if next := p.char(); run < 6 && (next == ',' || l.closes(next)) {
		return 0 // In """, and in """" the writer more likely quoted a quote or two.
	}
	return run
}

// openTriple passes the second and third quotes of an opening three.
func (l *Lexer) openTriple() bool {
	l.reportOnce(TripleQuotes)
	l.pos += 2
	l.contentStart, l.str.triple, l.str.slow = l.pos, true, true
	return true
}

// quoteInTriple reads a quote in a string that three quotes opened. The next three
// must end it: if text follows them, they may open a nested string.
func (l *Lexer) quoteInTriple(quote rune) bool {
	p := l.peekAt(l.pos + 1)
	three := p.takeAll(string(quote)+string(quote)) && p.char() != quote
	closes := three && l.readQuote(quote, l.behind(l.pos), &p) == closing
	switch {
	case l.mustWait(&p) || p.outOfText && !three:
		return l.waitInString()
	case !three:
		l.pos++
		return true
	case closes || p.undecided():
		return l.endString(3)
	}
	return l.failInString(UnclearQuote, "text follows these triple quotes, so the string's end is unclear")
}
