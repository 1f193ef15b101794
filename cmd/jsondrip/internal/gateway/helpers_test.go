package gateway

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jsondrip/jsondrip/schema/registry"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

const (
	key    = "sk-test-0123456789"
	prompt = "Plan a trip for the Lindqvist family, whose door code is 4711."

	tripSchema = `{"type":"object","properties":{"city":{"type":"string"},"days":{"type":"integer"}},"required":["city","days"],"additionalProperties":false}`
	trip       = `{"city":"Oslo","days":3}`
	badTrip    = `{"city":"Oslo","days":"three"}`

	// These are members of a request.
	wantsTrip = `"response_format":{"type":"json_schema","json_schema":{"name":"trip","schema":` + tripSchema + `}}`
	hasTools  = `"tools":[{"type":"function","function":{"name":"book","parameters":` + tripSchema + `}}]`
	streamed  = `"stream":true`
)

// ask returns the body of a request with these further members.
func ask(members ...string) string {
	start := fmt.Sprintf(`"model":"big", "messages":[{"role":"user","content":%q}]`, prompt)
	return "{" + strings.Join(append([]string{start}, members...), ", ") + "}"
}

func says(text string) streamtest.Response { return streamtest.Response{Text: text} }

// cutTrip is the start of a trip that meets the token limit.
var cutTrip = streamtest.Response{Text: `{"city":"Os`, Ending: streamtest.Length()}

func calls(name string, arguments ...string) (r streamtest.Response) {
	for _, each := range arguments {
		r.Calls = append(r.Calls, streamtest.Call{Name: name, Arguments: each})
	}
	return r
}

// A rig is a gateway in front of a fake upstream, both on loopback.
type rig struct {
	t       *testing.T
	url     string
	gateway *Gateway

	mu       sync.Mutex
	received []received
	written  bytes.Buffer // the records and the log
}

// received is a request as the upstream got it.
type received struct {
	uri    string
	header http.Header
	body   string
}

// newRig starts a gateway with the command's defaults, which change may alter. The upstream gives
// its nth request to the nth handler, and repeats the last.
func newRig(t *testing.T, change func(*Config), handlers ...http.Handler) *rig {
	t.Helper()
	r := &rig{t: t}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body) // A test compares what arrived.
		r.mu.Lock()
		handler := handlers[min(len(r.received), len(handlers)-1)]
		r.received = append(r.received, received{request.RequestURI, request.Header, string(body)})
		r.mu.Unlock()
		handler.ServeHTTP(w, request)
	}))
	t.Cleanup(upstream.Close)

	config := Config{
		Upstream: must(ParseUpstream(upstream.URL)), Constrain: asIs, Continue: followUp, Attempts: 3, ExtraRate: 1000,
		Timeout: time.Minute, MaxRequests: 100, MaxBody: 1 << 20, MaxSchema: 1 << 16, Record: r, Log: log.New(r, "", 0), Explain: error.Error,
		Registry: must(registry.Load(fstest.MapFS{"trip/v1.json": {Data: []byte(tripSchema)}})),
	}
	if change != nil {
		change(&config)
	}
	r.gateway = New(config)
	server := httptest.NewServer(r.gateway)
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) Write(text []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.written.Write(text)
}

func (r *rig) output() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.written.String()
}

func (r *rig) requests() []received {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.received)
}

// A response is what the gateway sent.
type response struct {
	status int
	header http.Header
	body   string
}

// open makes a request with the key. The headers are names and values in turn.
func (r *rig) open(method, path, body string, headers ...string) *http.Response {
	request := must(http.NewRequestWithContext(r.t.Context(), method, r.url+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+key)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	return must(http.DefaultTransport.RoundTrip(request))
}

func (r *rig) send(method, path, body string, headers ...string) response {
	got := r.open(method, path, body, headers...)
	defer got.Body.Close()
	return response{got.StatusCode, got.Header, string(must(io.ReadAll(got.Body)))}
}

func (r *rig) get(path string) response { return r.send(http.MethodGet, path, "") }

func (r *rig) post(body string, headers ...string) response {
	return r.send(http.MethodPost, "/v1/chat/completions", body, headers...)
}

// A reply is what a client makes of a response, streamed or not.
type reply struct {
	Status             int
	Content, Reasoning string
	Calls              []string // each one's name, a space and its arguments
	Finish             string
	Code               string // of the error
}

func answered(content string) reply { return reply{Status: 200, Content: content, Finish: "stop"} }
func called(calls ...string) reply  { return reply{Status: 200, Calls: calls, Finish: "tool_calls"} }
func failed(code string) reply      { return reply{Status: 422, Code: code} }

// brokeOff is a streamed reply that ended with an error event.
func brokeOff(content, code string) reply { return reply{Status: 200, Content: content, Code: code} }

func (r response) reply() reply {
	type message struct {
		Content   string
		Reasoning string `json:"reasoning_content"`
		Calls     []struct {
			Function struct{ Name, Arguments string }
		} `json:"tool_calls"`
	}
	got := reply{Status: r.status}
	for event := range strings.SplitSeq(strings.TrimSpace(strings.TrimSuffix(r.body, "data: [DONE]\n\n")), "\n\n") {
		var payload struct {
			Choices []struct {
				Message, Delta message
				Finish         string `json:"finish_reason"`
			}
			Error struct{ Code string }
		}
		if err := json.Unmarshal([]byte(strings.TrimPrefix(event, "data: ")), &payload); err != nil {
			panic(fmt.Sprintf("%v in %q", err, r.body))
		}
		got.Code += payload.Error.Code
		for _, choice := range payload.Choices {
			got.Finish += choice.Finish
			for _, m := range []message{choice.Message, choice.Delta} {
				got.Content, got.Reasoning = got.Content+m.Content, got.Reasoning+m.Reasoning
				for _, call := range m.Calls {
					got.Calls = append(got.Calls, call.Function.Name+" "+call.Function.Arguments)
				}
			}
		}
	}
	return got
}

// sends returns a handler that sends this response. The headers are names and values in turn.
func sends(status int, body string, headers ...string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body) // The test sees what arrived.
	})
}

func check[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func checkHas(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}
