package relay

import (
	"fmt"
	"time"

	"github.com/jsondrip/jsondrip/partial"
)

// A pacer is the part of a generation that decides when to send. It sends an
// update at once, and then rests for an interval.
type pacer struct {
	to      receiver
	failure error // the first error of the receiver, or of a limit
	rest    *time.Timer
	pulse   *time.Timer
	resting bool
	ended   bool
}

func (g *generation) startPacing(to receiver) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.to = to
	g.pulse = g.after(g.config.heartbeat, func() {
		g.check(to.beat())
		g.pulse.Reset(g.config.heartbeat)
	})
}

func (g *generation) stopPacing() {
	g.ended = true
	g.pulse.Stop()
	if g.resting {
		g.rest.Stop()
	}
}

// after runs f under the lock when some time has passed, unless the verdict is out.
func (g *generation) after(d time.Duration, f func()) *time.Timer {
	return time.AfterFunc(d, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		defer func() { // Middleware may panic in a write, and no server guards this goroutine.
			if cause := recover(); cause != nil {
				g.check(fmt.Errorf("%w: %v", errPanicked, cause))
			}
		}()
		if !g.ended {
			f()
		}
	})
}

func (g *generation) updateAndRest() {
	g.resting = !g.concluded && g.update() && g.config.interval > 0
	if g.resting {
		g.rest = g.after(g.config.interval, g.updateAndRest)
	}
}

func (g *generation) update() (sent bool) {
	sent, err := g.to.update(g.feed.Collect())
	g.feed.Advance()
	g.check(err)
	return sent
}

// check fails the generation, and so cancels the model, at the first error.
func (g *generation) check(err error) {
	if err != nil && g.failure == nil {
		g.failure = failure{err}
		g.cancel(g.failure)
	}
}

// A failure is the cause of a cancellation that nobody wanted. A stream takes any other
// cause for a stop.
type failure struct{ error }

func (f failure) Unwrap() []error { return []error{f.error, partial.ErrFailed} }
