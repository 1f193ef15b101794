package relay_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/stream"
)

// A deafSource gives one delta and then waits, whatever happens to the context.
type deafSource struct {
	first   string
	release chan struct{}
}

func (s *deafSource) Next() (stream.Delta, error) {
	if first := s.first; first != "" {
		s.first = ""
		return text(first), nil
	}
	<-s.release
	return stream.Delta{}, io.EOF
}

func (*deafSource) Close() error { return nil }

// keepFinals returns an option that notes each call of OnEnd: the model's value, the page's,
// the prose in quotes, and the outcome.
func keepFinals(calls *[]string) relay.Option {
	return relay.OnEnd(func(ctx context.Context, f relay.Final) error {
		*calls = append(*calls, fmt.Sprintf("%s %s %q %v", f.Value, f.Shown, f.Prose, f.Result.Outcome))
		return ctx.Err()
	})
}

// blindLog cannot be watched for a request to stop.
type blindLog struct{ relay.MemoryLog }

func (l *blindLog) Watch(ctx context.Context, id string) (<-chan struct{}, error) {
	if entries, _ := l.Read(ctx, id, 0); len(entries) == 0 {
		return nil, errDown
	}
	return l.MemoryLog.Watch(ctx, id)
}

func TestStop(t *testing.T) {
	for name, test := range map[string]struct {
		log  relay.Log // nil for one replica
		took time.Duration
	}{
		"on the same replica":          {},
		"from another":                 {log: &relay.MemoryLog{}},
		"through a log with no signal": {&blindLog{}, 5 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				producer := &relay.Hub{Log: test.log}
				other := producer
				if test.log != nil {
					other = &relay.Hub{Log: test.log}
				}
				var request context.Context
				var finals []string
				tokens, began := make(chan string), time.Now()
				id := start(t, producer, func(ctx context.Context) (*stream.Stream, error) {
					request = ctx
					return stream.New(stream.FromChan(tokens)), nil
				}, keepFinals(&finals))
				c := subscribe(other, id, "")
				feed(tokens, `{"a":"x`)

				check(t, nil, other.Stop(t.Context(), id))
				check(t, []string{`{"a":"x"} stopped`, "stopped"}, summary(t, c.finished().data()...))
				check(t, test.took, time.Since(began))
				check(t, relay.ErrStopped, context.Cause(request))
				check(t, []string{`{"a":"x"} {"a":"x"} "" stopped`}, finals)

				synctest.Wait()
				check(t, nil, other.Stop(t.Context(), id))
				check(t, relay.ErrNotFound, other.Stop(t.Context(), "guess"))
				check(t, http.StatusNotFound, subscribe(other, id+":stop", "").finished().Code)
			})
		})
	}
}

