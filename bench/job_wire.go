package main

import (
	"bytes"
	"io"
	"net/http"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// A format is a wire format, and the SDKs that read it.
type format struct {
	name string
	wire workload.Wire
	sdks []sdk // the fastest first
}

var (
	chatFormat      = format{"chat", workload.OpenAIChat, []sdk{{"go-openai", readGoOpenAI}, {"openai-go", readOpenAI}}}
	anthropicFormat = format{"anthropic", workload.Anthropic, []sdk{{"anthropic-sdk-go", readAnthropic}}}
	otherFormats    = []format{{name: "responses", wire: workload.OpenAIResponses}, {name: "gemini", wire: workload.Gemini}, {name: "ollama", wire: workload.Ollama}}
)

// wireTrials is job 4: a response's bytes to a snapshot after every event.
func (in inputs) wireTrials() []trial {
	var list []trial
	for _, f := range []format{chatFormat, anthropicFormat} {
		for _, w := range []input{in.call, in.records10K, in.chinese, in.source} {
			list = append(list, trial{job: "4", workload: f.name + "-" + w.Name, match: func() match { return f.againstSDKs(w) }})
		}
	}
	for _, f := range otherFormats {
		list = append(list, trial{job: "4", workload: f.name + "-" + in.records10K.Name, match: func() match {
			w, goal := in.records10K, target{within: 2}
			return match{f.perWireByte(w), []peer{{chatFormat.perWireByte(w), goal}, {anthropicFormat.perWireByte(w), goal}}, perByte}
		}})
	}
	// Anthropic has the shortest events, so their fixed cost hides growth the least.
	return append(list, in.growths("4", func(w input, c consumer) timing.Side {
		return reading(anthropicFormat.bodies(w), c)
	})...)
}

func (f format) againstSDKs(w input) match {
	bodies := f.bodies(w)
	m := match{ours: reading(bodies, glance), unit: perToken}
	for i, s := range f.sdks {
		// The slower SDK would take half a second over each text of 100 KB.
		if i == 0 || bodies[0].Size() < 100*kb {
			m.peers = append(m.peers, peer{s.side(bodies), target{faster: 5}})
		}
	}
	return m
}

// bodies puts the workload's first 30 KB of texts on the wire, where they are up
// to a hundred times as large.
func (f format) bodies(w input) []workload.Body {
	texts := w.Texts()
	return f.wire.Bodies(texts[:min(len(texts), 1+30*kb/texts[0].Size())])
}

func respond(b workload.Body) *http.Response {
	return &http.Response{
		StatusCode: http.StatusOK,
		Header:     http.Header{"Content-Type": {"text/event-stream"}},
		Body:       io.NopCloser(bytes.NewReader(b.Bytes)),
	}
}

func open(b workload.Body) *stream.Stream {
	return stream.New(sse.Read(respond(b))) //nolint:bodyclose // The stream closes it.
}

// byBody returns a side whose time is divided by the tokens in its responses.
func byBody[Out any](name string, bodies []workload.Body, run func(workload.Body) (Out, error), check func(*workload.Text, Out) error) *timing.Func[workload.Body, Out] {
	return &timing.Func[workload.Body, Out]{
		Title: name, Inputs: bodies, Units: workload.Body.TokenCount, Run: run,
		Check: func(b workload.Body, out Out) error { return check(b.Text, out) },
	}
}

func reading(bodies []workload.Body, c consumer) *timing.Func[workload.Body, viewer] {
	return byBody(us, bodies, func(b workload.Body) (viewer, error) {
		s := open(b)
		defer s.Close()
		return view(s, c)
	}, checkViewer)
}

// perWireByte is our side with its time divided by the bytes on the wire.
func (f format) perWireByte(w input) timing.Side {
	side := reading(f.bodies(w), glance)
	side.Title, side.Units = "our "+f.name, func(b workload.Body) int { return len(b.Bytes) }
	return side
}

// view shows each snapshot to a consumer.
func view(r stream.Reader, c consumer) (viewer, error) {
	v := viewer{consumer: c}
	for snapshot, err := range stream.Snapshots(r) {
		if err != nil {
			return v, err
		}
		v.see(snapshot)
	}
	return v, nil
}
