package stream

import (
	"context"
	"errors"
	"io"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
)

// A stream goes through three states. It reads deltas into its attempt. At the source's end it
// seals the attempt, so that the parsers give up what they held back. The next read decides the
// verdict, or has package retry begin a new attempt. Only a call from the user moves it on.

// A Stream reads one response, and only while one of its calls is running. It is
// for one goroutine, except that any may call [Stream.Close].
//
// Close it, as you would an HTTP body. Until it has a verdict or is closed, its
// source may hold a connection and a goroutine.
type Stream struct {
	controls

	source     Source
	lender     lender             // nil unless the source has one
	retrier    retrier            // nil unless the source can ask again
	identifier sources.Identifier // nil unless the source knows its response
	config     config
	memory     sources.Memory

	attempt    *attempt
	answer     Part
	choices    map[int]*Part // the texts of the other choices
	textRouter *textRouter   // nil unless Handle is running with handlers of words or reasoning

	goal  goal // that of the last call that read
	reads int  // counted over all attempts, so that a loop can tell if another call has read

	callsReplaced bool // a restart took back calls that the caller was given, and no loop has said so yet
	checksCalls   bool // the caller asks its calls whether they stand, so the verdict need not say it

	// interruption is the error at which the last call stopped early. It becomes the verdict if
	// the stream is closed before any other call.
	interruption error

	result   *Result // nil until there is a verdict
	contexts []context.Context
	unwatch  []func() bool

	started    time.Time
	firstDelta time.Duration
	firstValue time.Duration
	bytes      int64

	mu       sync.Mutex // keeps Close from touching a stream that is in use
	running  int        // calls that have begun and not returned
	closed   atomic.Bool
	closeErr error
}

// New returns a stream that reads from source, and closes it in the end.
func New(source Source, opts ...Option) *Stream {
	s := &Stream{source: source, started: time.Now()}
	s.controls = sources.Hide((*control)(s))
	s.config.apply(opts)
	s.memory.Limit = s.config.maxMemory
	s.goal = s.config.leastGoal()
	s.answer.stream = s
	s.begin(&attempt{})

	can := abilitiesOf(source)
	s.retrier, s.identifier = can.retrier, can.identifier
	if s.retrier == nil {
		s.source = s.prepare(source, can)
	} else {
		s.retrier.Prepare(func(source Source) Source { return s.prepare(source, abilitiesOf(source)) })
	}
	s.lender = sources.OwnLender(s.source)
	if s.config.misuse != nil {
		s.attempt.failure = failureOf(s.config.misuse)
		s.attempt.seal()
	}
	for _, ctx := range s.config.contexts {
		s.bind(ctx)
	}
	return s
}

// prepare applies the stream's options to the source of one response.
func (s *Stream) prepare(source Source, can abilities) Source {
	if can.limiter != nil {
		can.limiter.LimitMemory(&s.memory)
	}
	if can.messenger != nil && s.config.keepMessages {
		can.messenger.KeepMessages(s.config.maxMessage())
	}
	if can.interrupter != nil {
		source = withDeadlines(source, can.interrupter, s.config.idleTimeout)
	}
	if s.config.textCalls != nil {
		return s.config.textCalls.wrap(source, s)
	}
	return source
}

// bind makes a context able to end the stream.
func (s *Stream) bind(ctx context.Context) {
	if s.result != nil || ctx.Done() == nil {
		return
	}
	s.contexts = append(s.contexts, ctx)
	s.unwatch = append(s.unwatch, context.AfterFunc(ctx, s.interrupt))
}

// interrupt wakes the source, if it can be woken. Any goroutine may call it.
func (s *Stream) interrupt() {
	if interrupter, ok := sources.Find[Interrupter](s.source); ok {
		interrupter.Interrupt()
	}
}

// Wait reads to the end, dropping the events that no call has taken, and returns
// the result.
func (s *Stream) Wait() *Result {
	s.enter()
	defer s.leave()
	if s.result != nil {
		return s.result
	}
	var scratch partial.Event
	for s.result == nil {
		for p := s.attempt.firstPending(); p != nil; p = s.attempt.nextPending() {
			p.skipEvents(&scratch)
		}
		s.read(s.goal)
	}
	return s.result
}

// finish reads until there is a verdict, leaving the events for later calls.
func (s *Stream) finish(g goal) *Result {
	for s.result == nil {
		s.read(g)
	}
	return s.result
}

// A goal is what the call that is reading takes for an answer. It decides the verdict of a reply
// with no document, and so what is worth stopping early for and what is worth a new attempt.
type goal uint8

