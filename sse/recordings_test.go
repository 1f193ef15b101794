package sse_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
	"github.com/jsondrip/jsondrip/stream"
)

// In testdata, local-* were recorded from real servers and made-* were written for
// the case. The .want.json beside each is model-labelled.
type labels struct {
	Format, Outcome, Error   string
	Text, Reasoning, Refusal string
	Calls                    []labelledCall `json:"tool_calls"`
}

type labelledCall struct{ ID, Name, Arguments, Outcome string }

func eachRecording(t *testing.T, test func(t *testing.T, body []byte, want labels)) {
	files, _ := filepath.Glob("testdata/*/*")
	if len(files) == 0 {
		t.Fatal("no recordings")
	}
	for _, file := range files {
		if strings.HasSuffix(file, ".want.json") {
			continue
		}
		t.Run(filepath.Base(file), func(t *testing.T) {
			var want labels
			if err := json.Unmarshal(readFile(t, strings.TrimSuffix(file, filepath.Ext(file))+".want.json"), &want); err != nil {
				t.Fatal(err)
			}
			test(t, readFile(t, file), want)
		})
	}
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRecordings(t *testing.T) {
	eachRecording(t, func(t *testing.T, body []byte, want labels) {
		for _, source := range []*sse.Source{sse.FromReader(bytes.NewReader(body)), sse.FromReader(iotest.OneByteReader(bytes.NewReader(body)))} {
			result := wiretest.Wait(source)
			got := labels{Format: source.Format(), Outcome: result.Outcome.String(), Error: fmt.Sprint(result.Err)}
			if strings.Contains(got.Error, want.Error) {
				got.Error = want.Error
			}
			for _, p := range result.Parts {
				if p.Kind == stream.ToolPart {
					got.Calls = append(got.Calls, labelledCall{p.ID, p.Name, p.Raw(), partial.OutcomeOf(p.Err()).String()})
				} else {
					*[]*string{&got.Text, &got.Reasoning, &got.Refusal}[p.Kind] = p.Raw()
				}
			}
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		}
	})
}

// ending matches a whole payload that finishes a response or fails it.
var ending = regexp.MustCompile(`(?m)("(finish|stop)_reason": ?"\w|"done": ?true|"response\.completed"|"error": ?["{]|\[DONE).*[}\]]$`)

func TestCutRecordingIsTruncated(t *testing.T) {
	eachRecording(t, func(t *testing.T, body []byte, _ labels) {
		if end := ending.FindIndex(body); end != nil {
			body = body[:end[1]-1]
		}
		random := rand.New(rand.NewPCG(1, 2))
		for n := range len(body) + 1 {
			if n < len(body) && body[n] != '\n' && random.IntN(len(body)) >= 100 {
				continue
			}
			if result := wiretest.Wait(sse.FromReader(bytes.NewReader(body[:n]))); result.Outcome != partial.Truncated {
				t.Fatalf("cut after %d bytes: %v (%v)", n, result.Outcome, result.Err)
			}
		}
	})
}

// The finish table in the docs is the reference, so it must be the code's.
func TestFinishTable(t *testing.T) {
	rows := regexp.MustCompile(`(?m)^\| (complete|invalid|paused|length|filtered|refused|failed) \|[^|]*\|(.*)`).FindAllSubmatch(readFile(t, "../docs/providers.md"), -1)
	if len(rows) != 7 {
		t.Fatalf("the table has %d classes", len(rows))
	}
	for _, row := range rows {
		for _, word := range regexp.MustCompile("`(\\w+)`").FindAllSubmatch(row[2], -1) {
			if got := sse.Finish(string(word[1])); got.Class.String() != string(row[1]) || got.Reason != string(word[1]) {
				t.Errorf("%s is %+v, but the docs say %s", word[1], got, row[1])
			}
		}
	}
}
