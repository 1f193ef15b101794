package relay_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/stream"
)

// This answer is cut. The page gets what had arrived, and then a verdict that says so.
func Example() {
	ask := func(context.Context) (*stream.Stream, error) {
		return stream.New(stream.FromDeltas(stream.Delta{Text: `{"dish": "Mapo`, Finish: &stream.Finish{Class: stream.FinishLength}})), nil
	}
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/dish", nil)
	err := relay.Serve(w, r, ask)
	printData(w)
	fmt.Println(err)
	// Output:
	// {"type":"snapshot","version":1,"restarts":0,"documents":[]}
	// {"type":"patch","part":0,"index":0,"ops":[{"op":"add","path":"","value":{"dish":"Mapo"}}],"open":"/dish"}
	// {"type":"patch","part":0,"index":0,"outcome":"truncated","message":"the answer was cut short by the token limit","path":"/dish"}
	// {"type":"verdict","outcome":"truncated","message":"the answer was cut short by the token limit","path":"/dish"}
	// output cut by the token limit inside /dish, after 14 bytes
}

// model stands for a request to a provider, which would be made with the context
// and read with stream.New(sse.Read(resp)).
func model(context.Context) (*stream.Stream, error) {
	return stream.New(stream.FromSeq(slices.Values([]string{`{"dish": "麻婆`, `豆腐"}`}))), nil
}

func printData(w *httptest.ResponseRecorder) {
	for line := range strings.Lines(w.Body.String()) {
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			fmt.Print(data)
		}
	}
}

func ExampleServe() {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/dish", nil)
	if err := relay.Serve(w, r, model); err != nil {
		fmt.Println(err)
	}
	printData(w)
	// Output:
	// {"type":"snapshot","version":1,"restarts":0,"documents":[]}
	// {"type":"patch","part":0,"index":0,"ops":[{"op":"add","path":"","value":{"dish":"麻婆"}}],"open":"/dish"}
	// {"type":"patch","part":0,"index":0,"ops":[{"op":"append","path":"/dish","value":"豆腐"}],"closed":["/dish",""],"outcome":"complete"}
	// {"type":"verdict","outcome":"complete"}
}

// recommend stands for a model that writes more than a page should see.
func recommend(context.Context) (*stream.Stream, error) {
	tokens := []string{`{"scratchpad": "cheap first", "url": "https://exam`, `ple.com/tofu", `, `"dish": 7}`}
	return stream.New(stream.FromSeq(slices.Values(tokens))), nil
}

func ExampleRule() {
	dishName := func(_ context.Context, id int) (string, error) { return map[int]string{7: "麻婆豆腐"}[id], nil }

	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/dish", nil)
	err := relay.ServeObject(w, r, recommend, relay.Hide("/scratchpad"), relay.Hold("/url"), relay.Replace("/dish", dishName))
	fmt.Println(w.Body, err)
	// Output: {"url":"https://example.com/tofu","dish":"麻婆豆腐"} <nil>
}

func ExampleOnly() {
	type Card struct {
		URL string `json:"url"`
	}
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/dish", nil)
	err := relay.ServeObject(w, r, recommend, relay.Only[Card]())
	fmt.Println(w.Body, err)
	// Output: {"url":"https://example.com/tofu"} <nil>
}

func ExampleOnEnd() {
	save := func(_ context.Context, final relay.Final) error {
		fmt.Println(final.Result.Outcome, final.Value.Get("/scratchpad"), final.Shown)
		return nil
	}
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/dish", nil)
	if err := relay.Serve(w, r, recommend, relay.Hide("/scratchpad"), relay.OnEnd(save)); err != nil {
		fmt.Println(err)
	}
	// Output: complete "cheap first" {"url":"https://example.com/tofu","dish":7}
}

func ExampleEvents() {
	for event, err := range relay.Events(context.Background(), model) {
		if err != nil {
			fmt.Println(err) // The page has had its verdict.
			break
		}
		fmt.Printf("%s\n", event.Data) // Send it as one message of a WebSocket.
	}
	// Output:
	// {"type":"snapshot","version":1,"restarts":0,"documents":[]}
	// {"type":"patch","part":0,"index":0,"ops":[{"op":"add","path":"","value":{"dish":"麻婆"}}],"open":"/dish"}
	// {"type":"patch","part":0,"index":0,"ops":[{"op":"append","path":"/dish","value":"豆腐"}],"closed":["/dish",""],"outcome":"complete"}
	// {"type":"verdict","outcome":"complete"}
}

