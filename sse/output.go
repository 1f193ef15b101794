package sse

import (
	"errors"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

const (
	// maxEntries bounds each table that a reader keeps. A stream's own limit on parts is far
	// lower by default.
	maxEntries = 100_000

	// limitEntries names that limit.
	limitEntries partial.Limit = "number of choices, calls or items"
)

// An output collects the deltas of one payload, and remembers what all formats
// need of the earlier ones.
type output struct {
	deltas []stream.Delta // the source empties this before each payload
	err    error          // fails the stream after the deltas

	usage   stream.Usage
	finish  stream.Finish // the latest, of any choice
	ended   bool          // the format's end marker has come
	message *message      // nil unless the caller will send it back

	maxHeld int // the stream's limit on memory
	held    int // bytes that the tables and the reader keep

	tables    map[int]*callTable // by choice
	lastTable *callTable         // the one last asked for
	calls     int                // how many have begun, over all tables
	doubts    doubts
	halves    map[strandID]half
}

// A strand says where a piece of text goes: to which part of the stream, and to which string
// of the message. It stays good for the rest of the response, so more text can be sent there.
type strand struct {
	kind   stream.PartKind
	choice int
	prose  bool        // see [stream.Delta]
	kept   *draft      // the string in the message to send back, if any
	owner  *joinedCall // the call, if the text is its arguments
}

// The targets of the first choice's text, with nothing kept.
var (
	answer    = strand{kind: stream.TextPart}
	reasoning = strand{kind: stream.ReasoningPart}
)

// add sends the text of a value to a target. Every piece of text that a reader takes from a
// payload as it is comes through here.
func (o *output) add(to strand, v value) {
	if v.given() {
		o.write(to, o.joined(to, v))
	}
}

func (o *output) write(to strand, text string) {
	switch {
	case text == "":
	case to.owner != nil:
		to.owner.write(text)
	default:
		o.deltas = append(o.deltas, stream.Delta{Kind: to.kind, Choice: to.choice, Text: text, Prose: to.prose})
		if to.kept != nil {
			to.kept.write(text)
		}
	}
}

// stop gives a choice its finish reason.
func (o *output) stop(choice int, finish stream.Finish) {
	o.settleDoubts()
	o.finish = finish
	o.deltas = append(o.deltas, stream.Delta{Choice: choice, Finish: &finish})
}

// count reports the usage so far, if it has changed.
func (o *output) count(usage stream.Usage) {
	if usage != o.usage && usage != (stream.Usage{}) {
		o.usage = usage
		o.deltas = append(o.deltas, stream.Delta{Usage: new(usage)})
	}
}

// end reports the format's end marker.
func (o *output) end() {
	o.settleDoubts()
	o.ended = true
	o.deltas = append(o.deltas, stream.Delta{End: true})
}

// fail ends the stream after the deltas of this payload. The first error stays.
func (o *output) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// list returns a member that holds content, and so must be an array if it is given.
func (o *output) list(v value) value {
	if v.given() && !v.isArray() {
		o.fail(unreadable(errors.New(v.key()+" is not an array"), v.source()))
		return value{}
	}
	return v
}

// track puts an entry in a table, and counts it towards the limits. A string in the key or
// the value must have come from [output.keep].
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
	if entries > maxEntries {
		o.fail(&partial.LimitError{Limit: limitEntries, Max: maxEntries})
	}
}

// countOpenAI reads usage as both of OpenAI's formats write it, and those that follow them.
func countOpenAI(usage value, inputKey, outputKey string, out *output) {
	if !usage.filled() {
		return
	}
	input := usage.get(inputKey).int()
	out.count(stream.Usage{
		Input: input,
		// xAI counts reasoning in the total, but not in the output.
		Output:    max(usage.get(outputKey).int(), usage.get("total_tokens").int()-input),
		Reasoning: usage.get(outputKey + "_details").get("reasoning_tokens").int(),
	})
}
