package retry_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/stream"
)

type count struct {
	N int `json:"n"`
}

// A busyError is a provider's error that says whether it will pass, and when.
type busyError struct {
	passes bool
	delay  time.Duration
}

func (busyError) Error() string               { return "busy" }
func (e busyError) Temporary() bool           { return e.passes }
func (e busyError) RetryDelay() time.Duration { return e.delay }

func of(deltas ...stream.Delta) *reply { return &reply{deltas: deltas} }

func finish(class stream.FinishClass) stream.Delta {
	return stream.Delta{Finish: &stream.Finish{Class: class}}
}

func call(arguments string) stream.Delta {
	return stream.Delta{Call: &stream.Call{Name: "count"}, Text: arguments}
}

func TestWhatIsRetried(t *testing.T) {
	const good = `{"n":1}`
	tests := []struct {
		name  string
		first *reply
		want  string // the outcome; then, if there was a second request, the roles of the messages that it added
	}{
		{"nothing wrong", whole(good), "complete"},
		{"only an end marker", of(stream.Delta{Text: good}, stream.Delta{End: true}), "complete"},
		{"dropped after the finish", &reply{deltas: whole(good).deltas, err: stream.ErrDropped}, "complete"},
		{"the token limit", cut(`{"n":`), "complete [assistant user]"},
		{"a pause", says(`{"n":`, stream.FinishPaused), "complete [assistant user]"},
		{"dropped", fails(`{"n":`, stream.ErrDropped), "complete [assistant user]"},
		{"no finish", says(`{"n":`, 0), "complete [assistant user]"},
		{"overloaded midway", fails(`{"n":`, busyError{passes: true}), "complete [assistant user]"},
		{"overloaded at once", fails("", busyError{passes: true}), "complete []"},
		{"cut in reasoning", of(stream.Delta{Kind: stream.ReasoningPart, Text: "Hm"}, finish(stream.FinishLength)), "complete []"},
		{"a cut call", of(stream.Delta{Text: "{"}, call(`{"n":`), finish(stream.FinishLength)), "complete []"},
		{"two choices", of(stream.Delta{Text: "{"}, stream.Delta{Choice: 1, Text: "{"}, finish(stream.FinishLength)), "complete []"},
		{"left open", whole(`{"n":`), "complete [user]"},
		{"malformed", whole(`{"n":one}`), "complete [user]"},
		{"the wrong type", whole(`{"n":"one"}`), "complete [user]"},
		{"invalid by the provider's word", says(good, stream.FinishInvalid), "complete [user]"},
		{"no JSON", whole(`One.`), "complete [user]"},
		{"refused", says(`{"n":`, stream.FinishRefused), "refused"},
		{"a refusal that is cut", of(stream.Delta{Text: "{"}, stream.Delta{Kind: stream.RefusalPart, Text: "No"}, finish(stream.FinishLength)), "refused"},
		{"filtered", says(`{"n":`, stream.FinishFiltered), "filtered"},
		{"filtered and malformed", says(`{"n":one}`, stream.FinishFiltered), "filtered"},
		{"a clean finish after a filter", of(finish(stream.FinishFiltered), finish(stream.FinishComplete)), "filtered"},
		{"text after the finish", of(finish(stream.FinishComplete), stream.Delta{Text: `{"n":`}), "complete [assistant user]"},
		{"a failed finish with a temporary error", &reply{deltas: says(`{"n":`, stream.FinishFailed).deltas, err: busyError{passes: true}}, "complete [assistant user]"},
		{"an unknown finish", says(`{"n":`, stream.FinishFailed), "failed"},
		{"a wrong key", fails("", busyError{}), "failed"},
		{"busy for an hour", fails("", busyError{true, time.Hour}), "failed"},
		{"cancelled by the source", fails(`{"n":`, fmt.Errorf("%w: %w", stream.ErrDropped, context.Canceled)), "stopped"},
		{"a limit", whole(`{"n":` + strings.Repeat("[", 2000)), "failed"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m := script(test.first, whole(good))
				value, err := stream.Decode[count](retry.New(t.Context(), m.ask))
				got := partial.OutcomeOf(err).String()
				for _, req := range m.requests[1:] {
					var roles []string
					for _, message := range req.Messages {
						roles = append(roles, message.Role)
					}
					got += fmt.Sprint(" ", roles)
					if req.Attempt != 2 || req.Err == nil {
						t.Errorf("the second request is %+v", req)
					}
				}
				if got != test.want || err == nil && value.N != 1 || errors.Is(err, retry.ErrExhausted) {
					t.Errorf("got %s (%v, %v), want %s", got, value, err, test.want)
				}
				for _, r := range m.replies[:len(m.requests)] {
					if r.closed != 1 {
						t.Errorf("a response was closed %d times", r.closed)
					}
				}
			})
		})
	}
}

