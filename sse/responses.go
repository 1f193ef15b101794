package sse

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// responses reads OpenAI's Responses API. It says everything up to four times: in
// deltas, when a text is done, when its item is done and when the response is. The
// first to come is used.
type responses struct {
	byIndex map[int]*item
	byID    map[string]*item // for servers that send no output_index
	byOrder map[int]*item    // the calls, for the list that ends a response
	newest  *item

	given      kinds // over all items
	incomplete bool  // an item was cut
}

// An item is one entry of the response's output.
type item struct {
	call     strand
	streamed kinds  // what came as deltas
	given    kinds  // what came in any way
	early    string // the arguments that it was added with, in case no others come
}

type kinds [stream.ToolPart + 1]bool

func isResponses(payload value) bool {
	return strings.HasPrefix(payload.get("type").text(), "response.") || payload.get("object").text() == "response"
}

func (r *responses) decode(payload value, e event, out *output) {
	name, isEvent := strings.CutPrefix(cmp.Or(payload.get("type").text(), e.Type), "response.")
	if !isEvent {
		if payload.get("object").text() == "response" {
			r.conclude(payload, "", out)
		}
		return
	}
	switch name {
	case "output_text.delta":
		r.delta(stream.TextPart, payload, out)
	case "refusal.delta":
		r.delta(stream.RefusalPart, payload, out)
	case "reasoning_text.delta", "reasoning_summary_text.delta", "reasoning.delta":
		r.delta(stream.ReasoningPart, payload, out)
	case "function_call_arguments.delta", "mcp_call_arguments.delta", "custom_tool_call_input.delta":
		r.delta(stream.ToolPart, payload, out)

	case "output_text.done":
		r.textDone(stream.TextPart, payload, "text", out)
	case "refusal.done":
		r.textDone(stream.RefusalPart, payload, "refusal", out)
	case "reasoning_text.done", "reasoning_summary_text.done":
		r.textDone(stream.ReasoningPart, payload, "text", out)
	case "function_call_arguments.done", "mcp_call_arguments.done", "custom_tool_call_input.done":
		if it := r.itemOf(payload, out); !it.given[stream.ToolPart] {
			r.add(it, stream.ToolPart, argumentsOf(payload), out)
		}

	case "output_item.added":
		it, body := r.open(payload, out), payload.get("item")
		r.identify(it, body, out)
		it.early = argumentsOf(body).text()
	case "output_item.done":
		r.itemDone(payload, out)
	case "completed", "incomplete", "failed", "cancelled":
		r.conclude(payload.get("response"), name, out)
	case "done":
		r.conclude(payload.get("response"), "", out)
	}
}

func argumentsOf(call value) value { return call.get("arguments").or(call.get("input")) }

// open starts the item that an event is about.
func (r *responses) open(event value, out *output) *item {
	r.newest = new(item)
	if index := event.get("output_index"); index.given() {
		track(out, &r.byIndex, index.int(), r.newest)
		return r.newest
	}
	for _, id := range idsOf(event) {
		if id != "" {
			track(out, &r.byID, strings.Clone(id), r.newest)
		}
	}
	return r.newest
}

func idsOf(event value) [3]string {
	body := event.get("item")
	return [...]string{event.get("item_id").text(), body.get("id").text(), body.get("call_id").text()}
}

// find returns the item that an event names, or nil. The index comes first, since
// Copilot changes the id on every event.
func (r *responses) find(event value) *item {
	if index := event.get("output_index"); index.given() && r.byIndex != nil {
		return r.byIndex[index.int()]
	}
	ids := idsOf(event)
	return cmp.Or(r.byID[ids[0]], r.byID[ids[1]], r.byID[ids[2]])
}

func (r *responses) itemOf(event value, out *output) *item {
	if it := r.find(event); it != nil {
		return it
	}
	if r.newest != nil && !event.get("output_index").given() {
		return r.newest
	}
	return r.open(event, out)
}

