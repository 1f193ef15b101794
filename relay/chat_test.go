package relay_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/stream"
)

// A row wants the chunks between start-step and [DONE], with semicolons between them. Each is
// its type and then its values without their keys, and ids have lost their random prefix. The
// real client reads such chunks in e2e/relay.
func TestServeChat(t *testing.T) {
	const (
		complete = `finish-step; finish "stop" {"verdict":{"outcome":"complete"}}`
		cut      = `"the answer was cut short by the token limit"`
	)
	for name, test := range map[string]struct {
		deltas []stream.Delta
		want   string
	}{
		"parts are in order, even in one delta": {
			[]stream.Delta{{Kind: stream.ReasoningPart, Text: "Hm."}, text("Here:\n{\"a\":1}\n\nEnjoy."), stop},
			`reasoning-start "1"; reasoning-delta "1" "Hm."; reasoning-end "1"; text-start "2"; text-delta "2" "Here:"; text-end "2"; ` +
				`data-document "3" {"a":1}; text-start "4"; text-delta "4" "Enjoy."; text-end "4"; ` + complete,
		},
		"words alone": {[]stream.Delta{text("Where?"), stop}, `text-start "1"; text-delta "1" "Where?"; text-end "1"; ` + complete},
		"a call": {
			[]stream.Delta{call(0, "f", `{a: `), call(0, "f", `1}`), call(1, "query", `{}`), stop},
			`tool-input-start "call_0" "f"; tool-input-delta "call_0" "{"; tool-input-delta "call_0" "\"a\":1}"; ` +
				`tool-input-available "call_0" "f" {"a":1}; finish-step; finish "tool-calls" {"verdict":{"outcome":"complete"}}`,
		},
		"a cut call": {
			[]stream.Delta{call(0, "f", `{`), length},
			`tool-input-start "call_0" "f"; tool-input-delta "call_0" "{"; tool-input-error ` + cut + ` "call_0" "f" {}; finish-step; ` +
				`finish "length" {"verdict":{"outcome":"truncated","message":` + cut + `,"path":""}}; error ` + cut,
		},
		"a new attempt fills the same part": {
			[]stream.Delta{text(`{"a":1}`), restart, text(`{"b":2}`), stop},
			`data-document "1" {"a":1}; data-document "1" {}; data-document "1" {"b":2}; ` + complete,
		},
		"drafts leave their parts in order": {
			[]stream.Delta{text(`[{}]`), text(`{"a":1}`), text(`</think>{"b":2}`), stop},
			`data-document "1" [{}]; data-document "2" {"a":1}; data-document "2" {}; data-document "1" []; data-document "1" {"b":2}; ` + complete,
		},
		"a call that is taken back never becomes available": {
			[]stream.Delta{call(0, "f", `{"a":1}`), {Call: &stream.Call{Retracted: true}}, text(`{"b":2}`), stop},
			`tool-input-start "call_0" "f"; tool-input-delta "call_0" "{\"a\":1}"; tool-input-start "call_0" "f"; data-document "1" {"b":2}; ` +
				`tool-input-error "the call was withdrawn" "call_0" "f" null; ` + complete,
		},
		"a new attempt after words": {
			[]stream.Delta{text("No."), restart, text(`{"b":2}`), stop},
			`text-start "1"; text-delta "1" "No."; reset-step; data-document "2" {"b":2}; ` + complete,
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := through("ServeChat", saying(test.deltas...), withTools(relay.Interval(0), relay.Reasoning(), relay.ManyDocuments())...)
			check(t, "v1", c.Header().Get("x-vercel-ai-ui-message-stream"))
			chunks := c.data()
			for i, chunk := range chunks {
				chunks[i] = chunkKeys.ReplaceAllString(chunkFrame.ReplaceAllString(chunk, "$1$2"), " ")
			}
			check(t, "start; start-step; "+test.want+"; [DONE]", idPrefix.ReplaceAllString(strings.Join(chunks, "; "), ""))
		})
	}
}

var (
	chunkFrame = regexp.MustCompile(`^{"type":"([a-z-]+)"(.*)}$`)
	chunkKeys  = regexp.MustCompile(`,"(id|delta|data|toolCallId|toolName|inputTextDelta|input|errorText|finishReason|messageMetadata)":`)
	idPrefix   = regexp.MustCompile(`[A-Z2-7]{10}-`)
)
