package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/eval"
)

// reportOn returns eval's report on one file, or on standard input for the name -,
// and its messages.
func reportOn(t *testing.T, name, content, flags string) (report eval.Report, stderr string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	got := jsondrip(t, "eval --json "+name+" "+flags, content)
	if got.Stdout != "" {
		if err := json.Unmarshal([]byte(got.Stdout), &report); err != nil {
			t.Fatal(err)
		}
	}
	return report, got.Stderr
}

type classes = map[eval.Class]int

func classesOf(report eval.Report) classes {
	got := classes{}
	for _, share := range report.Classes {
		if share.Outputs > 0 {
			got[share.Class] = share.Outputs
		}
	}
	return got
}

func response(message, reason string) string {
	return `{"object":"chat.completion","choices":[{"index":0,"message":` + message + `,"finish_reason":"` + reason + `"}]}` + "\n"
}

func TestClasses(t *testing.T) {
	whole := response(`{"content":"{}"}`, "stop")
	for _, c := range []struct {
		name, content string
		want          classes
	}{
		{"plain.txt", " {\"words\": \"hi\"}\r\n", classes{eval.Valid: 1}},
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
		{"large-body.json", response(`{"content":"{\"a\":\"`+strings.Repeat("x", 400_000)+`"}`, "length"), classes{"truncated": 1}},
		{"cut-body.json", whole[:60], classes{"truncated": 1}},
		{"failed.json", `{"object":"response","status":"failed","output":[],"error":{"code":"server_error","message":"Oops"}}`, classes{"failed": 1}},
		{"own-error.json", `{"error":"none","answer":4}`, classes{eval.Valid: 1}},
		{"own-message.json", `{"message":"Saved","code":201}`, classes{eval.Valid: 1}},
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
		{"answer.json", `[{"say":"hi"},{"say":"bye"}]`, classes{eval.Valid: 1}},
		{"reasons.jsonl", `{"text":"{}","finish_reason":"length"}`, classes{"truncated": 1}},
		{"log.jsonl", whole + response(`{"content":"{"}`, "length") + whole, classes{eval.Valid: 2, "truncated": 1}},
		{
			"records.JSONL", `{"text":"{}"}` + "\r\n\r\n" + `{"text":"{}","finish":"max_tokens"}` + "\n" + `{"response":` + strings.TrimSpace(whole) + "}",
			classes{eval.Valid: 2, "truncated": 1},
		},
	} {
		report, problems := reportOn(t, c.name, c.content, "")
		if diff := cmp.Diff(c.want, classesOf(report)); diff != "" || problems != "" {
			t.Errorf("%s: %v (-want +got):\n%s", c.name, problems, diff)
		}
	}
}

func TestLikeCausesCountTogether(t *testing.T) {
	schema := writeFile(t, "schema.json", `{"properties": {"n": {"items": {"type": "number", "maximum": 5}}}}`)
	report, _ := reportOn(t, "f.jsonl", strings.Join([]string{
		`{"id":"a","text":"{\"n\":[1,],\"m\":[2,]}"}`, `{"text":"{\"n\":[1,]}"}`, `{"text":"{\"n\":[1,]}"}`,
		`{"id":7,"text":"{\"n\":[6]}"}`, `{"text":"{\"n\":[1,70]}"}`,
		`{"text":"{\"n\":[1"}`, `{"text":"{\"a\":yes}"}`, `{"text":"{\"b\":no}"}`,
	}, "\n"), "--schema "+schema)
	want := []eval.Cause{
		{Class: eval.Repaired, Cause: "trailing_comma", Outputs: 3, Example: "f.jsonl:1 (a)"},
		{Class: "invalid", Cause: "/n/*: must be at most 5", Outputs: 2, Example: "f.jsonl:4 (7)"},
		{Class: "malformed", Cause: "unexpected_word", Outputs: 2, Example: "f.jsonl:7"},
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
		report, _ := reportOn(t, "f.jsonl", fmt.Sprintf(`{"text":%q,%s}`, c.text, c.expects), "")
		want := &eval.Accuracy{Outputs: 1, Exact: c.exact, Fields: c.want}
		if diff := cmp.Diff(want, report.Expected, cmpopts.IgnoreTypes(0.0)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.text, diff)
		}
	}
}

func TestBadLinesLoseNoOthers(t *testing.T) {
	for line, phrase := range map[string]string{
		`{"text": oops}`:                         "not JSON at column 10",
		`{"text": "a"`:                           "not one whole JSON object",
		`{"text":"{}"}` + "\r" + `{"text":"{}"}`: "LF or CRLF",
		`{"output": "{}"}`:                       `needs "text"`,
		`{"text":"{}","want":{"docs":1}}`:        "must be an array",
		`{"response":"Sure! {}"}`:                "not a provider's response",
	} {
		report, problems := reportOn(t, "f.jsonl", lines(`{"text":"{}"}`, line, `{"text":"{}"}`), "")
		if report.Outputs != 2 || !strings.HasPrefix(problems, "jsondrip: f.jsonl:2: ") || !strings.Contains(problems, phrase) {
			t.Errorf("%s: %d outputs, and %q", line, report.Outputs, problems)
		}
	}
}

