package sse_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// The same code reads each provider's format.
func Example() {
	for _, body := range []string{
		`data: {"choices":[{"delta":{"content":"[1, 2]"},"finish_reason":"stop"}]}` + "\n\n", // Chat Completions
		`{"response":"[1, 2]","done":true}` + "\n",                                           // Ollama
	} {
		fmt.Println(stream.Decode[[]int](stream.New(sse.FromReader(strings.NewReader(body)))))
	}
	// Output:
	// [1 2] <nil>
	// [1 2] <nil>
}

type City struct {
	Name string `json:"name"`
}

func ExampleRead() {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"{\"name\": \"Os"}}]}

data: {"choices":[{"delta":{"content":"lo\"}"},"finish_reason":"stop"}]}

data: [DONE]
`)
	}))
	defer provider.Close()

	resp, err := http.Post(provider.URL, "application/json", strings.NewReader(`{"stream": true}`)) //nolint:bodyclose // The stream closes it.
	if err != nil {
		fmt.Println(err)
		return
	}
	s := stream.New(sse.Read(resp))
	defer s.Close()

	fmt.Println(stream.Decode[City](s))
	// Output: {Oslo} <nil>
}

func ExampleFromReader() {
	source := sse.FromReader(strings.NewReader(`{"model":"m","response":"{\"name\": \"苏州\"}","done":false}
{"model":"m","done":true,"done_reason":"stop","prompt_eval_count":12,"eval_count":7}`))
	s := stream.New(source)
	defer s.Close()

	fmt.Println(stream.Decode[City](s))
	fmt.Printf("%s %+v\n", source.Format(), s.Wait().Usage)
	// Output:
	// {苏州} <nil>
	// ollama {Input:12 Output:7 Reasoning:0 Cached:0}
}

func ExampleFromSDK() {
	// This stands for client.Chat.Completions.NewStreaming(ctx, params).
	sdkStream := &fakeSDK{payloads: []string{`{"choices":[{"delta":{"content":"{\"name\": \"Lima\"}"},"finish_reason":"stop"}]}`}}

	s := stream.New(sse.FromSDK(sdkStream))
	defer s.Close()

	fmt.Println(stream.Decode[City](s))
	// Output: {Lima} <nil>
}

func ExamplePipe() {
	source, pusher := sse.Pipe()
	go func() {
		defer pusher.Close(nil)
		for _, message := range []string{
			`{"type":"response.output_text.delta","delta":"{\"name\": \"Accra\"}"}`,
			`{"type":"response.completed","response":{"status":"completed"}}`,
		} {
			if pusher.Push([]byte(message)) != nil {
				return // The stream was closed.
			}
		}
	}()

	s := stream.New(source)
	defer s.Close()

	fmt.Println(stream.Decode[City](s))
	// Output: {Accra} <nil>
}

func ExampleNewFormat() {
	tokens := sse.NewFormat("tokens", func() sse.Decoder {
		return func(e sse.Event) ([]stream.Delta, error) {
			if e.Type == "finish" {
				return []stream.Delta{{Finish: new(sse.Finish(e.Data))}}, nil
			}
			return []stream.Delta{{Text: e.Data}}, nil
		}
	})
	body := "data: {\"name\":\n\ndata: \"Kyoto\"}\n\nevent: finish\ndata: stop\n\n"

	s := stream.New(sse.FromReader(strings.NewReader(body), sse.As(tokens)))
	defer s.Close()

	fmt.Println(stream.Decode[City](s))
	// Output: {Kyoto} <nil>
}

func ExampleError() {
	resp := &http.Response{
		StatusCode: http.StatusTooManyRequests,
		Header:     http.Header{"Retry-After": {"20"}},
		Body:       io.NopCloser(strings.NewReader(`{"error":{"type":"rate_limit_error","message":"Slow down."}}`)),
	}
	_, err := stream.Decode[City](stream.New(sse.Read(resp)))

	if reported, ok := errors.AsType[*sse.Error](err); ok {
		fmt.Println(reported.RetryAfter)
	}
	fmt.Println(err)
	// Output:
	// 20s
	// the provider reported an error (HTTP 429 Too Many Requests, rate_limit_error, retry after 20s): Slow down.
}
