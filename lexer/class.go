package lexer

import (
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"
)

// This file sorts bytes and characters. The functions on words test eight bytes at once, for
// the grammar's loop. Those on runes are for the slower steps, and take noChar as a character
// that belongs to no class.

// These are sets of bytes, as tables.
var (
	jsonSpace  = setOf(" \t\r\n")
	numeric    = setOf("0123456789+-.eE")
	endsNumber = setOf(",]}\n") // A space ends one too, but not in 1 000, so it takes the slow path.
)

func setOf(members string) (set [256]bool) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

// These serve to look at eight bytes in one word.
const (
	wordSize = 8
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// wordAt reads eight bytes of the window, of which some may be slack.
func wordAt(b []byte, i int) uint64 {
	return binary.LittleEndian.Uint64(b[i : i+wordSize : i+wordSize])
}

// firstStop sets the high bit of the first byte of word that is the string's quote, a
// backslash, a control character or not ASCII. The bits above that one mean nothing.
//
// Swap is the field of [stringState]. An XOR with it exchanges the quote and the space, so that
// one subtraction finds the quote along with the control characters.
func firstStop(word, swap uint64) uint64 {
	return ((word ^ swap - lowBits*(' '+1)) | (word ^ lowBits*'\\' - lowBits)) & highBits
}

// skipSpace returns the index after the JSON white space at b[i]. It skips indentation a word
// at a time.
func skipSpace(b []byte, i int) int {
	for uint(i) < uint(len(b)) && b[i] <= ' ' && jsonSpace[b[i]] {
		i++
		if i+wordSize <= len(b) && b[i] == ' ' {
			i += bits.TrailingZeros64(wordAt(b, i)^lowBits*' ') >> 3
		}
	}
	return i
}

func trimSpaceRight(b []byte) []byte {
	for len(b) > 0 && jsonSpace[b[len(b)-1]] {
		b = b[:len(b)-1]
	}
	return b
}

// skipWide returns the index after the valid multi-byte characters at b[i]. It stops at a
// curly quote, which may end a string.
func skipWide(b []byte, i int) int {
	for i < len(b) && b[i] >= utf8.RuneSelf {
		// U+3000 to U+CFFF, which is most of CJK, needs no range check.
		if i+2 < len(b) && b[i]-0xe3 <= 0xec-0xe3 && b[i+1]&0xc0 == 0x80 && b[i+2]&0xc0 == 0x80 {
			i += 3
			continue
		}
		r, size := utf8.DecodeRune(b[i:])
		if size == 1 || '‘' <= r && r <= '„' {
			break
		}
		i += size
	}
	return i
}

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}

func isDigit[C byte | rune](c C) bool { return '0' <= c && c <= '9' }

// isLetter reports whether r is an ASCII letter.
func isLetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

func isHexDigit(r rune) bool { return isDigit(r) || 'a' <= r|0x20 && r|0x20 <= 'f' }

func isOpener(r rune) bool { return r == '{' || r == '[' }

func isCloser(r rune) bool { return r == '}' || r == ']' }

// isSpace reports whether r is white space of any kind, a byte order mark or a zero-width
// space.
func isSpace(r rune) bool {
	return r == ' ' || r == '\n' || (r < ' ' || r > '~') && isOtherSpace(r)
}

func isOtherSpace(r rune) bool {
	return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b'
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

var asciiWord = setOf("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$@-.")

// inWord reports whether r can be part of a bare key.
func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return r >= 0 && asciiWord[r]
	}
	return isAlphanumeric(r) || unicode.IsMark(r)
}

// startsWord reports whether r can begin a bare key.
func startsWord(r rune) bool { return 'a' <= r && r <= 'z' || inWord(r) && r != '.' && r != '-' }

// closingQuote returns the quote that ends a string opened by r, or 0.
func closingQuote(r rune) rune {
	switch r {
	case '"', '\'':
		return r
	case '“', '”':
		return '”'
	case '„':
		return '“'
	case '‘', '’':
		return '’'
	}
	return 0
}

// toHalfWidth maps full-width JSON punctuation to ASCII.
func toHalfWidth(r rune) rune {
	switch r {
	case '｛', '｝', '［', '］', '：', '，':
		return r - ('｛' - '{')
	}
	return r
}
