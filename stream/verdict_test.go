package stream_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/stream"
)

func TestVerdicts(t *testing.T) {
	whole, broken := text(`{"a":1}`), fmt.Errorf("%w: %w", stream.ErrDropped, io.ErrUnexpectedEOF)
	server := stream.Delta{Call: &stream.Call{Name: "search", Server: true}, Text: `{"q":`}
	tests := []struct {
		name   string
		deltas deltas
		err    error
		opts   []stream.Option
		want   string
	}{
		{"a finish", deltas{whole, stop}, nil, nil, "complete: <nil>"},
		{"an end marker", deltas{whole, {End: true}}, nil, nil, "complete: <nil>"},
		{"a break after the finish", deltas{whole, stop}, broken, nil, "complete: <nil>"},
		{"the last finish wins", deltas{length, whole, stop}, nil, nil, "complete: <nil>"},
		{"a call beside prose", deltas{text("Looking."), call(0, "f", "{}"), stop}, nil, nil, "complete: <nil>"},
		{"a provider's call is cut", deltas{whole, server, stop}, nil, nil, "complete: <nil>"},
		{"only a provider's call", deltas{server, stop}, nil, nil, "no_json: no JSON document: the text is empty"},
		{"only reasoning", deltas{{Kind: stream.ReasoningPart, Text: "{}"}, text("No."), stop}, nil, nil, `no_json: no JSON document in the text "No."`},
		{"a bad document", deltas{text("{\"a\":?}\n"), whole, stop}, nil, nil,
			`malformed: malformed JSON at line 1, column 6, in /a: expected a value, found "?"`},
		{"open though stopped", deltas{text(`{"a":["b`), stop}, nil, nil, "truncated: output cut by the end of the text inside /a/0, after 8 bytes"},
		{"length between documents", deltas{whole, length}, nil, nil, "truncated: output cut by the token limit outside any document, after 7 bytes"},
		{"length outranks malformed", deltas{text(`{"a":?}`), length}, nil, nil, "truncated: output cut by the token limit outside any document, after 7 bytes"},
		{"a pause", deltas{finish(stream.FinishPaused)}, nil, nil, "truncated: output cut by a pause outside any document, after 0 bytes"},
		{"no finish", deltas{whole}, broken, nil,
			"truncated: output cut by a dropped connection outside any document, after 7 bytes: connection dropped: unexpected EOF"},
		{"another choice has no finish", deltas{whole, {Choice: 1, Text: "{}"}, stop}, nil, nil,
			"truncated: output cut by a dropped connection outside any document, after 2 bytes"},
		{"a filter", deltas{text(`{"a`), finish(stream.FinishFiltered)}, nil, nil, `filtered: stopped by a content filter: the finish reason is "why"`},
		{"refusal text", deltas{{Kind: stream.RefusalPart, Text: "I\x1b won't"}, stop}, nil, nil, `refused: the model refused: "I\x1b won't"`},
		{"a refusal finish", deltas{whole, {Finish: &stream.Finish{Class: stream.FinishRefused, Reason: "r", Message: "m"}}}, nil, nil,
			`refused: the model refused: the finish reason is "r": m`},
		{"an unknown finish", deltas{whole, finish(stream.FinishFailed)}, nil, nil, `failed: reading failed: the finish reason is "why"`},
		{"an error after the finish", deltas{whole, stop}, errors.New("overloaded"), nil, "failed: overloaded"},
		{"a cancelled request", deltas{whole}, fmt.Errorf("%w: %w", stream.ErrDropped, context.Canceled), nil, "stopped: connection dropped: context canceled"},
		{"depth", deltas{text(`{"a":{}}`), stop}, nil, []stream.Option{partial.MaxDepth(1)}, "failed: nesting depth is over the limit of 1"},
		{"parts", deltas{whole, call(0, "f", "")}, nil, []stream.Option{stream.MaxParts(1)}, "failed: number of parts is over the limit of 1"},
		{"choices", deltas{stop, {Choice: 1, Finish: stop.Finish}}, nil, []stream.Option{stream.MaxParts(1)}, "failed: number of choices is over the limit of 1"},
		{"kept text", deltas{whole, stop}, nil, []stream.Option{stream.Keep(), stream.MaxText(6)}, "failed: size of the kept text in bytes is over the limit of 6"},
		{"text that is not kept", deltas{whole, stop}, nil, []stream.Option{stream.MaxText(6)}, "complete: <nil>"},
		{"a limit of zero", deltas{whole, stop}, nil, []stream.Option{stream.MaxParts(0), partial.MaxSize(0)}, "complete: <nil>"},
		{"another package's option", deltas{whole, stop}, nil, []stream.Option{retry.Attempts(2)},
			"failed: stream.New was given an option of another package, such as retry; give it to that package's New"},
		{"failing fast", deltas{text(`{"a":1,"a":`), length}, nil, []stream.Option{stream.FailFast()},
			`malformed: malformed JSON at line 1, column 9, in /a: the key "a" is repeated`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			source := &script{deltas: test.deltas, err: test.err}
			s := stream.New(source, test.opts...)
			result := s.Wait()
			expect(t, fmt.Sprintf("%s: %v", result.Outcome, result.Err), test.want)
			if err := s.Close(); err != nil || source.closes != 1 {
				t.Errorf("the source was closed %d times: %v", source.closes, err)
			}
		})
	}
}

