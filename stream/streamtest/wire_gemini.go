package streamtest

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/jsondrip/jsondrip/stream"
)

// geminiWire is Gemini's streamGenerateContent, with alt=sse.
type geminiWire struct {
	plainWire
	signature string // the reasoning's signature, which goes on the first call, or else on the last part
}

// signed adds the signature that waits, if any, to the members of a part.
func (w *geminiWire) signed(part string) string {
	if w.signature != "" {
		part, w.signature = part+`,"thoughtSignature":`+quote(w.signature), ""
	}
	return part
}

func (w *geminiWire) close(p part) string {
	w.signature += p.signature
	return ""
}

func (*geminiWire) streamsCalls() bool { return false }

func (*geminiWire) chunk(part, finish, usage string) string {
	const chunk = `data: {"candidates":[{"content":{"parts":[{%s}],"role":"model"}%s,"index":0}]%s,"modelVersion":"fake"}`
	return fmt.Sprintf(chunk, part, finish, usage) + "\r\n\r\n"
}

func (w *geminiWire) open(p part) string {
	arguments, ok := p.wholeArguments()
	if !ok {
		return ""
	}
	call := fmt.Sprintf(`"functionCall":{"id":%s,"name":%s,"args":%s}`, p.callID(), quote(p.name), arguments)
	return w.chunk(w.signed(call), "", "")
}

func (w *geminiWire) delta(p part, text string) string {
	switch p.kind {
	case stream.ToolPart:
		return ""
	case stream.ReasoningPart:
		return w.chunk(`"text":`+quote(text)+`,"thought":true`, "", "")
	}
	return w.chunk(`"text":`+quote(text), "", "")
}

func (w *geminiWire) finish(e Ending, _ bool, tokens int) string {
	usage := fmt.Sprintf(`,"usageMetadata":{"promptTokenCount":1,"candidatesTokenCount":%d,"totalTokenCount":%d}`, tokens, tokens+1)
	return w.chunk(w.signed(`"text":""`), `,"finishReason":`+quote(e.reason("STOP", "MAX_TOKENS")), usage)
}

func (w *geminiWire) errorEvent(message string) string {
	return "data: " + w.errorBody(http.StatusInternalServerError, message) + "\r\n\r\n"
}

// googleStatuses has the name that Google's APIs give with each HTTP status.
var googleStatuses = map[int]string{
	400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND", 409: "ABORTED",
	429: "RESOURCE_EXHAUSTED", 499: "CANCELLED", 500: "INTERNAL", 501: "UNIMPLEMENTED", 503: "UNAVAILABLE", 504: "DEADLINE_EXCEEDED",
}

func (*geminiWire) errorBody(status int, message string) string {
	return fmt.Sprintf(`{"error":{"code":%d,"message":%s,"status":%q}}`, status, quote(message), cmp.Or(googleStatuses[status], "UNKNOWN"))
}
