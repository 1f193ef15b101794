// Package responses reads OpenAI's Responses and Realtime APIs.
//
// These say everything up to four times: in deltas, when a text is done, when its item is
// done, and when the response is. Servers leave out any of the four. The first to come is
// used, and a call's later accounts must agree with it.
package responses

import (
	"cmp"
	"strings"

	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/sse/internal/format"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// Format is OpenAI's Responses API.
var Format = &format.Format{
	Name:    "openai-responses",
	Matches: matches,
	OwnsError: func(root payload.Value) bool {
		return root.Get("type").Text() == "error"
	},
	NewReader: func() format.Reader { return new(reader) },
}

// A reader reads one response.
type reader struct {
	items itemTable
	calls []*item // in the order they began

	given      kinds // the texts that have come in any item, commentary aside
	givenProse bool  // some commentary has come
	incomplete bool  // an item was cut
}

func matches(root payload.Value) bool {
	return strings.HasPrefix(root.Get("type").Text(), "response.") || root.Get("object").Text() == "response"
}

func (r *reader) Decode(root payload.Value, e framing.Event, out *emit.Output) {
	name, isEvent := strings.CutPrefix(cmp.Or(root.Get("type").Text(), e.Type), "response.")
	if !isEvent {
		if root.Get("object").Text() == "response" {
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
		if text := root.Get("delta"); text.Filled() {
			r.begun(r.callOf(root, out), out).Add(text)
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
		if it, all := r.callOf(root, out), root.Get("arguments").Or(root.Get("input")); all.Filled() {
			r.begun(it, out).Restate(all)
		}

	case "created", "in_progress":
		identifyResponse(root.Get("response"), out)
	case "output_item.added":
		r.itemAdded(root, out)
	case "output_item.done":
		r.itemDone(root, out)
	case "completed", "incomplete", "failed", "cancelled":
		r.conclude(root.Get("response"), name, out)
	case "done":
		r.conclude(root.Get("response"), "", out)
	}
}

// itemOf returns the item that an event about text belongs to.
func (r *reader) itemOf(event payload.Value, out *emit.Output) *item {
	return r.items.orOpen(r.items.find(event), event, out)
}

// callOf returns the item that an event about arguments belongs to.
func (r *reader) callOf(event payload.Value, out *emit.Output) *item {
	return r.items.orOpen(r.items.findCall(event), event, out)
}

// isCommentary reports whether an item is words that come before the answer.
func isCommentary(body payload.Value) bool { return body.Get("phase").Text() == "commentary" }

// identify reads what an item is, and begins its call if it is one.
func (r *reader) identify(it *item, body payload.Value, out *emit.Output) {
	it.prose = it.prose || isCommentary(body)
	switch {
	case !isCall(body):
	case it.call == nil:
		r.begin(it, describeCall(body), out)
	case it.call.Head.Name == "":
		it.call.Learn(describeCall(body))
	}
}

// itemAdded reads the start of an item.
func (r *reader) itemAdded(event payload.Value, out *emit.Output) {
	body := event.Get("item")
	it := r.items.find(event)
	if it == nil || !isCall(body) || !it.isStartOf(describeCall(body)) {
		it = r.items.open(event, out)
	}
	r.identify(it, body, out)
	keepItem(it, body, false, out.Message)
	if callTypes[body.Get("type").Text()].name == "" {
		it.early = out.Keep(argumentsOf(body).Text())
	}
}

// add hands on a piece of an item's text.
func (r *reader) add(it *item, kind stream.PartKind, text payload.Value, out *emit.Output) {
	if !text.Filled() {
		return
	}
	to := emit.Target{Kind: kind, Prose: it.prose && kind == stream.TextPart}
	it.given[kind] = true
	r.given[kind], r.givenProse = r.given[kind] || !to.Prose, r.givenProse || to.Prose
	if out.Message != nil && kind == stream.TextPart && it.call == nil {
		to.Kept = keptText(it, out.Message)
	}
	out.Add(to, text)
}

func (r *reader) delta(kind stream.PartKind, event payload.Value, out *emit.Output) {
	if text := event.Get("delta"); text.Filled() {
		it := r.itemOf(event, out)
		it.streamed[kind] = true
		r.add(it, kind, text, out)
	}
}

// textDone reads a whole text, unless it came as deltas.
func (r *reader) textDone(kind stream.PartKind, event payload.Value, key string, out *emit.Output) {
	if it := r.itemOf(event, out); !it.streamed[kind] && it.call == nil {
		it.textDone = true
		r.add(it, kind, event.Get(key), out)
	}
}

// partKinds tells what a part of an item's content holds.
var partKinds = map[string]stream.PartKind{
	"output_text": stream.TextPart, "text": stream.TextPart, "refusal": stream.RefusalPart, "reasoning_text": stream.ReasoningPart,
}

// partDone reads a whole part of the content, unless its text has come.
func (r *reader) partDone(event payload.Value, out *emit.Output) {
	part := event.Get("part")
	kind, known := partKinds[part.Get("type").Text()]
	if !known {
		return
	}
	if it := r.itemOf(event, out); !it.streamed[kind] && !it.textDone && it.call == nil {
		r.add(it, kind, part.Get("text").Or(part.Get("refusal")), out)
	}
}

// itemDone reads an item that is done. One that nothing identifies is left to the list at the end.
func (r *reader) itemDone(event payload.Value, out *emit.Output) {
	body := event.Get("item")
	it := r.items.find(event)
	if isCall(body) {
		it = r.items.findCall(event)
	}
	switch {
	case it != nil && it.call != nil && !isCall(body): // A call has reused the index of streamed text.
		return
	case it == nil && !event.Get("output_index").Given() && (!isCall(body) || !body.Get("call_id").Filled()):
		return
	case it == nil || isCall(body) && it.isOtherThan(describeCall(body)):
		it = r.items.open(event, out)
	}
	r.readItem(it, body, it.given, out)
	keepItem(it, body, true, out.Message)
}

// readItem reads a finished item, except for the kinds of text that have already come.
func (r *reader) readItem(it *item, body payload.Value, given kinds, out *emit.Output) {
	add := func(kind stream.PartKind, text payload.Value) {
		if !given[kind] {
			r.add(it, kind, text, out)
		}
	}
	switch kind := body.Get("type").Text(); {
	case isCall(body):
		r.identify(it, body, out)
		it.finishCall(body)
	case kind == "reasoning":
		for part := range body.Get("content").Or(body.Get("summary")).Each {
			add(stream.ReasoningPart, part.Get("text"))
		}
		return
	case kind == "message":
		r.identify(it, body, out)
		for part := range out.List(body.Get("content")).Each {
			add(stream.TextPart, part.Get("text"))
			add(stream.RefusalPart, part.Get("refusal"))
		}
	default:
		r.noteResult(body)
		return
	}
	isCut := emit.ClassOf(body.Get("status").Text()) > stream.FinishComplete
	r.incomplete = r.incomplete || isCut && (it.call == nil || !it.call.Head.Server)
}

// readOutput reads the output of a whole response, except for what has already come.
func (r *reader) readOutput(items payload.Value, out *emit.Output) {
	var streamed []*emit.Draft
	m := out.Message
	if m != nil {
		streamed, m.Root.Children = m.Root.Children, nil
	}
	givenAnswer, givenProse, begun := r.given, r.givenProse, r.matchCalls(items)
	for body := range items.Each {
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
	if m != nil && len(m.Root.Children) < len(streamed) { // ChatGPT's backend leaves the list empty, so what was streamed stays.
		m.Root.Children = streamed
	}
}

func identifyResponse(response payload.Value, out *emit.Output) {
	out.Identify(response.Get("model"), response.Get("id"))
}

// conclude reads a whole response: the last event's, or one that is not streamed.
func (r *reader) conclude(response payload.Value, status string, out *emit.Output) {
	identifyResponse(response, out)
	if status == "" || status == "completed" {
		status = cmp.Or(response.Get("status").Text(), "completed")
	}
	isRunning := status == "queued" || status == "in_progress"
	if len(r.calls) == 0 || !isRunning && !out.Ended { // Only one list is matched with the calls, which keeps the time linear.
		r.readOutput(out.List(response.Get("output")), out)
		for _, it := range r.calls {
			it.useEarlyArguments()
		}
	}
	emit.CountOpenAI(response.Get("usage"), "input_tokens", "output_tokens", out)
	details := response.Get("incomplete_details").Or(response.Get("status_details")) // Realtime has status_details.
	for _, holder := range []payload.Value{response, details} {
		if cause := holder.Get("error"); fault.IsSet(cause) {
			out.Fail(fault.In(holder, cause.Text()))
			return
		}
	}

	switch {
	case isRunning:
		return
	case status == "incomplete" || status == "completed" && r.incomplete:
		status = details.Get("reason").Text()
		if status == "" || emit.ClassOf(status) == stream.FinishComplete {
			status = "incomplete"
		}
	}
	finish := emit.FinishOf(status)
	if status == "cancelled" {
		finish = emit.ExplainedFinish(status, details.Get("reason"))
	}
	out.Finish(0, finish)
	out.End()
}
