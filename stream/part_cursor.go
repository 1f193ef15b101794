package stream

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/jsondrip/jsondrip/partial"
)

// Each part has one cursor, which all calls share, and which passes each of the parser's events
// once. Passing an event loses no value, because a snapshot holds all of its document so far.
// So there is one rule for a call that starts late: it begins with the current document, which
// is the open one, or else the newest that ended.
//
// This file is also the one place that knows what has been withdrawn. The cursor hides such
// documents, and remembers whether the caller has had some of them and has yet to be told.

// A cursor is how far the calls on a part have come in one attempt.
type cursor struct {
	exhausted bool // the parser has no more events until it gets more text

	// last is the newest document that closed or failed, until the next one begins or a call
	// takes it. Its use says which calls may still begin with it.
	last *partial.Document
	use  use

	closed  int // how many documents have closed since the last withdrawal
	untaken int // how many of those have closed since a call took one

	// A withdrawal takes the newest documents, so these two show whether it took any that the
	// caller has had a value from.
	firstDelivered, lastDelivered *partial.Document

	// Most parts are read by one query, whose place needs no map.
	firstQuery query
	firstPlace place
	places     map[query]*place // of the other queries
}

// A use is how much has been done with a document that has ended. It only grows.
type use uint8

const (
	unfinished use = iota // no call has got to its end
	searched              // a call has got to its end, but looked only for some values
	shown                 // the caller has had it whole, and may still search it
	taken                 // Next or Tagged has had it, so no other call gets any of it
)

// A place is how much of a document one query has seen.
type place struct {
	doc  *partial.Document
	seen partial.Value
	done bool // the query has seen the document close

	sentences *sentenceSplitter // holds the unfinished sentence of a loop over Sentences
}

// A query names a place that outlives a call, so that the next call of the same kind goes on
// from it. With the zero query, a call has a place of its own.
type query struct {
	kind  queryKind
	paths string
}

type queryKind uint8

const (
	bySnapshots queryKind = iota + 1
	byEach
	byText
	bySentences
	byHandlers
)

func (c *cursor) placeOf(q query) *place {
	if c.firstQuery.kind == 0 || q == c.firstQuery {
		c.firstQuery = q
		return &c.firstPlace
	}
	if c.places[q] == nil {
		if c.places == nil {
			c.places = map[query]*place{}
		}
		c.places[q] = &place{}
	}
	return c.places[q]
}

// step takes the part's next event without reading, and reports whether it has one.
//
// In a coarse step, one DocumentGrew stands for all the events of values that are waiting. A
// coarse step also passes over the events of documents that are known to be withdrawn, though
// not over the event that withdraws them.
func (p *Part) step(coarse bool, event *partial.Event) bool {
	c := &p.cursor
	for !c.exhausted && p.parser != nil && p.parser.Step(coarse, event) {
		p.moves++
		doc := event.Document
		if event.Kind == partial.DocumentGrew {
			c.exhausted = doc.Open()
			p.caughtUp()
		} else {
			c.count(event)
		}
		if !coarse || doc == nil || !doc.Withdrawn() || event.Kind == partial.Withdrawn {
			return true
		}
	}
	c.exhausted = true
	p.caughtUp()
	return false
}

// count keeps track of the documents that go by.
func (c *cursor) count(event *partial.Event) {
	switch event.Kind {
	case partial.DocumentOpened:
		c.last = nil
	case partial.DocumentClosed:
		c.last, c.use = event.Document, unfinished
		c.closed++
		c.untaken++
	case partial.DocumentFailed:
		c.last, c.use = event.Document, searched
	case partial.Withdrawn:
		// Earlier documents stand only if the withdrawal is a fault, and then the verdict
		// reports that fault and has no need of their number.
		c.last, c.closed, c.untaken = nil, 0, 0
	}
}

