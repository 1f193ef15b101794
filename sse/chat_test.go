package sse_test

import "testing"

func chunk(choice string) string {
	return `{"object":"chat.completion.chunk","choices":[{` + choice + `}]}`
}

func delta(members string) string   { return chunk(`"index":0,"delta":{` + members + `}`) }
func finish(reason string) string   { return chunk(`"delta":{},"finish_reason":"` + reason + `"`) }
func fragments(calls string) string { return delta(`"tool_calls":[` + calls + `]`) }

var (
	opening = delta(`"content":"{\"a\":"`)
	closing = delta(`"content":"1}"`)
	stop    = finish("stop")
)

func TestChatEndings(t *testing.T) {
	const text = ` | text={"a":1}`
	filtered := chunk(`"index":0,"content_filter_results":{"hate":{"filtered":false},"violence":{"filtered":true}}`)
	checkReadings(t, "openai-chat", []reading{
		{"finish and marker", events(opening, closing, stop, "[DONE]"), "complete/stop" + text, ""},
		{"finish alone", events(opening, closing, stop), "complete/stop" + text, ""},
		{"marker alone", events(opening, closing, "[DONE]"), "complete" + text, ""},
		{"nothing but the marker", events("[DONE]"), "no_json", ""},
		{"neither", events(opening, closing), "truncated" + text, "dropped connection"},
		{"empty reason", events(opening, closing, finish("")), "truncated" + text, ""},
		{"null as a word", events(opening, closing, finish("null")), "truncated" + text, ""},
		{"another spelling", events(opening, closing, finish("Content-Filter")), "filtered/Content-Filter" + text, ""},
		{"MiniMax's success", events(opening, closing, stop, `{"base_resp":{"status_code":0,"status_msg":""}}`), "complete/stop" + text, ""},
		{"MiniMax's filter", events(opening, closing, `{"base_resp":{"status_code":1027,"status_msg":"sensitive"}}`, "[DONE]"), "filtered/1027" + text, "sensitive"},
		{"MiniMax's error", events(opening, closing, stop, `{"base_resp":{"status_code":1008,"status_msg":"no balance"}}`), "failed/stop" + text, "no balance"},
		{"length", events(opening, closing, finish("length"), "[DONE]"), "truncated/length" + text, "token limit"},
		{"unknown reason", events(opening, closing, finish("sleepy"), "[DONE]"), "failed/sleepy" + text, "sleepy"},
		{"stop cuts the JSON", events(opening, stop, "[DONE]"), `truncated/stop | text={"a":`, ""},
		{"last reason wins", events(stop, opening, stop, closing, finish("length")), "truncated/length" + text, ""},
		{"content in the finish", events(opening, chunk(`"finish_reason":"stop","delta":{"content":"1}"}`)), "complete/stop" + text, ""},
		{
			"native reason shows a cut",
			events(opening, closing, chunk(`"finish_reason":"tool_calls","native_finish_reason":"max_output_tokens"`), finish("tool_calls")),
			"truncated/max_output_tokens" + text, "",
		},
		{"unknown native reason", events(opening, closing, chunk(`"finish_reason":"stop","native_finish_reason":"EOT"`)), "complete/stop" + text, ""},
		{"flagged after the finish", events(opening, closing, stop, filtered, "[DONE]"), "filtered/content_filter" + text, "violence"},
		{"flagged before the finish", events(opening, filtered, closing, stop), "filtered/content_filter" + text, ""},
		{
			"prompt results come first",
			events(`{"choices":[],"id":"","object":"","prompt_filter_results":[{"content_filter_results":{"hate":{"filtered":false}}}]}`, opening, closing, stop),
			"complete/stop" + text, "",
		},
		{"error after the finish", events(opening, closing, stop, `{"choices":[],"error":{"code":502,"message":"late"}}`, "[DONE]"), "failed/stop" + text, "late"},
		{"error after the marker", events(opening, closing, stop, "[DONE]", `{"error":"later"}`), "failed/stop" + text, "later"},
		{"error beside content", events(opening, `{"error":{"message":"no"},"choices":[{"delta":{"content":"1}"}}]}`), "failed" + text, "no"},
		{"error in a choice", events(opening, closing, chunk(`"error":{"message":"upstream"}`)), "failed" + text, "upstream"},
		{"null error", events(opening, closing, `{"error":null,"choices":[{"finish_reason":"stop"}]}`), "complete/stop" + text, ""},
		{"error of zero values", events(opening, closing, `{"error":{"message":"","code":0},"choices":[{"finish_reason":"stop"}]}`), "complete/stop" + text, ""},
		{"error as a flag", events(opening, closing, stop, `{"error":true,"message":"flagged"}`), "failed/stop" + text, "flagged"},
		{"Groq's early stop", events(opening, closing, `{"choices":[{"finish_reason":"stop"}],"x_groq":{"error":"over_capacity"}}`), "failed/stop" + text, "over_capacity"},
		{"choices of the wrong kind", events(opening, `{"choices":{"delta":{"content":"2"}}}`, closing, stop), `failed | text={"a":`, "choices is not an array"},
	})
}

