package chat_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
)

func TestChatEndings(t *testing.T) {
	const text = ` | text={"a":1}`
	filtered := wiretest.ChatChunk(`"index":0,"content_filter_results":{"hate":{"filtered":false},"violence":{"filtered":true}}`)
	wiretest.CheckReadings(t, "openai-chat", []wiretest.Reading{
		{"finish and marker", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatStop, "[DONE]"), "complete/stop" + text, ""},
		{"finish alone", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatStop), "complete/stop" + text, ""},
		{"marker alone", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, "[DONE]"), "complete" + text, ""},
		{"nothing but the marker", wiretest.Events("[DONE]"), "no_json", ""},
		{"neither", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing), "truncated" + text, "dropped connection"},
		{"empty reason", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatFinish("")), "truncated" + text, ""},
		{"null as a word", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatFinish("null")), "truncated" + text, ""},
		{"another spelling", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatFinish("Content-Filter")), "filtered/Content-Filter" + text, ""},
		{"MiniMax's success", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatStop, `{"base_resp":{"status_code":0,"status_msg":""}}`), "complete/stop" + text, ""},
		{"MiniMax's filter", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, `{"base_resp":{"status_code":1027,"status_msg":"sensitive"}}`, "[DONE]"), "filtered/1027" + text, "sensitive"},
		{"MiniMax's error", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatStop, `{"base_resp":{"status_code":1008,"status_msg":"no balance"}}`), "failed/stop" + text, "no balance"},
		{"length", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatFinish("length"), "[DONE]"), "truncated/length" + text, "token limit"},
		{"unknown reason", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatFinish("sleepy"), "[DONE]"), "failed/sleepy" + text, "sleepy"},
		{"stop cuts the JSON", wiretest.Events(wiretest.ChatOpening, wiretest.ChatStop, "[DONE]"), `truncated/stop | text={"a":`, ""},
		{"last reason wins", wiretest.Events(wiretest.ChatStop, wiretest.ChatOpening, wiretest.ChatStop, wiretest.ChatClosing, wiretest.ChatFinish("length")), "truncated/length" + text, ""},
		{"content in the finish", wiretest.Events(wiretest.ChatOpening, wiretest.ChatChunk(`"finish_reason":"stop","delta":{"content":"1}"}`)), "complete/stop" + text, ""},
		{
			"native reason shows a cut",
			wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatChunk(`"finish_reason":"tool_calls","native_finish_reason":"max_output_tokens"`), wiretest.ChatFinish("tool_calls")),
			"truncated/max_output_tokens" + text, "",
		},
		{"unknown native reason", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatChunk(`"finish_reason":"stop","native_finish_reason":"EOT"`)), "complete/stop" + text, ""},
		{"flagged after the finish", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatStop, filtered, "[DONE]"), "filtered/content_filter" + text, "violence"},
		{"flagged before the finish", wiretest.Events(wiretest.ChatOpening, filtered, wiretest.ChatClosing, wiretest.ChatStop), "filtered/content_filter" + text, ""},
		{
			"prompt results come first",
			wiretest.Events(`{"choices":[],"id":"","object":"","prompt_filter_results":[{"content_filter_results":{"hate":{"filtered":false}}}]}`, wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatStop),
			"complete/stop" + text, "",
		},
		{"error after the finish", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatStop, `{"choices":[],"error":{"code":502,"message":"late"}}`, "[DONE]"), "failed/stop" + text, "late"},
		{"error after the marker", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatStop, "[DONE]", `{"error":"later"}`), "failed/stop" + text, "later"},
		{"error beside content", wiretest.Events(wiretest.ChatOpening, `{"error":{"message":"no"},"choices":[{"delta":{"content":"1}"}}]}`), "failed" + text, "no"},
		{"error in a choice", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatChunk(`"error":{"message":"upstream"}`)), "failed" + text, "upstream"},
		{"null error", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, `{"error":null,"choices":[{"finish_reason":"stop"}]}`), "complete/stop" + text, ""},
		{"error of zero values", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, `{"error":{"message":"","code":0},"choices":[{"finish_reason":"stop"}]}`), "complete/stop" + text, ""},
		{"error as a flag", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatStop, `{"error":true,"message":"flagged"}`), "failed/stop" + text, "flagged"},
		{"Groq's early stop", wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, `{"choices":[{"finish_reason":"stop"}],"x_groq":{"error":"over_capacity"}}`), "failed/stop" + text, "over_capacity"},
		{"choices of the wrong kind", wiretest.Events(wiretest.ChatOpening, `{"choices":{"delta":{"content":"2"}}}`, wiretest.ChatClosing, wiretest.ChatStop), `failed | text={"a":`, "choices is not an array"},
	})
}

