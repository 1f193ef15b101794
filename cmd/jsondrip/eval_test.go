package main

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/console"
)

func TestEvalStatus(t *testing.T) {
	half := lines(`{"text":"{}"}`, `{"text":"no"}`)
	for _, c := range []struct {
		args, stdin    string
		status         int
		stdout, stderr string
	}{
		{"--min-success 0.5", half, 0, "1 of 2 outputs complete (50.0%)", ""},
		{"--min-success 0.51", half, 1, "1 of 2", "below --min-success 0.51"},
		{"", half + "{oops}\n", 2, "1 of 2", "-:3: the line is not JSON"},
		{"nowhere.txt", half, 2, "1 of 2", "leaves out 1 input"},
		{"", "", 2, "", "no outputs"},
		{"", "\x1f\x8b\x08", 2, "", "gzip -dc"},
		{"", `["{}", "{"]`, 0, "1 of 2", ""},
		{"--input auto", "", 2, "", "no outputs"},
		{"", strings.Repeat(`{"text":"{}"}`+"\n", 2500) + half, 0, "2501 of 2502 outputs complete (99.9%)", ""},
	} {
		got := jsondrip(t, "eval --input lines - "+c.args, c.stdin)
		if got.Status != c.status || !strings.HasPrefix(got.Stdout, c.stdout) || !strings.Contains(got.Stderr, c.stderr) {
			t.Errorf("eval %s: got %+v", c.args, got)
		}
	}
}

func TestAccuracyGate(t *testing.T) {
	labelled := lines(`{"text":"{\"a\":1,\"b\":1}","expected":{"a":1,"b":1}}`, `{"text":"{\"a\":1,\"b\":2}","expected":{"a":1,"b":1}}`)
	labels := writeFile(t, "labels.jsonl", lines(`{"id":7,"expected":{"a":1}}`, `{"id":8,"expected":{}}`))
	twice := writeFile(t, "twice.jsonl", lines(`{"id":7,"expected":{}}`, `{"id":7,"expected":{}}`))
	for _, c := range []struct {
		args, stdin string
		status      int
		stderr      string
	}{
		{"--min-accuracy 0.75", labelled, 0, ""},
		{"--min-accuracy 0.76", labelled, 1, "all values is 75.0%"},
		{"--min-accuracy a=1 --min-accuracy /b=0.5", labelled, 0, ""},
		{"--min-accuracy a=1 --min-accuracy /b=0.6", labelled, 1, "/b is 50.0%"},
		{"--min-accuracy /c=0.5", labelled, 2, "does not have"},
		{"--min-accuracy 0.5", `{"text":"{}"}`, 2, "needs expected values"},
		{"--expected " + labels, strings.Repeat(lines(`{"id":7,"text":"{}"}`), 2), 0, "only 1 of the 2 ids"},
		{"--min-accuracy 1 --expected " + labels, `{"id":7,"text":"{\"a\":1}"}`, 1, "only 1 of the 2 ids"},
		{"--min-accuracy 1 --expected " + labels, lines(`{"id":7,"text":"{\"a\":1}"}`, `{"id":8,"text":"{}"}`), 0, ""},
		{"--min-accuracy 1 --expected " + labels, `{"id":"7","text":"{\"a\":2}"}`, 1, "is 0.0%"},
		{"--expected " + labels, `{"id":9,"text":"{}"}`, 2, "no output has an id"},
		{"--expected " + twice, `{"id":7,"text":"{}"}`, 2, `twice.jsonl:2: the id "7" is repeated`},
	} {
		got := jsondrip(t, "eval - "+c.args, c.stdin)
		if got.Status != c.status || !strings.Contains(got.Stderr, c.stderr) || c.stderr == "" && got.Stderr != "" {
			t.Errorf("eval %s: status %d, and %q", c.args, got.Status, got.Stderr)
		}
	}
}

func TestEvalKeepsManyDocumentsInLittleMemory(t *testing.T) {
	text := strings.Repeat(`{"id":12345,"tags":["a","b"]}`+"\n", 50_000)
	if got := jsondrip(t, "eval --max-memory 4MiB -", text); !strings.HasPrefix(got.Stdout, "1 of 1 output complete") {
		t.Errorf("under the limit: %+v", got)
	}
	if got := jsondrip(t, "eval --max-memory 1MiB -", text); !strings.Contains(got.Stdout, "--max-memory raises it") {
		t.Errorf("over the limit: %+v", got)
	}
}

