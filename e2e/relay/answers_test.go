package relay

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

// What the model writes, and what the options below let a page see of it.
const (
	dish      = `{"scratchpad":"cheap","title":"红烧肉 🥘","url":"https://example.com/pork","steps":["Cut.","Simmer."]}`
	shownDish = `{"title":"红烧肉 🥘","url":"https://example.com/pork","steps":["Cut.","Simmer."]}`
	ids       = `{"orders":[{"id":1234567890123456789},{"id":1234567890123456790}]}`
	shownIDs  = `{"orders":[{"id":"1234567890123456789"},{"id":"1234567890123456790"}]}`
	halfDish  = `{"scratchpad":"cheap","title":"红烧肉 🥘","steps":["Cut.","Sim`
	shownHalf = `{"title":"红烧肉 🥘","steps":["Cut.","Sim"]}`
)

var (
	options = []relay.Option{
		relay.Hide("/scratchpad"), relay.Hold("/url"), relay.Prose(), relay.Tool("show_map"),
		relay.Interval(0), relay.Heartbeat(time.Second),
	}
	calls = []streamtest.Call{{Name: "query", Arguments: `{"sql":"SELECT 1"}`}, {Name: "show_map", Arguments: `{"city":"成都"}`}}
)

// attempts are the model's responses in each case.
var attempts = map[string][]streamtest.Response{
	"whole":         {{Text: "<think>Pork.</think>Here it is:\n```json\n" + dish + "\n```\nEnjoy."}},
	"ids":           {{Text: ids}},
	"question":      {{Text: "For how many people?"}},
	"calls":         {{Text: dish, Calls: calls}},
	"cut":           {{Text: halfDish, Ending: streamtest.Length()}},
	"cut-call":      {{Calls: []streamtest.Call{{Name: "show_map", Arguments: `{"city":"成都","zoom":[1,`}}, Ending: streamtest.Length()}},
	"stalled":       {{Text: halfDish, Ending: streamtest.Stall()}},
	"retried":       {{Text: `{"title":"a first try","steps":[oops]}`}, {Text: dish}},
	"retried-words": {{Text: "A first try:\n" + `{"title":"a first try","steps":[oops]}`}, {Text: "Again:\n" + dish}},
	"draft":         {{Text: "Maybe:\n" + `{"title":"a first thought"}` + "\nNo, pork.</think>Here:\n" + dish}},
}

func model(name string) relay.Model {
	return func(ctx context.Context) (*stream.Stream, error) {
		responses := attempts[name]
		return retry.New(ctx, func(_ context.Context, req retry.Request) (stream.Source, error) {
			response := responses[req.Attempt-1]
			response.Delay = 10 * time.Millisecond
			return response.Source(), nil
		}, retry.Attempts(len(responses))), nil
	}
}

// startSite serves an empty page, and all other paths by a handler.
func startSite(t *testing.T, handler http.Handler) (url string) {
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!doctype html>") })
	mux.HandleFunc("/favicon.ico", http.NotFound)
	mux.Handle("/", handler)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

// A view is what the ES module has at the end.
type view struct {
	Value, Prose string
	Calls        []string
	Outcome      string
	Streamed     bool
}
