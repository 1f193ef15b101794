package relay

// A generation reads one stream, and gives each event to its feed. Whatever ends it, the
// receiver gets a last update, then OnEnd runs once, and then the receiver gets one verdict.
//
// Updates are paced: one goes out at once, and what arrives during the next interval goes
// out together when that ends.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/internal/feed"
	"github.com/jsondrip/jsondrip/relay/internal/policy"
	"github.com/jsondrip/jsondrip/stream"
)

// A Model makes the request to a model, with this context, and returns the stream
// of its response, as from [stream.New] or retry.New. It is called once, and the
// stream is closed in the end.
//
// It may read the body of the request that was given to [Serve] or [ServeChat]. A [Hub]'s
// generation outlives its request, so read that body before [Hub.Start].
type Model func(ctx context.Context) (*stream.Stream, error)

// ErrStopped is the error of an answer that was stopped on purpose, as by [Hub.Stop]. It
// is [partial.ErrStopped]. The page gets the outcome "stopped".
var ErrStopped = partial.ErrStopped

// A receiver is where a generation goes, in one protocol. An error from it cancels
// the model, and it still gets the remaining calls.
type receiver interface {
	// update passes on an update, and reports whether there was anything to say.
	update(*feed.Update) (bool, error)

	// beat shows that the generation is alive.
	beat() error

	// end passes on the verdict. It is the last call.
	end(feed.Verdict) error
}

// A choosyReceiver is one that cannot send every complete answer.
type choosyReceiver interface {
	// judge returns why it cannot send this one. It is called after the last update.
	judge() error
}

// A generation is one call of a model, on its way to a receiver.
type generation struct {
	id     string // empty unless it runs in a hub
	config *config
	ctx    context.Context
	cancel context.CancelCauseFunc

	// Timers send while the reading goroutine waits for the model, hence the lock.
	// Holding it during a write also keeps a slow receiver from piling up updates.
	mu      sync.Mutex
	feed    *feed.Feed
	maxKept int // how many bytes the feed may hold
	to      receiver
	failure error // the first error of the receiver, or of a limit

	resting              bool // an update went out less than an interval ago
	restTimer, beatTimer *time.Timer

	judged    bool // the relay has had its say on a complete response
	concluded bool // the last update is out, so later events of the stream are ignored
	ended     bool // the verdict is out, so the timers do nothing
	once      sync.Once
	result    error // what end returns
}

// grace is how long a cancelled generation waits for its source, before it ends
// without it.
const grace = 250 * time.Millisecond

var errPanicked = errors.New("the handler panicked")

func newGeneration(ctx context.Context, config *config, to receiver) *generation {
	g := &generation{config: config}
	g.ctx, g.cancel = context.WithCancelCause(ctx)
	_, isDirect := to.(*direct) // It alone never needs what it has sent again.
	g.feed = feed.New(g.ctx, &config.Selection, !isDirect || len(config.onEnd) > 0, g.convert)
	g.startPacing(to)
	return g
}

// run calls the model and reads its response in the caller's goroutine. It returns
// the verdict, or else what kept the receiver from getting it.
func (g *generation) run(model Model) (err error) {
	result := &stream.Result{Err: errPanicked}
	defer func() { err = g.end(result) }()
	result = g.read(model)
	return nil
}

// runDetached is like run, and reads in a goroutine of its own. Once the context is
// done it does not wait for long, since not every source can be interrupted.
func (g *generation) runDetached(model Model) (err error) {
	err = errPanicked
	defer g.logPanic()
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer g.logPanic()
		_ = g.run(model) // The call of end below returns the same.
	}()
	<-g.ctx.Done()
	select {
	case <-done:
	case <-time.After(grace):
	}
	return g.end(&stream.Result{Err: feed.CancelledBy(g.ctx)})
}

// logPanic does what net/http would, had the generation run in the handler.
func (g *generation) logPanic() {
	if cause := recover(); cause != nil {
		slog.ErrorContext(g.ctx, "relay: a generation panicked", "cause", cause, "stack", string(debug.Stack()))
	}
}

