package main

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"

	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// An endpoint is a provider that speaks OpenAI's Chat Completions.
type endpoint struct{ baseURL, model, key string }

type chatRequest struct {
	Model     string          `json:"model"`
	Messages  []retry.Message `json:"messages"`
	Stream    bool            `json:"stream"`
	MaxTokens int             `json:"max_tokens,omitempty"`
}

func (e endpoint) asker(o order, wanted *schema.Schema) (retry.Ask, error) {
	instructions, err := wanted.Instructions(schema.Prompt{})
	if err != nil {
		return nil, err
	}
	conversation := []retry.Message{{Role: "system", Content: instructions}, {Role: "user", Content: o.Prompt}}
	return func(ctx context.Context, req retry.Request) (stream.Source, error) {
		body := chatRequest{Model: e.model, Messages: slices.Concat(conversation, req.Messages), Stream: true}
		if o.Cut {
			body.MaxTokens = 100
		}
		return e.post(ctx, body)
	}, nil
}

func (e endpoint) post(ctx context.Context, body chatRequest) (stream.Source, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	address, err := url.JoinPath(e.baseURL, "chat/completions")
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if req.Header.Set("Content-Type", "application/json"); e.key != "" {
		req.Header.Set("Authorization", "Bearer "+e.key)
	}
	resp, err := http.DefaultClient.Do(req) //nolint:bodyclose // The source closes it.
	if err != nil {
		return nil, err
	}
	return sse.Read(resp), nil
}