// skipEvents passes over all the events that the part has now.
func (p *Part) skipEvents(scratch *partial.Event) {
	for p.step(true, scratch) {
	}
	p.cursor.raiseUse(p.cursor.last, searched)
}

// current sets event to the current document as it stands, and reports whether there is one.
func (p *Part) current(event *partial.Event) bool {
	if p.parser == nil {
		return false
	}
	doc, snapshot := p.parser.Peek()
	kind := partial.DocumentGrew
	switch last := p.cursor.last; {
	case doc != nil && !doc.Open() && doc.Err == nil:
		return false // It has closed, and the cursor is about to give all of it.
	case doc == nil && last != nil:
		doc, snapshot = last, last.Value
		if doc.Err == nil {
			kind = partial.DocumentClosed
		}
	}
	*event = partial.Event{Kind: kind, Document: doc, Value: snapshot}
	return doc != nil && !doc.Withdrawn() && snapshot.Kind() != 0
}

func (c *cursor) useOf(doc *partial.Document) use {
	if doc != c.last {
		return unfinished
	}
	return c.use
}

// raiseUse notes what a call has done with a document, if that is still the last one.
func (c *cursor) raiseUse(doc *partial.Document, to use) {
	if doc != c.last {
		return
	}
	c.use = max(c.use, to)
	if to == taken {
		c.last, c.untaken = nil, 0
	}
}

var (
	errDraft     = errors.New("later text showed that it was not the answer")
	errReplaced  = fmt.Errorf("%w: a new attempt replaces it", ErrWithdrawn)
	errRetracted = fmt.Errorf("%w: the provider took the call back", ErrWithdrawn)
)

// withdrawnFor returns the error of a withdrawn document. The cause may be nil.
func withdrawnFor(cause error) error {
	return fmt.Errorf("%w: %w", ErrWithdrawn, cmp.Or(cause, errDraft))
}

// markDelivered notes that the caller is being given something from a document.
func (c *cursor) markDelivered(doc *partial.Document) {
	if doc != c.lastDelivered {
		c.firstDelivered, c.lastDelivered = cmp.Or(c.firstDelivered, doc), doc
	}
}

// owesWithdrawal reports whether a document was withdrawn after the caller had some of it.
func (c *cursor) owesWithdrawal() bool { return c.lastDelivered != nil && c.lastDelivered.Withdrawn() }

// markTold notes that the caller has heard of every withdrawal so far.
func (c *cursor) markTold() {
	if !c.owesWithdrawal() {
		return
	}
	if c.firstDelivered.Withdrawn() {
		c.firstDelivered = nil
	}
	c.lastDelivered = c.firstDelivered
}

// replacement returns an [ErrWithdrawn] if all of the part has been taken back. A text says so
// once, and then goes on in the new attempt. A tool call says so for good.
func (p *Part) replacement() error {
	switch {
	case p.replaced || p.attempt != p.stream.attempt:
		p.replaced = false
		return errReplaced
	case p.Retracted:
		return errRetracted
	}
	return nil
}

// untoldWithdrawal returns an [ErrWithdrawn] if the caller was given something that has been
// taken back, and no call has said so yet. The verdict is then the last chance to say it.
func (s *Stream) untoldWithdrawal() error {
	if s.callsReplaced && !s.checksCalls || s.answer.replaced {
		return errReplaced
	}
	for _, p := range s.choices {
		if p.replaced {
			return errReplaced
		}
	}
	for _, p := range s.attempt.parts {
		switch {
		case p.Kind == TextPart && p.cursor.owesWithdrawal():
			return withdrawnFor(nil)
		case p.Retracted && p.wasDelivered() && !s.checksCalls:
			return errRetracted
		}
	}
	return nil
}

// markRestartTold notes that the caller has heard that a new attempt replaces everything.
func (s *Stream) markRestartTold() {
	s.answer.replaced, s.callsReplaced = false, false
	for _, p := range s.choices {
		p.replaced = false
	}
}
