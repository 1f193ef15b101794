package lexer

import "unicode/utf8"

// This file reads a document inside a JSON string, such as "{\"a\": 1}". The document is read
// where it stands, so that offsets stay true. Its strings open and close with \", and each
// escape in them is decoded twice.

// beginEncoded starts a document inside the string that opens at the position.
func (l *Lexer) beginEncoded() bool {
	l.beginInProse()
	l.repaired(DoubleEncoded, l.offset())
	l.repairs.inQuotes = true
	l.pos++
	return true
}

// encodedDocument reports whether a string starts here that holds a document: after an
// opener, only numbers, literals and punctuation lead to an escaped quote, or to the
// end of the string and its line.
func (p *peek) encodedDocument() bool {
	if !p.take('"') {
		return false
	}
	p.spacesOrEscapes()
	if !isOpener(p.char()) {
		return false
	}
	for {
		p.spacesOrEscapes()
		switch r := p.char(); {
		case r == noChar || p.escapedQuote():
			return true
		case p.take('"'):
			return isCloser(rune(p.text[p.at-2])) && p.lineEnds()
		case isOpener(r) || isCloser(r) || r == ',':
			p.take(r)
		case !p.scalar():
			return p.undecided()
		}
	}
}

func (p *peek) escapedQuote() bool { return p.takeAll(`\"`) || p.takeAll(`\u0022`) }

// closeEncodedDocument passes the quote after the root's closer.
func (l *Lexer) closeEncodedDocument() bool {
	p := l.peekAt(l.pos)
	p.spacesOrEscapes()
	switch {
	case p.take('"'):
		l.pos += p.at
		l.repairs.inQuotes = false
		return true
	case p.outOfText:
		return false
	}
	return l.fail(l.pos, UnexpectedMark, "expected the end of the string that holds the document")
}

// backslashBetweenTokens reads a backslash between tokens: escaped white space, or the escaped
// quote that opens a string or key.
func (l *Lexer) backslashBetweenTokens() bool {
	r, size := anyEscape(l.buf[l.pos:])
	switch {
	case size == 0:
		return false
	case size == 2 && jsonSpace[r] && l.repairs.inQuotes:
		l.pos += size
	case size == 2 && jsonSpace[r]:
		l.repairedRun(EscapedSpace, size)
		l.pos += size
	case r == '"' && l.atAnyKey():
		l.openEncodedString(inKey, size)
	case r == '"' && l.atAnyValue():
		l.openEncodedString(inString, size)
	default:
		return l.unexpected(l.expected())
	}
	return true
}

// openEncodedString starts a string or key at an escaped quote of size bytes.
func (l *Lexer) openEncodedString(next state, size int) {
	if !l.repairs.inQuotes {
		l.repaired(DoubleEncoded, l.offset())
	}
	l.str = doubleQuoted
	l.str.encoded, l.str.slow = true, true
	l.pos += size
	l.state, l.tokenStart, l.contentStart = next, l.pos, l.pos
}

// encodedEscape reads a backslash in a string that \" opened.
func (l *Lexer) encodedEscape() bool {
	r, size := anyEscape(l.buf[l.pos:])
	switch {
	case r == '"':
		return l.endString(size)
	case r == '\\' && !l.repairs.inQuotes:
		return l.failInString(BadEscape, "the string's quotes are escaped, so this backslash could be escaped once or twice")
	case r == '\\':
		r, size = twiceEscaped(l.buf[l.pos:])
	case size > 0 && r < ' ':
		l.reportOnce(ControlCharacter)
	}
	switch {
	case size == 0:
		return l.waitInString()
	case size < 0:
		return l.failInString(BadEscape, "a document inside a string has an invalid escape")
	}
	l.substitute(r, size)
	return true
}

// twiceEscaped decodes an escape whose own characters are escaped, such as \\n or
// \\\". Its results are those of unicodeEscape.
func twiceEscaped(text []byte) (r rune, size int) {
	var once [len(`\ud83c\udf38`)]byte // the escape, decoded once
	var ends [len(once)]int            // where each of its bytes ends in text
	for n, at := 0, 0; size == 0 && at < len(text); n++ {
		c, width := rune(text[at]), 1
		if c == '\\' {
			c, width = anyEscape(text[at:])
		}
		switch {
		case width == 0:
			return 0, 0
		case width < 0 || text[at] == '"':
			return 0, -1
		}
		at += width
		once[n], ends[n] = byte(min(c, utf8.RuneSelf)), at
		r, size = anyEscape(once[:n+1])
	}
	if size <= 0 {
		return 0, size
	}
	return r, ends[size-1]
}
