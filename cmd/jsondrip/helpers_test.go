package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const (
	recipe    = "../../examples/recordings/recipe.sse"
	recipeCut = "../../examples/recordings/recipe-cut.sse"
)

// An ending is all that a run leaves behind.
type ending struct {
	Status         int
	Stdout, Stderr string
}

// jsondrip runs the command. Arguments are separated by spaces.
func jsondrip(t *testing.T, args, stdin string) ending {
	t.Helper()
	var stdout, stderr strings.Builder
	status := run(t.Context(), strings.Fields(args), strings.NewReader(stdin), &stdout, &stderr)
	return ending{status, firstDelta.ReplaceAllString(stdout.String(), ""), stderr.String()}
}

// firstDelta matches the one member of a result that differs from run to run.
var firstDelta = regexp.MustCompile(`,"first_delta_ms":(\d+)`)

// A runCase expects exactly its standard output, and on standard error each of its
// phrases, or nothing if it has none.
type runCase struct {
	name, args, stdin string
	status            int
	stdout            string
	stderr            []string
}

func runCases(t *testing.T, cases []runCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got := jsondrip(t, c.args, c.stdin)
			want := ending{Status: c.status, Stdout: c.stdout}
			for _, phrase := range c.stderr {
				want.Stderr = got.Stderr
				if strings.Count(got.Stderr, phrase) != 1 {
					t.Errorf("standard error should have %q once:\n%s", phrase, got.Stderr)
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func golden(t *testing.T, name string, e ending) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	got := fmt.Sprintf("%s-- standard error --\n%s-- exit status %d --\n", e.Stdout, e.Stderr, e.Status)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got; -update rewrites it):\n%s", path, diff)
	}
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func lines(each ...string) string { return strings.Join(each, "\n") + "\n" }

func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string cannot fail.
	return string(quoted)
}

// These make the events of an OpenAI Chat response.

func chunk(choice int, members string) string {
	return fmt.Sprintf(`data: {"object":"chat.completion.chunk","choices":[{"index":%d,%s}]}`+"\n\n", choice, members)
}

func say(choice int, text string) string {
	return chunk(choice, `"delta":{"content":`+quote(text)+`}`)
}

func call(index int, name, arguments string) string {
	return chunk(0, fmt.Sprintf(`"delta":{"tool_calls":[{"index":%d,"id":"call_%[1]d","function":{"name":%s,"arguments":%s}}]}`,
		index, quote(name), quote(arguments)))
}

func finish(choice int, reason string) string {
	return chunk(choice, `"delta":{},"finish_reason":`+quote(reason))
}