func TestChatContent(t *testing.T) {
	const usage = `"usage":{"prompt_tokens":3,"completion_tokens":5,"completion_tokens_details":{"reasoning_tokens":2}}`
	wiretest.CheckReadings(t, "openai-chat", []wiretest.Reading{
		{"refusal", wiretest.Events(wiretest.ChatDelta(`"content":null,"refusal":"I can"`), wiretest.ChatDelta(`"refusal":"not"`), wiretest.ChatStop), "refused/stop | refusal=I cannot", ""},
		{"refusal part", wiretest.Events(wiretest.ChatDelta(`"content":[{"type":"refusal","refusal":"no"}]`), wiretest.ChatStop), "refused/stop | refusal=no", ""},
		{
			"reasoning is not doubled",
			wiretest.Events(wiretest.ChatDelta(`"reasoning_content":"{a","reasoning":"{a"`), wiretest.ChatDelta(`"reasoning":"b","reasoning_details":[{"text":"b"}]`), wiretest.ChatDelta(`"reasoning_details":[{"text":"{ab"}]`), wiretest.ChatStop),
			"no_json/stop | reasoning={ab", "",
		},
		{"reasoning only in details", wiretest.Events(wiretest.ChatDelta(`"reasoning_details":[{"text":"a"},{"summary":"b"},{"data":"c"}]`), wiretest.ChatStop), "no_json/stop | reasoning=ab", ""},
		{
			"typed parts",
			wiretest.Events(wiretest.ChatDelta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"text","text":"{"}]`), wiretest.ChatDelta(`"content":[{"type":"image_url","image_url":"u"}]`), wiretest.ChatDelta(`"content":"}"`), wiretest.ChatStop),
			"complete/stop | reasoning=hm | text={}", "",
		},
		{"tokens sent as values", wiretest.Events(wiretest.ChatDelta(`"content":"[[1,"`), wiretest.ChatDelta(`"content":25`), wiretest.ChatDelta(`"content":","`), wiretest.ChatDelta(`"content":true`), wiretest.ChatDelta(`"content":"]]"`), wiretest.ChatStop), "complete/stop | text=[[1,25,true]]", ""},
		{
			"choices interleave",
			wiretest.Events(wiretest.ChatChunk(`"delta":{"content":"{"},"index":1`), wiretest.ChatOpening, wiretest.ChatChunk(`"delta":{"content":"}"},"finish_reason":"length","index":1`), wiretest.ChatClosing, wiretest.ChatStop),
			`truncated/length | text1={} | text={"a":1}`, "",
		},
		{"text beside a delta", wiretest.Events(wiretest.ChatChunk(`"text":"{}","delta":{"content":"{}"}`), wiretest.ChatStop), "complete/stop | text={}", ""},
		{
			"cumulative message",
			wiretest.Events(wiretest.ChatChunk(`"delta":{"content":"{"},"message":{"content":"{"}`), wiretest.ChatChunk(`"delta":{"content":"}"},"message":{"content":"{}"}`), wiretest.ChatChunk(`"message":{"content":"{}"},"finish_reason":"stop"`)),
			"complete/stop | text={}", "",
		},
		{"legacy", wiretest.Events(`{"object":"text_completion","choices":[{"text":"{"}]}`, `{"choices":[{"text":"}","finish_reason":"stop"}]}`), "complete/stop | text={}", ""},
		{"told only by its last payload", wiretest.Events(`{"choices":[{"text":"{"}]}`, `{"choices":[{"text":"}","finish_reason":"stop"}]}`), "complete/stop | text={}", ""},
		{"escaped keys", wiretest.Events(`{"ch\u006fices":[{"delta":{"a\"":"x","c\u006fntent":"{}"}}]}`, wiretest.ChatStop), "complete/stop | text={}", ""},
		{"usage", wiretest.Events(wiretest.ChatStop, `{`+usage+`}`, `{"usage":{"prompt_tokens":null}}`), "no_json/stop | usage={3 5 2}", ""},
		{"Kimi's usage", wiretest.Events(wiretest.ChatChunk(`"finish_reason":"stop",` + usage)), "no_json/stop | usage={3 5 2}", ""},
		{"Groq's usage", wiretest.Events(wiretest.ChatStop, `{"x_groq":{`+usage+`}}`), "no_json/stop | usage={3 5 2}", ""},
		{"reasoning only in the total", wiretest.Events(wiretest.ChatStop, `{"usage":{"prompt_tokens":3,"completion_tokens":5,"total_tokens":18}}`), "no_json/stop | usage={3 15 0}", ""},
		{
			"not streamed",
			`{"object":"chat.completion","choices":[{"finish_reason":"tool_calls","message":{"content":"ok","tool_calls":[
				{"function":{"name":"f","arguments":""}},{"function":{"name":"f","arguments":"{}"}}]}}],` + usage + `}`,
			"complete/tool_calls | text=ok | tool( f)= | tool( f)={} | usage={3 5 2}", "",
		},
		{
			"an empty delta beside the message",
			wiretest.ChatChunk(`"finish_reason":"stop","message":{"role":"assistant","content":"{}"},"delta":{"role":"assistant","content":""}`),
			"complete/stop | text={}", "",
		},
		{"an empty delta is no end marker", wiretest.ChatChunk(`"message":{"content":""},"delta":{"content":""}`), "truncated", ""},
		{"an empty delta beside the text", wiretest.Events(wiretest.ChatChunk(`"text":"","delta":{}`), wiretest.ChatChunk(`"text":"{}","delta":{}`), wiretest.ChatStop), "complete/stop | text={}", ""},
		{"the first token is a value", wiretest.Events(wiretest.ChatDelta(`"content":25`), wiretest.ChatStop), "no_json/stop | text=25", ""},
		{"content is an object", `{"choices":[{"message":{"content":{"a": 1.0}}}]}`, `complete | text={"a": 1.0}`, ""},
		{"content is an array", `{"choices":[{"message":{"content":[{"type":"cat"}]}}]}`, `complete | text=[{"type":"cat"}]`, ""},
	})
}

func TestChatCalls(t *testing.T) {
	calls := func(entries ...string) string {
		for i := range entries {
			entries[i] = wiretest.ChatCalls(entries[i])
		}
		return wiretest.Events(append(entries, wiretest.ChatStop)...)
	}
	const ok = "complete/stop | "
	wiretest.CheckReadings(t, "openai-chat", []wiretest.Reading{
		{"interleaved", calls(
			`{"index":1,"id":"a","function":{"name":"f","arguments":"{"}},{"index":-1,"id":"b","function":{"name":"g","arguments":"{\"x\""}}`,
			`{"index":1,"id":"","function":{"name":null,"arguments":"}"}}`, `{"index":-1,"function":{"arguments":":1}"}}`,
		), ok + `tool(a f)={} | tool(b g)={"x":1}`, ""},
		{"same index, new id", calls(
			`{"index":0,"id":"a","function":{"name":"f","arguments":"{}"}}`, `{"index":0,"id":"b","function":{"name":"f","arguments":"{"}}`, `{"index":0,"function":{"arguments":"}"}}`,
		), ok + "tool(a f)={} | tool(b f)={}", ""},
		{"whole calls with no index or id", calls(
			`{"id":"","function":{"name":"f","arguments":"{}"}}`, `{"id":"null","function":{"name":"f","arguments":{"x":1}}}`, `{"function":{"name":"g","arguments":"{}"}}`,
		), ok + `tool( f)={} | tool( f)={"x":1} | tool( g)={}`, ""},
		{"name repeats", calls(
			`{"function":{"name":"f","arguments":"{\"x\":"}}`, `{"function":{"name":"f","arguments":"{}"}}`, `{"function":{"name":"f","arguments":"}"}}`,
		), ok + `tool( f)={"x":{}}`, ""},
		{"id repeats", calls(`{"index":0,"id":"a","function":{"name":"f","arguments":"{"}}`, `{"index":0,"id":"a","function":{"name":"f","arguments":"}"}}`), ok + "tool(a f)={}", ""},
		{"only ids tell interleaved calls apart", calls(
			`{"id":"a","function":{"name":"f","arguments":"{\"x\":1"}}`, `{"id":"b","function":{"name":"g","arguments":"{\"y\":2"}}`,
			`{"id":"a","function":{"arguments":"0"}}`, `{"id":"b","function":{"arguments":"}"}}`, `{"id":"a","function":{"name":"f","arguments":"}"}}`,
		), ok + `tool(a f)={"x":10} | tool(b g)={"y":2}`, ""},
		{"index only at first", calls(`{"index":4,"id":"a","function":{"name":"f"}}`, `{"function":{"arguments":"{}"}}`), ok + "tool(a f)={}", ""},
		{"name comes late", calls(`{"index":0,"id":"a"}`, `{"index":0,"function":{"name":"f","arguments":"{}"}}`), ok + "tool(a f)={}", ""},
		{"null arguments", calls(`{"index":0,"id":"a","function":{"name":"f","arguments":null}}`), ok + "tool(a f)=", ""},
		{"empty entry", calls(`{"index":0,"function":{"arguments":""}}`), "no_json/stop", ""},
		{"custom tool", calls(`{"index":0,"id":"a","custom":{"name":"sh","input":"ls"}}`), ok + "tool(a sh)=ls", ""},
		{"old single call", wiretest.Events(wiretest.ChatDelta(`"function_call":{"name":"f","arguments":"{"}`), wiretest.ChatDelta(`"function_call":{"arguments":"}"}`), wiretest.ChatStop), ok + "tool( f)={}", ""},
		{"cut after the name", wiretest.Events(wiretest.ChatCalls(`{"id":"a","function":{"name":"f","arguments":""}}`), wiretest.ChatFinish("length")), "truncated/length | tool(a f)=", ""},
	})
}

func TestChatMembersThatGoBack(t *testing.T) {
	thought := func(format, signature string) string {
		return fmt.Sprintf(`{"type":"reasoning.text","format":%q,"index":0,"signature":%q,"text":"hm"}`, format, signature)
	}
	reasoned := func(details string) string {
		return wiretest.ChatDelta(`"reasoning":"hm","reasoning_details":[` + details + `]`)
	}
	const encrypted = `{"type":"reasoning.encrypted","data":"d"}`
	text := wiretest.ChatDelta(`"content":"a"`)
	for _, tt := range []struct{ name, body, want string }{
		{"only unsigned reasoning", wiretest.Events(reasoned(thought("anthropic-claude-v1", "")), wiretest.ChatFinish("length")), ""},
		{"unsigned reasoning", wiretest.Events(reasoned(thought("anthropic-claude-v1", "")), text), `{"role":"assistant","content":"a"}`},
		{
			"unsigned beside encrypted reasoning", wiretest.Events(reasoned(thought("google-gemini-v1", "")+","+encrypted), text),
			`{"role":"assistant","content":"a","reasoning_details":[` + encrypted + `],"reasoning":"hm"}`,
		},
		{
			"signed reasoning", wiretest.Events(reasoned(thought("anthropic-claude-v1", "s")), text),
			`{"role":"assistant","content":"a","reasoning_details":[` + thought("anthropic-claude-v1", "s") + `],"reasoning":"hm"}`,
		},
		{
			"a model that does not sign", wiretest.Events(reasoned(thought("unknown", "")), text),
			`{"role":"assistant","content":"a","reasoning_details":[{"type":"reasoning.text","format":"unknown","index":0,"text":"hm"}],"reasoning":"hm"}`,
		},
		{
			"Mistral's signature", wiretest.Events(wiretest.ChatDelta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}],"signature":"s"}]`), text),
			`{"role":"assistant","content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}],"signature":"s"},{"type":"text","text":"a"}]}`,
		},
		{"Groq's executed tools", wiretest.Events(wiretest.ChatDelta(`"executed_tools":[{"index":0,"type":"search"}]`), text), `{"role":"assistant","content":"a"}`},
	} {
		if diff := cmp.Diff(tt.want, wiretest.SentBack(t, tt.body)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tt.name, diff)
		}
	}
}
