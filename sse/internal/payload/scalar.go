package payload

// This file reads one string or number at a place where a payload is known to have one.

import (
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

// isPlain has the bytes that need no check and no decoding in a string.
var isPlain = func() (plain [256]bool) {
	for c := ' '; c <= '~'; c++ {
		plain[c] = c != '"' && c != '\\'
	}
	return plain
}()

// A stringReader reads strings. It leaves all but printable ASCII to the lexer.
type stringReader struct {
	lexer *stringLexer // nil until it is needed
}

// A stringLexer takes strings as the elements of one endless array, which is quicker
// than starting a text for each.
type stringLexer struct {
	*lexer.Lexer
	element, content []byte
}

var stringLexers = sync.Pool{New: func() any {
	l := &stringLexer{Lexer: newLexer()}
	l.ScanString("[")
	return l
}}

// read reads the string whose opening quote stands before a text. It returns the content, which
// is valid until the next call, and the index of the closing quote.
func (r *stringReader) read(text []byte) (content []byte, size int, ok bool) {
	for size < len(text) && isPlain[text[size]] {
		size++
	}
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

// decode has the lexer check and decode the content of a string.
func (r *stringReader) decode(written []byte) (content []byte, ok bool) {
	if r.lexer == nil {
		r.lexer = stringLexers.Get().(*stringLexer)
	}
	l := r.lexer
	l.element = append(append(append(l.element[:0], '"'), written...), '"', ',')
	tokens := l.Scan(l.element)
	if len(tokens) == 0 || tokens[len(tokens)-1].Kind != lexer.String || l.Err() != nil {
		r.lexer = nil // The lexer has left its array, so it is not used again.
		return nil, false
	}
	l.content = l.content[:0]
	for i := range tokens {
		l.content = append(l.content, tokens[i].Text...)
	}
	return l.content, true
}

// release passes the lexer on.
func (r *stringReader) release() {
	if r.lexer != nil && cap(r.lexer.element) <= keptSize {
		stringLexers.Put(r.lexer)
	}
	r.lexer = nil
}
