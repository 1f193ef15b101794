package streamtest

import (
	"fmt"

	"github.com/jsondrip/jsondrip/stream"
)

// interactionsWire is Gemini's Interactions API.
type interactionsWire struct{ plainWire }

func (interactionsWire) event(name, members string, args ...any) string {
	return fmt.Sprintf("event: %s\ndata: {%s,\"event_type\":%[1]q}\n\n", name, fmt.Sprintf(members, args...))
}

const interactionHead = `"interaction":{"id":"v1_1","object":"interaction","model":"fake",`

func (w interactionsWire) start() string {
	return w.event("interaction.created", interactionHead+`"status":"in_progress"}`)
}

func (w interactionsWire) open(p part) string {
	step := `"type":"model_output"`
	switch p.kind {
	case stream.ReasoningPart:
		step = `"type":"thought"`
	case stream.ToolPart:
		step = fmt.Sprintf(`"id":%s,"type":"function_call","name":%s,"arguments":{}`, p.callID(), quote(p.name))
	}
	return w.event("step.start", `"index":%d,"step":{%s}`, p.index, step)
}

func (w interactionsWire) delta(p part, text string) string {
	delta := `"text":` + quote(text) + `,"type":"text"`
	switch p.kind {
	case stream.ReasoningPart:
		delta = `"content":{` + delta + `},"type":"thought_summary"`
	case stream.ToolPart:
		delta = `"arguments":` + quote(text) + `,"type":"arguments_delta"`
	}
	return w.event("step.delta", `"index":%d,"delta":{%s}`, p.index, delta)
}

func (w interactionsWire) close(p part) string {
	var signature string
	if p.signature != "" {
		signature = w.event("step.delta", `"index":%d,"delta":{"signature":%s,"type":"thought_signature"}`, p.index, quote(p.signature))
	}
	return signature + w.event("step.stop", `"index":%d`, p.index)
}

func (w interactionsWire) finish(e Ending, hasCalls bool, tokens int) string {
	stop := "completed"
	if hasCalls {
		stop = "requires_action"
	}
	const members = interactionHead + `"status":%s,"usage":{"total_tokens":%d,"total_input_tokens":1,"total_output_tokens":%d}}`
	return w.event("interaction.completed", members, quote(e.reason(stop, "incomplete")), tokens+1, tokens) + "event: done\ndata: [DONE]\n\n"
}

func (w interactionsWire) errorEvent(message string) string {
	return w.event("error", `"error":{"code":"api_error","message":%s}`, quote(message))
}

func (interactionsWire) errorBody(status int, message string) string {
	code := codeOf(status, "invalid_request", "rate_limit_exceeded", "api_error")
	return fmt.Sprintf(`{"error":{"code":%q,"message":%s}}`, code, quote(message))
}
