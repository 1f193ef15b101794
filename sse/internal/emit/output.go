// Package emit has what all formats share once a payload has been read: the deltas, the one
// table of calls, the finish reasons and the message to send back.
//
// A format's reader says what it found by calling an [Output], and never builds a delta
// itself. So the rules that must hold in every format are applied here, once. Whatever a
// reader keeps from one payload to the next it counts with [Track], [Output.Keep] or
// [Output.Hold], so that no response makes the source outgrow the stream's limit on memory.
package emit

import (
	"cmp"
	"errors"
	"strings"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

const (
	// maxEntries bounds each table that a reader keeps. A stream's own limit on parts is far
	// lower by default.
	maxEntries = 100_000

	// LimitEntries names that limit.
	LimitEntries partial.Limit = "number of choices, calls or items"
)

// An Output collects the deltas of one payload, and remembers what all formats
// need of the earlier ones.
type Output struct {
	Deltas []stream.Delta // the source empties this before each payload
	Err    error          // fails the stream after the deltas

	Model, ID  string // see [Output.Identify]
	Usage      stream.Usage
	LastFinish stream.Finish // the latest, of any choice
	Ended      bool          // the format's end marker has come
	Message    *Message      // nil unless the caller will send it back

	Memory *sources.Memory // the limit that the source shares with its stream
	held   int             // bytes that the tables and the reader keep

	tables    map[int]*CallTable // by choice
	lastTable *CallTable         // the one last asked for
	callCount int                // how many calls have begun, over all tables
	doubts    doubts
	halves    map[targetID]half
	effects   effects // of the latest payload
}

// A Target says where a piece of text goes: to which part of the stream, and to which string
// of the message. Sending text to a target has no other effect, and needs no reader.
type Target struct {
	Kind   stream.PartKind
	Choice int
	Prose  bool   // see [stream.Delta]
	Kept   *Draft // the string in the message to send back, if any
	call   *Call  // the call, if the text is its arguments
}

// The targets of the first choice's text, with nothing kept.
var (
	Answer    = Target{Kind: stream.TextPart}
	Reasoning = Target{Kind: stream.ReasoningPart}
)

// Add sends the text of a value to a target. Every piece of text that a reader takes from a
// payload as it is comes through here.
func (o *Output) Add(to Target, v payload.Value) {
	if !v.Given() {
		return
	}
	text := v.TextToSend()
	if o.maySplitPair(text) {
		text = o.JoinSurrogates(to, v)
	}
	if text != "" {
		o.writeValue(&to, text, v)
	}
}

// Write sends a text that is not empty to a target.
func (o *Output) Write(to *Target, text string) {
	if to.call != nil {
		to.call.Write(text)
		return
	}
	d := o.newDelta()
	d.Kind, d.Choice, d.Text, d.Prose = to.Kind, to.Choice, text, to.Prose
	if to.Kept != nil {
		to.Kept.Write(text)
	}
}

// newDelta adds an empty delta, and returns it. Filling it in place saves a copy for each event.
func (o *Output) newDelta() *stream.Delta {
	o.Deltas = append(o.Deltas, stream.Delta{})
	return &o.Deltas[len(o.Deltas)-1]
}

// Finish gives a choice its finish reason.
func (o *Output) Finish(choice int, finish stream.Finish) {
	o.SettleDoubts()
	o.LastFinish = finish
	o.Deltas = append(o.Deltas, stream.Delta{Choice: choice, Finish: &finish})
}

// Identify records the model's name and the response's id, unless they are known. A format that
// repeats them in every event looks them up only while Model is empty.
func (o *Output) Identify(model, id payload.Value) {
	if o.Model == "" && model.IsString() {
		o.Model = o.Keep(model.Text())
	}
	if o.ID == "" && id.IsString() {
		o.ID = o.Keep(id.Text())
	}
}

// SetUsage reports the usage so far, if it has changed.
func (o *Output) SetUsage(usage stream.Usage) {
	if usage != o.Usage && usage != (stream.Usage{}) {
		o.Usage = usage
		o.Deltas = append(o.Deltas, stream.Delta{Usage: new(usage)})
	}
}

// End reports the format's end marker.
func (o *Output) End() {
	o.SettleDoubts()
	o.Ended = true
	o.Deltas = append(o.Deltas, stream.Delta{End: true})
}

// Fail ends the stream after the deltas of this payload. The first error stays.
func (o *Output) Fail(err error) {
	if o.Err == nil {
		o.Err = err
	}
}

// List returns a member that holds content, and so must be an array if it is given.
func (o *Output) List(v payload.Value) payload.Value {
	if v.Given() && !v.IsArray() {
		o.Fail(fault.Unreadable(errors.New(v.Key()+" is not an array"), v.Source()))
		return payload.Value{}
	}
	return v
}

// Track puts an entry in a table, and counts it towards the limits. A string in the key or
// the value must have come from [Output.Keep].
func Track[K comparable, V any](o *Output, table *map[K]V, key K, v V) {
	if *table == nil {
		*table = map[K]V{}
	}
	entries := len(*table)
	(*table)[key] = v
	o.checkCount(len(*table))
	o.Hold((len(*table) - entries) * entrySize)
}

// entrySize is about what an entry of a table takes in memory, besides its strings.
const entrySize = 100

// Hold counts bytes that the source keeps from now on, or if they are negative, lets go of.
// It fails the stream once they pass the stream's limit on memory.
func (o *Output) Hold(bytes int) {
	o.held += bytes
	o.effects.other = o.effects.other || bytes != 0
	if !o.Memory.Fits(sources.BySource, o.held) {
		o.Fail(&partial.LimitError{Limit: stream.LimitMemory, Max: o.Memory.Limit})
	}
}

// Keep returns a copy of a text that does not hold on to its payload, and counts it as held.
func (o *Output) Keep(text string) string {
	o.Hold(len(text))
	return strings.Clone(text)
}

func (o *Output) checkCount(entries int) {
	if entries > maxEntries {
		o.Fail(&partial.LimitError{Limit: LimitEntries, Max: maxEntries})
	}
}

// CountOpenAI reads usage as both of OpenAI's formats write it, and those that follow them.
func CountOpenAI(usage payload.Value, inputKey, outputKey string, out *Output) {
	if !usage.Filled() {
		return
	}
	input := usage.Get(inputKey).Int()
	cached := cmp.Or(
		usage.Get(inputKey+"_details").Get("cached_tokens").Int(),
		usage.Get("input_token_details").Get("cached_tokens").Int(),   // Realtime
		usage.Get("prompt_tokens_details").Get("cached_tokens").Int(), // DashScope
		usage.Get("prompt_cache_hit_tokens").Int(),                    // DeepSeek
		usage.Get("cached_tokens").Int(),                              // Kimi and Together
	)
	out.SetUsage(stream.Usage{
		Input: input,
		// xAI counts reasoning in the total, but not in the output.
		Output:    max(usage.Get(outputKey).Int(), usage.Get("total_tokens").Int()-input),
		Reasoning: usage.Get(outputKey + "_details").Get("reasoning_tokens").Int(),
		Cached:    cached,
	})
}
