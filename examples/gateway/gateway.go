package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/schema/registry"
	"github.com/jsondrip/jsondrip/stream"
)

type gateway struct {
	provider provider
	schemas  *registry.Registry
	options  []stream.Option // for every answer
	hub      relay.Hub

	mu       sync.Mutex
	receipts map[string]*receipt // by the order's key
}

// An order is what the page asks for. It cannot say where the answer comes from.
type order struct {
	Key    string `json:"key"` // random; orders with the same key share one generation
	Schema string `json:"schema"`
	Prompt string `json:"prompt"`

	Cut     bool `json:"cut"`     // a low token limit, and no continuation
	Messy   bool `json:"messy"`   // a recording with prose and slips
	Invalid bool `json:"invalid"` // a recording that breaks the schema comes first
}

// A receipt says what has become of an order.
type receipt struct {
	Events string `json:"events"` // the generation's URL

	// Delay says why the gateway is waiting to ask again, while it is.
	Delay string `json:"delay,omitempty"`

	// These are set when it ends.
	Attempts int    `json:"attempts,omitempty"`
	Replaced bool   `json:"replaced,omitempty"` // a bad answer was dropped for a new one
	Cause    string `json:"cause,omitempty"`    // what went wrong at the provider

	// Problems are the ways in which the last answer breaks the schema.
	Problems []partial.Problem `json:"problems,omitempty"`
}

// A provider is where answers come from.
type provider interface {
	// asker returns the function that makes each attempt at an order.
	asker(order, registry.Entry) (retry.Ask, error)
}

// policies say what the page sees of each schema's documents. With Hold it never shows
// half of an enum, such as "med". A product would drop RawText, and add Hide or Only.
var policies = map[string][]relay.Option{"recipe": {relay.Hold("/heat")}}

// retention is how long a generation and its receipt are kept after it ends.
const retention = 5 * time.Minute

func newGateway(from provider, schemas *registry.Registry, opts ...stream.Option) *gateway {
	return &gateway{
		provider: from,
		schemas:  schemas,
		options:  append(opts, stream.Observe(count)),
		hub:      relay.Hub{Retention: retention},
		receipts: map[string]*receipt{},
	}
}

func (g *gateway) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(shippedFolder("page")))
	mux.HandleFunc("GET /jsondrip.js", relay.Script)
	mux.HandleFunc("GET /settings", g.settings)
	mux.HandleFunc("GET /schemas", g.listSchemas)
	mux.HandleFunc("POST /generations", g.start)
	mux.HandleFunc("GET /generations/{id}", g.subscribe)
	mux.HandleFunc("DELETE /generations/{id}", g.stop)
	mux.HandleFunc("GET /receipts/{key}", g.showReceipt)
	mux.HandleFunc("GET /debug/vars", serveFigures)
	// Other sites must not spend the key through a visitor's browser.
	return http.NewCrossOriginProtection().Handler(mux)
}

func (g *gateway) settings(w http.ResponseWriter, _ *http.Request) {
	_, replaying := g.provider.(replay)
	reply(w, http.StatusOK, map[string]bool{"replay": replaying})
}

func (g *gateway) listSchemas(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, g.schemas.List())
}

func (g *gateway) start(w http.ResponseWriter, r *http.Request) {
	var o order
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, 64<<10))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&o); err != nil {
		http.Error(w, "bad request: "+err.Error(), http.StatusBadRequest)
		return
	}
	wanted, err := g.schemas.Find(o.Schema)
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	ask, err := g.provider.asker(o, wanted)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}

	o.Key = cmp.Or(o.Key, rand.Text())
	started, err := g.startOnce(r.Context(), o.Key, g.model(o, wanted, ask), policies[wanted.Name])
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	reply(w, http.StatusCreated, started)
}

// model returns the function that streams the answer to an order.
func (g *gateway) model(o order, wanted registry.Entry, ask retry.Ask) relay.Model {
	opts := append([]stream.Option{partial.Validate(wanted.Schema)}, g.options...)
	switch {
	case o.Cut && o.Invalid:
		opts = append(opts, retry.Attempts(2)) // The bad answer, and the cut one.
	case o.Cut:
		opts = append(opts, retry.Attempts(1))
	}
	return func(ctx context.Context) (*stream.Stream, error) {
		return retry.New(ctx, func(ctx context.Context, req retry.Request) (stream.Source, error) {
			logCause(req.Err, req.Attempt-1)
			g.setDelay(o.Key, "")
			source, err := ask(ctx, req)
			g.setDelay(o.Key, delayOf(err))
			return source, err
		}, opts...), nil
	}
}

func (g *gateway) setDelay(key, delay string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.receipts[key].Delay = delay
}

// startOnce starts a generation, unless the key has one already.
func (g *gateway) startOnce(ctx context.Context, key string, model relay.Model, policy []relay.Option) (receipt, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if found := g.receipts[key]; found != nil {
		return *found, nil
	}
	save := relay.OnEnd(func(_ context.Context, final relay.Final) error {
		g.finish(key, final.Result)
		return nil
	})
	id, err := g.hub.Start(ctx, model, append([]relay.Option{relay.RawText(), relay.Reasoning(), save}, policy...)...)
	if err != nil {
		return receipt{}, err
	}
	g.receipts[key] = &receipt{Events: "/generations/" + id}
	return *g.receipts[key], nil
}

// finish completes a receipt. The page gets the verdict only after this.
func (g *gateway) finish(key string, result *stream.Result) {
	logCause(result.Err, result.Attempts)
	g.mu.Lock()
	defer g.mu.Unlock()
	r := g.receipts[key]
	r.Attempts, r.Cause, r.Delay = result.Attempts, causeOf(result.Err), ""
	if invalid, ok := errors.AsType[*partial.InvalidError](result.Err); ok {
		r.Problems = invalid.Problems
	}
	for _, attempt := range result.Earlier {
		switch attempt.Outcome {
		case partial.NoJSON, partial.Invalid, partial.Malformed:
			r.Replaced = true
		}
	}
	time.AfterFunc(retention, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.receipts, key)
	})
}

func (g *gateway) showReceipt(w http.ResponseWriter, r *http.Request) {
	found, ok := g.receiptOf(r.PathValue("key"))
	if !ok {
		http.NotFound(w, r)
		return
	}
	reply(w, http.StatusOK, found)
}

func (g *gateway) receiptOf(key string) (receipt, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if found := g.receipts[key]; found != nil {
		return *found, true
	}
	return receipt{}, false
}

func (g *gateway) subscribe(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Has("drop") && r.Header.Get("Last-Event-ID") == "" {
		w = &dropping{ResponseWriter: w}
	}
	g.hub.Subscribe(w, r, r.PathValue("id"))
}

func (g *gateway) stop(w http.ResponseWriter, r *http.Request) {
	if err := g.hub.Stop(r.Context(), r.PathValue("id")); err != nil {
		http.Error(w, err.Error(), http.StatusNotFound) // A log in memory has no other error.
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
