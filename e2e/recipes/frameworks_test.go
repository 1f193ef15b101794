package recipes

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"charm.land/fantasy/providers/openaicompat"
	"github.com/google/go-cmp/cmp"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/googleai"
	"github.com/tmc/langchaingo/llms/ollama"
	"google.golang.org/api/option"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

// These tests are about what the frameworks hide of a response, or make up.

// serve returns the address of a server that answers every request with this body.
func serve(t *testing.T, body string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func events(payloads ...string) string {
	return "data: " + strings.Join(payloads, "\n\ndata: ") + "\n\n"
}

// safeCalls returns the name and arguments of each call that may be run.
func safeCalls(source stream.Source) (calls []string) {
	for _, p := range stream.New(source, stream.Keep()).Wait().Parts {
		if p.Kind == stream.ToolPart && p.CheckSafe() == nil {
			calls = append(calls, p.Name+p.Raw())
		}
	}
	return calls
}

func TestChatCallsAreRightOrRefused(t *testing.T) {
	fragment := func(index int, members string) string {
		return fmt.Sprintf(`{"id":"r","choices":[{"index":0,"delta":{"tool_calls":[{"index":%d,%s}]}}]}`, index, members)
	}
	start := func(index int, id, name string) string {
		return fragment(index, fmt.Sprintf(`"id":%q,"type":"function","function":{"name":%q,"arguments":""}`, id, name))
	}
	arguments := func(index int, text string) string {
		return fragment(index, fmt.Sprintf(`"function":{"arguments":%q}`, text))
	}
	finish := func(reason, native string) string {
		return fmt.Sprintf(`{"id":"r","choices":[{"index":0,"delta":{},"finish_reason":%q,"native_finish_reason":%q}]}`, reason, native)
	}
	const keep, path = `{"keep":"*.go"}`, `{"path":"."}`
	deletion, listing, clean := start(0, "a", "delete_files"), start(1, "b", "list"), finish("tool_calls", "tool_calls")
	for _, tt := range []struct {
		name, body string
		want       []string
		byRecipe   map[string][]string // where a recipe refuses more
	}{
		{name: "two calls", body: events(deletion, arguments(0, keep), listing, arguments(1, path), clean), want: []string{"delete_files" + keep, "list" + path}},
		{name: "empty arguments, written out", body: events(deletion, arguments(0, "{}"), clean), want: []string{"delete_files{}"}},
		{
			name: "no arguments", body: events(deletion, clean), want: []string{"delete_files"},
			byRecipe: map[string][]string{"eino": nil},
		},
		{name: "a token limit before the arguments", body: events(deletion, finish("length", "length"))},
		{name: "a token limit after a blank", body: events(deletion, arguments(0, " "), finish("length", "length"))},
		{name: "a token limit that OpenRouter renames", body: events(deletion, finish("tool_calls", "length"))},
		{name: "an end before the arguments", body: events(deletion)},
		{
			name: "all names first", body: events(deletion, listing, arguments(0, keep), arguments(1, path), clean),
			want: []string{"delete_files" + keep, "list" + path},
		},
		{name: "a filter after a whole call", body: events(deletion, arguments(0, keep), finish("content_filter", "content_filter"))},
		{
			name: "a name in two halves", body: events(start(0, "a", "delete"), fragment(0, `"function":{"name":"_files"}`), arguments(0, keep), clean),
			want: []string{"delete_files" + keep},
		},
		{
			name: "two calls under one index", body: events(deletion, start(0, "b", "list"), arguments(0, path), clean),
			want: []string{"delete_files", "list" + path}, byRecipe: map[string][]string{"eino": {"list" + path}},
		},
	} {
		eachRecipe(t, func(t *testing.T, r recipe) {
			if r.format.String() != sse.OpenAIChat.String() {
				return
			}
			want, refusesMore := tt.byRecipe[r.name]
			if !refusesMore && !r.textOnly {
				want = tt.want
			}
			if diff := cmp.Diff(want, safeCalls(r.open(t, serve(t, tt.body)))); diff != "" {
				t.Errorf("%s (-want +got):\n%s", tt.name, diff)
			}
		})
	}
}

func TestFantasyOnResponses(t *testing.T) {
	item := func(event string, index int, arguments string) string {
		return fmt.Sprintf(`{"type":"response.output_item.%s","output_index":%d,"item":{"type":"function_call","call_id":"a","name":"delete_files","arguments":%q}}`, event, index, arguments)
	}
	piece := func(text string) string {
		return fmt.Sprintf(`{"type":"response.function_call_arguments.delta","output_index":0,"delta":%q}`, text)
	}
	const (
		keep       = `{"keep":"*.go"}`
		completed  = `{"type":"response.completed","response":{}}`
		incomplete = `{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}}`
	)
	added, done := item("added", 0, ""), item("done", 0, keep)
	for _, tt := range []struct {
		name, body string
		want       []string
	}{
		{"in pieces", events(added, piece(keep[:5]), piece(keep[5:]), done, completed), []string{"delete_files" + keep}},
		{"with no deltas", events(added, done, completed), []string{"delete_files" + keep}},
		{"with other spacing at the end", events(added, piece(keep), item("done", 0, `{"keep": "*.go"}`), completed), []string{"delete_files" + keep}},
		{"pieces that differ from the whole", events(added, piece(`{"keep":""}`), done, completed), nil},
		{"dropped before the arguments", events(added), nil},
		{"cut before the arguments", events(added, item("done", 0, ""), incomplete), nil},
		{"one id twice", events(added, done, item("added", 1, ""), item("done", 1, keep), completed), []string{"delete_files" + keep}},
	} {
		source := openFantasy(fantasyResponses)(t, serve(t, tt.body))
		if diff := cmp.Diff(tt.want, safeCalls(source)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tt.name, diff)
		}
	}
}

