package validator_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
)

const ticket = `{"type": "object", "required": ["title", "priority", "count"], "additionalProperties": false, "properties": {
	"title": {"type": "string"}, "priority": {"enum": ["low", "high"]}, "team": {"enum": ["web", "ops"]},
	"count": {"type": "integer"}, "tags": {"type": "array", "items": {"type": "string", "maxLength": 3}},
	"shape": ` + schematest.Shapes + `}}`

func TestEveryProblemAtOnce(t *testing.T) {
	const urgent = `/priority: must be "low" or "high", not "u…"`
	mend := []schema.Option{schema.Coerce()}
	for _, test := range []struct {
		name, text string
		want       []string
		opts       []schema.Option
	}{
		{name: "three slips", text: `{"priority": "urgent", "team": "sales", "count": 1}`,
			want: []string{urgent, `/team: must be "web" or "ops", not "sales"`, "/title: is required, but missing"}},
		{name: "inside a bad value and after it", text: `{"title": {"a": [1]}, "priority": "low", "count": 1.5}`,
			want: []string{"/title: must be a string, not an object", "/count: must be an integer, not 1.5"}},
		{name: "the branch that was meant", text: `{"priority": "urgent", "title": "", "count": 1, "shape": {"side": "2", "kind": "square"}}`,
			want: []string{urgent, "/shape/side: must be a number, not a string"}},
		{name: "what coercion mends is no problem", opts: mend, text: `{"priority": "urgent", "title": 7, "count": "2", "team": null, "tags": "long"}`,
			want: []string{urgent, "/tags/0: must have at most 3 characters"}},
		{name: "the first is inside a list of one", opts: mend, text: `{"tags": "long", "priority": "LOW", "title": ""}`,
			want: []string{"/tags/0: must have at most 3 characters", "/count: is required, but missing"}},
		{name: "a number past the limit ends the search", text: `{"priority": "urgent", "count": 1e999999999}`, want: []string{urgent}},
		{name: "so does a repeated key", text: `{"priority": "urgent", "count": 1, "count": 2}`, want: []string{urgent}},
	} {
		s := schematest.Compile(t, ticket, test.opts...)
		for _, size := range []int{1, 7, len(test.text)} {
			got, _ := schematest.Read(s, test.text, size)
			if diff := cmp.Diff(test.want, got.Problems); diff != "" {
				t.Errorf("%s, %d bytes at a time (-want +got):\n%s", test.name, size, diff)
			}
		}
	}
}

func TestProblemsAreBounded(t *testing.T) {
	got, _ := schematest.Read(schematest.Compile(t, `{"items": {"maximum": 5}}`), schematest.Array(5000, func() string { return "6" }), 512)
	if len(got.Problems) != 100 || got.Problems[99] != "/99: must be at most 5, not 6" {
		t.Errorf("got %d problems: %v", len(got.Problems), got.Problems)
	}
}

func TestARuleSaysNothingOfTheValue(t *testing.T) {
	for _, test := range []struct{ schema, text, want string }{
		{`{"maximum":5}`, `6`, "must be at most 5"},
		{`{"enum":["yes, not no"]}`, `"maybe"`, `must be "yes, not no"`},
		{`{"pattern":"a, which b"}`, `"c"`, "must match the pattern a, which b"},
		{`{"minItems":2}`, `[1]`, "must have at least 2 items"},
		{`{"required":["a"]}`, `{}`, "is required, but missing"},
		{`{"anyOf":[{"maximum":1},{"minimum":9}]}`, `5`, "fits none of the alternatives: either must be at most 1; or must be at least 9"},
	} {
		_, err := partial.Parse[partial.Value](test.text, partial.Strict(), partial.Validate(schematest.Compile(t, test.schema)))
		invalid, ok := errors.AsType[*partial.InvalidError](err)
		if !ok || invalid.Problems[0].Rule != test.want {
			t.Errorf("%s under %s: got %#v, want the rule %q", test.text, test.schema, err, test.want)
		}
	}
}
