package relay

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"slices"
	"testing"

	"github.com/coder/websocket"

	"github.com/jsondrip/jsondrip/e2e/internal/rig"
	"github.com/jsondrip/jsondrip/relay"
)

// browse runs a function of clients.js for each case, and checks what it saw.
func browse[Seen any](t *testing.T, client string, handler http.HandlerFunc, want map[string]Seen) {
	t.Helper()
	rig.Check(t, want, rig.Browse[Seen](t, client, startSite(t, handler), slices.Sorted(maps.Keys(want))...))
}

type chat struct {
	Parts, Ran             []string // Ran is what onToolCall got.
	Status, Outcome, Error string
	Streamed               bool
}

// optionsFor returns the context and the options of a case. They stop an answer that is going
// to stall, after its first step.
func optionsFor(ctx context.Context, name string) (context.Context, []relay.Option) {
	if name != "stalled" {
		return ctx, options
	}
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, append(slices.Clone(options), relay.Hold("/steps/1"), relay.Replace("/steps/0", func(_ context.Context, step string) (string, error) {
		cancel(relay.ErrStopped)
		return step, nil
	}))
}

func serveChat(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Messages []struct{ Parts []struct{ Text string } }
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	question := body.Messages[0].Parts[0].Text
	ctx, opts := optionsFor(r.Context(), question)
	_ = relay.ServeChat(w, r.WithContext(ctx), model(question), opts...) // The verdict is judged as the browser got it.
}

func TestUseChat(t *testing.T) {
	const document = "data-document " + shownDish
	complete := func(parts ...string) chat {
		return chat{Parts: parts, Status: "ready", Outcome: "complete", Streamed: true}
	}
	cut := func(parts ...string) chat {
		return chat{Parts: parts, Status: "error", Outcome: "truncated", Error: "the answer was cut sho", Streamed: true}
	}
	called := complete(document, `tool-show_map input-available {"city":"成都"}`)
	called.Ran = []string{`{"city":"成都"}`}
	both := map[string]chat{
		"whole":    complete("text Here it is:", document, "text Enjoy."),
		"question": complete("text For how many people?"),
		"calls":    called,
		"retried":  complete(document),
		"ids":      complete("data-document " + shownIDs),
		"cut":      cut("data-document " + shownHalf),
		"cut-call": cut(`tool-show_map output-error {"city":"成都","zoom":[1]}`),
		"stalled":  {Parts: []string{`data-document {"title":"红烧肉 🥘","steps":["Cut."]}`}, Status: "ready", Outcome: "stopped", Streamed: true},
	}

	t.Run("version 7", func(t *testing.T) {
		want := maps.Clone(both)
		want["retried-words"], want["draft"] = complete("text Again:", document), complete("text Here:", document)
		browse(t, "useChat7", serveChat, want)
	})
	t.Run("version 6", func(t *testing.T) {
		want := maps.Clone(both)
		want["retried-words"] = chat{ // It does not know reset-step.
			Parts:  []string{"text A first try:", `data-document {"title":"a first try","steps":[]}`},
			Status: "error", Error: "Type validation failed", Streamed: true,
		}
		browse(t, "useChat6", serveChat, want)
	})
}

func TestAGUIMessages(t *testing.T) {
	browse(t, "agui", func(w http.ResponseWriter, r *http.Request) {
		name := path.Base(r.URL.Path)
		ctx, opts := optionsFor(r.Context(), name)
		_ = relay.ServeAGUI(w, r.WithContext(ctx), relay.Run{ThreadID: "t", RunID: "r"}, model(name), opts...)
	}, map[string][]string{
		"draft":   {shownDish, "Here:"},
		"stalled": {`{"title":"红烧肉 🥘","steps":["Cut."]}`, "cancelled"},
		"ids":     {shownIDs},
		"calls":   {shownDish, "", `show_map {"city":"成都"}`},
	})
}

func serveWebSocket(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer socket.Close(websocket.StatusNormalClosure, "")
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	go func() {
		_, _, err := socket.Read(r.Context())
		if err == nil {
			err = relay.ErrStopped // The only message is "stop".
		}
		cancel(err)
	}()
	for event, err := range relay.Events(ctx, model(path.Base(r.URL.Path)), options...) {
		if err != nil || socket.Write(r.Context(), websocket.MessageText, event.Data) != nil {
			return
		}
	}
}

func TestWebSocket(t *testing.T) {
	browse(t, "webSocket", serveWebSocket, map[string]view{
		"draft":    {Value: shownDish, Prose: "Here:", Outcome: "complete", Streamed: true},
		"question": {Prose: "For how many people?", Outcome: "complete", Streamed: true},
		"calls":    {Value: shownDish, Calls: []string{`show_map {"city":"成都"}`}, Outcome: "complete", Streamed: true},
		"cut":      {Value: shownHalf, Outcome: "truncated", Streamed: true},
		"stalled":  {Value: shownHalf, Outcome: "stopped", Streamed: true},
	})
}
