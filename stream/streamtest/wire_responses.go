package streamtest

import (
	"fmt"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// responsesWire is OpenAI's Responses.
type responsesWire struct {
	chatWire // Responses writes the body of an error as Chat does
	sequence int
	items    []string // the finished items, which the last event repeats
}

// event returns the next event in the sequence.
func (w *responsesWire) event(name, members string, args ...any) string {
	w.sequence++
	return typedEvent(name, `,"sequence_number":%d,%s`, w.sequence-1, fmt.Sprintf(members, args...))
}

// statusEvent returns the event that gives the whole response a status.
func (w *responsesWire) statusEvent(name, status, members string) string {
	const response = `"response":{"id":"resp_1","object":"response","model":"fake","status":%q,"output":[%s]%s}`
	return w.event("response."+name, response, status, strings.Join(w.items, ","), members)
}

// itemEvent returns an event about the item of a part.
func (w *responsesWire) itemEvent(p part, name, members string) string {
	return w.event("response."+name, `"item_id":"item_%d","output_index":%[1]d,%s`, p.index, members)
}

// content returns the one piece of content in the item of a part that is no call.
func (*responsesWire) content(p part, text string) string {
	return [...]string{
		stream.TextPart:      `{"type":"output_text","annotations":[],"text":`,
		stream.ReasoningPart: `{"type":"reasoning_text","text":`,
		stream.RefusalPart:   `{"type":"refusal","refusal":`,
	}[p.kind] + quote(text) + "}"
}

// item returns the item of a part, with this much of its text.
func (w *responsesWire) item(p part, status, text string) string {
	head := fmt.Sprintf(`{"id":"item_%d","status":%q,`, p.index, status)
	if p.kind == stream.ToolPart {
		return head + fmt.Sprintf(`"type":"function_call","call_id":%s,"name":%s,"arguments":%s}`, p.callID(), quote(p.name), quote(text))
	}
	if text != "" {
		text = w.content(p, text)
	}
	if p.signature != "" && status != "in_progress" {
		head += `"encrypted_content":` + quote(p.signature) + ","
	}
	if p.kind == stream.ReasoningPart {
		return head + `"type":"reasoning","summary":[],"content":[` + text + "]}"
	}
	return head + `"type":"message","role":"assistant","content":[` + text + "]}"
}

func (w *responsesWire) start() string { return w.statusEvent("created", "in_progress", "") }

func (w *responsesWire) open(p part) string {
	events := w.event("response.output_item.added", `"output_index":%d,"item":%s`, p.index, w.item(p, "in_progress", ""))
	if p.kind != stream.ToolPart {
		events += w.itemEvent(p, "content_part.added", `"content_index":0,"part":`+w.content(p, ""))
	}
	return events
}

func (w *responsesWire) delta(p part, text string) string {
	if p.kind == stream.ToolPart {
		return w.itemEvent(p, "function_call_arguments.delta", `"delta":`+quote(text))
	}
	name := [...]string{stream.TextPart: "output_text", stream.ReasoningPart: "reasoning_text", stream.RefusalPart: "refusal"}
	return w.itemEvent(p, name[p.kind]+".delta", `"content_index":0,"delta":`+quote(text))
}

func (w *responsesWire) close(p part) string {
	status := "completed"
	if p.cut {
		status = "incomplete"
	}
	item := w.item(p, status, p.text)
	w.items = append(w.items, item)
	return w.event("response.output_item.done", `"output_index":%d,"item":%s`, p.index, item)
}

func (w *responsesWire) finish(e Ending, _ bool, tokens int) string {
	usage := fmt.Sprintf(`,"usage":{"input_tokens":1,"output_tokens":%d,"total_tokens":%d}`, tokens, tokens+1)
	if e.kind == stops {
		return w.statusEvent("completed", "completed", usage)
	}
	return w.statusEvent("incomplete", "incomplete", `,"incomplete_details":{"reason":`+quote(e.reason("", "max_output_tokens"))+"}"+usage)
}

func (w *responsesWire) errorEvent(message string) string {
	return w.statusEvent("failed", "failed", `,"error":{"code":"server_error","message":`+quote(message)+"}")
}