func TestEvalLongRun(t *testing.T) {
	for name, want := range map[string]string{
		"pipe":     "jsondrip: 2 outputs so far\n",
		"terminal": console.EraseDown + "2 outputs so far" + console.EraseDown,
	} {
		t.Run(name, func(t *testing.T) {
			if name == "terminal" {
				useTerminal(t, 80, 24)
			}
			synctest.Test(t, func(t *testing.T) {
				ctx, interrupt := context.WithCancel(t.Context())
				s := start(ctx, t, "eval --input lines -")
				for range 2 {
					s.send(t, `{"text":"{}"}`+"\n")
					time.Sleep(console.ProgressInterval)
				}
				interrupt()
				want += "jsondrip: context canceled: the report has only the first 2 outputs\n"
				if status := <-s.status; status != 1 || s.stderr.String() != want || !strings.HasPrefix(s.stdout.String(), "2 of 2") {
					t.Errorf("status %d, printed %q and %q", status, s.stdout.String(), s.stderr.String())
				}
			})
		})
	}
}

func TestGateDoesNotPassOnAGuess(t *testing.T) {
	const table, guess, passes = "this is a table", "does not pass on a guess", ""
	csv := lines(`id,output`, `1,"{""a"":1}"`, `2,Sorry`)
	for _, c := range []struct {
		name, content, flags, refusal string
	}{
		{"runs.csv", csv, "", table},
		{"runs.CSV", lines("id,output", "1,Sorry"), "", table},
		{"runs.txt", csv, "", table},
		{"runs.txt", lines("id\toutput", "1\t{\"a\":1}", "2\tSorry"), "", table},
		{"runs.txt", lines("May", "", "id;output", `1;"Sure: {""a"":1}"`), "", table},
		{"runs.txt", lines("output", `"{""a"":1}"`, "Sorry"), "", table},
		{"runs.txt", lines(`12:00 {"a":1}`, `12:01 {"a":2}`, "12:02 Sorry"), "", guess},
		{"runs.json", `[{"id":1,"output":"Sorry"},{"id":2,"output":"No"}]`, "", guess},
		{"runs.yaml", lines(`- output: {"a": 1}`, "- output: Sorry"), "", guess},
		{"answer.txt", lines("Sure, here it is", `{"a": 1, "b": 2}`), "", passes},
		{"answer.md", lines("One, two", "```", "{", "\t\"a\": {\"b\": 1}", "}", "```"), "", passes},
		{"answer.json", `{"a":1}`, "--input text", passes},
		{"answer.json", `{"a":1}`, "testdata/outputs/fenced.txt", passes},
		{"answer.out", `{"a":1}`, "testdata/outputs/fenced.txt", guess},
	} {
		got := jsondrip(t, "eval --min-success 0.95 "+writeFile(t, c.name, c.content)+" "+c.flags, "")
		if (got.Status == exitComplete) != (c.refusal == passes) || !strings.Contains(got.Stderr, c.refusal) {
			t.Errorf("%s with %q: status %d, and %q", c.name, c.content, got.Status, got.Stderr)
		}
	}
}

func TestNullReplyCountsByItsFinishReason(t *testing.T) {
	for _, c := range []struct{ flags, record, want string }{
		{"", `{"text":null,"finish_reason":"content_filter"}`, "filtered"},
		{"--input lines", `{"response":null,"finish_reason":"content_filter"}`, "filtered"},
		{"--field /c/0/m/content", `{"c":[{"m":{"content":null},"finish_reason":"length"}]}`, "truncated"},
		{"--field reply", `{"reply":null,"finish_reason":"stop"}`, "no_json"},
		{"--field reply", `{"reply":null}`, "unreadable"},
	} {
		got := jsondrip(t, "eval --list - "+c.flags, c.record)
		if !strings.Contains(got.Stdout, `"outcome":"`+c.want+`"`) {
			t.Errorf("%s: got %+v, want %s", c.record, got, c.want)
		}
	}
}

func TestMistypedFieldStopsEarly(t *testing.T) {
	got := jsondrip(t, "eval --field /reply/txet -", strings.Repeat(lines(`{"reply":{"role":"x","text":"{}"}}`), 40_000))
	want := ending{Status: exitUsage, Stderr: "jsondrip: stopped after 100 records with no output: " +
		"-:1: the record has nothing at /reply/txet; /reply has the keys role, text\n"}
	if got != want {
		t.Errorf("got %+v", got)
	}
}

func TestRecordsAfterAnOverlongLineAreRead(t *testing.T) {
	const good = `{"text":"{}"}`
	got := jsondrip(t, "eval --input lines -", lines(good, quote(strings.Repeat("x", 65<<20)), good))
	if got.Status != exitUsage || !strings.HasPrefix(got.Stdout, "2 of 2") || !strings.Contains(got.Stderr, "-:2: size of a line") {
		t.Errorf("got %+v", got)
	}
}
