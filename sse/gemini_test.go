package sse_test

import (
	"strings"
	"testing"
)

func candidate(parts, members string) string {
	return `{"candidates":[{"content":{"parts":[` + parts + `]}` + members + `}]}`
}

const geminiStop = `{"candidates":[{"finishReason":"STOP"}]}`

func TestGemini(t *testing.T) {
	text := candidate(`{"text":"{}"}`, "")
	lookup := func(n string) string {
		return candidate(`{"functionCall":{"id":"i","name":"f","args":{"n":`+n+`}}}`, "")
	}
	const failure = "{\n  \"error\": {\n\n    \"code\": 503,\n    \"message\": \"busy\",\n    \"status\": \"UNAVAILABLE\"\n  }\n}\n"
	checkReadings(t, "gemini", []reading{
		{"parts", events(candidate(
			`{"text":"hm","thought":true},{"text":"ok","thoughtSignature":"s"},{"executableCode":{"code":"{"}},`+
				`{"functionCall":{"name":"f","args":{"a": [1e2]}}},{"functionCall":{"id":"i","name":"g"}}`, `,"finishReason":"STOP"`,
		), `{"usageMetadata":{"promptTokenCount":1,"candidatesTokenCount":2,"thoughtsTokenCount":3}}`, `{"usageMetadata":{"trafficType":"x"}}`),
			`complete/STOP | reasoning=hm | text=ok | tool( f)={"a": [1e2]} | tool(i g)= | usage={1 5 3}`, ""},
		{"candidates", events(candidate(`{"text":"[{}]"}`, `,"index":1,"finishReason":"STOP"`), text, geminiStop), "complete/STOP | text1=[{}] | text={}", ""},
		{"a call repeated under its id", events(lookup("1"), lookup("1"), geminiStop),
			`complete/STOP | tool(i f)={"n":1}`, ""},
		{"no reason", events(text), "truncated | text={}", ""},
		{"last reason wins", events(geminiStop, text, candidate(``, `,"finishReason":"RECITATION","finishMessage":"quoted"`)), "filtered/RECITATION | text={}", "quoted"},
		{"numbered reason", candidate(`{"text":"{}"}`, `,"finishReason":2`), "truncated/MAX_TOKENS | text={}", ""},
		{"unknown number", candidate(`{"text":"{}"}`, `,"finishReason":9`), "failed/9 | text={}", ""},
		{"blocked prompt", events(`{"promptFeedback":{"blockReason":"OTHER"}}`), "filtered/OTHER", ""},
		{"error outside any field", events(text, geminiStop) + failure, "failed/STOP | text={}", "(HTTP 503 Service Unavailable, UNAVAILABLE): busy"},
		{"array", "[" + text + "\r\n,\r\n" + geminiStop + "\n]", "complete/STOP | text={}", ""},
		{"array with no reason", "[" + text + "]", "complete | text={}", ""},
		{"no content at first", `[{"candidates":[{"index":0}],"modelVersion":"m"},` + text + "," + geminiStop + "]", "complete/STOP | text={}", ""},
		{"array cut", "[" + text + ",", "truncated | text={}", ""},
		{"error as an element", "[" + text + "," + failure + "]", "failed | text={}", "busy"},
		{"error body", "[" + failure + "]", "failed", "busy"},
	})
}

func TestGeminiPartialArgs(t *testing.T) {
	call := func(members string) string { return candidate(`{"functionCall":{`+members+`}}`, "") }
	open := func(entries ...string) string {
		payloads := []string{call(`"name":"f","willContinue":true`), call(`"willContinue":true`)}
		for _, entry := range entries {
			path, value, _ := strings.Cut(entry, " = ")
			payloads = append(payloads, call(`"willContinue":true,"partialArgs":[{"jsonPath":"`+path+`",`+value+`}]`))
		}
		return events(payloads...)
	}
	end := events(call(``), geminiStop)
	const one, more, ok = `"numberValue":1`, `,"willContinue":true`, "complete/STOP | tool( f)="
	tests := []reading{
		{"nothing", open() + end, ok + "{}", ""},
		{"nesting", open(
			`$.a.b[0].c = `+one, `$.a.b[0].d = "boolValue":false`, `$.a.b[1][0] = "nullValue":null`, `$.a.b[2] = "nullValue":"NULL_VALUE"`, `$.城市 = "numberValue":0.30`,
		) + end, ok + `{"a":{"b":[{"c":1,"d":false},[null],null]},"城市":0.30}`, ""},
		{"quoted keys", open(`$['a.b'][\"c]\"]['it\\'s \"x\"'] = `+one) + end, ok + `{"a.b":{"c]":{"it's \"x\"":1}}}`, ""},
		{"strings go on", open(
			`$.s = "stringValue":"a\"\n\ud83d"`+more, `$.s = "stringValue":"\ude00"`+more, `$.s = "stringValue":""`, `$.t = "stringValue":"\ud83d"`+more, `$.u = "stringValue":"c"`+more,
		) + end, ok + `{"s":"a\"\n😀","t":"` + "\uFFFD" + `","u":"c"}`, ""},
		{"ends with its last entry", open() + events(call(`"partialArgs":[{"jsonPath":"$.a",`+one+`}]`), geminiStop), ok + `{"a":1}`, ""},
		{"parallel", open(`$.a = `+one) + events(call(``)) + open(`$.b = `+one) + end, ok + `{"a":1} | tool( f)={"b":1}`, ""},
		{"never ended", open(`$.a[0] = `+one) + events(geminiStop), `truncated/STOP | tool( f)={"a":[1`, ""},
		{"ended by a cut", open(`$.a[0] = `+one) + events(candidate(`{"functionCall":{}}`, `,"finishReason":"MAX_TOKENS"`)), `truncated/MAX_TOKENS | tool( f)={"a":[1`, ""},
		{"back to a key", open(`$.a.x = `+one, `$.b = `+one, `$.a.y = `+one) + end, `malformed/STOP | tool( f)={"a":{"x":1},"b":1,"a":{"y":1}}`, ""},
		{"no value", open(`$.a = "otherValue":1`) + end, "failed | tool( f)={", "no value"},
		{"number in a string", open(`$.a = "stringValue":""`+more, `$.a = `+one) + end, `failed | tool( f)={"a":"`, "out of order"},
	}
	for _, path := range []string{"$.a[0]", "$.a[2]", "$.a.b", "$.a", "$.a[0].b", "$.b[1]"} {
		tests = append(tests, reading{"then " + path, open(`$.a[0] = `+one, path+` = `+one) + end, `failed | tool( f)={"a":[1`, "out of order"})
	}
	for _, path := range []string{"", "$", "$[0]", "$.", "$..a", "$.a[", "$.a[-1]", "$.a[*]", "$['a", "$['a'b", "$a"} {
		tests = append(tests, reading{"path " + path, open(path+` = `+one) + end, "failed | tool( f)={", "jsonPath"})
	}
	checkReadings(t, "gemini", tests)
}
