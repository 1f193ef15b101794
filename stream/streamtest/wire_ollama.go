package streamtest

import (
	"fmt"
	"net/http"

	"github.com/jsondrip/jsondrip/stream"
)

// ollamaWire is Ollama's /api/chat.
type ollamaWire struct{ plainWire }

func (ollamaWire) streamsCalls() bool { return false }

func (ollamaWire) contentType() string { return "application/x-ndjson" }

func (ollamaWire) line(message, done string) string {
	return `{"model":"fake","created_at":"2026-01-01T00:00:00Z","message":{"role":"assistant",` + message + `},"done":` + done + "}\n"
}

func (w ollamaWire) open(p part) string {
	arguments, ok := p.wholeArguments()
	if !ok {
		return ""
	}
	const call = `"content":"","tool_calls":[{"id":%s,"function":{"index":%d,"name":%s,"arguments":%s}}]`
	return w.line(fmt.Sprintf(call, p.callID(), p.call, quote(p.name), arguments), "false")
}

func (w ollamaWire) delta(p part, text string) string {
	switch p.kind {
	case stream.ToolPart:
		return ""
	case stream.ReasoningPart:
		return w.line(`"content":"","thinking":`+quote(text), "false")
	}
	return w.line(`"content":`+quote(text), "false")
}

func (w ollamaWire) finish(e Ending, _ bool, tokens int) string {
	return w.line(`"content":""`, fmt.Sprintf(`true,"done_reason":%s,"prompt_eval_count":1,"eval_count":%d`, quote(e.reason("stop", "length")), tokens))
}

func (w ollamaWire) errorEvent(message string) string {
	return w.errorBody(http.StatusInternalServerError, message) + "\n"
}

func (ollamaWire) errorBody(_ int, message string) string { return `{"error":` + quote(message) + "}" }
