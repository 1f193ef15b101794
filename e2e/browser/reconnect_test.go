package browser

import (
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jsondrip/jsondrip/e2e/internal/rig"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/stream"
)

// subscribed is what the function subscribe of clients.js returns.
type subscribed struct {
	Outcome, Message, Value string
	Reconnects, Snapshots   int
}

// A deploy is a hub behind a proxy, with one generation. The first connection breaks in the
// middle of the answer, the next ones meet errors, and the one after those gets the rest.
type deploy struct {
	hub      relay.Hub
	id       string
	tokens   chan string
	statuses []int // of the errors

	mu          sync.Mutex
	credentials []string // of each request
}

func newDeploy(t *testing.T, statuses ...int) *deploy {
	d := &deploy{tokens: make(chan string, 2), statuses: statuses}
	t.Cleanup(d.hub.Close)
	var err error
	d.id, err = d.hub.Start(t.Context(), func(context.Context) (*stream.Stream, error) {
		return stream.New(stream.FromChan(d.tokens)), nil
	}, relay.Interval(0))
	rig.Must(t, err)
	return d
}

func (d *deploy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.mu.Lock()
	earlier := len(d.credentials)
	d.credentials = append(d.credentials, r.Header.Get("Authorization"))
	d.mu.Unlock()
	switch {
	case earlier == 0:
		d.tokens <- halfDish
		w = &breaking{ResponseWriter: w, after: "Sim"}
	case earlier <= len(d.statuses):
		http.Error(w, "the proxy has no server", d.statuses[earlier-1])
		return
	case earlier == len(d.statuses)+1:
		d.tokens <- `mer."]}`
		close(d.tokens)
	}
	d.hub.Subscribe(w, r, d.id)
}

// private answers only a request with the right token or cookie.
func private(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := r.Header.Get("Authorization")
		switch {
		case strings.HasPrefix(token, "Bearer good"):
			next.ServeHTTP(w, r)
		case token == "":
			http.Error(w, "who is there?", http.StatusUnauthorized)
		default:
			http.Error(w, "not allowed", http.StatusForbidden)
		}
	})
}

// withCookie answers a page of any origin that sends the cookie. Like a server that was written
// for an EventSource, it allows no header in a preflight.
func withCookie(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
		w.Header().Set("Access-Control-Allow-Credentials", "true")
		if r.Header.Get("Cookie") != "user=good" {
			http.Error(w, "who is there?", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func TestWatchReconnects(t *testing.T) {
	renewed := newDeploy(t, 502)
	var requests, calls atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!doctype html>") })
	mux.HandleFunc("/jsondrip.js", relay.Script)
	mux.Handle("/deploy", newDeploy(t, 502, 503, 504))
	mux.Handle("/expired", newDeploy(t, 502, 404))
	mux.Handle("/left", newDeploy(t))
	mux.Handle("/private", private(newDeploy(t, 502)))
	mux.Handle("/renewed", private(renewed))
	mux.Handle("/cookie", withCookie(newDeploy(t, 502)))
	mux.Handle("/foreign", withCookie(newDeploy(t, 502)))
	// The proxy gives up on the first request, which may have started the model.
	mux.HandleFunc("/serve", func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 {
			http.Error(w, "the server is slow", http.StatusGatewayTimeout)
			return
		}
		_ = relay.Serve(w, r, func(context.Context) (*stream.Stream, error) { // The verdict is judged as the page got it.
			calls.Add(1)
			return stream.New(stream.FromDeltas()), nil
		})
	})
	server, elsewhere := httptest.NewServer(mux), httptest.NewServer(mux)
	defer server.Close()
	defer elsewhere.Close()

	// One snapshot shows that the page resumed after its last event.
	resumed := func(reconnects int) subscribed {
		return subscribed{Outcome: "complete", Value: halfDish + `mer."]}`, Reconnects: reconnects, Snapshots: 1}
	}
	unauthorized := subscribed{Outcome: "failed", Message: "the server needs valid credentials (status 401)"}
	want := map[string]subscribed{
		"/deploy":          resumed(4),
		"/private#token":   resumed(2),
		"/renewed#renewed": resumed(2),
		"/cookie":          resumed(2),
		"/private":         unauthorized,
		"/private#wrong":   {Outcome: "failed", Message: "the server does not allow access to this answer (status 403)"},
		"/expired":         {"failed", "the server has no such answer (status 404)", halfDish + `"]}`, 2, 1},
		"/left#abort":      {Message: "AbortError", Reconnects: 1, Snapshots: 1},
		"/":                {Outcome: "failed", Message: "the server's reply is not a stream of events"},
		"/serve":           {Outcome: "failed", Message: "the answer could not be completed: the connection was lost", Reconnects: 1},

		elsewhere.URL + "/foreign#cookies": resumed(2),
		elsewhere.URL + "/foreign":         unauthorized,
	}
	rig.Check(t, want, rig.Browse[subscribed](t, "subscribe", server.URL, slices.Collect(maps.Keys(want))...))
	rig.Check(t, 0, calls.Load())
	renewed.mu.Lock()
	defer renewed.mu.Unlock()
	rig.Check(t, []string{"Bearer good 1", "Bearer good 2", "Bearer good 3"}, renewed.credentials)
}
