package stream

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jsondrip/jsondrip/partial"
)

func (p *Part) write(text string) error {
	s := p.stream
	s.bytes += int64(len(text))
	s.told.part, s.told.text = p, text
	p.enqueue()
	if err := p.keep(text); err != nil {
		return err
	}

	if p.parser == nil {
		if p.Kind == ReasoningPart || p.Kind == RefusalPart || p.Kind == ToolPart && (p.FreeText || p.mayHaveNoArguments()) {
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
