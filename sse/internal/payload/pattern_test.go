package payload_test

import (
	"testing"

	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// A reader that has learned anything of a value may act on it, so that value is no hole, even
// if the reader asked only whether it is empty.
func TestOnlyAValueThatNoReaderLookedAtMayVary(t *testing.T) {
	for _, c := range []struct {
		name    string
		look    func(payload.Value)
		matches bool
	}{
		{"nothing", func(payload.Value) {}, true},
		{"its kind", func(v payload.Value) { _ = v.IsString() }, true},
		{"whether it is empty", func(v payload.Value) { _ = v.Filled() }, false},
		{"its content", func(v payload.Value) { _ = v.Text() }, false},
	} {
		patternOf := func(text string) (pattern payload.Pattern) {
			var index payload.Index
			if err := index.Parse(text); err != nil {
				t.Fatal(err)
			}
			c.look(index.Root().Get("other"))
			if !index.MakePattern(&pattern, index.Root().Get("text")) {
				t.Fatalf("%s: %s has no pattern", c.name, text)
			}
			return pattern
		}
		pattern, second := patternOf(`{"text":"a","other":"x"}`), patternOf(`{"text":"b","other":"y"}`)
		pattern.Join(&second)
		text, _ := new(payload.Matcher).Match(&pattern, []byte(`{"text":"c","other":""}`))
		if (text == "c") != c.matches {
			t.Errorf("after a look at %s, the match gave %q", c.name, text)
		}
	}
}
