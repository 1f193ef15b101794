package workload

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"
)

// A Wire writes a text as the body of one provider's streamed response, with all
// the fields that the provider's recorded responses have.
type Wire func(*Text) []byte

// A Body is a text on the wire.
type Body struct {
	*Text
	Wire      string
	EventEnds []int32 // the offset at which each event ends
}

// Bodies returns the body of each text.
func (w Wire) Bodies(texts []*Text) []Body {
	bodies := make([]Body, len(texts))
	for i, t := range texts {
		wire := string(w(t))
		bodies[i] = Body{t, wire, eventEnds(wire)}
	}
	return bodies
}

// Recorded returns a body that a provider sent. It has no Text.
func Recorded(wire string) Body {
	ends := eventEnds(wire)
	if n := len(ends); n == 0 || int(ends[n-1]) < len(wire) {
		ends = append(ends, int32(len(wire)))
	}
	return Body{Wire: wire, EventEnds: ends}
}

// eventEnds finds the blank lines of SSE, the line ends of a body of JSON lines, or
// the ends of Bedrock's binary frames, each of which starts with its length.
func eventEnds(wire string) (ends []int32) {
	end := 0
	if strings.HasPrefix(wire, "\x00") {
		for end < len(wire) {
			end += int(binary.BigEndian.Uint32([]byte(wire[end : end+4])))
			ends = append(ends, int32(end))
		}
		return ends
	}
	for line := range strings.Lines(wire) {
		end += len(line)
		if line[0] == '{' || strings.TrimSpace(line) == "" {
			ends = append(ends, int32(end))
		}
	}
	return ends
}

// Events returns the body's events, each with its line ends.
func (b Body) Events() (events []string) {
	start := int32(0)
	for _, end := range b.EventEnds {
		events, start = append(events, b.Wire[start:end]), end
	}
	return events
}

// A noise makes the ids and the padding that differ between responses and events.
type noise struct{ *rand.Rand }

func noiseFor(t *Text) noise {
	return noise{rand.New(rand.NewPCG(uint64(t.Size()), uint64(t.TokenCount())))}
}

func (n noise) letters(count int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	text := make([]byte, count)
	for i := range text {
		text[i] = alphabet[n.IntN(len(alphabet))]
	}
	return string(text)
}

// obfuscation is the padding with which OpenAI hides the length of a delta.
func (n noise) obfuscation(piece string) string { return n.letters(15 - (len(piece)+15)%16) }

// OpenAIChat sends a token an event, as the answer.
func OpenAIChat(t *Text) []byte {
	return chat(t, `{"role":"assistant","content":"","refusal":null}`, `{"content":%s}`, "stop")
}

// OpenAIChatCall sends a token an event, as the arguments of a tool call.
func OpenAIChatCall(t *Text) []byte {
	return chat(t, `{"role":"assistant","content":null,"tool_calls":[{"index":0,"id":"call_Qm4vT8sLx2NcR7bWk5Yd1HgE",`+
		`"type":"function","function":{"name":"save","arguments":""}}],"refusal":null}`,
		`{"tool_calls":[{"index":0,"function":{"arguments":%s}}]}`, "tool_calls")
}

// UnrepeatedChat is [OpenAIChat] with a key of its own in each event, so that no event has
// the shape of another.
func UnrepeatedChat(t *Text) []byte {
	n := noiseFor(t)
	return regexp.MustCompile(`"obfuscation"`).ReplaceAllFunc(OpenAIChat(t), func([]byte) []byte { return marshal(n.letters(11)) })
}

func chat(t *Text, opening, delta, reason string) (body []byte) {
	n := noiseFor(t)
	head := `data: {"id":"chatcmpl-` + n.letters(29) + `","object":"chat.completion.chunk","created":1773345322,` +
		`"model":"gpt-4o-2024-08-06","service_tier":"default","system_fingerprint":"fp_` + n.letters(10) + `","choices":[`
	chunk := func(delta, reason string) string {
		return head + `{"index":0,"delta":` + delta + `,"logprobs":null,"finish_reason":` + reason + `}],"usage":null,"obfuscation":"%s"}` + "\n\n"
	}
	body = fmt.Appendf(body, chunk(opening, "null"), n.letters(14))
	each := chunk(delta, "null")
	for piece := range t.Pieces(1) {
		body = fmt.Appendf(body, each, marshal(piece), n.obfuscation(piece))
	}
	body = fmt.Appendf(body, chunk("{}", `"`+reason+`"`), n.letters(10))
	return fmt.Appendf(body, head+`],"usage":{"prompt_tokens":160,"completion_tokens":%d,"total_tokens":%d,`+
		`"prompt_tokens_details":{"cached_tokens":0,"audio_tokens":0},"completion_tokens_details":{"reasoning_tokens":0,`+
		`"audio_tokens":0,"accepted_prediction_tokens":0,"rejected_prediction_tokens":0}},"obfuscation":"%s"}`+"\n\ndata: [DONE]\n\n",
		t.TokenCount(), 160+t.TokenCount(), n.letters(13))
}

// typed appends an event whose name is repeated as the type of its payload.
func typed(body []byte, name, fields string, args ...any) []byte {
	body = fmt.Appendf(body, "event: %s\ndata: {\"type\":\"%[1]s\"", name)
	return append(fmt.Appendf(body, fields, args...), "}\n\n"...)
}

