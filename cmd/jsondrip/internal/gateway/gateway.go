// Package gateway is jsondrip serve: a Chat Completions endpoint in front of another one.
//
// A request that asks for JSON or offers tools becomes one stream of package retry, which does
// all of the checking, continuing and asking again. This package only reads the request
// (request.go, rules.go, tool_choice.go), sends it on (upstream.go), follows the stream
// (exchange.go), writes the reply (reply*.go) and reports on it (metrics.go, record.go).
// Any other request is proxied.
package gateway

import (
	"context"
	"errors"
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/registry"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// A Config is what the command's flags say.
type Config struct {
	Upstream  *url.URL // from [ParseUpstream]
	Constrain string   // one of [Constraints]
	Continue  string   // one of [Continuations]

	Registry *registry.Registry // may be nil
	Schema   []schema.Option    // for the schemas that requests bring
	Stream   []stream.Option
	Wire     []sse.Option

	Attempts    int     // for each request
	ExtraRate   float64 // of all requests beyond a client's first, in a second
	RepairModel string  // empty if there is none

	Timeout            time.Duration // of one request, with all of its attempts
	MaxBody, MaxSchema int           // in bytes
	MaxRequests        int           // that are sent upstream, at one time

	Record io.Writer // may be nil
	Sample int       // one good answer in this many is recorded, or none if it is 0

	Log     *log.Logger
	Explain func(error) string // gives an error's message, with the flag that raises any limit in it
}

const (
	repairCacheSize = 16 << 20

	// extraBurst is how long unused extra requests are saved up.
	extraBurst = 10 * time.Second

	// These bound the waits for a client. The last is how long it has to take a verdict.
	headerTimeout    = 10 * time.Second
	bodyTimeout      = time.Minute
	keepAliveTimeout = 2 * time.Minute
	verdictTimeout   = 5 * time.Second
)

// A Gateway is the handler of all routes. All that it keeps between requests is caches and
// counts, so replicas need to share nothing.
type Gateway struct {
	config   Config
	routes   *http.ServeMux
	upstream *upstream
	wire     []sse.Option
	rules    *ruleCache
	repairer *retry.Repairer // nil without a repair model
	extra    *rate.Limiter
	running  chan struct{} // has an element for each request that is running
	metrics  *metrics
	recorder *recorder // nil if nothing is recorded
}

// New returns a gateway that is ready to serve.
func New(config Config) *Gateway {
	g := &Gateway{
		config: config, routes: http.NewServeMux(), upstream: newUpstream(config.Upstream, config.Log),
		wire: append(slices.Clone(config.Wire), sse.As(sse.OpenAIChat)), rules: newRuleCache(), metrics: newMetrics(),
		running: make(chan struct{}, config.MaxRequests),
		extra:   rate.NewLimiter(rate.Limit(config.ExtraRate), int(math.Ceil(config.ExtraRate*extraBurst.Seconds()))),
	}
	if config.RepairModel != "" {
		g.repairer = retry.NewRepairer(askRepairModel, repairCacheSize)
	}
	if config.Record != nil {
		g.recorder = &recorder{to: config.Record, sample: config.Sample, log: config.Log, lost: g.metrics.lostRecords}
	}

	g.routes.HandleFunc("POST /v1/chat/completions", g.bounded(g.complete))
	g.routes.HandleFunc("GET /v1/models", g.bounded(func(w http.ResponseWriter, r *http.Request) { g.upstream.pass(w, r, modelsPath, nil) }))
	g.routes.HandleFunc("GET /schemas", g.listSchemas)
	g.routes.HandleFunc("GET /schemas/{id...}", g.showSchema)
	g.routes.Handle("GET /metrics", g.metrics.handler())
	g.routes.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	g.routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refusal(http.StatusNotFound, "not_found", "",
			"the gateway answers POST /v1/chat/completions, and GET /v1/models, /schemas, /metrics and /health").write(w)
	})
	return g
}

// ServeHTTP answers one request, within the timeout.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeoutCause(r.Context(), g.config.Timeout, errTimeout)
	defer cancel()
	g.routes.ServeHTTP(w, r.WithContext(ctx))
}

// Serve answers requests until ctx is done. It then takes no more, and returns once those that
// are running have finished.
func (g *Gateway) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: g, ErrorLog: g.config.Log, ReadHeaderTimeout: headerTimeout, IdleTimeout: keepAliveTimeout,
		ReadTimeout: min(bodyTimeout, g.config.Timeout), WriteTimeout: g.config.Timeout + verdictTimeout,
	}
	defer g.upstream.transport.CloseIdleConnections()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
		g.config.Log.Print("stopping once the running requests have finished")
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}

// bounded refuses a request that is one too many, before its body is read.
func (g *Gateway) bounded(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case g.running <- struct{}{}:
			defer func() { <-g.running }()
			handle(w, r)
		default:
			g.refuse(w, busyError(g.config.MaxRequests))
		}
	}
}

// refuse answers a request that is not sent upstream.
func (g *Gateway) refuse(w http.ResponseWriter, refused *apiError) {
	g.metrics.badRequests.WithLabelValues(refused.Code).Inc()
	refused.write(w)
}

// complete answers a request for a chat completion.
func (g *Gateway) complete(w http.ResponseWriter, r *http.Request) {
	request, refused := g.readRequest(w, r)
	switch {
	case refused != nil:
		g.refuse(w, refused)
	case request.answer == nil && request.tools == nil:
		g.metrics.passed.Inc()
		g.upstream.pass(w, r, completionsPath, request.body)
	default:
		g.metrics.running.Inc()
		defer g.metrics.running.Dec()
		newExchange(g, w, r, request).run(r.Context())
	}
}

func (g *Gateway) listSchemas(w http.ResponseWriter, _ *http.Request) {
	type listed struct {
		ID      string `json:"id"`
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	list := []listed{}
	if g.config.Registry != nil {
		for _, entry := range g.config.Registry.List() {
			list = append(list, listed{entry.String(), entry.Name, entry.Version})
		}
	}
	writeJSON(w, http.StatusOK, map[string][]listed{"schemas": list})
}

func (g *Gateway) showSchema(w http.ResponseWriter, r *http.Request) {
	entry, err := g.findSchema(r.PathValue("id"))
	if err != nil {
		refusal(http.StatusNotFound, "not_found", "", err.Error()).write(w)
		return
	}
	writeJSON(w, http.StatusOK, entry.Schema)
}

func (g *Gateway) findSchema(id string) (registry.Entry, error) {
	if g.config.Registry == nil {
		return registry.Entry{}, errors.New("the gateway has no schemas of its own, since it was started without --registry")
	}
	return g.config.Registry.Find(id)
}
