package retry_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/stream"
)

// anyResponse draws a response of texts, calls and finishes in any order, with any ending.
func anyResponse(t *rapid.T) reply {
	texts := rapid.OneOf(proptest.Document(), rapid.SampledFrom([]string{
		goodCount, goodCount, badCount, `{"n":`, `1}`, `{"n":one}`, `{n:1,}`, "Done.", "\n", "", "<think>Hm</think>",
	}))
	classes := rapid.SampledFrom([]stream.FinishClass{
		stream.FinishComplete, stream.FinishLength, stream.FinishComplete, stream.FinishInvalid,
		stream.FinishPaused, stream.FinishFiltered, stream.FinishRefused, stream.FinishFailed,
	})
	var r reply
	calls := 0
	for range rapid.IntRange(1, 7).Draw(t, "deltas") {
		var d stream.Delta
		switch rapid.SampledFrom([]string{"text", "finish", "text", "call", "finish", "call", "reasoning", "usage", "choice", "refusal", "restart"}).Draw(t, "kind") {
		case "text":
			d.Text = texts.Draw(t, "text")
		case "finish":
			d = finish(classes.Draw(t, "class"))
		case "call":
			d = call(texts.Draw(t, "arguments"))
			d.Call.Index = calls
			calls++
		case "reasoning":
			d = stream.Delta{Kind: stream.ReasoningPart, Text: "Hm."}
		case "usage":
			d.Usage = &stream.Usage{Input: 3, Output: len(r.deltas)}
		case "choice":
			d = stream.Delta{Choice: 1, Text: texts.Draw(t, "text")}
		case "refusal":
			d = stream.Delta{Kind: stream.RefusalPart, Text: "No."}
		case "restart":
			d.Restart = true
		}
		r.deltas = append(r.deltas, d)
	}
	if rapid.Bool().Draw(t, "a last finish") {
		r.deltas = append(r.deltas, finish(stream.FinishComplete))
	}
	if rapid.Bool().Draw(t, "an end marker") {
		r.deltas = append(r.deltas, stream.Delta{End: true})
	}
	r.err = rapid.SampledFrom([]error{nil, nil, nil, stream.ErrDropped, errors.New("broken"), busyError{passes: true}}).Draw(t, "error")
	return r
}

// consumers are the ways to read a stream. Each passes to note all that it is given.
var consumers = map[string]func(s *stream.Stream, note func(...any)){
	"Decode": func(s *stream.Stream, note func(...any)) {
		value, err := stream.Decode[count](s)
		note(value, partial.OutcomeOf(err))
	},
	"Events": func(s *stream.Stream, note func(...any)) {
		got, err := watch(s)
		note(got, partial.OutcomeOf(err))
	},
	"SafeCalls": func(s *stream.Stream, note func(...any)) {
		calls, err := s.SafeCalls()
		for _, call := range calls {
			note(call.Index, call.Raw())
		}
		note(partial.OutcomeOf(err))
	},
	"OnFailure": func(s *stream.Stream, note func(...any)) {
		note(partial.OutcomeOf(stream.Handle(s,
			stream.OnCall("count", func(call *stream.Part, c count) error { note("ran", call.Index, c); return nil }),
			stream.OnFailure(func(_ *stream.Part, err error) error { note("failure", partial.OutcomeOf(err)); return nil }),
		)))
	},
	"OnCall": func(s *stream.Stream, note func(...any)) {
		// A plain stream's Handle ends at the first bad call, before the verdict is known.
		err := stream.Handle(s, stream.OnCall("count", func(call *stream.Part, c count) error { note(call.Index, c); return nil }))
		note(err == nil)
	},
}

func TestOneAttemptReadsAsAPlainStreamDoes(t *testing.T) {
	for name, consume := range consumers {
		t.Run(name, func(t *testing.T) {
			record := func(s *stream.Stream) (notes []string) {
				note := func(values ...any) { notes = append(notes, fmt.Sprintln(values...)) }
				consume(s, note)
				result := s.Wait()
				note(result.Outcome, result.Finish, result.Usage, result.Repairs, result.Attempts)
				return notes
			}
			rapid.Check(t, func(r *rapid.T) {
				for range 10 {
					plain := anyResponse(r)
					if name == "OnCall" {
						// A plain stream would have stopped at a bad call that a restart later takes back.
						plain.deltas = slices.DeleteFunc(plain.deltas, func(d stream.Delta) bool { return d.Restart })
					}
					retried := plain
					want := record(stream.New(&plain))
					if diff := cmp.Diff(want, record(retry.New(t.Context(), script(&retried).ask, retry.Attempts(1)))); diff != "" {
						r.Fatal(diff)
					}
				}
			})
		})
	}
}
