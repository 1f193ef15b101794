package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jsondrip/jsondrip/stream"
)

// A receiver is where the updates of a stream go, in one format. An error from
// it cancels the model, and it still gets the remaining calls.
type receiver interface {
	// update passes on the changes, and reports whether there was anything to say.
	update(*changes) (bool, error)
	beat() error
	end(verdict error) error
}

var errPanicked = errors.New("the handler panicked")

// forward calls the model and reads its response in the caller's goroutine. It
// returns the verdict, or else what kept the receiver from getting it.
func forward(ctx context.Context, model Model, config *config, to receiver) (verdict error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	p := newPacer(to, config, cancel)
	verdict = errPanicked
	defer func() { verdict = p.end(verdict) }()

	s, err := model(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	s.Bind(ctx)
	for event, err := range s.Updates() {
		if err != nil {
			return err
		}
		p.note(event)
	}
	return nil
}

// A pacer sends an update at once and then rests for an interval. Its timers send
// while the stream's goroutine waits for the model, hence the lock; holding it
// during a write also keeps a slow receiver from piling up changes.
type pacer struct {
	config *config
	cancel context.CancelCauseFunc

	mu      sync.Mutex
	to      receiver
	changes changes
	rest    *time.Timer
	pulse   *time.Timer
	resting bool
	ended   bool
	err     error // the receiver's first
}

func newPacer(to receiver, config *config, cancel context.CancelCauseFunc) *pacer {
	p := &pacer{to: to, config: config, cancel: cancel}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pulse = p.after(config.heartbeat, func() {
		p.check(to.beat())
		p.pulse.Reset(config.heartbeat)
	})
	return p
}

func (p *pacer) after(d time.Duration, f func()) *time.Timer {
	return time.AfterFunc(d, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		defer func() { // Middleware may panic in a write, and no server guards this goroutine.
			if cause := recover(); cause != nil {
				p.check(fmt.Errorf("%w: %v", errPanicked, cause))
			}
		}()
		if !p.ended {
			f()
		}
	})
}

func (p *pacer) note(event stream.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.changes.note(event, p.config)
	if !p.resting && (event.Kind == stream.Received || event.Kind == stream.Restarted) {
		p.updateAndRest()
	}
}

func (p *pacer) updateAndRest() {
	if p.resting = p.update() && p.config.interval > 0; p.resting {
		p.rest = p.after(p.config.interval, p.updateAndRest)
	}
}

func (p *pacer) update() bool {
	sent, err := p.to.update(&p.changes)
	p.changes.reset()
	p.check(err)
	return sent
}

func (p *pacer) check(err error) {
	if err != nil && p.err == nil {
		p.err = err
		p.cancel(err)
	}
}

func (p *pacer) end(verdict error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = true
	p.pulse.Stop()
	if p.resting {
		p.rest.Stop()
	}
	p.update()
	verdict = cmp.Or(verdict, p.err)
	return cmp.Or(verdict, p.to.end(verdict))
}
