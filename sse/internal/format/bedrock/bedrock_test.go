package bedrock_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
)

// These are Bedrock's events by themselves. Package bedrock tests their frames.

const (
	invocationMetrics = `"amazon-bedrock-invocationMetrics":{"inputTokenCount":3,"outputTokenCount":4}`
	wholeConverse     = `{"output":{"message":{"role":"assistant","content":[{"reasoningContent":{"reasoningText":{"text":"hm","signature":"s"}}},{"text":"a"},` +
		`{"citationsContent":{"content":[{"text":"b"}]}},{"toolUse":{"toolUseId":"c","name":"f","input":{"a":1}}}]}},"stopReason":"tool_use","usage":{"inputTokens":1,"outputTokens":2}}`
)

func TestBedrock(t *testing.T) {
	text := wiretest.ConverseDelta(0, `"text":"{}"`)
	wiretest.CheckReadings(t, "bedrock", []wiretest.Reading{
		{
			Name: "cached input counts",
			Body: wiretest.Events(text, wiretest.ConverseStop("end_turn"), `{"metadata":{"usage":{"inputTokens":1,"outputTokens":2,"cacheReadInputTokens":10,"cacheReadInputTokenCount":10,"cacheWriteInputTokenCount":100}}}`),
			Want: "complete/end_turn | text={} | usage={111 2 0}",
		},
		{Name: "metadata is no finish", Body: wiretest.Events(text, `{"metadata":{}}`), Want: "truncated | text={}"},
		{Name: "a guardrail", Body: wiretest.Events(text, wiretest.ConverseStop("guardrail_intervened")), Want: "filtered/guardrail_intervened | text={}"},
		{Name: "an exception", Body: wiretest.Events(text, `{"throttlingException":{"message":"wait"}}`), Want: "failed | text={}", Cause: "(ThrottlingException): wait"},
		{
			Name: "calls",
			Body: wiretest.Events(wiretest.ConverseCall(0, `"toolUseId":"a","name":"now"`), wiretest.ConverseDelta(0, `"toolUse":{"input":""}`), wiretest.ConverseEvent("Stop", 0, ""),
				wiretest.ConverseCall(1, `"toolUseId":"b","name":"search","type":"server_tool_use"`), wiretest.ConverseDelta(1, `"toolUse":{"input":"{\"q\":"}`),
				wiretest.ConverseDelta(1, `"toolUse":{"input":"1}"}`), wiretest.ConverseDelta(2, `"toolResult":[{"text":"[1]"}]`), wiretest.ConverseStop("tool_use")),
			Want: `complete/tool_use | tool(a now)= | server(b search)={"q":1}`,
		},
		{Name: "not streamed", Body: wholeConverse, Want: `complete/tool_use | reasoning=hm | text=ab | tool(c f)={"a":1} | usage={1 2 0}`},
		{
			Name: "Nova", Body: wiretest.InvokeChunks(`{"messageStart":{"role":"assistant"}}`, wiretest.ConverseDelta(0, `"text":"{"`), wiretest.ConverseDelta(1, `"text":"}"`), wiretest.ConverseStop("end_turn"), `{`+invocationMetrics+`}`),
			Want: "complete/end_turn | text={} | usage={3 4 0}",
		},
		{
			Name: "Claude", Body: wiretest.InvokeChunks(wiretest.BlockDelta(0, `"type":"text_delta","text":"{}"`), `{"type":"ping"}`, `{"type":"message_delta","delta":{"stop_reason":"max_tokens"},"usage":{"output_tokens":9}}`, `{"type":"message_stop",`+invocationMetrics+`}`),
			Want: "truncated/max_tokens | text={} | usage={0 9 0}",
		},
		{Name: "Claude's error", Body: wiretest.InvokeChunks(wiretest.BlockDelta(0, `"type":"text_delta","text":"{}"`), `{"type":"error","error":{"type":"overloaded_error","message":"full"}}`), Want: "failed | text={}", Cause: "(overloaded_error): full"},
		{Name: "a model that speaks Chat", Body: wiretest.InvokeChunks(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatStop), Want: `complete/stop | text={"a":1}`},
		{Name: "Titan", Body: wiretest.InvokeChunks(`{"outputText":"{","completionReason":null}`, `{"outputText":"}","completionReason":"FINISH",`+invocationMetrics+`}`), Want: "complete/FINISH | text={} | usage={3 4 0}"},
		{Name: "Llama", Body: wiretest.InvokeChunks(`{"generation":"{}","stop_reason":"length"}`), Want: "truncated/length | text={}"},
		{Name: "another model", Body: wiretest.InvokeChunks(`{"words":"{}"}`), Want: "failed", Cause: "ConverseStream serves every model"},
		{Name: "a chunk in a chunk", Body: wiretest.InvokeChunks(wiretest.InvokeChunks(text)), Want: "failed", Cause: "not known"},
		{Name: "not base64", Body: `{"chunk":{"bytes":"!"}}`, Want: "failed", Cause: "base64"},
	})
}

