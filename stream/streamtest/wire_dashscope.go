package streamtest

import (
	"fmt"
	"net/http"

	"github.com/jsondrip/jsondrip/stream"
)

// dashScopeWire is DashScope's own API, with incremental_output and the result_format message.
type dashScopeWire struct {
	plainWire
	events int // how many have been written
}

func (w *dashScopeWire) event(name string, status int, payload string) string {
	w.events++
	return fmt.Sprintf("id:%d\nevent:%s\n:HTTP_STATUS/%d\ndata:%s\n\n", w.events, name, status, payload)
}

func (w *dashScopeWire) result(members, reason string, tokens int) string {
	const payload = `{"output":{"choices":[{"message":{%s,"role":"assistant"},"finish_reason":%s}]},` +
		`"usage":{"total_tokens":%d,"output_tokens":%d,"input_tokens":1},"request_id":"1"}`
	return w.event("result", http.StatusOK, fmt.Sprintf(payload, members, quote(reason), tokens+1, tokens))
}

// piece returns an event that is not the last. Each costs one token.
func (w *dashScopeWire) piece(members string) string { return w.result(members, "null", w.events+1) }

func (w *dashScopeWire) call(p part, id, function string) string {
	return w.piece(fmt.Sprintf(`"content":"","tool_calls":[{"index":%d,"id":%s,"type":"function","function":{%s}}]`, p.call, id, function))
}

func (w *dashScopeWire) open(p part) string {
	if p.kind != stream.ToolPart {
		return ""
	}
	return w.call(p, p.callID(), `"name":`+quote(p.name)+`,"arguments":""`)
}

func (w *dashScopeWire) delta(p part, text string) string {
	switch p.kind {
	case stream.ReasoningPart:
		return w.piece(`"content":"","reasoning_content":` + quote(text))
	case stream.ToolPart:
		return w.call(p, `""`, `"arguments":`+quote(text))
	}
	return w.piece(`"content":` + quote(text))
}

func (w *dashScopeWire) finish(e Ending, hasCalls bool, tokens int) string {
	stop := "stop"
	if hasCalls {
		stop = "tool_calls"
	}
	return w.result(`"content":""`, e.reason(stop, "length"), tokens)
}

func (w *dashScopeWire) errorEvent(message string) string {
	return w.event("error", http.StatusInternalServerError, w.errorBody(http.StatusInternalServerError, message))
}

func (*dashScopeWire) errorBody(status int, message string) string {
	code := codeOf(status, "InvalidParameter", "Throttling.RateQuota", "InternalError")
	return fmt.Sprintf(`{"code":%q,"message":%s,"request_id":"1"}`, code, quote(message))
}
