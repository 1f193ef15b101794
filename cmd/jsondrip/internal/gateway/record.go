package gateway

import (
	"errors"
	"io"
	"log"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/eval"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/stream"
)

// A record is one answer of the client's model, as a line that eval reads.
type record struct {
	Time    time.Time `json:"time"`
	Request string    `json:"request"` // the id of the reply
	Attempt int       `json:"attempt"`
	Model   string    `json:"model"`
	Schema  string    `json:"schema"`
	Prompt  string    `json:"prompt,omitempty"` // its version, and never its text
	Text    string    `json:"text"`
	Finish  string    `json:"finish"`
	eval.Note
}

// A recorder appends every answer that failed, and a sample of the others.
type recorder struct {
	sample int
	log    *log.Logger
	lost   prometheus.Counter

	mu      sync.Mutex
	to      io.Writer
	failing bool // the last write failed, and may have left half a line
}

func (r *recorder) record(x *exchange, end *ending) {
	var lines []byte
	for i, answer := range answersOf(end) {
		standsFor := 0
		switch {
		case answer.Outcome == partial.Stopped, answer.Outcome == partial.Failed && answer.Text == "":
			continue // A client that left, or a request that was turned down, says nothing about the model.
		case answer.Outcome != partial.Complete:
		case r.sample > 0 && rand.IntN(r.sample) == 0:
			standsFor = r.sample
		default:
			continue
		}
		line := record{
			Time: x.started.UTC().Truncate(time.Millisecond), Request: x.head().ID, Attempt: i + 1,
			Model: x.label(x.request.model), Schema: x.label(x.request.schemaName), Prompt: x.label(x.client.Header.Get(promptHeader)),
			Text: withoutKeys(answer.Text, x.client.Header), Finish: finishOf(answer.Outcome), Note: eval.NoteOn(answer.Err, standsFor),
		}
		if answer.Outcome > partial.Truncated { // Only these causes quote the upstream.
			for i, cause := range line.Verdict.Causes {
				line.Verdict.Causes[i] = x.withoutSecrets(cause)
			}
		}
		lines = append(append(lines, encode(line)...), '\n')
	}
	if lines != nil {
		r.write(lines)
	}
}

// write appends the lines of one exchange in one call, so that replicas may share a file.
func (r *recorder) write(lines []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failing {
		lines = slices.Insert(lines, 0, '\n')
	}
	_, err := r.to.Write(lines)
	if err != nil {
		r.lost.Inc()
	}
	if err != nil && !r.failing {
		r.log.Printf("records are being lost: %v", err)
	}
	r.failing = err != nil
}

// answersOf returns each answer that the client's model gave. Those of the repair model are
// left out, since they say nothing about the client's prompt.
func answersOf(end *ending) []stream.Attempt {
	last := stream.Attempt{Outcome: partial.OutcomeOf(end.verdict), Err: end.verdict, Text: textOf(end.result), Repair: end.result.Mended}
	answers := append(slices.Clone(end.result.Earlier), last)
	if failed, ok := errors.AsType[*retry.Error](end.verdict); ok {
		answers = slices.Clone(failed.Attempts)
	}
	return slices.DeleteFunc(answers, func(a stream.Attempt) bool { return a.Repair })
}

// textOf returns the model's text, and after it the arguments of its calls.
func textOf(result *stream.Result) string {
	var text strings.Builder
	for _, kind := range []stream.PartKind{stream.TextPart, stream.ToolPart} {
		for _, part := range result.Parts {
			if part.Kind == kind {
				text.WriteString(part.Raw())
			}
		}
	}
	return text.String()
}

// finishOf returns a finish reason under which eval finds the same outcome, if it judges the
// text anew.
func finishOf(outcome partial.Outcome) string {
	switch outcome {
	case partial.Truncated:
		return "length"
	case partial.Filtered:
		return "content_filter"
	case partial.Refused:
		return "refusal"
	case partial.Failed:
		return "error"
	default:
		return "stop"
	}
}