func TestChatContent(t *testing.T) {
	const usage = `"usage":{"prompt_tokens":3,"completion_tokens":5,"completion_tokens_details":{"reasoning_tokens":2}}`
	checkReadings(t, "openai-chat", []reading{
		{"refusal", events(delta(`"content":null,"refusal":"I can"`), delta(`"refusal":"not"`), stop), "refused/stop | refusal=I cannot", ""},
		{"refusal part", events(delta(`"content":[{"type":"refusal","refusal":"no"}]`), stop), "refused/stop | refusal=no", ""},
		{
			"reasoning is not doubled",
			events(delta(`"reasoning_content":"{a","reasoning":"{a"`), delta(`"reasoning":"b","reasoning_details":[{"text":"b"}]`), delta(`"reasoning_details":[{"text":"{ab"}]`), stop),
			"no_json/stop | reasoning={ab", "",
		},
		{"reasoning only in details", events(delta(`"reasoning_details":[{"text":"a"},{"summary":"b"},{"data":"c"}]`), stop), "no_json/stop | reasoning=ab", ""},
		{
			"typed parts",
			events(delta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"text","text":"{"}]`), delta(`"content":[{"type":"image_url","image_url":"u"}]`), delta(`"content":"}"`), stop),
			"complete/stop | reasoning=hm | text={}", "",
		},
		{"tokens sent as values", events(delta(`"content":"[[1,"`), delta(`"content":25`), delta(`"content":","`), delta(`"content":true`), delta(`"content":"]]"`), stop), "complete/stop | text=[[1,25,true]]", ""},
		{
			"choices interleave",
			events(chunk(`"delta":{"content":"{"},"index":1`), opening, chunk(`"delta":{"content":"}"},"finish_reason":"length","index":1`), closing, stop),
			`truncated/length | text1={} | text={"a":1}`, "",
		},
		{"text beside a delta", events(chunk(`"text":"{}","delta":{"content":"{}"}`), stop), "complete/stop | text={}", ""},
		{
			"cumulative message",
			events(chunk(`"delta":{"content":"{"},"message":{"content":"{"}`), chunk(`"delta":{"content":"}"},"message":{"content":"{}"}`), chunk(`"message":{"content":"{}"},"finish_reason":"stop"`)),
			"complete/stop | text={}", "",
		},
		{"legacy", events(`{"object":"text_completion","choices":[{"text":"{"}]}`, `{"choices":[{"text":"}","finish_reason":"stop"}]}`), "complete/stop | text={}", ""},
		{"told only by its last payload", events(`{"choices":[{"text":"{"}]}`, `{"choices":[{"text":"}","finish_reason":"stop"}]}`), "complete/stop | text={}", ""},
		{"escaped keys", events(`{"ch\u006fices":[{"delta":{"a\"":"x","c\u006fntent":"{}"}}]}`, stop), "complete/stop | text={}", ""},
		{"usage", events(stop, `{`+usage+`}`, `{"usage":{"prompt_tokens":null}}`), "no_json/stop | usage={3 5 2}", ""},
		{"Kimi's usage", events(chunk(`"finish_reason":"stop",` + usage)), "no_json/stop | usage={3 5 2}", ""},
		{"Groq's usage", events(stop, `{"x_groq":{`+usage+`}}`), "no_json/stop | usage={3 5 2}", ""},
		{"reasoning only in the total", events(stop, `{"usage":{"prompt_tokens":3,"completion_tokens":5,"total_tokens":18}}`), "no_json/stop | usage={3 15 0}", ""},
		{
			"not streamed",
			`{"object":"chat.completion","choices":[{"finish_reason":"tool_calls","message":{"content":"ok","tool_calls":[
				{"function":{"name":"f","arguments":""}},{"function":{"name":"f","arguments":"{}"}}]}}],` + usage + `}`,
			"complete/tool_calls | text=ok | tool( f)= | tool( f)={} | usage={3 5 2}", "",
		},
		{
			"an empty delta beside the message",
			chunk(`"finish_reason":"stop","message":{"role":"assistant","content":"{}"},"delta":{"role":"assistant","content":""}`),
			"complete/stop | text={}", "",
		},
		{"an empty delta is no end marker", chunk(`"message":{"content":""},"delta":{"content":""}`), "truncated", ""},
		{"an empty delta beside the text", events(chunk(`"text":"","delta":{}`), chunk(`"text":"{}","delta":{}`), stop), "complete/stop | text={}", ""},
		{"the first token is a value", events(delta(`"content":25`), stop), "no_json/stop | text=25", ""},
		{"content is an object", `{"choices":[{"message":{"content":{"a": 1.0}}}]}`, `complete | text={"a": 1.0}`, ""},
		{"content is an array", `{"choices":[{"message":{"content":[{"type":"cat"}]}}]}`, `complete | text=[{"type":"cat"}]`, ""},
	})
}

func TestChatCalls(t *testing.T) {
	calls := func(entries ...string) string {
		for i := range entries {
			entries[i] = fragments(entries[i])
		}
		return events(append(entries, stop)...)
	}
	const ok = "complete/stop | "
	checkReadings(t, "openai-chat", []reading{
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
		{"old single call", events(delta(`"function_call":{"name":"f","arguments":"{"}`), delta(`"function_call":{"arguments":"}"}`), stop), ok + "tool( f)={}", ""},
		{"cut after the name", events(fragments(`{"id":"a","function":{"name":"f","arguments":""}}`), finish("length")), "truncated/length | tool(a f)=", ""},
	})
}

func TestSplitSurrogates(t *testing.T) {
	say := func(text string) string { return delta(`"content":"` + text + `"`) }
	argue := func(text string) string { return fragments(`{"function":{"arguments":"` + text + `"}}`) }
	checkReadings(t, "openai-chat", []reading{
		{"joined", events(say(`a\ud83d`), say(``), say(`\ude00\uD83D`), say(`\uDE01b`), stop), "no_json/stop | text=a😀😁b", ""},
		{
			"each part has its own",
			events(say(`\ud83d`), argue(`[\"\ud83c`), fragments(`{"function":{"name":"f"}}`), say(`\ude00`), argue(`\udf4e\"]`), stop),
			`invalid/stop | tool( f)=["🍎"] | text=😀`, "",
		},
		{"no second half", events(say(`\ud83d`), say(`b\ude00`), stop), "no_json/stop | text=\uFFFDb\uFFFD", ""},
		{"two first halves", events(say(`\ud83d`), say(`\ud83d`), say(`\ude00`), stop), "no_json/stop | text=\uFFFD😀", ""},
		{"an escaped backslash", events(say(`\\ud83d`), say(`\ufffd`), stop), "no_json/stop | text=\\ud83d\uFFFD", ""},
		{"held at the end", events(say(`a\ud83d`), stop), "no_json/stop | text=a\uFFFD", ""},
		{"held at a cut", events(say(`a\ud83d`), finish("length")), "truncated/length | text=a", ""},
	})
}