// identify begins the item's call, if it is one.
func (r *responses) identify(it *item, body value, out *output) {
	if !isCall(body) || it.call.call != nil && it.call.call.Name != "" {
		return
	}
	kind := body.get("type").text()
	call := stream.Call{
		ID: body.get("call_id").or(body.get("id")).text(), Name: body.get("name").text(),
		Server: kind == "mcp_call", FreeText: kind == "custom_tool_call",
	}
	if it.call.call == nil {
		r.begin(it, call, out)
	} else {
		call.Index = it.call.call.Index
		it.call = out.announce(0, call)
	}
}

func isCall(body value) bool {
	kind := body.get("type").text()
	return kind == "function_call" || kind == "custom_tool_call" || kind == "mcp_call"
}

func (r *responses) begin(it *item, call stream.Call, out *output) {
	it.call = out.begin(0, call)
	track(out, &r.byOrder, it.call.call.Index, it)
}

func (r *responses) add(it *item, kind stream.PartKind, text value, out *output) {
	if !text.filled() {
		return
	}
	it.given[kind], r.given[kind] = true, true
	if kind != stream.ToolPart {
		out.add(strand{kind: kind}, text)
		return
	}
	if it.call.call == nil {
		r.begin(it, stream.Call{}, out)
	}
	out.add(it.call, text)
}

func (r *responses) delta(kind stream.PartKind, event value, out *output) {
	if text := event.get("delta"); text.filled() {
		it := r.itemOf(event, out)
		it.streamed[kind] = true
		r.add(it, kind, text, out)
	}
}

func (r *responses) textDone(kind stream.PartKind, event value, key string, out *output) {
	if it := r.itemOf(event, out); !it.streamed[kind] && it.call.call == nil {
		r.add(it, kind, event.get(key), out)
	}
}

func (r *responses) itemDone(event value, out *output) {
	body := event.get("item")
	switch it := r.find(event); {
	case it != nil && it.call.call != nil && !isCall(body): // A call has reused the index of streamed text.
	case it != nil:
		r.whole(it, body, it.given, out)
	case event.get("output_index").given() || isCall(body) && body.get("call_id").filled():
		r.whole(r.open(event, out), body, kinds{}, out)
	}
}

// whole reads a finished item, but for the kinds of content already given.
func (r *responses) whole(it *item, body value, given kinds, out *output) {
	add := func(kind stream.PartKind, text value) {
		if !given[kind] {
			r.add(it, kind, text, out)
		}
	}
	switch kind := body.get("type").text(); {
	case isCall(body):
		r.identify(it, body, out)
		add(stream.ToolPart, argumentsOf(body))
	case kind == "reasoning":
		for part := range body.get("content").or(body.get("summary")).each {
			add(stream.ReasoningPart, part.get("text"))
		}
		return
	case kind == "message":
		for part := range out.list(body.get("content")).each {
			add(stream.TextPart, part.get("text"))
			add(stream.RefusalPart, part.get("refusal"))
		}
	default:
		return
	}
	r.incomplete = r.incomplete || body.get("status").text() == "incomplete" && body.get("type").text() != "mcp_call"
}

// conclude reads a whole response: the last event's, or one that is not streamed.
func (r *responses) conclude(response value, status string, out *output) {
	given, calls := r.given, 0
	for body := range out.list(response.get("output")).each {
		it := new(item)
		if isCall(body) {
			it = cmp.Or(r.byOrder[calls], it)
			calls++
		}
		given[stream.ToolPart] = it.given[stream.ToolPart]
		r.whole(it, body, given, out)
	}
	for _, order := range slices.Sorted(maps.Keys(r.byOrder)) {
		if it := r.byOrder[order]; !it.given[stream.ToolPart] {
			out.write(it.call, it.early)
			it.early = ""
		}
	}
	countOpenAI(response.get("usage"), "input_tokens", "output_tokens", out)
	if cause := response.get("error"); isFault(cause) {
		out.fail(errorIn(response, cause.text()))
		return
	}

	if status == "" || status == "completed" {
		status = cmp.Or(response.get("status").text(), "completed")
	}
	switch {
	case status == "queued" || status == "in_progress":
		return
	case status == "incomplete" || status == "completed" && r.incomplete:
		status = response.get("incomplete_details").get("reason").text()
		if status == "" || finishClasses[status] == stream.FinishComplete {
			status = "incomplete"
		}
	}
	out.stop(0, Finish(status))
	out.end()
}
