package schema_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
)

func quote(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

func TestPatterns(t *testing.T) {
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
		for where, text := range map[string]string{
			"pattern":           `{"propertyNames": {"pattern": ` + quote(test.pattern) + `}}`,
			"patternProperties": `{"patternProperties": {` + quote(test.pattern) + `: {"type": "null"}}, "additionalProperties": false}`,
			"dynamic":           `{"items": {"$dynamicRef": "#"}, "propertyNames": {"pattern": ` + quote(test.pattern) + `}}`,
		} {
			s := compile(t, text)
			for key, want := range map[string]bool{test.match: true, test.other: false} {
				if got, err := read(s, "{"+quote(key)+": null}", 3); got.Outcome != verdict(want) {
					t.Errorf("%s as %s, on %q: got %v", test.pattern, where, key, err)
				}
			}
		}
	}
}

func TestPatternsAreShownAsWritten(t *testing.T) {
	const text = `{"properties":{"pattern":{"pattern":"(?=a)"},"b":{"const":{"pattern":"(?=a)"}}},"patternProperties":{"^(?=c/)":{"minimum":1}}}`
	s := compile(t, text)
	got, _ := read(s, `{"b": {"pattern": "(?=a)"}, "pattern": "b"}`, 1)
	if want := `/pattern: must match the pattern (?=a), which "b" does not`; strings.Join(got.Problems, "; ") != want {
		t.Errorf("got %v, want %s", got.Problems, want)
	}
	if prompt, err := s.Instructions(schema.Prompt{}); !strings.Contains(prompt, text) {
		t.Errorf("got %s, %v", prompt, err)
	}
}

func TestBacktrackingIsBounded(t *testing.T) {
	t.Parallel() // It waits for the limit.
	s := compile(t, `{"items": {"not": {"pattern": "^(?=(a|aa?)+\\1b)"}}}`)
	_, err := read(s, array(1000, func() string { return quote(strings.Repeat("a", 80)) }), 512)
	if limit, ok := errors.AsType[*partial.LimitError](err); !ok || !strings.Contains(limit.Error(), "time in seconds for the pattern") {
		t.Errorf("got %v", err)
	}
}
