package gateway

import (
	"bufio"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

// An exchangeCase is run twice: with a whole reply, and with a streamed one.
type exchangeCase struct {
	name     string
	change   func(*Config)
	upstream []http.Handler

	want     reply
	requests int // how many the upstream gets

	// ifStreamed is the streamed reply, if that differs. Then the upstream gets one request.
	ifStreamed reply
}

func runExchanges(t *testing.T, members string, cases []exchangeCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, c.change, c.upstream...)
			check(t, "reply", c.want, r.post(ask(members)).reply())
			check(t, "requests", c.requests, len(r.requests()))

			if c.ifStreamed.Status != 0 {
				c.want, c.requests = c.ifStreamed, 1
			}
			r = newRig(t, c.change, c.upstream...)
			check(t, "streamed reply", c.want, r.post(ask(members, streamed)).reply())
			check(t, "requests when streamed", c.requests, len(r.requests()))
		})
	}
}

func in(handlers ...http.Handler) []http.Handler { return handlers }

func atOnce(text string) streamtest.Response {
	return streamtest.Response{Text: text, Sizes: []int{1000}}
}

func withRepairModel(c *Config) { c.RepairModel = "small" }

func TestOnlyAValidDocumentIsTheAnswer(t *testing.T) {
	start := cutTrip.Text
	ends := func(ending streamtest.Ending) streamtest.Response {
		return streamtest.Response{Text: start, Ending: ending}
	}
	runExchanges(t, wantsTrip, []exchangeCase{
		{name: "valid", upstream: in(says(trip)), want: answered(trip), requests: 1},
		{name: "repaired", upstream: in(says("Sure!\n```json\n{city: 'Oslo', days: 3,}\n```")), want: answered(trip), requests: 1},
		{name: "said twice", upstream: in(says(trip + "\n" + trip)), want: answered(trip), requests: 1},
		{
			name: "not streamed by the upstream", want: answered(trip), requests: 1,
			upstream: in(sends(200, `{"choices":[{"message":{"content":`+string(encode(trip))+`},"finish_reason":"stop"}]}`)),
		},
		{
			name: "coerced", change: func(c *Config) { c.Schema = []schema.Option{schema.Coerce()} },
			upstream: in(says(`{"city":"Oslo","days":"3"}`)), want: answered(trip), requests: 1,
		},
		{
			name: "reasoning", upstream: in(streamtest.Response{Reasoning: "Hm.", Text: trip}), requests: 1,
			want: reply{Status: 200, Reasoning: "Hm.", Content: trip, Finish: "stop"},
		},
		{name: "continued after the token limit", upstream: in(cutTrip, says(trip)), want: answered(trip), requests: 2},
		{name: "continued after a dropped connection", upstream: in(ends(streamtest.Drop()), says(trip)), want: answered(trip), requests: 2},
		{
			name: "continued from a prefill", change: func(c *Config) { c.Continue = plainPrefill },
			upstream: in(cutTrip, says(`lo","days":3}`)), want: answered(trip), requests: 2,
		},
		{name: "words, then JSON", upstream: in(says("Which city?"), says(trip)), want: answered(trip), requests: 2},
		{name: "words every time", upstream: in(says("Which city?")), want: failed("no_json"), requests: 3},
		{name: "invalid before any text is out", upstream: in(atOnce(badTrip), says(trip)), want: answered(trip), requests: 2},
		{
			name: "invalid, then valid", upstream: in(says(badTrip), says(trip)), want: answered(trip), requests: 2,
			ifStreamed: brokeOff(`{"city":"Oslo"`, "invalid"),
		},
		{
			name: "invalid every time", upstream: in(says(badTrip)), want: failed("invalid"), requests: 3,
			ifStreamed: brokeOff(`{"city":"Oslo"`, "invalid"),
		},
		{
			name: "malformed", upstream: in(says(`{"city":"Oslo", ... }`)), want: failed("malformed"), requests: 3,
			ifStreamed: brokeOff(`{"city":"Oslo"`, "malformed"),
		},
		{name: "mended", change: withRepairModel, upstream: in(atOnce(badTrip), says(trip)), want: answered(trip), requests: 2},
		{
			name: "two documents that differ", change: withRepairModel, upstream: in(says(trip+"\n"+`{"city":"Lima","days":3}`), says(trip)),
			want: answered(trip), requests: 2, ifStreamed: brokeOff(`{"city":"Oslo"`, "invalid"),
		},
		{
			name: "a draft", upstream: in(says(`{"city":"Lima","days":9}` + "\n</think>\n" + trip)), want: answered(trip), requests: 1,
			ifStreamed: brokeOff(`{"city":"Lima"`, "failed"),
		},
		{
			name: "left open", upstream: in(says(start), says(trip)), want: answered(trip), requests: 2,
			ifStreamed: brokeOff(start, "truncated"),
		},
		{
			name: "cut, with one attempt", change: func(c *Config) { c.Attempts = 1 }, upstream: in(cutTrip),
			want: failed("truncated"), requests: 1, ifStreamed: brokeOff(start, "truncated"),
		},
		{
			name: "filtered", upstream: in(ends(streamtest.Finish("content_filter"))), want: failed("filtered"), requests: 1,
			ifStreamed: brokeOff(start, "filtered"),
		},
		{name: "refused", upstream: in(streamtest.Response{Refusal: "No."}), want: failed("refused"), requests: 1},
		{name: "a call, though there are no tools", upstream: in(calls("book", trip)), want: failed("invalid"), requests: 3},
		{name: "turned down", upstream: in(ends(streamtest.Status(503, "busy"))), want: reply{Status: 503, Code: "server_error"}, requests: 1},
		{name: "not a provider", upstream: in(sends(200, `{"greeting":"hello"}`)), want: reply{Status: 502, Code: "failed"}, requests: 1},
	})
}

