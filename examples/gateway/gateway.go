package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"slices"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
)

type gateway struct {
	provider provider
	schemas  map[string]*schema.Schema
	logText  bool
	hub      relay.Hub
}

// An order is what the page asks for. It cannot say where the answer comes from.
type order struct {
	Schema string `json:"schema"`
	Prompt string `json:"prompt"`

	Cut     bool `json:"cut"`     // a low token limit, and no second attempt
	Messy   bool `json:"messy"`   // a recording with prose and slips
	Invalid bool `json:"invalid"` // a recording that breaks the schema comes first
}

// A provider is where answers come from.
type provider interface {
	// asker returns the function that makes each attempt at an order.
	asker(order, *schema.Schema) (retry.Ask, error)
}

func (g *gateway) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(shippedFolder("page")))
	mux.HandleFunc("GET /jsondrip.js", relay.Script)
	mux.HandleFunc("GET /settings", g.settings)
	mux.HandleFunc("POST /generations", g.start)
	mux.HandleFunc("GET /generations/{id}", g.subscribe)
	mux.HandleFunc("GET /debug/vars", serveFigures)
	// Other sites must not spend the key through a visitor's browser.
	return http.NewCrossOriginProtection().Handler(mux)
}

func (g *gateway) settings(w http.ResponseWriter, _ *http.Request) {
	_, replaying := g.provider.(replay)
	reply(w, http.StatusOK, struct {
		Schemas []string `json:"schemas"`
		Replay  bool     `json:"replay"`
	}{slices.Sorted(maps.Keys(g.schemas)), replaying})
}

func (g *gateway) start(w http.ResponseWriter, r *http.Request) {
	var o order
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, 64<<10))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&o); err != nil {
		http.Error(w, "bad request: "+err.Error(), http.StatusBadRequest)
		return
	}
	wanted := g.schemas[o.Schema]
	if wanted == nil {
		http.Error(w, "no such schema", http.StatusNotFound)
		return
	}
	ask, err := g.provider.asker(o, wanted)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}

	logTo := stream.Log
	if g.logText {
		logTo = stream.LogWithText
	}
	opts := []stream.Option{partial.Validate(wanted), stream.Observe(count), logTo(slog.Default())}
	if o.Cut {
		opts = append(opts, retry.Attempts(1))
	}
	id, err := g.hub.Start(r.Context(), func(ctx context.Context) (*stream.Stream, error) {
		return retry.New(ctx, ask, opts...), nil
	}, relay.RawText())
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	reply(w, http.StatusCreated, map[string]string{"events": "/generations/" + id})
}

func (g *gateway) subscribe(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Has("drop") && r.Header.Get("Last-Event-ID") == "" {
		w = &dropping{ResponseWriter: w}
	}
	g.hub.Subscribe(w, r, r.PathValue("id"))
}

// dropping breaks the connection after some updates, to show the page resuming.
type dropping struct {
	http.ResponseWriter
	flushes int
}

func (d *dropping) FlushError() error {
	if d.flushes++; d.flushes > 25 {
		panic(http.ErrAbortHandler)
	}
	return http.NewResponseController(d.ResponseWriter).Flush()
}

func (d *dropping) Unwrap() http.ResponseWriter { return d.ResponseWriter }

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client has left.
}

// loopbackOnly refuses other host names, which a site could point at this machine
// to pass for the same origin.
func loopbackOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isLoopback(r.Host) {
			http.Error(w, "this gateway answers only to localhost", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	ip, _ := netip.ParseAddr(host) // A name gives the zero address.
	return host == "localhost" || ip.IsLoopback()
}