func TestUnreadFileIsNotTheModelsFault(t *testing.T) {
	for _, kind := range []string{"auto", "text", "response", "lines"} {
		var stdout, stderr strings.Builder
		stdin := io.MultiReader(strings.NewReader(`{"a`), iotest.ErrReader(errors.New("bad disk")))
		status := run(t.Context(), []string{"eval", "--input", kind, "-"}, stdin, &stdout, &stderr)
		if status != 2 || stdout.Len() > 0 || !strings.Contains(stderr.String(), "bad disk") {
			t.Errorf("%s: status %d, printed %q and %q", kind, status, stdout.String(), stderr.String())
		}
	}
}

func TestRecordsCountTheSameWhateverTheName(t *testing.T) {
	good, cut := `{"text":"{\"a\":1}"}`, `{"id":2,"text":"{\"a\":"}`
	whole := response(`{"content":"{}"}`, "stop")
	short := response(`{"content":"{"}`, "length")
	want := classes{eval.Valid: 2, "truncated": 1}
	for shape, content := range map[string]string{
		"lines":             lines(good, cut, good),
		"indented by jq":    strings.NewReplacer(`{"text"`, "{\n  \"text\"", `{"id"`, "{\n  \"id\"", `"}`, "\"\n}").Replace(lines(good, cut, good)),
		"cut first line":    lines(`{"id":1,"te`, good, cut, good),
		"array":             "[" + good + ",\n" + cut + "," + good + "]",
		"long first record": lines(`{"prompt":"`+strings.Repeat("x", 100_000)+`",`+good[1:], cut, good),
		"the texts alone":   lines(quote("{}"), quote(`{"a":`), quote("{}")),
		"responses":         whole + short + whole,
		"array of them":     "[" + whole + "," + short + "," + whole + "]",
		"wrapped responses": lines(`{"response":`+quote(whole)+"}", `{"response":`+quote(short)+"}", `{"response":`+quote(whole)+"}"),
	} {
		for _, name := range []string{"-", "runs.jsonl", "runs.log", "runs.txt"} {
			report, problems := reportOn(t, name, content, "")
			if diff := cmp.Diff(want, classesOf(report)); diff != "" || (problems != "") != (shape == "cut first line") {
				t.Errorf("%s in %s: %s(-want +got):\n%s", shape, name, problems, diff)
			}
		}
	}
}

func TestUnclearKindIsNotGuessed(t *testing.T) {
	for _, content := range []string{
		`{"text":"I cannot."}`,
		`{"text":"[1] says to use {\"a\":1}.","lang":"en"}`,
		`[{"text":"hi"},{"text":"bye"}]`,
		lines(`{"output":"{}"}`, `{"output":"{"}`),
		lines("Run of 3 May", `{"text":"{}"}`, `{"text":"{"}`),
		lines(`10:15 INFO {"text":"{\"a\":1}"}`, `10:16 INFO {"text":"{\"a\":"}`),
		`{"results": [{"text": "{\"a\":1}"}, {"text": "{\n  \"a\":"}]}`,
		`["{\"a\":1}", "{\"a\":"]`,
	} {
		for _, name := range []string{"-", "runs.log"} {
			report, problems := reportOn(t, name, content, "")
			if report.Outputs != 0 || !strings.Contains(problems, "--input lines or --input text") {
				t.Errorf("%q in %s: %d outputs, and %q", content, name, report.Outputs, problems)
			}
		}
		if report, _ := reportOn(t, "answer.txt", content, "--input text"); report.Outputs != 1 {
			t.Errorf("%q as text: %d outputs", content, report.Outputs)
		}
	}
}

func TestGroupsCountRecordedVerdictsAndSamples(t *testing.T) {
	records := lines(
		`{"prompt":"v1","text":"{\"n\":9}","verdict":{"outcome":"invalid","causes":["/n: must be at most 5"]}}`,
		`{"prompt":"v1","text":"{\"n\":1}","verdict":{"outcome":"complete"},"stands_for":3}`,
		`{"prompt":"v2","text":"{n: 1}","verdict":"good","stands_for":10}`,
		`{"text":"{"}`,
	)
	anything := writeFile(t, "schema.json", `{}`)
	for flags, want := range map[string]map[string]classes{
		"":                     {"": {"truncated": 1}, "v1": {eval.Valid: 3, "invalid": 1}, "v2": {eval.Repaired: 10}},
		"--schema " + anything: {"": {"truncated": 1}, "v1": {eval.Valid: 4}, "v2": {eval.Repaired: 10}},
	} {
		report, _ := reportOn(t, "f.jsonl", records, "--by prompt "+flags)
		got := map[string]classes{}
		for _, group := range report.Groups {
			got[group.Value] = classesOf(group.Report)
		}
		if diff := cmp.Diff(want, got); diff != "" || report.Outputs != 15 {
			t.Errorf("%q: %d outputs (-want +got):\n%s", flags, report.Outputs, diff)
		}
	}
	for flags, phrase := range map[string]string{
		"--by prompt --min-success 0.8": "the group v1 is 75.0% complete",
		"--by promt":                    "no record has a value at /promt",
	} {
		if _, problems := reportOn(t, "f.jsonl", records, flags); !strings.Contains(problems, phrase) {
			t.Errorf("%s: got %q", flags, problems)
		}
	}
}
