package engine_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

func TestAnUnfinishedMentionIsWordsOnlyWhereWordsAreAnAnswer(t *testing.T) {
	type ending struct {
		AsWords, AsJSON partial.Outcome
		Prose           string // that CloseAsWords leaves
	}
	tests := map[string]ending{
		`Start it with {"`:             {partial.NoJSON, partial.Truncated, `Start it with {"`},
		`It begins {"name": "A, I see`: {partial.NoJSON, partial.Truncated, `It begins {"name": "A, I see`},
		`Use {"a":1} or {"b":`:         {partial.Complete, partial.Truncated, `Use {"a":1} or {"b":`},
		`Here it is: {"a":`:            {partial.Truncated, partial.Truncated, `Here it is: `},
		"It is {\"a\":\n1":             {partial.Truncated, partial.Truncated, `It is `},
	}
	for text, want := range tests {
		for split := range len(text) {
			asWords, asJSON := engine.NewParser(), engine.NewParser()
			asWords.Listen()
			for _, piece := range []string{text[:split], text[split:]} {
				_, _ = asWords.WriteString(piece) // Closing returns the same error.
				_, _ = asJSON.WriteString(piece)
			}
			got := ending{AsWords: partial.OutcomeOf(asWords.CloseAsWords()), AsJSON: partial.OutcomeOf(asJSON.Close())}
			got.Prose = proseOf(asWords)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%q, split at %d (-want +got):\n%s", text, split, diff)
				break
			}
		}
	}
}

func proseOf(p engine.Parser) string {
	var prose strings.Builder
	for event := new(partial.Event); p.Step(true, event); {
		if event.Kind == partial.Prose {
			prose.WriteString(event.Text)
		}
	}
	return prose.String()
}