func TestPromise6EitherSignOfACutIsEnough(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		document := proptest.Document().Draw(t, "document")
		for n := 1; n <= len(document); n++ {
			endings := []deltas{{length}, {}, {stop}}
			if n == len(document) {
				endings = endings[:2]
			}
			for _, ending := range endings {
				if _, err := stream.Decode[any](open(append(deltas{text(document[:n])}, ending...))); !errors.Is(err, partial.ErrTruncated) {
					t.Fatalf("%q and %v give %v", document[:n], ending, err)
				}
				if calls, err := open(append(deltas{call(0, "f", document[:n])}, ending...)).SafeCalls(); calls != nil || !errors.Is(err, partial.ErrTruncated) {
					t.Fatalf("as a call, %q and %v give %v", document[:n], ending, err)
				}
			}
		}
	})
}

func TestResult(t *testing.T) {
	var observed []*stream.Result
	s := open(deltas{
		{Kind: stream.ReasoningPart, Text: "Hm."}, text("{a:1,}"), text(`{"b":[`), call(3, "f", "null"),
		{Usage: &stream.Usage{Input: 5, Output: 9}}, stop,
	}, stream.Keep(), stream.Observe(func(r *stream.Result) { observed = append(observed, r) }))
	r := s.Wait()
	s.Close()

	var parts []string
	for _, p := range r.Parts {
		parts = append(parts, fmt.Sprintf("%s %q %d %s %s %d", p.Kind, p.Raw(), len(p.Documents()), p.Snapshot(), partial.OutcomeOf(p.Err()), len(p.Faults())))
	}
	want := []string{`reasoning "Hm." 0 null complete 0`, `text "{a:1,}{\"b\":[" 1 {"b":[]} truncated 1`, `tool "null" 1 {} complete 0`}
	if diff := cmp.Diff(want, parts); diff != "" {
		t.Errorf("parts (-want +got):\n%s", diff)
	}
	expect(t, fmt.Sprint(r.Finish, r.Usage, r.Attempts, r.Bytes, r.Repairs[lexer.BareKey], len(r.Repairs)), "{complete why } {5 9 0 0} 1 19 1 2")
	if len(observed) != 1 || observed[0] != r || r.FirstDelta <= 0 || r.FirstDelta > r.FirstValue || r.FirstValue > r.Elapsed {
		t.Errorf("observed %v; first delta after %v, first value after %v of %v", observed, r.FirstDelta, r.FirstValue, r.Elapsed)
	}
}

func TestTextThatWaitsUnreadIsLimited(t *testing.T) {
	answer := byteByByte(`{"a": 1, "b": 2}`)
	expect(t, run(open(answer, stream.MaxText(8)), calls{until("/b"), decode}), "{1 2} | {1 2}")
	_, err := open(answer, stream.MaxText(8)).SafeCalls()
	expect(t, fmt.Sprint(err), "size of the kept text in bytes is over the limit of 8")
}

func TestClosingEarly(t *testing.T) {
	s := open(byteByByte(`{"a":1} {}`))
	expect(t, show(stream.Next[struct{ A int }](s)), "{1}")
	s.Close()
	if !errors.Is(s.Wait().Err, stream.ErrClosed) {
		t.Errorf("got %v, want ErrClosed", s.Wait().Err)
	}

	s = open(byteByByte(`{"a":["x", 1`))
	expect(t, drain(stream.Each[int](s, "/a/*")), "invalid")
	s.Close()
	expect(t, s.Wait().Outcome.String(), "invalid")
}

