package stream

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/jsondrip/jsondrip/partial"
)

// A Reader is what the typed calls read: a [*Stream], which stands for its
// answer, or one [*Part]. Each part keeps its own place, so reading one loses
// nothing of another.
type Reader interface{ part() *Part }

func (s *Stream) part() *Part { return &s.answer }
func (p *Part) part() *Part   { return p }

// A driver is the one loop behind every typed call and [Handle]. It gives its consumer all that
// has arrived, and only then reads one more delta. It ends at the verdict, or early at a
// failure or at the caller's own error.
type driver struct {
	consumer
	goal goal

	// turn is what Handle adds: words, tool calls and handlers of failures. It is nil for a
	// typed call.
	turn *turn

	// skipsBad makes the loop go on after a bad document, and leave its fault to the verdict.
	skipsBad bool

	// atEnd, if it is set, returns a fault that only the whole response shows. It runs before
	// the verdict, so that the verdict has the fault too and package retry can ask again.
	atEnd func() error
}

// drive returns a driver of one subscription, to which more may be added.
func drive(r Reader, q query, sub subscription) *driver {
	d := drivers.Get().(*driver)
	d.part, d.query = r.part(), q
	d.subscribe(sub)
	return d
}

// drivers holds the zeroed drivers of typed calls that have returned. A new one would be a tenth
// of what a short stream allocates.
var drivers = sync.Pool{New: func() any { return new(driver) }}

func (d *driver) recycle() {
	*d = driver{}
	drivers.Put(d)
}

// run reads until the call is over, and returns the error that ends it, or nil.
// The driver must not be used again.
func (d *driver) run() error {
	if d.turn == nil {
		defer d.recycle()
	}
	if err := d.compile(); err != nil {
		return err
	}
	p := d.part
	s := p.stream
	s.enter()
	defer s.leave()
	if !d.idle() {
		p.expect(d.root())
	}
	if p.Kind == ToolPart {
		d.goal = forCalls
	}

	err := d.loop()
	if err == errStop { //nolint:errorlint // No code wraps it.
		return nil
	}
	s.interruption = err
	return err
}

func (d *driver) loop() (err error) {
	s := d.part.stream
	var checked *attempt
	var shortfall error // what checkAtEnd found in that attempt
	var failure error
	for {
		reads := s.reads
		switch {
		case failure != nil: // The last read has met it.
		case d.turn != nil:
			err = d.turn.dispatch()
		default:
			failure, err = d.drain()
		}
		if failure != nil {
			failure, err = nil, d.followPast(failure)
		}
		switch {
		case err != nil:
			return err
		case reads != s.reads:
			continue // The caller's code has read on, or a new attempt has replaced a bad document.
		case s.attempt.sealed && s.attempt != checked:
			checked, shortfall = s.attempt, d.checkAtEnd()
		}
		if s.result != nil {
			return cmp.Or(d.finalErr(), shortfall)
		}
		if !d.isInOpenDocument() {
			s.read(d.goal)
			continue
		}
		failure, err = d.followGrowth()
		if err != nil {
			return err
		}
	}
}

// isInOpenDocument reports whether the consumer has seen all of a document that is open, and is
// all that more of that document would concern.
func (d *driver) isInOpenDocument() bool {
	doc := d.event.Document
	return d.event.Kind == partial.DocumentGrew && doc != nil && !doc.Withdrawn() && d.moves == d.part.moves && d.turn.onlyDrains()
}

// followGrowth reads one delta, and goes on for as long as each only adds to the open document.
// That is nearly every delta, and for those it does what drain would do, at half the cost.
func (d *driver) followGrowth() (fault, err error) {
	p, s := d.part, d.part.stream
	for s.read(d.goal) == p {
		snapshot, onlyNews := p.parser.Growth()
		if !onlyNews {
			break
		}
		reads := s.reads
		if d.turn != nil {
			d.turn.reads, s.attempt.received.due = reads, false // The turn has dispatched this delta.
		}
		p.cursor.exhausted = true
		p.caughtUp()
		if snapshot == (partial.Value{}) {
			continue
		}
		p.moves++
		d.moves, d.event.Value = p.moves, snapshot
		fault, err = d.takeGrowth()
		if fault != nil || err != nil || d.moves != p.moves || reads != s.reads { // The caller's code may have used the stream.
			break
		}
	}
	return fault, err
}

