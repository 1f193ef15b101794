package lexer

// This file reads a backslash that begins no escape of JSON. Most such backslashes are kept,
// as in \d. But a writer who did not escape that one may not have meant the \n of C:\data\new
// as an escape either. So a string with both kinds is malformed, unless it is clearly LaTeX.

// An escapeKinds is a set of the kinds of valid escape. The kinds differ in how far they can
// be trusted in a string that also has a kept backslash.
type escapeKinds uint8

const (
	commonEscape   escapeKinds = 1 << iota // \\, \n, \r and \t are trusted if the other backslashes are LaTeX
	rareEscape                             // \b and \f are never trusted
	unicodeControl                         // \u000d and the like are trusted
)

var kindOfEscape = [256]escapeKinds{'\\': commonEscape, 'n': commonEscape, 'r': commonEscape, 't': commonEscape, 'b': rareEscape, 'f': rareEscape}

// A backslashes is what the lexer remembers of the backslashes in the open string.
type backslashes struct {
	decodedEscapes escapeKinds // the kinds of escape that were decoded
	keptBackslash  bool        // a backslash began no escape, as in \d
	markdown       bool        // a backslash was dropped from a value, as in get\_time
	latex          bool        // a backslash was clearly LaTeX
	validity       validity    // whether the whole string is valid JSON, once a LaTeX command has raised the question
	environments   uint8       // how many \begin wait for their \end
}

// backslashesUnclear reports whether a backslash that was read as an escape may
// have been meant as text.
func (s *stringState) backslashesUnclear() bool {
	if s.validity == valid && s.reported != 0 {
		return true // The string was read as valid JSON up to a quote, but that quote did not end it.
	}
	if s.markdown && (s.keptBackslash || s.hasRepair(LaTeX)) {
		return true // In a path or a formula, the backslash of \_ belongs to the text.
	}
	return s.keptBackslash && (s.decodedEscapes&rareEscape != 0 || s.decodedEscapes&commonEscape != 0 && !s.latex)
}

// slowEscape reads a backslash at the position that the grammar's loop did not decode. The
// byte after it has arrived.
func (l *Lexer) slowEscape() bool {
	text := l.buf[l.pos:]
	switch {
	case l.str.encoded:
		return l.encodedEscape()
	case text[1] == '\\' && l.str.environments > 0:
		return l.rowBreak()
	case escapeValue[text[1]] != 0:
		return l.escapeOrCommand()
	}

	r, size := unicodeEscape(text)
	switch {
	case size == 0:
		return l.waitInString()
	case size > 0:
		if r < ' ' {
			l.str.decodedEscapes |= unicodeControl
		}
		l.substitute(r, size)
	case l.opts.Strict:
		return l.failInString(BadEscape, `expected one of "\/bfnrt, or u and four hex digits, after the backslash`)
	case text[1] == '_' && l.state == inString && l.isMarkdownEscape():
		l.str.markdown, l.str.slow = true, true
		fallthrough
	case text[1] == '\'' || text[1] == '_' && l.state == inKey:
		l.reportOnce(ForeignEscape)
		l.substitute(rune(text[1]), 2)
	default:
		return l.invalidEscape()
	}
	return true
}

// isMarkdownEscape reports whether the \_ at the position is Markdown's underscore. It is
// not in a string that is a path or a formula, as a drive's colon or a kept backslash shows.
func (l *Lexer) isMarkdownEscape() bool {
	return !l.str.keptBackslash && !l.str.hasRepair(LaTeX) && !l.opts.LaTeX && l.buf[l.pos-1] != ':'
}

// shortEscape decodes the two-character escape at the position.
func (l *Lexer) shortEscape() bool {
	letter := l.buf[l.pos+1]
	l.str.decodedEscapes |= kindOfEscape[letter]
	l.substitute(rune(escapeValue[letter]), 2)
	return true
}

// invalidEscape keeps a backslash that begins no escape of JSON.
func (l *Lexer) invalidEscape() bool {
	p := l.peekAt(l.pos + 1)
	start, kind := p.cursor, InvalidEscape
	if p.foreignEscape() {
		kind = ForeignEscape
	}
	p.cursor = start
	word := p.takeWhile(isLetter)
	if l.mustWait(&p) {
		return l.waitInString()
	}
	l.str.keptBackslash, l.str.slow = true, true
	l.noteLaTeX(word, p.char())
	l.keepAsText(kind, 1)
	return true
}

// foreignEscape reports whether the text after a backslash is an escape in another
// language, whose writer may not have meant the backslash to stay.
func (p *peek) foreignEscape() bool {
	r := p.char()
	p.skip()
	switch r {
	case '_', '`', '\n', '\r': // Markdown, a template literal, or a line that goes on
		return true
	case 'a', 'e', 'v', '0': // \a is one, but C:\apps has none
		return !isLetter(p.char())
	case '1', '2', '3': // \101 is one, but the group \1 is not
		return len(p.takeWhile(isDigit)) == 2
	case 'x':
		return len(p.takeWhile(isHexDigit)) >= 2 || p.char() == '{'
	case 'U':
		return len(p.takeWhile(isHexDigit)) >= 8
	case 'u', 'N':
		return p.char() == '{'
	}
	return false
}
