package serve

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/jsondrip/jsondrip/e2e/internal/rig"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

const (
	trip    = `{"city":"苏州","days":3}`
	sloppy  = `{city: '苏州', days: 3,}`
	badTrip = `{"city":"苏州","days":0}`
	start   = `{"city":"苏`
)

// A result is what a client got, and how many requests that took of the provider.
type result struct {
	Reply    reply
	Requests int
}

// An ending is a row of the table below.
type ending struct {
	name      string
	tools     bool
	responses []streamtest.Response // the last is repeated
	want      result

	// brokeOff is the code of the error event that a stream gets in place of want, if any.
	// It takes as many requests as brokeAfter.
	brokeOff   string
	brokeAfter int
}

func endings() []ending {
	in := func(responses ...streamtest.Response) []streamtest.Response { return responses }
	says := func(text string) streamtest.Response { return streamtest.Response{Text: text} }
	cut := func(how streamtest.Ending) streamtest.Response { return streamtest.Response{Text: start, Ending: how} }
	calls := func(name string, how streamtest.Ending, arguments ...string) streamtest.Response {
		r := streamtest.Response{Ending: how}
		for _, each := range arguments {
			r.Calls = append(r.Calls, streamtest.Call{Name: name, Arguments: each})
		}
		return r
	}
	stop, good := streamtest.Stop(), says(trip)
	answered := func(requests int) result { return result{reply{Content: trip, Finish: "stop"}, requests} }
	called := func(requests int) result {
		return result{reply{Calls: []string{"book " + trip, "book " + trip}, Finish: "tool_calls"}, requests}
	}
	failed := func(code string, requests int) result { return result{reply{Status: 422, Code: code}, requests} }
	twoCalls := calls("book", stop, trip, sloppy)

	return []ending{
		{name: "valid", responses: in(good), want: answered(1)},
		{name: "repaired", responses: in(streamtest.Response{Reasoning: "Hm.", Text: "Sure!\n```json\n" + sloppy + "\n```"}), want: answered(1)},
		{name: "token limit", responses: in(cut(streamtest.Length()), good), want: answered(2)},
		{name: "dropped", responses: in(cut(streamtest.Drop()), good), want: answered(2)},
		{name: "stalled", responses: in(cut(streamtest.Stall()), good), want: answered(2)},
		{name: "error event", responses: in(cut(streamtest.Error("overloaded")), good), want: answered(2)},
		{name: "words first", responses: in(says("Where to?"), good), want: answered(2)},
		{name: "invalid first", responses: in(says(badTrip), good), want: answered(2), brokeOff: "invalid", brokeAfter: 1},
		{name: "left open", responses: in(cut(stop), good), want: answered(2), brokeOff: "truncated", brokeAfter: 1},
		{name: "a draft", responses: in(says(`{"city":"Oslo","days":9}` + "\n</think>" + trip)), want: answered(1), brokeOff: "failed", brokeAfter: 1},

		{name: "always words", responses: in(says("Where to?")), want: failed("no_json", 3)},
		{name: "always invalid", responses: in(says(badTrip)), want: failed("invalid", 3), brokeOff: "invalid", brokeAfter: 1},
		{name: "always malformed", responses: in(says(`{"city":"苏州", ...}`)), want: failed("malformed", 3), brokeOff: "malformed", brokeAfter: 1},
		{name: "always cut", responses: in(cut(streamtest.Length())), want: failed("truncated", 3), brokeOff: "truncated", brokeAfter: 2},
		{name: "always an error event", responses: in(cut(streamtest.Error("overloaded"))), want: failed("failed", 3), brokeOff: "failed", brokeAfter: 3},
		{name: "filtered", responses: in(cut(streamtest.Finish("content_filter"))), want: failed("filtered", 1), brokeOff: "filtered", brokeAfter: 1},
		{name: "unknown finish", responses: in(cut(streamtest.Finish("odd"))), want: failed("failed", 1), brokeOff: "failed", brokeAfter: 1},
		{name: "refused", responses: in(streamtest.Response{Refusal: "No."}), want: failed("refused", 1)},
		{name: "a wrong key", responses: in(cut(streamtest.Status(401, "no"))), want: result{reply{Status: 401, Code: "server_error"}, 1}},
		{name: "a rate limit, which the SDK retries", responses: in(cut(streamtest.Status(429, "slow")), good), want: answered(2)},

		{name: "calls", tools: true, responses: in(twoCalls), want: called(1)},
		{name: "words in place of calls", tools: true, responses: in(says("Where to?")), want: result{reply{Content: "Where to?", Finish: "stop"}, 1}},
		{name: "an invalid call first", tools: true, responses: in(calls("book", stop, trip, badTrip), twoCalls), want: called(2)},
		{name: "a dropped call first", tools: true, responses: in(calls("book", streamtest.Drop(), trip, start), twoCalls), want: called(2)},
		{name: "always a cut call", tools: true, responses: in(calls("book", streamtest.Length(), trip, start)), want: failed("truncated", 3)},
		{name: "always an unknown tool", tools: true, responses: in(calls("pay", stop, trip)), want: failed("invalid", 3)},
	}
}

func TestBothSDKsAtEveryEnding(t *testing.T) {
	for name, ask := range sdks {
		t.Run(name, func(t *testing.T) {
			// Each call names its row as its model, so that all can run at once.
			var calls []call
			want, responses := map[string]result{}, map[string][]streamtest.Response{}
			for _, e := range endings() {
				for _, stream := range []bool{false, true} {
					model := fmt.Sprintf("%s, stream: %t", e.name, stream)
					calls, responses[model], want[model] = append(calls, call{Model: model, Tools: e.tools, Stream: stream}), e.responses, e.want
					if stream && e.brokeOff != "" {
						want[model] = result{reply{Code: e.brokeOff}, e.brokeAfter}
					}
				}
			}

			var mu sync.Mutex
			requests := map[string]int{}
			provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				var asked call
				_ = json.NewDecoder(r.Body).Decode(&asked) // The member tools does not fit, and only the model matters.
				if !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer sk-test") {
					t.Error("the key did not arrive")
				}
				mu.Lock()
				script := responses[asked.Model]
				response := script[min(requests[asked.Model], len(script)-1)]
				requests[asked.Model]++
				mu.Unlock()
				response.ServeHTTP(w, r)
			}))
			t.Cleanup(provider.Close)

			replies := ask(t, startGateway(t, provider.URL, "--idle-timeout", "2s").url, calls)
			mu.Lock()
			defer mu.Unlock()
			got := map[string]result{}
			for i, c := range calls {
				got[c.Model] = result{replies[i], requests[c.Model]}
			}
			rig.Check(t, want, got)
		})
	}
}
