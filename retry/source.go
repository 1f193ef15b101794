package retry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/jsondrip/jsondrip/internal/ability"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A source gives the deltas of many responses as if they were one. It continues
// a cut inside Next, where the stream does not notice, and asks again in Retry.
type source struct {
	ask     Ask
	config  config
	prepare func(stream.Source) stream.Source
	ctx     context.Context
	cancel  context.CancelFunc

	state    state
	queue    []stream.Delta // due before anything else
	end      error          // what Next returns once the state is over
	response *response      // the newest
	splice   splice         // of that response

	correction Request // what the last bad answer adds to every request after it
	answer     answer

	asked    int              // calls of ask
	requests int              // those, and calls of the repairer's model
	begun    int              // those, and repairs from the cache
	lastErr  error            // what was wrong with the last response to ask
	attempts []stream.Attempt // those that have fallen short
	failures int              // broken responses in a row
	spent    stream.Usage
	bytes    int
}

type state uint8

const (
	asking    state = iota // the next request is due
	receiving              // a response is open
	over                   // the stream is to judge what it has read
)

// An answer is how the text that the stream has read came about. To ask again forgets it.
type answer struct {
	next      *continuation // how the rest is asked for; nil until it is cut
	lastCut   *response     // the last to add to it and be cut
	prefilled bool          // some of it is a reply to a prefill
	repair    *repair       // if it is the repair of the answer before
}

func (s *source) Next() (d stream.Delta, err error) {
	for {
		switch {
		case len(s.queue) > 0:
			d, s.queue = s.queue[0], s.queue[1:]
			return d, nil
		case s.state == over:
			return stream.Delta{}, s.end
		case s.state == asking:
			s.begin()
		case !s.response.next(&d):
			s.conclude()
		case s.pass(&d):
			return d, nil
		}
	}
}

// begin starts the next attempt.
func (s *source) begin() {
	if s.failures > 0 {
		backOff(s.ctx, s.failures, s.response.err)
	}
	if s.ctx.Err() != nil {
		s.state, s.end = over, context.Cause(s.ctx)
		return
	}
	if s.response != nil {
		s.spent = *s.usage()
	}
	s.begun++
	s.state, s.splice = receiving, splice{continuation: s.answer.next}
	if s.answer.repair != nil {
		s.beginRepair(s.answer.repair)
		return
	}

	s.asked++
	s.requests++
	req := s.request()
	s.response = s.open(func(ctx context.Context) (stream.Source, error) { return s.ask(ctx, req) })
	s.response.prefilled = req.Prefill != ""
	if s.answer.next == nil {
		s.response.opener.add = s.config.Prefix
	}
	if prefillRules[s.config.api].echoes {
		s.response.opener.echo = req.Prefill
	}
}

// request returns what to ask the model for.
func (s *source) request() Request {
	req := s.correction
	req.Attempt, req.Err, req.Messages = s.asked, s.lastErr, slices.Clone(req.Messages)
	switch c := s.answer.next; {
	case c != nil && c.method == byFollowUp:
		req.Anchor, req.Messages = c.anchor, append(req.Messages, c.followUp()...)
	case c != nil:
		s.config.api.addPrefill(&req, c.shown)
	case s.config.Prefix != "":
		s.config.api.addPrefill(&req, s.config.Prefix)
	}
	return req
}

// pass readies a delta for the stream, and reports whether it can go there now.
func (s *source) pass(d *stream.Delta) bool {
	r := s.response
	s.bytes += len(d.Text)
	if s.bytes > s.config.maxBytes {
		r.end(&partial.LimitError{Limit: LimitBytes, Max: s.config.maxBytes})
		return false
	}
	if d.Usage != nil {
		d.Usage = s.usage()
	}
	// A cut is not the answer's end if it is continued, so endAs sends the ending. A
	// clean finish also goes at once, since it makes the last call ready to run.
	d.End = false
	if d.Choice == 0 && d.Finish != nil && (s.splice.holding() || !choseToStop(d.Finish.Class)) {
		d.Finish = nil
	}
	if d.Restart && s.splice.continuation != nil {
		// A source takes back only its own response, not the answer that it continues.
		d.Restart, s.queue = false, append(s.queue, s.splice.undo()...)
		s.splice = splice{continuation: s.splice.continuation}
	}

	switch {
	case !s.splice.holding() || d.Kind == stream.ReasoningPart:
		return true
	case d.Prose:
		d.Text = "" // It is chat.
		return d.Usage != nil
	case !isText(d) || d.Choice != 0:
		s.splice.hold(*d)
		return false
	}
	s.queue = append(s.queue, s.splice.advance(r.text.String(), stillOpen)...)
	if s.splice.refusal != nil {
		r.end(io.EOF) // The rest would be paid for and not used.
	}
	d.Text = ""
	return d.Usage != nil
}

