package relay_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jsondrip/jsondrip/internal/page"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

func TestEvents(t *testing.T) {
	c := serve(saying(text(`{"a":"x`), text(`y"}`), restart, text(`{"b":[`), text(`1]}</think>`), call(0, "f", `{"c":[`), length), relay.Interval(0), relay.Tool("f"))
	check(t, partial.Truncated, partial.OutcomeOf(<-c.done))
	const cut = `"outcome":"truncated","message":"the answer was cut short by the token limit","path":"/c"}`
	check(t, []string{
		`{"type":"snapshot","version":1,"restarts":0,"documents":[]}`,
		`{"type":"patch","part":0,"index":0,"ops":[{"op":"add","path":"","value":{"a":"x"}}],"open":"/a"}`,
		`{"type":"patch","part":0,"index":0,"ops":[{"op":"append","path":"/a","value":"y"}],"closed":["/a",""],"outcome":"complete"}`,
		`{"type":"restart","restarts":1}`,
		`{"type":"patch","part":0,"index":0,"ops":[{"op":"add","path":"","value":{"b":[]}}],"open":"/b"}`,
		`{"type":"withdraw","part":0,"index":0}`,
		`{"type":"patch","part":1,"index":0,"tool":{"id":"call_0","name":"f"},"ops":[{"op":"add","path":"","value":{"c":[]}}],"open":"/c"}`,
		`{"type":"patch","part":1,"index":0,"tool":{"id":"call_0","name":"f"},` + cut,
		`{"type":"verdict",` + cut,
	}, c.data())
	check(t, http.Header{
		"Content-Type": {"text/event-stream"}, "Cache-Control": {"no-store, no-transform"},
		"X-Accel-Buffering": {"no"}, "X-Content-Type-Options": {"nosniff"},
	}, c.Header())
}

// answers holds responses, and the [summary] of a page that has seen each with many documents allowed.
var answers = map[string]struct {
	deltas []stream.Delta
	want   []string
}{
	"many documents": {
		[]stream.Delta{text(`{"a":1}{"b"`), text(":2}\n"), text(`{"c":3}`), stop},
		[]string{`{"a":1} complete`, `{"b":2} complete`, `{"c":3} complete`, "complete"},
	},
	"a bad one among them": {
		[]stream.Delta{text(`{"a":1,`), text("\"b\":oops}\n"), text(`{"c":3}`), stop},
		[]string{`{"a":1} malformed`, `{"c":3} complete`, "malformed"},
	},
	"drafts": {
		[]stream.Delta{text(`{"a":1}`), call(0, "f", `{"b":0}`), text(`{"a":2}`), text(`</think>{"a":3}`), stop},
		[]string{`f {"b":0} complete`, `{"a":3} complete`, "complete"},
	},
	"a root that closed early": {
		[]stream.Delta{text(`{"z":0}`), text(`{"a":1}`), text(`, "b":2}`), stop},
		[]string{`{"z":0} complete`, "malformed"},
	},
	"calls in step": {
		[]stream.Delta{call(0, "", `{"a":`), call(1, "g", `{"b":"x`), call(0, "f", `1}`), call(1, "", `y"}`), call(2, "h", ""), stop},
		[]string{`g {"b":"xy"} complete`, `f {"a":1} complete`, `h {} complete`, "complete"},
	},
	"a call that the provider runs": {
		[]stream.Delta{{Call: &stream.Call{Name: "search", Server: true}, Text: `{"q":"x"}`}, text(`{"a":1}`), stop},
		[]string{`{"a":1} complete`, "complete"},
	},
	"a call of a tool that is not named": {
		[]stream.Delta{text(`{"a":1}`), call(0, "", `{"sql":"DROP`), call(0, "query", ` TABLE"}`), stop},
		[]string{`{"a":1} complete`, "complete"},
	},
	"a call whose name comes last": {
		[]stream.Delta{call(0, "", `{"a":`), call(0, "", `1}`), call(0, "f", ""), stop},
		[]string{`f {"a":1} complete`, "complete"},
	},
	"a call that the provider takes back": {
		[]stream.Delta{call(0, "f", `{"a":1}`), {Call: &stream.Call{Retracted: true}}, text(`{"b":2}`), stop},
		[]string{`{"b":2} complete`, "complete"},
	},
	"a placeholder before the arguments": {
		[]stream.Delta{call(0, "f", `{}`), call(0, "", `{"a":1}`), stop},
		[]string{`f {"a":1} complete`, "complete"},
	},
	"a bad document beside a good call": {
		[]stream.Delta{text(`{"a":1,"b":oops}`), call(0, "f", `{"c":3}`), stop},
		[]string{`{"a":1} malformed`, `f {"c":3} complete`, "malformed"},
	},
	"a call that is the answer": {[]stream.Delta{call(0, "answer", `{"a":1}`), stop}, []string{`{"a":1} complete`, "complete"}},
	"two choices": {
		[]stream.Delta{text(`{"a":`), {Choice: 1, Text: `{"b":2}`}, text(`1}`), stop},
		[]string{`{"a":1} complete`, `{"b":2} complete`, "complete"},
	},
	"a new attempt": {
		[]stream.Delta{text(`{"a":1}`), call(0, "f", `{"b":`), restart, text(`{"c":3}`), stop},
		[]string{`{"c":3} complete`, "complete"},
	},
	"a cut under a long key": {
		[]stream.Delta{text(`{"` + longKey + `":["a`), text(`b`), text(`c`)},
		[]string{`{"` + longKey + `":["abc"]} truncated`, "truncated"},
	},
	"no JSON": {[]stream.Delta{text("Hello."), stop}, []string{"no_json"}},
}

