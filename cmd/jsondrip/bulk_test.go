package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
)

func TestBulk(t *testing.T) {
	const good = `{"id":"a","out":"{}"}`
	goodLine := func(line int) string {
		return fmt.Sprintf(`{"id":"a","place":"-:%d","outcome":"complete","docs":[{}]}`, line)
	}
	runCases(t, []runCase{
		{name: "field", args: "parse --field out", stdin: lines(good, "", good), stdout: lines(goodLine(1), goodLine(3))},
		{
			name: "pointer and id", args: "parse --field /a/0 --id-field n", stdin: `{"n":7,"id":"x","a":["{b: 1}"]}`,
			stdout: lines(`{"id":7,"place":"-:1","outcome":"complete","docs":[{"b":1}],"repairs":["bare_key"]}`),
		},
		{
			name: "finish reason beside the field", args: "parse --field /c/0/m/t", stdin: `{"c":[{"m":{"t":"{}"},"finish_reason":"length"}]}`,
			status: 3, stderr: []string{"1 of 1 output not complete"},
			stdout: lines(`{"id":"-:1","place":"-:1","outcome":"truncated","error":"output cut by the token limit outside any document, after 2 bytes","docs":[{}]}`),
		},
		{
			name: "draft", args: "parse --field out", stdin: `{"id":"a","out":"{a: 1}</think>{}"}`, stdout: lines(goodLine(1)),
		},
		{
			name: "repairs after a document, and in a bad one", args: "parse --field out --finish length", stdin: `{"id":"a","out":"{}}\n{a: 1"}`,
			status: 3, stderr: []string{"1 of 1"},
			stdout: lines(`{"id":"a","place":"-:1","outcome":"truncated","error":"output cut by the token limit inside /a, after 9 bytes","docs":[{}],"partial":{},"repairs":["extra_closer"]}`),
		},
		{
			name: "cut line", args: "parse --field out", stdin: lines(`{"id":"b","out":"{`, good), status: 2, stderr: []string{"-:1: ", "1 input could not be read"},
			stdout: lines(`{"id":"b","place":"-:1","outcome":"unreadable","error":"-:1: the line is not one whole JSON object: output cut by the end of the text inside /out, after 18 bytes"}`, goodLine(2)),
		},
		{
			name: "cut indented record", args: "parse --field out", stdin: "{\n  \"id\": 12\n{\n  \"id\": \"a\", \"out\": \"{}\"\n}", status: 2, stderr: []string{"-:1: "},
			stdout: lines(`{"id":"-:1","place":"-:1","outcome":"unreadable","error":"-:1: the line is not one whole JSON object: output cut by the end of the text inside /id, after 12 bytes"}`, goodLine(3)),
		},
		{
			name: "no such field", args: "parse --field o", stdin: good, status: 2, stderr: []string{"nothing at /o"},
			stdout: lines(`{"id":"a","place":"-:1","outcome":"unreadable","error":"-:1: the record has nothing at /o; it has the keys id, out"}`),
		},
		{
			name: "field in later records only", args: "parse --field out", stdin: lines(`{"id":"a"}`, good), status: 2, stderr: []string{"-:1: ", "1 input could not"},
			stdout: lines(`{"id":"a","place":"-:1","outcome":"unreadable","error":"-:1: the record has nothing at /out; it has the keys id"}`, goodLine(2)),
		},
		{
			name: "fail fast", args: "parse --field out --fail-fast --schema testdata/ticket.json", stdin: lines(good, good), status: 1, stderr: []string{"1 of 1"},
			stdout: lines(`{"id":"a","place":"-:1","outcome":"invalid","error":"invalid JSON in /team: is required, but missing","docs":[]}`),
		},
		{name: "nothing", args: "parse --field out", status: 2, stderr: []string{"no outputs"}},
	})
}

func TestBulkKeepsTheOrder(t *testing.T) {
	folder := t.TempDir()
	var want strings.Builder
	n := 0
	for file, records := range []int{3, 5000, 1, 40, 3000} {
		name := filepath.Join(folder, fmt.Sprint(file, ".jsonl"))
		var content strings.Builder
		for line := range records {
			n++
			fmt.Fprintf(&content, `{"id":%d,"text":"{\"n\":%[1]d}"}`+"\n", n)
			fmt.Fprintf(&want, `{"id":%d,"place":%s,"outcome":"complete","docs":[{"n":%[1]d}]}`+"\n", n, quote(fmt.Sprint(name, ":", line+1)))
		}
		if err := os.WriteFile(name, []byte(content.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(ending{Stdout: want.String()}, jsondrip(t, "parse "+folder, "")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestBulkPrintsEachRecordBeforeItWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := start(t.Context(), t, "parse --field out")
		for n := 1; n <= 3; n++ {
			s.send(t, lines(`{"out":"{}"}`))
			if got := strings.Count(s.stdout.String(), "\n"); got != n {
				t.Errorf("after %d records, printed %q", n, s.stdout.String())
			}
		}
	})
}

func TestRegistry(t *testing.T) {
	const parse = "parse --registry testdata/schemas "
	runCases(t, []runCase{
		{name: "version", args: parse + "--schema ticket/v1", stdin: `{"team":"x"}`, stdout: lines(`{"team":"x"}`)},
		{name: "latest", args: parse + "--schema ticket", stdin: `{"team":"x"}`, status: 1, stderr: []string{"queue"}},
		{name: "migrate", args: parse + "--schema ticket/v1 --migrate latest", stdin: `{team: "billing"}`, stdout: lines(`{"queue":"billing"}`)},
		{
			name: "failed step", args: parse + "--schema ticket/v1 --migrate ticket/v2", stdin: lines(`{"team":"legal"}`, `{"team":"support"}`),
			status: 1, stdout: lines(`{"queue":"support"}`), stderr: []string{"from ticket/v1 to ticket/v2"},
		},
		{
			name: "in bulk", args: parse + "--schema ticket/v1 --migrate v2 --field t", stdin: `{"id":1,"t":"{\"team\":\"billing\"}"}`,
			stdout: lines(`{"id":1,"place":"-:1","outcome":"complete","docs":[{"queue":"billing"}]}`),
		},
		{name: "no step", args: parse + "--schema ticket/v2 --migrate v1", status: 2, stderr: []string{"no migration"}},
		{name: "no such version", args: parse + "--schema ticket/v1 --migrate v9", status: 2, stderr: []string{"no such schema"}},
		{name: "no such name", args: parse + "--schema recipe", status: 2, stderr: []string{"no such schema"}},
		{name: "no name", args: parse, status: 2, stderr: []string{"[ticket/v1 ticket/v2]"}},
		{name: "no folder", args: "parse --registry nowhere --schema a", status: 2, stderr: []string{"needs a folder"}},
		{name: "pieces", args: parse + "--schema ticket/v1 --migrate v2 -o patch", status: 2, stderr: []string{"whole documents"}},
	})
}
