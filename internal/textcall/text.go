package textcall

import (
	"strings"

	"github.com/jsondrip/jsondrip/internal/tags"
)

// This file keeps the text that the reader still needs, and has the searches in it.

// A byteSet is a set of bytes.
type byteSet [256]bool

var (
	endsName   = bytesWhere(func(c byte) bool { return !tags.InToolName(c) })
	endsMarkup = bytesWhere(func(c byte) bool { return strings.IndexByte(">]{(", c) >= 0 })

	// JSON ends at a brace, which may be a full-width one. If it is broken, it ends at a line that has a tag.
	stopsJSON   = bytesWhere(func(c byte) bool { return c == '}' || c == "｝"[0] || c == '\n' })
	stopsValue  = bytesWhere(func(c byte) bool { return needsEscape(c) || c == '<' })
	stopsString = bytesWhere(func(c byte) bool { return needsEscape(c) || c == '<' || c == '\'' })
)

func bytesWhere(holds func(byte) bool) *byteSet {
	var set byteSet
	for c := range set {
		set[c] = holds(byte(c))
	}
	return &set
}

// indexIn returns the offset of the first byte of text that is in the set, or else the text's size.
func (s *byteSet) indexIn(text string) int {
	for i := range len(text) {
		if s[text[i]] {
			return i
		}
	}
	return len(text)
}

// spaceSize returns the size of the white space that begins text.
func spaceSize(text string) int {
	n := 0
	for n < len(text) && (text[n] == ' ' || text[n] == '\n' || text[n] == '\t' || text[n] == '\r') {
		n++
	}
	return n
}

// nameSize returns the size of the tool's name that begins text.
func nameSize(text string) int { return endsName.indexIn(text) }

// A window is the end of the text. The strings that it returns never change, so a piece can
// be a part of one.
type window struct {
	held   string
	start  int             // the offset of held
	buffer strings.Builder // ends with held, if that has grown over several writes
	grown  bool
}

func (w *window) add(text string) {
	if w.held == "" {
		w.held, w.grown = text, false
		return
	}
	size := len(w.held) + len(text)
	need := len(text)
	if !w.grown {
		need = size
	}
	if w.buffer.Cap()-w.buffer.Len() < need {
		w.buffer.Reset()
		w.buffer.Grow(max(2*size, 256))
		w.grown = false
	}
	if !w.grown {
		w.buffer.WriteString(w.held)
	}
	w.buffer.WriteString(text)
	w.held, w.grown = w.buffer.String()[w.buffer.Len()-size:], true
}

func (w *window) dropTo(offset int)             { w.held, w.start = w.from(offset), offset }
func (w *window) from(offset int) string        { return w.held[offset-w.start:] }
func (w *window) between(start, end int) string { return w.held[start-w.start : end-w.start] }
func (w *window) end() int                      { return w.start + len(w.held) }
