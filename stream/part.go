package stream

import (
	"reflect"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

// PartKind says what a [Part] holds.
type PartKind uint8

// The kinds of part. Only text and tool calls are parsed.
const (
	TextPart PartKind = iota
	ReasoningPart
	RefusalPart
	ToolPart
)

func (k PartKind) String() string { return [...]string{"text", "reasoning", "refusal", "tool"}[k] }

// A Part is one text or one tool call of a response, with a parser of its own. A choice has at
// most one each of text, reasoning and refusal, and any number of tool calls.
type Part struct {
	Kind   PartKind
	Choice int
	Call   // of a tool call

	stream *Stream
	*content

	// The other fields are about the caller's calls, and so outlive a restart.

	asked    bool         // a typed call has read it
	root     reflect.Type // what the last such call decodes documents into, or nil
	onlyRoot bool         // JSON that cannot fit root is prose
	replaced bool         // a restart took back what the caller was given, and no call has said so yet
	moves    int          // grows with each step of the cursor, so that a call can tell that another has read
}

// content is what one attempt has put in a part.
type content struct {
	attempt *attempt
	choice  *choice // nil until the part has begun

	raw       strings.Builder
	parser    engine.Parser // nil until there is something to parse
	arguments *arguments    // nil unless the part is a tool call
	weight    weight
	cursor    cursor

	pending   bool // it is in the attempt's backlog
	announced bool // Events has reported that the part began

	cut *partial.TruncatedError // where the text stopped, if it was cut
	err error                   // a fault that the parser cannot see
}

// restart gives a text its place in the stream's new attempt.
func (p *Part) restart(empty *content) {
	p.replaced = p.replaced || p.content != nil && p.cursor.lastDelivered != nil
	p.moves++
	p.content = empty
	p.attempt = p.stream.attempt
}

// Raw returns the part's deltas so far, joined. For text and reasoning it needs
// [Keep].
func (p *Part) Raw() string { return p.raw.String() }

// Documents returns the documents that have closed and were not withdrawn. For
// text it needs [Keep].
func (p *Part) Documents() []*partial.Document {
	p.stream.mu.Lock()
	defer p.stream.mu.Unlock()
	if p.parser == nil {
		return nil
	}
	return slices.Clone(p.parser.Kept())
}

// Snapshot returns the part's newest document as it stands, without reading.
func (p *Part) Snapshot() partial.Value {
	p.stream.mu.Lock()
	defer p.stream.mu.Unlock()
	return p.snapshot()
}

func (c *content) snapshot() partial.Value {
	if c.parser == nil {
		return partial.Value{}
	}
	return c.parser.Snapshot()
}

// Faults returns the errors of the part's bad documents so far.
func (p *Part) Faults() []error {
	p.stream.mu.Lock()
	defer p.stream.mu.Unlock()
	if p.parser == nil {
		return nil
	}
	return p.parser.Faults()
}

// Err judges the part by its own JSON, once the stream has ended. It is nil for
// reasoning and refusals, which are not parsed.
func (p *Part) Err() error {
	p.stream.mu.Lock()
	defer p.stream.mu.Unlock()
	return p.fault()
}

// fault returns the gravest fault in the part's own JSON so far, or nil.
func (c *content) fault() error {
	if c.err != nil || c.parser == nil {
		return c.err
	}
	return c.parser.Err()
}