func TestFantasyFollowsARedirect(t *testing.T) {
	final := streamtest.NewServer(t, streamtest.Response{Text: answer})
	first := httptest.NewServer(http.RedirectHandler(final.URL, http.StatusTemporaryRedirect))
	defer first.Close()
	check(t, stream.New(openFantasy(fantasyChat)(t, first.URL)).Wait().Err)
}

func TestFantasyNeedsItsTransport(t *testing.T) {
	url := streamtest.NewServer(t, streamtest.Response{Text: answer}).URL
	provider, err := openaicompat.New(openaicompat.WithAPIKey(key), openaicompat.WithBaseURL(url), openaicompat.WithHTTPClient(direct))
	check(t, err)
	if _, err := askFantasy(t, provider); !strings.Contains(fmt.Sprint(err), "does not use fantasyTransport") {
		t.Errorf("the error is %v", err)
	}
}

func askLangChain(t *testing.T, model llms.Model) *stream.Result {
	return stream.New(fromLangChain(t.Context(), model, []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, question)})).Wait()
}

func TestLangChainRefusesCalls(t *testing.T) {
	url := streamtest.NewServer(t, streamtest.Response{Calls: []streamtest.Call{{Name: "find", Arguments: "{}"}}}).URL
	if result := stream.New(openLangChain(t, url)).Wait(); result.Outcome != partial.Failed || !strings.Contains(result.Err.Error(), "called a tool") {
		t.Errorf("%v: %v", result.Outcome, result.Err)
	}
}

func TestLangChainOnOllama(t *testing.T) {
	for _, tt := range []struct {
		name, text string
		ending     streamtest.Ending
		want       partial.Outcome
	}{
		{"complete", answer, streamtest.Stop(), partial.Complete},
		{"a token limit inside the JSON", strings.TrimSuffix(answer, "}"), streamtest.Length(), partial.Truncated},
		{"a token limit after the JSON", answer, streamtest.Length(), partial.Complete}, // The page says so.
		{"a drop", answer, streamtest.Drop(), partial.Truncated},
		{"an error", answer, streamtest.Error("the model fell over"), partial.Failed},
	} {
		url := streamtest.NewServer(t, streamtest.Response{Format: sse.Ollama, Text: tt.text, Ending: tt.ending}).URL
		model, err := ollama.New(ollama.WithServerURL(url), ollama.WithHTTPClient(direct), ollama.WithModel(modelName))
		check(t, err)
		if result := askLangChain(t, model); result.Outcome != tt.want {
			t.Errorf("%s: %v, want %v: %v", tt.name, result.Outcome, tt.want, result.Err)
		}
	}
}

func TestLangChainOnGemini(t *testing.T) {
	for reason, want := range map[string]partial.Outcome{
		"STOP": partial.Complete, "MAX_TOKENS": partial.Truncated, "FINISH_REASON_UNSPECIFIED": partial.Truncated,
		"OTHER": partial.Failed, "SAFETY": partial.Failed, // The client makes an error of a filter. The page says so.
	} {
		url := serve(t, fmt.Sprintf(`[{"candidates":[{"content":{"role":"model","parts":[{"text":%q}]},"finishReason":%q}]}]`, answer, reason))
		t.Setenv("GCE_METADATA_HOST", strings.TrimPrefix(url, "http://")) // Google's libraries must not look for the real one.
		atServer := func(o *googleai.Options) { o.ClientOptions = append(o.ClientOptions, option.WithEndpoint(url)) }
		model, err := googleai.New(t.Context(), googleai.WithAPIKey(key), googleai.WithHTTPClient(direct), atServer)
		check(t, err)
		if result := askLangChain(t, model); result.Outcome != want {
			t.Errorf("%s: %v, want %v: %v", reason, result.Outcome, want, result.Err)
		}
		check(t, model.Close())
	}
}
