package tags

import (
	"slices"
	"strings"
	"testing"
)

func TestTheIndexLeavesOutNoPatternThatCounts(t *testing.T) {
	spellings := []*strings.Replacer{
		strings.NewReplacer("*", "", "%", "f", "@", "f", "…", "", "~", ""),
		strings.NewReplacer("*", "seed:", "%", "9", "@", "é", "…", "x", "|", "｜"),
		strings.NewReplacer("*", "t:", "…", "！", "|", "|｜", "t", "T", "f", "F"),
		strings.NewReplacer("*", "", "|", strings.Repeat("|", MaxSize)),
	}
	for _, x := range []*index{tagIndex, headIndex} {
		for _, written := range slices.Concat(x.byFirstByte[:]...) {
			for _, spelling := range spellings {
				whole := spelling.Replace(written.pattern)
				for size := 1; size <= len(whole); size++ {
					text := whole[:size]
					lead := leadOf(text)
					for _, e := range x.byFirstByte[text[0]] {
						m := matcher[string]{text: text}
						counts := m.takePattern(e.pattern) || m.sawEnd
						tried := lead.mayMatch(e) && slices.Contains(x.candidates(text[0], lead), e)
						if counts && !tried {
							t.Fatalf("%q is not tried on %q", e.pattern, text)
						}
					}
				}
			}
		}
	}
}
