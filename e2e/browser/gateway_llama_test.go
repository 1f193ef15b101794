package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jsondrip/jsondrip/e2e/internal/rig"
	"github.com/jsondrip/jsondrip/e2e/servers"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
)

func TestGatewayWithLlama(t *testing.T) {
	// The model has random weights, so only enums keep its answer short.
	const menu = `{"type": "object", "required": ["title", "steps"], "additionalProperties": false, "properties": {
		"title": {"enum": ["麻婆豆腐"]},
		"steps": {"type": "array", "minItems": 4, "maxItems": 4, "items": {"enum": ["chop", "simmer", "勾芡"]}}}}`
	wanted, err := schema.Compile([]byte(menu))
	rig.Must(t, err)
	g := startGateway(t, buildGateway(t), "-endpoint", servers.Llama(t).URL+"/v1", "-model", servers.Model,
		"-schemas", folderWith(t, menu), "-constrain", "llama.cpp", "-max-tokens", "12", "-prefill", "-attempts", "60")
	got := rig.Browse[seen](t, "gateway", g.url, "generate:cut", "generate")

	cut, continued := got["generate:cut"], got["generate"]
	rig.Check(t, "Cut short", cut.Heading)
	checkHas(t, cut.Detail, "by the token limit")

	rig.Check(t, []any{"Complete", "麻婆豆腐", 4}, []any{continued.Heading, continued.Title, len(continued.Steps)})
	// No answer fits in 12 tokens, so a whole one was joined from several.
	checkHas(t, continued.Detail, fits+" The model was asked ")
	_, err = partial.Parse[partial.Value](continued.Raw, partial.Strict(), partial.Validate(wanted))
	rig.Must(t, err)
}

// A prompter stands before llama.cpp and adds a grammar to each request, since a model
// with random weights follows no prompt.
type prompter struct {
	url      string
	requests atomic.Int32
	ends     chan error // for each request, nil or the reason why the gateway did not read it all
}

func startPrompter(t *testing.T, llama *servers.Server, grammar string) *prompter {
	p := &prompter{ends: make(chan error, 10)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.requests.Add(1)
		p.ends <- forward(w, r, llama.URL, grammar)
	}))
	t.Cleanup(server.Close)
	p.url = server.URL + "/v1"
	return p
}

// forward passes the reply on slowly, so that a page has the time to press Stop.
func forward(w http.ResponseWriter, r *http.Request, url, grammar string) error {
	var body map[string]any
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return err
	}
	body["grammar"] = grammar
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(r.Context(), http.MethodPost, url+r.URL.Path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	req.Close = true // llama.cpp gives each open connection one of its few threads.
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	w.Header().Set("Content-Type", resp.Header.Get("Content-Type"))
	w.WriteHeader(resp.StatusCode)
	for range time.Tick(20 * time.Millisecond) {
		if _, err := io.CopyN(w, resp.Body, 256); err != nil || http.NewResponseController(w).Flush() != nil {
			break
		}
	}
	return context.Cause(r.Context())
}

func TestGatewayEndsEarlyWithLlama(t *testing.T) {
	binary, llama, anyObject := buildGateway(t), servers.Llama(t), folderWith(t, `{"type": "object"}`)
	visit := func(t *testing.T, p *prompter, scenario string) seen {
		return startGateway(t, binary, "-endpoint", p.url, "-model", servers.Model, "-schemas", anyObject, "-attempts", "2").visit(scenario)
	}

	t.Run("Stop", func(t *testing.T) {
		p := startPrompter(t, llama, `root ::= "{\"title\": \"Stir" " and stir"{300} "\"}"`)
		got := visit(t, p, "stop:Stir and")
		rig.Check(t, []string{"Stopped", "The answer was stopped."}, []string{got.Heading, got.Detail})
		checkHas(t, got.Title, "Stir and")
		if err := <-p.ends; !errors.Is(err, context.Canceled) {
			t.Errorf("the paid request ended with %v, and was not cancelled", err)
		}
		rig.Check(t, 1, p.requests.Load())
	})

	t.Run("no JSON", func(t *testing.T) {
		p := startPrompter(t, llama, `root ::= "Sorry, I cannot help"`)
		visit(t, p, "generate").check(t, seen{Heading: "No JSON", Detail: noJSON, Raw: "Sorry, I cannot help", Subscriptions: 1})
		rig.Check(t, 2, p.requests.Load())
	})
}
