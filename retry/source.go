package retry

// The source gives the deltas of many responses as if they were one. It continues a cut
// answer inside Next, where the stream does not notice. It asks again inside Retry, which the
// stream calls once it has judged the answer. At most one response is open at a time, and the
// stream's text is always that of the current answer.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A source is the [stream.Source] behind [New].
type source struct {
	ask     Ask
	config  config
	stream  sources.Control // of the stream that reads the source
	prepare func(stream.Source) stream.Source
	ctx     context.Context
	cancel  context.CancelFunc

	state    state
	queue    []stream.Delta // deltas that Next gives before it does anything else
	end      error          // what Next returns in the state ended
	response *response      // the newest response, of either model or from the cache
	reply    *response      // the newest response of the caller's model
	splice   splice         // how that reply joins the answer

	answer     answer
	correction Request // what the last bad answer adds to every request after it

	asks           int              // calls of the Ask function
	repairRequests int              // calls of the cheaper model
	responses      int              // responses begun, repairs from the cache included
	denied         bool             // the Allow function has said no
	lastErr        error            // what was wrong with the last response of the caller's model
	attempts       []stream.Attempt // the responses that fell short
	failures       int              // broken responses in a row, which set the wait
	earlierUsage   stream.Usage     // the sum over all responses but the newest
	bytes          int              // the text of all responses
}

var _ sources.Retrier[stream.Source, stream.Result] = (*source)(nil)

// A state says what Next does once the queue is empty.
type state uint8

const (
	asking    state = iota // It makes the next request.
	receiving              // It reads the open response.
	ended                  // It reports the end, so that the stream judges what it has read.
)

// An answer records where the stream's text came from. Asking again begins a new one.
type answer struct {
	next      *continuation // how to ask for the rest; nil until the answer is cut
	lastCut   *response     // the last response that added to the answer and was cut
	prefilled bool          // some of the answer is a reply to a prefill
	repair    *repair       // the repair that wrote the answer, or nil
}

// Next returns the answer's next delta, and makes any request that this takes.
func (s *source) Next() (d stream.Delta, err error) {
	for {
		switch {
		case len(s.queue) > 0:
			d, s.queue = s.queue[0], s.queue[1:]
			return d, nil
		case s.state == ended:
			return stream.Delta{}, s.end
		case s.state == asking:
			s.beginAttempt()
		case !s.read(&d):
			s.endAttempt()
		case s.admit(&d):
			return d, nil
		}
	}
}

// beginAttempt makes the next request to the caller's model.
func (s *source) beginAttempt() {
	if s.failures > 0 {
		backOff(s.ctx, s.failures, s.reply.err)
	}
	if s.ctx.Err() != nil {
		s.state, s.end = ended, context.Cause(s.ctx)
		return
	}
	s.asks++
	req := s.nextRequest()
	s.state, s.splice = receiving, splice{continuation: s.answer.next}
	s.open(func(ctx context.Context) (stream.Source, error) { return s.ask(ctx, req) })
	s.reply = s.response
	s.response.prefilled = req.Prefill != ""
	if s.answer.next == nil {
		s.response.start.prefix = s.config.Prefix
	}
	if prefillRules[s.config.api].echoes {
		s.response.start.echo = req.Prefill
	}
}