// usage returns the sum over all attempts.
func (s *source) usage() *stream.Usage {
	u := s.response.usage
	return &stream.Usage{Input: s.spent.Input + u.Input, Output: s.spent.Output + u.Output, Reasoning: s.spent.Reasoning + u.Reasoning}
}

// conclude follows a response that has ended with a continuation, or else tells
// the stream how it ended.
func (s *source) conclude() {
	r, c := s.response, s.splice.continuation
	if c != nil && s.splice.refusal == nil {
		s.queue = append(s.queue, s.splice.advance(r.text.String(), r.ending())...)
	}
	method, goOn := s.config.method, true
	switch {
	case r.final():
		s.queue, s.splice.refusal = append(s.queue, s.splice.held...), nil
		if r.prefilled && r.rejected() {
			r.err = s.config.api.explain(r.err)
		}
		s.endAs(r)
		return
	case s.splice.refusal != nil:
		method, goOn = s.afterRefusal()
	case s.answer.repair != nil:
		s.endRepair()
		return
	case r.ending() == finished || r.branched:
		s.endAs(r)
		return
	default:
		s.answer.lastCut = r
		s.answer.prefilled = s.answer.prefilled || c != nil && c.method == byPrefill
	}

	s.answer.next = nil
	if goOn && s.asked < s.config.attempts {
		s.answer.next = newContinuation(s.config.reader, s.splice.text(r.text.String()), method)
	}
	if s.answer.next == nil {
		s.endAs(s.answer.lastCut)
		return
	}
	s.note(s.answer.lastCut.cutError(*s.answer.next.parsed.cut))
	s.state = asking
}

// afterRefusal chooses how to go on after a reply that was not used. It reports
// false if the whole answer must be asked for.
func (s *source) afterRefusal() (method, bool) {
	c, refusal := s.splice.continuation, s.splice.refusal
	switch {
	case s.response.broken() && (errors.Is(refusal, errTooShort) || errors.Is(refusal, errNoAnchor)):
		return c.method, true // The model had no chance.
	case c.method == byFollowUp:
		return 0, false
	case errors.Is(refusal, errAmbiguous):
		return byFollowUp, true
	}
	// The server may be ignoring prefills. Then what earlier ones added is in doubt,
	// and a model that has started over, as it must under a schema, would do so again.
	return byFollowUp, !s.answer.prefilled && !c.startsOver(s.response.text.String())
}

// endAs gives the stream the ending of a response.
func (s *source) endAs(r *response) {
	s.queue = append(s.queue, stream.Delta{Finish: r.finish, End: r.marked, Usage: s.usage()})
	s.state, s.end = over, r.err
}

// note records that the current attempt fell short.
func (s *source) note(err error) {
	r := s.response
	if refusal := s.splice.refusal; refusal != nil && (r.text.Len() > 0 || !r.broken()) {
		err = fmt.Errorf("%w; %w", err, refusal)
	}
	// The stream may yet find a fault in the last text of one that was noted as cut.
	s.attempts = append(s.attempts[:s.begun-1], stream.Attempt{
		Outcome: partial.OutcomeOf(err), Err: err, Usage: r.usage, Text: r.text.String() + r.arguments.String(),
	})

	if s.answer.repair != nil {
		return
	}
	s.lastErr = err
	s.failures++
	if !r.broken() || r.text.Len() > 0 && !temporary(r.err) {
		s.failures = 0 // A connection that dropped after some text was working, and needs no rest.
	}
}

