package lexer

import "bytes"

// This file reads code that stands in prose with no fence around it: the arguments of
// find(filter={"stars": 4}), and the subscript of cfg["port"]. Its brackets hold no
// document. The code ends at its closer, at a blank line, or at a fence or another tag,
// so a parenthesis that never closes hides no more than its paragraph.

// A code is what the lexer remembers of the open call or subscript.
type code struct {
	depth    int   // how many parentheses and square brackets are open; 0 outside code
	quote    rune  // the quote that ends the open string, or 0
	escaped  int64 // the offset after the last backslash that escapes something
	inSpan   bool  // the code began between backticks, and ends with them
	setApart bool  // a bracket in the code would otherwise have been set apart
	closedAt int64 // the offset after the closer of the last code
}

// readParenthesis reads a '(', which begins code if it touches a name or other code. Chinese puts
// no space before an aside, so a name that is not ASCII also needs a keyword argument.
func (l *Lexer) readParenthesis() bool {
	before, p := bytes.TrimSuffix(l.lineSoFar(), []byte("!")), l.peekAt(l.pos+1)
	isCall := endsInASCIIWord(before) || l.afterCode() ||
		isAlphanumeric(lastChar(before)) && len(p.takeWhile(inWord)) > 0 && p.take('=')
	switch {
	case l.mustWait(&p):
		return false
	case isCall:
		return l.beginCode(1)
	}
	return l.readWords()
}

// atSubscript reports whether the '[' at the position touches a word, a '!', a ')' or
// another subscript.
func (l *Lexer) atSubscript() bool {
	before := l.lineSoFar()
	last := lastChar(before)
	return endsInASCIIWord(before) || last == '!' || last == ')' || l.afterCode()
}

// afterCode reports whether the closer of some code is the last character before the position.
func (l *Lexer) afterCode() bool { return l.offset() > 0 && l.prose.code.closedAt == l.offset() }

// endsInASCIIWord reports whether text ends in a letter or a digit. Underscores alone are
// Markdown's emphasis.
func endsInASCIIWord(text []byte) bool {
	last := lastChar(bytes.TrimRight(text, "_"))
	return isLetter(last) || isDigit(last)
}

// beginCode passes the opener of size bytes that begins some code.
func (l *Lexer) beginCode(size int) bool {
	l.prose.code = code{depth: 1, inSpan: l.prose.codeSpan}
	return l.passWords(size)
}

// codeText reads one mark of the open code, or a run of its text.
func (l *Lexer) codeText(r rune, size int) bool {
	ps, c := &l.prose, &l.prose.code
	switch {
	case (r == '`' || r == '~') && (c.quote == 0 || ps.lineStart || c.inSpan):
		return l.fenceMark(r)
	case c.quote != 0 && c.escaped == l.offset(): // A backslash escapes this character.
	case c.quote != 0 && r == '\\':
		c.escaped = l.offset() + 1
	case c.quote != 0:
		if r == c.quote {
			c.quote = 0
		}
	case (r == '"' || r == '\'') && !isAlphanumeric(lastChar(l.behind(l.pos))): // The quotes in don't and 27" open no string.
		c.quote = r
	case r == '(' || r == '（':
		c.depth++
	case isOpener(r):
		c.setApart = c.setApart || l.role() != Mention
		if r != '{' {
			c.depth++
		}
	case r == ')' || r == '）' || r == ']': // Chinese text may mix the two widths.
		c.depth--
		if c.depth == 0 {
			*c = code{closedAt: l.offset() + int64(size)}
		}
	}
	return l.readWords()
}

// abandonCode ends code that has not come to its closer. It may have been no code at all,
// and have hidden the answer. An example elsewhere must not take that answer's place.
func (l *Lexer) abandonCode() {
	if l.prose.code.setApart {
		l.emit(Unread, l.pos, nil)
	}
	l.prose.code = code{}
}
