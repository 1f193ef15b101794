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
			side := func(f format) timing.Side {
				return reading("our "+f.name, f.bodies(in.records10K), wireBytes, glance)
			}
			goal := target{within: 2}
			return match{side(f), []peer{{side(chatFormat), goal}, {side(anthropicFormat), goal}}, perByte}
		}})
	}
	return append(list, in.growths("4", func(w input, c consumer) timing.Side {
		return reading(us, chatFormat.bodies(w), workload.Body.TokenCount, c)
	})...)
}

func (f format) againstSDKs(w input) match {
	bodies := f.bodies(w)
	m := match{ours: reading(us, bodies, workload.Body.TokenCount, glance), unit: perToken}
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

func wireBytes(b workload.Body) int { return len(b.Bytes) }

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

func reading(name string, bodies []workload.Body, units func(workload.Body) int, c consumer) timing.Side {
	return &timing.Func[workload.Body, viewer]{
		Title: name, Inputs: bodies, Units: units,
		Run: func(b workload.Body) (viewer, error) {
			s := open(b)
			defer s.Close()
			return view(s, c)
		},
		Check: func(b workload.Body, v viewer) error { return checkViewer(b.Text, v) },
	}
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