func withTools(opts ...relay.Option) []relay.Option {
	return append(opts, relay.Tool("f"), relay.Tool("g"), relay.Tool("h"), relay.Tool("search"), relay.AnswerTool("answer"))
}

var longKey = strings.Repeat("k", 1000)

func TestThePageEndsWithWhatStands(t *testing.T) {
	for name, test := range answers {
		for _, interval := range []time.Duration{0, time.Hour} {
			t.Run(fmt.Sprint(name, "/", interval), func(t *testing.T) {
				c := serve(saying(test.deltas...), withTools(relay.Interval(interval), relay.ManyDocuments())...).finished()
				check(t, test.want, summary(t, c.data()...))
				check(t, test.want[len(test.want)-1], partial.OutcomeOf(<-c.done).String())
			})
		}
	}
}

func TestACutNeverLooksWhole(t *testing.T) {
	response := streamtest.Response{Text: `{"菜":"豆腐"}`, Calls: []streamtest.Call{{Name: "f", Arguments: `{"n":[1]}`}}}
	streamtest.EveryCut(t, response, func(run streamtest.Run) (got, want bool) {
		return viewOf(t, serve(reading(run.Source())).finished().data()...).Verdict.Outcome == "truncated", run.Cut
	})
}

func TestUpdatesAreCoalesced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tokens := make(chan string)
		c := serve(reading(stream.FromChan(tokens)), relay.Interval(time.Second), relay.Heartbeat(time.Minute))
		sees := func(events int, value string) {
			t.Helper()
			synctest.Wait()
			check(t, []string{value, ""}, summary(t, c.data()...))
			check(t, events, len(c.data()))
		}
		tokens <- `{"a":"1`
		sees(2, `{"a":"1"}`)
		tokens <- `2`
		tokens <- `3`
		sees(2, `{"a":"1"}`)
		time.Sleep(time.Second) // The model stalls.
		sees(3, `{"a":"123"}`)
		time.Sleep(2 * time.Minute)
		tokens <- `4`
		sees(4, `{"a":"1234"}`)
		check(t, 2, strings.Count(c.body(), ": beat\n"))
		close(tokens)
		check(t, partial.Truncated, partial.OutcomeOf(<-c.done))
	})
}

func TestTheModelIsCancelled(t *testing.T) {
	for name, test := range map[string]struct {
		act  func(*client)
		want error
	}{
		"by a client that leaves":        {func(c *client) { c.leave() }, context.Canceled},
		"by a client that stops reading": {(*client).stall, os.ErrDeadlineExceeded},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var request context.Context
				c := serve(func(ctx context.Context) (*stream.Stream, error) {
					request = ctx
					return stream.New(stream.FromChan(nil)), nil // It stalls, and takes no notice of ctx.
				})
				synctest.Wait()
				test.act(c)
				check(t, test.want, <-c.done)
				check(t, test.want, context.Cause(request))
			})
		})
	}
}

// abortsHeartbeats is middleware that panics, as a proxy does to abort a response.
type abortsHeartbeats struct{ *httptest.ResponseRecorder }

func (w abortsHeartbeats) Write(p []byte) (int, error) {
	if strings.Contains(string(p), "beat") {
		panic(http.ErrAbortHandler)
	}
	return len(p), nil
}