func TestJSONModeTakesAnyObject(t *testing.T) {
	runExchanges(t, `"response_format":{"type":"json_object"}`, []exchangeCase{
		{name: "an object", upstream: in(says("{a: 1.50}")), want: answered(`{"a":1.50}`), requests: 1},
		{name: "a list", upstream: in(says("[1]")), want: failed("invalid"), requests: 3},
	})
}

func TestAnyRootAndItsDefaultsAreStreamed(t *testing.T) {
	for _, c := range []struct{ schema, text, want string }{
		{`{"type":"string"}`, `"a \"long\" 字 line"`, `"a \"long\" 字 line"`},
		{`{"type":"number"}`, `12345.60`, `12345.60`},
		{`{"type":"array","items":{"properties":{"n":{"default":1}}}}`, `[{"a": []}, {"n": 2}]`, `[{"a":[],"n":1},{"n":2}]`},
	} {
		runExchanges(t, strings.Replace(wantsTrip, tripSchema, c.schema, 1), []exchangeCase{{
			name: c.want, change: func(c *Config) { c.Schema = []schema.Option{schema.Defaults()} },
			upstream: in(says(c.text)), want: answered(c.want), requests: 1,
		}})
	}
}

func TestCallsInTheText(t *testing.T) {
	written := func(arguments string) streamtest.Response {
		return says("<tool_call>\n" + `{"name":"book","arguments":` + arguments + "}\n</tool_call>")
	}
	reading := func(c *Config) { c.Stream = []stream.Option{stream.TextCalls()} }
	both := []exchangeCase{
		{name: "read", change: reading, upstream: in(written(trip)), want: called("book " + trip), requests: 1},
		{name: "invalid, then valid", change: reading, upstream: in(written(badTrip), written(trip)), want: called("book " + trip), requests: 2},
		{name: "JSON that is no call", change: reading, upstream: in(says(trip)), want: answered(trip), requests: 1},
	}
	runExchanges(t, hasTools+","+wantsTrip, both)
	runExchanges(t, hasTools, append(both, exchangeCase{
		name: "reported without the option", upstream: in(written(trip)), want: failed("malformed"), requests: 3,
		ifStreamed: brokeOff(written(trip).Text, "malformed"),
	}))
	runExchanges(t, wantsTrip, both[2:])
}

