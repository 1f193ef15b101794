package relay_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/stream"
)

func start(t tester, hub *relay.Hub, model relay.Model, opts ...relay.Option) string {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel() // The request that starts a generation is over at once.
	id, err := hub.Start(ctx, model, append(opts, relay.Interval(0))...)
	check(t, nil, err)
	return id
}

// feed sends tokens to a generation, and waits until all have dealt with them.
func feed(to chan<- string, tokens ...string) {
	for _, token := range tokens {
		to <- token
	}
	synctest.Wait()
}

func failure(t tester, c *client) string {
	t.Helper()
	verdict := viewOf(t, c.finished().data()...).Verdict
	check(t, "failed", verdict.Outcome)
	return strings.TrimPrefix(verdict.Message, "the answer could not be completed: ")
}

func TestALateSubscriberGetsASnapshotAndTheVerdict(t *testing.T) {
	for name, test := range answers {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var hub relay.Hub
				id := start(t, &hub, saying(test.deltas...), withTools(relay.RawText(), relay.Prose(), relay.ManyDocuments(), relay.Interval(0))...)
				synctest.Wait()
				late := subscribe(&hub, id, "").finished()
				check(t, 2, len(late.data()))
				direct := serve(saying(test.deltas...), withTools(relay.RawText(), relay.Prose(), relay.ManyDocuments(), relay.Interval(0))...).finished()
				check(t, viewOf(t, direct.data()...), viewOf(t, late.data()...))
				check(t, http.StatusNoContent, subscribe(&hub, id, late.lastID()).finished().Code)
			})
		})
	}
}

// Subscribers who stay, who come back after any event and who come new all see
// the same after each delta.
func TestAllSubscribersAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		between := rapid.SampledFrom([]string{"\n", "</think>\n", "\n{\"" + longKey + "\":"})
		answer := proptest.Document().Draw(t, "first") + between.Draw(t, "between") + proptest.Document().Draw(t, "second")
		pieces := slices.Collect(slices.Chunk([]byte(answer), 1+len(answer)/rapid.IntRange(1, 12).Draw(t, "pieces")))
		lost := rapid.IntRange(0, 3).Draw(t, "events lost")
		rapid.SyncTest(t, func(t *rapid.T) {
			var hub relay.Hub
			defer hub.Close()
			tokens := make(chan string)
			id := start(t, &hub, reading(stream.FromChan(tokens)), relay.RawText(), relay.Prose(), relay.ManyDocuments())
			stayer := subscribe(&hub, id, "")
			for _, piece := range pieces {
				feed(tokens, string(piece))
				events := stayer.events()
				kept := max(1, len(events)-lost)
				newcomer, returner := subscribe(&hub, id, ""), subscribe(&hub, id, events[kept-1].LastEventID)
				synctest.Wait()
				check(t, viewOf(t, stayer.data()...), viewOf(t, newcomer.data()...))
				check(t, stayer.data()[kept:], returner.data())
				newcomer.leave()
				returner.leave()
			}
		})
	})
}

func TestAnUnknownEventIDGivesASnapshot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hub relay.Hub
		defer hub.Close()
		tokens := make(chan string)
		id := start(t, &hub, reading(stream.FromChan(tokens)))
		feed(tokens, `{"a":[`, `1,`, `2,`)
		for _, lastID := range []string{"nonsense", "2", "else-2", id[:4] + "-999", id[:4] + "--1"} {
			c := subscribe(&hub, id, lastID)
			synctest.Wait()
			check(t, true, strings.HasPrefix(c.data()[0], `{"type":"snapshot"`))
			check(t, []string{`{"a":[1,2]}`, ""}, summary(t, c.data()...))
		}
	})
}

func TestTheLogIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := &relay.MemoryLog{}
		hub := relay.Hub{Log: log}
		tokens := make(chan string)
		id := start(t, &hub, reading(stream.FromChan(tokens)))
		early := subscribe(&hub, id, "")
		feed(tokens, `{"a":"`)
		early.leave()
		feed(tokens, slices.Repeat([]string{"x"}, 20_000)...) // About 2 MB of events.

		entries, err := log.Read(t.Context(), id, 0)
		check(t, nil, err)
		if len(entries) > 5000 || entries[0].Kind != relay.SnapshotEntry {
			t.Errorf("the log has %d entries, the first a %s", len(entries), entries[0].Kind)
		}
		back := subscribe(&hub, id, early.lastID())
		feed(tokens, `"}`)
		close(tokens)
		want := []string{`{"a":"` + strings.Repeat("x", 20_000) + `"} complete`, "complete"}
		check(t, want, summary(t, append(early.data(), back.finished().data()...)...))
	})
}

func TestAStalledSubscriberBlocksNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hub relay.Hub
		tokens := make(chan string)
		id, began := start(t, &hub, reading(stream.FromChan(tokens))), time.Now()
		stalled, other := subscribe(&hub, id, ""), subscribe(&hub, id, "")
		synctest.Wait()
		stalled.stall()
		feed(tokens, `{"a":`, `[1,`, `2]}`)
		close(tokens)
		check(t, []string{`{"a":[1,2]} complete`, "complete"}, summary(t, other.finished().data()...))
		check(t, 0, time.Since(began))
		stalled.finished()
		check(t, 30*time.Second, time.Since(began))
	})
}

func TestAuthorizationAndExpiry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var private string
		hub := relay.Hub{Authorize: func(_ *http.Request, id string) bool { return id != private }}
		public := start(t, &hub, saying(text(`{}`), stop))
		private = start(t, &hub, saying(text(`{}`), stop))
		status := func(id string) int { return subscribe(&hub, id, "").finished().Code }

		time.Sleep(4 * time.Minute)
		check(t, []int{200, 403, 404, 404}, []int{status(public), status(private), status("guess"), status("")})
		time.Sleep(2 * time.Minute)
		check(t, 404, status(public))
	})
}

func TestAGenerationThatMustStop(t *testing.T) {
	for name, test := range map[string]struct {
		hub   *relay.Hub
		model relay.Model
		act   func(*relay.Hub)
		want  string
	}{
		// Its pulses keep it alive for the subscriber until then.
		"timeout":  {&relay.Hub{Timeout: time.Hour, Retention: time.Second}, nil, func(*relay.Hub) {}, "it took too long"},
		"shutdown": {&relay.Hub{}, nil, (*relay.Hub).Close, "the server is shutting down"},
		"size": {
			&relay.Hub{MaxBytes: 1000}, saying(records(10_000)...), func(*relay.Hub) {},
			(&partial.LimitError{Limit: relay.LimitGenerationSize, Max: 1000}).Error(),
		},
		"panic": {
			&relay.Hub{}, func(context.Context) (*stream.Stream, error) { panic("oops") }, func(*relay.Hub) {},
			"the answer could not be completed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if test.model == nil {
					test.model = reading(stream.FromChan(nil), stream.IdleTimeout(0))
				}
				c := subscribe(test.hub, start(t, test.hub, test.model), "")
				test.act(test.hub)
				check(t, test.want, failure(t, c))
			})
		})
	}
}

func TestStartRefusesWithoutCallingTheModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hub := relay.Hub{Log: &relay.MemoryLog{MaxBytes: 1000}}
		start(t, &hub, saying(records(1000)...))
		synctest.Wait()
		_, err := hub.Start(t.Context(), nil)
		if _, ok := errors.AsType[*partial.LimitError](err); !ok {
			t.Errorf("a full log gave %v", err)
		}

		time.Sleep(6 * time.Minute)
		start(t, &hub, saying())
		hub.Close()
		_, err = hub.Start(t.Context(), nil)
		check(t, "the server is shutting down", fmt.Sprint(err))
	})
}

// A flakyLog fails as many of the next calls as it is told to.
type flakyLog struct {
	relay.MemoryLog
	appends, reads atomic.Int32
}

var errDown = errors.New("the log is down")

func (l *flakyLog) Append(ctx context.Context, id string, batch relay.Batch) error {
	if l.appends.Add(-1) >= 0 {
		return errDown
	}
	return l.MemoryLog.Append(ctx, id, batch)
}

func (l *flakyLog) Read(ctx context.Context, id string, after int64) ([]relay.Entry, error) {
	if !strings.HasSuffix(id, ":stop") && l.reads.Add(-1) >= 0 {
		return nil, errDown
	}
	return l.MemoryLog.Read(ctx, id, after)
}

func TestALogThatFails(t *testing.T) {
	for name, test := range map[string]struct {
		appends, reads int32
		want           []string
	}{
		"for good, as when the producer dies": {appends: 1000, want: []string{`{"a":[1]}`, "failed"}},
		"for one write":                       {appends: 1, want: []string{`{"a":[1,2]} truncated`, "failed"}},
		"for two reads":                       {reads: 2, want: []string{`{"a":[1,2]} truncated`, "truncated"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				log, tokens := &flakyLog{}, make(chan string)
				hub := relay.Hub{Log: log}
				id := start(t, &hub, reading(stream.FromChan(tokens)))
				c := subscribe(&hub, id, "")
				feed(tokens, `{"a":[1,`)
				log.appends.Store(test.appends)
				log.reads.Store(test.reads)
				feed(tokens, `2,`)
				close(tokens)
				check(t, test.want, summary(t, c.finished().data()...))
				check(t, http.StatusNoContent, subscribe(&hub, id, c.lastID()).finished().Code)

				log.reads.Store(1)
				check(t, http.StatusServiceUnavailable, subscribe(&hub, id, "").finished().Code)
			})
		})
	}
}
