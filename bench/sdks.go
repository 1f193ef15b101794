package main

import (
	"context"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicsse "github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	"github.com/openai/openai-go/v3"
	openaisse "github.com/openai/openai-go/v3/packages/ssestream"
	goopenai "github.com/sashabaranov/go-openai"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
)

// An sdk only joins the text of a response. It parses none of the model's JSON,
// and does without its accumulator, which is slower.
type sdk struct {
	name string
	read func(workload.Body) (string, error)
}

func (s sdk) side(bodies []workload.Body) timing.Side {
	return byBody(s.name, bodies, s.read, func(t *workload.Text, text string) error { return same(text, t.Raw) })
}

// A canned client answers any request with one body, from memory.
type canned workload.Body

func (c canned) Do(*http.Request) (*http.Response, error) { return respond(workload.Body(c)), nil }

func readGoOpenAI(b workload.Body) (string, error) {
	config := goopenai.DefaultConfig("")
	config.HTTPClient = canned(b)
	chunks, err := goopenai.NewClientWithConfig(config).CreateChatCompletionStream(context.Background(), goopenai.ChatCompletionRequest{})
	if err != nil {
		return "", err
	}
	defer chunks.Close()
	var text strings.Builder
	for {
		chunk, err := chunks.Recv()
		if err != nil {
			return text.String(), unlessEOF(err)
		}
		for i := range chunk.Choices {
			text.WriteString(chunk.Choices[i].Delta.Content)
		}
	}
}

func openAIStream(b workload.Body) *openaisse.Stream[openai.ChatCompletionChunk] {
	return openaisse.NewStream[openai.ChatCompletionChunk](openaisse.NewDecoder(respond(b)), nil) //nolint:bodyclose // The stream closes it.
}

func readOpenAI(b workload.Body) (string, error) {
	chunks := openAIStream(b)
	defer chunks.Close()
	var text strings.Builder
	for chunks.Next() {
		choices := chunks.Current().Choices
		for i := range choices {
			text.WriteString(choices[i].Delta.Content)
		}
	}
	return text.String(), chunks.Err()
}

func anthropicStream(b workload.Body) *anthropicsse.Stream[anthropic.MessageStreamEventUnion] {
	return anthropicsse.NewStream[anthropic.MessageStreamEventUnion](anthropicsse.NewDecoder(respond(b)), nil) //nolint:bodyclose // The stream closes it.
}

func readAnthropic(b workload.Body) (string, error) {
	events := anthropicStream(b)
	defer events.Close()
	var text strings.Builder
	for events.Next() {
		text.WriteString(events.Current().Delta.Text)
	}
	return text.String(), events.Err()
}
