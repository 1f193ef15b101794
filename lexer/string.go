package lexer

import (
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// stringState is what the lexer remembers of the open string or key.
type stringState struct {
	quote  byte // the ASCII quote that needs a look
	odd    bool // the grammar's loop cannot end this string by itself
	begun  bool // a piece has been reported
	curly  int  // how many “ in it are still open
	closer rune // the quote that ends it, if not the ASCII double one

	unpaired bool // an inner quote waits for its partner
	lenient  bool // one may have been an inch mark, so they need not pair up

	invalidEscape  bool // such as \d
	doubtfulEscape bool // valid, but also what a path or LaTeX would hold, such as \n
}

// openOddString starts a string or key at a quote that JSON does not allow.
func (l *Lexer) openOddString(next state, quote rune, size int) {
	l.str = stringState{quote: '"', odd: true, closer: closingQuote(quote)}
	if quote == '\'' {
		l.str.quote = '\''
		l.repaired(SingleQuotes, l.offset())
	} else {
		l.repaired(CurlyQuotes, l.offset())
	}
	l.pos += size
	l.state, l.from, l.mark = next, l.pos, l.pos
}

// stringMark reads a character that does not simply stand for itself.
func (l *Lexer) stringMark() bool {
	if l.buf[l.pos] == '\\' {
		return l.escape()
	}
	if !utf8.FullRune(l.buf[l.pos:]) {
		return l.hold()
	}
	r, size := utf8.DecodeRune(l.buf[l.pos:])
	switch {
	case r == utf8.RuneError:
		return l.failInString(l.pos, invalidUTF8(l.buf[l.pos]))
	case r < ' ' && l.opts.Strict:
		return l.failInString(l.pos, fmt.Sprintf("expected an escape, found the control character %q in a string", r))
	case r < ' ':
		l.keep(ControlCharacter, size)
		return true
	case l.opts.Strict && r == '"':
		return l.endString(size)
	case l.opts.Strict:
		l.pos += size
		return true
	}
	return l.quoteMark(r, size)
}

func invalidUTF8(c byte) string {
	return fmt.Sprintf("expected UTF-8, found the byte %#02x; the text may be in another encoding", c)
}

// flush reports the content of a string value up to the position.
func (l *Lexer) flush() {
	if l.state == inString && (l.pos > l.mark || !l.str.begun) {
		l.emit(StringPiece, l.mark, l.buf[l.mark:l.pos])
		l.mark, l.str.begun = l.pos, true
	}
}

// hold waits for more text, having reported all that is settled.
func (l *Lexer) hold() bool {
	l.flush()
	return false
}

// keep takes size bytes as content, though JSON would not.
func (l *Lexer) keep(kind RepairKind, size int) {
	l.flush()
	l.repaired(kind, l.offset())
	l.pos += size
}

// substitute takes text as the content of the next size bytes.
func (l *Lexer) substitute(text []byte, size int) {
	if l.state == inKey {
		l.key = append(append(l.key, l.buf[l.mark:l.pos]...), text...)
		l.str.odd = true
	} else {
		if l.pos > l.mark {
			l.emit(StringPiece, l.mark, l.buf[l.mark:l.pos])
		}
		l.emit(StringPiece, l.pos, text)
		l.str.begun = true
	}
	l.pos += size
	l.mark = l.pos
}

// endString ends the string or key at a quote of size bytes.
func (l *Lexer) endString(size int) bool {
	text := l.buf[l.mark:l.pos]
	if l.state == inKey {
		if len(l.key) > 0 {
			text, l.key = l.own(append(l.key, text...)...), l.key[:0]
		}
		l.emit(Key, l.from, text)
		l.state = atColon
	} else {
		l.emit(String, l.mark, text)
		l.state = atComma
	}
	l.pos += size
	return true
}

func (l *Lexer) failInString(at int, cause string) bool {
	l.flush()
	l.fail(at, cause)
	l.wreck.quote = l.str.quote
	return true
}

// unescaped maps the letter of a two-character escape to what it stands for.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// escape reads the escape at the position, whole or not at all.
func (l *Lexer) escape() bool {
	text := l.buf[l.pos:]
	if len(text) < 2 {
		return l.hold()
	}
	if letter := int(text[1]); unescaped[letter] != 0 {
		if letter != '"' && letter != '/' {
			if l.str.doubtfulEscape = true; l.str.invalidEscape {
				return l.failInString(l.pos, mixedEscapes)
			}
		}
		l.substitute(unescaped[letter:letter+1], 2)
		return true
	}

	r, size := unicodeEscape(text)
	switch {
	case size == 0:
		return l.hold()
	case size > 0:
		var buf [utf8.UTFMax]byte
		l.substitute(l.own(utf8.AppendRune(buf[:0], r)...), size)
	case l.opts.Strict:
		return l.failInString(l.pos, `expected one of "\/bfnrt, or u and four hex digits, after the backslash`)
	case text[1] == '\'':
		l.keep(InvalidEscape, 0)
		l.substitute(text[1:2], 2)
	case l.str.doubtfulEscape:
		return l.failInString(l.pos, mixedEscapes)
	default:
		l.str.invalidEscape = true
		l.keep(InvalidEscape, 1)
	}
	return true
}

const mixedEscapes = "the string has both an invalid escape and a valid one, so a backslash could mean either"

// unicodeEscape decodes \uXXXX, or a surrogate pair of them. The size is 0 if
// more text is needed and -1 if text holds no such escape.
func unicodeEscape(text []byte) (r rune, size int) {
	r, size = codeUnit(text)
	if size <= 0 || !utf16.IsSurrogate(r) {
		return r, size
	}
	if r < 0xdc00 {
		low, more := codeUnit(text[size:])
		if more == 0 {
			return 0, 0
		}
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, size + more
		}
	}
	return utf8.RuneError, size
}

func codeUnit(text []byte) (r rune, size int) {
	const whole = len(`\uXXXX`)
	for i, c := range text[:min(len(text), whole)] {
		switch {
		case i < 2 && c == `\u`[i]:
		case i >= 2 && isDigit(c):
			r = r<<4 | rune(c-'0')
		case i >= 2 && 'a' <= c|0x20 && c|0x20 <= 'f':
			r = r<<4 | rune(c|0x20-'a'+10)
		default:
			return 0, -1
		}
	}
	if len(text) < whole {
		return 0, 0
	}
	return r, whole
}
