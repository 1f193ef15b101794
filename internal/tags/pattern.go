package tags

import (
	"strings"
	"unicode/utf8"
)

// A matcher compares a text with one pattern of the table. It works on bytes, so a text
// that ends inside a character is only a text that has not all arrived.
type matcher[T Text] struct {
	text   T
	at     int
	sawEnd bool // it looked for a byte past the end of the text

	name    span    // what @ matched
	details [2]span // what each # matched
	taken   int     // how many details there are
}

// A span is a piece of the matcher's text.
type span struct{ start, end int }

// takePattern passes the text that the pattern matches, and reports whether there is any.
func (m *matcher[T]) takePattern(pattern string) bool {
	for i := 0; i < len(pattern); {
		// Most of a pattern stands for itself, and the text has it in the same case.
		if want := pattern[i]; m.at < len(m.text) && m.text[m.at] == want && !mayBeSpecial[want] {
			i++
			m.at++
			continue
		}
		want, size := utf8.DecodeRuneInString(pattern[i:])
		start, matches := m.at, true
		switch want {
		case '*':
			if !m.takeWhile(inName) || !m.take(":") {
				m.at = start
			}
		case '%':
			matches = m.takeWhile(inName)
		case '…':
			m.takeWhile(func(c byte) bool { return strings.IndexByte("<>{\n", c) < 0 })
		case ' ':
			m.takeWhile(func(c byte) bool { return c == ' ' })
		case '|':
			matches = false
			for m.take("|") || m.take("｜") {
				matches = true
			}
		case '{':
			return m.next() == '{'
		case '@':
			matches = m.takeWhile(InToolName)
			m.name = span{start, m.at}
		case '#':
			matches = m.takeWhile(func(c byte) bool { return strings.IndexByte("<>[{\"'\n", c) < 0 })
			m.details[m.taken] = span{start, m.at}
			m.taken++
		case '~':
			m.takeWhile(func(c byte) bool { return c <= ' ' })
		case '\'':
			_ = m.take(`"`) || m.take("'")
		case '(':
			size = strings.IndexByte(pattern[i:], ')') + 1
			if taken := m.taken; !m.takePattern(pattern[i+1 : i+size-1]) {
				m.at, m.taken = start, taken
			}
		case '^':
			matches = m.takePattern(pattern[i+1:])
			m.at = start
			return matches
		default:
			matches = m.take(pattern[i : i+size])
		}
		if !matches {
			return false
		}
		i += size
	}
	return true
}

// mayBeSpecial holds the first byte of each special character of a pattern.
var mayBeSpecial = func() (set [256]bool) {
	for _, special := range "*%… |{@#~'(^" {
		set[string(special)[0]] = true
	}
	return set
}()

// A lead is what follows the first byte of a text. Comparing it spares most patterns the matcher.
type lead struct {
	known   bool // enough of the text has come
	closes  bool // a slash is next
	first   byte // the byte after that
	unfixed byte // the byte after a prefix such as "seed:", or else first; 0 if a prefix may be arriving
}

func leadOf[T Text](text T) (l lead) {
	at := 1
	if at < len(text) && text[at] == '/' {
		l.closes = true
		at++
	}
	end := at
	for end < min(len(text), MaxSize) && inName(text[end]) {
		end++
	}
	switch {
	case at == len(text):
		return l
	case end == len(text) || text[end] == ':' && end+1 == len(text):
		l.unfixed = 0
	case text[end] == ':' && end > at:
		l.unfixed = text[end+1]
	default:
		l.unfixed = text[at]
	}
	l.known, l.first = true, text[at]
	return l
}

// mayMatch reports whether a pattern may match a text with this lead, if their first bytes agree.
func (l lead) mayMatch(pattern string) bool {
	if !l.known {
		return true
	}
	if (pattern[1] == '/') != l.closes {
		return false
	}
	at, got := 1, l.first
	if l.closes {
		at++
	}
	if pattern[at] == '*' {
		if l.unfixed == 0 {
			return true
		}
		at, got = at+1, l.unfixed
	}
	want := pattern[at]
	return want == got || want == got|0x20 || want == '%' || want == '|' && got == "｜"[0]
}

// next returns the next byte, or 0 at the end of the text.
func (m *matcher[T]) next() byte {
	if m.at == len(m.text) {
		m.sawEnd = true
		return 0
	}
	return m.text[m.at]
}

// take passes a character if it is next. A lower-case letter stands for either case.
func (m *matcher[T]) take(char string) bool {
	start := m.at
	for i := range len(char) {
		want, got := char[i], m.next()
		if got != want && (want < 'a' || want > 'z' || got != want-'a'+'A') {
			m.at = start
			return false
		}
		m.at++
	}
	return true
}

// takeWhile passes the bytes that fit, and reports whether there were any.
func (m *matcher[T]) takeWhile(fits func(byte) bool) bool {
	start := m.at
	for c := m.next(); c != 0 && fits(c); c = m.next() {
		m.at++
	}
	return m.at > start
}

// inName reports whether c can be a byte of a tool's name or of a tag's prefix.
func inName(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '-' || c == '.'
}

// InToolName reports whether c can be a byte of the name in a call's head.
func InToolName(c byte) bool { return inName(c) || c == '/' || c >= utf8.RuneSelf }
