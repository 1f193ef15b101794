package eval_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jsondrip/jsondrip/internal/eval"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
)

// read returns the report on one file, and what could not be read.
func read(name, content string, opts ...stream.Option) (eval.Report, []string) {
	var problems []string
	skipped := func(err error) { problems = append(problems, err.Error()) }
	e := eval.Evaluator{Stream: opts}
	if err := e.Read(name, strings.NewReader(content), eval.Auto, skipped); err != nil {
		skipped(err)
	}
	return e.Report(), problems
}

func response(message, reason string) string {
	return `{"object":"chat.completion","choices":[{"index":0,"message":` + message + `,"finish_reason":"` + reason + `"}]}` + "\n"
}

func TestClasses(t *testing.T) {
	type classes = map[eval.Class]int
	whole := response(`{"content":"{}"}`, "stop")
	for _, c := range []struct {
		name, content string
		want          classes
	}{
		{"plain.txt", " {\"text\": \"hi\"}\r\n", classes{eval.Valid: 1}},
		{"several.txt", "{}\n{}", classes{eval.Valid: 1}},
		{"fenced.txt", "```json\n{}\n```", classes{eval.Extracted: 1}},
		{"prose-after.txt", "{}\nEnjoy!", classes{eval.Extracted: 1}},
		{"reasoning.txt", "<think>hm</think>\n{}", classes{eval.Extracted: 1}},
		{"repaired-draft.txt", "{a: 1}</think>{}", classes{eval.Extracted: 1}},
		{"repaired.txt", "Sure: {a: 1}", classes{eval.Repaired: 1}},
		{"cut.txt", `{"a":`, classes{"truncated": 1}},
		{"malformed.txt", `{"a":,}`, classes{"malformed": 1}},
		{"empty.txt", "", classes{"no_json": 1}},

		{"whole.json", whole, classes{eval.Valid: 1}},
		{"body.txt", "data: " + response(`{"content":"{}"}`, "length") + "\n", classes{"truncated": 1}},
		{"refusal.json", response(`{"refusal":"No."}`, "stop"), classes{"refused": 1}},
		{"error.json", `{"error":{"message":"Overloaded"}}`, classes{"failed": 1}},
		{
			"call.json", response(`{"content":"Checking.","tool_calls":[{"id":"c","function":{"name":"f","arguments":"{}"}}]}`, "tool_calls"),
			classes{eval.Valid: 1},
		},
		{
			"streamed.ndjson", `{"model":"m","response":"{","done":false}` + "\n" + `{"model":"m","response":"}","done":true,"done_reason":"stop"}`,
			classes{eval.Valid: 1},
		},
		{"quiz.jsonl", `{"choices":[{"index":0,"text":"a"}],"text":"{}"}`, classes{eval.Valid: 1}},
		{"array.jsonl", ` [{"text":"{}"},` + "\n" + `{"text":"{"}]`, classes{eval.Valid: 1, "truncated": 1}},
		{"labelled.json", `[{"text":"{}","expected":{}}, {"text":"no"}]`, classes{eval.Valid: 1, "no_json": 1}},
		{"labelled.txt", `{"text":"{}","expected":{}}` + "\n" + `{"text":"no"}`, classes{eval.Valid: 1, "no_json": 1}},
		{"answer.json", `[{"text":"hi"},{"text":"bye"}]`, classes{eval.Valid: 1}},
		{"reasons.jsonl", `{"text":"{}","finish_reason":"length"}`, classes{"truncated": 1}},
		{"log.jsonl", whole + response(`{"content":"{"}`, "length") + whole, classes{eval.Valid: 2, "truncated": 1}},
		{
			"records.JSONL", `{"text":"{}"}` + "\r\n\r\n" + `{"text":"{}","finish":"max_tokens"}` + "\n" + `{"response":` + strings.TrimSpace(whole) + "}",
			classes{eval.Valid: 2, "truncated": 1},
		},
	} {
		report, problems := read(c.name, c.content)
		got := classes{}
		for _, share := range report.Classes {
			if share.Outputs > 0 {
				got[share.Class] = share.Outputs
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" || problems != nil {
			t.Errorf("%s: %v (-want +got):\n%s", c.name, problems, diff)
		}
	}
}

func TestLikeCausesCountTogether(t *testing.T) {
	s, err := schema.Compile([]byte(`{"properties": {"n": {"items": {"type": "number", "maximum": 5}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	report, _ := read("f.jsonl", strings.Join([]string{
		`{"id":"a","text":"{\"n\":[1,],\"m\":[2,]}"}`, `{"text":"{\"n\":[1,]}"}`, `{"text":"{\"n\":[1,]}"}`,
		`{"id":7,"text":"{\"n\":[6]}"}`, `{"text":"{\"n\":[1,70]}"}`,
		`{"text":"{\"n\":[1"}`, `{"text":"{\"a\":yes}"}`, `{"text":"{\"b\":no}"}`,
	}, "\n"), partial.Validate(s))
	want := []eval.Cause{
		{Class: eval.Repaired, Cause: "trailing_comma", Outputs: 3, Example: "f.jsonl:1 (a)"},
		{Class: "invalid", Cause: "/n/*: must be at most 5", Outputs: 2, Example: "f.jsonl:4 (7)"},
		{Class: "malformed", Cause: "expected a value, found a word", Outputs: 2, Example: "f.jsonl:7"},
		{Class: "truncated", Cause: "cut by the end of the text", Outputs: 1, Example: "f.jsonl:6"},
	}
	if diff := cmp.Diff(want, report.Causes); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFields(t *testing.T) {
	for _, c := range []struct {
		text, expects string
		exact         int
		want          []eval.Field
	}{
		{`{"b":1.50,"a":[]}`, `"expected":{"a":[],"b":15e-1}`, 1, []eval.Field{{Path: "/a", Right: 1}, {Path: "/b", Right: 1}}},
		{`{"a":1}`, `"expected":"{\"a\":1}"`, 1, []eval.Field{{Path: "/a", Right: 1}}},
		{`{"a":9007199254740993}`, `"expected":{"a":9007199254740992}`, 0, []eval.Field{{Path: "/a", Wrong: 1}}},
		{`{"a":1e999999999999}`, `"expected":{"a":2e999999999999}`, 0, []eval.Field{{Path: "/a", Wrong: 1}}},
		{`{"a":"1"}`, `"expected":{"a":1}`, 0, []eval.Field{{Path: "/a", Wrong: 1}}},
		{`{"0":1}`, `"expected":[1]`, 0, []eval.Field{{Path: "/*", Wrong: 1}}},
		{`{"a":[1,5,3]}`, `"expected":{"a":[1,2]}`, 0, []eval.Field{{Path: "/a/*", Right: 1, Wrong: 1, Extra: 1}}},
		{`{"a":1,"b`, `"expected":{"a":1}`, 0, []eval.Field{{Path: "/a", Missing: 1}}},
		{`{"a":1}{"a":2}`, `"want":{"docs":[{"a":1},{"a":2}]}`, 1, []eval.Field{{Path: "/a", Right: 2}}},
		{`{"a":1}`, `"want":{"docs":[]}`, 0, []eval.Field{{Path: "/a", Extra: 1}}},
		{`{"a":1}</think>{"a":2}`, `"expected":{"a":2}`, 1, []eval.Field{{Path: "/a", Right: 1}}},
	} {
		report, _ := read("f.jsonl", fmt.Sprintf(`{"text":%q,%s}`, c.text, c.expects))
		want := &eval.Accuracy{Outputs: 1, Exact: c.exact, Fields: c.want}
		if diff := cmp.Diff(want, report.Expected, cmpopts.IgnoreFields(eval.Field{}, "Accuracy")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.text, diff)
		}
	}
}

func TestBadLinesLoseNoOthers(t *testing.T) {
	for line, phrase := range map[string]string{
		`{"text": oops}`:                  "not JSON at column 10",
		`{"text": "a"`:                    "not one whole JSON object",
		`{"output": "{}"}`:                `needs "text"`,
		`{"text":"{}","want":{"docs":1}}`: "must be an array",
		`{"response":"Sure! {}"}`:         "not a provider's response",
	} {
		report, problems := read("f.jsonl", `{"text":"{}"}`+"\n"+line+"\n"+`{"text":"{}"}`)
		if report.Outputs != 2 || len(problems) != 1 || !strings.HasPrefix(problems[0], "f.jsonl:2: ") || !strings.Contains(problems[0], phrase) {
			t.Errorf("%s: %d outputs, and %q", line, report.Outputs, problems)
		}
	}
}

func TestUnreadFileIsNotTheModelsFault(t *testing.T) {
	broken := errors.New("bad disk")
	for _, kind := range []eval.Kind{eval.Auto, eval.Text, eval.Response, eval.Lines} {
		var e eval.Evaluator
		err := e.Read("f", io.MultiReader(strings.NewReader(`{"a`), iotest.ErrReader(broken)), kind, func(error) {})
		if !errors.Is(err, broken) || e.Report().Outputs != 0 {
			t.Errorf("%s: %v, and %d outputs", kind, err, e.Report().Outputs)
		}
	}
}
