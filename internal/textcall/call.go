package textcall

import (
	"cmp"
	"math/rand/v2"
	"strings"

	"github.com/jsondrip/jsondrip/internal/feedback"
	"github.com/jsondrip/jsondrip/internal/tags"
)

// This file has the life of a call, which is the same in every shape: it begins, gets its name
// and its arguments, and is finished, broken or left unfinished.

// A Call is a tool call that was found in the text.
type Call struct {
	ID   string
	Name string // empty until it has come, which in an envelope may be last

	// Flaw says why the call must not run, whatever its arguments are. It is worded to follow
	// the call's name, and is empty for a good call.
	Flaw string

	// Retracted says that a lone </think> has shown the call to be only a thought.
	Retracted bool

	// Number is for the caller, who may note here which of its own calls this is.
	Number int

	family       *tags.Family // nil unless the call had a head
	hasArguments bool         // some text has been written for them
	answered     bool         // the model has written a result of its own for this call or an earlier one
}

// spoil gives a call its flaw. The first one stays.
func (c *Call) spoil(flaw string) { c.Flaw = cmp.Or(c.Flaw, flaw) }

// beginCall opens a call. Its family, name and id may be unknown.
func (r *Reader) beginCall(family *tags.Family, name, id string) {
	r.call = &Call{family: family, ID: strings.Clone(id)}
	if id != "" && r.gap.ids[id] {
		r.call.ID = ""
		r.call.spoil("has the id of an earlier call")
	} else if id != "" {
		if r.gap.ids == nil {
			r.gap.ids = map[string]bool{}
		}
		r.gap.ids[r.call.ID] = true
	}
	if r.call.ID == "" {
		r.call.ID = newID()
	}
	if len(r.calls) > 0 && r.calls[len(r.calls)-1].answered {
		r.call.answered = true
		r.call.spoil("follows a result that the model wrote itself, so it may rest on invented facts")
	}
	if r.words.line == quotedLine {
		r.call.spoil("stands in a block quote, so it may be only an example")
	}
	r.calls = append(r.calls, r.call)
	if len(r.sinceValue) > 0 {
		r.sinceValue = append(r.sinceValue, r.call)
	}
	if r.valueMayGoOn {
		r.call.spoil("may be only text in a value of an earlier call")
	}
	if name == "" {
		r.give(Piece{Call: r.call})
	} else {
		r.nameCall(name)
	}
}

// noteResult acts on the opener of a result. Before any call, that is only a word.
func (r *Reader) noteResult() {
	if len(r.calls) > 0 {
		r.calls[len(r.calls)-1].answered = true
	}
}

// newID returns nine letters or digits. Mistral's older templates take no other id back.
func newID() string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	var id [9]byte
	for i := range id {
		id[i] = alphabet[rand.N(len(alphabet))] //nolint:gosec // An id must only differ from the others.
	}
	return string(id[:])
}

// nameCall gives the open call its name.
func (r *Reader) nameCall(name string) {
	r.call.Name = strings.Clone(r.toolOf(name))
	if !r.caller.Declares(r.call.Name) {
		r.call.spoil(feedback.UnknownTool(r.caller.Tools()))
	}
	r.give(Piece{Call: r.call})
}

// toolOf returns the tool that a name stands for. Kimi and harmony put the caller's tools in
// a namespace of their own.
func (r *Reader) toolOf(name string) string {
	if tool, found := strings.CutPrefix(name, "functions."); found && !r.caller.Declares(name) {
		return tool
	}
	return name
}

// finishCall closes the open call, with the end of its arguments.
func (r *Reader) finishCall(end string) {
	r.write(end)
	r.flushArguments()
	r.call = nil
}

// leaveUnfinished closes a call that the text ends in. Its arguments stay open.
func (r *Reader) leaveUnfinished() bool {
	r.consume(len(r.rest()))
	if r.trial.open && !r.trial.namesTool {
		return r.rejectTrial()
	}
	if r.call == nil {
		r.beginCall(nil, "", "")
	}
	r.call.spoil("is not finished")
	if r.call.hasArguments {
		r.finishCall("")
	} else {
		r.finishCall("{")
	}
	return r.beginGap()
}

