package providers

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/jsondrip/jsondrip/e2e/servers"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

const apiKey = "key-for-this-test-only"

// Each open connection takes one of llama.cpp's few threads.
var httpClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func openAIClient(server *servers.Server, body object) (*openai.Client, []openaioption.RequestOption) {
	client := openai.NewClient(openaioption.WithBaseURL(server.URL+"/v1"), openaioption.WithAPIKey(apiKey),
		openaioption.WithHTTPClient(httpClient), openaioption.WithMaxRetries(0))
	var fields []openaioption.RequestOption
	for key, value := range body {
		fields = append(fields, openaioption.WithJSONSet(key, value))
	}
	return &client, fields
}

func openAIChat(t *testing.T, server *servers.Server, _ endpoint, body object) *sse.Source {
	client, fields := openAIClient(server, body)
	return sse.FromSDK(client.Chat.Completions.NewStreaming(t.Context(), openai.ChatCompletionNewParams{}, fields...))
}

func openAIResponses(t *testing.T, server *servers.Server, _ endpoint, body object) *sse.Source {
	client, fields := openAIClient(server, body)
	return sse.FromSDK(client.Responses.NewStreaming(t.Context(), responses.ResponseNewParams{}, fields...))
}

func anthropicMessages(t *testing.T, server *servers.Server, _ endpoint, body object) *sse.Source {
	client := anthropic.NewClient(anthropicoption.WithBaseURL(server.URL), anthropicoption.WithAPIKey(apiKey),
		anthropicoption.WithHTTPClient(httpClient), anthropicoption.WithMaxRetries(0))
	var fields []anthropicoption.RequestOption
	for key, value := range body {
		fields = append(fields, anthropicoption.WithJSONSet(key, value))
	}
	return sse.FromSDK(client.Messages.NewStreaming(t.Context(), anthropic.MessageNewParams{}, fields...))
}

var sdks = []struct {
	name string
	endpoint
	open opener
}{
	{"openai-go chat", llamaChat, openAIChat},
	{"openai-go responses", llamaResponses, openAIResponses},
	{"anthropic-sdk-go", llamaMessages, anthropicMessages},
}

func TestSDKs(t *testing.T) {
	for _, sdk := range sdks {
		t.Run(sdk.name, func(t *testing.T) { probe{sdk.endpoint, sdk.start(t), sdk.open}.run(t) })
	}
}

// fake stands in for what the real servers cannot be made to do.
func fake(t *testing.T, handler http.HandlerFunc) *servers.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &servers.Server{URL: server.URL}
}

func TestSDKErrors(t *testing.T) {
	const limited = `{"type":"error","error":{"type":"rate_limit_error","message":"slow down"}}`
	tests := []struct {
		name   string
		status int
		body   string
		want   sse.Error
	}{
		{"status", 429, limited, sse.Error{Status: 429, Code: "rate_limit_error", Message: "slow down", RetryAfter: 7 * time.Second}},
		{"echoed key", 401, `{"error":{"message":"bad key ` + apiKey + `"}}`, sse.Error{Status: 401, Message: "bad key [redacted]"}},
		{"page", 502, "<h1>Bad\ngateway</h1>", sse.Error{Status: 502, Message: "<h1>Bad gateway</h1>"}},
		{"event", 200, "event: error\ndata: " + limited + "\n\n", sse.Error{Code: "rate_limit_error", Message: "slow down"}},
	}
	for _, sdk := range sdks {
		for _, tt := range tests {
			t.Run(sdk.name+"/"+tt.name, func(t *testing.T) {
				server := fake(t, func(w http.ResponseWriter, _ *http.Request) {
					if tt.want.RetryAfter > 0 {
						w.Header().Set("Retry-After", "7")
					}
					w.WriteHeader(tt.status)
					_, _ = io.WriteString(w, tt.body)
				})
				err := stream.New(sdk.open(t, server, sdk.endpoint, sdk.body(ordinary))).Wait().Err
				got, _ := errors.AsType[*sse.Error](err)
				if diff := cmp.Diff(&tt.want, got, cmpopts.IgnoreUnexported(sse.Error{})); diff != "" {
					t.Errorf("verdict %v (-want +got):\n%s", err, diff)
				}
			})
		}
	}
}

func TestSDKCancel(t *testing.T) {
	for _, sdk := range sdks {
		t.Run(sdk.name, func(t *testing.T) {
			server := fake(t, func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				_ = http.NewResponseController(w).Flush()
				<-r.Context().Done()
			})
			source := sdk.open(t, server, sdk.endpoint, sdk.body(ordinary))
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			if err := stream.New(source, stream.Context(ctx)).Wait().Err; !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("verdict %v, want the context's error", err)
			}
		})
	}
}
