package stream

import (
	"iter"

	"github.com/jsondrip/jsondrip/partial"
)

// Events reports each part's events in the order that its deltas came. A part that gets text
// joins the backlog, and leaves it when its cursor has no more events.

// An Event is one thing that happened in a response. Its Kind is one of package
// partial's or one of those below.
type Event struct {
	partial.Event
	Part *Part // nil for Restarted and Finished
}

// The kinds of event that a stream adds.
const (
	PartOpened partial.EventKind = "part_opened"

	// Received follows the events of a delta, and has its raw Text. It is the time
	// to redraw or flush.
	Received partial.EventKind = "received"

	// Restarted takes back every earlier event: a new attempt replaces the response.
	Restarted partial.EventKind = "restarted"

	// Finished is the last event. [Stream.Wait] then returns at once.
	Finished partial.EventKind = "finished"
)

// A backlog is what Events has yet to report.
type backlog struct {
	restarted bool    // this attempt replaces another
	finished  bool    // Finished has been reported
	pending   []*Part // the parts that may have events, from head on
	head      int
	received  received
}

// received is the text of the last delta, which went to the attempt's recent part.
type received struct {
	due      bool // it has not been reported
	reasoned bool // its Reasoning event has been reported
	text     string
}

// enqueue says that the part may have new events.
func (p *Part) enqueue() {
	p.cursor.exhausted = false
	if !p.pending {
		p.pending = true
		p.attempt.pending = append(p.attempt.pending, p)
	}
}

func (b *backlog) firstPending() *Part {
	if b.head == len(b.pending) {
		return nil
	}
	return b.pending[b.head]
}

// nextPending drops the first pending part, which has no more events, and returns the next.
func (b *backlog) nextPending() *Part {
	b.pending[b.head].pending = false
	b.head++
	if b.head == len(b.pending) {
		b.pending, b.head = b.pending[:0], 0
	}
	return b.firstPending()
}

// Events yields everything that happens in every part, in order. A bad document
// is an event and reading goes on; the only error is the verdict, after Finished.
// A reasoning part's text comes as [partial.Reasoning] events.
func (s *Stream) Events() iter.Seq2[Event, error] { return s.events(false) }

// Updates is [Stream.Events] for a consumer of snapshots, and costs less. It has
// one [partial.DocumentGrew] in place of an open document's repairs and events of values. It
// leaves out the events of a document that is already withdrawn when its turn comes.
func (s *Stream) Updates() iter.Seq2[Event, error] { return s.events(true) }

func (s *Stream) events(coarse bool) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		s.enter()
		defer s.leave()
		var buffer eventBuffer
		for event := s.readEvent(coarse, &buffer); event != nil; event = s.readEvent(coarse, &buffer) {
			if !yield(*event, nil) {
				return
			}
		}
		yieldErr(yield, s.result.Err)
	}
}

// LendUpdates implements sources.UpdateLender.
func (c *control) LendUpdates(take func(*Event) bool) {
	s := (*Stream)(c)
	s.enter()
	defer s.leave()
	var buffer eventBuffer
	for event := s.readEvent(true, &buffer); event != nil && take(event); {
		event = s.readEvent(true, &buffer)
	}
}

// readEvent reads until there is an event, and returns nil after the last.
func (s *Stream) readEvent(coarse bool, buffer *eventBuffer) *Event {
	for {
		if event := s.nextEvent(coarse, buffer); event != nil || s.result != nil {
			return event
		}
		s.read(s.goal)
	}
}

// nextEvent returns the next event without reading. It is good until the next call.
func (s *Stream) nextEvent(coarse bool, buffer *eventBuffer) *Event {
	b := &s.attempt.backlog
	if b.restarted {
		b.restarted = false
		s.markRestartTold()
		return buffer.own(Restarted, "", nil)
	}
	for p := b.firstPending(); p != nil; p = b.nextPending() {
		if !p.announced {
			p.announced = true
			return buffer.own(PartOpened, "", p)
		}
		if p.nextEvent(coarse, &buffer.parsed.Event) {
			buffer.parsed.Part = p
			return &buffer.parsed
		}
	}
	switch last, p := &b.received, s.attempt.recent; {
	case last.due && p.Kind == ReasoningPart && !last.reasoned:
		last.reasoned = true
		return buffer.own(partial.Reasoning, last.text, p)
	case last.due:
		last.due = false
		return buffer.own(Received, last.text, p)
	case s.result != nil && !b.finished:
		b.finished = true
		return buffer.own(Finished, "", nil)
	}
	return nil
}

// nextEvent takes the part's next event for Events or Updates, and reports whether it has one.
func (p *Part) nextEvent(coarse bool, event *partial.Event) (found bool) {
	c := &p.cursor
	if c.last == nil && c.exhausted {
		return false
	}
	// A call such as Until may have stopped inside a document that has closed.
	found = c.last != nil && c.use == unfinished && p.current(event) || p.step(coarse, event)
	if c.last != nil {
		c.raiseUse(c.last, searched)
	}
	if found && event.Kind == partial.Withdrawn {
		c.markTold()
	}
	return found
}

// An eventBuffer holds the last event of a parser, and the last of the stream's own. Keeping
// them apart saves clearing the fields that only a parser sets.
type eventBuffer struct{ parsed, added Event }

func (b *eventBuffer) own(kind partial.EventKind, text string, p *Part) *Event {
	b.added.Kind, b.added.Text, b.added.Part = kind, text, p
	return &b.added
}
