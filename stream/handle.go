package stream

import (
	"errors"

	"github.com/jsondrip/jsondrip/partial"
)

// Handle runs the same driver as a typed call, with a subscription for each handler of
// documents. It adds a turn, which follows what is not a document of the one part: the words,
// the reasoning and the tool calls.

// Handle reads to the end, gives each handler what it is for, and returns the verdict.
// Handlers run on the caller's goroutine, in the order that things arrive, and before the
// next delta is read.
//
// Handle stops early at a handler's error, which it returns as it is. It also stops at a
// document or call that fails or is withdrawn, unless there is an [OnFailure] handler. If the
// stream is closed next, that error becomes its verdict. To stop on purpose, so that the outcome
// is stopped and not failed, return an error that wraps [partial.ErrStopped].
//
// Given the stream, it reads the first choice: its text, reasoning and tool calls. Given
// a part, it reads only that.
//
// A reply in words alone is no error. The exception is when there are handlers for documents in
// the text and none for a call, and the stream does not have [AllowWords].
func Handle(r Reader, handlers ...Handler) error {
	p := r.part()
	s := p.stream
	t := &turn{}
	d := &t.driver
	d.part, d.query, d.missesNothing, d.turn = p, query{kind: byHandlers}, true, t
	_, t.wholeChoice = r.(*Stream)
	if err := t.build(&d.consumer, handlers); err != nil {
		return err
	}

	switch readsCalls := t.calls != nil || t.inCall != nil; {
	case readsCalls && !t.wholeChoice:
		return errors.New("stream.OnCall and InCall need the stream, and not one of its parts")
	case readsCalls:
		d.goal = forCalls
	case d.idle() || s.config.allowWords:
		d.goal = max(forWords, s.config.leastGoal())
	}

	s.enter()
	defer s.leave()
	if s.config.textCalls != nil && t.calls != nil {
		s.config.textCalls.handled = t.argumentTypes
	}
	t.attempt, t.reads = s.attempt, -2
	if len(t.words) > 0 || len(t.reasoning) > 0 {
		t.text = &textRouter{part: p, wholeChoice: t.wholeChoice, words: t.words, reasoning: t.reasoning}
		outer := s.setTextRouter(t.text)
		defer s.setTextRouter(outer)
	}
	return d.run()
}

// A turn is the state of one call of Handle.
type turn struct {
	driver driver
	handlerSet
	wholeChoice bool        // Handle was given the stream, and not one part
	text        *textRouter // nil if no handler is for words or reasoning
	reads       int         // the stream's count at the last dispatch

	attempt  *attempt // that the rest belongs to
	previews map[*Part]*consumer
	nextCall int // the first of the attempt's parts that may be a call still to settle
}

// dispatch gives the handlers all that has arrived since it last ran.
func (t *turn) dispatch() (err error) {
	s := t.driver.part.stream
	a := s.attempt
	oneDelta := s.reads == t.reads+1 && !a.sealed && a == t.attempt
	t.reads = s.reads
	if a != t.attempt {
		err = t.restarted()
	}

	hasText := a.received.due
	a.received.due = false
	if err == nil && t.text != nil {
		err = t.text.flush(t.driver.withdrawn)
	}
	switch {
	case err != nil:
	case !oneDelta:
		err = t.followAll()
	case hasText && t.onlyWaitsFor(a.recent):
		return nil
	case hasText:
		err = t.follow(a.recent)
	}
	if err != nil || a.first.lastCall == nil || !t.wholeChoice {
		return err
	}
	return t.settleCalls()
}

// restarted moves to the stream's new attempt, and reports each part of the old one that a
// handler has had something from.
func (t *turn) restarted() error {
	main, old := t.driver.part, t.attempt
	s := main.stream
	t.attempt, t.previews, t.nextCall = s.attempt, nil, 0

	hadWords := t.text != nil && t.text.gaveWords
	if hadWords {
		t.text.gaveWords = false
	}
	if main.Kind == TextPart && (main.replaced || hadWords) {
		main.replaced = false
		if err := t.driver.withdrawn(main, errReplaced); err != nil {
			return err
		}
	}
	for _, p := range old.parts {
		if t.wholeChoice && p.wasDelivered() {
			s.callsReplaced = false
			if err := t.driver.withdrawn(p, errReplaced); err != nil {
				return err
			}
		}
	}
	return nil
}

// isCurrent reports whether the turn's attempt still stands. A handler may have read on.
func (t *turn) isCurrent() bool { return t.attempt == t.driver.part.stream.attempt }

func (t *turn) followAll() error {
	if err := t.follow(t.driver.part); err != nil {
		return err
	}
	for _, p := range t.attempt.parts {
		if p.Kind == ToolPart {
			if err := t.follow(p); err != nil {
				return err
			}
		}
	}
	return nil
}

// follow gives the handlers what one part has now.
func (t *turn) follow(p *Part) error {
	switch {
	case !t.isCurrent():
		return nil
	case p == t.driver.part:
		failure, err := t.driver.drain()
		if failure != nil {
			return t.driver.followPast(failure)
		}
		return err
	case !t.wholeChoice || p.Kind != ToolPart || p.Choice != 0 || p.Server:
		return nil
	case t.inCall != nil:
		if err := t.preview(p); err != nil {
			return err
		}
	}
	return t.checkWithdrawn(p)
}

// onlyDrains reports whether more text for the driver's part would give the turn nothing to do but
// drain the driver. It is true if there is no turn.
func (t *turn) onlyDrains() bool {
	return t == nil || t.text == nil && t.attempt.first.lastCall == nil
}

// takesFailures reports whether there is a turn, and it has a handler of failures.
func (t *turn) takesFailures() bool { return t != nil && len(t.failure) > 0 }

func (t *turn) report(p *Part, failure error) error {
	for _, handle := range t.failure {
		if err := handle(p, failure); err != nil {
			return err
		}
	}
	return nil
}

// finalErr returns the error of a turn in which words are an answer. That is the verdict, or
// else a fault that a handler found after another call had read to the verdict.
func (t *turn) finalErr() error {
	main := t.driver.part
	if err := main.stream.verdictFor(t.driver.goal); err != nil {
		return err
	}
	if fault := main.fault(); main.asked && partial.OutcomeOf(fault) > partial.NoJSON {
		return fault
	}
	for _, p := range t.attempt.parts {
		if p.isCallersCall() && p.arguments.rejected != nil {
			return p.arguments.rejected
		}
	}
	return nil
}