// nextRequest returns what to ask the caller's model for.
func (s *source) nextRequest() Request {
	req := s.correction
	req.Attempt, req.Err, req.Messages = s.asks, s.lastErr, slices.Clone(req.Messages)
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

// open makes a request, and its response becomes the newest.
func (s *source) open(request func(context.Context) (stream.Source, error)) {
	if s.response != nil {
		s.earlierUsage = *s.usage()
	}
	s.responses++
	s.response = newResponse(s.ctx, s.config.timeout)
	source, err := request(s.response.ctx)
	switch {
	case err != nil:
		s.response.end(sources.MarkDropped(err))
	case source == nil:
		s.response.end(errors.New("retry: the function that calls the model returned neither a source nor an error"))
	default:
		// The turn is always kept, because the correction of a bad call sends it back.
		if messenger, ok := sources.Find[sources.Messenger](source); ok {
			messenger.KeepMessages(max(s.config.maxBytes, defaultMaxBytes))
		}
		s.response.attach(s.prepare(source))
	}
}

// read takes the newest response's next delta, and reports false at the response's end.
func (s *source) read(d *stream.Delta) bool {
	if !s.response.next(d) {
		return false
	}
	s.bytes += len(d.Text)
	if s.bytes > s.config.maxBytes {
		s.response.end(&partial.LimitError{Limit: LimitBytes, Max: s.config.maxBytes})
		return false
	}
	return true
}

// admit rewrites a delta for the stream. It reports false if the delta has been queued, held
// back or dropped, and so must not go to the stream now.
func (s *source) admit(d *stream.Delta) bool {
	r := s.response
	if d.Usage != nil {
		d.Usage = s.usage()
	}
	if d.Restart && s.splice.continuation != nil {
		// A source takes back only its own response, not the answer that it continues.
		d.Restart, s.queue = false, append(s.queue, s.splice.undo()...)
		s.splice = splice{continuation: s.splice.continuation}
	}

	// A cut is not the answer's end if it is continued, so the stream hears of it from endAs.
	// A clean finish goes at once. So does every finish beside a tool call, since the finish
	// decides whether the call may run, and such a response is never continued.
	d.End = false
	switch {
	case d.Choice != 0:
	case r.hasCall && r.withheld != nil && !s.splice.holding():
		s.queue, r.withheld = append(s.queue, stream.Delta{Finish: r.withheld}, *d), nil
		return false
	case d.Finish == nil:
	case s.splice.holding() || !r.hasCall && !r.choseToStop():
		r.withheld, d.Finish = r.finish(), nil
	default:
		r.withheld = nil
	}

	switch {
	case !s.splice.holding() || d.Kind == stream.ReasoningPart:
		return true
	case d.Prose:
		d.Text = "" // Commentary before a continuation is chat.
		return d.Usage != nil
	case !isAnswerText(d) || d.Choice != 0:
		s.splice.hold(*d)
		return false
	}
	s.queue = append(s.queue, s.splice.advance(r.text.String(), stillOpen)...)
	if s.splice.rejection != nil {
		r.end(io.EOF) // The rest of the reply would be paid for and not used.
	}
	d.Text = ""
	return d.Usage != nil
}

// endAttempt follows a response that has ended. It arranges a continuation, or else tells
// the stream how the answer ended.
func (s *source) endAttempt() {
	r, c := s.response, s.splice.continuation
	if c != nil && s.splice.rejection == nil {
		s.queue = append(s.queue, s.splice.advance(r.text.String(), r.progress())...)
	}
	method, canContinue := s.config.method, true
	switch {
	case r.neverRetried():
		s.queue, s.splice.rejection = append(s.queue, s.splice.held...), nil
		if r.prefilled && r.requestRejected() {
			r.err = s.config.api.explain(r.err)
		}
		s.endAs(r)
		return
	case s.splice.rejection != nil:
		method, canContinue = s.afterRejection()
	case r.choseToStop() || !r.continuable():
		s.endAs(r)
		return
	default:
		s.answer.lastCut = r
		s.answer.prefilled = s.answer.prefilled || c != nil && c.method == byPrefill
	}

	var next *continuation
	if canContinue && s.asks < s.config.attempts {
		next = newContinuation(s.config.reader, s.answerText(), method)
	}
	if next == nil || !s.mayRequest() {
		s.endAs(s.answer.lastCut)
		return
	}
	s.recordFailure(s.answer.lastCut.cutError(*next.parsed.cut))
	s.state, s.answer.next = asking, next
}

// afterRejection chooses how to continue after a reply that could not be joined. It reports
// false if the whole answer must be asked for.
func (s *source) afterRejection() (method, bool) {
	c, rejection := s.splice.continuation, s.splice.rejection
	switch {
	case s.response.broken() && (errors.Is(rejection, errTooShort) || errors.Is(rejection, errNoAnchor)):
		return c.method, true // The connection is to blame, so the same request may work.
	case c.method == byFollowUp:
		return 0, false
	case errors.Is(rejection, errAmbiguous):
		return byFollowUp, true
	}
	// The server may be ignoring prefills. Then what earlier ones added is in doubt,
	// and a model that has started over, as it must under a schema, would do so again.
	return byFollowUp, !s.answer.prefilled && !c.startsOver(s.response.text.String())
}

// endAs ends the answer in the way that a response ended.
func (s *source) endAs(r *response) {
	s.queue = append(s.queue, stream.Delta{Finish: r.finish(), End: r.hasEndMarker, Usage: s.usage()})
	s.state, s.end = ended, r.err
}

// Retry decides what follows an answer that the stream has not accepted: a repair, a request
// for a whole new answer, or the end.
func (s *source) Retry(result *stream.Result) error {
	r := s.response
	if r == nil {
		return result.Err // No request was made.
	}
	readWhole := r.err != nil
	r.end(io.EOF)
	s.recordFailure(result.Err)

	mend := s.answer.repair
	switch {
	case s.bytes > s.config.maxBytes:
	case mend != nil:
		mend.forget() // Its text is no better, so the caller's model has its correction due.
	case r.neverRetried() || result.Outcome > partial.Truncated && !isTemporary(result.Err):
		return &Error{Attempts: s.attempts}
	default:
		mend = s.correct(result, readWhole && sources.ChoseToStop(result.Finish.Class))
	}

	switch {
	case mend != nil && s.tryRepair(mend):
		return nil
	case s.bytes > s.config.maxBytes:
		return &Error{Attempts: s.attempts}
	case s.ctx.Err() == nil && (s.asks >= s.config.attempts || !s.mayRequest()):
		return &Error{Attempts: s.attempts, exhausted: true}
	}
	s.state, s.answer, s.splice = asking, answer{}, splice{}
	s.queue = []stream.Delta{{Usage: s.usage()}} // The restart makes the stream forget the usage.
	return nil
}

// mayRequest reports whether the caller allows one more request. The first no is final.
func (s *source) mayRequest() bool {
	s.denied = s.denied || s.config.allow != nil && !s.config.allow()
	return !s.denied
}

// recordFailure lists the newest response among the attempts that fell short.
func (s *source) recordFailure(err error) {
	r := s.response
	if rejection := s.splice.rejection; rejection != nil && !r.isRepair && (r.text.Len() > 0 || !r.broken()) {
		err = fmt.Errorf("%w; %w", err, rejection)
	}
	// A response that was listed as cut is listed anew if the stream finds a fault in its last text.
	s.attempts = append(s.attempts[:s.responses-1], stream.Attempt{
		Outcome: partial.OutcomeOf(err), Err: err, Usage: r.usage, Text: r.text.String() + r.arguments.String(), Repair: r.isRepair,
	})
	if r.isRepair {
		return
	}
	s.lastErr = err
	s.failures++
	if !r.broken() || r.text.Len() > 0 && !isTemporary(r.err) {
		s.failures = 0 // A connection that dropped after some text was working, so no wait is needed.
	}
}

// usage returns the sum over all responses.
func (s *source) usage() *stream.Usage {
	sum, newest := s.earlierUsage, s.response.usage
	sum.Input += newest.Input
	sum.Output += newest.Output
	sum.Reasoning += newest.Reasoning
	sum.Cached += newest.Cached
	return &sum
}

// completeResult adds to the stream's result what only the source knows. It runs before the
// caller's observers.
func (s *source) completeResult(result *stream.Result) {
	if s.responses == 0 {
		return
	}
	// A refused repair came after the stream had taken these figures.
	result.Usage, result.Attempts = *s.usage(), s.Attempts()
	if s.responses > 1 {
		result.Earlier = slices.Clone(s.attempts[:s.responses-1])
	}
	if mend := s.answer.repair; mend != nil {
		result.Mended = true
		if result.Err == nil {
			mend.remember()
		}
	}
}

// Identity returns that of the response whose turn [source.Messages] gives.
func (s *source) Identity() (model, id string) {
	if r := s.author(); r != nil {
		if source, ok := sources.Find[sources.Identifier](r.source); ok {
			return source.Identity()
		}
	}
	return "", ""
}

// KeepMessages has nothing to do, since the source of each response keeps its own turn.
func (s *source) KeepMessages(int) {}

// Messages returns the turn of one response, with all of the answer as its text.
func (s *source) Messages(turn sources.Turn) ([]json.RawMessage, error) {
	r := s.author()
	if r == nil || r.messenger == nil {
		return nil, errors.New("there is no message to send back: the last attempt gave no response in a provider's wire format")
	}
	switch {
	case s.answer.repair != nil:
		turn.Text = s.answer.repair.text
	case s.splice.continuation != nil || r.start.needed():
		turn.Text = s.answerText()
	}
	return r.messenger.Messages(turn)
}

// author returns the last response of the caller's own model that is part of the answer.
// A repair has no turn to send back: it may be in another provider's shape, or from the cache.
func (s *source) author() *response {
	switch {
	case s.answer.repair != nil:
		return s.answer.repair.author
	case s.splice.holding():
		return s.answer.lastCut
	}
	return s.reply
}

// answerText returns the text that the caller's model has given the stream.
func (s *source) answerText() string { return s.splice.text(s.reply.text.String()) }

// Prepare takes what the stream does to a source before it reads it, such as to add an idle
// timeout. That is done to the source of each response.
func (s *source) Prepare(prepare func(stream.Source) stream.Source) { s.prepare = prepare }

// Attempts returns the number of requests to either model.
func (s *source) Attempts() int { return s.asks + s.repairRequests }

// Interrupt ends the open request, or the wait before the next.
func (s *source) Interrupt() { s.cancel() }

// Close closes the open response, if there is one.
func (s *source) Close() error {
	defer s.cancel()
	if s.response == nil {
		return nil
	}
	s.response.end(io.EOF)
	return s.response.closeErr
}