func TestTheErrorHoldsEveryAttempt(t *testing.T) {
	m := script(whole("One."), cut(`{"n":`), whole("Two."), cut(`{"n":1`), cut(`{"n":1,"n":2`), of(call(`{"n"`)))
	result := retry.New(t.Context(), m.ask, retry.Attempts(6)).Wait()
	failure, ok := errors.AsType[*retry.Error](result.Err)
	if !ok || !errors.Is(failure, retry.ErrExhausted) || result.Outcome != partial.Truncated || result.Attempts != 6 {
		t.Fatalf("got %+v", result)
	}
	var got []string
	for _, attempt := range failure.Attempts {
		got = append(got, fmt.Sprint(attempt.Outcome, " ", attempt.Text, " ", errors.Is(attempt.Err, retry.ErrNoJoin)))
	}
	want := []string{
		"no_json One. false", `truncated {"n": false`, "truncated Two. true",
		`truncated {"n":1 false`, `truncated {"n":1,"n":2 false`, `truncated {"n" false`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	const message = "after 6 attempts (no_json, then truncated): output cut by a dropped connection"
	if !strings.HasPrefix(failure.Error(), message) {
		t.Errorf("got %q", failure)
	}
	if continued := m.requests[2].Messages; len(continued) != 3 || !cmp.Equal(continued[0], m.requests[1].Messages[0]) {
		t.Errorf("the continuation of a corrected answer has lost the correction: %v", continued)
	}
}

func TestARefusedContinuationKeepsWhatWasRead(t *testing.T) {
	refusal := of(stream.Delta{Kind: stream.RefusalPart, Text: "No."}, finish(stream.FinishComplete))
	result := retry.New(t.Context(), script(cut(`{"n":1} {"m":2`), refusal).ask, stream.Keep()).Wait()
	if result.Outcome != partial.Refused || result.Attempts != 2 || len(result.Parts[0].Documents()) != 1 {
		t.Errorf("got %+v", result)
	}
}

func TestACallInAContinuationWaitsForTheJoin(t *testing.T) {
	second := of(call(`{"n":3}`), stream.Delta{Text: `{"n":12}`}, finish(stream.FinishComplete))
	calls, err := retry.New(t.Context(), script(cut(`{"n":1`), second).ask).SafeCalls()
	if err != nil || len(calls) != 1 || calls[0].Raw() != `{"n":3}` {
		t.Errorf("got %v, %v", calls, err)
	}
}

func TestASourceMayRestartByItself(t *testing.T) {
	m := script(
		of(stream.Delta{Text: "[1"}, stream.Delta{Restart: true, Text: "[2"}),
		of(stream.Delta{Text: strings.Repeat(",0", 200)}, stream.Delta{Restart: true, Text: ",3]", End: true}),
	)
	got, err := watch(retry.New(t.Context(), m.ask, retry.Prefill()))
	if diff := cmp.Diff(seen{[]string{"[2,3]"}, 2}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestConsumersAreToldOfANewAttempt(t *testing.T) {
	s := retry.New(t.Context(), script(whole(`{"a":[1,2,oops,4]}`), cut(`{"a":[5,6`), whole(`{"a":[5,67]}`)).ask)
	var got []string
	for range 2 {
		for n, err := range stream.Each[int](s, "/a/*") {
			got = append(got, fmt.Sprint(n, " ", errors.Is(err, stream.ErrWithdrawn)))
		}
	}
	if diff := cmp.Diff([]string{"1 false", "2 false", "0 true", "5 false", "67 false"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestABadResponseIsReadToItsEndUnlessFailFast(t *testing.T) {
	for _, opts := range [][]stream.Option{nil, {stream.FailFast()}} {
		bad := whole(`{"a":[1,2,oops,` + strings.Repeat("3,", 100) + "4]}")
		err := retry.New(t.Context(), script(bad, whole(`{}`)).ask, opts...).Wait().Err
		if readAll := bad.read == len(bad.deltas); err != nil || readAll != (opts == nil) || bad.closed != 1 {
			t.Errorf("with %d options: %v; read %d of %d deltas, closed %d times", len(opts), err, bad.read, len(bad.deltas), bad.closed)
		}
	}
}

func TestCommentaryIsNoPartOfTheAnswer(t *testing.T) {
	first, second := cut(`{"n":1`), whole(`{"n":12}`)
	for _, r := range []*reply{first, second} {
		r.deltas = append([]stream.Delta{{Text: "{\"n\":0}\n", Prose: true}}, r.deltas...)
	}
	m := script(first, second)
	s := retry.New(t.Context(), m.ask, stream.Keep())
	if err := s.Wait().Err; err != nil || m.requests[1].Anchor != `{"n":1` || s.Wait().Parts[0].Snapshot().String() != `{"n":12}` {
		t.Errorf("got %v after %+v", err, m.requests)
	}
}

func TestTheResultListsEarlierAttemptsAndSumsTheirUsage(t *testing.T) {
	replies := []*reply{cut(`{"n":`), whole(`{"n":"one"}`), whole(`{"n":1}`)}
	for i, r := range replies {
		r.deltas = append([]stream.Delta{{Usage: &stream.Usage{Input: 10}}}, r.deltas...)
		r.deltas = append(r.deltas, stream.Delta{Usage: &stream.Usage{Input: 10, Output: 4 + i, Reasoning: 1, Cached: 2}})
	}
	var earlier []string
	s := retry.New(t.Context(), script(replies...).ask, stream.Observe(func(result *stream.Result) {
		for _, attempt := range result.Earlier {
			earlier = append(earlier, fmt.Sprint(attempt.Outcome, " ", partial.OutcomeOf(attempt.Err), " ", attempt.Usage, " ", attempt.Text))
		}
	}))
	if _, err := stream.Decode[count](s); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(stream.Usage{Input: 30, Output: 15, Reasoning: 3, Cached: 6}, s.Wait().Usage); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{`truncated truncated {10 4 1 2} {"n":`, `invalid invalid {10 5 1 2} {"n":"one"}`}, earlier); diff != "" {
		t.Error(diff)
	}
}

func TestAFinishBeforeACallDoesNotMakeItSafe(t *testing.T) {
	m := script(of(finish(stream.FinishComplete), call(""), stream.Delta{End: true}))
	calls, err := retry.New(t.Context(), m.ask, retry.Attempts(1)).SafeCalls()
	if len(calls) != 0 || !errors.Is(err, partial.ErrTruncated) {
		t.Errorf("got %v, %v", calls, err)
	}
}

func TestJSONInTheWordsBesideACallCostsNoAttempt(t *testing.T) {
	m := script(of(stream.Delta{Text: "I will write `{\"name\": \"app\", ...}` now."}, call(`{"n":1}`), finish(stream.FinishComplete)))
	calls, err := retry.New(t.Context(), m.ask).SafeCalls()
	if len(calls) != 1 || err != nil || len(m.requests) != 1 {
		t.Errorf("got %v, %v after %d requests", calls, err, len(m.requests))
	}
}

func TestMaxBytesCountsEveryAttempt(t *testing.T) {
	m := script(whole("No JSON here."), cut(`{"n":`), whole(`{"n":1}`))
	result := retry.New(t.Context(), m.ask, retry.MaxBytes(24), retry.Attempts(9)).Wait()
	limit, ok := errors.AsType[*partial.LimitError](result.Err)
	if !ok || limit.Max != 24 || result.Attempts != 3 || errors.Is(result.Err, retry.ErrExhausted) {
		t.Errorf("got %+v", result)
	}
}

// stalls returns a source that gives some text and then blocks until it is interrupted.
func stalls(text string) stream.Source {
	pieces := make(chan string, 1)
	pieces <- text
	return stream.FromChan(pieces)
}

func TestATimedOutAttemptIsACut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		result := retry.New(t.Context(), func(ctx context.Context, req retry.Request) (stream.Source, error) {
			if req.Attempt == 2 {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			return stalls(map[int]string{1: `{"n":1`, 3: `2,`}[req.Attempt]), nil
		}, retry.Timeout(time.Minute), retry.Prefill()).Wait()
		cut, ok := errors.AsType[*partial.TruncatedError](result.Err)
		if !ok || cut.Snapshot.String() != `{"n":12}` || result.Outcome != partial.Truncated ||
			!errors.Is(result.Err, retry.ErrTimeout) || time.Since(started).Truncate(time.Second) != 3*time.Minute {
			t.Errorf("after %v: %+v", time.Since(started), result)
		}
	})
}

func TestWaitsBetweenFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failures := []error{busyError{passes: true}, io.EOF, busyError{true, 30 * time.Second}, syscall.ECONNRESET, busyError{passes: true}}
		var waits []time.Duration
		last := time.Now()
		err := retry.New(t.Context(), func(_ context.Context, req retry.Request) (stream.Source, error) {
			waits, last = append(waits, time.Since(last)), time.Now()
			return nil, failures[req.Attempt-1]
		}, retry.Attempts(5), retry.Timeout(0)).Wait().Err
		if !errors.Is(err, retry.ErrExhausted) || !errors.Is(err, failures[4]) || partial.OutcomeOf(err) != partial.Failed {
			t.Errorf("got %v", err)
		}
		for i, most := range []time.Duration{0, time.Second / 2, time.Second, 30 * time.Second} {
			if waits[i] > most || waits[i] < most*3/4 {
				t.Errorf("wait %d is %v, want about %v", i, waits[i], most)
			}
		}
	})
}

