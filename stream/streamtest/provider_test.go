package streamtest_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/bedrock"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

var formats = sse.Formats()

func post(t *testing.T, url, body string) stream.Source {
	t.Helper()
	resp, err := http.Post(url, "application/json", strings.NewReader(body)) //nolint:bodyclose // The source closes it.
	if err != nil {
		t.Fatal(err)
	}
	return sse.Read(resp, bedrock.Frames())
}

// sources returns a response by both of its ways.
func sources(t *testing.T, r streamtest.Response) map[string]stream.Source {
	t.Helper()
	return map[string]stream.Source{"source": r.Source(), "server": post(t, streamtest.NewServer(t, r).URL, "{}")}
}

func partsOf(result *stream.Result) []string {
	var parts []string
	for _, p := range result.Parts {
		parts = append(parts, fmt.Sprintf("%v %s %s %s", p.Kind, p.ID, p.Name, p.Raw()))
	}
	return parts
}

func TestEndings(t *testing.T) {
	tests := []struct {
		ending  streamtest.Ending
		outcome partial.Outcome
		message string
	}{
		{streamtest.Stop(), partial.Complete, ""},
		{streamtest.Length(), partial.Truncated, "the token limit"},
		{streamtest.Finish("bored"), partial.Failed, "bored"},
		{streamtest.Error(`100% "full"`), partial.Failed, `100% "full"`},
		{streamtest.Status(http.StatusTooManyRequests, "slow down"), partial.Failed, "slow down"},
		{streamtest.Drop(), partial.Truncated, "unexpected EOF"},
	}
	for _, format := range formats {
		for _, test := range tests {
			response := streamtest.Response{
				Format: format, Reasoning: "想一想", Text: "100%d:\n{\"a\": \"\\\"\"}", Ending: test.ending,
				Calls: []streamtest.Call{{Name: "read", Arguments: `{"path":"<a%s>"}`}, {Name: "list", Arguments: `{}`}},
			}
			want := []string{"reasoning   想一想", "text   " + response.Text, `tool call_1 read {"path":"<a%s>"}`, "tool call_2 list {}"}
			if test.message == "slow down" {
				want = nil
			}
			for way, source := range sources(t, response) {
				result := stream.New(source, stream.Keep()).Wait()
				if result.Outcome != test.outcome || !strings.Contains(fmt.Sprint(result.Err), test.message) {
					t.Errorf("%v %s with %v: %v (%v), want %v with %q", format, way, test.ending, result.Outcome, result.Err, test.outcome, test.message)
				}
				if diff := cmp.Diff(want, partsOf(result)); diff != "" {
					t.Errorf("%v %s with %v (-want +got):\n%s", format, way, test.ending, diff)
				}
			}
		}
	}
}

func TestWhatAFormatCannotCarry(t *testing.T) {
	both, textOnly := []string{"refusal   No.", `tool call_1 f {"a`}, []string{"text   No."}
	wants := map[string][]string{
		"openai-chat": both, "openai-responses": both, "anthropic": {textOnly[0], both[1]}, "gemini": textOnly, "ollama": textOnly,
		"bedrock": {textOnly[0], both[1]}, "dashscope": {textOnly[0], both[1]}, "gemini-interactions": {textOnly[0], both[1]},
	}
	for _, format := range formats {
		want := wants[format.String()]
		response := streamtest.Response{Format: format, Refusal: "No.", Calls: []streamtest.Call{{Name: "f", Arguments: `{"a`}}}
		if diff := cmp.Diff(want, partsOf(stream.New(response.Source(), stream.Keep()).Wait())); diff != "" {
			t.Errorf("%v (-want +got):\n%s", format, diff)
		}
	}
}

func TestAStallEndsWhenTheReaderGivesUp(t *testing.T) {
	for way, source := range sources(t, streamtest.Response{Text: `{"a": 1}`, Ending: streamtest.Stall()}) {
		ctx, cancel := context.WithCancel(t.Context())
		s := stream.New(source, stream.Context(ctx))
		if _, err := stream.Next[partial.Value](s); err != nil {
			t.Errorf("%s: %v", way, err)
		}
		time.AfterFunc(10*time.Millisecond, cancel)
		if err := s.Wait().Err; !errors.Is(err, context.Canceled) {
			t.Errorf("%s: the verdict is %v, want a cancellation", way, err)
		}
	}
}

func TestDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		response := streamtest.Response{Format: sse.Ollama, Text: `["abcd"]`, Delay: time.Minute}
		if got := stream.New(response.Source()).Wait().Elapsed; got != 3*time.Minute {
			t.Errorf("two deltas and a finish took %v on the test's clock, want 3m", got)
		}
	})
}

func TestServerAnswersInTurn(t *testing.T) {
	server := streamtest.NewServer(t, streamtest.Response{Text: `["first"]`}, streamtest.Response{Text: `["last"]`})
	requests := []string{"a", "b", "c"}
	var got []string
	for _, request := range requests {
		words, err := stream.Decode[[]string](stream.New(post(t, server.URL, request)))
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, words...)
	}
	if diff := cmp.Diff([][]string{requests, {"first", "last", "last"}}, [][]string{server.Requests(), got}); diff != "" {
		t.Errorf("requests and answers (-want +got):\n%s", diff)
	}
}

// Package sse names its formats in the error for an unknown one.
func TestEveryFormatHasAWriter(t *testing.T) {
	_, err := sse.FormatNamed("")
	_, names, _ := strings.Cut(err.Error(), "one of ")
	for name := range strings.SplitSeq(names, ", ") {
		format, err := sse.FormatNamed(name)
		if err != nil {
			t.Fatal(err)
		}
		body := streamtest.Response{Format: format, Text: "{}"}.Body()
		if got := streamtest.Replay(body).Format.String(); got != name {
			t.Errorf("a response in the format %s is written as %s: add its writer to wires", name, got)
		}
	}
}