const (
	forDocuments goal = iota
	forWords          // a reply in words alone is an answer too
	forCalls          // so is one with tool calls, but a call left in the text is an error
)

// leastGoal returns what the options take for an answer, unless a typed call asks for documents.
func (c *config) leastGoal() goal {
	switch {
	case c.onlyTools:
		return forCalls
	case c.allowWords:
		return forWords
	}
	return forDocuments
}

// read moves the stream on by one delta. The end takes two reads, so that the
// events of any text that was held back come before the verdict.
//
// If the delta did no more than add text to the part that got the last one, read returns that part.
func (s *Stream) read(g goal) (grown *Part) {
	a := s.attempt
	a.received.due = false
	if s.result != nil {
		return nil
	}
	s.reads++
	s.goal = g
	switch {
	case s.closed.Load():
		s.conclude(s.abandon())
		return nil
	case a.sealed:
		s.decide()
		return nil
	case a.halted != nil || len(s.contexts) > 0 && s.cancelled():
		a.seal()
		return nil
	}

	var delta *Delta
	var err error
	if s.lender != nil {
		delta, err = s.lender.Lend()
	} else {
		var own Delta
		own, err = s.source.Next()
		delta = &own
	}
	if err != nil {
		s.sourceEnded(err)
		return nil
	}
	if p := a.recent; p != nil && p.isPlainlyNext(delta) && (delta.Call == nil || p.isCalled(delta.Call)) {
		grown, err = p, p.receive(delta.Text, false)
	} else {
		if delta.Restart {
			a = s.restart()
		}
		err = a.apply(delta)
	}
	if err != nil {
		a.failure = failureOf(err)
		a.seal()
		return nil
	}
	if s.config.failFast && a.recent != nil {
		a.recent.haltIfFaulty()
	}
	return grown
}

// sourceEnded seals the attempt, given the error with which the source ended.
func (s *Stream) sourceEnded(err error) {
	a := s.attempt
	switch {
	case s.closed.Load():
		return // The error comes from the interruption by Close, and the next read concludes.
	case s.cancelled():
	case err == io.EOF: //nolint:errorlint // An error that wraps io.EOF is not a normal end.
	case errors.Is(err, ErrDropped) && sources.Broke(err):
		a.dropped = err
	default:
		a.failure = failureOf(err)
	}
	a.seal()
}

// cancelled reports whether a context is done, and if so notes that as the end of the attempt.
func (s *Stream) cancelled() bool {
	for _, ctx := range s.contexts {
		if ctx.Err() != nil {
			s.attempt.failure = endOf(ctx)
			return true
		}
	}
	return false
}

// decide gives a sealed attempt its verdict, or has the source ask again.
func (s *Stream) decide() {
	r := s.judge()
	if s.config.judge != nil {
		r.setVerdict(s.config.judge(r.Err))
	}
	if r.Err != nil && s.mayRetry() && !s.cancelled() {
		err := s.retrier.Retry(r)
		if err == nil {
			s.restart()
			return
		}
		r.setVerdict(err)
	}
	if r.Err == nil {
		r.setVerdict(s.untoldWithdrawal())
	}
	s.conclude(r)
}

// mayRetry reports whether a new attempt may replace the current one.
func (s *Stream) mayRetry() bool { return s.retrier != nil && !s.attempt.final }

// controls is embedded in a [Stream], so that sources.ControlOf can reach its [control].
type controls = sources.Hidden

// A control is a stream as packages relay, retry and tool see it. Its methods are those of sources.Control,
// which documents them.
type control Stream

var _ sources.Control = (*control)(nil)

func (c *control) Bind(ctx context.Context) {
	s := (*Stream)(c)
	s.enter()
	defer s.leave()
	s.bind(ctx)
}

func (c *control) AllowWords()               { c.locked(func() { c.goal = forWords }) }
func (c *control) WantDocuments()            { c.locked(func() { c.answer.asked = true }) }
func (c *control) Expect(root reflect.Type)  { c.locked(func() { c.answer.expect(root, true) }) }
func (c *control) Judge(f func(error) error) { c.locked(func() { c.config.judge = f }) }
func (c *control) MaxText() int              { return c.config.maxText }
func (c *control) Settings() engine.Settings { return engine.SettingsOf(c.config.parsing) }

func (c *control) Called() (names []string) {
	for _, p := range c.attempt.parts {
		if p.isCallersCall() {
			names = append(names, p.Name)
		}
	}
	return names
}

// locked keeps a change apart from a Close on another goroutine.
func (c *control) locked(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}
