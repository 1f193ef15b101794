package sse

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// chatFormat is OpenAI Chat Completions.
var chatFormat = &wireFormat{
	name:    "openai-chat",
	matches: isChat,
	ownsError: func(root value) bool {
		return true // Most servers write their errors as OpenAI does.
	},
	newReader:    func() decoder { return new(chat) },
	endsWithDone: true,
}

// A chat reads one response.
type chat struct {
	overruled map[int]stream.Finish // by choice: what a later clean finish must not hide
	streamed  bool                  // a delta had content, so any message only repeats the deltas
	reasoned  bool                  // reasoning came as text, so any details only repeat it
	kept      chatMessage
}

func isChat(root value) bool {
	if object := root.get("object").text(); strings.HasPrefix(object, "chat.completion") || object == "text_completion" {
		return true
	}
	choices := root.get("choices")
	first := choices.first()
	if !first.given() {
		return choices.isArray() && (root.get("model").isString() || root.get("prompt_filter_results").isArray())
	}
	return first.get("delta").isObject() || first.get("message").isObject() || first.get("finish_reason").exists() ||
		first.get("text").isString() && root.get("model").isString()
}

// decode reads one chunk, or a whole response.
func (c *chat) decode(root value, e event, out *output) {
	var status value
	for member := range root.each {
		switch member.key() {
		case "choices":
			for choice := range out.list(member).each {
				c.choice(choice, out)
			}
			if e.bare && !c.streamed && member.first().get("message").isObject() && !member.first().get("delta").filled() {
				out.end()
			}
		case "usage":
			countOpenAI(member, "prompt_tokens", "completion_tokens", out)
		case "base_resp":
			status = member
		case "x_groq":
			countOpenAI(member.get("usage"), "prompt_tokens", "completion_tokens", out)
			if cause := member.get("error"); cause.filled() {
				out.fail(errorIn(member, cause.text()))
			}
		case "prompt_filter_results":
			for prompt := range member.each {
				c.filter(0, prompt.get("content_filter_results"), out)
			}
		}
	}
	readMiniMaxStatus(status, out)
}

// choice reads one element of choices. It goes through the members once, since this runs for every event.
func (c *chat) choice(choice value, out *output) {
	var index int
	var delta, message, text, reason, native, filters, usage value
	for member := range choice.each {
		switch member.key() {
		case "index":
			index = member.int()
		case "delta":
			delta = member
		case "message":
			message = member
		case "text":
			text = member
		case "finish_reason":
			reason = member
		case "native_finish_reason":
			native = member
		case "content_filter_results":
			filters = member
		case "usage": // Kimi has it here.
			usage = member
		case "error":
			if isFault(member) {
				out.fail(errorIn(choice, member.text()))
			}
		}
	}

	if out.message != nil && index == 0 {
		c.keepDelta(c.deltaOrMessage(delta, message), out.message)
	}
	switch {
	case c.streamed || hasContent(delta):
		c.streamed = true
		c.message(index, delta, out)
	case hasContent(message):
		c.message(index, message, out)
	case !delta.filled():
		out.add(c.targetOf(stream.TextPart, index), text)
	}
	c.filter(index, filters, out)
	countOpenAI(usage, "prompt_tokens", "completion_tokens", out)
	if reason.given() {
		if c.streamed && reasonOf(reason) != "" {
			c.lateCalls(index, message, out)
		}
		c.finish(index, reasonOf(reason), native.text(), out)
	}
}

// deltaOrMessage returns whichever of a choice's delta and its message holds the new content.
func (c *chat) deltaOrMessage(delta, message value) value {
	if c.streamed || hasContent(delta) || !hasContent(message) {
		return delta
	}
	return message
}

// targetOf returns where a choice's text of one kind goes.
func (c *chat) targetOf(kind stream.PartKind, choice int) strand {
	if choice != 0 {
		return strand{kind: kind, choice: choice}
	}
	return strand{kind: kind, kept: c.kept.texts[kind]}
}

// hasContent reports whether a delta or a message holds more than a role. Perplexity
// puts an empty delta beside the message of a response that is not streamed.
func hasContent(message value) bool {
	for member := range message.each {
		if member.key() != "role" && member.filled() {
			return true
		}
	}
	return message.get("content").text() != ""
}

// message reads a delta, or the whole message of a response that is not streamed.
func (c *chat) message(choice int, message value, out *output) {
	var content, thought, details, refusal, calls, oldCall value
	for member := range message.each {
		switch member.key() {
		case "content":
			content = member
		case "reasoning_content", "reasoning":
			thought = thought.or(member)
		case "reasoning_details":
			details = member
		case "refusal":
			refusal = member
		case "tool_calls":
			calls = out.list(member)
		case "function_call":
			oldCall = member
		}
	}

	if thought.isString() && thought.filled() {
		c.reasoned = true
		out.add(c.targetOf(stream.ReasoningPart, choice), thought)
	} else if !c.reasoned {
		for detail := range details.each {
			out.add(c.targetOf(stream.ReasoningPart, choice), detail.get("text").or(detail.get("summary")))
		}
	}
	c.content(c.targetOf(stream.TextPart, choice), content, out)
	if refusal.filled() {
		out.add(c.targetOf(stream.RefusalPart, choice), refusal)
	}
	for call := range calls.each {
		c.fragment(choice, call, functionOf(call), out)
	}
	if oldCall.filled() && !calls.filled() {
		c.fragment(choice, value{}, oldCall, out)
	}
}

