package stream

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// A stream has one verdict, which Result, the observers and the reading call all report. It is
// worked out in three steps: the gravest fault among the parts, then the way that the response
// ended, and last what the reading call takes for an answer.

// A Result is how a stream ended.
type Result struct {
	Outcome partial.Outcome
	Err     error   // the verdict; nil if the outcome is complete
	Finish  Finish  // the worst of any choice; zero if a choice had none and no other is worse than a cut
	Parts   []*Part // in the order they began
	Usage   Usage

	// Model and ID are the provider's names for the model that answered and for its response.
	// Each is empty if the provider did not send it. With package retry, they are those of the
	// last response of the caller's own model.
	Model, ID string

	Repairs    map[lexer.RepairKind]int
	Attempts   int           // requests made; more than one only with package retry
	Mended     bool          // the answer is a cheaper model's repair, with package retry
	Earlier    []Attempt     // the responses before the last, with package retry
	Bytes      int64         // of the model's text, over all attempts
	FirstDelta time.Duration // from New until the first text, reasoning or call came; 0 if none did
	FirstValue time.Duration // from New until a document first held a value; 0 if none did
	Elapsed    time.Duration // from New until the verdict
}

// An Attempt is a response that fell short, so that package retry asked again.
type Attempt struct {
	Outcome partial.Outcome
	Err     error
	Usage   Usage
	Text    string // as it came
	Repair  bool   // it came from the cheaper model, or from the cache of its repairs
}

func (r *Result) setVerdict(err error) { r.Err, r.Outcome = err, partial.OutcomeOf(err) }

// judge returns the result of a sealed attempt.
func (s *Stream) judge() *Result {
	a := s.attempt
	choice := a.worstChoice()
	r := &Result{
		Err: a.verdict(choice), Finish: a.finishOf(choice), Parts: a.parts, Usage: a.usage, Repairs: a.repairs(),
		Attempts: 1, Bytes: s.bytes, FirstDelta: s.firstDelta, FirstValue: s.firstValue, Elapsed: time.Since(s.started),
	}
	r.setVerdict(a.underGoal(s.goal, r))
	if s.identifier != nil {
		r.Model, r.ID = s.identifier.Identity()
	}
	if s.retrier != nil {
		r.Attempts = s.retrier.Attempts()
	}
	return r
}

// verdict joins the way that the worst choice ended with the faults of the parts. It
// returns the error of the first outcome that applies.
func (a *attempt) verdict(worst *choice) error {
	finish, fault := a.finishOf(worst), a.gravestFault()
	refusal := slices.IndexFunc(a.parts, func(p *Part) bool { return p.Kind == RefusalPart })
	stopped := func(outcome partial.Outcome) error {
		return &StopError{Outcome: outcome, Finish: finish, Excerpt: a.lastWords()}
	}
	switch outcome := partial.OutcomeOf(fault); {
	case a.failure != nil:
		return a.failure.withExcerpt(a.lastWords())
	case a.halted != nil:
		return a.halted
	case outcome == partial.Failed:
		return fault
	case finish.Class == FinishFailed:
		return stopped(partial.Failed)
	case refusal >= 0:
		return &StopError{Outcome: partial.Refused, Finish: finish, Excerpt: display.Head(a.parts[refusal].Raw(), 200), spoken: true}
	case finish.Class == FinishRefused:
		return stopped(partial.Refused)
	case outcome == partial.Refused:
		return fault
	case finish.Class == FinishFiltered:
		return stopped(partial.Filtered)
	case outcome == partial.Truncated:
		return fault
	case a.cutBy(finish) != "":
		return a.cutOutside(worst)
	case finish.Class == FinishInvalid && outcome < partial.Invalid:
		return engine.Invalid(a.answer.snapshot(), "the provider says that it does not fit the schema", nil)
	case fault != nil:
		return fault
	case slices.ContainsFunc(a.parts, (*Part).hasAnswer):
		return nil
	}
	return cmp.Or[error](a.answer.fault(), &partial.NoJSONError{})
}

// hasAnswer reports whether the part is a call to run, or a text with a good document.
func (p *Part) hasAnswer() bool {
	return p.counts() && (p.Kind == ToolPart || p.Kind == TextPart && p.fault() == nil)
}

