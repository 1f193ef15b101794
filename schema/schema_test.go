package schema_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
)

func TestRootsFollowTheSchema(t *testing.T) {
	const text = "As [1] says:\n42\n"
	for schemaText, want := range map[string]string{
		`{"type": "integer"}`: "42",
		`{"enum": [42]}`:      "42",
		`{"type": "array"}`:   "[1]",
		`{"type": "object"}`:  "no_json",
		`{}`:                  "no_json",
		`{"$ref": "#/$defs/a", "$defs": {"a": {"anyOf": [{"type": "array"}, {"type": "object"}]}}}`: "[1]",
	} {
		v, err := partial.Parse[partial.Value](text, partial.Validate(schematest.Compile(t, schemaText)))
		got := v.String()
		if err != nil {
			got = partial.OutcomeOf(err).String()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", schemaText, got, want)
		}
	}
}

func TestCheck(t *testing.T) {
	s := schematest.Compile(t, `{"items": {"type": "integer", "maximum": 5}}`)
	if got := schematest.Problems(s.Check(schematest.Value(t, schematest.Array(500, func() string { return "6" })))); len(got) != 100 || got[99] != "/99: must be at most 5, not 6" {
		t.Errorf("got %d problems: %v", len(got), got)
	}
	if _, ok := errors.AsType[*partial.LimitError](s.Check(schematest.Value(t, `[1e999999999]`))); !ok {
		t.Error("a huge exponent passed no limit")
	}
	if err := s.Check(partial.Value{}); !errors.Is(err, partial.ErrMissing) {
		t.Errorf("an absent value gave %v", err)
	}
	if got, err := json.Marshal(s); string(got) != `{"items":{"type":"integer","maximum":5}}` {
		t.Errorf("the schema is %s, %v", got, err)
	}
}

func TestConcurrentUse(t *testing.T) {
	for _, ref := range []string{`"$ref": "#"`, `"$dynamicRef": "#n"`} {
		s := schematest.Compile(t, `{"$dynamicAnchor": "n", "type": "array", "items": {`+ref+`}}`)
		var group sync.WaitGroup
		for i := range 8 {
			group.Go(func() {
				for range 20 {
					if got, err := schematest.Read(s, []string{`[[[]], [[]]]`, `[[[]], [[1]]]`}[i%2], 3); got.Outcome != schematest.Verdict(i%2 == 0) {
						t.Errorf("%s: got %v", ref, err)
					}
				}
			})
		}
		group.Wait()
	}
}

// The file is what testdata/make_pydantic.py prints under pydantic 2.13.
func TestSchemasFromPydantic(t *testing.T) {
	data, err := os.ReadFile("testdata/pydantic.jsonl")
	if err != nil || len(data) == 0 {
		t.Fatalf("got %d bytes, %v", len(data), err)
	}
	for line := range strings.Lines(string(data)) {
		test := schematest.Value(t, line)
		name, s := test.Member("name").Text(), schematest.Compile(t, test.Member("schema").String())
		for _, list := range []string{"valid", "invalid"} {
			for _, doc := range test.Member(list).Elements() {
				if got, err := schematest.Read(s, doc.String(), 3); got.Outcome != schematest.Verdict(list == "valid") {
					t.Errorf("%s: the %s %v gave %v", name, list, doc, err)
				}
			}
		}
		for api, path := range schematest.SchemaIn {
			if api == schema.Anthropic && name == "Section" {
				if _, err := s.Request(api); !strings.HasSuffix(fmt.Sprint(err), "Section, recursion") {
					t.Errorf("%s for %s: got %v", name, api, err)
				}
				continue
			}
			sent := schematest.Request(t, s, api).Get(path)
			if err := schematest.Compile(t, sent.String()).Check(test.Get("/valid/0")); err != nil || sent.Member("type").Text() != "object" {
				t.Errorf("%s for %s is %v: %v", name, api, sent, err)
			}
		}
	}
}
