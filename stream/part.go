package stream

import (
	"errors"
	"slices"
	"strings"
	"time"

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

type partKey struct {
	kind         PartKind
	choice, call int
}

func (s *Stream) newPart(key partKey) *Part {
	return &Part{Kind: key.kind, Choice: key.choice, Call: Call{Index: key.call}, stream: s}
}

// Choice returns the text of a choice, for the typed calls to read in place of
// the answer. The choice need not have begun.
func (s *Stream) Choice(index int) *Part { return s.lookup(partKey{choice: index}) }

func (s *Stream) lookup(key partKey) *Part {
	if key == (partKey{}) {
		return s.answer
	}
	p := s.index[key]
	if p == nil {
		if s.index == nil {
			s.index = map[partKey]*Part{}
		}
		p = s.newPart(key)
		s.index[key] = p
	}
	return p
}

// partOf returns the part that a delta adds to, beginning it if need be.
func (s *Stream) partOf(d *Delta) (*Part, error) {
	key := partKey{kind: d.Kind, choice: d.Choice}
	if d.Call != nil {
		key.kind, key.call = ToolPart, d.Call.Index
	}
	p := s.recent
	if p == nil || key != (partKey{p.Kind, p.Choice, p.Index}) {
		if p = s.lookup(key); !p.current.listed {
			if err := s.list(p); err != nil {
				return nil, err
			}
		}
		s.recent = p
	}
	if d.Call != nil {
		if p.ID == "" {
			p.ID = d.Call.ID
		}
		if p.Name == "" {
			p.Name = d.Call.Name
		}
		p.Server = p.Server || d.Call.Server
	}
	return p, nil
}

func (s *Stream) list(p *Part) error {
	if len(s.parts) >= s.config.maxParts {
		return &partial.LimitError{Limit: "number of parts", Max: s.config.maxParts}
	}
	c, err := s.choice(p.Choice)
	if err != nil {
		return err
	}
	if p.Kind == ToolPart {
		if c.lastCall != nil {
			c.lastCall.current.followed = true
		}
		c.lastCall = p
	}
	s.parts, p.current.listed = append(s.parts, p), true
	return nil
}

func (p *Part) write(text string) error {
	s := p.stream
	s.bytes += int64(len(text))
	s.told.part, s.told.text = p, text
	p.enqueue()
	if err := p.keep(text); err != nil {
		return err
	}

	if p.parser == nil {
		if p.Kind == ReasoningPart || p.Kind == RefusalPart || p.Kind == ToolPart && p.mayHaveNoArguments() {
			return nil
		}
		if p.startParser(); p.Kind == ToolPart {
			text = p.Raw()
		}
	}
	_, err := p.parser.WriteString(text)
	if p.Server {
		return nil
	}
	if s.firstValue == 0 {
		if root := p.parser.Snapshot(); root.Last().Kind() != 0 || root.State("") == partial.Closed {
			s.firstValue = max(time.Since(s.started), 1)
		}
	}
	if err != nil && errors.Is(err, partial.ErrFailed) {
		return err
	}
	if s.config.failFast {
		p.haltIfDoomed()
	}
	return nil
}

// keep counts the text that the part holds on to: its raw text if that is kept,
// and otherwise the earlier deltas whose events no call has taken.
func (p *Part) keep(text string) error {
	s, held := p.stream, &p.current
	raw := s.config.keep || p.Kind >= RefusalPart
	if raw {
		s.textKept += len(text)
	} else if p.Kind == TextPart {
		s.textKept += held.newest
		held.unread, held.newest = held.unread+held.newest, len(text)
	}
	if s.textKept > s.config.maxText {
		return &partial.LimitError{Limit: "size of the kept text in bytes", Max: s.config.maxText}
	}
	if raw {
		held.raw.WriteString(text)
	}
	return nil
}

// caughtUp says that a call has seen all of the part's text so far.
func (p *Part) caughtUp() {
	p.stream.textKept -= p.current.unread
	p.current.unread, p.current.newest = 0, 0
}

func (p *Part) enqueue() {
	if !p.queued {
		p.queued, p.stream.pending = true, append(p.stream.pending, p)
	}
}

// mayHaveNoArguments reports whether a call's text is blank, or on its way to
// null. Such text is held back, since after a clean finish it means {}.
func (p *Part) mayHaveNoArguments() bool {
	return len(p.Raw()) <= 64 && slices.Contains([]string{"", "n", "nu", "nul", "null"}, p.trimmed())
}

func (p *Part) trimmed() string { return strings.Trim(p.Raw(), " \t\r\n") }

func (p *Part) startParser() {
	c := &p.stream.config
	opts := c.parsing
	if p.Kind == ToolPart {
		opts = append(slices.Clip(opts), partial.Arguments())
		if p.Server || c.tools != nil {
			opts = append(opts, partial.Validate(nil))
		}
		if !p.Server {
			opts = append(opts, c.tools[p.Name]...)
		}
	}
	p.parser = partial.NewParser(opts...)
	p.parser.Admit(p.roots)
	if p.cursor = p.parser.Cursor(); c.keep || p.Kind == ToolPart {
		p.parser.Keep()
	}
}

func (p *Part) haltIfDoomed() {
	if s := p.stream; !s.sealed && s.halted == nil {
		if err := p.parser.Err(); err != nil && !errors.Is(err, partial.ErrRefused) {
			s.halted = err
		}
	}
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
