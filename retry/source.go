package retry

import (
	"context"
	"fmt"
	"io"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A source gives the deltas of many responses as if they were one. It continues
// a cut inside Next, where the stream does not notice, and asks again in Retry.
type source struct {
	ask    Ask
	config config
	ctx    context.Context
	cancel context.CancelFunc

	correction Request // what a bad answer adds to every request after it
	seam       *seam   // where the request continues the answer, if it does
	response   *response
	splice     splice
	queue      []stream.Delta
	state      state
	end        error // what Next returns once the state is over

	lastCut  *response // the last to add to the answer, while it is being continued
	requests int
	attempts []Attempt // those that have fallen short
	failures int       // broken responses in a row
	spent    stream.Usage
	bytes    int
}

type state uint8

const (
	asking  state = iota // the next request is due
	reading              // a response is open
	over                 // the stream is to judge what it has read
)

func (s *source) Next() (d stream.Delta, err error) {
	for {
		switch {
		case len(s.queue) > 0:
			d, s.queue = s.queue[0], s.queue[1:]
			return d, nil
		case s.state == over:
			return stream.Delta{}, s.end
		case s.state == asking:
			s.request()
		case !s.response.next(&d):
			s.conclude()
		case s.pass(&d):
			return d, nil
		}
	}
}

func (s *source) request() {
	if s.failures > 0 {
		backOff(s.ctx, s.failures, s.response.err)
	}
	if s.ctx.Err() != nil {
		s.state, s.end = over, context.Cause(s.ctx)
		return
	}
	s.splice = splice{seam: s.seam}
	req := s.seam.addTo(s.correction)
	if s.requests++; s.response != nil {
		req.Err, s.spent = s.attempts[len(s.attempts)-1].Err, *s.usage()
	}
	req.Attempt = s.requests
	s.state, s.response = reading, open(s.ctx, s.ask, req, s.config.timeout)
}

// pass readies a delta for the stream, and reports whether it can go there now.
func (s *source) pass(d *stream.Delta) bool {
	r := s.response
	if s.bytes += len(d.Text); s.bytes > s.config.maxBytes {
		r.end(&partial.LimitError{Limit: "size of all attempts' text in bytes", Max: s.config.maxBytes})
		return false
	}
	if d.Usage != nil {
		d.Usage = s.usage()
	}
	// How the answer ends is not known until it is known whether it is continued.
	if d.End = false; d.Choice == 0 {
		d.Finish = nil
	}
	if d.Restart {
		// A source takes back only its own response, not the answer that it continues.
		if s.splice = (splice{seam: s.seam}); s.seam != nil {
			d.Restart, s.queue = false, append(s.queue, stream.Delta{Restart: true, Text: s.seam.text})
		}
	}
	switch {
	case s.splice.seam == nil || d.Kind == stream.ReasoningPart:
		return true
	case !isAnswer(d):
		if d.Call != nil {
			d.Call = new(*d.Call) // The source may use it again.
		}
		s.splice.held = append(s.splice.held, *d)
		return false
	}
	settled, ok := s.splice.advance(r.text.String(), stillOpen)
	if s.queue = append(s.queue, settled...); !ok {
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
	r, next := s.response, s.config.first
	if s.splice.seam != nil && s.splice.doubt == nil {
		how := finished
		if r.cut() {
			how = cutShort
		}
		s.queue, _ = s.splice.advance(r.text.String(), how)
	}
	doubt := s.splice.doubt
	switch {
	case r.final():
		s.queue, s.splice.doubt = append(s.queue, s.splice.held...), nil
		s.endAs(r)
		return
	case doubt != nil:
		next = s.seam.method.after(doubt)
	case !r.cut() || r.branched:
		s.queue = append(s.queue, s.splice.held...)
		s.endAs(r)
		return
	default:
		s.lastCut = r
	}

	var seam *seam
	if s.requests < s.config.attempts {
		seam = newSeam(s.config.reader, s.splice.answer(r.text.String()), next)
	}
	if seam == nil {
		s.endAs(s.lastCut)
		return
	}
	s.note(seam.cutBy(s.lastCut))
	s.state, s.seam = asking, seam
}

// endAs gives the stream the ending of a response.
func (s *source) endAs(r *response) {
	s.queue = append(s.queue, stream.Delta{Finish: r.finish, End: r.marked, Usage: s.usage()})
	s.state, s.end = over, r.err
}

// note records that the current attempt fell short.
func (s *source) note(err error) {
	r := s.response
	if doubt := s.splice.doubt; doubt != nil {
		err = fmt.Errorf("%w; %w", err, doubt)
	}
	// The stream may yet find a fault in the last text of one that was noted as cut.
	s.attempts = append(s.attempts[:s.requests-1], Attempt{
		Outcome: partial.OutcomeOf(err), Err: err, Text: r.text.String() + r.arguments.String(),
	})

	// A connection that dropped after some text was working, and needs no rest.
	if s.failures++; !r.broken() || r.text.Len() > 0 && !temporary(r.err) {
		s.failures = 0
	}
}

func (s *source) Retry(result *stream.Result) error {
	r := s.response
	stopped := r.err == nil
	r.end(io.EOF)
	s.note(result.Err)

	hopeless := r.final() || result.Outcome > partial.Truncated && !temporary(result.Err)
	if hopeless || s.requests >= s.config.attempts {
		return &Error{Attempts: s.attempts, exhausted: !hopeless}
	}
	if result.Outcome < partial.Truncated || result.Finish.Class == stream.FinishComplete && result.Outcome == partial.Truncated {
		s.correction = correct(result, s.splice.answer(r.text.String()), stopped)
	}
	s.state, s.seam = asking, nil
	s.queue = []stream.Delta{{Usage: s.usage()}} // The restart makes the stream forget it.
	return nil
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
