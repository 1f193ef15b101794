package stream_test

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// A report is an input of a kind that public bug reports describe, and its right result.
// The reports are model-written and model-labelled.
type report struct {
	ID        string
	Command   []string // of jsondrip: parse for text or stream for a body, and flags
	Input     string
	Schema    json.RawMessage
	Tools     []struct{ Function declaredTool }
	MayRefuse bool `json:"may_refuse"` // a clear error is right too
	Want      reading
}

type declaredTool struct {
	Name       string
	Parameters json.RawMessage
}

type reading struct {
	Outcome string // "error" stands for any but complete
	Error   string // some of the message
	Docs    []any
	Calls   []safeCall
}

type safeCall struct {
	Name      string
	Arguments any
}

func TestReportsAtEverySplit(t *testing.T) {
	files, err := filepath.Glob("testdata/reports/*.jsonl")
	if err != nil || len(files) == 0 {
		t.Fatalf("no reports: %v", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			r := decodeJSON[report](t, line)
			t.Run(filepath.Base(file)+"/"+r.ID, func(t *testing.T) {
				opts := r.options(t)
				r.check(t, "a byte at a time", iotest.OneByteReader(strings.NewReader(r.Input)), opts)
				for at := 0; at < len(r.Input) && !t.Failed(); at++ {
					r.check(t, "split after "+r.Input[:at], io.MultiReader(strings.NewReader(r.Input[:at]), strings.NewReader(r.Input[at:])), opts)
				}
			})
		}
	}
}

func (r report) options(t *testing.T) []stream.Option {
	opts := []stream.Option{stream.Keep()}
	var schemaOpts []schema.Option
	for flags := r.Command[1:]; len(flags) > 0; flags = flags[1:] {
		switch flags[0] {
		case "--latex":
			opts = append(opts, partial.LaTeX())
		case "--text-calls":
			opts = append(opts, stream.TextCalls())
		case "--coerce":
			schemaOpts = append(schemaOpts, schema.Coerce())
		case "--prefix":
			flags = flags[1:]
			opts = append(opts, partial.Prefix(flags[0]))
		default:
			t.Fatalf("unknown flag %s", flags[0])
		}
	}
	if r.Schema != nil {
		compiled, err := schema.Compile(r.Schema, schemaOpts...)
		if err != nil {
			t.Fatal(err)
		}
		opts = append(opts, partial.Validate(compiled))
	}
	for _, tool := range r.Tools {
		opts = append(opts, declare(tool.Function.Name, string(tool.Function.Parameters)), stream.OnlyTools())
	}
	return opts
}

func (r report) check(t *testing.T, how string, input io.Reader, opts []stream.Option) {
	t.Helper()
	var source stream.Source
	if r.Command[0] == "stream" {
		source = sse.FromReader(input)
	} else {
		source = stream.FromText(input)
	}
	result := stream.New(source, opts...).Wait()

	got := reading{Outcome: result.Outcome.String()}
	for _, p := range result.Parts {
		switch {
		case p.Kind == stream.TextPart:
			for _, doc := range p.Documents() {
				got.Docs = append(got.Docs, decodeJSON[any](t, []byte(doc.Value.String())))
			}
		case p.Kind == stream.ToolPart && p.CheckSafe() == nil:
			call := safeCall{Name: p.Name}
			if docs := p.Documents(); len(docs) > 0 {
				call.Arguments = decodeJSON[any](t, []byte(docs[0].Value.String()))
			}
			got.Calls = append(got.Calls, call)
		}
	}
	if result.Err != nil {
		if r.MayRefuse && got.Docs == nil && got.Calls == nil {
			return
		}
		if r.Want.Outcome == "error" {
			got.Outcome = "error"
		}
		got.Error = result.Err.Error()
		if strings.Contains(got.Error, r.Want.Error) {
			got.Error = r.Want.Error
		}
	}
	if r.Want.Outcome == "" { // The report is only about which calls are safe.
		got = reading{Calls: got.Calls}
	}
	if !equalReadings(r.Want, got) {
		t.Errorf("%s (-want +got):\n%s", how, cmp.Diff(r.Want, got, cmpopts.EquateEmpty()))
	}
}

// equalReadings is much quicker than cmp, which matters at every split.
func equalReadings(a, b reading) bool {
	return a.Outcome == b.Outcome && a.Error == b.Error &&
		slices.EqualFunc(a.Docs, b.Docs, reflect.DeepEqual) &&
		slices.EqualFunc(a.Calls, b.Calls, func(x, y safeCall) bool { return reflect.DeepEqual(x, y) })
}

func decodeJSON[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}
