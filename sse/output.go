package sse

import (
	"errors"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// maxTracked bounds each table that a decoder keeps. A stream's own limit on
// parts is far lower by default.
const maxTracked = 100_000

// An output collects the deltas of one payload, and remembers what all formats
// need of the earlier ones.
type output struct {
	deltas []stream.Delta
	err    error // fails the stream after the deltas

	tables    map[int]*callTable // by choice
	lastTable *callTable         // the one last asked for
	calls     int                // over all tables

	held, maxHeld int // bytes that the tables and the decoder keep, and the stream's MaxMemory

	usage  stream.Usage
	finish stream.Finish // the latest
	ended  bool
	halves map[strandID]half
	doubts doubts

	message *message // nil unless the caller will send it back
}

// A strand says which part a piece of text belongs to.
type strand struct {
	kind   stream.PartKind
	choice int
	call   *stream.Call
	owner  *joinedCall // the call whose arguments these are, if any
	prose  bool        // see stream.Delta.Prose
	kept   *draft      // where its text goes in the message to send back, if anywhere
}

var (
	answer    = strand{kind: stream.TextPart}
	reasoning = strand{kind: stream.ReasoningPart}
)

// add appends the text of a value to a strand.
func (o *output) add(to strand, v value) {
	if v.given() {
		o.write(to, o.joined(to, v))
	}
}

func (o *output) write(to strand, text string) {
	if text == "" {
		return
	}
	o.deltas = append(o.deltas, stream.Delta{Kind: to.kind, Choice: to.choice, Call: to.call, Text: text, Prose: to.prose})
	if to.kept != nil {
		to.kept.write(text)
	}
}

func (o *output) stop(choice int, finish stream.Finish) {
	o.settleDoubts()
	o.finish = finish
	o.deltas = append(o.deltas, stream.Delta{Choice: choice, Finish: &finish})
}

func (o *output) count(usage stream.Usage) {
	if usage != o.usage && usage != (stream.Usage{}) {
		o.usage = usage
		o.deltas = append(o.deltas, stream.Delta{Usage: new(usage)})
	}
}

func (o *output) end() {
	o.settleDoubts()
	o.ended = true
	o.deltas = append(o.deltas, stream.Delta{End: true})
}

func (o *output) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// list returns a member that holds content, and so must be an array if it is given.
func (o *output) list(v value) value {
	if v.given() && !v.isArray() {
		o.fail(unreadable(errors.New(v.key()+" is not an array"), v.p.text))
		return value{}
	}
	return v
}

// track puts an entry in one of a decoder's tables.
func track[K comparable, V any](o *output, table *map[K]V, key K, v V) {
	if *table == nil {
		*table = map[K]V{}
	}
	entries := len(*table)
	(*table)[key] = v
	o.checkCount(len(*table))
	o.hold((len(*table) - entries) * entrySize)
}

// entrySize is about what an entry of a table takes in memory, besides its strings.
const entrySize = 100

// hold counts bytes that the source keeps from now on, or if they are negative, lets go of.
// It fails the stream once they pass the stream's limit on memory.
func (o *output) hold(bytes int) {
	o.held += bytes
	if o.held > o.maxHeld {
		o.fail(&partial.LimitError{Limit: stream.LimitMemory, Max: o.maxHeld})
	}
}

// keep returns a copy of a text that does not hold on to its payload, and counts it as held.
func (o *output) keep(text string) string {
	o.hold(len(text))
	return strings.Clone(text)
}

func (o *output) checkCount(entries int) {
	if entries > maxTracked {
		o.fail(&partial.LimitError{Limit: LimitEntries, Max: maxTracked})
	}
}
