package streamtest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

// A recorder stands in for a test that is meant to fail.
type recorder struct {
	testing.TB
	failed bool
	output strings.Builder
}

func (*recorder) Helper()                           {}
func (r *recorder) Failed() bool                    { return r.failed }
func (r *recorder) Logf(format string, args ...any) { fmt.Fprintf(&r.output, format+"\n", args...) }

func (r *recorder) Errorf(format string, args ...any) {
	r.failed = true
	r.Logf(format, args...)
}

// heading leaves out the diff, whose layout go-cmp varies on purpose.
func (r *recorder) heading() string {
	heading, _, _ := strings.Cut(r.output.String(), "\n(-want +got)")
	return heading
}

func TestEveryCutGivesEachCutAndEnding(t *testing.T) {
	var got []string
	response := streamtest.Response{Text: `["春"]`, Calls: []streamtest.Call{{Name: "f", Arguments: `{}`}}}
	streamtest.EveryCut(t, response, func(run streamtest.Run) (_, _ bool) {
		if run.Ending != streamtest.Drop() {
			got = append(got, fmt.Sprint(run.Cut, " ", run.Text, run.Calls, run.Closed("/*"), run.FinishedCalls(), " ", run.Ending))
		}
		return
	})
	want := []string{
		`false ["春"][{f {} }] ["春"] [{f {} }] a normal finish`,
		`true [] [] [] the token limit`,
		`true [[] [] [] the token limit`,
		`true [[] [] [] a normal finish`,
		`true ["[] [] [] the token limit`,
		`true ["[] [] [] a normal finish`,
		`true ["春[] [] [] the token limit`,
		`true ["春[] [] [] a normal finish`,
		`true ["春"[] ["春"] [] the token limit`,
		`true ["春"[] ["春"] [] a normal finish`,
		`true ["春"][] ["春"] [] the token limit`,
		`true ["春"][{f  }] ["春"] [] the token limit`,
		`true ["春"][{f { }] ["春"] [] the token limit`,
		`true ["春"][{f { }] ["春"] [] a normal finish`,
		`true ["春"][{f {} }] ["春"] [] the token limit`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("runs (-want +got):\n%s", diff)
	}
}

func TestEverySplitGivesEachSplit(t *testing.T) {
	var got []string
	streamtest.EverySplit(t, streamtest.Response{Reasoning: "ab", Text: "春天"}, func(run streamtest.Run) (_, _ bool) {
		var deltas []string
		for event, err := range stream.New(run.Source()).Events() {
			if err == nil && event.Kind == stream.Received {
				deltas = append(deltas, event.Text)
			}
		}
		got = append(got, strings.Join(deltas, "|"))
		return
	})
	if diff := cmp.Diff([]string{"a|b|春|天", "a|b|春天", "ab|春天", "ab|春|天", "ab|春天"}, got); diff != "" {
		t.Errorf("splits (-want +got):\n%s", diff)
	}
}

func TestRunsKnowWhatAStreamFinds(t *testing.T) {
	type findings struct {
		Outcome    partial.Outcome
		Items, Ran []string
	}
	for _, format := range formats {
		response := streamtest.Response{
			Format: format, Reasoning: "{}", Text: `Here: {"items": [25, "茶", {'n': True}]}`,
			Calls: []streamtest.Call{{Name: "read", Arguments: `{"path":"a"}`}, {Name: "erase", Arguments: `{"path":"b"}`}},
		}
		check := func(run streamtest.Run) (got, want findings) {
			s := stream.New(run.Source())
			for item, err := range stream.Each[partial.Value](s, "/items/*") {
				if err == nil {
					got.Items = append(got.Items, item.String())
				}
			}
			got.Outcome = s.Wait().Outcome
			got.Ran, want.Ran = agent(carefulAgent).runsFinishedCalls(run)
			for _, item := range run.Closed("/items/*") {
				want.Items = append(want.Items, item.String())
			}
			if run.Cut {
				want.Outcome = partial.Truncated
			}
			return got, want
		}
		streamtest.EveryCut(t, response, check)
		streamtest.EverySplit(t, response, check)
	}
}

func TestClosedLeavesOutDrafts(t *testing.T) {
	tests := []struct {
		text string
		opts []partial.Option
		want string
	}{
		{`{"n": 1}</think>{"n": 2}`, nil, "[2]"},
		{`{"n": 1}`, []partial.Option{partial.InReasoning()}, "[]"},
	}
	for _, test := range tests {
		run := streamtest.Run{Response: streamtest.Response{Text: test.text}}
		if got := fmt.Sprint(run.Closed("/n", test.opts...)); got != test.want {
			t.Errorf("Closed in %q = %s, want %s", test.text, got, test.want)
		}
	}
}

func TestAFailurePrintsTheRun(t *testing.T) {
	const run = "the response was cut by the token limit\ntext: [1,\nclosed: [\"/0\"]\n"
	tests := []struct {
		name  string
		fail  func(t testing.TB, run streamtest.Run) (got, want int)
		holds []string
	}{
		{"a difference", func(testing.TB, streamtest.Run) (got, want int) { return 41, 42 }, []string{run + "(-want +got)", "41", "42"}},
		{"an error", func(t testing.TB, _ streamtest.Run) (_, _ int) { t.Errorf("wrong"); return }, []string{"wrong\n" + run}},
		{"a panic", func(_ testing.TB, run streamtest.Run) (_, _ int) { run.Closed("n"); return }, []string{run, "must start with a slash"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			r, last := &recorder{}, ""
			func() {
				defer func() { r.Logf("%v", recover()) }()
				streamtest.EveryCut(r, streamtest.Response{Text: "[1, 2]"}, func(run streamtest.Run) (got, want int) {
					last = run.Text
					if last == "[1," {
						return test.fail(r, run)
					}
					return 0, 0
				})
			}()
			for _, text := range test.holds {
				if !strings.Contains(r.output.String(), text) {
					t.Errorf("the output lacks %q:\n%s", text, &r.output)
				}
			}
			if last != "[1," {
				t.Errorf("the runs went on to %q", last)
			}
		})
	}
}

func TestErrorsAndEmptyValuesCompareByMeaning(t *testing.T) {
	type result struct {
		names []string
		err   error
	}
	streamtest.EveryCut(t, streamtest.Response{Text: "{}"}, func(run streamtest.Run) (got, want result) {
		if run.Cut {
			want.err = partial.ErrTruncated
		}
		return result{[]string{}, stream.New(run.Source()).Wait().Err}, want
	})
}

// A later call does not show that one with no arguments is finished, so a stream does not run it.
func TestFinishedCallsAreThoseThatAreSafe(t *testing.T) {
	calls := []streamtest.Call{{Name: "empty"}, {Name: "braces", Arguments: "{}"}, {Name: "full", Arguments: `{"a":1}`}, {Name: "last", Arguments: `{"b":2}`}}
	for _, format := range sse.Formats() {
		streamtest.EveryCut(t, streamtest.Response{Format: format, Calls: calls}, func(run streamtest.Run) (got, want []string) {
			safe, _ := stream.New(run.Source()).SafeCalls() // The calls are what is tested, not the verdict.
			for _, call := range safe {
				got = append(got, call.Name)
			}
			for _, call := range run.FinishedCalls() {
				want = append(want, call.Name)
			}
			return got, want
		})
	}
}
