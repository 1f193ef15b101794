package stream_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/stream"
)

func limitOf(err error) partial.Limit {
	if limit, ok := errors.AsType[*partial.LimitError](err); ok {
		return limit.Limit
	}
	return partial.Limit(fmt.Sprint(err))
}

func TestOneBudgetCoversAllParts(t *testing.T) {
	zeros := `{"a":[` + strings.Repeat("0,", 5000)
	var choices deltas
	for i := range 40 {
		choices = append(choices, stream.Delta{Choice: i, Text: zeros})
	}
	huge := strings.Repeat("x", 1<<20+1)
	small := slices.Repeat(deltas{text(`{"a":1}`)}, 20_000)
	tests := []struct {
		name   string
		deltas deltas
		keep   bool
		want   partial.Limit
	}{
		{"one part", deltas{text(zeros + "0]}")}, false, "<nil>"},
		{"many parts", choices, false, stream.LimitMemory},
		{"documents that are let go", small, false, "<nil>"},
		{"documents that are kept", small, true, stream.LimitMemory},
		{"documents in one delta", deltas{text(strings.Repeat("{}", 100_000))}, false, stream.LimitMemory},
		{"a call's id", deltas{flag(stream.Call{Name: "f", ID: huge})}, false, stream.LimitMemory},
		{"a call's name", deltas{flag(stream.Call{Name: huge})}, false, stream.LimitMemory},
		{"a name that each delta repeats", slices.Repeat(deltas{flag(stream.Call{Name: huge[:1000]})}, 2000), false, "<nil>"},
		{"a finish's message", deltas{{Finish: &stream.Finish{Class: stream.FinishComplete, Message: huge}}}, false, stream.LimitMemory},
		{"documents as arguments", deltas{call(0, "f", strings.Repeat(`{"a":1}{}`, 10_000))}, false, stream.LimitMemory},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			opts := []stream.Option{stream.MaxMemory(1 << 20)}
			if test.keep {
				opts = append(opts, stream.Keep())
			}
			expect(t, string(limitOf(open(append(test.deltas, stop), opts...).Wait().Err)), string(test.want))
		})
	}
}

func TestRunawaySpace(t *testing.T) {
	for spaces, want := range map[int]string{8: "{1 0} {2 0}", 9: "{1 0} failed"} {
		answer := `{"list":[{"a":1},` + strings.Repeat(" \n", 5)[:spaces] + `{"a":2}]}`
		for _, list := range []deltas{byteByByte(answer), {text(answer), stop}} {
			s := open(list, stream.MaxSpace(8))
			expect(t, each("/list/*")(s), want)
			if err := s.Wait().Err; err != nil {
				expect(t, string(limitOf(err)), string(stream.LimitSpace))
			}
		}
	}
}

// A slow source waits before each delta, and then stays open in silence.
type slow struct {
	deltas deltas
	gap    time.Duration
	woken  chan struct{}
}

func silentAfter(gap time.Duration, list ...stream.Delta) *slow {
	return &slow{deltas: list, gap: gap, woken: make(chan struct{}, 1)}
}

func (s *slow) Next() (stream.Delta, error) {
	var due <-chan time.Time
	if len(s.deltas) > 0 {
		due = time.After(s.gap)
	}
	select {
	case <-due:
		next := s.deltas[0]
		s.deltas = s.deltas[1:]
		return next, nil
	case <-s.woken:
		return stream.Delta{}, stream.ErrDropped
	}
}

func (s *slow) Interrupt() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

func (*slow) Close() error { return nil }

func TestSilentConnections(t *testing.T) {
	const idle = time.Minute
	whole, usage := text(`{"a":1}`), stream.Delta{Usage: &stream.Usage{Output: 7}}
	second := stream.Delta{Choice: 1, Text: "{}"}
	tests := []struct {
		name    string
		source  *slow
		want    string
		silence time.Duration // after the last delta
	}{
		{"from the start", silentAfter(0), "truncated 0", idle},
		{"after a slow answer", silentAfter(idle-time.Second, byteByByte(`{"a":1}`)[:7]...), "truncated 0", idle},
		{"after the finish", silentAfter(0, whole, stop), "complete 0", 2 * time.Second},
		{"after late usage", silentAfter(time.Second, whole, stop, usage), "complete 7", 2 * time.Second},
		{"after an end marker", silentAfter(0, whole, stream.Delta{End: true}), "complete 0", 2 * time.Second},
		{"while another choice is open", silentAfter(0, whole, second, stop), "truncated 0", idle},
		{"after a finish that was void", silentAfter(0, stop, whole, stop), "complete 0", idle},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				source := silentAfter(test.source.gap, test.source.deltas...)
				talking := source.gap * time.Duration(len(source.deltas))
				r := stream.New(source, stream.IdleTimeout(idle)).Wait()
				expect(t, fmt.Sprint(r.Outcome, " ", r.Usage.Output), test.want)
				if silence := r.Elapsed - talking; silence < test.silence || silence > test.silence*9/8 {
					t.Errorf("it waited %v, want %v", silence, test.silence)
				}
				if r.Err != nil && (!errors.Is(r.Err, stream.ErrIdle) || !strings.Contains(r.Err.Error(), "cut by the idle timeout")) {
					t.Errorf("%v does not name the idle timeout", r.Err)
				}
			})
		})
	}
}

func TestTheCallersTimeIsNotIdleTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := stream.New(silentAfter(time.Second, byteByByte(`{"a":1}`)...), stream.IdleTimeout(2*time.Second))
		for _, err := range s.Events() {
			if err != nil {
				t.Error(err)
			}
			time.Sleep(time.Hour)
		}
	})
}

func TestEachAttemptHasItsOwnWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := retry.New(t.Context(), func(_ context.Context, req retry.Request) (stream.Source, error) {
			if req.Attempt == 1 {
				return silentAfter(0), nil
			}
			return silentAfter(0, text(`{"a":1}`), stop), nil
		}, stream.IdleTimeout(time.Minute))
		expect(t, decode(s), "{1 0}")
		if r := s.Wait(); r.Attempts != 2 || r.Elapsed > 90*time.Second {
			t.Errorf("%d attempts in %v", r.Attempts, r.Elapsed)
		}
	})
}

func TestNoIdleTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := stream.New(silentAfter(24*time.Hour, text("{}"), stop), stream.IdleTimeout(0))
		expect(t, s.Wait().Outcome.String(), "complete")
	})
}
