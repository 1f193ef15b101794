// Package wiretest has what the tests of package sse and of its formats share: functions that
// write payloads, and a way to put the result of reading them on one line.
package wiretest

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// Events frames payloads as server-sent events.
func Events(payloads ...string) string {
	return "data: " + strings.Join(payloads, "\n\ndata: ") + "\n\n"
}

// Summary puts a result on one line, with its fields parted by bars:
//
//	complete/stop | reasoning=hm | text={} | text1=[] | tool(a f)={"x":1} | usage={3 5 2}
//
// First come the outcome and the finish reason. Each part follows as its kind, its choice
// unless that is 0, and its raw text. A call has its id and name in brackets, and in place of
// tool it may say server, ambiguous or retracted. Last come the input, output and reasoning tokens.
func Summary(result *stream.Result) string {
	words := []string{result.Outcome.String()}
	if result.Finish.Reason != "" {
		words[0] += "/" + result.Finish.Reason
	}
	for _, p := range result.Parts {
		label := p.Kind.String()
		if p.Server {
			label = "server"
		}
		if p.Ambiguous {
			label = "ambiguous"
		}
		if p.Retracted {
			label = "retracted"
		}
		if p.Choice != 0 {
			label += fmt.Sprint(p.Choice)
		}
		if p.Kind == stream.ToolPart {
			label += "(" + p.ID + " " + p.Name + ")"
		}
		words = append(words, label+"="+p.Raw())
	}
	if result.Usage != (stream.Usage{}) {
		u := result.Usage
		words = append(words, fmt.Sprintf("usage={%d %d %d}", u.Input, u.Output, u.Reasoning))
	}
	return strings.Join(words, " | ")
}

// Wait reads a source to its end, and keeps the text of every part.
func Wait(source stream.Source) *stream.Result { return stream.New(source, stream.Keep()).Wait() }

// A Reading is a body and what it should give.
type Reading = struct {
	Name, Body string
	Want       string // its summary
	Cause      string // part of the verdict's message
}

// CheckReadings reads each body whole and a byte at a time. If format is not
// empty, it is both what must be told and what may be named.
func CheckReadings(t *testing.T, format string, tests []Reading) {
	t.Helper()
	named, _ := sse.FormatNamed(format)
	for _, tt := range tests {
		t.Run(tt.Name, func(t *testing.T) {
			body := func() io.Reader { return strings.NewReader(tt.Body) }
			for how, source := range map[string]*sse.Source{
				"whole":    sse.FromReader(body()),
				"bytewise": sse.FromReader(iotest.DataErrReader(iotest.OneByteReader(body()))),
				"named":    sse.FromReader(body(), sse.As(named)),
			} {
				result := Wait(source)
				if diff := cmp.Diff(tt.Want, Summary(result)); diff != "" {
					t.Fatalf("%s: %v (-want +got):\n%s", how, result.Err, diff)
				}
				if !strings.Contains(fmt.Sprint(result.Err), tt.Cause) {
					t.Fatalf("%s: verdict %q, want it to say %q", how, result.Err, tt.Cause)
				}
				if format != "" && source.Format() != format {
					t.Fatalf("%s: format %q, want %q", how, source.Format(), format)
				}
			}
		})
	}
}

// SentBack returns the messages of a body, one on each line.
func SentBack(t *testing.T, body string) string {
	t.Helper()
	s := stream.New(sse.FromReader(strings.NewReader(body)), stream.KeepMessages())
	messages, err := s.Messages()
	again, _ := s.Messages()
	if diff := cmp.Diff(messages, again); err != nil || diff != "" {
		t.Fatalf("%q: %v, and asking again gives:\n%s", body, err, diff)
	}
	var lines []string
	for _, message := range messages {
		if !json.Valid(message) {
			t.Fatalf("%q gives %s, which is not JSON", body, message)
		}
		lines = append(lines, string(message))
	}
	return strings.Join(lines, "\n")
}
