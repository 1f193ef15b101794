package relay_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/stream"
)

// withoutDeadlines is middleware that hides all but Flush.
type withoutDeadlines struct {
	http.ResponseWriter
	http.Flusher
}

func TestServeObject(t *testing.T) {
	type reply struct {
		Status  int
		Body    string
		Aborted bool
	}
	for name, test := range map[string]struct {
		deltas []stream.Delta
		want   reply
	}{
		"repaired":            {[]stream.Delta{text("Here:\n```json\n{a: 'x"), text("y', b: [True,],}\n```"), stop}, reply{200, `{"a":"xy","b":[true]}`, false}},
		"a tool call":         {[]stream.Delta{text("Let me see."), call(0, "f", `{"a":1}`), stop}, reply{200, `{"a":1}`, false}},
		"repeated":            {[]stream.Delta{text(`{"a":1}`), text(`{"a": 1}`), stop}, reply{200, `{"a":1}`, false}},
		"an unseen attempt":   {[]stream.Delta{text("No."), restart, text(`{"a":1}`), stop}, reply{200, `{"a":1}`, false}},
		"cut inside":          {[]stream.Delta{text(`{"a":"x`), length}, reply{200, `{"a":"x`, true}},
		"cut after":           {[]stream.Delta{text(`{"a":1}`), length}, reply{200, `{"a":1`, true}},
		"a new attempt":       {[]stream.Delta{text(`{"a":1,`), restart, text(`{"a":2}`), stop}, reply{200, `{"a":1`, true}},
		"a draft":             {[]stream.Delta{text(`{"a":1}`), text(`</think>{"a":2}`), stop}, reply{200, `{"a":1`, true}},
		"two documents":       {[]stream.Delta{text(`{"a":1}`), text(`{"a":2}`), stop}, reply{200, `{"a":1`, true}},
		"two calls in step":   {[]stream.Delta{call(0, "f", `{"a":`), call(1, "f", `{"a":2}`), call(0, "f", `1}`), stop}, reply{200, `{`, true}},
		"no JSON":             {[]stream.Delta{text("No."), stop}, reply{502, "the answer holds no JSON\n", false}},
		"only another choice": {[]stream.Delta{{Choice: 1, Text: `{"a":1}`}, stop}, reply{502, "the answer holds no JSON\n", false}},
	} {
		for _, via := range []string{"HTTP/1.1", "HTTP/2", "middleware"} {
			t.Run(fmt.Sprint(name, "/", via), func(t *testing.T) {
				server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if via == "middleware" {
						w = withoutDeadlines{w, w.(http.Flusher)}
					}
					err := relay.ServeObject(w, r, saying(test.deltas...), relay.Interval(0))
					if complete := test.want.Status == 200 && !test.want.Aborted; complete != (err == nil) {
						t.Errorf("ServeObject returned %v", err)
					}
				}))
				server.EnableHTTP2 = via == "HTTP/2"
				server.StartTLS()
				defer server.Close()

				resp, err := server.Client().Post(server.URL, "application/json", nil)
				check(t, nil, err)
				defer resp.Body.Close()
				body, err := io.ReadAll(resp.Body)
				check(t, test.want, reply{resp.StatusCode, string(body), err != nil})
				check(t, "text/plain; charset=utf-8", resp.Header.Get("Content-Type"))
			})
		}
	}
}

func TestServeObjectSpellsTheDocument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		answer := rapid.OneOf(proptest.Document(), proptest.Number(), rapid.Just(`"text"`)).Draw(t, "answer")
		var deltas []stream.Delta
		for piece := range slices.Chunk([]byte(answer), rapid.IntRange(1, 9).Draw(t, "size")) {
			deltas = append(deltas, text(string(piece)))
		}
		w, model := httptest.NewRecorder(), reading(stream.FromDeltas(append(deltas, stop)...), partial.Strict())
		check(t, nil, relay.ServeObject(w, httptest.NewRequest(http.MethodPost, "/", nil), model, relay.Interval(0)))
		want, err := partial.Parse[partial.Value](answer, partial.Strict())
		check(t, nil, err)
		check(t, want.String(), w.Body.String())
	})
}
