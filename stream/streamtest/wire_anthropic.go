package streamtest

import (
	"fmt"
	"net/http"

	"github.com/jsondrip/jsondrip/stream"
)

// anthropicWire is Anthropic's Messages.
type anthropicWire struct{ plainWire }

func (anthropicWire) start() string {
	return typedEvent("message_start", `,"message":{"id":"msg_1","type":"message","role":"assistant","model":"fake",`+
		`"content":[],"stop_reason":null,"usage":{"input_tokens":1,"output_tokens":0}}`)
}

func (anthropicWire) open(p part) string {
	block := `"type":"text","text":""`
	switch p.kind {
	case stream.ReasoningPart:
		block = `"type":"thinking","thinking":"","signature":""`
	case stream.ToolPart:
		block = fmt.Sprintf(`"type":"tool_use","id":%s,"name":%s,"input":{}`, p.callID(), quote(p.name))
	}
	return typedEvent("content_block_start", `,"index":%d,"content_block":{%s}`, p.index, block)
}

func (anthropicWire) delta(p part, text string) string {
	field := `"type":"text_delta","text"`
	switch p.kind {
	case stream.ReasoningPart:
		field = `"type":"thinking_delta","thinking"`
	case stream.ToolPart:
		field = `"type":"input_json_delta","partial_json"`
	}
	return typedEvent("content_block_delta", `,"index":%d,"delta":{%s:%s}`, p.index, field, quote(text))
}

func (anthropicWire) close(p part) string {
	var signature string
	if p.signature != "" {
		signature = typedEvent("content_block_delta", `,"index":%d,"delta":{"type":"signature_delta","signature":%s}`, p.index, quote(p.signature))
	}
	return signature + typedEvent("content_block_stop", `,"index":%d`, p.index)
}

func (anthropicWire) finish(e Ending, hasCalls bool, tokens int) string {
	stop := "end_turn"
	if hasCalls {
		stop = "tool_use"
	}
	const members = `,"delta":{"stop_reason":%s,"stop_sequence":null},"usage":{"output_tokens":%d}`
	return typedEvent("message_delta", members, quote(e.reason(stop, "max_tokens")), tokens) + typedEvent("message_stop", "")
}

func (w anthropicWire) errorEvent(message string) string {
	return "event: error\ndata: " + w.errorBody(http.StatusInternalServerError, message) + "\n\n"
}

func (anthropicWire) errorBody(_ int, message string) string {
	return `{"type":"error","error":{"type":"api_error","message":` + quote(message) + "}}"
}
