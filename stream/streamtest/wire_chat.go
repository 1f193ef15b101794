package streamtest

import (
	"fmt"
	"net/http"

	"github.com/jsondrip/jsondrip/stream"
)

// chatWire is OpenAI's Chat Completions.
type chatWire struct{ plainWire }

const chatHead = `data: {"id":"chatcmpl-1","object":"chat.completion.chunk","created":1,"model":"fake",`

func (chatWire) chunk(delta, reason string) string {
	return chatHead + `"choices":[{"index":0,"delta":{` + delta + `},"finish_reason":` + reason + "}]}\n\n"
}

func (w chatWire) start() string { return w.chunk(`"role":"assistant","content":""`, "null") }

func (w chatWire) open(p part) string {
	if p.kind != stream.ToolPart {
		return ""
	}
	const call = `"tool_calls":[{"index":%d,"id":%s,"type":"function","function":{"name":%s,"arguments":""}}]`
	return w.chunk(fmt.Sprintf(call, p.call, p.callID(), quote(p.name)), "null")
}

func (w chatWire) delta(p part, text string) string {
	if p.kind == stream.ToolPart {
		return w.chunk(fmt.Sprintf(`"tool_calls":[{"index":%d,"function":{"arguments":%s}}]`, p.call, quote(text)), "null")
	}
	field := [...]string{stream.TextPart: `"content":`, stream.ReasoningPart: `"reasoning_content":`, stream.RefusalPart: `"refusal":`}
	return w.chunk(field[p.kind]+quote(text), "null")
}

func (w chatWire) close(p part) string {
	if p.signature == "" {
		return ""
	}
	const details = `"reasoning_details":[{"type":"reasoning.encrypted","index":0,"data":%s}]`
	return w.chunk(fmt.Sprintf(details, quote(p.signature)), "null")
}

func (w chatWire) finish(e Ending, hasCalls bool, tokens int) string {
	stop := "stop"
	if hasCalls {
		stop = "tool_calls"
	}
	usage := fmt.Sprintf(`"choices":[],"usage":{"prompt_tokens":1,"completion_tokens":%d,"total_tokens":%d}}`, tokens, tokens+1)
	return w.chunk("", quote(e.reason(stop, "length"))) + chatHead + usage + "\n\ndata: [DONE]\n\n"
}

func (w chatWire) errorEvent(message string) string {
	return "data: " + w.errorBody(http.StatusInternalServerError, message) + "\n\n"
}

func (chatWire) errorBody(_ int, message string) string {
	return `{"error":{"message":` + quote(message) + `,"type":"server_error","param":null,"code":null}}`
}
