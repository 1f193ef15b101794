package policy_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/internal/policy"
)

// actions makes the rules of each action for one path. A replacement is the string "***".
var actions = map[string]func(path string) (policy.Rules, error){
	"hide": func(path string) (policy.Rules, error) { return policy.Hide([]string{path}) },
	"hold": func(path string) (policy.Rules, error) { return policy.Hold([]string{path}) },
	"replace": func(path string) (policy.Rules, error) {
		return policy.Replace(path, func(context.Context, partial.Value) (string, error) { return "***", nil })
	},
}

// filtered gives a filter a text in pieces of some size. It returns the page's document,
// and then the outcome of the filter's error if there is one.
func filtered(t *testing.T, rules policy.Rules, text string, size int) string {
	t.Helper()
	filter := policy.NewFilter(rules, func(convert policy.Converter, v partial.Value) (partial.Value, error) {
		return convert(t.Context(), v)
	})
	defer filter.Release()
	parser := partial.NewParser(partial.Strict())
	var shown partial.Value
	for piece := range slices.Chunk([]byte(text), size) {
		_, err := parser.Write(piece)
		if err != nil {
			t.Fatal(err)
		}
		shown, err = filter.Extend(&partial.Document{}, parser.Snapshot())
		if err != nil {
			return fmt.Sprint(shown, partial.OutcomeOf(err))
		}
	}
	return shown.String()
}

func TestAllActionsMatchAlike(t *testing.T) {
	// The text of a row ends inside the string "x", which the path must name. Hide and Hold
	// then show the same. Once the rest has come, Replace has put "***" there.
	for name, test := range map[string]struct{ path, text, rest, open, replaced string }{
		"as written":           {"/b/*/c", `{"b":[{"d":1,"c":"x`, `"}]}`, `{"b":[{"d":1}]}`, `{"b":[{"d":1,"c":"***"}]}`},
		"in another case":      {"/cost", `{"Cost":"x`, `"}`, `{}`, `{"Cost":"***"}`},
		"by index":             {"/1", `["a","x`, `"]`, `["a"]`, `["a","***"]`},
		"by an escaped key":    {"/a~1b/~2", `{"a/b":{"k":1,"*":"x`, `"}}`, `{"a/b":{"k":1}}`, `{"a/b":{"k":1,"*":"***"}}`},
		"in a map":             {"/*", `{"k":"x`, `"}`, `{}`, `{"k":"***"}`},
		"in an added list":     {"/a/c", `[{"a":[[{"c":"x`, `"}]]}]`, `[{"a":[[{}]]}]`, `[{"a":[[{"c":"***"}]]}]`},
		"in a list left out":   {"/b/*/c", `{"b":{"d":"tea","c":"x`, `"}}`, `{"b":{"d":"tea"}}`, `{"b":{"d":"tea","c":"***"}}`},
		"in two left out":      {"/*/*/c", `{"c":"x`, `"}`, `{}`, `{"c":"***"}`},
		"in a first, left out": {"/b/0/c", `{"b":{"c":"x`, `"}}`, `{"b":{}}`, `{"b":{"c":"***"}}`},
	} {
		for action, newRules := range actions {
			rules, err := newRules(test.path)
			if err != nil {
				t.Fatal(err)
			}
			whole := test.text + test.rest
			want := []string{test.open, map[string]string{"hide": test.open, "hold": whole, "replace": test.replaced}[action]}
			for _, size := range []int{1, len(whole)} {
				got := []string{filtered(t, rules, test.text, size), filtered(t, rules, whole, size)}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("%s %s, in pieces of %d (-want +got):\n%s", action, name, size, diff)
				}
			}
		}
	}
}

func TestWhereAPathGoesOn(t *testing.T) {
	for name, test := range map[string]struct{ path, text, hidden, held string }{
		"a list in a string":          {"/b/*/c", `{"b":"[{\"c\":1}]","d":"c"}`, `{"d":"c"}`, `{"d":"c"}`},
		"words for an object":         {"/a/c", `{"a":"c is 1"}`, `{}`, `{"a":"c is 1"}`},
		"strings that a star matches": {"/*/c", `{"a":"tea","b":"{\"c\":1}"}`, `{"a":"tea"}`, `{"a":"tea"}`},
		"a number for a list":         {"/a/*", `{"a":1,"b":2}`, `{"b":2}`, `{"a":1,"b":2}`},
		"null for a list":             {"/a/*", `{"a":null}`, `{"a":null}`, `{"a":null}`},
		"a number for an object":      {"/a/c", `{"a":1}`, `{"a":1}`, `{"a":1}`},
	} {
		hide, _ := actions["hide"](test.path)
		hold, _ := actions["hold"](test.path)
		got := []string{filtered(t, hide, test.text, 1), filtered(t, hold, test.text, 1)}
		if diff := cmp.Diff([]string{test.hidden, test.held}, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
