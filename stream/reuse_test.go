package stream_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A stream that ends gives its working memory to the next. Nothing that it has handed out, or has
// yet to hand out, may be in that memory.
func TestLaterStreamsChangeNothingOfAnEarlierOne(t *testing.T) {
	const answer = `{"a": ["x", {"b": 1}]}`
	useOtherStreams := func() {
		for range 3 {
			var other any
			drain(stream.Into(open(byteByByte(`Look: {"c": [[["y"], 2,]]}`+"\n[3]")), &other))
		}
	}
	// Each reader returns a function that shows what it got.
	readers := map[string]func(*stream.Stream) func() string{
		"snapshots": func(s *stream.Stream) func() string {
			var dst any
			var snapshots []partial.Value
			for snapshot, err := range stream.Into(s, &dst) {
				if err != nil {
					t.Error(err)
				}
				snapshots = append(snapshots, snapshot)
			}
			return func() string { return fmt.Sprint(dst, snapshots, s.Choice(0).Snapshot()) }
		},
		"events that wait": func(s *stream.Stream) func() string {
			_, _ = s.SafeCalls() // It reads to the end, and takes no event.
			return func() string {
				var events []string
				for event, err := range s.Events() {
					events = append(events, fmt.Sprint(event.Kind, event.Value, event.Text, err))
				}
				return strings.Join(events, " ")
			}
		},
	}
	for name, read := range readers {
		want := read(open(byteByByte(answer)))()
		later := read(open(byteByByte(answer)))
		useOtherStreams()
		if diff := cmp.Diff(want, later()); diff != "" || !strings.Contains(want, `{"a":["x",{"b":1}]}`) {
			t.Errorf("%s: want %s; after other streams (-want +got):\n%s", name, want, diff)
		}
	}
}

func TestFragmentsFindTheirCallAmongAnyNumber(t *testing.T) {
	for count := 1; count < 20; count++ {
		var list deltas
		var want, got []string
		for i := range count {
			list = append(list, call(i, "f", `{"a":`))
		}
		for i := range count {
			list = append(list, call(i, "", strconv.Itoa(i)), call(i, "", "}"))
			want = append(want, fmt.Sprintf(`{"a":%d}`, i))
		}
		calls, err := open(append(list, finish(stream.FinishComplete))).SafeCalls()
		for _, call := range calls {
			got = append(got, call.Raw())
		}
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%d calls: %v (-want +got):\n%s", count, err, diff)
		}
	}
}

// Most deltas skip the checks of limits, which must not let one more byte through.
func TestKeptTextStopsAtItsLimit(t *testing.T) {
	const limit = 100
	arguments := deltas{call(0, "f", `{"a":"`)}
	for range 2 * limit {
		arguments = append(arguments, call(0, "", "x"))
	}
	for name, list := range map[string]deltas{"text": byteByByte(`{"a":"` + strings.Repeat("x", 2*limit)), "arguments": arguments} {
		r := open(list, stream.Keep(), stream.MaxText(limit)).Wait()
		if kept := len(r.Parts[0].Raw()); kept != limit || r.Outcome != partial.Failed {
			t.Errorf("%s: kept %d bytes, and ended with %v", name, kept, r.Err)
		}
	}
}
