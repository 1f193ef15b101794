package payload

// This file reads one string or number at a place where a payload is known to have one.

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"sync"

	"github.com/jsondrip/jsondrip/lexer"
)

// wholeNumber returns how many digits a text starts with, and whether JSON allows them as a number.
func wholeNumber(text []byte) (size int, ok bool) {
	for size < len(text) && '0' <= text[size] && text[size] <= '9' {
		size++
	}
	return size, size == 1 || size > 1 && text[0] != '0'
}

const (
	wordSize = 8
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// plainPrefix returns how many bytes at the start of a text need no check and no decoding in
// a string. It takes a word at a time, because a loop over the bytes of a text this short ends
// in a branch that the processor cannot predict.
func plainPrefix(text []byte) int {
	for at := 0; at < len(text); at += wordSize {
		word := wordAt(text, at)
		control, quote, backslash := word-lowBits*' ', (word^lowBits*'"')-lowBits, (word^lowBits*'\\')-lowBits
		if stops := (word | control | quote | backslash) & highBits; stops != 0 {
			return min(at+bits.TrailingZeros64(stops)/8, len(text))
		}
	}
	return len(text)
}

// spaces returns how many spaces a text starts with.
func spaces(text []byte) int {
	for at := 0; at < len(text); at += wordSize {
		if others := wordAt(text, at) ^ lowBits*' '; others != 0 {
			return min(at+bits.TrailingZeros64(others)/8, len(text))
		}
	}
	return len(text)
}

// wordAt returns eight bytes of a text as a number. Those past the text's end may be anything.
func wordAt(text []byte, at int) uint64 {
	if at+wordSize <= cap(text) {
		return binary.LittleEndian.Uint64(text[at : at+wordSize])
	}
	var word [wordSize]byte
	copy(word[:], text[at:])
	return binary.LittleEndian.Uint64(word[:])
}

// A stringReader reads strings. It leaves all but plain ASCII to the lexer.
type stringReader struct {
	lexer *stringLexer // nil until it is needed
}

// A stringLexer takes the content of strings as the pieces of one endless string, which is
// much quicker than starting a text for each.
type stringLexer struct {
	*lexer.Lexer
	buffer []byte
}

var stringLexers = sync.Pool{New: func() any {
	l := &stringLexer{Lexer: newLexer()}
	l.ScanString(`"`)
	return l
}}

// read reads the string whose opening quote stands before a text. It returns the content, which
// is valid until the next call, and the index of the closing quote.
func (r *stringReader) read(text []byte) (content []byte, size int, ok bool) {
	size = plainPrefix(text)
	if size < len(text) && text[size] == '"' {
		return text[:size], size, true
	}
	size += ClosingQuote(text[size:], '"')
	if size == len(text) {
		return nil, 0, false
	}
	content, ok = r.decode(text[:size])
	return content, size, ok
}

// decode has the lexer check and decode the content of a string. A space after the content makes
// the lexer settle all of it, as the closing quote would.
func (r *stringReader) decode(written []byte) (content []byte, ok bool) {
	if r.lexer == nil {
		r.lexer = stringLexers.Get().(*stringLexer)
	}
	l := r.lexer
	l.buffer = append(append(l.buffer[:0], written...), ' ')
	tokens := l.ScanString(string(l.buffer))
	if len(tokens) == 0 || l.Err() != nil {
		r.lexer = nil // The lexer has stopped for good.
		return nil, false
	}
	content = tokens[0].Text
	if len(tokens) > 1 {
		content = l.buffer[:0]
		for i := range tokens {
			content = append(content, tokens[i].Text...)
		}
	}
	return bytes.CutSuffix(content, []byte(" "))
}

// release passes the lexer on.
func (r *stringReader) release() {
	if r.lexer != nil && cap(r.lexer.buffer) <= keptSize {
		stringLexers.Put(r.lexer)
	}
	r.lexer = nil
}
