package textcall

import (
	"sync"

	"github.com/jsondrip/jsondrip/lexer"
)

// A scanner runs the lexer over a stretch of the reader's text: some words, or some JSON.
type scanner struct {
	lexer  *lexer.Lexer // nil until it is needed
	start  int          // the offset at which the lexer's text begins
	fed    int          // the offset up to which it has had the text
	closed bool
}

// scanSize is the most text that the lexer gets at once. What it has been given beyond the end
// of its stretch is read again, so this keeps the reading linear however large a write is.
const scanSize = 256

var lexers = sync.Pool{New: func() any { return lexer.New(lexer.Options{}) }}

// begin starts a stretch at an offset.
func (s *scanner) begin(offset int, options lexer.Options) {
	if s.lexer == nil {
		s.lexer = lexers.Get().(*lexer.Lexer)
	}
	s.lexer.Reset(options)
	s.start, s.fed, s.closed = offset, offset, false
}

// offsetOf returns where in the reader's text a token begins.
func (s *scanner) offsetOf(t *lexer.Token) int { return s.start + int(t.Offset) }

// leastEndOf returns an offset that a token of a value reaches at least. A string with escapes
// goes further than its Text shows.
func (s *scanner) leastEndOf(t *lexer.Token) int { return s.offsetOf(t) + len(t.Text) }

func (s *scanner) release() {
	if s.lexer != nil {
		lexers.Put(s.lexer)
		s.lexer = nil
	}
}

// scan gives the lexer its next piece, or the end of the text. It reports false if there is
// nothing to give.
func (r *Reader) scan() (tokens []lexer.Token, scanned bool) {
	s := &r.scanner
	piece := r.text.from(s.fed)
	switch {
	case piece != "":
		piece = piece[:min(len(piece), scanSize)]
		s.fed += len(piece)
		return s.lexer.ScanString(piece), true
	case !r.ended || s.closed:
		return nil, false
	}
	s.closed = true
	if r.cut {
		return s.lexer.Cut(), true
	}
	return s.lexer.Close(), true
}

// isValue reports whether a token is a part of a document's value.
func isValue(t *lexer.Token) bool { return lexer.ObjectStart <= t.Kind && t.Kind <= lexer.Null }

// depthChange returns by how much a token changes the number of open containers.
func depthChange(t *lexer.Token) int {
	switch t.Kind {
	case lexer.ObjectStart, lexer.ArrayStart:
		return +1
	case lexer.ObjectEnd, lexer.ArrayEnd:
		return -1
	}
	return 0
}
