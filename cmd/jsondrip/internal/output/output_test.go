package output_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/console"
	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/output"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

func TestOutputs(t *testing.T) {
	text := func(piece string) stream.Delta { return stream.Delta{Text: piece} }
	call := func(index int, piece string) stream.Delta {
		return stream.Delta{Kind: stream.ToolPart, Call: &stream.Call{Index: index, Name: "f"}, Text: piece}
	}
	draft := []stream.Delta{text(`{"a":1}`), text("</think>"), text(`{"a":2}`)}
	interleaved := []stream.Delta{call(0, `{"a":"x`), call(1, `{"b":"y`), call(1, `"}`), call(0, `z"}`)}
	for _, c := range []struct {
		name, kind string
		deltas     []stream.Delta
		want       []string
		outcome    partial.Outcome
	}{
		{"a draft that is still held is left out", output.Docs, draft, []string{`{"a":2}`}, partial.Complete},
		{"a draft that was printed fails the output", "partial", draft, []string{`{"a":1}`, `{"a":2}`}, partial.Failed},
		{"calls are shown one after another", "partial", interleaved, []string{`{"a":"x"}`, `{"a":"xz"}`, `{"b":"y"}`}, partial.Complete},
		{"a cut call is left out", output.Docs, interleaved[:3], []string{`{"b":"y"}`}, partial.Truncated},
	} {
		var stdout, stderr strings.Builder
		con := console.New(&stdout, &stderr, func() {})
		out := output.New(con, output.Options{Kind: output.Named(c.kind), Explain: error.Error})
		end := stream.Delta{Finish: &stream.Finish{Class: stream.FinishComplete}}
		outcome := out.Finish(out.Follow(stream.New(stream.FromDeltas(append(slices.Clip(c.deltas), end)...))))
		con.Flush()
		if stdout.String() != strings.Join(c.want, "\n")+"\n" || outcome != c.outcome {
			t.Errorf("%s: printed %q and %q, with the outcome %v", c.name, stdout.String(), stderr.String(), outcome)
		}
	}
}
