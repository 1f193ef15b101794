package relay

// A hub knows only the generations that it runs itself. All that a subscriber or another
// replica needs is in the log: hub_record.go writes it, and hub_subscribe.go reads it.

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/jsondrip/jsondrip/relay/internal/feed"
)

// A Hub runs generations, and serves them to subscribers who may come late, leave
// and come back. The zero Hub is ready for use. Set its fields before the first call.
type Hub struct {
	// Log keeps the generations. Replicas that share one can serve each other's.
	// The default is a [MemoryLog].
	Log Log

	// Authorize says whether a request may read a generation. By default it is
	// enough to know the id.
	Authorize func(r *http.Request, id string) bool

	// Heartbeat is as the option [Heartbeat], and also how often a generation shows
	// that it is alive. One that misses three is reported as failed, so replicas
	// must agree on it. The default is 5 s.
	Heartbeat time.Duration

	// Retention is how long a generation can be read after it ends. The default is
	// 5 minutes.
	Retention time.Duration

	// Timeout fails a generation that takes longer. The default is 30 minutes.
	Timeout time.Duration

	// MaxBytes fails a generation once a snapshot of it is larger, which is noticed
	// before it has doubled. The default is 16 MiB.
	MaxBytes int

	memory  MemoryLog
	mu      sync.Mutex
	running map[string]context.CancelCauseFunc
	closed  bool
	wg      sync.WaitGroup
}

// ErrNotFound says that a generation is unknown or has expired.
var ErrNotFound = errors.New("no such generation")

const (
	errClosed   feed.PlainError = "the server is shutting down"
	errTimedOut feed.PlainError = "it took too long"
)

func (h *Hub) log() Log {
	if h.Log != nil {
		return h.Log
	}
	return &h.memory
}

func (h *Hub) heartbeat() time.Duration { return positiveOr(h.Heartbeat, defaultHeartbeat) }

// entries returns all that the log has of a generation, which is at least one entry.
func (h *Hub) entries(ctx context.Context, id string) ([]Entry, error) {
	entries, err := h.log().Read(ctx, id, 0)
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the log: %w", err)
	case len(entries) == 0 || strings.HasSuffix(id, stopSuffix):
		return nil, ErrNotFound
	}
	return entries, nil
}

// Start calls the model in the background, and returns an id for [Hub.Subscribe]
// that cannot be guessed. If it returns an error, the model was not called.
//
// The generation has the values of ctx but outlives it, and runs whether or not
// anyone subscribes. To have its value and result on the server, use [OnEnd].
func (h *Hub) Start(ctx context.Context, model Model, opts ...Option) (string, error) {
	id, config := rand.Text(), newConfig(opts)
	if config.misuse != nil {
		return "", config.misuse
	}
	config.heartbeat = h.heartbeat()
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	if err := h.register(id, cancel); err != nil {
		return "", err
	}
	to := newRecorder(ctx, h, id)
	if err := to.start(); err != nil {
		h.unregister(id)
		return "", err
	}
	if h.Log != nil { // Without a shared log, no other hub can ask for a stop.
		go h.watchForStop(ctx, id)
	}
	go func() {
		defer h.unregister(id)
		ctx, cancel := context.WithTimeoutCause(ctx, positiveOr(h.Timeout, 30*time.Minute), errTimedOut)
		defer cancel()
		g := newGeneration(ctx, config, to)
		g.id = id
		_ = g.runDetached(model) // The subscribers and OnEnd have had the verdict.
		if to.err != nil {
			slog.ErrorContext(ctx, "relay: a generation was not recorded in full", "err", to.err)
		}
	}()
	return id, nil
}

// register lists a generation as running here, unless the hub is closed.
func (h *Hub) register(id string, cancel context.CancelCauseFunc) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		cancel(errClosed)
		return errClosed
	}
	if h.running == nil {
		h.running = map[string]context.CancelCauseFunc{}
	}
	h.running[id] = cancel
	h.wg.Add(1)
	return nil
}

func (h *Hub) unregister(id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.running[id](nil)
	delete(h.running, id)
	h.wg.Done()
}

// Close fails the generations that this hub is running, and returns once their
// verdicts are in the log. It does not wait for a source that ignores its context.
// After it, Start fails and Subscribe still works.
func (h *Hub) Close() {
	h.mu.Lock()
	h.closed = true
	for _, cancel := range h.running {
		cancel(errClosed)
	}
	h.mu.Unlock()
	h.wg.Wait()
}

// A request to stop goes through the log, as the only entry of a second generation
// whose id has this suffix. So any [Log] carries it, and a generation's own entries
// keep their one writer.
const stopSuffix = ":stop"

// Stop ends a generation, on whichever replica it runs. The model's request is
// cancelled, and subscribers keep what they have and get the outcome "stopped".
//
// It does not wait for that, and does nothing to a generation that has ended. It
// returns [ErrNotFound] for an id that the log does not know. [Hub.Authorize] is not
// asked, so check the caller first.
func (h *Hub) Stop(ctx context.Context, id string) error {
	if h.cancelHere(id, ErrStopped) {
		return nil
	}
	entries, err := h.entries(ctx, id)
	if err != nil || entries[len(entries)-1].Kind == VerdictEntry {
		return err
	}
	request := Batch{Entries: []Entry{{Seq: 1, Kind: StopEntry}}, Retention: writeBeats * h.heartbeat()}
	err = h.log().Append(ctx, id+stopSuffix, request)
	if err != nil && !h.stopRequested(ctx, id) { // A log may refuse the entry for having it already.
		return fmt.Errorf("writing to the log: %w", err)
	}
	return nil
}

// cancelHere cancels a generation if it runs on this replica.
func (h *Hub) cancelHere(id string, cause error) (found bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	cancel, found := h.running[id]
	if found {
		cancel(cause)
	}
	return found
}

func (h *Hub) stopRequested(ctx context.Context, id string) bool {
	entries, err := h.log().Read(ctx, id+stopSuffix, 0)
	return err == nil && len(entries) > 0
}

// watchForStop stops a generation when another replica asks for that. It also looks
// at every heartbeat, in case the log cannot be watched or a signal is lost.
func (h *Hub) watchForStop(ctx context.Context, id string) {
	appended, err := h.log().Watch(ctx, id+stopSuffix)
	if err != nil {
		appended = nil
	}
	beats := time.NewTicker(h.heartbeat())
	defer beats.Stop()
	for !h.stopRequested(ctx, id) {
		select {
		case <-appended:
		case <-beats.C:
		case <-ctx.Done():
			return
		}
	}
	h.cancelHere(id, ErrStopped)
}