func TestOnlySafeCallsGoOut(t *testing.T) {
	after := func(text string, r streamtest.Response) streamtest.Response {
		r.Text = text
		return r
	}
	cut := calls("book", trip, `{"city":"Li`)
	cut.Ending = streamtest.Length()
	runExchanges(t, hasTools, []exchangeCase{
		{name: "repaired", upstream: in(calls("book", trip, `{city: 'Oslo', days: 3}`)), want: called("book "+trip, "book "+trip), requests: 1},
		{
			name: "coerced", change: func(c *Config) { c.Schema = []schema.Option{schema.Coerce()} },
			upstream: in(calls("book", `{"city":"Oslo","days":"3"}`)), want: called("book " + trip), requests: 1,
		},
		{name: "words alone", upstream: in(says("Try {this, or\n[that")), want: answered("Try {this, or\n[that"), requests: 1},
		{
			name: "words and a call", upstream: in(after("Booking.", calls("book", trip))), requests: 1,
			want: reply{Status: 200, Content: "Booking.", Calls: []string{"book " + trip}, Finish: "tool_calls"},
		},
		{name: "invalid, then valid", upstream: in(after("\n\n", calls("book", badTrip)), calls("book", trip)), want: called("book " + trip), requests: 2},
		{name: "invalid every time", upstream: in(calls("book", trip, badTrip)), want: failed("invalid"), requests: 3},
		{
			name: "invalid after words", upstream: in(after("Booking.", calls("book", badTrip)), calls("book", trip)),
			want: called("book " + trip), requests: 2, ifStreamed: brokeOff("Booking.", "invalid"),
		},
		{name: "undeclared", upstream: in(calls("pay", trip)), want: failed("invalid"), requests: 3},
		{name: "cut", upstream: in(cut), want: failed("truncated"), requests: 3},
	})
	runExchanges(t, hasTools+","+wantsTrip, []exchangeCase{
		{name: "a document in place of a call", upstream: in(says(trip)), want: answered(trip), requests: 1},
		{name: "words beside a call are no content", upstream: in(after("Booking.", calls("book", trip))), want: called("book " + trip), requests: 1},
		{name: "words alone are no answer", upstream: in(says("Where to?"), says(trip)), want: answered(trip), requests: 2},
	})
}

func TestAReplyIsHeldToTheChoiceOfTools(t *testing.T) {
	const (
		twoTools = `"tools":[{"type":"function","function":{"name":"book"}},{"type":"function","function":{"name":"pay"}}],`
		book     = `{"type":"function","function":{"name":"book"}}`
	)
	books, pays, booked := calls("book", "{}"), calls("pay", "{}"), called("book {}")
	words := exchangeCase{name: "words", upstream: in(says("No."), books), want: booked, requests: 2, ifStreamed: brokeOff("No.", "invalid")}
	other := exchangeCase{name: "another tool", upstream: in(pays, books), want: booked, requests: 2}
	never := exchangeCase{name: "never right", upstream: in(pays), want: failed("invalid"), requests: 3}
	free := exchangeCase{name: "words are allowed", upstream: in(says("No.")), want: answered("No."), requests: 1}
	for members, cases := range map[string][]exchangeCase{
		`"tool_choice":"auto"`:     {free},
		`"tool_choice":"none"`:     {free, never},
		`"tool_choice":"required"`: {words},
		`"tool_choice":` + book:    {words, other, never},
		`"tool_choice":{"type":"allowed_tools","allowed_tools":{"mode":"auto","tools":[` + book + `]}}`: {free, other},
		`"tool_choice":"required",` + wantsTrip:                                                         {{name: "a document", upstream: in(atOnce(trip), books), want: booked, requests: 2}},
		`"tool_choice":"always"`:                                                                        {{name: "unknown", want: reply{Status: 400, Code: "unsupported_parameter"}}},
		`"parallel_tool_calls":false`:                                                                   {{name: "two calls", upstream: in(calls("book", "{}", "{}"), books), want: booked, requests: 2}},
	} {
		runExchanges(t, twoTools+members, cases)
	}
}

func TestAReplyNamesItselfAsTheUpstreamDid(t *testing.T) {
	payload := func(id, holder, text string) string {
		return `{"id":"` + id + `","model":"big-2","system_fingerprint":"fp_` + id + `","choices":[{"` + holder + `":{"content":` + string(encode(text)) + `},"finish_reason":"stop"}]}`
	}
	for request, wrap := range map[string]func(id, text string) http.Handler{
		ask(wantsTrip): func(id, text string) http.Handler { return sends(200, payload(id, "message", text)) },
		ask(wantsTrip, streamed): func(id, text string) http.Handler {
			return sends(200, ": wait\n\ndata: "+payload(id, "delta", text)+"\n\ndata: [DONE]\n\n")
		},
	} {
		got := newRig(t, nil, wrap("bad", "Which city?"), wrap("good", trip)).post(request)
		check(t, "reply", answered(trip), got.reply())
		checkHas(t, got.body, `"system_fingerprint":"fp_good"`, `"model":"big-2"`, `"id":"good"`)
		check(t, "payloads with that id", strings.Count(got.body, `"choices"`), strings.Count(got.body, `"id":"good"`))
	}
}

func TestOneRequestTooManyIsRefused(t *testing.T) {
	r := newRig(t, func(c *Config) { c.MaxRequests = 1 }, streamtest.Response{Text: cutTrip.Text, Ending: streamtest.Stall()}, says(trip))
	first := r.open(http.MethodPost, "/v1/chat/completions", ask(wantsTrip, streamed))
	second := r.post(ask(wantsTrip))
	check(t, "reply", reply{Status: 503, Code: "busy"}, second.reply())
	check(t, "Retry-After", "1", second.header.Get("Retry-After"))
	check(t, "health", 200, r.get("/health").status)

	first.Body.Close()
	r.gateway.running <- struct{}{} // This waits until the first request has left its place.
	<-r.gateway.running
	check(t, "reply once there is room", answered(trip), r.post(ask(wantsTrip)).reply())
}