// Anthropic sends a token an event, as the answer.
func Anthropic(t *Text) (body []byte) {
	n := noiseFor(t)
	body = typed(body, "message_start", `,"message":{"model":"claude-sonnet-4-5-20250929","id":"msg_%s","type":"message",`+
		`"role":"assistant","content":[],"stop_reason":null,"stop_sequence":null,"usage":{"input_tokens":313,`+
		`"cache_creation_input_tokens":0,"cache_read_input_tokens":0,"cache_creation":{"ephemeral_5m_input_tokens":0,`+
		`"ephemeral_1h_input_tokens":0},"output_tokens":1,"service_tier":"standard"}}`, n.letters(24))
	body = typed(body, "content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`)
	body = typed(body, "ping", "")
	for piece := range t.Pieces(1) {
		body = typed(body, "content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":%s}%s`, marshal(piece), strings.Repeat(" ", n.IntN(16)))
	}
	body = typed(body, "content_block_stop", `,"index":0`)
	body = typed(body, "message_delta", `,"delta":{"stop_reason":"end_turn","stop_sequence":null},"usage":{"input_tokens":313,`+
		`"cache_creation_input_tokens":0,"cache_read_input_tokens":0,"output_tokens":%d}`, t.TokenCount())
	return typed(body, "message_stop", "")
}

// OpenAIResponses sends a token an event, and then the whole text four times more.
func OpenAIResponses(t *Text) (body []byte) {
	n, sequence := noiseFor(t), 0
	event := func(name, fields string, args ...any) {
		body = typed(body, "response."+name, fields+`,"sequence_number":%d`, append(args, sequence)...)
		sequence++
	}
	const (
		response = `,"response":{"id":"resp_%s","object":"response","created_at":1773345170,"status":%q,"background":false,` +
			`"error":null,"incomplete_details":null,"instructions":null,"max_output_tokens":null,"model":"gpt-4o-2024-08-06",` +
			`"output":[%s],"parallel_tool_calls":true,"previous_response_id":null,"reasoning":{"effort":null,"summary":null},` +
			`"service_tier":"auto","store":false,"temperature":1.0,"text":{"format":{"type":"json_object"},"verbosity":"medium"},` +
			`"tool_choice":"auto","tools":[],"top_p":1.0,"truncation":"disabled","usage":%s,"user":null,"metadata":{}}`
		item = `{"id":"msg_%s","type":"message","status":%q,"content":[%s],"role":"assistant"}`
		part = `{"type":"output_text","annotations":[],"logprobs":[],"text":%s}`
		at   = `,"content_index":0,"item_id":"msg_%s","output_index":0`
	)
	id, whole := n.letters(50), marshal(t.Raw)
	event("created", response, id, "in_progress", "", "null")
	event("in_progress", response, id, "in_progress", "", "null")
	event("output_item.added", `,"item":`+item+`,"output_index":0`, id, "in_progress", "")
	event("content_part.added", at+`,"part":`+part, id, `""`)
	for piece := range t.Pieces(1) {
		event("output_text.delta", `,"content_index":0,"delta":%s,"item_id":"msg_%s","logprobs":[],"obfuscation":%q,"output_index":0`,
			marshal(piece), id, n.obfuscation(piece))
	}
	done := fmt.Sprintf(item, id, "completed", fmt.Sprintf(part, whole))
	event("output_text.done", at+`,"logprobs":[],"text":%s`, id, whole)
	event("content_part.done", at+`,"part":`+part, id, whole)
	event("output_item.done", `,"item":%s,"output_index":0`, done)
	event("completed", response, id, "completed", done,
		fmt.Sprintf(`{"input_tokens":160,"output_tokens":%d,"total_tokens":%d}`, t.TokenCount(), 160+t.TokenCount()))
	return body
}

// Gemini sends two dozen tokens an event, each time with the usage so far.
func Gemini(t *Text) (body []byte) {
	const perEvent = 24
	id, tokens, sent := noiseFor(t).letters(23), 0, 0
	for piece := range t.Pieces(perEvent) {
		finish := ""
		tokens, sent = tokens+perEvent, sent+len(piece)
		if sent == t.Size() {
			finish = `"finishReason": "STOP",`
		}
		body = fmt.Appendf(body, `data: {"candidates": [{"content": {"parts": [{"text": %s}],"role": "model"},%s"index": 0}],`+
			`"usageMetadata": {"promptTokenCount": 38,"candidatesTokenCount": %d,"totalTokenCount": %d,"promptTokensDetails": `+
			`[{"modality": "TEXT","tokenCount": 38}],"thoughtsTokenCount": 405},"modelVersion": "gemini-2.5-pro","responseId": %q}`+"\r\n\r\n",
			marshal(piece), finish, tokens, 443+tokens, id)
	}
	return body
}

// Ollama sends a token a line, each with the time.
func Ollama(t *Text) (body []byte) {
	const line = `{"model":"gemma3:4b","created_at":%q,"message":{"role":"assistant","content":%s},"done":%s}` + "\n"
	n, now := noiseFor(t), time.Date(2026, 5, 4, 22, 48, 59, 0, time.UTC)
	for piece := range t.Pieces(1) {
		now = now.Add(time.Duration(10_000+n.IntN(5000)) * time.Microsecond)
		body = fmt.Appendf(body, line, now.Format(time.RFC3339Nano), marshal(piece), "false")
	}
	return fmt.Appendf(body, line, now.Format(time.RFC3339Nano), `""`, fmt.Sprintf(`true,"done_reason":"stop","total_duration":3949952792,`+
		`"load_duration":92831625,"prompt_eval_count":38,"prompt_eval_duration":10192583,"eval_count":%d,"eval_duration":66845626`, t.TokenCount()))
}