func TestStopBeforeTheProviderAnswers(t *testing.T) {
	var hub relay.Hub
	id := start(t, &hub, func(ctx context.Context) (*stream.Stream, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
	check(t, nil, hub.Stop(t.Context(), id))
	check(t, []string{"stopped"}, summary(t, subscribe(&hub, id, "").finished().data()...))
}

func TestAStalledSourceBlocksNeitherCloseNorStop(t *testing.T) {
	for want, act := range map[string]func(*relay.Hub, string){
		"failed":  func(hub *relay.Hub, _ string) { hub.Close() },
		"stopped": func(hub *relay.Hub, id string) { check(t, nil, hub.Stop(t.Context(), id)) },
	} {
		synctest.Test(t, func(t *testing.T) {
			var hub relay.Hub
			var finals []string
			source, began := &deafSource{`{"a":"x`, make(chan struct{})}, time.Now()
			id := start(t, &hub, reading(source), keepFinals(&finals))
			synctest.Wait()
			act(&hub, id)
			check(t, []string{`{"a":"x"} ` + want, want}, summary(t, subscribe(&hub, id, "").finished().data()...))
			check(t, true, time.Since(began) < time.Second)

			close(source.release)
			synctest.Wait()
			check(t, []string{`{"a":"x"} {"a":"x"} "" ` + want}, finals)
		})
	}
}

func TestOnEnd(t *testing.T) {
	for name, test := range map[string]struct {
		model func() relay.Model
		want  string
	}{
		"complete": {
			func() relay.Model { return saying(text(`{"a":1,"cost":2}`), call(0, "f", `{}`), stop) },
			`{"a":1,"cost":2} {"a":1} "" complete`,
		},
		"cut":       {func() relay.Model { return saying(text(`{"a":"x`), length) }, `{"a":"x"} {"a":"x"} "" truncated`},
		"withdrawn": {func() relay.Model { return saying(text(`{"a":1}`), restart, length) }, `null null "" truncated`},
		"no request": {func() relay.Model {
			return func(context.Context) (*stream.Stream, error) { return nil, errDown }
		}, `null null "" failed`},
	} {
		for protocol := range protocols {
			t.Run(name+"/"+protocol, func(t *testing.T) {
				var finals []string
				through(protocol, test.model(), relay.Tool("f"), relay.Hide("/cost"), keepFinals(&finals))
				check(t, []string{test.want}, finals)
			})
		}
	}
}

func TestTheVerdictWaitsForOnEnd(t *testing.T) {
	for want, err := range map[string]error{"complete": nil, "failed": errDown} {
		synctest.Test(t, func(t *testing.T) {
			var hub relay.Hub
			var final relay.Final
			usage := stream.Delta{Usage: &stream.Usage{Output: 7}, End: true}
			id := start(t, &hub, saying(text("Here:\n{}"), usage), relay.Prose(), relay.OnEnd(func(_ context.Context, f relay.Final) error {
				time.Sleep(time.Minute)
				final = f
				return err
			}))
			check(t, []string{"{} complete", want}, summary(t, subscribe(&hub, id, "").finished().data()...))
			check(t, []any{id, "Here:", 7}, []any{final.ID, final.Prose, final.Result.Usage.Output})
		})
	}
}

func TestEventsAreThoseOfServe(t *testing.T) {
	for name, test := range answers {
		t.Run(name, func(t *testing.T) {
			opts := withTools(relay.Interval(0))
			served, looped := through("Serve", saying(test.deltas...), opts...), through("Events", saying(test.deltas...), opts...)
			check(t, served.body(), looped.body())
			check(t, fmt.Sprint(<-served.done), fmt.Sprint(<-looped.done))
		})
	}
}

func TestLeavingTheLoopCancelsTheModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var request context.Context
		var finals, events []string
		source := &deafSource{`{"a":"x`, make(chan struct{})}
		defer close(source.release)
		model := func(ctx context.Context) (*stream.Stream, error) {
			request = ctx
			return stream.New(source), nil
		}
		for event, err := range relay.Events(t.Context(), model, keepFinals(&finals)) {
			check(t, nil, err)
			events = append(events, string(event.Data))
			if len(events) == 3 {
				break
			}
		}
		check(t, `{"type":"heartbeat"}`, events[2])
		check(t, context.Canceled, request.Err())
		check(t, []string{`{"a":"x"} {"a":"x"} "" stopped`}, finals)
	})
}

func TestACauseStopsOneRequest(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	tokens := make(chan string, 1)
	tokens <- `{"a":[`
	var events []string
	var verdict error
	for event, err := range relay.Events(ctx, reading(stream.FromChan(tokens))) {
		verdict = err
		if err == nil {
			events = append(events, string(event.Data))
		}
		if len(events) == 2 {
			cancel(relay.ErrStopped)
		}
	}
	check(t, []string{`{"a":[]} stopped`, "stopped"}, summary(t, events...))
	check(t, true, errors.Is(verdict, relay.ErrStopped) && partial.OutcomeOf(verdict) == partial.Stopped)
}

func TestHubEventsResume(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hub relay.Hub
		tokens := make(chan string)
		id := start(t, &hub, reading(stream.FromChan(tokens)))
		var events []string
		var lastID string
		read := func(id string, most int) error {
			for event, err := range hub.Events(t.Context(), id, lastID) {
				if err != nil {
					return err
				}
				events, lastID = append(events, string(event.Data)), event.ID
				if len(events) == most {
					break
				}
			}
			return nil
		}
		check(t, relay.ErrNotFound, read("guess", 0))
		feed(tokens, `{"a":[1,`)
		check(t, nil, read(id, 1))
		feed(tokens, `2]}`)
		close(tokens)
		check(t, nil, read(id, 0))
		check(t, nil, read(id, 0)) // It has seen the verdict.
		check(t, []string{`{"a":[1,2]} complete`, "complete"}, summary(t, events...))
		check(t, 3, len(events))
	})
}
