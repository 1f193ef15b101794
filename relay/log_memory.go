package relay

import (
	"context"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/jsondrip/jsondrip/partial"
)

// A MemoryLog is a [Log] for one process. The zero MemoryLog is ready for use.
type MemoryLog struct {
	// MaxBytes is the size at which the log refuses new generations, with a
	// [partial.LimitError]. Those that have begun go on. The default is 256 MiB.
	MaxBytes int

	mu          sync.Mutex
	generations map[string]*storedGeneration
	watchers    map[string]map[chan struct{}]bool // by id
	size        int
}

// A storedGeneration is one generation in a MemoryLog.
type storedGeneration struct {
	entries []Entry
	expiry  *time.Timer
	expires time.Time
}

// Append implements [Log].
func (l *MemoryLog) Append(_ context.Context, id string, batch Batch) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	g := l.generations[id]
	if g == nil {
		if limit := positiveOr(l.MaxBytes, 256<<20); l.size >= limit {
			return &partial.LimitError{Limit: LimitLogSize, Max: limit}
		}
		if l.generations == nil {
			l.generations = map[string]*storedGeneration{}
		}
		g = &storedGeneration{}
		g.expiry = time.AfterFunc(batch.Retention, func() { l.expire(id, g) })
		l.generations[id] = g
	}
	expires := time.Now().Add(batch.Retention)
	if expires.Before(g.expires) { // A timer that fires too early sets itself again.
		g.expiry.Reset(batch.Retention)
	}
	g.expires = expires

	l.drop(g, g.count(batch.DropBefore-1))
	g.entries = append(g.entries, batch.Entries...)
	for _, e := range batch.Entries {
		l.size += e.size()
	}
	for watcher := range l.watchers[id] {
		select {
		case watcher <- struct{}{}:
		default:
		}
	}
	return nil
}

// count returns how many entries there are up to and including seq.
func (g *storedGeneration) count(seq int64) int {
	return sort.Search(len(g.entries), func(i int) bool { return g.entries[i].Seq > seq })
}

func (l *MemoryLog) drop(g *storedGeneration, n int) {
	for _, e := range g.entries[:n] {
		l.size -= e.size()
	}
	g.entries = slices.Delete(g.entries, 0, n)
}

func (l *MemoryLog) expire(id string, g *storedGeneration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if left := time.Until(g.expires); left > 0 { // There has been an Append since the timer was set.
		g.expiry.Reset(left)
	} else if l.generations[id] == g {
		l.drop(g, len(g.entries))
		delete(l.generations, id)
	}
}

// Read implements [Log].
func (l *MemoryLog) Read(_ context.Context, id string, after int64) ([]Entry, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	g := l.generations[id]
	if g == nil {
		return nil, nil
	}
	return slices.Clone(g.entries[g.count(after):]), nil
}

// Watch implements [Log].
func (l *MemoryLog) Watch(ctx context.Context, id string) (<-chan struct{}, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	watcher := make(chan struct{}, 1)
	if l.watchers == nil {
		l.watchers = map[string]map[chan struct{}]bool{}
	}
	if l.watchers[id] == nil {
		l.watchers[id] = map[chan struct{}]bool{}
	}
	l.watchers[id][watcher] = true
	context.AfterFunc(ctx, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.watchers[id], watcher)
		if len(l.watchers[id]) == 0 {
			delete(l.watchers, id)
		}
	})
	return watcher, nil
}