// gravestFault returns the gravest fault among the parts that count, or nil.
func (a *attempt) gravestFault() (gravest error) {
	hasCalls := map[int]bool{}
	for _, p := range a.parts {
		if p.Kind == ToolPart && p.counts() {
			hasCalls[p.Choice] = true
		}
	}
	for _, p := range a.parts {
		if !p.counts() {
			continue
		}
		fault := p.fault()
		outcome := partial.OutcomeOf(fault)
		switch {
		case p.Kind == ToolPart && a.sealed:
			fault = p.danger()
		case outcome <= partial.NoJSON:
			continue
		case p.Kind == TextPart && outcome < partial.Failed && hasCalls[p.Choice] && !p.wanted():
			continue // Beside calls the text is only words, which may quote any broken JSON.
		}
		if partial.OutcomeOf(fault) > partial.OutcomeOf(gravest) {
			gravest = fault
		}
	}
	return gravest
}

// wanted reports whether a typed call or a schema asks for the JSON in a text.
func (p *Part) wanted() bool { return p.asked || p.stream.config.textSettings().Schema != nil }

// underGoal returns what a goal makes of a result's error. A call that was left in the text is
// never lost silently. Apart from that, a model that may answer in words is free to write no
// JSON, or broken JSON that nobody asked for.
func (a *attempt) underGoal(g goal, r *Result) error {
	outcome := partial.OutcomeOf(r.Err)
	if outcome > partial.Malformed || a.halted != nil {
		return r.Err
	}
	for _, p := range a.parts {
		if call := p.textCall(); call != nil && (g == forCalls || !call.Envelope) {
			call.Unreadable = a.stream.config.textCalls != nil
			return call
		}
	}
	inWords := outcome == partial.NoJSON || outcome == partial.Malformed && !a.stream.answer.wanted()
	if inWords && g != forDocuments && r.Finish.Class == FinishComplete && !slices.ContainsFunc(a.parts, (*Part).isCallersCall) {
		return nil
	}
	return r.Err
}

// verdictFor returns the verdict to a call that has this goal. It differs from the result's only
// if a call with a narrower goal, such as Wait, had read to the end before this one began.
func (s *Stream) verdictFor(g goal) error {
	if g <= s.goal {
		return s.result.Err
	}
	return s.attempt.underGoal(g, s.result)
}

// textCall returns the first tool call that the model wrote in the part's text, or nil.
func (p *Part) textCall() *partial.TextCallError {
	if p.parser == nil {
		return nil
	}
	return p.parser.TextCall()
}

// broke reports whether the connection or the provider, and not the model, ended the attempt.
func (a *attempt) broke() bool {
	class := a.finishOf(&a.first).Class
	return a.sealed && a.halted == nil && (a.failure != nil || class == 0 || class == FinishFailed)
}

// worstChoice returns the choice whose finish counts for the stream. To have no finish
// ranks with a cut.
func (a *attempt) worstChoice() *choice {
	if len(a.others) == 0 {
		return &a.first
	}
	var choices []*choice
	if a.first.begun {
		choices = append(choices, &a.first)
	}
	for _, index := range slices.Sorted(maps.Keys(a.others)) {
		choices = append(choices, a.others[index])
	}
	rank := func(c *choice) FinishClass { return cmp.Or(a.finishOf(c).Class, FinishPaused) }
	return slices.MaxFunc(choices, func(x, y *choice) int { return cmp.Compare(rank(x), rank(y)) })
}

// cutOutside describes a cut that left no document open.
func (a *attempt) cutOutside(c *choice) error {
	for _, p := range slices.Backward(a.parts) {
		if p.choice == c && p.cut != nil && p.counts() {
			return p.cut
		}
	}
	return &partial.TruncatedError{Reason: a.cutBy(a.finishOf(c)), Err: a.dropped}
}

// lastWords returns the end of the text that was arriving when the stream stopped.
func (a *attempt) lastWords() string {
	if a.recent == nil || a.recent.cut == nil {
		return ""
	}
	return a.recent.cut.Excerpt
}

// repairs counts by kind the repairs in the parts that count.
func (a *attempt) repairs() (counts map[lexer.RepairKind]int) {
	for _, p := range a.parts {
		if p.parser == nil || !p.counts() {
			continue
		}
		for kind, n := range p.parser.Repairs() {
			if counts == nil {
				counts = map[lexer.RepairKind]int{}
			}
			counts[kind] += n
		}
	}
	return counts
}