func ExampleServeChat() {
	showMap := func(context.Context) (*stream.Stream, error) {
		call := &stream.Call{ID: "call_1", Name: "show_map"}
		return stream.New(stream.FromDeltas(stream.Delta{Call: call, Text: `{"city": "成都"}`}, stream.Delta{End: true})), nil
	}
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/api/chat", nil)
	if err := relay.ServeChat(w, r, showMap, relay.Tool("show_map")); err != nil {
		fmt.Println(err)
	}
	printData(w)
	// Output:
	// {"type":"start"}
	// {"type":"start-step"}
	// {"type":"tool-input-start","toolCallId":"call_1","toolName":"show_map"}
	// {"type":"tool-input-delta","toolCallId":"call_1","inputTextDelta":"{\"city\":\"成都\"}"}
	// {"type":"tool-input-available","toolCallId":"call_1","toolName":"show_map","input":{"city":"成都"}}
	// {"type":"finish-step"}
	// {"type":"finish","finishReason":"tool-calls","messageMetadata":{"verdict":{"outcome":"complete"}}}
	// [DONE]
}

func ExampleServeAGUI() {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/agent", strings.NewReader(`{"threadId": "t1", "runId": "r1"}`))
	var run relay.Run
	if err := json.NewDecoder(r.Body).Decode(&run); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if err := relay.ServeAGUI(w, r, run, model); err != nil {
		fmt.Println(err)
	}
	printData(w)
	// Output:
	// {"type":"RUN_STARTED","threadId":"t1","runId":"r1"}
	// {"type":"STATE_SNAPSHOT","snapshot":{"dish":"麻婆"}}
	// {"type":"STATE_DELTA","delta":[{"op":"replace","path":"/dish","value":"麻婆豆腐"}]}
	// {"type":"RUN_FINISHED","threadId":"t1","runId":"r1"}
}

func ExampleServeObject() {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/dish", nil)
	if err := relay.ServeObject(w, r, model); err != nil {
		fmt.Println(err)
	}
	fmt.Println(w.Body)
	// Output: {"dish":"麻婆豆腐"}
}

func ExampleHub() {
	var hub relay.Hub
	defer hub.Close()

	// One request starts the generation, and tells the page its id.
	id, err := hub.Start(context.Background(), model)
	if err != nil {
		fmt.Println(err)
		return
	}

	// Any number of others follow it. The second comes after the end.
	r := httptest.NewRequest(http.MethodGet, "/generations/"+id, nil)
	first, second := httptest.NewRecorder(), httptest.NewRecorder()
	hub.Subscribe(first, r, id)
	hub.Subscribe(second, r, id)
	printData(second)
	// Output:
	// {"type":"snapshot","version":1,"restarts":0,"documents":[{"part":0,"index":0,"value":{"dish":"麻婆豆腐"},"outcome":"complete"}]}
	// {"type":"verdict","outcome":"complete"}
}

func ExampleHub_Stop() {
	var hub relay.Hub
	defer hub.Close()
	ctx := context.Background()
	id, err := hub.Start(ctx, func(context.Context) (*stream.Stream, error) {
		return stream.New(stream.FromChan(make(chan string))), nil // It never answers.
	})
	if err == nil {
		err = hub.Stop(ctx, id)
	}
	if err != nil {
		fmt.Println(err)
		return
	}

	var last relay.Event
	for event, err := range hub.Events(ctx, id, "") {
		if err != nil {
			fmt.Println(err)
			return
		}
		last = event
	}
	fmt.Printf("%s\n", last.Data)
	// Output: {"type":"verdict","outcome":"stopped","message":"the answer was stopped"}
}

func ExampleScript() {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /jsondrip.js", relay.Script)

	w := httptest.NewRecorder()
	mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/jsondrip.js", nil))
	fmt.Println(w.Header().Get("Content-Type"))
	// Output: text/javascript; charset=utf-8
}
