package schema_test

import (
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
)

func TestMain(m *testing.M) {
	proptest.Seed()
	os.Exit(m.Run())
}

func TestInstructions(t *testing.T) {
	s := schematest.Compile(t, `{"required": ["a"], "description": "two\nlines"}`, schema.ErrorReply[schematest.Unable]())
	other := schematest.Compile(t, `{"type": "array", "items": {"$dynamicRef": "#"}}`)
	const line = "\n" + `{"required":["a"],"description":"two\nlines"}` + "\n"
	for _, test := range []struct {
		prompt schema.Prompt
		want   []string // in this order
	}{
		{schema.Prompt{}, []string{"one JSON document", line, "If you cannot answer", `"required":["error"]`}},
		{schema.Prompt{Many: true}, []string{"series of JSON documents", line}},
		{schema.Prompt{Then: []*schema.Schema{other}, Examples: []string{`{"a": 1}`}}, []string{"2 JSON documents", line, "Document 2", "$dynamicRef", `{"a":1}`}},
		{schema.Prompt{Examples: []string{"{\n\"a\": 1}", `{"error": "x"}`}}, []string{"Each of these lines", "\n{\"a\":1}\n{\"error\":\"x\"}"}},
		{schema.Prompt{Examples: []string{`{"a": 1}`, `{}`}}, []string{"example 2: invalid JSON in /a"}},
		{schema.Prompt{Examples: []string{`{a: 1}`}}, []string{"example 1: malformed"}},
		{schema.Prompt{Many: true, Pairs: []schema.Pair{{Input: "两个\n\"a\"", Output: `{"a": 1} {"a": 2}`}}},
			[]string{`For the input "两个\n\"a\"", the answer is:` + "\n{\"a\":1}\n{\"a\":2}"}},
		{schema.Prompt{Pairs: []schema.Pair{{Output: `{"a": 1} {"a": 2}`}}}, []string{"pair 1: the text holds more than one"}},
		{schema.Prompt{Pairs: []schema.Pair{{Output: `{}`}}}, []string{"pair 1: invalid JSON in /a"}},
		{schema.Prompt{Many: true, Then: []*schema.Schema{other}}, []string{"not both"}},
	} {
		got, err := s.Instructions(test.prompt)
		if err != nil {
			got = err.Error()
		}
		rest, found := got, false
		for _, want := range test.want {
			_, rest, found = strings.Cut(rest, want)
			if !found {
				t.Errorf("no %q in its place in:\n%s", want, got)
				break
			}
		}
	}
}

func TestTheSchemaInAPromptMeansTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, text, valid := schematest.Draw(t)
		s := schematest.Compile(t, text)
		for _, api := range []schema.API{schema.OpenAIChat, schema.Anthropic, schema.Gemini, schema.VLLM} {
			if _, err := s.Request(api); err != nil && !strings.Contains(err.Error(), "cannot express") {
				t.Fatalf("%s for %s: %v", text, api, err)
			}
		}
		prompt, err := s.Instructions(schema.Prompt{})
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		line := strings.Split(prompt, "\n")[3]
		sent := schematest.Compile(t, line)
		for range schematest.DocumentsPerSchema {
			if doc := g.Document(3, false); (sent.Check(schematest.Value(t, doc)) == nil) != valid(doc) {
				t.Fatalf("%s and %s disagree on %s", text, line, doc)
			}
		}
	})
}
