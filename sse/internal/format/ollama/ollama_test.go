package ollama_test

import (
	"testing"

	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
)

func TestOllama(t *testing.T) {
	line := func(members string) string { return `{"model":"m",` + members + "}\n" }
	text := line(`"message":{"content":"{}","thinking":"hm"},"done":false`)
	const parts = " | reasoning=hm | text={}"
	wiretest.CheckReadings(t, "ollama", []wiretest.Reading{
		{"chat", text + line(`"done":true,"done_reason":"stop","prompt_eval_count":2,"eval_count":3`), "complete/stop" + parts + " | usage={2 3 0}", ""},
		{"generate", `{"response":"{}","thinking":"hm","done":true,"done_reason":"length","context":[1,2]}`, "truncated/length" + parts, ""},
		{
			"every entry is a call",
			line(`"message":{"tool_calls":[{"function":{"name":"f","arguments":{"n":1.50}}},{"id":"b","function":{"name":"f","arguments":{}}}]},"done":true,"done_reason":"stop"`),
			`complete/stop | tool( f)={"n":1.50} | tool(b f)={}`, "",
		},
		{"done with no reason", text + line(`"done":true`), "complete" + parts, ""},
		{"load", line(`"done":true,"done_reason":"load"`), "no_json/load", ""},
		{"never done", text, "truncated" + parts, ""},
		{"cut inside a line", text + `{"model":"m","done":true`, "truncated" + parts, "dropped"},
		{"broken line", text + `{"response":"a` + "\n" + text, "failed" + parts, `it starts: {"response":"a`},
		{"error line", text + `{"error":"runner stopped"}`, "failed" + parts, "runner stopped"},
		{"error body", `{"error":"no such model"}`, "failed", "no such model"},
	})
}
