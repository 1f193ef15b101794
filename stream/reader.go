package stream

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// A Reader is what the typed calls read: a [*Stream], which stands for its
// answer, or one [*Part]. Each part keeps its own place, so reading one loses
// nothing of another.
type Reader interface{ part() *Part }

func (s *Stream) part() *Part { return s.answer }
func (p *Part) part() *Part   { return p }

// reading is how far the calls on a part have come.
type reading struct {
	event  partial.Event
	handed int               // one more than the index of the last document handed out from
	closed int               // documents passed that were not withdrawn
	last   *partial.Document // the newest of them, unless Next or Route took it
}

// errEnd is what advance returns when a part has no more events.
var errEnd = errors.New("end of the part")

// step takes the part's next event, if it has one now. A leap passes over the
// events of values. The event is good until the next step.
func (p *Part) step(leap bool) *partial.Event {
	if p.cursor == nil || p.cursor.Idle() {
		p.caughtUp()
		return nil
	}
	return p.take(leap)
}

func (p *Part) take(leap bool) *partial.Event {
	event, ok := &p.event, false
	if leap {
		*event, ok = p.cursor.Leap()
	} else {
		*event, ok = p.cursor.Next()
	}
	switch {
	case !ok:
		return nil
	case event.Kind == partial.DocumentOpened:
		p.last = nil
	case event.Kind == partial.DocumentClosed:
		p.closed, p.last = p.closed+1, event.Document
	case event.Kind == partial.Withdrawn:
		if p.closed, p.last = p.closed-1, nil; event.Document.Err == nil {
			p.closed = 0
		}
	}
	return event
}

// advance reads up to the next event of a document that has not been withdrawn.
func (p *Part) advance(leap bool) (*partial.Event, error) {
	for {
		if p.lost || p.orphan {
			p.lost = false
			return nil, errReplaced
		}
		event := p.step(leap)
		if event == nil {
			if p.stream.result != nil {
				return nil, errEnd
			}
			p.stream.read()
			continue
		}
		switch doc := event.Document; {
		case doc == nil:
		case !doc.Withdrawn():
			return event, nil
		case event.Kind != partial.Withdrawn:
		case p.handed > doc.Index:
			p.handed = 0
			return nil, fmt.Errorf("%w: %w", ErrWithdrawn, cmp.Or(doc.Err, errDraft))
		case doc.Err != nil:
			event.Kind = partial.DocumentFailed
			return event, nil
		}
	}
}

var (
	errDraft    = errors.New("it was a draft in the model's reasoning")
	errReplaced = fmt.Errorf("%w: a new attempt replaces it", ErrWithdrawn)
)

func (p *Part) hand(doc *partial.Document) { p.handed = doc.Index + 1 }

func (p *Part) admit(roots lexer.Roots) {
	if p.roots |= roots; p.parser != nil {
		p.parser.Admit(roots)
	}
}

// reject records a fault that a typed call found, so that the verdict has it.
func (p *Part) reject(doc *partial.Document, fault error) {
	if p.parser.Reject(doc, fault); p.stream.config.failFast {
		p.haltIfDoomed()
	}
}

// giveUp returns the error that ends a call at a bad document. It is nil if a
// new attempt has replaced the document, and the call should read on.
func (p *Part) giveUp(fault error) error {
	s := p.stream
	_, retries := s.source.(Retrier)
	if !retries && s.halted == nil && (!s.sealed || partial.OutcomeOf(fault) < partial.Truncated) {
		return fault
	}
	for restarts := s.restarts; s.result == nil; {
		if s.read(); s.restarts > restarts {
			return nil
		}
	}
	return s.result.Err
}

// refuse is reject and then giveUp.
func (p *Part) refuse(doc *partial.Document, fault error) error {
	p.reject(doc, fault)
	return cmp.Or(p.giveUp(fault), p.unreplaced(doc, fault))
}

// unreplaced returns a fault found after a verdict that did not know of it.
func (p *Part) unreplaced(doc *partial.Document, fault error) error {
	if p.stream.result == nil || doc.Withdrawn() {
		return nil
	}
	return fault
}

// ending turns an error of advance into the one that ends a call, if any.
func (p *Part) ending(err error) error {
	switch {
	case !errors.Is(err, errEnd):
		return err
	case p.stream.result.Err != nil:
		return p.stream.result.Err
	}
	if err = p.Err(); p.parser == nil {
		err = &partial.NoJSONError{}
	}
	if p.Kind == TextPart && err != nil && slices.ContainsFunc(p.stream.parts, (*Part).isWork) {
		return fmt.Errorf("%w; the response has tool calls, which SafeCalls returns", err)
	}
	return err
}
