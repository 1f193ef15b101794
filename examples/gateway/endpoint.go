package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/registry"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// An endpoint is a provider that speaks OpenAI's Chat Completions.
type endpoint struct {
	client    *http.Client
	url       string // of chat/completions
	model     string
	key       string
	maxTokens int        // for each request; 0 leaves it to the provider
	constrain schema.API // how the provider holds the model to the schema, if it does
}

// cutTokens is the token limit of an order that asks to be cut.
const cutTokens = 100

// newClient returns a client that waits only so long for a response to begin.
func newClient(timeout time.Duration) *http.Client {
	return &http.Client{Transport: &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: timeout}).DialContext,
		TLSHandshakeTimeout:   timeout,
		ResponseHeaderTimeout: timeout,
		IdleConnTimeout:       time.Minute,
	}}
}

func (e endpoint) asker(o order, wanted registry.Entry) (retry.Ask, error) {
	if o.Messy || o.Invalid {
		return nil, errors.New("only a recording can be made messy or invalid")
	}
	instructions, err := wanted.Schema.Instructions(schema.Prompt{})
	if err != nil {
		return nil, err
	}
	body, err := e.body(o, wanted.Schema)
	if err != nil {
		return nil, err
	}
	conversation := []retry.Message{{Role: "system", Content: instructions}, {Role: "user", Content: o.Prompt}}
	return func(ctx context.Context, req retry.Request) (stream.Source, error) {
		body["messages"] = slices.Concat(conversation, req.Messages)
		return e.post(ctx, body)
	}, nil
}

// body returns all of a request but its messages.
func (e endpoint) body(o order, wanted *schema.Schema) (map[string]any, error) {
	body := map[string]any{"model": e.model, "stream": true}
	limit := e.maxTokens
	if o.Cut && (limit == 0 || limit > cutTokens) {
		limit = cutTokens
	}
	if limit > 0 {
		body["max_tokens"] = limit
	}
	if e.constrain == "" {
		return body, nil
	}
	fields, err := wanted.Request(e.constrain)
	for name, value := range fields {
		body[name] = value
	}
	return body, err
}

func (e endpoint) post(ctx context.Context, body map[string]any) (stream.Source, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		req.Header.Set("Authorization", "Bearer "+e.key)
	}
	resp, err := e.client.Do(req) //nolint:bodyclose // The source closes it.
	if err != nil {
		return nil, err
	}
	source := sse.Read(resp)
	if resp.StatusCode >= http.StatusBadRequest {
		// Reading the provider's error here lets the gateway tell the page why it waits.
		defer source.Close()
		_, err := source.Next()
		return nil, err
	}
	return source, nil
}
