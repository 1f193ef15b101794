package relay_test

import (
	"net/http"
	"testing"

	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/stream"
)

func TestServeAGUI(t *testing.T) {
	const finished = `{"type":"RUN_FINISHED","threadId":"t","runId":"r"}`
	snapshot := func(state string) string { return `{"type":"STATE_SNAPSHOT","snapshot":` + state + `}` }
	delta := func(op string) string { return `{"type":"STATE_DELTA","delta":[` + op + `]}` }
	for name, test := range map[string]struct {
		deltas []stream.Delta
		want   []string
	}{
		"complete": {
			[]stream.Delta{text(`{"a":"x`), {Choice: 1, Text: `{"b":2}`}, text(`y"}`), stop},
			[]string{snapshot(`{"a":"x"}`), delta(`{"op":"replace","path":"/a","value":"xy"}`), finished},
		},
		"cut": {
			[]stream.Delta{text(`{"a":[`), length},
			[]string{snapshot(`{"a":[]}`), `{"type":"RUN_ERROR","message":"the answer was cut short by the token limit","code":"truncated"}`},
		},
		"a new attempt": {
			[]stream.Delta{text(`{"a":[`), restart, text(`{"b":2}`), stop},
			[]string{snapshot(`{"a":[]}`), snapshot(`{}`), snapshot(`{"b":2}`), finished},
		},
		"a draft": {
			[]stream.Delta{text(`{"a":1}`), text(`</think>`), text(`{"b":2}`), stop},
			[]string{snapshot(`{"a":1}`), snapshot(`{}`), snapshot(`{"b":2}`), finished},
		},
		"calls take turns": {
			[]stream.Delta{call(0, "f", `{"a":`), call(1, "g", `{"b":2}`), call(0, "f", `1}`), stop},
			[]string{snapshot(`{}`), delta(`{"op":"add","path":"/a","value":1}`), snapshot(`{"b":2}`), finished},
		},
		"a path that the client refuses": {
			[]stream.Delta{text(`{"a":1,`), text(`"__proto__":[`), text(`2],`), text(`"b":3}`), stop},
			[]string{snapshot(`{"a":1}`), snapshot(`{"a":1,"__proto__":[2],"b":3}`), finished},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := connect("", func(w http.ResponseWriter, r *http.Request) error {
				return relay.ServeAGUI(w, r, relay.Run{ThreadID: "t", RunID: "r"}, saying(test.deltas...), relay.Interval(0))
			})
			check(t, append([]string{`{"type":"RUN_STARTED","threadId":"t","runId":"r"}`}, test.want...), c.finished().data())
		})
	}
}
