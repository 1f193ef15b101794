package sse_test

import (
	"context"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

func TestTheResultNamesTheResponseAndCountsCachedTokens(t *testing.T) {
	type facts struct {
		Model, ID     string
		Input, Cached int
	}
	chat := func(usage string) []string {
		return []string{
			`{"id":"","model":"","choices":[],"prompt_filter_results":[]}`,
			`{"id":"r","model":"m","choices":[{"delta":{"content":"a"}}]}`,
			`{"id":"other","model":"other","choices":[],"usage":{"prompt_tokens":9,` + usage + `}}`,
		}
	}
	claude := `{"type":"message_start","message":{"id":"r","model":"m","usage":{"input_tokens":3,"cache_read_input_tokens":4,"cache_creation_input_tokens":2}}}`
	all := facts{"m", "r", 9, 4}
	for name, c := range map[string]struct {
		payloads []string
		want     facts
	}{
		"Chat":     {chat(`"prompt_tokens_details":{"cached_tokens":4}`), all},
		"DeepSeek": {chat(`"prompt_cache_hit_tokens":4`), all},
		"Kimi":     {chat(`"cached_tokens":4`), all},
		"Responses": {[]string{
			`{"type":"response.created","response":{"id":"r","model":"m"}}`,
			`{"type":"response.completed","response":{"usage":{"input_tokens":9,"input_tokens_details":{"cached_tokens":4}}}}`,
		}, all},
		"a whole response": {[]string{`{"object":"response","id":"r","model":"m"}`}, facts{Model: "m", ID: "r"}},
		"Anthropic":        {[]string{claude}, all},
		"Gemini":           {[]string{`{"modelVersion":"m","responseId":"r","usageMetadata":{"promptTokenCount":9,"cachedContentTokenCount":4}}`}, all},
		"Interactions": {[]string{
			`{"event_type":"interaction.created","interaction":{"id":"r","model":"m"}}`,
			`{"event_type":"interaction.completed","interaction":{"usage":{"total_input_tokens":9,"total_cached_tokens":4}}}`,
		}, all},
		"Ollama": {[]string{`{"model":"m","done":true,"prompt_eval_count":9,"prompt_eval_cached_count":4}`}, facts{"m", "", 9, 4}},
		"DashScope": {[]string{
			`{"request_id":"r","output":{"text":"a","finish_reason":"stop"},"usage":{"input_tokens":9,"prompt_tokens_details":{"cached_tokens":4}}}`,
		}, facts{"", "r", 9, 4}},
		"Converse": {[]string{
			`{"messageStart":{}}`, `{"metadata":{"usage":{"inputTokens":3,"cacheReadInputTokens":4,"cacheWriteInputTokens":2}}}`,
		}, facts{"", "", 9, 4}},
		"Claude on Bedrock": {[]string{`{"chunk":{"bytes":"` + base64.StdEncoding.EncodeToString([]byte(claude)) + `"}}`}, all},
	} {
		ask := func(context.Context, retry.Request) (stream.Source, error) {
			return sse.FromReader(strings.NewReader("data: " + strings.Join(c.payloads, "\n\ndata: ") + "\n\n")), nil
		}
		source, _ := ask(t.Context(), retry.Request{})
		for _, s := range []*stream.Stream{stream.New(source), retry.New(t.Context(), ask, retry.Attempts(1))} {
			r := s.Wait()
			if diff := cmp.Diff(c.want, facts{r.Model, r.ID, r.Usage.Input, r.Usage.Cached}); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
		}
	}
}
