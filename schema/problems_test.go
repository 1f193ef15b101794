package schema_test

import (
	"errors"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
)

const ticket = `{"type": "object", "required": ["title", "priority", "count"], "additionalProperties": false, "properties": {
	"title": {"type": "string"}, "priority": {"enum": ["low", "high"]}, "team": {"enum": ["web", "ops"]},
	"count": {"type": "integer"}, "tags": {"type": "array", "items": {"type": "string", "maxLength": 3}},
	"shape": ` + shapes + `}}`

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
		s := compile(t, ticket, test.opts...)
		for _, size := range []int{1, 7, len(test.text)} {
			got, _ := read(s, test.text, size)
			if diff := cmp.Diff(test.want, got.Problems); diff != "" {
				t.Errorf("%s, %d bytes at a time (-want +got):\n%s", test.name, size, diff)
			}
		}
	}
}

func TestTheRestOfABadDocumentIsNeverShown(t *testing.T) {
	p := partial.NewParser(partial.Validate(compile(t, ticket)))
	cursor := p.Cursor()
	_, _ = p.WriteString(`{"title": "a", "count": "x`)
	early := p.Err()
	_, _ = p.WriteString(`", team: 'unseen'}`)
	for event, ok := cursor.Next(); ok; event, ok = cursor.Next() {
		if strings.Contains(event.Value.String(), "unseen") || event.Kind == partial.Repaired {
			t.Errorf("an event of kind %v shows %v", event.Kind, event.Value)
		}
	}
	if err := p.Close(); !errors.Is(err, early) || len(problems(early)) != 3 || p.Snapshot().String() != `{"title":"a"}` {
		t.Errorf("got %v and the snapshot %v; the early error is now %v", err, p.Snapshot(), early)
	}
}

func TestFailFastStopsAtTheFirstProblem(t *testing.T) {
	_, err := stream.Decode[partial.Value](open(t, compile(t, ticket), `{"count": "x", "team": "sales"}`, stream.FailFast()))
	if want := []string{"/count: must be an integer, not a string"}; !cmp.Equal(problems(err), want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestProblemsAreBounded(t *testing.T) {
	got, _ := read(compile(t, `{"items": {"maximum": 5}}`), array(5000, func() string { return "6" }), 512)
	if len(got.Problems) != 100 || got.Problems[99] != "/99: must be at most 5, not 6" {
		t.Errorf("got %d problems: %v", len(got.Problems), got.Problems)
	}
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// The evaluator's stacks are new here, so the deep documents pay for growing them.
func TestCheckingTakesLittleMemory(t *testing.T) {
	for _, l := range loads(256 << 10) {
		s := compile(t, l.schema)
		alone, checked := allocated(func() { parse(t, nil, l.doc, 4096) }), allocated(func() { parse(t, s, l.doc, 4096) })
		t.Logf("%s: %.1f times the parse", l.name, float64(checked)/float64(alone))
		if checked > 6*alone {
			t.Errorf("%s: allocated %d bytes, and %d without the schema", l.name, checked, alone)
		}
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
		_, err := partial.Parse[partial.Value](test.text, partial.Strict(), partial.Validate(compile(t, test.schema)))
		invalid, ok := errors.AsType[*partial.InvalidError](err)
		if !ok || invalid.Problems[0].Rule != test.want {
			t.Errorf("%s under %s: got %#v, want the rule %q", test.text, test.schema, err, test.want)
		}
	}
}

func TestWhatACheckerHoldsCountsTowardMaxMemory(t *testing.T) {
	n := 0
	numbers := array(20_000, func() string { n++; return strconv.Itoa(n) })
	objects := "[" + array(5000, func() string { return `{"a":1}` }) + "]"
	for _, test := range []struct {
		name, schema, text string
		opts               []stream.Option
		want               partial.Outcome
	}{
		{name: "nothing is kept", schema: `{"items": {"minimum": 0}}`, text: numbers, want: partial.Complete},
		{name: "the table of uniqueItems", schema: `{"uniqueItems": true}`, text: numbers, want: partial.Failed},
		{name: "one large item", schema: `{"uniqueItems": true}`, text: objects, want: partial.Failed},
		{name: "tables that have closed", schema: `{"items": {"uniqueItems": true}}`, text: array(2000, func() string { return "[1,2,3,4,5,6,7,8,9]" }), want: partial.Complete},
		{name: "tokens held back", schema: `{"properties": {"a": false}}`, text: `{"a":` + numbers + `}`, opts: []stream.Option{partial.AllowDuplicateKeys()}, want: partial.Failed},
	} {
		result := open(t, compile(t, test.schema), test.text, append(test.opts, stream.MaxMemory(800<<10))...).Wait()
		if result.Outcome != test.want {
			t.Errorf("%s: got %v, want %v", test.name, result.Err, test.want)
		}
	}
}
