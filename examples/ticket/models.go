package main

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// hosted returns a model behind a Chat Completions API.
func hosted(url, name, key string) model {
	return func(ctx context.Context, messages []retry.Message) (stream.Source, error) {
		body, err := json.Marshal(map[string]any{"model": name, "messages": messages, "stream": true})
		if err != nil {
			return nil, err
		}
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(url, "/")+"/chat/completions", bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		req.Header.Set("Content-Type", "application/json")
		if key != "" {
			req.Header.Set("Authorization", "Bearer "+key)
		}
		resp, err := http.DefaultClient.Do(req) //nolint:bodyclose // The stream closes it.
		if err != nil {
			return nil, err
		}
		return sse.Read(resp), nil
	}
}

var samples = []string{
	"导出报表时页面一直转圈。",
	"The app crashed at checkout and charged me twice.",
	"It doesn't work.",
	"Please rename my workspace.",
}

// script has the reply to each sample, and then the reply to a correction.
var script = map[string][]string{
	samples[0]: {`{"team": "technical", "priority": "normal", "refund": false, "summary": "导出报表时页面卡住"}`},
	samples[1]: {
		`{"team": "technical", "priority": "urgent", "refund": true, "summary": "Charged twice after a crash"}`,
		`{"team": "billing", "priority": "urgent", "refund": true, "summary": "Charged twice after a crash"}`,
	},
	samples[2]: {`{"error": "The ticket names no product or symptom.", "need": ["the product", "what happens"]}`},
	samples[3]: {"That is one for the account team.", "I would send it to the account team."},
}

// scripted stands in for a model. The ticket is the second message, and a
// correction the third.
func scripted(_ context.Context, messages []retry.Message) (stream.Source, error) {
	return stream.FromText(strings.NewReader(script[messages[1].Content][len(messages)-2])), nil
}
