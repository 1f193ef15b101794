package stream

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// This file is the part of Handle that is about tool calls: previews, when a call is ready,
// and running it.

// preview dispatches a call's events to the handlers given to InCall. Any fault stays
// with the call, for settleCalls to report.
func (l *loop) preview(call *Part) error {
	f := l.previews[call]
	if f == nil {
		handlers := cmp.Or(l.inCall[call.Name], l.inCall[""])
		if handlers == nil || call.Name == "" {
			return nil
		}
		if l.previews == nil {
			l.previews = map[*Part]*follower{}
		}
		f = &follower{part: call, handlers: handlers}
		l.previews[call] = f
	}
	for {
		event, withdrawal := call.poll()
		if event == nil || withdrawal != nil {
			return nil //nolint:nilerr // The call is unsafe or retracted, and is reported as such.
		}
		if f.handlers.idle(event) {
			continue
		}
		if _, err := f.take(event); err != nil {
			return err
		}
	}
}

// wasHanded reports whether a handler has had a call, or some of it, and has not been
// told since that it is void.
func (p *Part) wasHanded() bool {
	return !p.arguments.reported && (p.arguments.ran || p.position.handed > 0)
}

// checkWithdrawn reports a call that has gone bad after a handler had it.
func (l *loop) checkWithdrawn(call *Part) error {
	args := call.arguments
	var why error
	switch {
	case !call.wasHanded():
	case call.Retracted:
		why = errRetract
	case args.ran && (args.stray || call.Ambiguous || call.attempt.sealed):
		if danger := call.danger(); danger != nil {
			why = fmt.Errorf("%w: %w", ErrWithdrawn, danger)
		}
	}
	if why == nil {
		return nil
	}
	args.reported = true
	return l.withdrawn(call, why)
}

// settleCalls runs or fails the calls in order, up to the first whose fate is not known yet.
func (l *loop) settleCalls() error {
	a := l.attempt
	for ; a == l.stream.attempt && l.nextCall < len(a.parts); l.nextCall++ {
		call := a.parts[l.nextCall]
		unwatched := l.calls == nil && l.previews[call] == nil
		if !call.isWork() || call.arguments.ran || call.arguments.reported || unwatched && (call.Name != "" || a.sealed) {
			continue
		}
		known, fault := call.readiness()
		if !known {
			return nil
		}
		var err error
		if fault == nil && l.calls != nil {
			fault, err = l.run(call)
		}
		if fault != nil {
			call.arguments.reported = true
			err = l.failed(call, fault)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *loop) run(call *Part) (fault, err error) {
	handle := l.calls[call.Name]
	if handle == nil {
		handle = l.calls[""]
	}
	if handle == nil {
		fault = call.unsafe("is for an unknown tool; the tools are " + strings.Join(slices.Sorted(maps.Keys(l.calls)), ", "))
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
	case s.closed.Load() || len(s.contexts) > 0 && s.cancelled():
		return false, nil // The verdict is about to say so.
	case a.sealed:
		if a.soFar == nil {
			a.soFar = s.judge()
		}
		return true, p.checkSafe(a.soFar)
	case p.fault() != nil:
		return true, p.fault()
	case a.refused || p.choice.Reason().Class > FinishLength || !p.seemsOver():
		return false, nil
	}
	p.settleArguments()
	switch unfinished := args.root == nil || !args.stray && args.checked < len(p.Raw()); {
	case p.fault() != nil:
		return true, p.fault()
	case unfinished && !p.FreeText:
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
