package stream

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// isWork reports whether a part is a call for the caller to run.
func (p *Part) isWork() bool { return p.Kind == ToolPart && !p.Server && p.Choice == 0 }

// callsErr is the verdict, unless the caller reads tool calls and there are none:
// a model that was offered tools is free to answer without JSON.
func (s *Stream) callsErr(r *Result) error {
	if s.mayTalk && r.Outcome == partial.NoJSON && !slices.ContainsFunc(r.Parts, (*Part).isWork) {
		return nil
	}
	return r.Err
}

// Calls yields the first choice's tool calls as each begins, leaving out those
// that the provider runs. Give one to a typed call such as [Until] to see its
// arguments early, and ask [Part.CheckSafe] before running it. An answer in words
// alone ends the loop with no error.
func (s *Stream) Calls() iter.Seq2[*Part, error] {
	return func(yield func(*Part, error) bool) {
		s.mayTalk = true
		for t := &s.told; ; s.read() {
			if t.callRestarts < s.restarts {
				lost := t.calls > 0
				if t.callRestarts, t.calls = s.restarts, 0; lost {
					yield(nil, errReplaced)
					return
				}
			}
			for i := t.calls; i < len(s.parts) && t.callRestarts == s.restarts; i++ {
				p := s.parts[i]
				if p.isWork() && p.Name == "" && !s.sealed {
					break // Its name may be in the next delta.
				}
				if p.isWork() {
					if t.calls = i + 1; !yield(p, nil) {
						return
					}
				}
			}
			if s.result != nil && t.callRestarts == s.restarts {
				finishWith(yield, s.callsErr(s.result))
				return
			}
		}
	}
}

// SafeCalls waits for the verdict and returns the first choice's tool calls that
// are safe to run. It may return some together with an error: the verdict, or why
// another call is not safe. An answer in words alone gives no calls and no error.
func (s *Stream) SafeCalls() ([]*Part, error) {
	s.mayTalk = true
	err := s.callsErr(s.finish())
	var safe []*Part
	for _, p := range s.parts {
		if !p.isWork() {
			continue
		}
		if unsafe := p.CheckSafe(); unsafe != nil {
			err = cmp.Or(err, unsafe)
		} else {
			safe = append(safe, p)
		}
	}
	return safe, err
}

// CheckSafe waits for the verdict and returns nil if the part is a tool call that the
// caller may run. That takes exactly one closed, valid object with no repaired
// inner quote; a clean finish, or a later call that began; and a stream with no
// failure, refusal or filter. A [Call.FreeText] call needs no object.
func (p *Part) CheckSafe() error {
	s := p.stream
	result := s.finish()
	switch {
	case p.orphan:
		return errReplaced
	case result.Outcome > partial.Truncated:
		return result.Err
	case p.Kind != ToolPart || p.Server:
		return p.unsafe("is not a call for the caller to run")
	case p.Err() != nil && !p.FreeText:
		return p.Err()
	case p.current.cut != nil && !p.current.followed:
		return p.current.cut
	}
	switch docs := p.Documents(); {
	case p.Name == "":
		return p.unsafe("has no name")
	case p.FreeText:
	case len(docs) != 1:
		return p.unsafe(fmt.Sprintf("has %d documents as its arguments", len(docs)))
	case docs[0].Value.Kind() != partial.Object:
		return p.unsafe("has arguments that are not an object")
	case slices.ContainsFunc(docs[0].Repairs, func(r partial.Repair) bool { return r.Kind == lexer.InnerQuote }):
		return p.unsafe("has an unescaped quote in its arguments, so they may be misread")
	}
	return nil
}

func (p *Part) unsafe(why string) error {
	return partial.Blame(p.Snapshot(), fmt.Sprintf(`the %s part "%s" %s`, p.Kind, display.Head(p.Name, 80), why), ErrUnsafe)
}
