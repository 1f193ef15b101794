package stream

import (
	"strings"

	"github.com/jsondrip/jsondrip/lexer"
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

// A Part is one strand of a response, with a parser of its own. A choice has at
// most one each of text, reasoning and refusal, and any number of tool calls.
type Part struct {
	Kind   PartKind
	Choice int
	Call   // of a tool call

	stream *Stream
	parser *partial.Parser // nil until there is something to parse
	cursor *partial.Cursor
	roots  lexer.Roots
	reading

	lost    bool // a typed call has yet to learn that a restart took what it handed out
	orphan  bool // it belonged to a response that a restart replaced
	queued  bool // it is in Stream.pending
	current attempt
}

// An attempt is what a part holds of one response.
type attempt struct {
	raw            strings.Builder
	newest, unread int  // bytes of the last delta and of those before it, since caughtUp
	listed         bool // it is in Stream.parts
	announced      bool // Events has reported it
	followed       bool // a later call began
	cut            *partial.TruncatedError
	err            error // the part's own verdict
}

// replace empties the part for a restart.
func (p *Part) replace() {
	p.lost = p.lost || p.handed > 0
	p.reading, p.queued = reading{}, false
	if p.orphan = p.Kind != TextPart; !p.orphan {
		p.parser, p.cursor, p.current = nil, nil, attempt{}
	}
}

// Raw returns the part's deltas so far, joined. For text and reasoning it needs
// [Keep].
func (p *Part) Raw() string { return p.current.raw.String() }

// Documents returns the documents that have closed and were not withdrawn. For
// text it needs [Keep].
func (p *Part) Documents() []*partial.Document {
	if p.parser == nil {
		return nil
	}
	return p.parser.Kept()
}

// Snapshot returns the part's newest document as it stands, without reading.
func (p *Part) Snapshot() partial.Value {
	if p.parser == nil {
		return partial.Value{}
	}
	return p.parser.Snapshot()
}

// Faults returns the errors of the part's bad documents so far.
func (p *Part) Faults() []error {
	if p.parser == nil {
		return nil
	}
	return p.parser.Faults()
}

// Err judges the part by its own JSON, once the stream has ended. It is nil for
// reasoning and refusals, which are not parsed.
func (p *Part) Err() error {
	if p.current.err != nil || p.parser == nil {
		return p.current.err
	}
	return p.parser.Err()
}