func TestAPanicInATimedWriteEndsOnlyTheRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := relay.Serve(abortsHeartbeats{httptest.NewRecorder()}, httptest.NewRequest(http.MethodGet, "/", nil), reading(stream.FromChan(nil)))
		check(t, "the handler panicked: "+http.ErrAbortHandler.Error(), fmt.Sprint(err))
	})
}

func TestALeavingClientEndsTheRequestUpstream(t *testing.T) {
	ended := make(chan struct{})
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer close(ended)
		streamtest.Response{Text: `{"a":"x`, Ending: streamtest.Stall()}.ServeHTTP(w, r)
	}))
	defer upstream.Close()
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := relay.Serve(w, r, func(context.Context) (*stream.Stream, error) {
			resp, err := http.Get(upstream.URL) //nolint:bodyclose // The stream closes it.
			if err != nil {
				return nil, err
			}
			return stream.New(sse.Read(resp)), nil
		}, relay.Heartbeat(time.Hour))
		if partial.OutcomeOf(err) != partial.Stopped {
			t.Errorf("Serve returned %v", err)
		}
	}))
	defer backend.Close()

	resp, err := http.Post(backend.URL, "text/plain", strings.NewReader("a body that nobody reads"))
	check(t, nil, err)
	for lines := bufio.NewScanner(resp.Body); !strings.Contains(lines.Text(), `"x"`); {
		check(t, true, lines.Scan())
	}
	resp.Body.Close()
	<-ended
}

func TestAReconnectDoesNotCallTheModelAgain(t *testing.T) {
	handle := func(w http.ResponseWriter, r *http.Request) error { return relay.Serve(w, r, nil) }
	events := serve(saying(text(`{"a":1}`), stop)).finished().events()

	midway := connect(events[1].LastEventID, handle).finished()
	check(t, page.Verdict{Outcome: "failed", Message: "the answer could not be completed: the connection was lost"}, viewOf(t, midway.data()...).Verdict)
	check(t, http.StatusNoContent, connect(midway.lastID(), handle).finished().Code)
	check(t, http.StatusNoContent, connect(events[2].LastEventID, handle).finished().Code)
}

func TestErrorTextIsByOptIn(t *testing.T) {
	const secret = "org-secret"
	ruled, err := schema.Compile([]byte(`{}`), schema.Rule(func(partial.Value) error { return errors.New(secret) }))
	if err != nil {
		t.Fatal(err)
	}
	provider := func(r streamtest.Response) func() relay.Model {
		return func() relay.Model { return reading(r.Source()) }
	}
	for name, test := range map[string]struct {
		model func() relay.Model
		want  string
	}{
		"request": {func() relay.Model {
			return func(context.Context) (*stream.Stream, error) { return nil, errors.New(secret) }
		}, "failed"},
		"status":      {provider(streamtest.Response{Ending: streamtest.Status(401, secret)}), "failed"},
		"error event": {provider(streamtest.Response{Text: `{"a":`, Ending: streamtest.Error(secret)}), "failed"},
		"finish":      {provider(streamtest.Response{Ending: streamtest.Finish(secret)}), "failed"},
		"refusal":     {provider(streamtest.Response{Refusal: secret}), "refused"},
		"prose":       {provider(streamtest.Response{Text: secret}), "no_json"},
		"connection": {func() relay.Model {
			return reading(stream.FromText(brokenReader{errors.New(secret)}))
		}, "truncated"},
		"rule": {func() relay.Model {
			return reading(stream.FromDeltas(text(`{"a":1}`), stop), partial.Validate(ruled))
		}, "invalid"},
	} {
		t.Run(name, func(t *testing.T) {
			plain, open := serve(test.model()).finished(), serve(test.model(), relay.ErrorText()).finished()
			check(t, test.want, viewOf(t, plain.data()...).Verdict.Outcome)
			check(t, []bool{false, true}, []bool{strings.Contains(plain.body(), secret), strings.Contains(open.body(), secret)})
		})
	}
}

type brokenReader struct{ err error }

func (r brokenReader) Read([]byte) (int, error) { return 0, r.err }

func TestALimitIsNamed(t *testing.T) {
	c := serve(reading(stream.FromDeltas(text(`{"a":[[[`)), partial.MaxDepth(2))).finished()
	if got := viewOf(t, c.data()...).Verdict; got.Outcome != "failed" || !strings.Contains(got.Message, "nesting depth") {
		t.Errorf("the verdict is %+v", got)
	}
}

