package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/stream/streamtest"
)

func TestServeRefusesBadFlags(t *testing.T) {
	const serve = "serve --upstream http://localhost --listen 127.0.0.1:0 "
	var cases []runCase
	for args, phrase := range map[string]string{
		"serve":                       "--upstream needs a base URL",
		"serve http://localhost":      "give the provider's URL with --upstream",
		serve + "--attempts 0":        "--attempts must be at least 1",
		serve + "--extra-rate NaN":    "--extra-rate must be from 0",
		serve + "--timeout 0":         "--timeout must be positive",
		serve + "--sample 10":         "--sample needs --record",
		serve + "--constrain gemini":  "want as-is, ",
		serve + "--strict --latex":    "cannot be used with --strict",
		serve + "--registry nowhere":  "--registry needs a folder",
		serve + "--record no/such.js": "no such file",
	} {
		cases = append(cases, runCase{name: args, args: args, status: exitUsage, stderr: []string{phrase}})
	}
	runCases(t, cases)
}

func TestServeListensOnLoopbackByDefault(t *testing.T) {
	c, err := parseArgs([]string{"serve", "--upstream", "http://localhost"})
	if err != nil || c.serve.listen != "127.0.0.1:4100" {
		t.Errorf("it listens at %q, with the error %v", c.serve.listen, err)
	}
}

// startServe runs the command until the test ends, and returns its base URL.
func startServe(t *testing.T, args ...string) string {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	notes, stderr := io.Pipe()
	status := make(chan int)
	go func() {
		ended := run(ctx, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...), nil, io.Discard, stderr)
		stderr.Close()
		status <- ended
	}()
	first, _ := bufio.NewReader(notes).ReadString('\n') // Without a URL in it, the first request fails.
	go func() { _, _ = io.Copy(io.Discard, notes) }()
	t.Cleanup(func() {
		stop()
		if got := <-status; got != exitComplete {
			t.Errorf("the exit status is %d", got)
		}
	})
	return strings.TrimSpace(first[strings.LastIndexByte(first, ' ')+1:])
}

func TestEvalReadsWhatServeRecords(t *testing.T) {
	good, bad := streamtest.Response{Text: `{"n": 1}`}, streamtest.Response{Text: `{"n": "one"}`}
	upstream := streamtest.NewServer(t,
		bad, good, // The repair model mends the first answer.
		streamtest.Response{Text: `{"n`, Ending: streamtest.Length()}, good,
		streamtest.Response{Ending: streamtest.Status(401, "no key")},
		streamtest.Response{Refusal: "No."},
		streamtest.Response{Text: "{n: 1}"}, good)
	records := filepath.Join(t.TempDir(), "records.jsonl")
	url := startServe(t, "--upstream", upstream.URL, "--record", records, "--sample", "1", "--repair-model", "small")

	for _, version := range []string{"old", "old", "old", "old", "new", "new"} {
		request, _ := http.NewRequest(http.MethodPost, url+"/chat/completions", strings.NewReader(`{"model":"big","messages":[{"role":"user","content":"Count."}],
			"response_format":{"type":"json_schema","json_schema":{"name":"count","schema":{"properties":{"n":{"type":"integer"}}}}}}`))
		request.Header.Set("Jsondrip-Prompt", version)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
	}

	var report struct {
		Groups []struct {
			Value   string
			Classes []struct {
				Class   string
				Outputs int
			}
		}
	}
	evaluated := jsondrip(t, "eval --json --by prompt "+records, "")
	if err := json.Unmarshal([]byte(evaluated.Stdout), &report); err != nil {
		t.Fatalf("%v: %+v", err, evaluated)
	}
	got := map[string]int{}
	for _, group := range report.Groups {
		for _, class := range group.Classes {
			if class.Outputs > 0 {
				got[group.Value+" "+class.Class] = class.Outputs
			}
		}
	}
	want := map[string]int{"old invalid": 1, "old truncated": 1, "old valid": 1, "old refused": 1, "new repaired": 1, "new valid": 1}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if info, err := os.Stat(records); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the records are not private: %v, %v", info, err)
	}
}
