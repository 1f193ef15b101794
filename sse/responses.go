package sse

import (
	"cmp"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// responsesFormat is OpenAI's Responses API.
var responsesFormat = &wireFormat{
	name:    "openai-responses",
	matches: isResponses,
	ownsError: func(root value) bool {
		return root.get("type").text() == "error"
	},
	newReader: func() decoder { return new(responses) },
}

// A responses reads one response.
type responses struct {
	items itemTable
	calls []*item // in the order they began

	given      kinds // the texts that have come in any item, commentary aside
	givenProse bool  // some commentary has come
	incomplete bool  // an item was cut
}

func isResponses(root value) bool {
	return strings.HasPrefix(root.get("type").text(), "response.") || root.get("object").text() == "response"
}

func (r *responses) decode(root value, e event, out *output) {
	name, isEvent := strings.CutPrefix(cmp.Or(root.get("type").text(), e.Type), "response.")
	if !isEvent {
		if root.get("object").text() == "response" {
			r.conclude(root, "", out)
		}
		return
	}
	switch name {
	case "output_text.delta":
		r.delta(stream.TextPart, root, out)
	case "refusal.delta":
		r.delta(stream.RefusalPart, root, out)
	case "reasoning_text.delta", "reasoning_summary_text.delta", "reasoning.delta":
		r.delta(stream.ReasoningPart, root, out)
	case "function_call_arguments.delta", "mcp_call_arguments.delta", "custom_tool_call_input.delta":
		if text := root.get("delta"); text.filled() {
			r.begun(r.callOf(root, out), out).add(text)
		}

	case "output_text.done":
		r.textDone(stream.TextPart, root, "text", out)
	case "content_part.done":
		r.partDone(root, out)
	case "refusal.done":
		r.textDone(stream.RefusalPart, root, "refusal", out)
	case "reasoning_text.done", "reasoning_summary_text.done":
		r.textDone(stream.ReasoningPart, root, "text", out)
	case "function_call_arguments.done", "mcp_call_arguments.done", "custom_tool_call_input.done":
		if it, all := r.callOf(root, out), root.get("arguments").or(root.get("input")); all.filled() {
			r.begun(it, out).restate(all)
		}

	case "output_item.added":
		r.itemAdded(root, out)
	case "output_item.done":
		r.itemDone(root, out)
	case "completed", "incomplete", "failed", "cancelled":
		r.conclude(root.get("response"), name, out)
	case "done":
		r.conclude(root.get("response"), "", out)
	}
}

// itemOf returns the item that an event about text belongs to.
func (r *responses) itemOf(event value, out *output) *item {
	return r.items.orOpen(r.items.find(event), event, out)
}

// callOf returns the item that an event about arguments belongs to.
func (r *responses) callOf(event value, out *output) *item {
	return r.items.orOpen(r.items.findCall(event), event, out)
}

// isCommentary reports whether an item is words that come before the answer.
func isCommentary(body value) bool { return body.get("phase").text() == "commentary" }

// identify reads what an item is, and begins its call if it is one.
func (r *responses) identify(it *item, body value, out *output) {
	it.prose = it.prose || isCommentary(body)
	switch {
	case !isCall(body):
	case it.call == nil:
		r.begin(it, describeCall(body), out)
	case it.call.call.Name == "":
		it.call.learn(describeCall(body))
	}
}

func (r *responses) itemAdded(event value, out *output) {
	body := event.get("item")
	it := r.items.find(event)
	if it == nil || !isCall(body) || !it.isStartOf(describeCall(body)) {
		it = r.items.open(event, out)
	}
	r.identify(it, body, out)
	keepItem(it, body, false, out.message)
	if callTypes[body.get("type").text()].name == "" {
		it.early = out.keep(argumentsOf(body).text())
	}
}

// add hands on a piece of an item's text.
func (r *responses) add(it *item, kind stream.PartKind, text value, out *output) {
	if !text.filled() {
		return
	}
	to := strand{kind: kind, prose: it.prose && kind == stream.TextPart}
	it.given[kind] = true
	r.given[kind], r.givenProse = r.given[kind] || !to.prose, r.givenProse || to.prose
	if out.message != nil && kind == stream.TextPart && it.call == nil {
		to.kept = keptText(it, out.message)
	}
	out.add(to, text)
}

func (r *responses) delta(kind stream.PartKind, event value, out *output) {
	if text := event.get("delta"); text.filled() {
		it := r.itemOf(event, out)
		it.streamed[kind] = true
		r.add(it, kind, text, out)
	}
}

// textDone reads a whole text, unless it came as deltas.
func (r *responses) textDone(kind stream.PartKind, event value, key string, out *output) {
	if it := r.itemOf(event, out); !it.streamed[kind] && it.call == nil {
		it.textDone = true
		r.add(it, kind, event.get(key), out)
	}
}

// partKinds tells what a part of an item's content holds.
var partKinds = map[string]stream.PartKind{
	"output_text": stream.TextPart, "text": stream.TextPart, "refusal": stream.RefusalPart, "reasoning_text": stream.ReasoningPart,
}

// partDone reads a whole part of the content, unless its text has come.
func (r *responses) partDone(event value, out *output) {
	part := event.get("part")
	kind, known := partKinds[part.get("type").text()]
	if !known {
		return
	}
	if it := r.itemOf(event, out); !it.streamed[kind] && !it.textDone && it.call == nil {
		r.add(it, kind, part.get("text").or(part.get("refusal")), out)
	}
}

func (r *responses) itemDone(event value, out *output) {
	body := event.get("item")
	it := r.items.find(event)
	if isCall(body) {
		it = r.items.findCall(event)
	}
	switch {
	case it != nil && it.call != nil && !isCall(body): // A call has reused the index of streamed text.
		return
	case it == nil && !event.get("output_index").given() && (!isCall(body) || !body.get("call_id").filled()):
		return
	case it == nil || isCall(body) && it.isOtherThan(describeCall(body)):
		it = r.items.open(event, out)
	}
	r.readItem(it, body, it.given, out)
	keepItem(it, body, true, out.message)
}

// readItem reads a finished item, except for the kinds of text that have already come.
func (r *responses) readItem(it *item, body value, given kinds, out *output) {
	add := func(kind stream.PartKind, text value) {
		if !given[kind] {
			r.add(it, kind, text, out)
		}
	}
	switch kind := body.get("type").text(); {
	case isCall(body):
		r.identify(it, body, out)
		it.finishCall(body)
	case kind == "reasoning":
		for part := range body.get("content").or(body.get("summary")).each {
			add(stream.ReasoningPart, part.get("text"))
		}
		return
	case kind == "message":
		r.identify(it, body, out)
		for part := range out.list(body.get("content")).each {
			add(stream.TextPart, part.get("text"))
			add(stream.RefusalPart, part.get("refusal"))
		}
	default:
		r.noteResult(body, out)
		return
	}
	isCut := classOf(body.get("status").text()) > stream.FinishComplete
	r.incomplete = r.incomplete || isCut && (it.call == nil || !it.call.call.Server)
}

// readOutput reads the output of a whole response, except for what has already come.
func (r *responses) readOutput(items value, out *output) {
	var streamed []*draft
	m := out.message
	if m != nil {
		streamed, m.root.children = m.root.children, nil
	}
	givenAnswer, givenProse, begun := r.given, r.givenProse, r.matchCalls(items)
	for body := range items.each {
		it, given := new(item), givenAnswer
		if isCall(body) {
			it, begun = cmp.Or(begun[0], it), begun[1:]
		}
		if isCommentary(body) {
			given[stream.TextPart] = given[stream.TextPart] || givenProse
		}
		it.kept = nil
		r.readItem(it, body, given, out)
		keepItem(it, body, true, m)
	}
	if m != nil && len(m.root.children) < len(streamed) { // ChatGPT's backend lists nothing.
		m.root.children = streamed
	}
}

// conclude reads a whole response: the last event's, or one that is not streamed.
func (r *responses) conclude(response value, status string, out *output) {
	if status == "" || status == "completed" {
		status = cmp.Or(response.get("status").text(), "completed")
	}
	isRunning := status == "queued" || status == "in_progress"
	if len(r.calls) == 0 || !isRunning && !out.ended { // Calls are matched with one list only.
		r.readOutput(out.list(response.get("output")), out)
		for _, it := range r.calls {
			it.useEarlyArguments()
		}
	}
	countOpenAI(response.get("usage"), "input_tokens", "output_tokens", out)
	details := response.get("incomplete_details").or(response.get("status_details")) // Realtime has status_details.
	for _, holder := range []value{response, details} {
		if cause := holder.get("error"); isFault(cause) {
			out.fail(errorIn(holder, cause.text()))
			return
		}
	}

	switch {
	case isRunning:
		return
	case status == "incomplete" || status == "completed" && r.incomplete:
		status = details.get("reason").text()
		if status == "" || classOf(status) == stream.FinishComplete {
			status = "incomplete"
		}
	}
	finish := finishOf(status)
	if status == "cancelled" {
		finish = explained(status, details.get("reason"))
	}
	out.stop(0, finish)
	out.end()
}
