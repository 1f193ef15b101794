package main

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"slices"

	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/stream"
)

// relayProbes covers the ways to a browser, writing to memory. All but one send an
// update for every token, which is the most that they can be asked to do.
func relayProbes[T any](w input, s shape) []probe {
	request := httptest.NewRequest(http.MethodGet, "/", nil)
	var body bytes.Buffer
	serving := func(serve func(http.ResponseWriter, relay.Model) error) func(*workload.Text) ([]byte, error) {
		return func(t *workload.Text) ([]byte, error) {
			body.Reset()
			err := serve(&recorder{header: http.Header{}, body: &body}, func(context.Context) (*stream.Stream, error) {
				return stream.New(tokensOf(t)), nil
			})
			return body.Bytes(), err
		}
	}
	var plain []relay.Option
	if s.elements == "" {
		plain = append(plain, relay.ManyDocuments())
	}
	always := slices.Concat(plain, []relay.Option{relay.Interval(0)})
	rules := []relay.Option{relay.Only[T](), relay.Hold("/*/updated")}
	if s.strings != s.elements { // A string is not sent where a hidden path would go on into it.
		rules = append(rules, relay.Hide("/*/secret"))
	}
	return []probe{
		newProbe("relay.Serve", w, 0, serving(func(w http.ResponseWriter, model relay.Model) error {
			return relay.Serve(w, request, model, always...)
		}), relaysLast),
		newProbe("relay.Serve-coalesced", w, 0, serving(func(w http.ResponseWriter, model relay.Model) error {
			return relay.Serve(w, request, model, plain...)
		}), relaysLast),
		newProbe("relay.Serve-rules", w, 0, serving(func(w http.ResponseWriter, model relay.Model) error {
			return relay.Serve(w, request, model, slices.Concat(always, rules)...)
		}), relaysLast),
		newProbe("relay.ServeChat", w, 0, serving(func(w http.ResponseWriter, model relay.Model) error {
			return relay.ServeChat(w, request, model, always...)
		}), chatsLast),
		newProbe("relay.ServeAGUI", w, 0, serving(func(w http.ResponseWriter, model relay.Model) error {
			return relay.ServeAGUI(w, request, relay.Run{ThreadID: "thread", RunID: "run"}, model, always...)
		}), relaysLast),
		newProbe("relay.ServeObject", w, oneDocument, serving(func(w http.ResponseWriter, model relay.Model) error {
			return relay.ServeObject(w, request, model, always...)
		}), func(t *workload.Text, body []byte) error { return spellsLast(t, string(body)) }),
		newProbe("relay.Hub", w, 0, serving(func(w http.ResponseWriter, model relay.Model) error {
			var hub relay.Hub
			defer hub.Close()
			id, err := hub.Start(request.Context(), model, always...)
			if err == nil {
				hub.Subscribe(w, request, id)
			}
			return err
		}), relaysLast),
	}
}
