package lexer

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// This file decodes the escapes of JSON. A backslash that begins none, or that may begin a
// LaTeX command, is left to repair_escape.go and repair_latex.go.

// escapeValue maps the letter of a two-character escape to what it stands for.
var escapeValue = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape decodes the two-character escapes at the position, and the plain text
// around them, as one piece. It returns where it stopped.
func (l *Lexer) unescape() int {
	if !l.str.plainEscapes() {
		return l.pos
	}
	start := len(l.decoded)
	l.decoded = slices.Grow(l.decoded, len(l.buf)-l.contentStart)
	out, plain := l.decoded[start:cap(l.decoded)], l.pos-l.contentStart
	n, end := l.decode(out[plain:])
	if n > 0 {
		copy(out, l.buf[l.contentStart:l.pos])
		l.decoded = l.decoded[:start+plain+n]
		l.decodedPiece(start, end)
	}
	return end
}

// plainEscapes reports whether the escapes in the string are those of JSON.
func (s *stringState) plainEscapes() bool { return !s.encoded && s.environments == 0 }

// decode writes to out the ASCII text and the two-character escapes from the position on. It
// stops at anything else, which is at buf[end], and has then written n bytes.
func (l *Lexer) decode(out []byte) (n, end int) {
	b, i := l.buf, l.pos
	for uint(i) < uint(len(b)) {
		if i+wordSize < len(b) {
			word := wordAt(b, i)
			binary.LittleEndian.PutUint64(out[n:n+wordSize:n+wordSize], word)
			found := firstStop(word, l.str.swap)
			if found == 0 {
				i, n = i+wordSize, n+wordSize
				continue
			}
			plain := bits.TrailingZeros64(found) >> 3
			i, n = i+plain, n+plain
		} else if c := b[i]; byte(firstStop(uint64(c), l.str.swap)) == 0 {
			// The last bytes may have just been stored, and a word across two stores is slow to load.
			out[n] = c
			i, n = i+1, n+1
			continue
		}
		rest := b[i+1:]
		if b[i] != '\\' || len(rest) == 0 || escapeValue[rest[0]] == 0 || startsLikeCommand(rest) && l.mayBeCommand(rest) {
			break
		}
		out[n] = escapeValue[rest[0]]
		l.str.decodedEscapes |= kindOfEscape[rest[0]]
		i, n = i+2, n+1
	}
	return n, i
}

// openEscape reports whether the text that decode left is a backslash that the next
// piece must decide: it stands alone, or before a letter that may begin a command.
func openEscape(rest []byte) bool {
	return rest[0] == '\\' && (len(rest) == 1 || len(rest) == 2 && escapeValue[rest[1]] != 0)
}

// anyEscape decodes the escape of JSON that text begins with. Its results are
// those of unicodeEscape.
func anyEscape(text []byte) (r rune, size int) {
	if len(text) >= 2 && escapeValue[text[1]] != 0 {
		return rune(escapeValue[text[1]]), 2
	}
	return unicodeEscape(text)
}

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

// codeUnit decodes one \uXXXX. Its results are those of unicodeEscape.
func codeUnit(text []byte) (r rune, size int) {
	const whole = len(`\uXXXX`)
	for i, c := range text[:min(len(text), whole)] {
		switch {
		case i < 2 && c == `\u`[i]:
		case i >= 2 && isDigit(c):
			r = r<<4 | rune(c-'0')
		case i >= 2 && isHexDigit(rune(c)):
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
