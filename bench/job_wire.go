package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// A format is a wire format, and the fastest SDK that we know to read it.
type format struct {
	name string
	wire workload.Wire
	sdk  sdk
}

var (
	chatFormat = format{"chat", workload.OpenAIChat, sdk{"go-openai", readGoOpenAI}}

	formats = []format{
		chatFormat,
		{"anthropic", workload.Anthropic, sdk{"anthropic-sdk-go", readAnthropic}},
		{"responses", workload.OpenAIResponses, sdk{"go-openai", readGoOpenAIResponses}},
		{"ollama", workload.Ollama, sdk{"ollama/api", readOllama}},
	}
)

// onWire lists the workloads of the wire jobs.
func (in inputs) onWire() []input {
	return []input{in.call, in.labs, in.records10K, in.chinese, in.tweets, in.source}
}

// wireTrials is job 4: a response's bytes to a struct that grows with every event.
func (in inputs) wireTrials() []trial {
	var list []trial
	add := func(f format, w input, goal target) {
		list = append(list, trial{job: "4", workload: f.name + "-" + w.Name, match: func() match {
			bodies := f.bodies(w)
			return match{reading(w, bodies), []peer{{f.sdk.side(bodies), goal}}, perToken}
		}})
	}
	for _, f := range formats {
		for _, w := range in.onWire() {
			add(f, w, target{faster: 20})
		}
	}
	// On this row, version 0.2.0 is 2.0 to 2.2 times as fast as go-openai. No later one should be slower.
	add(format{"unrepeated", workload.UnrepeatedChat, chatFormat.sdk}, in.records10K, target{faster: 2})

	return append(list, growth("4", "growth", in.records10K, in.records1M, func(w input) timing.Side {
		return reading(w, chatFormat.bodies(w))
	}))
}

// callTrials is job 4a: job 4 for a call's arguments, with the turn kept to send back.
func (in inputs) callTrials() []trial {
	return trials("4a", []input{in.call, in.labs, in.tweets, in.source}, func(w input) match {
		bodies := format{wire: workload.OpenAIChatCall}.bodies(w)
		ours := byBody(us, bodies, func(b workload.Body) (turn, error) { return readTurn(w, b) }, checkTurn)
		return match{ours, []peer{{chatFormat.sdk.side(bodies), target{faster: 15}}}, perToken}
	})
}

// A turn is the arguments of a response's one call, and the messages to send back.
type turn struct {
	arguments filled
	messages  []json.RawMessage
}

func readTurn(into goType, b workload.Body) (t turn, err error) {
	s := open(b, stream.KeepMessages())
	defer s.Close()
	for call, err := range s.Calls() {
		if err == nil {
			t.arguments, err = into.fill(call, glance)
		}
		if err != nil {
			return t, err
		}
	}
	t.messages, err = s.Messages()
	return t, err
}

func checkTurn(text *workload.Text, got turn) error {
	var message struct {
		Calls [1]struct{ Function struct{ Arguments string } } `json:"tool_calls"`
	}
	if len(got.messages) != 1 {
		return fmt.Errorf("there are %d messages", len(got.messages))
	}
	err := json.Unmarshal(got.messages[0], &message)
	return errors.Join(err, checkFilled(text, got.arguments), spellsLast(text, message.Calls[0].Function.Arguments))
}

// aiSDKTrials is job 4b: job 4 against an SDK that also gives partial values.
func (in inputs) aiSDKTrials() []trial {
	goals := map[string]float64{in.tweets.Name: 700}
	return trials("4b", []input{in.labs, in.tweets}, func(w input) match {
		bodies := chatFormat.bodies(w)
		return match{reading(w, bodies), []peer{{aiSDK(bodies), target{faster: goals[w.Name]}}}, perToken}
	})
}

// relayTrials is job 4c: a response's bytes to a patch for every event.
func (in inputs) relayTrials() []trial {
	list := trials("4c", in.onWire(), func(w input) match {
		bodies := chatFormat.bodies(w)
		return match{relaying(bodies), []peer{{chatFormat.sdk.side(bodies), target{faster: 10}}}, perToken}
	})
	return append(list, growth("4c", "growth", in.records10K, in.records1M, func(w input) timing.Side {
		return relaying(chatFormat.bodies(w))
	}))
}

// bodies puts the workload's first 30 KB of texts on the wire, where they are up
// to a hundred times as large.
func (f format) bodies(w input) []workload.Body {
	texts := w.Texts()
	return f.wire.Bodies(texts[:min(len(texts), 1+30*kb/texts[0].Size())])
}

// respond gives a body one event a read, as a live connection does.
func respond(b workload.Body) *http.Response {
	return responseOf(&pieceReader{raw: b.Wire, ends: b.EventEnds})
}

// eventStream is the header of every response. No side changes it.
var eventStream = http.Header{"Content-Type": {"text/event-stream"}}

func responseOf(body io.Reader) *http.Response {
	return &http.Response{StatusCode: http.StatusOK, Header: eventStream, Body: io.NopCloser(body)}
}

func open(b workload.Body, opts ...stream.Option) *stream.Stream {
	return stream.New(sse.Read(respond(b)), opts...) //nolint:bodyclose // The stream closes it.
}

// byBody returns a side whose time is divided by the tokens in its responses.
func byBody[Out any](name string, bodies []workload.Body, run func(workload.Body) (Out, error), check func(*workload.Text, Out) error) timing.Side {
	return &timing.Func[workload.Body, Out]{
		Title: name, Inputs: bodies, Units: workload.Body.TokenCount, Run: run,
		Check: func(b workload.Body, out Out) error { return check(b.Text, out) },
	}
}

func reading(into goType, bodies []workload.Body, opts ...stream.Option) timing.Side {
	return byBody(us, bodies, func(b workload.Body) (filled, error) {
		s := open(b, opts...)
		defer s.Close()
		return into.fill(s, glance)
	}, checkFilled)
}

// relaying serves each response to a browser in memory, with no coalescing.
func relaying(bodies []workload.Body) timing.Side {
	request := httptest.NewRequest(http.MethodGet, "/", nil)
	var events bytes.Buffer
	return byBody(us, bodies, func(b workload.Body) ([]byte, error) {
		events.Reset()
		model := func(context.Context) (*stream.Stream, error) { return open(b), nil }
		err := relay.Serve(&recorder{header: http.Header{}, body: &events}, request, model, relay.Interval(0))
		return events.Bytes(), err
	}, relaysLast)
}

// A recorder is a connection in memory. It takes flushes and deadlines, as a real one
// does. Without that, net/http would build an error for each.
type recorder struct {
	header http.Header
	body   *bytes.Buffer
}

func (r *recorder) Header() http.Header            { return r.header }
func (r *recorder) Write(p []byte) (int, error)    { return r.body.Write(p) }
func (*recorder) WriteHeader(int)                  {}
func (*recorder) Flush()                           {}
func (*recorder) SetWriteDeadline(time.Time) error { return nil }