// followPast deals with a failure that the consumer has met, and drains it again if the call
// is to go on.
func (d *driver) followPast(failure error) (err error) {
	p := d.part
	for a := p.stream.attempt; failure != nil; failure, err = d.drain() {
		switch {
		case !errors.Is(failure, ErrWithdrawn):
			err = d.failed(p, failure)
		case p.Kind == ToolPart && p.replacement() != nil:
			p.arguments.reported, p.stream.checksCalls = true, true
			return failure // Nothing more can come of the part.
		default:
			err = d.withdrawn(p, failure)
		}
		if err != nil || a != p.stream.attempt {
			break
		}
	}
	return err
}

// failed deals with a bad document or call. It returns nil if the loop is to go on.
func (d *driver) failed(p *Part, fault error) error {
	s := p.stream
	switch {
	case d.skipsBad:
		return nil
	case !d.turn.takesFailures() && (d.turn == nil || !p.resultReports(fault)):
		return d.endAt(fault)
	case s.mayRetry() && s.attempt.broke() && d.endAt(fault) == nil:
		return nil // The model was not at fault, and a new attempt has replaced the response.
	}
	s.attempt.final = true
	return d.turn.report(p, fault)
}

// withdrawn deals with a withdrawal. It returns nil if the loop is to go on.
func (d *driver) withdrawn(p *Part, why error) error {
	if !d.turn.takesFailures() {
		return why
	}
	return d.turn.report(p, why)
}

// endAt returns the error with which a call ends at a bad document: the document's own
// if it is the whole story, and otherwise the verdict. It returns nil if a new attempt
// has replaced the document, and the call should read on.
func (d *driver) endAt(fault error) error {
	s := d.part.stream
	a := s.attempt
	cutByEnd := a.sealed && partial.OutcomeOf(fault) >= partial.Truncated
	if s.retrier == nil && a.halted == nil && !cutByEnd {
		return fault
	}
	for s.result == nil {
		s.read(d.goal)
		if s.attempt != a {
			return nil
		}
	}
	return cmp.Or(s.result.Err, fault)
}

// checkAtEnd returns what the call lacks, now that it has had all of the text. If no document
// closed, the verdict knows the cause of that, so nothing is added to it.
func (d *driver) checkAtEnd() error {
	fault := d.missingPath()
	if d.atEnd != nil {
		fault = d.atEnd()
	}
	if p := d.part; fault != nil && p.cursor.closed > 0 && p.stream.result == nil {
		p.reject(nil, fault)
	}
	return fault
}

// finalErr returns the error of a call that has read to the end. That is the verdict, or else
// a fault of the part which the verdict does not count, or nil.
func (d *driver) finalErr() error {
	p := d.part
	if d.turn != nil && d.goal != forDocuments && (p.Kind != ToolPart || d.idle()) {
		if err := d.turn.finalErr(); !d.turn.attempt.resultsReport(err) {
			return err
		}
		return nil
	}
	if err := p.stream.result.Err; err != nil {
		return err
	}
	err := p.fault()
	if p.parser == nil {
		err = &partial.NoJSONError{}
	}
	if p.Kind == TextPart && err != nil && slices.ContainsFunc(p.attempt.parts, (*Part).isCallersCall) {
		return fmt.Errorf("%w; the response has tool calls, which SafeCalls returns", err)
	}
	return err
}

// expect says that the caller wants the part's documents, and decodes them into root, which
// may be nil. If only is true, JSON that cannot fit root is prose.
func (p *Part) expect(root reflect.Type, only bool) {
	p.asked = true
	if p.Kind == TextPart && (root != p.root || only != p.onlyRoot) {
		p.root, p.onlyRoot = root, only
		if p.parser != nil {
			p.tellRoot()
		}
	}
}

func (p *Part) tellRoot() {
	if p.onlyRoot {
		p.parser.Expect(p.root)
	} else {
		p.parser.Allow(p.root)
	}
}

// reject records a fault that a call has found, so that the verdict has it. The document is
// nil if the fault is in the text as a whole.
func (p *Part) reject(doc *partial.Document, fault error) {
	p.parser.Reject(doc, fault)
	if p.stream.config.failFast {
		p.haltIfFaulty()
	}
}

// yielding returns a subscription's function that yields each value to a loop.
func yielding[T any](yield func(T, error) bool) func(*Part, T) error {
	return func(_ *Part, value T) error { return stopUnless(yield(value, nil)) }
}

func stopUnless(more bool) error {
	if !more {
		return errStop
	}
	return nil
}

// yieldErr yields the error that ends a loop, if there is one.
func yieldErr[T any](yield func(T, error) bool, err error) {
	if err != nil {
		var zero T
		yield(zero, err)
	}
}
