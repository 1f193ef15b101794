package main

import (
	"context"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/bedrock"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

// wireProbes covers the wire formats that no job has, and the adapters for clients.
func wireProbes(w input) []probe {
	plain := func(b workload.Body) *stream.Stream { return open(b) }
	over := func(name string, wire workload.Wire, open func(workload.Body) *stream.Stream) probe {
		return probe{name, func() timing.Side {
			return byBody(us, wire.Bodies(w.Texts()), func(b workload.Body) (viewer, error) {
				s := open(b)
				defer s.Close()
				return glanceAt(s)
			}, checkViewer)
		}, 0}
	}
	probes := []probe{
		over("sse.gemini", workload.Gemini, plain),
		over("sse.FromSDK-openai", workload.OpenAIChat, func(b workload.Body) *stream.Stream {
			return stream.New(sse.FromSDK(openAIStream(respond(b)))) //nolint:bodyclose // The stream closes it.
		}),
		over("sse.FromSDK-anthropic", workload.Anthropic, func(b workload.Body) *stream.Stream {
			return stream.New(sse.FromSDK(anthropicStream(respond(b)))) //nolint:bodyclose // The stream closes it.
		}),
	}
	probes = append(probes, unframed("sse.FromChunks", w, throughChunks), unframed("sse.Pipe", w, throughPipe))
	withFrames := func(b workload.Body) *stream.Stream {
		return stream.New(sse.Read(respond(b), bedrock.Frames())) //nolint:bodyclose // The stream closes it.
	}
	return append(probes,
		over("sse.bedrock", faked(sse.Bedrock), withFrames),
		over("sse.dashscope", faked(sse.DashScope), plain),
		over("sse.interactions", faked(sse.GeminiInteractions), plain))
}

// unframed returns a probe of a source that is given the payloads of Chat events.
func unframed(name string, w input, source func(payloads [][]byte) stream.Source) probe {
	return probe{name, func() timing.Side {
		payloads := map[*workload.Text][][]byte{}
		for _, b := range workload.Wire(workload.OpenAIChat).Bodies(w.Texts()) {
			for _, event := range b.Events() {
				if strings.HasPrefix(event, "data: {") {
					payloads[b.Text] = append(payloads[b.Text], []byte(strings.TrimSpace(event[len("data: "):])))
				}
			}
		}
		return byToken(us, w, consume(func(t *workload.Text) stream.Source { return source(payloads[t]) }, glanceAt), checkViewer)
	}, 0}
}

func throughChunks(payloads [][]byte) stream.Source {
	return sse.FromChunks(context.Background(), func(context.Context) iter.Seq2[[]byte, error] {
		return func(yield func([]byte, error) bool) {
			for _, payload := range payloads {
				if !yield(payload, nil) {
					return
				}
			}
		}
	})
}

func throughPipe(payloads [][]byte) stream.Source {
	source, pusher := sse.Pipe()
	go func() {
		defer pusher.Close(nil)
		for _, payload := range payloads {
			if pusher.Push(payload) != nil {
				return
			}
		}
	}()
	return source
}

// faked sends a token an event as streamtest does, with fewer fields than a provider.
func faked(format sse.Format) workload.Wire {
	return func(t *workload.Text) []byte {
		response := streamtest.Response{Format: format, Text: t.Raw}
		for piece := range t.Pieces(1) {
			response.Sizes = append(response.Sizes, utf8.RuneCountInString(piece))
		}
		return []byte(response.Body())
	}
}
