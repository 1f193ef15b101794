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

	// Most writes are a few bytes that no step needs to see. The last step may say which bytes do matter.
	awaits *byteSet // text with none of these is only held, since it cannot end the markup that is
	stops  *byteSet // text with none of these goes into the open call's arguments as it is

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

	// Nothing in a raw value is escaped, so what seems to follow one may be more of it.
	sinceValue   []*Call // the last call that has a raw value, and the calls after it
	valueMayGoOn bool    // a raw value held a key, so the closer that ended it may have been that key's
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
	if r.awaits != nil && len(r.text.held) < tags.MaxSize && r.awaits.indexIn(text) == len(text) {
		return nil
	}
	return r.run()
}

// Pass is a short cut for [Reader.Write]. If the text is more of the last piece's call, just as
// it stands, Pass reads it and returns true. Otherwise it does nothing.
func (r *Reader) Pass(text string) bool {
	if r.stops == nil || r.stops.indexIn(text) < len(text) {
		return false
	}
	if r.json.inArguments { // The lexer must still see the text, but is quicker with much of it at once.
		if len(r.text.held) >= scanSize/2 {
			return false
		}
		r.text.add(text)
	} else {
		r.text.start += len(text)
	}
	r.consume(len(text))
	return true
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
	r.pieces, r.awaits = r.pieces[:0], nil
	for r.step(r) {
	}
	r.stops = r.stopsHere()
	if r.trial.open {
		r.text.dropTo(r.trial.start)
	} else {
		r.flushArguments()
		r.text.dropTo(r.mark)
	}
	return r.pieces
}

// stopsHere returns the bytes that [Reader.Pass] must leave to the steps, or nil if that is all.
func (r *Reader) stopsHere() *byteSet {
	switch {
	case r.call == nil || r.trial.open || r.rest() != "" || r.call.Flaw != "":
		return nil
	case r.json.inArguments:
		return stopsJSON
	case r.tagged.inString && !r.tagged.atStart:
		return stopsValue
	case r.literal.quote != "":
		return stopsString
	}
	return nil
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
	if !undecided || r.ended {
		return false
	}
	// The start of a tag may prove to be words or a value, which should not be late. After a
	// marker it is nearly always markup, and nothing is lost by waiting for its end.
	r.awaits = endsName
	if r.gap.marked && !r.tagged.inValue {
		r.awaits = endsMarkup
	}
	return true
}
