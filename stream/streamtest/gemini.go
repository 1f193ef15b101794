package streamtest

import (
	"fmt"

	"github.com/jsondrip/jsondrip/stream"
)

// geminiWire is Gemini's streamGenerateContent, with alt=sse.
type geminiWire struct{ plainWire }

func (geminiWire) streamsCalls() bool { return false }

func (geminiWire) chunk(part, finish, usage string) string {
	const chunk = `data: {"candidates":[{"content":{"parts":[{%s}],"role":"model"}%s,"index":0}]%s,"modelVersion":"fake"}`
	return fmt.Sprintf(chunk, part, finish, usage) + "\r\n\r\n"
}

func (w geminiWire) open(p part) string {
	arguments, ok := p.wholeArguments()
	if !ok {
		return ""
	}
	return w.chunk(fmt.Sprintf(`"functionCall":{"id":%s,"name":%s,"args":%s}`, p.callID(), quote(p.name), arguments), "", "")
}

func (w geminiWire) delta(p part, text string) string {
	switch p.kind {
	case stream.ToolPart:
		return ""
	case stream.ReasoningPart:
		return w.chunk(`"text":`+quote(text)+`,"thought":true`, "", "")
	}
	return w.chunk(`"text":`+quote(text), "", "")
}

func (w geminiWire) finish(e Ending, _ bool, tokens int) string {
	usage := fmt.Sprintf(`,"usageMetadata":{"promptTokenCount":1,"candidatesTokenCount":%d,"totalTokenCount":%d}`, tokens, tokens+1)
	return w.chunk(`"text":""`, `,"finishReason":`+quote(e.reason("STOP", "MAX_TOKENS")), usage)
}

func (w geminiWire) errorEvent(message string) string {
	return "data: " + w.errorBody(message) + "\r\n\r\n"
}

func (geminiWire) errorBody(message string) string {
	return `{"error":{"code":500,"message":` + quote(message) + `,"status":"INTERNAL"}}`
}
