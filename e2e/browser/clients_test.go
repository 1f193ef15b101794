package browser

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jsondrip/jsondrip/e2e/internal/rig"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

var (
	longStep = strings.Repeat("小火慢炖。", 30)
	dish     = `{"title":"红烧肉 🥘","a/b~":{"":[1.5,null]},"steps":["Cut \"thick\" pieces.","` + longStep + `"]}`
	halfDish = `{"title":"红烧肉","steps":["Cut.","Sim`
	oddKeys  = `{"a":1,"__proto__":{"polluted":"yes"},"constructor":{"prototype":{"polluted":"yes"}},"z":2}`
)

// attempts are the model's responses in each case.
var attempts = map[string][]streamtest.Response{
	"whole":    {{Text: "Here:\n```json\n" + dish + "\n```"}},
	"call":     {{Calls: []streamtest.Call{{Name: "cook", Arguments: dish}}}},
	"cut":      {{Text: halfDish, Ending: streamtest.Length()}},
	"cut-late": {{Text: dish, Ending: streamtest.Length()}},
	"retried":  {{Text: `{"title":"a first try","steps":[oops]}`}, {Text: dish}},
	"draft":    {{Text: `{"title":"a first thought"} on second thoughts </think>` + dish}},
	"many":     {{Text: `{"n":1} {"n":2}` + dish}},
	"odd-keys": {{Text: oddKeys}},
	"broken":   {{Text: halfDish, Ending: streamtest.Stall()}},
}

type handler func(http.ResponseWriter, *http.Request, relay.Model, ...relay.Option) error

// result is what a function of clients.js returns.
type result struct {
	Value, Error, States string
	Updates              int
}

func testClient(t *testing.T, name string, serve handler, want map[string]result) {
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!doctype html>") })
	mux.HandleFunc("/jsondrip.js", relay.Script)
	mux.HandleFunc("/{case}", func(w http.ResponseWriter, r *http.Request) {
		responses := attempts[r.PathValue("case")]
		if responses == nil {
			http.NotFound(w, r)
			return
		}
		if r.PathValue("case") == "broken" {
			w = &breaking{ResponseWriter: w, after: `m"}]`}
		}
		opts := []relay.Option{relay.Interval(0), relay.AnswerTool("cook")}
		if r.PathValue("case") == "many" {
			opts = append(opts, relay.ManyDocuments())
		}
		// The verdict is judged as the browser got it.
		_ = serve(w, r, func(ctx context.Context) (*stream.Stream, error) {
			return retry.New(ctx, func(_ context.Context, req retry.Request) (stream.Source, error) {
				response := responses[req.Attempt-1]
				response.Delay = 3 * time.Millisecond
				return response.Source(), nil
			}, retry.Attempts(len(responses))), nil
		}, opts...)
	})
	server := httptest.NewServer(mux)
	defer server.Close()

	got := rig.Browse[result](t, name, server.URL, slices.Collect(maps.Keys(want))...)
	for name, r := range got {
		if r.Error == "" && r.Updates < 3 && name != "odd-keys" {
			t.Errorf("%s: only %d updates came before the end", name, r.Updates)
		}
		r.Updates = 0
		got[name] = r
	}
	rig.Check(t, want, got)
}

// breaking fails the response, with no verdict, once it has sent some text.
type breaking struct {
	http.ResponseWriter
	after string
	done  bool
}

func (b *breaking) Write(p []byte) (int, error) {
	b.done = b.done || strings.Contains(string(p), b.after)
	return b.ResponseWriter.Write(p)
}

func (b *breaking) FlushError() error {
	if err := http.NewResponseController(b.ResponseWriter).Flush(); err != nil || !b.done {
		return err
	}
	return io.ErrClosedPipe
}

func TestAGUIClient(t *testing.T) {
	serve := func(w http.ResponseWriter, r *http.Request, model relay.Model, opts ...relay.Option) error {
		var run relay.Run
		if err := json.NewDecoder(r.Body).Decode(&run); err != nil || run.RunID == "" || run.ThreadID == "" {
			t.Errorf("the request has %+v, %v", run, err)
		}
		return relay.ServeAGUI(w, r, run, model, opts...)
	}
	testClient(t, "agui", serve, map[string]result{
		"whole": {Value: dish}, "call": {Value: dish}, "retried": {Value: dish}, "draft": {Value: dish}, "many": {Value: dish},
		"odd-keys": {Value: oddKeys},
		"cut":      {Value: halfDish + `"]}`, Error: "truncated"},
		"cut-late": {Value: dish, Error: "truncated"},
	})
}

func TestUseObjectClient(t *testing.T) {
	failed := result{Error: "onError"}
	testClient(t, "useObject", relay.ServeObject, map[string]result{
		"whole": {Value: dish}, "call": {Value: dish},
		"cut": failed, "cut-late": failed, "retried": failed, "draft": failed, "many": failed,
	})
}

func TestOwnModule(t *testing.T) {
	const closed, open = "closed closed closed closed closed absent absent", "open closed open closed open absent absent"
	whole := result{Value: dish, States: closed}
	for _, name := range []string{"byURL", "fetched"} {
		t.Run(name, func(t *testing.T) {
			testClient(t, name, relay.Serve, map[string]result{
				"whole": whole, "call": whole, "retried": whole, "draft": whole,
				"many":     {Value: "{\"n\":1}\n{\"n\":2}\n" + dish, States: closed},
				"odd-keys": {Value: oddKeys, States: "closed absent absent absent absent absent absent"},
				"cut":      {Value: halfDish + `"]}`, Error: "truncated", States: open},
				"broken":   {Value: halfDish + `"]}`, Error: "failed", States: open},
				"cut-late": {Value: dish, Error: "truncated", States: closed},
				"missing":  {Error: "failed", States: strings.Repeat(" ", 6)},
			})
		})
	}
}

func TestModuleKeepsIdentities(t *testing.T) {
	rig.Node(t, "--test", "module.test.js")
}