// breakCall gives up on a call whose end cannot be told from its syntax.
func (r *Reader) breakCall(flaw string) bool {
	if r.trial.open {
		return r.rejectTrial()
	}
	if r.call == nil {
		r.beginCall(nil, "", "")
	}
	r.call.spoil(flaw)
	r.step = (*Reader).skipBroken
	return true
}

// skipBroken passes the rest of a broken call, up to a closer that begins a line. A closer
// elsewhere may be in a string, and what follows it there must not pass for another call.
func (r *Reader) skipBroken() bool {
	rest := r.rest()
	size := strings.IndexByte(rest, '\n')
	if size < 0 {
		size = len(rest)
	}
	if r.json.inArguments { // The call's own parser can then say exactly what is wrong.
		r.write(rest[:size])
	}
	r.consume(size)

	if size < len(rest) {
		tag, undecided := tags.Match(rest[size+1:])
		if r.mustWait(undecided) {
			return false
		}
		if tag.Role != tags.ClosesCall {
			if r.json.inArguments {
				r.write("\n")
			}
			r.consume(1)
			return true
		}
	} else if !r.ended {
		return false
	}
	r.finishCall("")
	return r.beginGap()
}

// retractCalls takes back the calls so far. Harmony's are messages of their own, and were
// never part of any reasoning.
func (r *Reader) retractCalls() {
	for _, call := range r.calls {
		if call.family == nil || !call.family.HasMessages() {
			call.Retracted = true
			r.give(Piece{Call: call})
		}
	}
	r.calls, r.sinceValue, r.valueMayGoOn = r.calls[:0], nil, false
}

// give hands on a piece, after the arguments that were written before it.
func (r *Reader) give(piece Piece) {
	r.flushArguments()
	r.enqueue(piece)
}

func (r *Reader) enqueue(piece Piece) {
	if r.trial.open {
		r.trial.hold(piece)
	} else {
		r.pieces = append(r.pieces, piece)
	}
}

// arguments gathers the text that is written for a call, so that one write of the reader's
// gives one piece. Its buffer only grows, so each piece is a part of it and needs no copy.
type arguments struct {
	buffer strings.Builder
	call   *Call
	from   int // where the text begins that has not been handed on
}

// write adds JSON text to the open call's arguments.
func (r *Reader) write(text string) {
	if text == "" {
		return
	}
	a := &r.arguments
	if a.buffer.Cap() == 0 {
		a.buffer.Grow(256)
	}
	a.buffer.WriteString(text)
	a.call, r.call.hasArguments = r.call, true
}

// writeEscaped adds raw text to an open JSON string. Bytes beyond ASCII go as they are, so the
// text may end inside a character, and the call's parser finds any that are not UTF-8.
func (r *Reader) writeEscaped(text string) {
	const hex = "0123456789abcdef"
	start := 0
	for i := range len(text) {
		c := text[i]
		if !needsEscape(c) {
			continue
		}
		r.write(text[start:i])
		start = i + 1
		if at := strings.IndexByte("\"\\\n\r\t", c); at >= 0 {
			r.write(`\"\\\n\r\t`[2*at:][:2])
		} else {
			r.write(`\u00` + string([]byte{hex[c>>4], hex[c&0xf]}))
		}
	}
	r.write(text[start:])
}

func needsEscape(c byte) bool { return c < ' ' || c == '"' || c == '\\' }

// writeKey adds a key and its colon.
func (r *Reader) writeKey(key string) {
	r.write(`"`)
	r.writeEscaped(key)
	r.write(`":`)
}

// flushArguments hands on what has been written.
func (r *Reader) flushArguments() {
	a := &r.arguments
	if a.from == a.buffer.Len() {
		return
	}
	r.enqueue(Piece{Call: a.call, Text: a.buffer.String()[a.from:]})
	a.from = a.buffer.Len()
	if a.from > scanSize*8 {
		a.buffer.Reset()
		a.buffer.Grow(scanSize * 10)
		a.from = 0
	}
}