func TestCancellationIsNeverRetried(t *testing.T) {
	for name, first := range map[string]func() stream.Source{
		"while reading": func() stream.Source { return stalls(`{"n":`) },
		"while waiting": func() stream.Source { return fails("", busyError{true, 30 * time.Second}) },
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			ask := func(context.Context, retry.Request) (stream.Source, error) { return first(), nil }
			for _, s := range []*stream.Stream{retry.New(t.Context(), ask, stream.Context(ctx)), retry.New(ctx, ask)} {
				_, err := retry.DecodeOr(s, count{})
				if result := s.Wait(); !errors.Is(err, context.DeadlineExceeded) || result.Attempts > 1 || result.Elapsed > time.Second {
					t.Errorf("%s: got %+v", name, result)
				}
			}
		})
	}
}

func TestCloseEndsTheOpenAttemptAndStartsNone(t *testing.T) {
	m := script(whole(`{"n":1} {"n":2}`))
	retry.New(t.Context(), m.ask).Close()
	if len(m.requests) != 0 {
		t.Fatal("a stream that was never read made a request")
	}
	s := retry.New(t.Context(), m.ask)
	if _, err := stream.Next[count](s); err != nil {
		t.Fatal(err)
	}
	s.Close()
	if len(m.requests) != 1 || m.replies[0].closed != 1 {
		t.Errorf("%d requests, %d closes", len(m.requests), m.replies[0].closed)
	}
}

