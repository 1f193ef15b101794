package interactions_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
)

func statusUpdate(status string) string {
	return `{"status":"` + status + `","event_type":"interaction.status_update"}`
}

const someSteps = `"steps":[{"type":"user_input","content":[{"type":"text","text":"[0]"}]},{"type":"thought","signature":"s","summary":[{"type":"text","text":"hm"}]},` +
	`{"type":"model_output","content":[{"type":"text","text":"a"}]},{"type":"function_call","id":"c","name":"f","arguments":{"a":1}}]`

func TestInteractions(t *testing.T) {
	text, completed := wiretest.StepDelta(0, `"type":"text","text":"{}"`), wiretest.InteractionEnded("completed", "")
	const usage = `,"usage":{"total_input_tokens":1,"total_tool_use_tokens":10,"total_output_tokens":2,"total_thought_tokens":3}`
	wiretest.CheckReadings(t, "gemini-interactions", []wiretest.Reading{
		{Name: "usage", Body: wiretest.Events(text, wiretest.InteractionEnded("completed", usage), "[DONE]"), Want: "complete/completed | text={} | usage={11 5 3}"},
		{Name: "text in the start", Body: wiretest.Events(wiretest.StepStart(0, `"type":"model_output","content":[{"type":"text","text":"{"}]`), wiretest.StepDelta(0, `"type":"text","text":"}"`), completed), Want: "complete/completed | text={}"},
		{Name: "DONE is no finish", Body: wiretest.Events(text, statusUpdate("completed"), "[DONE]"), Want: "truncated | text={}"},
		{Name: "still running", Body: wiretest.Events(text, wiretest.InteractionEnded("in_progress", "")), Want: "truncated | text={}"},
		{Name: "a budget", Body: wiretest.Events(text, wiretest.InteractionEnded("budget_exceeded", "")), Want: "truncated/budget_exceeded | text={}"},
		{Name: "a pause", Body: wiretest.Events(text, wiretest.InteractionEnded("requires_continuation", "")), Want: "truncated/requires_continuation | text={}", Cause: "a pause"},
		{Name: "cancelled", Body: wiretest.Events(text, statusUpdate("cancelled")), Want: "failed/cancelled | text={}"},
		{Name: "failed", Body: wiretest.Events(text, wiretest.InteractionEnded("failed", `,"errors":[{"code":"safety","message":"blocked"}]`)), Want: "failed | text={}", Cause: "(safety): blocked"},
		{Name: "only an error", Body: wiretest.Events(`{"error":{"code":"not_found","message":"gone"},"event_type":"error"}`), Want: "failed", Cause: "(not_found): gone"},
		{Name: "steps that were streamed", Body: wiretest.Events(text, wiretest.InteractionEnded("completed", ","+someSteps)), Want: "complete/completed | text={}"},
		{Name: "not streamed", Body: `{"object":"interaction","status":"requires_action",` + someSteps + `}`, Want: `complete/requires_action | reasoning=hm | text=a | tool(c f)={"a":1}`},
		{
			Name: "calls",
			Body: wiretest.Events(wiretest.StepStart(0, `"type":"google_search_call","id":"g"`), wiretest.StepDelta(0, `"type":"google_search_call","arguments":{"queries":["q"]}`),
				wiretest.StepStart(1, `"type":"mcp_server_tool_call","id":"m"`), wiretest.StepDelta(1, `"type":"mcp_server_tool_call","name":"look","arguments":{"b":2}`),
				wiretest.StepStart(2, `"type":"function_call","id":"c","name":"f","arguments":{}`), wiretest.StepStart(3, `"type":"function_call","id":"d","name":"f","arguments":{}`),
				wiretest.StepDelta(2, `"type":"arguments_delta","arguments":"{\"a\":"`), wiretest.StepDelta(3, `"type":"arguments_delta","arguments":"{}"`),
				wiretest.StepDelta(2, `"type":"arguments_delta","arguments":"1}"`), wiretest.InteractionEnded("requires_action", "")),
			Want: `complete/requires_action | server(m look)={"b":2} | tool(c f)={"a":1} | tool(d f)={}`,
		},
	})
}

func TestInteractionsMessage(t *testing.T) {
	const said = `{"type":"model_output","content":[{"type":"text","text":"a"}]}`
	text := wiretest.StepDelta(9, `"type":"text","text":"a"`)
	for _, tt := range []struct{ name, body, want string }{
		{
			"every kind of step",
			wiretest.Events(wiretest.StepStart(0, `"type":"thought"`), wiretest.StepDelta(0, `"type":"thought_summary","content":{"type":"text","text":"hm"}`), wiretest.StepDelta(0, `"type":"thought_signature","signature":"s"`),
				wiretest.StepStart(1, `"id":"g","signature":"","type":"google_search_call"`), wiretest.StepDelta(1, `"type":"google_search_call","signature":"t","arguments":{"queries":["q"]}`),
				wiretest.StepStart(2, `"type":"google_search_result","call_id":"g"`), wiretest.StepDelta(2, `"type":"google_search_result","result":[{"url":"u"}]`),
				wiretest.StepStart(3, `"type":"model_output"`), wiretest.StepDelta(3, `"type":"text","text":"a"`), wiretest.StepDelta(3, `"type":"text","text":"b"`),
				wiretest.StepDelta(3, `"type":"text_annotation_delta","annotations":[{"url":"u"}]`), wiretest.StepDelta(3, `"type":"image","data":"AA=="`), wiretest.StepStart(4, `"type":"model_output"`),
				wiretest.StepStart(5, `"id":"c","signature":"","type":"function_call","name":"f","arguments":{}`), wiretest.StepDelta(5, `"type":"arguments_delta","arguments":"{'a':1}"`),
				wiretest.InteractionEnded("requires_action", "")),
			`{"type":"thought","summary":[{"type":"text","text":"hm"}],"signature":"s"}
{"type":"google_search_call","id":"g","signature":"t","arguments":{"queries":["q"]}}
{"type":"google_search_result","call_id":"g","result":[{"url":"u"}]}
{"type":"model_output","content":[{"type":"text","text":"ab","annotations":[{"url":"u"}]},{"type":"image","data":"AA=="}]}
{"type":"function_call","id":"c","name":"f","arguments":{"a":1}}`,
		},
		{"cut before a signature", wiretest.Events(text, wiretest.StepStart(1, `"type":"thought"`)), said},
		{"cut before a server's result", wiretest.Events(text, wiretest.StepStart(1, `"type":"url_context_call"`)), said},
	} {
		if diff := cmp.Diff(tt.want, wiretest.SentBack(t, tt.body)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tt.name, diff)
		}
	}
}

func TestInteractionsStepsThatGoBack(t *testing.T) {
	const (
		search1 = `"type":"google_search_call","id":"s1"`
		search2 = `"type":"google_search_call","id":"s2"`
		result1 = `"type":"google_search_result","call_id":"s1"`
	)
	got := wiretest.SentBack(t, wiretest.Events(wiretest.StepStart(0, search1), wiretest.StepStart(1, search2), wiretest.StepStart(2, result1)))
	if diff := cmp.Diff("{"+search1+"}\n{"+result1+"}", got); diff != "" {
		t.Errorf("a cut between results (-want +got):\n%s", diff)
	}
}
