package relay_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/stream"
)

// embedding is middleware that has Flush and no Unwrap, as gin's gzip does.
type embedding struct {
	http.ResponseWriter
	http.Flusher
}

// opaque is middleware that gives no way to the connection.
type opaque struct{ inner http.ResponseWriter }

func (w opaque) Header() http.Header         { return w.inner.Header() }
func (w opaque) Write(p []byte) (int, error) { return w.inner.Write(p) }
func (w opaque) WriteHeader(status int)      { w.inner.WriteHeader(status) }
func (w opaque) Flush()                      { w.inner.(http.Flusher).Flush() }

func TestServeObject(t *testing.T) {
	type reply struct {
		Status  int
		Body    string
		Aborted bool
	}
	whole := func(body string) reply { return reply{200, body, false} }
	aborted := func(body string) reply { return reply{200, body, true} }
	refused := func(why string) reply { return reply{502, why + "\n", false} }
	const unreadable = "\n,\"\":\"\n"
	cut, noJSON, extra := refused("the answer was cut short by the token limit"), refused("the answer holds no JSON"), refused("the answer is not what was asked for")

	for name, test := range map[string]struct {
		deltas []stream.Delta
		want   reply
		held   reply // where the response cannot be aborted, if that differs
	}{
		"repaired":            {deltas: []stream.Delta{text("Here:\n```json\n{a: 'x"), text("y', b: [True,],}\n```"), stop}, want: whole(`{"a":"xy","b":[true]}`)},
		"in a tool call":      {deltas: []stream.Delta{text("Let me see."), call(0, "answer", `{"a":1}`), stop}, want: whole(`{"a":1}`)},
		"beside a tool call":  {deltas: []stream.Delta{call(0, "f", `{"b":2}`), text(`{"a":1}`), stop}, want: whole(`{"a":1}`)},
		"repeated":            {deltas: []stream.Delta{text(`{"a":1}`), text(`{"a": 1}`), stop}, want: whole(`{"a":1}`)},
		"an unseen attempt":   {deltas: []stream.Delta{text("No."), restart, text(`{"a":1}`), stop}, want: whole(`{"a":1}`)},
		"no JSON":             {deltas: []stream.Delta{text("No."), stop}, want: noJSON},
		"only a call":         {deltas: []stream.Delta{call(0, "query", `{"a":1}`), stop}, want: noJSON},
		"only another choice": {deltas: []stream.Delta{{Choice: 1, Text: `{"a":1}`}, stop}, want: noJSON},

		"cut inside":    {[]stream.Delta{text(`{"a":"x`), length}, aborted(`{"a":"x`), cut},
		"cut after":     {[]stream.Delta{text(`{"a":1}`), length}, aborted(`{"a":1`), cut},
		"a new attempt": {[]stream.Delta{text(`{"a":1,`), restart, text(`{"a":2}`), stop}, aborted(`{"a":1` + unreadable), whole(`{"a":2}`)},
		"a draft":       {[]stream.Delta{text(`{"a":1}`), text(`</think>{"a":2}`), stop}, aborted(`{"a":1` + unreadable), whole(`{"a":2}`)},
		"two documents": {[]stream.Delta{text(`{"a":1}`), text(`{"a":2}`), stop}, aborted(`{"a":1`), extra},
		"two in step":   {[]stream.Delta{call(0, "answer", `{"a":`), call(1, "answer", `{"a":2}`), call(0, "answer", `1}`), stop}, aborted(`{"a":1`), extra},
	} {
		for _, via := range []string{"HTTP/1.1", "HTTP/2", "embedding", "opaque"} {
			t.Run(fmt.Sprint(name, "/", via), func(t *testing.T) {
				t.Parallel()
				want := test.want
				if via == "opaque" {
					want = cmp.Or(test.held, want)
				}
				returned := make(chan error, 1)
				server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					switch via {
					case "embedding":
						w = &embedding{w, w.(http.Flusher)}
					case "opaque":
						w = opaque{w}
					}
					returned <- relay.ServeObject(w, r, saying(test.deltas...), withTools(relay.Interval(0))...)
				}))
				server.EnableHTTP2 = via == "HTTP/2"
				server.StartTLS()
				defer server.Close()

				resp, err := server.Client().Post(server.URL, "application/json", nil)
				check(t, nil, err)
				defer resp.Body.Close()
				body, err := io.ReadAll(resp.Body)
				check(t, want, reply{resp.StatusCode, string(body), err != nil})
				check(t, "text/plain; charset=utf-8", resp.Header.Get("Content-Type"))
				check(t, want.Status == 200 && !want.Aborted, <-returned == nil)
			})
		}
	}
}

// In HTTP/1.0, which some proxies speak, an abort looks like a normal end.
func TestServeObjectWaitsInHTTP10(t *testing.T) {
	c := connect("", func(w http.ResponseWriter, r *http.Request) error {
		r.ProtoMinor = 0
		return relay.ServeObject(w, r, saying(text(`{"a":"x`), length))
	})
	check(t, http.StatusBadGateway, c.finished().Code)
}

func TestServeObjectSpellsTheDocument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		answer := rapid.OneOf(proptest.Document(), proptest.Number(), rapid.Just(`"text"`)).Draw(t, "answer")
		deltas := append(inPieces(answer, rapid.IntRange(1, 9).Draw(t, "size")), stop)
		c := through("ServeObject", reading(stream.FromDeltas(deltas...), partial.Strict()), relay.Interval(0))
		check(t, nil, <-c.done)
		want, err := partial.Parse[partial.Value](answer, partial.Strict())
		check(t, nil, err)
		got, err := partial.Parse[partial.Value](c.body(), partial.Strict())
		check(t, nil, err)
		check(t, forBrowser(want.Untyped()), got.Untyped())
		check(t, got.String(), c.body())
	})
}