func TestAnAskThatReturnsNothingFails(t *testing.T) {
	err := retry.New(t.Context(), func(context.Context, retry.Request) (stream.Source, error) { return nil, nil }).Wait().Err
	if want := "retry: the function that calls the model returned neither a source nor an error"; fmt.Sprint(err) != want {
		t.Errorf("got %v", err)
	}
}

func TestDecodeOr(t *testing.T) {
	tests := []struct {
		reply *reply
		want  string
	}{
		{whole(`{"n":1}`), "{1} false complete complete"},
		{whole(`{"n":"one"}`), "{-1} true invalid complete"},
		{says("", stream.FinishRefused), "{0} false complete refused"},
	}
	for _, test := range tests {
		answer, err := retry.DecodeOr(retry.New(t.Context(), script(test.reply).ask, retry.Attempts(1)), count{-1})
		if got := fmt.Sprint(answer.Value, answer.Fallback, partial.OutcomeOf(answer.Cause), partial.OutcomeOf(err)); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestAllowRefusesAnExtraRequest(t *testing.T) {
	tests := []struct {
		name    string
		first   *reply
		allowed int
		want    partial.Outcome
	}{
		{"a continuation", cut(`{"n":`), 0, partial.Truncated},
		{"a repair", whole(badCount), 0, partial.Invalid},
		{"the correction after a failed repair", whole(badCount), 1, partial.Invalid},
		{"a request after an overload", fails("", busyError{passes: true}), 0, partial.Failed},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			asked := 0
			allow := func() bool { asked++; return asked <= test.allowed }
			repairer := retry.NewRepairer(script(fails("", busyError{})).repair, 0)
			s := retry.New(t.Context(), script(test.first).ask, retry.Allow(allow), retry.Repair(repairer))
			_, err := stream.Decode[count](s)
			result := s.Wait()
			if result.Outcome != test.want || !errors.Is(err, retry.ErrExhausted) || result.Attempts != test.allowed+1 || asked != test.allowed+1 {
				t.Errorf("got %v after %d requests and %d calls of allow", err, result.Attempts, asked)
			}
		})
	}
}
