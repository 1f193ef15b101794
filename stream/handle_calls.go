package stream

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"github.com/jsondrip/jsondrip/internal/feedback"
)

// This is the part of Handle that is about tool calls. Calls are settled in the order that they
// began, and each is settled once: it runs, or its failure is reported. A call that goes bad
// after a handler has had some of it is reported as withdrawn.

// preview gives a call's arguments to the handlers of its InCall. Any fault stays with the
// call, for settleCalls to report.
func (t *turn) preview(call *Part) error {
	c := t.previews[call]
	if c == nil {
		in := cmp.Or(t.inCall[call.Name], t.inCall[""])
		if in == nil || call.Name == "" {
			return nil
		}
		c = in.consumerOf(call)
		if t.previews == nil {
			t.previews = map[*Part]*consumer{}
		}
		t.previews[call] = c
	}
	for {
		failure, err := c.drain()
		if failure == nil || errors.Is(failure, ErrWithdrawn) {
			return err
		}
	}
}

// previewHandlers are those given to InCall for one tool. Each call gets a consumer of its own,
// because the fragments of several calls may be mixed.
type previewHandlers struct {
	handlers []Handler
	unused   *consumer // one that is ready for the next call, or nil
}

func (in *previewHandlers) consumerOf(call *Part) *consumer {
	c := in.unused
	if c == nil {
		c = &consumer{query: query{kind: byHandlers}}
		_, _ = new(handlerSet).build(c, in.handlers), c.compile() // InCall has reported any misuse.
	}
	c.part, in.unused = call, nil
	return c
}

// wasDelivered reports whether the part is a call that the caller has had, or had a value from,
// and has not been told since that it is void.
func (p *Part) wasDelivered() bool {
	return p.Kind == ToolPart && !p.arguments.reported && (p.arguments.ran || p.cursor.lastDelivered != nil)
}

// checkWithdrawn reports a call that has gone bad after a handler had it.
func (t *turn) checkWithdrawn(call *Part) error {
	args := call.arguments
	var why error
	switch {
	case !call.wasDelivered():
	case call.Retracted:
		why = errRetracted
	case args.ran && (args.stray || call.Ambiguous || call.attempt.sealed):
		if danger := call.danger(); danger != nil {
			why = fmt.Errorf("%w: %w", ErrWithdrawn, danger)
		}
	}
	if why == nil {
		return nil
	}
	args.reported = true
	return t.driver.withdrawn(call, why)
}

// settleCalls runs or fails the calls in order, up to the first whose fate is not known yet.
func (t *turn) settleCalls() error {
	a := t.attempt
	for ; t.isCurrent() && t.nextCall < len(a.parts); t.nextCall++ {
		call := a.parts[t.nextCall]
		if !t.mustSettle(call) {
			continue
		}
		known, fault := call.readiness()
		if !known || fault == nil && call.awaitsVerdict() {
			return nil
		}
		var err error
		if fault == nil && t.calls != nil {
			fault, err = t.runCall(call)
		}
		if fault != nil {
			call.arguments.reported = true
			err = t.driver.failed(call, fault)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// onlyWaitsFor reports whether a part is the next call to settle, and is still open with no
// preview. More of its text then concerns no handler, as is so for most deltas of a call.
func (t *turn) onlyWaitsFor(p *Part) bool {
	parts := t.attempt.parts
	isNext := t.nextCall < len(parts) && parts[t.nextCall] == p
	return isNext && t.calls != nil && t.inCall == nil && t.mustSettle(p) && p.isOpenCall()
}

// isOpenCall reports whether nothing so far suggests that a call is over, or is bad.
func (p *Part) isOpenCall() bool {
	return !p.attempt.sealed && !p.arguments.followed && !p.choice.Finished() && p.fault() == nil
}

// mustSettle reports whether a part is a call that is not settled, and that some handler is
// for. A call whose name has not come may yet prove to be such a one.
func (t *turn) mustSettle(call *Part) bool {
	if !call.isCallersCall() || call.arguments.ran || call.arguments.reported {
		return false
	}
	return t.calls != nil || t.previews[call] != nil || call.Name == "" && !t.attempt.sealed
}

func (t *turn) runCall(call *Part) (fault, err error) {
	handle := t.calls[call.Name]
	if handle == nil {
		handle = t.calls[""]
	}
	if handle == nil {
		fault = call.unsafe(feedback.UnknownTool(maps.Keys(t.calls)))
	} else {
		fault, err = handle(call)
	}
	call.arguments.rejected = fault
	return fault, err
}

// readiness reports whether the fate of a call is known by now, and if so, why it must not
// be run, or nil.
func (p *Part) readiness() (known bool, fault error) {
	s, a, args := p.stream, p.attempt, p.arguments
	switch {
	case s.result != nil:
		return true, p.checkSafe(s.result)
	case p.isOpenCall():
		return false, nil
	case s.closed.Load() || len(s.contexts) > 0 && s.cancelled():
		return false, nil // The next read ends the stream, and then the call fails.
	case a.sealed:
		if a.provisional == nil {
			a.provisional = s.judge()
		}
		return true, p.checkSafe(a.provisional)
	case p.fault() != nil:
		return true, p.fault()
	case !p.seemsOver() || a.refused || p.choice.Reason().Class > FinishLength:
		return false, nil
	}
	p.settleArguments()
	switch open := args.root == nil || !args.stray && args.checked < len(p.Raw()); {
	case p.fault() != nil:
		return true, p.fault()
	case open && !p.FreeText:
		return false, nil // Its fragments may still be coming, between those of later calls.
	}
	return true, p.danger()
}

// seemsOver reports whether a call has been followed by a normal finish, or by a call that
// shows its end. Some servers send a finish too early, so a call that has no arguments so far
// waits for the end of the response.
func (p *Part) seemsOver() bool {
	hasInput := p.arguments.fed > 0 || p.FreeText && p.Raw() != ""
	return p.Name != "" && hasInput && (p.endsAtNextCall() || p.choice.Reason().Class == FinishComplete)
}