// content reads content that is text, or a list of typed parts as Mistral sends.
func (c *chat) content(to strand, content value, out *output) {
	if !content.isArray() || content.filled() && !isContentPart(content.first()) {
		out.add(to, content)
		return
	}
	for part := range content.each {
		switch part.get("type").text() {
		case "thinking", "reasoning":
			c.content(c.targetOf(stream.ReasoningPart, to.choice), part.get("thinking").or(part.get("summary")), out)
		case "refusal":
			out.add(c.targetOf(stream.RefusalPart, to.choice), part.get("refusal"))
		default:
			out.add(to, part.get("text"))
		}
	}
}

// isContentPart tells a typed part from an element of an answer that the server
// sent as JSON in place of text.
func isContentPart(part value) bool {
	switch kind := part.get("type").text(); kind {
	case "text", "output_text", "summary_text", "thinking", "reasoning", "refusal", "reference":
		return true
	default:
		return kind != "" && part.get(kind).given()
	}
}

// functionOf returns what holds the name and arguments of an entry of tool_calls.
func functionOf(entry value) value {
	return entry.get("function").or(entry.get("custom")).or(entry)
}

// lateCalls reads the calls of a message that comes with the finish reason. If the deltas
// had arguments, the message is only a second account of the calls.
func (c *chat) lateCalls(choice int, message value, out *output) {
	entries := message.get("tool_calls")
	if !entries.filled() {
		return
	}
	calls := out.callsOf(choice)
	isSecondAccount := calls.hasArguments
	for entry := range entries.each {
		if isSecondAccount {
			calls.restate(entry.get("id").text(), functionOf(entry).get("arguments"))
		} else {
			c.fragment(choice, entry, functionOf(entry), out)
		}
	}
}

// fragment reads one entry of tool_calls.
func (c *chat) fragment(choice int, entry, function value, out *output) {
	f := fragment{arguments: function.get("arguments")}
	f.Index, f.ID, f.Name = indexOf(entry), entry.get("id").text(), function.get("name").text()
	if f.ID == "null" { // The default of Mistral's SDK.
		f.ID = ""
	}
	f.FreeText = function.isObject() && function.key() == "custom"
	if !f.arguments.given() {
		f.arguments = function.get("input").or(function.get("parameters")).or(entry.get("arguments"))
	}
	c.join(choice, f, entry, out)
}

// joinStreamed is join for a fragment that is known to be part of a stream.
func (c *chat) joinStreamed(choice int, f fragment, entry value, out *output) {
	c.streamed = true
	c.join(choice, f, entry, out)
}

// join adds a fragment to the calls of its choice.
func (c *chat) join(choice int, f fragment, entry value, out *output) {
	var call *joinedCall
	switch {
	case c.streamed:
		call = out.callsOf(choice).add(f)
	case f.ID != "" || f.Name != "" || f.arguments.filled(): // In a whole message, each entry is a whole call.
		call = out.callsOf(choice).beginWhole(f.Call, f.arguments)
	}
	if call != nil && out.message != nil {
		keepFragment(call, entry, out.message)
	}
}

// filter reads Azure's verdicts, which can flag text after its finish reason.
func (c *chat) filter(choice int, results value, out *output) {
	for category := range results.each {
		if category.get("filtered").isTrue() {
			finish := finishOf("content_filter")
			finish.Message = out.keep(category.key())
			track(out, &c.overruled, choice, finish)
			out.stop(choice, finish)
		}
	}
}

// finish gives a choice its finish reason, if there is one. OpenRouter also has the upstream's, native.
func (c *chat) finish(choice int, reason, native string, out *output) {
	if reason == "" {
		return
	}
	finish := finishOf(reason)
	if finish.Class == stream.FinishComplete {
		// OpenRouter says tool_calls for a cut call; only the upstream's word shows it.
		if classOf(native) > stream.FinishComplete {
			out.hold(len(native))
			track(out, &c.overruled, choice, finishOf(native))
		}
		finish = cmp.Or(c.overruled[choice], finish)
	}
	out.stop(choice, finish)
}

// readMiniMaxStatus reads a base_resp, where MiniMax reports errors under the HTTP status 200.
func readMiniMaxStatus(status value, out *output) {
	switch code := status.get("status_code").int(); {
	case isMiniMaxFilter(code):
		finish := explained(strconv.Itoa(code), status.get("status_msg"))
		finish.Class = stream.FinishFiltered
		out.stop(0, finish)
	case code != 0:
		out.fail(miniMaxError(status))
	}
}
