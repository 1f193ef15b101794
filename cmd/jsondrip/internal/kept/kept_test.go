package kept_test

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/kept"
	"github.com/jsondrip/jsondrip/stream"
)

func TestOnlyStandingDocumentsAreKept(t *testing.T) {
	for _, c := range []struct {
		pieces  []string
		want    []string
		repairs int
	}{
		{[]string{"{a: 1}\n", `{"b": 2}`}, []string{`{"a":1}`, `{"b":2}`}, 1},
		{[]string{"{a: 1}\n", "{a: 2}\n", `</think>{"b": 2}`}, []string{`{"b":2}`}, 0},
		{[]string{`{"a": 1}`, `, "b": 2}`}, nil, 0},
	} {
		var deltas []stream.Delta
		for _, piece := range c.pieces {
			deltas = append(deltas, stream.Delta{Text: piece})
		}
		s := stream.New(stream.FromDeltas(append(deltas, stream.Delta{End: true})...))
		var docs kept.Documents
		for event, verdict := range s.Updates() {
			if verdict != nil {
				break
			}
			docs.Take(&event.Event)
		}
		var got []string
		for text := range docs.JSON() {
			got = append(got, string(text))
		}
		if diff := cmp.Diff(c.want, got); diff != "" || len(docs.Repairs()) != c.repairs {
			t.Errorf("%q has %d repairs (-want +got):\n%s", c.pieces, len(docs.Repairs()), diff)
		}
	}
}

func TestNoBlockBeginsInsideACharacter(t *testing.T) {
	text := strings.Repeat("炒饭", 50_000)
	var blocks kept.Blocks
	for start := 0; start < len(text); start += 1000 {
		blocks.AddString(text[start : start+1000])
	}
	if len(blocks) < 2 || string(bytes.Join(blocks, nil)) != text {
		t.Fatalf("%d blocks do not hold the text", len(blocks))
	}
	for i, block := range blocks {
		if !utf8.Valid(block) {
			t.Errorf("block %d has half a character", i)
		}
	}
}