func TestEveryReportHasTheSameOutcome(t *testing.T) {
	onCall := func(err error) func(*stream.Stream) error {
		return func(s *stream.Stream) error {
			return stream.Handle(s, stream.OnCall("f", func(*stream.Part, pair) error { return err }))
		}
	}
	safeCalls := func(s *stream.Stream) error { _, err := s.SafeCalls(); return err }
	wait := func(s *stream.Stream) error { return s.Wait().Err }
	ended := func(cause error) []stream.Option {
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(cause)
		return []stream.Option{stream.Context(ctx)}
	}
	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()

	words, twoCalls := deltas{text("Done."), stop}, deltas{call(0, "f", `{"a":1}`), call(1, "g", `{"a":2}`), stop}
	tests := []struct {
		name   string
		deltas deltas
		opts   []stream.Option
		read   func(*stream.Stream) error
		want   string // the level of the log record, and the outcome
	}{
		{"words for Handle", words, nil, onCall(nil), "INFO complete"},
		{"words for SafeCalls", words, nil, safeCalls, "INFO complete"},
		{"words for Wait", words, nil, wait, "WARN no_json"},
		{"words that are allowed", words, []stream.Option{stream.AllowWords()}, wait, "INFO complete"},
		{"words for Decode", words, []stream.Option{stream.AllowWords()}, func(s *stream.Stream) error { _, err := stream.Decode[pair](s); return err }, "WARN no_json"},
		{"words that end in a mention", deltas{text(`Start it with {"`), stop}, nil, safeCalls, "INFO complete"},
		{"closed", words, nil, func(s *stream.Stream) error { s.Close(); return wait(s) }, "INFO stopped"},
		{"cancelled", words, ended(errors.New("the user left")), wait, "INFO stopped"},
		{"cancelled for a failure", words, ended(partial.ErrFailed), wait, "WARN failed"},
		{"past a deadline", words, []stream.Option{stream.Context(expired)}, wait, "WARN failed"},
		{"a handler fails", twoCalls, nil, onCall(errors.New("the disk is full")), "WARN failed"},
		{"a handler stops", twoCalls, nil, onCall(fmt.Errorf("enough: %w", partial.ErrStopped)), "INFO stopped"},
		{"an unknown tool", twoCalls, nil, onCall(nil), "WARN invalid"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var log strings.Builder
			var observed partial.Outcome
			s := open(test.deltas, append(test.opts,
				stream.Log(slog.New(slog.NewTextHandler(&log, nil))), stream.Observe(func(r *stream.Result) { observed = r.Outcome }))...)
			returned := partial.OutcomeOf(test.read(s))
			s.Close()

			level, outcome, _ := strings.Cut(test.want, " ")
			expect(t, fmt.Sprint(returned, observed, s.Wait().Outcome), outcome+" "+outcome+" "+outcome)
			if want := fmt.Sprintf(`level=%s msg="stream ended" outcome=%s`, level, outcome); !strings.Contains(log.String(), want) {
				t.Errorf("the log has %q, want %q in it", log.String(), want)
			}
		})
	}
}

func TestTheVerdictReportsAWithdrawalThatNoCallHas(t *testing.T) {
	wait := func(s *stream.Stream) string { return show("ok", s.Wait().Err) }
	safeCalls := func(s *stream.Stream) string { return show(s.SafeCalls()) }
	events := func(s *stream.Stream) string { return show("ok", lastError(s.Events())) }
	for _, undo := range []stream.Delta{text("</think>"), {Restart: true}} {
		response := deltas{text(`{"a":1}`), undo, text(`{"a":2}`), stop}
		expect(t, run(open(response), calls{until("/a"), wait}), "{1 0} | withdrawn")
		expect(t, run(open(response), calls{until("/a"), safeCalls}), "{1 0} | withdrawn")
		expect(t, run(open(response), calls{until("/a"), decode, wait}), "{1 0} | withdrawn | ok")
		expect(t, run(open(response), calls{until("/a"), events, wait}), "{1 0} | ok | ok")
		expect(t, run(open(response), calls{wait}), "ok")
	}

	preview := func(s *stream.Stream) string {
		for call, err := range s.Calls() {
			if err != nil {
				return show(0, err)
			}
			return show(stream.Until[pair](call, "/a"))
		}
		return "none"
	}
	for _, undo := range []stream.Delta{flag(stream.Call{Retracted: true}), {Restart: true}} {
		response := deltas{call(0, "f", `{"a":1,`), undo, call(1, "f", `{"a":2}`), stop}
		expect(t, run(open(response), calls{preview, wait}), "{1 0} | withdrawn")
	}
}
