package fuzz_test

import (
	"strconv"
	"strings"
)

// A run is a response whose events repeat. In an event, TEXT stands for a piece of text, NUMBER
// for the event's number, PADDING for some spaces, and TURN for 0 and 1 in turn.
type run struct {
	name              string
	start, event, end string

	slow       bool // no event can be taken from the body's bytes
	slowIfKept bool // none can if the turn is kept
}

// body returns the response. Each piece is written as it is between the quotes of a string.
func (r run) body(pieces ...string) string {
	var body strings.Builder
	body.WriteString(r.start)
	for n, piece := range pieces {
		body.WriteString(strings.NewReplacer(
			"TEXT", `"`+piece+`"`, "NUMBER", strconv.Itoa(n), "PADDING", "   "[:n%4], "TURN", strconv.Itoa(n%2),
		).Replace(r.event))
	}
	return body.String() + r.end
}

// The first two pieces open an object, so that each of two calls has one.
var seedPieces = []string{`{\"a\":`, `{\"b\":`, `[0]`, `, 1`, `,\"x`, `春`, `\u00e9\n`, `y\"`, `:2`, `,`, `\ud83c\udf38`, ` `}

// oddTexts are pieces to put in the middle of a run.
var oddTexts = [][]string{
	{`\ud83c`, `\udf38`},
	{`a\ud83c`, `b`, `\ufffd`},
	{``},
	{`\"]}`, `\"]}`, `{`, `{\"c\":1}`},
	{`\"},\"finish_reason\":\"stop\"}]}\n\ndata: {\"type\":\"error\"}`},
	{`a"},"finish_reason":"length","delta":{"content":"b`},
	{`a","error":"b`},
	{"a\"}}\n\ndata: {\"error\":{\"message\":\"b"},
	{`a\`},
	{`\x`},
	{`\u12`},
	{"\xe6\x98"},
	{"\xed\xa0\x80"},
	{"a\nb"},
	{"a\rb"},
	{"a\tb"},
	{"\x7f"},
}

func event(payload string) string { return "data: " + payload + "\n\n" }

// typedEvent returns an event whose type is also a member of its payload.
func typedEvent(name, members string) string {
	return "event: " + name + "\n" + event(`{"type":"`+name+`",`+members+`}`)
}

func chatEvent(choice string) string {
	return event(`{"id":"c","object":"chat.completion.chunk","model":"m","choices":[{` + choice + `}],"obfuscation":"oNUMBER"}`)
}

func chatCall(members string) string {
	return chatEvent(`"index":0,"delta":{"tool_calls":[{` + members + `}]},"finish_reason":null`)
}

func callItem(n string) string {
	return typedEvent("response.output_item.added", `"output_index":`+n+`,"item":{"type":"function_call","id":"msg_`+n+`","call_id":"c`+n+`","name":"f"}`)
}

var (
	chatText     = chatEvent(`"index":0,"delta":{"content":TEXT},"finish_reason":"null"`)
	chatEnd      = chatEvent(`"index":0,"delta":{},"finish_reason":"stop"`) + event("[DONE]")
	twoCalls     = chatCall(`"index":0,"id":"a","function":{"name":"f"}`) + chatCall(`"index":1,"id":"b","function":{"name":"g"}`)
	anthropicEnd = typedEvent("message_delta", `"delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":9}`)
	responsesEnd = typedEvent("response.completed", `"response":{"status":"completed"}`)
	geminiText   = `{"candidates":[{"content":{"parts":[{"text":TEXT}]},"index":0}],"usageMetadata":{"promptTokenCount":3},"modelVersion":"m"}`
	geminiEnd    = `{"candidates":[{"finishReason":"STOP"}]}`
	qwenText     = `{"output":{"choices":[{"message":{"content":TEXT},"finish_reason":"null"}]},"request_id":"r"}`
)

var runs = []run{
	{name: "chat", event: chatText, end: chatEnd},
	{name: "chat with CRLF", event: strings.ReplaceAll(chatText, "\n", "\r\n"), end: chatEnd},
	{name: "chat with comments", event: ": NUMBER\n\n" + chatText, end: chatEnd},
	{name: "chat on two lines", event: strings.Replace(chatText, `"choices"`, "\ndata: \"choices\"", 1), end: chatEnd, slow: true},
	{name: "chat choices", event: chatEvent(`"index":TURN,"delta":{"role":"assistant","name":"n","content":TEXT}`), end: chatEnd},
	{name: "chat with no error", event: event(`{"choices":[{"delta":{"reasoning":TEXT}}],"error":{"code":0,"message":""},"usage":{"total_tokens":0}}`), end: chatEnd},
	{
		name: "chat details", end: chatEnd, slowIfKept: true,
		event: chatEvent(`"delta":{"reasoning":TEXT,"reasoning_details":[{"type":"reasoning.text","text":TEXT}]}`),
	},
	{name: "chat annotations", event: chatEvent(`"delta":{"content":TEXT,"annotations":[{"n":0}]}`), end: chatEnd, slowIfKept: true},
	{name: "chat calls", start: twoCalls, event: chatCall(`"index":TURN,"function":{"arguments":TEXT}`), end: chatEnd},
	{name: "chat call named again", event: chatCall(`"function":{"name":"f","arguments":TEXT}`), end: chatEnd},
	{name: "completions", event: event(`{"object":"text_completion","choices":[{"index":0,"text":TEXT}]}`), end: chatEnd},
	{
		name: "anthropic", end: anthropicEnd,
		start: typedEvent("content_block_start", `"index":0,"content_block":{"type":"text","text":""}`),
		event: typedEvent("content_block_delta", `"index":0,"delta":{"type":"text_delta","text":TEXT}PADDING`),
	},
	{
		name: "anthropic call", end: anthropicEnd,
		start: typedEvent("content_block_start", `"index":0,"content_block":{"type":"tool_use","id":"a","name":"f","input":{}}`),
		event: typedEvent("content_block_delta", `"index":0,"delta":{"type":"input_json_delta","partial_json":TEXT}PADDING`),
	},
	{
		name: "responses", end: responsesEnd,
		event: typedEvent("response.output_text.delta", `"delta":TEXT,"item_id":"msg_1","logprobs":[],"output_index":0,"sequence_number":NUMBER`),
	},
	{
		name: "responses calls", start: callItem("1") + callItem("2"), end: responsesEnd,
		event: typedEvent("response.function_call_arguments.delta", `"delta":TEXT,"item_id":"msg_1","sequence_number":NUMBER`),
	},
	{name: "gemini", event: event(geminiText), end: event(geminiEnd)},
	{name: "gemini array", start: "[\n", event: geminiText + "\n,\n", end: geminiEnd + "]"},
	{
		name: "ollama", end: `{"model":"m","done":true,"done_reason":"stop"}`,
		event: `{"model":"m","created_at":"tNUMBER","message":{"role":"assistant","thinking":TEXT,"content":""},"done":false}` + "\n",
	},
	{name: "dashscope", event: event(qwenText), end: event(`{"output":{"text":"","finish_reason":"stop"}}`)},
	{name: "dashscope with ids", event: "id:NUMBER\nevent:result\n:HTTP_STATUS/200\n" + event(qwenText), slow: true},
	{
		name: "interactions", event: "event: step.delta\n" + event(`{"index":0,"delta":{"type":"text","text":TEXT},"event_type":"step.delta"}`),
		end: event(`{"interaction":{"status":"completed"},"event_type":"interaction.completed"}`),
	},
	{name: "bedrock", event: `{"contentBlockDelta":{"contentBlockIndex":0,"delta":{"text":TEXT},"p":"pNUMBER"}}` + "\n"},
}

// turncoats are bodies in which the same bytes come to mean something else.
var turncoats = func() []string {
	thrice := func(event string) string { return strings.Repeat(event, 3) }
	details := chatEvent(`"delta":{"reasoning_details":[{"text":"a"}]}`)
	added := typedEvent("response.output_item.added", `"output_index":0,"item":{"type":"message"}`)
	delta := typedEvent("response.output_text.delta", `"output_index":0,"delta":"a"`)
	done := typedEvent("response.output_text.done", `"output_index":0,"text":"b"`)
	itemDone := typedEvent("response.output_item.done", `"output_index":0,"item":{"type":"message","content":[{"text":"c"}]}`)
	block := typedEvent("content_block_start", `"index":0,"content_block":{"type":"text","text":""}`)
	text := typedEvent("content_block_delta", `"index":0,"delta":{"type":"text_delta","text":"a"}`)
	piece := func(index, text string) string {
		return chatCall(`"index":` + index + `,"function":{"arguments":"` + text + `"}`)
	}
	untyped := event(`{"index":0,"delta":{"type":"text_delta","text":"a"}}`)
	qwen := run{event: event(qwenText)}
	return []string{
		thrice(details) + chatEvent(`"delta":{"reasoning":"b"}`) + thrice(details),
		thrice(chatEvent(`"message":{"content":"a"}},{"index":1,"delta":{"x":"y"}`)),
		added + thrice(itemDone) + added + thrice(itemDone),
		added + thrice(delta) + added + thrice(done) + delta + thrice(done),
		block + thrice(text) + block + thrice(text) + anthropicEnd,
		block + thrice("event: content_block_delta\n"+untyped) + untyped + "event: error\n" + untyped,
		twoCalls + piece("1", "[") + thrice(piece("0", "[")) + thrice(piece("0", "]")) + piece("0", "x") + chatEnd,
		chatCall(`"index":0,"id":"a","function":{"name":"f"}`) + thrice(piece("0", "[")) + thrice(piece("5", "[")) + piece("0", "[") + chatEnd,
		qwen.body("a", "ab", "abc", "abcdefghijklmnop", "abcdefghijklmnopq", "abcdefghijklmnopqr", "abcdefghijklmnopqrs"),
	}
}()