// Prepare takes what the stream does to a source before it reads it, such as to add an
// idle timeout. That is done to the source of each attempt.
func (s *source) Prepare(prepare func(stream.Source) stream.Source) { s.prepare = prepare }

// observe completes the stream's result, before the caller's observers see it.
func (s *source) observe(result *stream.Result) {
	if s.begun > 1 {
		result.Earlier = slices.Clone(s.attempts[:s.begun-1])
	}
	if good := s.answer.repair; good != nil && result.Err == nil {
		good.cache.set(good.key, s.repairedText())
	}
}

func (s *source) Attempts() int { return s.requests }

func (s *source) Interrupt() { s.cancel() }

func (s *source) Close() error {
	defer s.cancel()
	if s.response == nil {
		return nil
	}
	s.response.end(io.EOF)
	return s.response.closeErr
}

// Retry decides what follows an answer that the stream has not accepted: a repair,
// a request for a whole new answer, or the end.
func (s *source) Retry(result *stream.Result) error {
	r := s.response
	if r == nil {
		return result.Err // No request was made.
	}
	stopped := r.err == nil
	r.end(io.EOF)
	s.note(result.Err)

	var next *repair
	switch failed := s.answer.repair; {
	case s.bytes > s.config.maxBytes:
		return &Error{Attempts: s.attempts}
	case failed != nil && failed.cached != "":
		failed.cache.set(failed.key, "")
		next, failed.cached = failed, ""
	case failed != nil:
		// However the cheaper model failed, the first one still has its correction due.
	case r.final() || result.Outcome > partial.Truncated && !temporary(result.Err):
		return &Error{Attempts: s.attempts}
	default:
		next = s.correct(result, stopped)
	}
	if next == nil && s.asked >= s.config.attempts {
		return &Error{Attempts: s.attempts, exhausted: true}
	}
	s.state, s.answer, s.splice = asking, answer{repair: next}, splice{}
	s.queue = []stream.Delta{{Usage: s.usage()}} // The restart makes the stream forget it.
	return nil
}

// correct makes the next request tell the model what was wrong, unless its answer was
// only cut. It also returns a repair to try first, if the answer is fit for one.
func (s *source) correct(result *stream.Result, stopped bool) *repair {
	r := s.response
	problems := problemsOf(result)
	if len(problems) == 0 {
		return nil
	}
	text := s.splice.text(r.text.String())
	whole := !stopped && choseToStop(result.Finish.Class)
	s.correction = newCorrection(outputOf(result, text), problems, whole)

	// The cheaper model knows only the text, so that must hold all of the answer.
	mendable := result.Outcome == partial.Invalid || result.Outcome == partial.Malformed
	if s.config.repairer == nil || !mendable || !whole || r.branched || len(text) > maxQuoted {
		return nil
	}
	next := s.config.repairer.newRepair(s.config.Schema, text, problems)
	next.original, next.documents = s.speaker(), len(s.config.reader.read(text).docs)
	if errors.Is(result.Err, partial.ErrExtraDocument) {
		next.documents = 1
	}
	return next
}

// KeepMessages has nothing to do: the function given to Prepare calls it on the
// source of each attempt.
func (s *source) KeepMessages(int) {}

// Messages returns the turn of one response, with all of the answer as its text.
func (s *source) Messages(turn ability.Turn) ([]json.RawMessage, error) {
	r := s.speaker()
	if r == nil || r.messenger == nil {
		return nil, errors.New("there is no message to send back: the last attempt gave no response in a provider's wire format")
	}
	switch {
	case s.answer.repair != nil:
		turn.Text = s.repairedText()
	case s.splice.continuation != nil || r.opener.needed():
		turn.Text = s.splice.text(s.response.text.String())
	}
	return r.messenger.Messages(turn)
}

// speaker returns the last response of the caller's own model that is part of the
// answer. A repair may come in another provider's shape, or from the cache.
func (s *source) speaker() *response {
	switch {
	case s.answer.repair != nil:
		return s.answer.repair.original
	case s.splice.holding():
		return s.answer.lastCut
	}
	return s.response
}
