package feed_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/internal/feed"
	"github.com/jsondrip/jsondrip/relay/internal/policy"
	"github.com/jsondrip/jsondrip/stream"
)

// follow gives a feed the deltas of a response, and returns a line for each update that
// has any documents or withdrawals, and the last view. In a line:
//
//	0.1 {"a":1}   document 1 of part 0 has grown to this
//	-0.1          part 0's documents are withdrawn from index 1 on
//	back {"a":1}  this document has left the view
//	restart       a new attempt begins
func follow(t *testing.T, s feed.Selection, deltas []stream.Delta, opts ...stream.Option) (lines []string, view feed.View) {
	t.Helper()
	f := feed.New(t.Context(), &s, true, nil)
	collect := func() {
		u := f.Collect()
		var line []string
		if u.Restarted {
			line = append(line, "restart")
		}
		for _, from := range u.Withdrawals {
			line = append(line, fmt.Sprintf("-%d.%d", from.Part, from.Index))
		}
		for _, d := range u.TakenBack {
			line = append(line, "back "+d.Value.String())
		}
		for _, d := range u.Documents {
			line = append(line, fmt.Sprintf("%d.%d %v", d.Part, d.Index, d.Value))
		}
		if len(line) > 0 {
			lines = append(lines, strings.Join(line, ", "))
		}
		view = u.View
		f.Advance()
	}
	response := stream.New(stream.FromDeltas(append(deltas, stream.Delta{End: true})...), opts...)
	defer response.Close()
	for event, err := range response.Updates() {
		if err == nil {
			f.Take(&event)
		}
		if event.Kind == stream.Received {
			collect()
		}
	}
	_ = f.Judge() // It sets the last words free. Package relay tests its verdicts.
	collect()
	return lines, view
}

func texts(pieces ...string) (deltas []stream.Delta) {
	for _, piece := range pieces {
		deltas = append(deltas, stream.Delta{Text: piece})
	}
	return deltas
}

func TestUpdates(t *testing.T) {
	answerCall := stream.Delta{Call: &stream.Call{Name: "answer"}, Text: `{"b":2}`}
	for name, test := range map[string]struct {
		many   bool
		opts   []stream.Option
		deltas []stream.Delta
		want   []string
	}{
		"one answer":     {deltas: texts(`{"a":1}`, `{"a":2}`), want: []string{`0.0 {"a":1}`}},
		"many documents": {many: true, deltas: texts(`{"a":1}`, `{"a":2}`), want: []string{`0.0 {"a":1}`, `0.1 {"a":2}`}},
		"the last one": {
			opts: []stream.Option{partial.Last()}, deltas: texts(`{"a":1}`, `{"a":2}`),
			want: []string{`0.0 {"a":1}`, `-0.0, back {"a":1}, 0.1 {"a":2}`},
		},
		"drafts": {
			many: true, deltas: texts(`{"a":1}`, `{"a":2}`, `</think>{"a":3}`),
			want: []string{`0.0 {"a":1}`, `0.1 {"a":2}`, `-0.0, back {"a":2}, back {"a":1}, 0.2 {"a":3}`},
		},
		"a call in reserve": {
			deltas: slices.Concat(texts(`{"a":1}`), []stream.Delta{answerCall}, texts(`</think>`)),
			want:   []string{`0.0 {"a":1}`, `-0.0, back {"a":1}, 1.0 {"b":2}`},
		},
		"a new attempt": {
			deltas: slices.Concat(texts(`{"a":1}`), []stream.Delta{{Restart: true}}, texts(`{"a":2}`)),
			want:   []string{`0.0 {"a":1}`, `restart, back {"a":1}, 0.0 {"a":2}`},
		},
	} {
		selection := feed.Selection{ManyDocuments: test.many, Tools: map[string]feed.Tool{"answer": {IsAnswer: true}}}
		got, _ := follow(t, selection, test.deltas, test.opts...)
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestWordsUnderARuleEndAtAKey(t *testing.T) {
	rules, err := policy.Hold([]string{"/url"})
	if err != nil {
		t.Fatal(err)
	}
	for words, want := range map[string]string{
		`So "cost": 3, and more.`:          "So",
		"So 'cost'\n  : 3.\nMore.":         "So",
		"所以 “cost”: 3":                     "所以",
		`So \"cost\": 3`:                   `So \`,
		"First.\nSo {]cost: 3}":            "First.\nSo",
		`He said: "tea".`:                  `He said: "tea".`,
		`The users' list [a]: it's "fine"`: `The users' list [a]: it's "fine"`,
		"Fill in {name} so: Ann":           "Fill in {name} so: Ann",
	} {
		for _, size := range []int{1, len(words)} {
			var deltas []stream.Delta
			for _, kind := range []stream.PartKind{stream.ReasoningPart, stream.TextPart} {
				for piece := range slices.Chunk([]byte(words), size) {
					deltas = append(deltas, stream.Delta{Kind: kind, Text: string(piece), Prose: kind == stream.TextPart})
				}
			}
			_, view := follow(t, feed.Selection{Rules: rules, Prose: true, Reasoning: true}, deltas)
			got := []string{strings.TrimSpace(string(view.Reasoning)), string(view.Prose)}
			if diff := cmp.Diff([]string{want, want}, got); diff != "" {
				t.Errorf("%q, in pieces of %d (-want +got):\n%s", words, size, diff)
			}
		}
	}
}

func TestAPieceOfABrokenObjectIsNoDocumentInAnyChoice(t *testing.T) {
	rules, err := policy.Hide([]string{"/items/*/cost"})
	if err != nil {
		t.Fatal(err)
	}
	for choice := range 2 {
		lines, _ := follow(t, feed.Selection{Rules: rules}, []stream.Delta{{Choice: choice, Text: `{]"items":[{"cost":2}]}`}})
		if len(lines) > 0 {
			t.Errorf("choice %d sent %q", choice, lines)
		}
	}
}
