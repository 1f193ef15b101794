package fuzz_test

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// TestVerdictOfAnyResponse mixes parts, choices, finishes and restarts at random,
// and reads them with loops that break off anywhere. The outcome must be that of
// the documented table, and no loop may end well unless it is complete. A reply
// in words alone is complete too for a caller who reads for calls. A loop that broke
// off before it heard of a withdrawal leaves that to the verdict.
func TestVerdictOfAnyResponse(t *testing.T) {
	asksForText := partial.Validate(compile(t, "true")) // Its faults then count beside calls, whichever loops run.
	for _, recipe := range recipes(3000, 96) {
		d := dice(recipe)
		deltas := d.deltas()
		want := outcomeOf(deltas)
		s := stream.New(stream.FromDeltas(deltas...), asksForText)
		var history []string
		for range d.roll(5) {
			name, endedWell := d.loop(t, s)
			history = append(history, name)
			if endedWell && want != partial.Complete && (want != partial.NoJSON || !slices.Contains(history, "Calls")) {
				t.Fatalf("%s: %v ends with no error, though the outcome is %v", describeDeltas(deltas), history, want)
			}
		}
		got := s.Wait()
		inWords := want == partial.NoJSON && got.Err == nil && slices.Contains(history, "Calls")
		untold := want <= partial.NoJSON && errors.Is(got.Err, stream.ErrWithdrawn)
		if got.Outcome != want && !inWords && !untold {
			t.Fatalf("%s: after %v the outcome is %v (%v), want %v", describeDeltas(deltas), history, got.Outcome, got.Err, want)
		}
	}
}

func (d *dice) deltas() []stream.Delta {
	var deltas []stream.Delta
	for range d.roll(6) {
		delta := pick(d, stream.Delta{}, stream.Delta{}, stream.Delta{}, stream.Delta{Choice: 1}, stream.Delta{Kind: stream.ReasoningPart},
			stream.Delta{Call: &stream.Call{Name: "f"}}, stream.Delta{Call: &stream.Call{Index: 1, Name: "g"}},
			stream.Delta{Call: &stream.Call{Index: 2, Name: "search", Server: true}})
		switch d.roll(24) {
		case 1:
			delta = stream.Delta{Kind: stream.RefusalPart}
		case 2:
			deltas = append(deltas, stream.Delta{Restart: true})
		case 3, 4:
			deltas = append(deltas, stream.Delta{Choice: delta.Choice, Finish: &stream.Finish{Class: stream.FinishClass(1 + d.roll(7))}})
		}
		for _, delta.Text = range split(pick(d, `{"a":"b"}`, `{"a":"b"}`, `{"a":"c"} `, `{"a":`, `"b"}`, "Hi.\n", "</think>", `,"k":1}`, `{"a":?}`), "\x03") {
			deltas = append(deltas, delta)
		}
	}
	return append(deltas, stream.Delta{End: d.roll(8) > 0})
}

func describeDeltas(deltas []stream.Delta) string {
	var text strings.Builder
	for _, d := range deltas {
		fmt.Fprintf(&text, "\n%+v %v %v", d, d.Call, d.Finish)
	}
	return text.String()
}

// outcomeOf judges a response from the whole text of each part.
func outcomeOf(deltas []stream.Delta) partial.Outcome {
	type key struct{ choice, call int }
	texts, finishes := map[key]string{}, map[int]stream.FinishClass{}
	worst, outlived := partial.Complete, map[int]bool{}
	for _, d := range deltas {
		switch {
		case d.Restart:
			texts, finishes, worst = map[key]string{}, map[int]stream.FinishClass{}, partial.Complete
		case d.Finish != nil:
			if outlived[d.Choice] && finishes[d.Choice] <= stream.FinishLength || d.Finish.Class >= finishes[d.Choice] {
				finishes[d.Choice], outlived[d.Choice] = d.Finish.Class, false
			}
		case d.Kind == stream.RefusalPart:
			worst = partial.Refused
		case d.Call != nil && !d.Call.Server:
			texts[key{d.Choice, d.Call.Index}] += d.Text
		case d.Call == nil && d.Kind == stream.TextPart && d.Text != "":
			texts[key{d.Choice, -1}] += d.Text
		}
		if d.Text != "" {
			finishes[d.Choice] += 0 // The choice has begun.
		}
		if strings.TrimSpace(d.Text) != "" {
			outlived[d.Choice] = true
		}
	}

	unfinished := partial.Truncated
	if deltas[len(deltas)-1].End {
		unfinished = partial.Complete
	}
	if len(finishes) == 0 {
		finishes[0] = 0
	}
	for choice, class := range finishes {
		if outlived[choice] && class == stream.FinishComplete {
			class = 0
		}
		worst = max(worst, [...]partial.Outcome{
			0: unfinished, stream.FinishInvalid: partial.Invalid, stream.FinishPaused: partial.Truncated, stream.FinishLength: partial.Truncated,
			stream.FinishFiltered: partial.Filtered, stream.FinishRefused: partial.Refused, stream.FinishFailed: partial.Failed,
		}[class])
	}
	none := partial.NoJSON
	for part, text := range texts {
		if part.call >= 0 {
			alone := stream.Delta{Call: &stream.Call{Name: "f"}, Text: text, Finish: &stream.Finish{Class: stream.FinishComplete}}
			none, worst = partial.Complete, max(worst, stream.New(stream.FromDeltas(alone)).Wait().Outcome)
		} else if _, err := partial.Documents(text); !errors.Is(err, partial.ErrNoJSON) {
			none, worst = partial.Complete, max(worst, partial.OutcomeOf(err))
		}
	}
	return max(worst, none)
}

// loop runs one of the iterators for a while.
func (d *dice) loop(t *testing.T, s *stream.Stream) (name string, endedWell bool) {
	reader, steps := pick[stream.Reader](d, s, s, s.Choice(1)), pick(d, 1, 2, 5, 1000)
	name = pick(d, "Events", "Calls", "Snapshots", "Each", "Each document", "Text")
	switch name {
	case "Events":
		return name, iterate(t, s.Events(), steps)
	case "Calls":
		return name, iterate(t, s.Calls(), steps)
	case "Snapshots":
		return name, iterate(t, stream.Snapshots(reader), steps)
	case "Each":
		return name, iterate(t, stream.Each[any](reader, "/a"), steps)
	case "Each document":
		return name, iterate(t, stream.Each[any](reader, ""), steps)
	}
	return name, iterate(t, stream.Text(reader, "/*/*/none"), steps)
}

func iterate[T any](t *testing.T, seq iter.Seq2[T, error], steps int) (endedWell bool) {
	var last error
	for _, err := range seq {
		if last != nil {
			t.Fatalf("a loop goes on after the error %v", last)
		}
		last, steps = err, steps-1
		if steps == 0 {
			return false
		}
	}
	return last == nil
}
