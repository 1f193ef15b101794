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
		"documents take turns": {
			[]stream.Delta{call(0, "answer", `{"a":`), call(1, "answer", `{"b":2}`), call(0, "answer", `1}`), stop},
			[]string{snapshot(`{}`), delta(`{"op":"add","path":"/a","value":1}`), snapshot(`{"b":2}`), finished},
		},
		"words and a call come at the end": {
			[]stream.Delta{text("Here:\n"), text(`{"a":1}`), call(0, "f", `{b: 2}`), call(1, "query", `{}`), stop},
			[]string{
				snapshot(`{"a":1}`),
				`{"type":"TEXT_MESSAGE_START","messageId":"r-answer","role":"assistant"}`,
				`{"type":"TEXT_MESSAGE_CONTENT","messageId":"r-answer","delta":"Here:"}`,
				`{"type":"TEXT_MESSAGE_END","messageId":"r-answer"}`,
				`{"type":"TOOL_CALL_START","toolCallId":"call_0","toolCallName":"f","parentMessageId":"r-answer"}`,
				`{"type":"TOOL_CALL_ARGS","toolCallId":"call_0","delta":"{\"b\":2}"}`,
				`{"type":"TOOL_CALL_END","toolCallId":"call_0"}`,
				finished,
			},
		},
		"a cut call is not sent": {
			[]stream.Delta{call(0, "f", `{"a":`), length},
			[]string{`{"type":"RUN_ERROR","message":"the answer was cut short by the token limit","code":"truncated"}`},
		},
		"a path that the client refuses": {
			[]stream.Delta{text(`{"a":1,`), text(`"__proto__":[`), text(`2],`), text(`"b":3}`), stop},
			[]string{snapshot(`{"a":1}`), snapshot(`{"a":1,"__proto__":[2],"b":3}`), finished},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := connect("", func(w http.ResponseWriter, r *http.Request) error {
				return relay.ServeAGUI(w, r, relay.Run{ThreadID: "t", RunID: "r"}, saying(test.deltas...), withTools(relay.Interval(0), relay.Prose(), relay.ManyDocuments())...)
			})
			check(t, append([]string{`{"type":"RUN_STARTED","threadId":"t","runId":"r"}`}, test.want...), c.finished().data())
		})
	}
}