func TestNoCutEndsWithAFinishReason(t *testing.T) {
	streamtest.EveryCut(t, says(trip), func(run streamtest.Run) (got, want [2]string) {
		reply := newRig(t, func(c *Config) { c.Attempts = 1 }, run.Response).post(ask(wantsTrip, streamed)).reply()
		if !strings.HasPrefix(trip, reply.Content) || run.Cut == (reply.Content == trip) {
			t.Errorf("the content is %q", reply.Content)
		}
		if run.Cut {
			return [2]string{reply.Finish, reply.Code}, [2]string{"", "truncated"}
		}
		return [2]string{reply.Finish, reply.Code}, [2]string{"stop", ""}
	})
}

func TestTheReplySaysWhatWasDone(t *testing.T) {
	upstream := in(atOnce(badTrip), atOnce(`{city: "Oslo", days: 3,}`))
	got := newRig(t, withRepairModel, upstream...).post(ask(wantsTrip))
	check(t, "headers", []string{"2", "bare_key=2, trailing_comma=1", "true"},
		[]string{got.header.Get(attemptsHeader), got.header.Get(repairsHeader), got.header.Get(mendedHeader)})
	const usage = `"usage":{"prompt_tokens":2,"completion_tokens":2,"total_tokens":4`
	checkHas(t, got.body, usage)

	got = newRig(t, withRepairModel, upstream...).post(ask(wantsTrip, streamed, `"stream_options":{"include_usage":true}`))
	checkHas(t, got.body, `"jsondrip":{"attempts":2,"repairs":{"bare_key":2,"trailing_comma":1},"mended":true}`, `"choices":[],`+usage, "data: [DONE]\n\n")
}

func TestWhatAProviderWantsBackIsKept(t *testing.T) {
	const signed = `{"choices":[{"finish_reason":"tool_calls","message":{"reasoning_details":[{"type":"reasoning.encrypted","data":"c2ln"}],` +
		`"tool_calls":[{"type":"function","extra_content":{"signature":"abc"},"function":{"name":"book","arguments":"{city:'Oslo',days:3}"}}]}}]}`
	for _, body := range []string{ask(hasTools), ask(hasTools, streamed)} {
		checkHas(t, newRig(t, nil, sends(200, signed)).post(body).body, `"data":"c2ln"`, `"extra_content":{"signature":"abc"}`, `"id":"call_`)
	}
}

func TestTextGoesOutAsItGrowsAndAClientThatLeavesEndsTheRequest(t *testing.T) {
	for _, members := range []string{wantsTrip, hasTools} {
		left := make(chan struct{})
		r := newRig(t, nil, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			defer close(left)
			streamtest.Response{Text: `{"city":"Oslo`, Sizes: []int{100}, Ending: streamtest.Stall()}.ServeHTTP(w, request)
		}))
		got := r.open(http.MethodPost, "/v1/chat/completions", ask(members, streamed))
		lines := bufio.NewScanner(got.Body)
		for !strings.Contains(lines.Text(), "Oslo") {
			if !lines.Scan() {
				t.Fatal("the stream ended before its text")
			}
		}
		got.Body.Close()
		<-left
	}
}

func TestAStreamIsNotSilentWhileALongCallArrives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := httptest.NewRecorder()
		body := flushingBody{http.NoBody, newChunkWriter(w, func() head { return head{} })}
		var sent []int
		for range 5 {
			_, _ = body.Read(nil) // Only what it does before reading matters.
			sent = append(sent, strings.Count(w.Body.String(), `"delta":{}`))
			time.Sleep(longestQuiet / 2)
		}
		check(t, "empty chunks after each read", []int{0, 0, 1, 1, 1}, sent)
	})
}

func TestPastTheRateTheFirstFailureIsTheAnswer(t *testing.T) {
	r := newRig(t, func(c *Config) { c.ExtraRate = 0.001 }, says("Which city?"), says(trip), says("Which city?"), says(trip))
	check(t, "within the rate", answered(trip), r.post(ask(wantsTrip)).reply())
	check(t, "past it", failed("no_json"), r.post(ask(wantsTrip)).reply())
	check(t, "requests", 3, len(r.requests()))
	checkHas(t, r.get("/metrics").body, "jsondrip_extra_denied_total 1\n")
}
