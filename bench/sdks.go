package main

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicsse "github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	ollama "github.com/ollama/ollama/api"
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
	read func(*http.Response) (string, error)
}

func (s sdk) side(bodies []workload.Body) timing.Side {
	read := func(b workload.Body) (string, error) { return s.read(respond(b)) } //nolint:bodyclose // The SDK closes it.
	return byBody(s.name, bodies, read, func(t *workload.Text, text string) error { return same(text, t.Raw) })
}

// A canned client answers any request with one response.
type canned struct{ response *http.Response }

func (c canned) Do(*http.Request) (*http.Response, error)        { return c.response, nil }
func (c canned) RoundTrip(*http.Request) (*http.Response, error) { return c.response, nil }

func goOpenAI(response *http.Response) *goopenai.Client {
	config := goopenai.DefaultConfig("")
	config.HTTPClient = canned{response}
	return goopenai.NewClientWithConfig(config)
}

// readGoOpenAI joins the answer and the arguments of calls.
func readGoOpenAI(response *http.Response) (string, error) {
	chunks, err := goOpenAI(response).CreateChatCompletionStream(context.Background(), goopenai.ChatCompletionRequest{})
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
			delta := &chunk.Choices[i].Delta
			text.WriteString(delta.Content)
			for j := range delta.ToolCalls {
				text.WriteString(delta.ToolCalls[j].Function.Arguments)
			}
		}
	}
}

func readGoOpenAIResponses(response *http.Response) (string, error) {
	events, err := goOpenAI(response).CreateResponseStream(context.Background(), goopenai.CreateResponseRequest{})
	if err != nil {
		return "", err
	}
	defer events.Close()
	var text strings.Builder
	for {
		event, err := events.Recv()
		if err != nil {
			return text.String(), unlessEOF(err)
		}
		text.WriteString(event.Delta)
	}
}

func readOllama(response *http.Response) (string, error) {
	client := ollama.NewClient(&url.URL{Scheme: "http", Host: "localhost"}, &http.Client{Transport: canned{response}})
	var text strings.Builder
	err := client.Chat(context.Background(), &ollama.ChatRequest{}, func(line ollama.ChatResponse) error {
		text.WriteString(line.Message.Content)
		return nil
	})
	return text.String(), err
}

func openAIStream(response *http.Response) *openaisse.Stream[openai.ChatCompletionChunk] {
	return openaisse.NewStream[openai.ChatCompletionChunk](openaisse.NewDecoder(response), nil)
}

func anthropicStream(response *http.Response) *anthropicsse.Stream[anthropic.MessageStreamEventUnion] {
	return anthropicsse.NewStream[anthropic.MessageStreamEventUnion](anthropicsse.NewDecoder(response), nil)
}

func readAnthropic(response *http.Response) (string, error) {
	events := anthropicStream(response)
	defer events.Close()
	var text strings.Builder
	for events.Next() {
		text.WriteString(events.Current().Delta.Text)
	}
	return text.String(), events.Err()
}
