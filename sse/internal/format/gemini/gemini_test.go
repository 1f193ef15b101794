package gemini_test

import (
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
)

func TestGemini(t *testing.T) {
	text := wiretest.GeminiCandidate(`{"text":"{}"}`, "")
	lookup := func(n string) string {
		return wiretest.GeminiCandidate(`{"functionCall":{"id":"i","name":"f","args":{"n":`+n+`}}}`, "")
	}
	const failure = "{\n  \"error\": {\n\n    \"code\": 503,\n    \"message\": \"busy\",\n    \"status\": \"UNAVAILABLE\"\n  }\n}\n"
	wiretest.CheckReadings(t, "gemini", []wiretest.Reading{
		{"parts", wiretest.Events(wiretest.GeminiCandidate(
			`{"text":"hm","thought":true},{"text":"ok","thoughtSignature":"s"},{"executableCode":{"code":"{"}},`+
				`{"functionCall":{"name":"f","args":{"a": [1e2]}}},{"functionCall":{"id":"i","name":"g"}}`, `,"finishReason":"STOP"`,
		), `{"usageMetadata":{"promptTokenCount":1,"candidatesTokenCount":2,"thoughtsTokenCount":3}}`, `{"usageMetadata":{"trafficType":"x"}}`),
			`complete/STOP | reasoning=hm | text=ok | tool( f)={"a": [1e2]} | tool(i g)= | usage={1 5 3}`, ""},
		{"candidates", wiretest.Events(wiretest.GeminiCandidate(`{"text":"[{}]"}`, `,"index":1,"finishReason":"STOP"`), text, wiretest.GeminiStop), "complete/STOP | text1=[{}] | text={}", ""},
		{"a call repeated under its id", wiretest.Events(lookup("1"), lookup("1"), wiretest.GeminiStop),
			`complete/STOP | tool(i f)={"n":1}`, ""},
		{"no reason", wiretest.Events(text), "truncated | text={}", ""},
		{"last reason wins", wiretest.Events(wiretest.GeminiStop, text, wiretest.GeminiCandidate(``, `,"finishReason":"RECITATION","finishMessage":"quoted"`)), "filtered/RECITATION | text={}", "quoted"},
		{"numbered reason", wiretest.GeminiCandidate(`{"text":"{}"}`, `,"finishReason":2`), "truncated/MAX_TOKENS | text={}", ""},
		{"unknown number", wiretest.GeminiCandidate(`{"text":"{}"}`, `,"finishReason":9`), "failed/9 | text={}", ""},
		{"blocked prompt", wiretest.Events(`{"promptFeedback":{"blockReason":"OTHER"}}`), "filtered/OTHER", ""},
		{"error outside any field", wiretest.Events(text, wiretest.GeminiStop) + failure, "failed/STOP | text={}", "(HTTP 503 Service Unavailable, UNAVAILABLE): busy"},
		{"array", "[" + text + "\r\n,\r\n" + wiretest.GeminiStop + "\n]", "complete/STOP | text={}", ""},
		{"array with no reason", "[" + text + "]", "complete | text={}", ""},
		{"no content at first", `[{"candidates":[{"index":0}],"modelVersion":"m"},` + text + "," + wiretest.GeminiStop + "]", "complete/STOP | text={}", ""},
		{"array cut", "[" + text + ",", "truncated | text={}", ""},
		{"error as an element", "[" + text + "," + failure + "]", "failed | text={}", "busy"},
		{"error body", "[" + failure + "]", "failed", "busy"},
	})
}

func TestGeminiPartialArgs(t *testing.T) {
	call := func(members string) string { return wiretest.GeminiCandidate(`{"functionCall":{`+members+`}}`, "") }
	open := func(entries ...string) string {
		payloads := []string{call(`"name":"f","willContinue":true`), call(`"willContinue":true`)}
		for _, entry := range entries {
			path, value, _ := strings.Cut(entry, " = ")
			payloads = append(payloads, call(`"willContinue":true,"partialArgs":[{"jsonPath":"`+path+`",`+value+`}]`))
		}
		return wiretest.Events(payloads...)
	}
	end := wiretest.Events(call(``), wiretest.GeminiStop)
	const one, more, ok = `"numberValue":1`, `,"willContinue":true`, "complete/STOP | tool( f)="
	tests := []wiretest.Reading{
		{"nothing", open() + end, ok + "{}", ""},
		{"nesting", open(
			`$.a.b[0].c = `+one, `$.a.b[0].d = "boolValue":false`, `$.a.b[1][0] = "nullValue":null`, `$.a.b[2] = "nullValue":"NULL_VALUE"`, `$.城市 = "numberValue":0.30`,
		) + end, ok + `{"a":{"b":[{"c":1,"d":false},[null],null]},"城市":0.30}`, ""},
		{"quoted keys", open(`$['a.b'][\"c]\"]['it\\'s \"x\"'] = `+one) + end, ok + `{"a.b":{"c]":{"it's \"x\"":1}}}`, ""},
		{"strings go on", open(
			`$.s = "stringValue":"a\"\n\ud83d"`+more, `$.s = "stringValue":"\ude00"`+more, `$.s = "stringValue":""`, `$.t = "stringValue":"\ud83d"`+more, `$.u = "stringValue":"c"`+more,
		) + end, ok + `{"s":"a\"\n😀","t":"` + "\uFFFD" + `","u":"c"}`, ""},
		{"ends with its last entry", open() + wiretest.Events(call(`"partialArgs":[{"jsonPath":"$.a",`+one+`}]`), wiretest.GeminiStop), ok + `{"a":1}`, ""},
		{"parallel", open(`$.a = `+one) + wiretest.Events(call(``)) + open(`$.b = `+one) + end, ok + `{"a":1} | tool( f)={"b":1}`, ""},
		{"never ended", open(`$.a[0] = `+one) + wiretest.Events(wiretest.GeminiStop), `truncated/STOP | tool( f)={"a":[1`, ""},
		{"ended by a cut", open(`$.a[0] = `+one) + wiretest.Events(wiretest.GeminiCandidate(`{"functionCall":{}}`, `,"finishReason":"MAX_TOKENS"`)), `truncated/MAX_TOKENS | tool( f)={"a":[1`, ""},
		{"back to a key", open(`$.a.x = `+one, `$.b = `+one, `$.a.y = `+one) + end, `malformed/STOP | tool( f)={"a":{"x":1},"b":1,"a":{"y":1}}`, ""},
		{"no value", open(`$.a = "otherValue":1`) + end, "failed | tool( f)={", "no value"},
		{"number in a string", open(`$.a = "stringValue":""`+more, `$.a = `+one) + end, `failed | tool( f)={"a":"`, "out of order"},
	}
	for _, path := range []string{"$.a[0]", "$.a[2]", "$.a.b", "$.a", "$.a[0].b", "$.b[1]"} {
		tests = append(tests, wiretest.Reading{"then " + path, open(`$.a[0] = `+one, path+` = `+one) + end, `failed | tool( f)={"a":[1`, "out of order"})
	}
	for _, path := range []string{"", "$", "$[0]", "$.", "$..a", "$.a[", "$.a[-1]", "$.a[*]", "$['a", "$['a'b", "$a"} {
		tests = append(tests, wiretest.Reading{"path " + path, open(path+` = `+one) + end, "failed | tool( f)={", "jsonPath"})
	}
	wiretest.CheckReadings(t, "gemini", tests)
}