func TestBedrockMessage(t *testing.T) {
	thought := func(members string) string { return wiretest.ConverseDelta(0, `"reasoningContent":{`+members+`}`) }
	search := wiretest.ConverseCall(1, `"toolUseId":"s","name":"search","type":"server_tool_use"`)
	for _, tt := range []struct{ name, body, want string }{
		{
			"every kind of block",
			wiretest.Events(thought(`"text":"h"`), thought(`"text":"m"`), thought(`"signature":"s"`), thought(`"redactedContent":"AA=="`), wiretest.ConverseDelta(0, `"text":"\n"`),
				search, wiretest.ConverseEvent("Start", 2, `,"start":{"toolResult":{"toolUseId":"s","status":"success"}}`), wiretest.ConverseDelta(2, `"toolResult":[{"text":"found"}]`),
				wiretest.ConverseDelta(3, `"text":"a"`), wiretest.ConverseDelta(4, `"text":"b"`), wiretest.ConverseCall(5, `"toolUseId":"c","name":"f"`), wiretest.ConverseDelta(5, `"toolUse":{"input":"{'a': 1}"}`), wiretest.ConverseStop("tool_use")),
			`{"reasoningContent":{"reasoningText":{"text":"hm","signature":"s"}}},{"reasoningContent":{"redactedContent":"AA=="}},` +
				`{"toolUse":{"toolUseId":"s","name":"search","type":"server_tool_use","input":{}}},{"toolResult":{"toolUseId":"s","status":"success","content":[{"text":"found"}]}},` +
				`{"text":"ab"},{"toolUse":{"toolUseId":"c","name":"f","input":{"a":1}}}`,
		},
		{"cut before a signature", wiretest.Events(wiretest.ConverseDelta(0, `"text":"a"`), thought(`"text":"h"`)), `{"text":"a"}`},
		{"cut before a server's result", wiretest.Events(wiretest.ConverseDelta(0, `"text":"a"`), search), `{"text":"a"}`},
		{"not streamed", wholeConverse, `{"reasoningContent":{"reasoningText":{"text":"hm","signature":"s"}}},{"text":"ab"},{"toolUse":{"toolUseId":"c","name":"f","input":{"a":1}}}`},
		{"Claude's own shape", wiretest.InvokeChunks(wiretest.BlockDelta(0, `"type":"text_delta","text":"a"`)), `{"type":"text","text":"a"}`},
	} {
		if diff := cmp.Diff(`{"role":"assistant","content":[`+tt.want+`]}`, wiretest.SentBack(t, tt.body)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tt.name, diff)
		}
	}
}

func TestBedrockBlocksThatGoBack(t *testing.T) {
	redacted := func(index int, data string) string {
		return wiretest.ConverseDelta(index, `"reasoningContent":{"redactedContent":"`+data+`"}`)
	}
	search := func(index int, id string) string {
		return wiretest.ConverseCall(index, `"toolUseId":"`+id+`","name":"search","type":"server_tool_use"`)
	}
	text := wiretest.ConverseDelta(9, `"text":"a"`)
	for _, tt := range []struct{ name, body, want string }{
		{"unsigned reasoning", wiretest.Events(wiretest.ConverseDelta(0, `"reasoningContent":{"text":"hm"}`), text, wiretest.ConverseStop("end_turn")), `{"text":"a"}`},
		{
			"encrypted reasoning in pieces", wiretest.Events(redacted(0, "YQ=="), redacted(0, "YmNk"), redacted(0, "ZQ=="), redacted(1, "Zg=="), text),
			`{"reasoningContent":{"redactedContent":"YWJjZGU="}},{"reasoningContent":{"redactedContent":"Zg=="}},{"text":"a"}`,
		},
		{"markup in a name", wiretest.Events(wiretest.ConverseCall(0, `"toolUseId":"c","name":"get_a-1<|end|>"`)), `{"toolUse":{"toolUseId":"c","name":"get_a-1end","input":{}}}`},
		{
			"a cut between results", wiretest.Events(search(0, "s1"), search(1, "s2"), wiretest.ConverseEvent("Start", 2, `,"start":{"toolResult":{"toolUseId":"s1"}}`)),
			`{"toolUse":{"toolUseId":"s1","name":"search","type":"server_tool_use","input":{}}},{"toolResult":{"toolUseId":"s1","content":[]}}`,
		},
	} {
		if diff := cmp.Diff(`{"role":"assistant","content":[`+tt.want+`]}`, wiretest.SentBack(t, tt.body)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tt.name, diff)
		}
	}
}
