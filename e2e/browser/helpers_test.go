package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func missing(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(what)
	}
	t.Skip(what)
}

func program(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name+" is not on PATH")
	}
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func check[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error("(-want +got)\n" + diff)
	}
}

// node runs a script, and returns what it prints.
func node(t *testing.T, args ...string) []byte {
	t.Helper()
	if _, err := os.Stat("node_modules"); err != nil {
		missing(t, `the npm packages are missing: run "npm ci" in e2e/browser`)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, program(t, "node"), args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s%s", err, out, &stderr)
	}
	return out
}

// browse runs a scenario of browse.js in Chromium for each case, and returns what it saw.
func browse[Seen any](t *testing.T, scenario, url string, cases ...string) (seen map[string]Seen) {
	t.Helper()
	out := node(t, append([]string{"browse.js", program(t, "chromium"), scenario, url}, cases...)...)
	must(t, json.Unmarshal(out, &seen))
	return seen
}
