package retry_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

func TestOneStreamOverEachKindOfTroubleInEveryFormat(t *testing.T) {
	for _, format := range []sse.Format{sse.OpenAIChat, sse.OpenAIResponses, sse.Anthropic, sse.Gemini, sse.Ollama} {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				responses := []streamtest.Response{
					{Reasoning: "Three words.", Text: `{"words": ["春`, Ending: streamtest.Length()},
					{Ending: streamtest.Status(429, "Slow down.")},
					{Text: `天", "夏`, Ending: streamtest.Drop()},
					{Text: `天", "秋`, Ending: streamtest.Stall()},
					{Reasoning: "The last.", Text: `天"]}`},
				}
				got, err := watch(retry.New(t.Context(), func(_ context.Context, req retry.Request) (stream.Source, error) {
					r := responses[req.Attempt-1]
					r.Format, r.Text = format, req.Anchor+r.Text
					return r.Source(), nil
				}, retry.Attempts(len(responses))))
				if diff := cmp.Diff(seen{Docs: []string{`{"words":["春天","夏天","秋天"]}`}}, got); err != nil || diff != "" {
					t.Error(err, diff)
				}
			})
		})
	}
}
