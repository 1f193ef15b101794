package stream

import (
	"iter"
	"slices"

	"github.com/jsondrip/jsondrip/partial"
)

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

// told is what Events has yet to report, besides what the parts hold.
type told struct {
	event    partial.Event
	part     *Part // the last delta's, until Received
	text     string
	reasoned bool // its Reasoning event has been reported
	restarts int
	finished bool

	calls        int // how many parts Calls has looked at
	callRestarts int
}

func (t *told) forgetDelta() { t.part, t.reasoned = nil, false }

// Events yields everything that happens in every part, in order. A bad document
// is an event and reading goes on; the only error is the verdict, after Finished.
// A reasoning part's text comes as [partial.Reasoning] events.
func (s *Stream) Events() iter.Seq2[Event, error] { return s.events(false) }

// Updates is [Stream.Events] for a consumer of snapshots, and costs less. It has
// one [partial.DocumentGrew] in place of a delta's repairs and events of values.
func (s *Stream) Updates() iter.Seq2[Event, error] { return s.events(true) }

func (s *Stream) events(leap bool) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for {
			if event, p := s.nextEvent(leap); event != nil {
				if !yield(Event{*event, p}, nil) {
					return
				}
			} else if s.result == nil {
				s.read()
			} else {
				break
			}
		}
		if s.result.Err != nil {
			yield(Event{}, s.result.Err)
		}
	}
}

func (s *Stream) nextEvent(leap bool) (*partial.Event, *Part) {
	t := &s.told
	if t.restarts < s.restarts {
		t.restarts = s.restarts
		return t.own(Restarted, ""), nil
	}
	for len(s.pending) > 0 {
		p := s.pending[0]
		if !p.current.announced {
			p.current.announced = true
			return t.own(PartOpened, ""), p
		}
		if event := p.step(leap); event != nil {
			return event, p
		}
		if p.queued = false; len(s.pending) == 1 {
			s.pending = s.pending[:0]
		} else {
			s.pending = slices.Clip(s.pending[1:])
		}
	}
	switch p := t.part; {
	case p != nil && p.Kind == ReasoningPart && !t.reasoned:
		t.reasoned = true
		return t.own(partial.Reasoning, t.text), p
	case p != nil:
		t.forgetDelta()
		return t.own(Received, t.text), p
	case s.result != nil && !t.finished:
		t.finished = true
		return t.own(Finished, ""), nil
	}
	return nil, nil
}

// own returns an event of the stream's own, which is good until the next.
func (t *told) own(kind partial.EventKind, text string) *partial.Event {
	t.event.Kind, t.event.Text = kind, text
	return &t.event
}
