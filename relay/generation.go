package relay

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A Model makes the request to a model, with this context, and returns the stream
// of its response, as from [stream.New] or retry.New. It is called once, and the
// stream is closed in the end.
//
// The client's response has begun by then, so read the body of the client's
// request beforehand.
type Model func(ctx context.Context) (*stream.Stream, error)

// A receiver is where a generation goes, in one protocol. An error from it cancels
// the model, and it still gets the remaining calls.
type receiver interface {
	// update passes on the changes, and reports whether there was anything to say.
	update(*changes) (bool, error)
	beat() error
	end(verdict) error
}

// A judge is a receiver that cannot send every complete answer.
type judge interface {
	// judge is called after the last update, if nothing has gone wrong so far.
	judge() error
}

// A generation is one call of a model, on its way to a receiver.
type generation struct {
	id     string // in a hub
	config *config
	ctx    context.Context
	cancel context.CancelCauseFunc

	// Timers send while the reading goroutine waits for the model, hence the lock.
	// Holding it during a write also keeps a slow receiver from piling up changes.
	mu       sync.Mutex
	selector selector
	view     *view // only if there is an OnEnd
	pacer

	concluded bool // later events of the stream are ignored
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
	g.selector = selector{
		config: config, ctx: g.ctx, call: g.convert,
		changes: changes{prose: text{trimmed: true}}, words: wordFilter{wary: config.conceals},
	}
	if len(config.onEnd) > 0 {
		g.view = &view{}
	}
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

// runApart is like run, and reads in a goroutine of its own. Once the context is
// done it does not wait for long, since not every source can be interrupted.
func (g *generation) runApart(model Model) (err error) {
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
	return g.end(&stream.Result{Err: context.Cause(g.ctx)})
}

// logPanic does what net/http would, had the generation run in the handler.
func (g *generation) logPanic() {
	if cause := recover(); cause != nil {
		slog.ErrorContext(g.ctx, "relay: a generation panicked", "cause", cause, "stack", string(debug.Stack()))
	}
}

func (g *generation) read(model Model) *stream.Result {
	if g.config.misuse != nil {
		return &stream.Result{Err: g.config.misuse}
	}
	s, err := model(g.ctx)
	if err != nil {
		return &stream.Result{Err: cmp.Or(context.Cause(g.ctx), err)}
	}
	defer s.Close()
	control := sources.ControlOf(s)
	control.Bind(g.ctx)
	control.WantDocuments()
	if g.config.prose {
		control.AllowWords()
	}
	for event, err := range s.Updates() {
		if err == nil { // The result has the error.
			g.take(&event)
		}
	}
	result := *s.Wait()
	if result.Err == nil && !slices.ContainsFunc(result.Parts, func(p *stream.Part) bool {
		return p.Kind == stream.ToolPart || p.Kind == stream.TextPart && p.Err() == nil
	}) {
		result.Err = &partial.NoJSONError{} // The page is told that words came in place of a document.
	}
	return &result
}

func (g *generation) take(event *stream.Event) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.concluded {
		return
	}
	g.selector.take(event)
	if !g.resting && (event.Kind == stream.Received || event.Kind == stream.Restarted) {
		g.updateAndRest()
	}
}

// convert runs the function of a Replace without the lock, so that updates and
// heartbeats go on while it waits.
func (g *generation) convert(f converter, v partial.Value) (partial.Value, error) {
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

// conclude sends the last update.
func (g *generation) conclude(result stream.Result) Final {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.concluded = true
	result.Err = g.selector.conclude(result.Err)
	g.update()
	result.Err = cmp.Or(result.Err, g.receiverErr)
	if j, ok := g.to.(judge); ok && result.Err == nil {
		result.Err = j.judge()
	}
	result.Outcome = partial.OutcomeOf(result.Err)
	return newFinal(g.id, g.view, &result)
}

func (g *generation) sendVerdict(err error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stopPacing()
	return cmp.Or(err, g.to.end(g.selector.verdictOf(err)))
}
