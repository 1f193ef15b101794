package pattern_test

import (
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/schema/internal/pattern"
)

func TestMatch(t *testing.T) {
	// Each pattern must match its first text, and not its second.
	for _, test := range []struct{ pattern, match, other string }{
		{`^[\u4e00-\u9fa5]+$`, "苏州", "Suzhou"},
		{`^\u{1F338}\ud83c\udf38$`, "🌸🌸", "🌸"},
		{`^\s$`, "\u3000", "a"},
		{`^[\s-x]+$`, "\u00a0-x", "a"},
		{`^[^\S\n]$`, "\u2028", "\n"},
		{`^.$`, "🌸", "\r"},
		{`^[^]$`, "\n", ""},
		{`^a[]?$`, "a", "a]"},
		{`^[.[]\cJ[\b]\，$`, "[\n\b，", "a\n\b，"},
		{`^\p{Script=Han}\p{Letter}$`, "春a", "a春"},
		{`^\d\w$`, "1a", "１a"},
		{`^a$`, "a", "a\n"},

		// These need backtracking.
		{`^(?!^[-+.]*$)[+-]?0*\d*\.?\d*$`, "-1.50", "-."},
		{`^(?=.*\d)(?<!x)\w{2,}$`, "a1", "a1\n"},
		{`^(?<q>['"]).*\k<q>$`, `'a'`, `'a"`},
		{`^a{1001}$`, strings.Repeat("a", 1001), "a"},
		{`^(?!0)\d\-[\u4e00-\u9fa5]$`, "1-春", "0-春"},
		{`^(?!春)\p{Han}$`, "秋", "秋\n"},

		// These are valid only without ECMAScript's flag u.
		{`^[a-\d]+$`, "a-1", "b"},
		{`^(?=.)[\w-[]+$`, "a-[", "]"},
		{`^(?=.)\-?a\b`, "aé", "ab"},
		{`^\e$`, "e", "\x1b"},

		// These are Go's or Python's.
		{`(?is)^a.\p{Han}[[:digit:]]\z`, "A\n春1", "A\n春]"},
		{`\A(?P<n>a)\Z`, "a", "aZ"},
	} {
		p, err := pattern.Compile(test.pattern)
		if err != nil {
			t.Errorf("%s: %v", test.pattern, err)
			continue
		}
		for text, want := range map[string]bool{test.match: true, test.other: false} {
			if got, err := p.Match([]byte(text), &pattern.Budget{}); got != want || err != nil {
				t.Errorf("%s on %q: got %v, %v", test.pattern, text, got, err)
			}
		}
	}
}
