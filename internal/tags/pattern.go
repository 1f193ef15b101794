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
		// Most of a pattern stands for itself.
		if want := pattern[i]; !mayBeSpecial[want] {
			if !standsFor(want, m.next()) {
				return false
			}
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
			m.takeWhile(func(c byte) bool { return !endsAnyText[c] })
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
			matches = m.takeWhile(func(c byte) bool { return !endsDetail[c] })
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

var (
	mayBeSpecial = firstBytes("*%… |{@#~'(^") // in a pattern
	endsAnyText  = firstBytes("<>{\n")
	endsDetail   = firstBytes("<>[{\"'\n")
)

// firstBytes returns the set of the first byte of each character.
func firstBytes(characters string) (set [256]bool) {
	for _, c := range characters {
		set[string(c)[0]] = true
	}
	return set
}

// next returns the next byte, or 0 at the end of the text.
func (m *matcher[T]) next() byte {
	if m.at == len(m.text) {
		m.sawEnd = true
		return 0
	}
	return m.text[m.at]
}

// standsFor reports whether a plain byte of a pattern matches one of the text. A lower-case
// letter stands for either case.
func standsFor(want, got byte) bool {
	return got == want || 'a' <= want && want <= 'z' && got == want-'a'+'A'
}

// take passes a character if it is next.
func (m *matcher[T]) take(char string) bool {
	start := m.at
	for i := range len(char) {
		if !standsFor(char[i], m.next()) {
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
