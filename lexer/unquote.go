package lexer

import (
	"math/bits"
	"unicode/utf8"
)

// This file reads a string that has all arrived, at a place that the caller knows. It needs no
// state, and has no rule of its own: the characters and escapes are those of class.go and escape.go.

// Unquote reads the JSON string whose opening quote stands just before text, as a strict
// [Lexer] would. It returns the string's content and the index of its closing quote. It reports
// false if the string is not valid, or does not end in text.
//
// The content is a slice of text if the string has no escape. Otherwise it is written to the
// memory of room, if it fits there.
func Unquote(text, room []byte) (content []byte, end int, ok bool) {
	decoded, done := room[:0], 0 // The decoded bytes stand for text[:done].
	for end = nextStop(text, 0); end < len(text); end = nextStop(text, end) {
		switch c := text[end]; {
		case c == '"' && done == 0:
			return text[:end], end, true
		case c == '"':
			return append(decoded, text[done:end]...), end, true
		case c == '\\':
			r, size := anyEscape(text[end:])
			if size <= 0 {
				return nil, 0, false
			}
			decoded = utf8.AppendRune(append(decoded, text[done:end]...), r)
			end += size
			done = end
		default:
			_, size := utf8.DecodeRune(text[end:])
			if size == 1 { // The byte is a control character, or is not UTF-8.
				return nil, 0, false
			}
			end = skipWide(text, end+size)
		}
	}
	return nil, 0, false
}

// nextStop returns the index of the first byte from text[i] on that [firstStop] finds, or the
// length of the text. It takes a word at a time, because a loop over the bytes of a short string
// ends in a branch that the processor cannot predict.
func nextStop(text []byte, i int) int {
	for ; i+wordSize <= len(text); i += wordSize {
		if found := firstStop(wordAt(text, i), doubleQuoted.swap); found != 0 {
			return i + bits.TrailingZeros64(found)>>3
		}
	}
	for i < len(text) && byte(firstStop(uint64(text[i]), doubleQuoted.swap)) == 0 {
		i++
	}
	return i
}