func TestReasoningAndRawTextAreByOptIn(t *testing.T) {
	const answer = "<think>再想</think>好的 {\"a\":\"🌸\"}"
	deltas := []stream.Delta{{Kind: stream.ReasoningPart, Text: "想\xe6"}, {Kind: stream.ReasoningPart, Text: "\x83\xb3"}}
	for piece := range slices.Chunk([]byte(answer), 1) {
		deltas = append(deltas, text(string(piece)))
	}
	for name, test := range map[string]struct {
		option relay.Option
		want   []string
	}{
		"neither":   {relay.Interval(0), []string{"", ""}},
		"reasoning": {relay.Reasoning(), []string{"想想再想", ""}},
		"raw text":  {relay.RawText(), []string{"", answer}},
	} {
		t.Run(name, func(t *testing.T) {
			view := viewOf(t, serve(saying(deltas...), relay.Interval(0), test.option).finished().data()...)
			check(t, test.want, []string{view.Reasoning, view.Text})
		})
	}
}

func TestAWriterThatCannotFlush(t *testing.T) {
	for name, handle := range map[string]func(http.ResponseWriter, *http.Request){
		"Serve":     func(w http.ResponseWriter, r *http.Request) { _ = relay.Serve(w, r, nil) },
		"ServeAGUI": func(w http.ResponseWriter, r *http.Request) { _ = relay.ServeAGUI(w, r, relay.Run{}, nil) },
		"ServeChat": func(w http.ResponseWriter, r *http.Request) { _ = relay.ServeChat(w, r, nil) },
		"Subscribe": func(w http.ResponseWriter, r *http.Request) { new(relay.Hub).Subscribe(w, r, "id") },
	} {
		t.Run(name, func(t *testing.T) {
			w := httptest.NewRecorder()
			handle(struct{ http.ResponseWriter }{w}, httptest.NewRequest(http.MethodGet, "/", nil))
			check(t, http.StatusInternalServerError, w.Code)
		})
	}
}

// headerFirst is middleware that sets a header in WriteHeader, as those that compress do.
type headerFirst struct{ *httptest.ResponseRecorder }

func (w headerFirst) WriteHeader(status int) {
	w.Header().Set("Content-Encoding", "identity")
	w.ResponseRecorder.WriteHeader(status)
}

func TestTheStatusIsWrittenBeforeAnyFlush(t *testing.T) {
	for name, handle := range protocols {
		t.Run(name, func(t *testing.T) {
			w := httptest.NewRecorder()
			check(t, nil, handle(headerFirst{w}, httptest.NewRequest(http.MethodPost, "/", nil), saying(text(`{"a":1}`), stop)))
			if name != "Events" {
				check(t, "identity", w.Result().Header.Get("Content-Encoding"))
			}
		})
	}
}

func TestScript(t *testing.T) {
	w := httptest.NewRecorder()
	relay.Script(w, nil)
	source, err := os.ReadFile("jsondrip.js")
	check(t, nil, err)
	check(t, []string{"text/javascript; charset=utf-8", string(source)}, []string{w.Header().Get("Content-Type"), w.Body.String()})
}

func TestAModelCanReadTheRequestsBody(t *testing.T) {
	protocols := map[string]func(http.ResponseWriter, *http.Request, relay.Model, ...relay.Option) error{
		"Serve": relay.Serve, "ServeChat": relay.ServeChat, "ServeObject": relay.ServeObject,
	}
	for name, serve := range protocols {
		for _, size := range []int{5, 1<<20 + 100} { // The second is more than is read ahead.
			t.Run(fmt.Sprint(name, "/", size), func(t *testing.T) {
				read := make(chan int, 1)
				server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					err := serve(w, r, func(ctx context.Context) (*stream.Stream, error) {
						read <- len(r.PostFormValue("prompt"))
						return model(ctx)
					})
					if err != nil {
						t.Error(err)
					}
				}))
				defer server.Close()

				resp, err := server.Client().PostForm(server.URL, url.Values{"prompt": {strings.Repeat("a", size)}})
				if err != nil {
					t.Fatal(err)
				}
				defer resp.Body.Close()
				if _, err := io.Copy(io.Discard, resp.Body); err != nil {
					t.Fatal(err)
				}
				if got := <-read; got != size {
					t.Errorf("the model read a prompt of %d bytes, want %d", got, size)
				}
			})
		}
	}
}
