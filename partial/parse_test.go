package partial_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/partial"
)

// Parse holds only two documents of a text, and Documents holds them all.
func TestParseChoosesAmongManyDocuments(t *testing.T) {
	pieces := []string{"{\"a\":1}\n", "{\"a\":2}\n", "{\"a\":3}\n", `{"a":1},`, `{"a":4},`, "</think>\n"}
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		for range rapid.IntRange(1, 5).Draw(t, "runs") {
			text.WriteString(strings.Repeat(rapid.SampledFrom(pieces).Draw(t, "piece"), rapid.SampledFrom([]int{1, 2, 5}).Draw(t, "times")))
		}
		docs, err := partial.Documents(text.String())
		if err != nil {
			t.Skip(err)
		}
		first, _ := partial.Parse[partial.Value](text.String(), partial.First())
		last, _ := partial.Parse[partial.Value](text.String(), partial.Last())
		if !first.Equal(docs[0].Value) || !last.Equal(docs[len(docs)-1].Value) {
			t.Fatalf("the first is %v and the last %v", first, last)
		}
		want := "<nil>"
		for _, doc := range docs {
			if !doc.Value.Equal(first) {
				want = fmt.Sprint(" and ", doc.Start)
				break
			}
		}
		if _, err := partial.Parse[partial.Value](text.String()); !strings.HasSuffix(fmt.Sprint(err), want) {
			t.Fatalf("got %v, want %s", err, want)
		}
	})
}

// A scale weighs the heap when it is decoded, which is before Parse lets go of anything.
type scale struct{ heap uint64 }

func (s *scale) UnmarshalJSON([]byte) error {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	s.heap = stats.HeapAlloc
	return nil
}

func TestParseHoldsNoMemoryForRepeats(t *testing.T) {
	const documents = 100_000
	text := strings.Repeat("{\"a\":1}\n", documents)
	before, _ := partial.Parse[scale](text[:8])
	during, err := partial.Parse[scale](text)
	if grown := int(during.heap) - int(before.heap); err != nil || grown > 4*len(text) {
		t.Errorf("%d bytes of text held %d: %v", len(text), grown, err)
	}
}

// Parse reuses its memory, but none that an earlier result can reach.
func TestALaterParseChangesNoEarlierResult(t *testing.T) {
	type plain struct{ Tags []string }
	type holder struct{ Tags partial.Value }
	const text = `{"tags":["a","b"]}`
	parseAnother := func() { _, _ = partial.Parse[plain](`{"other":{"n":1},"tags":["x"]}`) }

	parseAnother()
	copied, _ := partial.Parse[plain](text)
	parseAnother()
	held, _ := partial.Parse[holder](text)
	parseAnother()
	docs, _ := partial.Documents(text)
	parseAnother()

	got := fmt.Sprint(copied.Tags, held.Tags, docs[0].Value, docs[0].End, docs[0].Withdrawn())
	if want := `[a b] ["a","b"] ` + text + " 18 false"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
