// Package textcall takes the tool calls out of a model's text while it arrives.
//
// A [Reader] splits the text into words and calls. It writes the arguments of each call as
// JSON text, whatever their syntax was, and judges none of that JSON. Package stream parses
// and checks it like the arguments of any other call.
//
// The families of models are rows in the table of package tags. This package knows only
// their shapes, and has a file for each:
//
//	json.go     an envelope, or JSON after a head that has the name
//	tagged.go   a key and a raw value for each argument
//	literal.go  a Python call, or Gemma's object with tokens for quotes
//
// Two more files read what is around the calls. In words.go the lexer finds the markers, so
// that reasoning, fences and backticks mean here what they mean without this package. In
// gap.go the reader decides whether a call begins, and in which shape.
//
// The closing brace of a call's arguments is written last, when the whole call has been read
// and any flaw in it is known. So a call that is cut never looks whole.
package textcall

import (
	"iter"
	"strings"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/tags"
	"github.com/jsondrip/jsondrip/lexer"
)

// A Caller is what a reader needs to know of the program that it reads for.
type Caller interface {
	// Declares reports whether there is a tool of this name, and Tools yields every name.
	Declares(tool string) bool
	Tools() iter.Seq[string]

	// KindsAt returns the kinds of value that a tool takes for a key, or zero if that is not known.
	KindsAt(tool, key string) engine.Kinds

	// IsSafe reports whether a call may run although its JSON needed this repair.
	IsSafe(lexer.RepairKind) bool
}

// A Piece is some words, or some of a call's arguments. A piece of a call may have no text.
// It then says that the call has begun, or has changed.
type Piece struct {
	Call *Call // nil for words
	Text string
}

// A Reader reads one text. It works in steps, as the lexer does. A step looks at the text from
// "the position". Either it moves on and returns true, or it returns false because it needs
// more text.
type Reader struct {
	caller  Caller
	options lexer.Options

	text       window
	pos        int  // the offset of the next byte to read
	mark       int  // the text before this offset has been handed on or dropped
	ended, cut bool // no more text will come, and its writer had not finished
	inName     bool // the last step waits in a tag or a head, which more letters cannot end

	step    func(*Reader) bool
	scanner scanner
	words   words
	gap     gap
	trial   trial
	json    jsonCall
	tagged  taggedCall
	literal literalCall

	calls     []*Call
	call      *Call // the open call, if any
	pieces    []Piece
	arguments arguments
}

// NewReader returns a reader at the start of a text. Of the options it uses the limits and
// InReasoning.
func NewReader(caller Caller, options lexer.Options) *Reader {
	r := &Reader{caller: caller, step: (*Reader).readGap}
	r.options = lexer.Options{MaxDepth: options.MaxDepth, MaxSize: options.MaxSize}
	if options.InReasoning {
		r.beginWords(true)
	}
	return r
}

// Write reads the next piece of the text, and returns what that settles. The slice is valid
// until the next call.
func (r *Reader) Write(text string) []Piece {
	r.text.add(text)
	if r.inName && r.Held() < tags.MaxSize && nameSize(text) == len(text) {
		return nil
	}
	return r.run()
}

// End says that no more text will come, and returns what was held back. A text is cut if its
// writer had not finished. The reader cannot be used afterwards.
func (r *Reader) End(cut bool) []Piece {
	r.ended, r.cut = true, cut
	pieces := r.run()
	r.scanner.release()
	return pieces
}

// Held returns about how many bytes the reader holds back.
func (r *Reader) Held() int {
	return len(r.text.held) + len(r.tagged.gathered) + len(r.literal.closers) + r.trial.size
}

// IsSettled reports whether the end of the text would add nothing, and change no call.
func (r *Reader) IsSettled() bool { return r.Held() == 0 && r.call == nil && !r.trial.open }

// run takes steps until more text is needed.
func (r *Reader) run() []Piece {
	r.pieces, r.inName = r.pieces[:0], false
	for r.step(r) {
	}
	if r.trial.open {
		r.text.dropTo(r.trial.start)
	} else {
		r.flushArguments()
		r.text.dropTo(r.mark)
	}
	return r.pieces
}

// rest returns the text from the position on.
func (r *Reader) rest() string { return r.text.from(r.pos) }

// consume moves the position on by n bytes, which are needed no longer.
func (r *Reader) consume(n int) {
	r.pos += n
	r.mark = r.pos
}

// mustWait reports whether a match that is undecided may yet be decided by more text.
func (r *Reader) mustWait(undecided bool) bool {
	r.inName = undecided && !r.ended
	return r.inName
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
func nameSize(text string) int {
	n := 0
	for n < len(text) && tags.InToolName(text[n]) {
		n++
	}
	return n
}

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