// read calls the model, and takes each event of its stream.
func (g *generation) read(model Model) *stream.Result {
	if g.config.misuse != nil {
		return &stream.Result{Err: g.config.misuse}
	}
	s, err := model(g.ctx)
	switch {
	case err != nil && g.ctx.Err() != nil:
		return &stream.Result{Err: feed.CancelledBy(g.ctx)}
	case err != nil:
		return &stream.Result{Err: err}
	}
	defer s.Close()
	control := sources.ControlOf(s)
	control.Bind(g.ctx)
	control.WantDocuments()
	control.Judge(g.judge)
	if root := g.config.Rules.RootType(); root != nil {
		control.Expect(root)
	}
	if g.config.Prose {
		control.AllowWords()
	}
	g.maxKept = control.MaxText()
	control.(sources.UpdateLender[stream.Event]).LendUpdates(func(event *stream.Event) bool {
		g.take(event)
		return true
	})
	result := s.Wait()
	if result.Err == nil && !g.judged { // The stream had its verdict before it was handed over.
		result = new(*result)
		result.Err = g.judge(nil)
	}
	return result
}

func (g *generation) take(event *stream.Event) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.concluded {
		return
	}
	g.feed.Take(event)
	if event.Kind != stream.Received && event.Kind != stream.Restarted {
		return
	}
	if !g.resting {
		g.updateAndRest()
	}
	if g.feed.Kept() > g.maxKept {
		g.check(&partial.LimitError{Limit: stream.LimitText, Max: g.maxKept})
	}
}

// judge returns the stream's verdict on a response, or else the fault that the relay finds
// in it. The stream calls it before it asks again or reports that verdict.
func (g *generation) judge(verdict error) error {
	if verdict != nil {
		return verdict
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.judged = true
	if g.concluded {
		return feed.CancelledBy(g.ctx)
	}
	if err := g.feed.Judge(); err != nil {
		return err
	}
	g.update()
	if to, ok := g.to.(choosyReceiver); ok && g.failure == nil {
		return to.judge()
	}
	return g.failure
}

// convert runs the function of a Replace without the lock, so that updates and
// heartbeats go on while it waits.
func (g *generation) convert(f policy.Converter, v partial.Value) (partial.Value, error) {
	g.mu.Unlock()
	defer g.mu.Lock()
	return f(g.ctx, v)
}

// end sends the last update, calls the functions of OnEnd and sends the verdict.
// Only the first call does so.
func (g *generation) end(result *stream.Result) error {
	g.once.Do(func() {
		defer g.cancel(nil)
		err := errPanicked
		defer func() { g.result = g.sendVerdict(err) }()
		err = g.save(g.conclude(*result))
	})
	return g.result
}

// conclude sends the last update, and returns what OnEnd is to get.
func (g *generation) conclude(result stream.Result) Final {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.concluded = true
	g.feed.Finish(result.Err)
	g.update()
	result.Err = cmp.Or(result.Err, g.failure)
	result.Outcome = partial.OutcomeOf(result.Err)
	return newFinal(g.id, &g.feed.Collect().View, &result)
}

func (g *generation) sendVerdict(err error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stopPacing()
	return cmp.Or(err, g.to.end(g.feed.VerdictOf(err)))
}

// startPacing sets the receiver, and starts its heartbeats.
func (g *generation) startPacing(to receiver) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.to = to
	g.beatTimer = g.after(g.config.heartbeat, func() {
		g.check(to.beat())
		g.beatTimer.Reset(g.config.heartbeat)
	})
}

func (g *generation) stopPacing() {
	g.ended = true
	g.beatTimer.Stop()
	if g.resting {
		g.restTimer.Stop()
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

// updateAndRest sends an update. If there was one, the next waits for an interval.
func (g *generation) updateAndRest() {
	g.resting = !g.concluded && g.update() && g.config.interval > 0
	if g.resting {
		g.restTimer = g.after(g.config.interval, g.updateAndRest)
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
