package stream

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// A Result is how a stream ended.
type Result struct {
	Outcome partial.Outcome
	Err     error   // the verdict; nil if the outcome is complete
	Finish  Finish  // the worst of any choice; zero if a choice had none and no other is worse than a cut
	Parts   []*Part // in the order they began
	Usage   Usage

	Repairs    map[lexer.RepairKind]int
	Attempts   int           // requests made; more than one only with a Retrier
	Bytes      int64         // of the model's text, over all attempts
	FirstValue time.Duration // from New until a document first held a value; 0 if none did
	Elapsed    time.Duration // from New until the verdict
}

// seal ends the text of every part.
func (s *Stream) seal() {
	s.sealed = true
	for _, p := range s.parts {
		if p.Kind == TextPart || p.Kind == ToolPart {
			p.seal(s.cutBy(s.finishOf(p.Choice)))
		}
	}
}

func (s *Stream) finishOf(index int) Finish {
	if c := s.choices[index]; c != nil && c.finish.Class != 0 {
		return c.finish
	}
	if s.marked {
		return Finish{Class: FinishComplete}
	}
	return Finish{}
}

// cutBy names what stopped a choice before the model had finished, if anything did.
func (s *Stream) cutBy(finish Finish) string {
	switch {
	case s.halted != nil:
		return "a fault in a document"
	case s.failure != nil:
		return "a failure"
	}
	return [...]string{
		0: "a dropped connection", FinishComplete: "", FinishPaused: "a pause", FinishLength: "the token limit",
		FinishFiltered: "a content filter", FinishRefused: "a refusal", FinishFailed: "a failure",
	}[finish.Class]
}

func (p *Part) seal(cutBy string) {
	p.enqueue()
	held := p.parser == nil
	if held {
		p.startParser()
		arguments := p.Raw()
		if word := p.trimmed(); cutBy == "" && !p.FreeText && (word == "" || word == "null") {
			arguments = "{}"
		} else {
			arguments = strings.Repeat(" ", len(arguments)) // Keeps the offset, and makes no document of half a null.
		}
		_, _ = p.parser.WriteString(arguments) // Err has any error.
	}
	if cutBy == "" {
		_ = p.parser.Close() // Err has it too.
		return
	}
	p.current.cut = p.parser.Cut(cutBy)
	p.current.cut.Err = p.stream.dropped
	if p.Kind == ToolPart && errors.Is(p.parser.Err(), partial.ErrNoJSON) {
		p.current.err = p.current.cut
	}
}

// fault returns the gravest error in the documents that count, or nil.
func (s *Stream) fault() (worst error) {
	for _, p := range s.parts {
		if err := p.Err(); !p.Server && partial.OutcomeOf(err) > max(partial.NoJSON, partial.OutcomeOf(worst)) {
			worst = err
		}
	}
	return worst
}

// worstFinish returns the finish that counts for the stream, and its choice. To
// have none ranks with a cut.
func (s *Stream) worstFinish() (Finish, int) {
	if len(s.choices) == 0 {
		return s.finishOf(0), 0
	}
	rank := func(index int) FinishClass { return cmp.Or(s.finishOf(index).Class, FinishPaused) }
	worst := slices.MaxFunc(slices.Sorted(maps.Keys(s.choices)), func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	return s.finishOf(worst), worst
}

// verdict returns the error of the first outcome that applies.
func (s *Stream) verdict(finish Finish, choice int) error {
	fault := s.fault()
	refusal := slices.IndexFunc(s.parts, func(p *Part) bool { return p.Kind == RefusalPart })
	switch outcome := partial.OutcomeOf(fault); {
	case s.failure != nil:
		return &StopError{Outcome: partial.Failed, Err: s.failure, Excerpt: s.lastWords()}
	case s.halted != nil:
		return s.halted
	case outcome == partial.Failed:
		return fault
	case finish.Class == FinishFailed:
		return &StopError{Outcome: partial.Failed, Finish: finish, Excerpt: s.lastWords()}
	case refusal >= 0:
		return &StopError{Outcome: partial.Refused, Finish: finish, Excerpt: display.Head(s.parts[refusal].Raw(), 200), spoken: true}
	case finish.Class == FinishRefused:
		return &StopError{Outcome: partial.Refused, Finish: finish, Excerpt: s.lastWords()}
	case outcome == partial.Refused:
		return fault
	case finish.Class == FinishFiltered:
		return &StopError{Outcome: partial.Filtered, Finish: finish, Excerpt: s.lastWords()}
	case outcome == partial.Truncated:
		return fault
	case finish.Class != FinishComplete:
		return s.cutOutside(finish, choice)
	case fault != nil:
		return fault
	case slices.ContainsFunc(s.parts, func(p *Part) bool { return p.parser != nil && !p.Server && p.Err() == nil }):
		return nil
	}
	return cmp.Or[error](s.answer.Err(), &partial.NoJSONError{})
}

// cutOutside describes a cut that left no document open.
func (s *Stream) cutOutside(finish Finish, choice int) error {
	for _, p := range slices.Backward(s.parts) {
		if p.Choice == choice && p.current.cut != nil && !p.Server {
			return p.current.cut
		}
	}
	return &partial.TruncatedError{Reason: s.cutBy(finish), Err: s.dropped}
}

// lastWords returns the end of the text that was arriving when the stream stopped.
func (s *Stream) lastWords() string {
	if s.recent == nil || s.recent.current.cut == nil {
		return ""
	}
	return s.recent.current.cut.Excerpt
}

func (s *Stream) judge() *Result {
	finish, choice := s.worstFinish()
	r := &Result{
		Err: s.verdict(finish, choice), Finish: finish, Parts: s.parts, Usage: s.usage,
		Attempts: 1, Bytes: s.bytes, FirstValue: s.firstValue, Elapsed: time.Since(s.started),
	}
	r.Outcome = partial.OutcomeOf(r.Err)
	for _, p := range s.parts {
		if p.parser == nil || p.Server {
			continue
		}
		for kind, n := range p.parser.Repairs() {
			if r.Repairs == nil {
				r.Repairs = map[lexer.RepairKind]int{}
			}
			r.Repairs[kind] += n
		}
	}
	if retrier, ok := s.source.(Retrier); ok {
		r.Attempts = retrier.Attempts()
	}
	return r
}

// decide gives a sealed response its verdict, or has it asked for again.
func (s *Stream) decide() {
	if s.settle != nil {
		s.settle()
	}
	r := s.judge()
	if retrier, ok := s.source.(Retrier); ok && s.callsErr(r) != nil && !s.cancelled() {
		if r.Err = retrier.Retry(r); r.Err == nil {
			s.restart()
			return
		}
		r.Outcome = partial.OutcomeOf(r.Err)
	}
	s.conclude(r)
}

func (s *Stream) conclude(r *Result) {
	s.result = r
	for _, unwatch := range s.unwatch {
		unwatch()
	}
	s.closeErr = s.source.Close()
	for _, observe := range s.config.observe {
		observe(r)
	}
}
