package lexer

// A doubt says how far to trust a valid escape in a string whose writer also left
// a backslash unescaped, as in C:\data\new.
type doubt uint8

const (
	doubtful   doubt = 1 << iota // it is an escape if the other backslashes are LaTeX
	unlikely                     // no one means a backspace or a form feed there
	spelledOut                   // it is a control character written as \u000d
)

var doubts = [256]doubt{'\\': doubtful, 'n': doubtful, 'r': doubtful, 't': doubtful, 'b': unlikely, 'f': unlikely}

// backslashes is what the lexer remembers of the backslashes in the open string.
type backslashes struct {
	doubts       doubt    // of the escapes that were decoded
	unescaped    bool     // one began no escape, as in \d
	markdown     bool     // one was dropped from a value, as in get\_time
	latex        bool     // one was clearly LaTeX
	validity     validity // of the whole string, once a LaTeX command has raised the question
	environments uint8    // how many \begin wait for their \end
}

// backslashesUnclear reports whether a backslash that was read as an escape may
// have been meant as text.
func (s *stringState) backslashesUnclear() bool {
	if s.validity == valid && s.reported != 0 {
		return true // A quote that seemed to end the string did not.
	}
	if s.markdown && (s.unescaped || s.needed(LaTeX)) {
		return true // In a path or a formula, the backslash of \_ belongs to the text.
	}
	return s.unescaped && (s.doubts&unlikely != 0 || s.doubts&doubtful != 0 && !s.latex)
}

// escape reads any other backslash at the position. The byte after it has arrived.
func (l *Lexer) escape() bool {
	text := l.buf[l.pos:]
	switch {
	case l.str.encoded:
		return l.encodedEscape()
	case text[1] == '\\' && l.str.environments > 0:
		return l.rowBreak()
	case unescaped[text[1]] != 0:
		return l.escapeOrCommand()
	}

	r, size := unicodeEscape(text)
	switch {
	case size == 0:
		return l.hold()
	case size > 0:
		if r < ' ' {
			l.str.doubts |= spelledOut
		}
		l.substitute(r, size)
	case l.opts.Strict:
		return l.failInString(BadEscape, `expected one of "\/bfnrt, or u and four hex digits, after the backslash`)
	case text[1] == '\'' || text[1] == '_' && (l.state == inKey || l.isMarkdownEscape()):
		l.str.markdown = l.str.markdown || text[1] == '_' && l.state == inString
		l.report(ForeignEscape)
		l.substitute(rune(text[1]), 2)
	default:
		return l.invalidEscape()
	}
	return true
}

// isMarkdownEscape reports whether the \_ at the position is Markdown's underscore. It is
// not in a string that is a path or a formula, as a drive's colon or a kept backslash shows.
func (l *Lexer) isMarkdownEscape() bool {
	return !l.str.unescaped && !l.str.needed(LaTeX) && !l.opts.LaTeX && l.buf[l.pos-1] != ':'
}

// shortEscape decodes the two-character escape at the position.
func (l *Lexer) shortEscape() bool {
	letter := l.buf[l.pos+1]
	l.str.doubts |= doubts[letter]
	l.substitute(rune(unescaped[letter]), 2)
	return true
}

// invalidEscape keeps a backslash that begins no escape of JSON.
func (l *Lexer) invalidEscape() bool {
	p := l.peekAt(l.pos + 1)
	start, kind := p.spot, InvalidEscape
	if p.foreignEscape() {
		kind = ForeignEscape
	}
	p.spot = start
	word := p.takeWhile(isLetter)
	if l.mustWait(&p) {
		return l.hold()
	}
	l.str.unescaped, l.str.odd = true, true
	l.noteLaTeX(word, p.char())
	l.keep(kind, 1)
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
	case 'a', 'e', 'v', '0': // but not C:\apps
		return !isLetter(p.char())
	case '1', '2', '3': // \101, but not the group \1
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
