package lexer

import "unicode/utf8"

// This file looks ahead. A step makes a peek, asks it what follows, and acts only if
// [Lexer.mustWait] says that the answers are final. A method that "passes" something moves the
// peek and never the lexer.

// A look ahead sees at most this many characters other than spaces, in at most
// this many bytes. An undecided one starts again when more text comes, so these
// bounds are what keeps the lexer linear.
const (
	peekCharacters = 64
	peekBytes      = 320
)

// noChar is the character that a peek finds where it cannot see.
const noChar rune = -1

// A peek looks ahead without reading. Its answers count only if it never ran
// out of text, or no more will come: see [Lexer.mustWait].
type peek struct {
	text []byte
	cursor
	size       int  // the bytes of the character that char last returned
	outOfText  bool // the peek looked past the text that has arrived
	outOfReach bool // the peek looked past its bounds
}

// A cursor is how far a peek has come: at which byte, and how many characters it may yet see.
// To go back, a caller saves the cursor and restores it.
type cursor struct{ at, left int }

// peekAt returns a peek at buf[i].
func (l *Lexer) peekAt(i int) peek {
	return peek{text: l.buf[i:min(i+peekBytes, len(l.buf))], cursor: cursor{left: peekCharacters}}
}

// char returns the character at the position as a peek would, and its size.
func (l *Lexer) char() (r rune, size int) {
	if l.pos < len(l.buf) && l.buf[l.pos] < utf8.RuneSelf {
		return rune(l.buf[l.pos]), 1
	}
	return firstChar(l.buf[l.pos:])
}

// firstChar returns the first character of text, with full-width punctuation made ASCII. It
// returns noChar unless the whole character is there.
func firstChar(text []byte) (r rune, size int) {
	if !utf8.FullRune(text) {
		return noChar, 0
	}
	r, size = utf8.DecodeRune(text)
	return toHalfWidth(r), size
}

func lastChar(text []byte) rune {
	r, _ := utf8.DecodeLastRune(text)
	return r
}

// behind returns the text before buf[i], as far back as the window always reaches.
// Its length therefore does not depend on how the text was split.
func (l *Lexer) behind(i int) []byte { return l.buf[max(i-lookBehind, 0):i] }

// mustWait reports whether the peek needed text that has not arrived and may still come.
func (l *Lexer) mustWait(p *peek) bool { return p.outOfText && !l.ended }

// undecided reports whether the peek failed to see something that it looked for.
func (p *peek) undecided() bool { return p.outOfText || p.outOfReach }

// char returns the next character, with full-width punctuation made ASCII.
func (p *peek) char() rune {
	if p.at < len(p.text) && p.left > 0 && p.text[p.at] < utf8.RuneSelf {
		p.size = 1
		return rune(p.text[p.at])
	}
	return p.wideChar()
}

// wideChar is the rest of char, apart so that the common case stays short.
func (p *peek) wideChar() (r rune) {
	r, p.size = firstChar(p.text[p.at:])
	if p.left > 0 && r != noChar {
		return r
	}
	p.ranOut()
	p.size = 0
	return noChar
}

// ranOut records why the peek cannot see what it needs.
func (p *peek) ranOut() {
	if p.left <= 0 || len(p.text) == peekBytes {
		p.outOfReach = true
	} else {
		p.outOfText = true
	}
}

// skip passes the character that char returned.
func (p *peek) skip() { p.at, p.left = p.at+p.size, p.left-1 }

// take passes r if it is next.
func (p *peek) take(r rune) bool {
	if p.char() != r {
		return false
	}
	p.skip()
	return true
}

// takeAll passes the characters of s if they are next, and otherwise none.
func (p *peek) takeAll(s string) bool {
	start := p.cursor
	for _, r := range s {
		if !p.take(r) {
			p.cursor = start
			return false
		}
	}
	return true
}

// takeWhile passes the characters that match, and returns them.
func (p *peek) takeWhile(match func(rune) bool) []byte {
	start := p.at
	for match(p.char()) {
		p.skip()
	}
	return p.text[start:p.at]
}

// spaces passes white space and reports whether a line ended in it.
func (p *peek) spaces() (newline bool) {
	for r := p.char(); isSpace(r); r = p.char() {
		newline = newline || r == '\n'
		p.at += p.size
	}
	return newline
}

// spacesOrEscapes passes the white space between tokens, which a model may write as \n, \r or
// \t. It reports whether a line ended in it.
func (p *peek) spacesOrEscapes() (newline bool) {
	newline = p.spaces()
	for p.char() == '\\' && p.escapedSpace() {
		newline = newline || p.text[p.at-1] == 'n'
		newline = p.spaces() || newline
	}
	return newline
}

// escapedSpace passes a literal \n, \r or \t.
func (p *peek) escapedSpace() bool { return p.takeAll(`\n`) || p.takeAll(`\r`) || p.takeAll(`\t`) }

// lineEnds passes spaces and reports whether the line, a fence or the text ends.
func (p *peek) lineEnds() bool {
	r := p.char()
	for ; r != '\n' && isSpace(r); r = p.char() {
		p.at += p.size
	}
	return r == '\n' || r == noChar || p.takeAll("```")
}

// quoted passes a string that ends on its line.
func (p *peek) quoted() bool {
	quote := closingQuote(p.char())
	if quote == 0 {
		return false
	}
	for p.skip(); !p.take(quote); p.skip() {
		p.take('\\')
		if r := p.char(); r == '\n' || r == noChar {
			return false
		}
	}
	return true
}

// colon passes white space and a colon.
func (p *peek) colon() bool {
	p.spacesOrEscapes()
	return p.take(':')
}

// bareKey passes a key without quotes, and its colon.
func (p *peek) bareKey() bool {
	if !startsWord(p.char()) {
		return false
	}
	p.takeWhile(inWord)
	return p.colon()
}

// key passes a key and its colon. Words and a colon are common in prose, so a
// bare key counts only if a value starts after it.
func (p *peek) key() bool {
	if closingQuote(p.char()) != 0 {
		return p.quoted() && p.colon()
	}
	return p.bareKey() && p.valueStart()
}

// valueStart reports whether a value starts after any spaces.
func (p *peek) valueStart() bool {
	p.spacesOrEscapes()
	switch r := p.char(); {
	case closingQuote(r) != 0 || isOpener(r) || isDigit(r):
		return true
	case r == '(':
		p.skip()
		return p.valueStart()
	case r == '-' || r == '+':
		p.skip()
		p.take('.')
		return isDigit(p.char())
	}
	return p.scalar()
}

// scalar passes a whole number or literal.
func (p *peek) scalar() bool {
	if r := p.char(); startsNumber(r) {
		text := p.takeWhile(func(r rune) bool { return r >= 0 && r < utf8.RuneSelf && numeric[r] })
		var buf [peekCharacters + 1]byte
		return validNumber(appendTidyNumber(buf[:0], text)) && !isAlphanumeric(p.char())
	}
	return p.literal() != 0 && !isAlphanumeric(p.char())
}

var literals = [...]struct {
	word string
	kind Kind
}{{"true", True}, {"false", False}, {"null", Null}, {"True", True}, {"False", False}, {"None", Null}}

// literal passes a JSON or Python literal and returns its kind, or 0.
func (p *peek) literal() Kind {
	first := p.char()
	for i := range literals {
		if literal := &literals[i]; rune(literal.word[0]) == first && p.takeAll(literal.word) {
			return literal.kind
		}
	}
	return 0
}
