// Package chat reads OpenAI Chat Completions, the servers compatible with it, and legacy
// Completions.
//
// A choice has a delta if the response is streamed, and a message if it is not. Some servers
// send both. Once any delta has had content, messages only repeat it and add no text.
package chat

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/sse/internal/format"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// Format is OpenAI Chat Completions.
var Format = &format.Format{
	Name:    "openai-chat",
	Matches: matches,
	OwnsError: func(payload.Value) bool {
		return true // Most servers write their errors as OpenAI does.
	},
	NewReader:    func() format.Reader { return new(Reader) },
	EndsWithDone: true,
}

// A Reader reads one response. Package dashscope has it read the parts that the two formats share.
type Reader struct {
	overruled map[int]stream.Finish // by choice: a finish that a later clean one must not hide
	streamed  bool                  // a delta had content, so any message only repeats the deltas
	reasoned  bool                  // reasoning came as text, so any details only repeat it
	kept      keptMessage
}

func matches(root payload.Value) bool {
	if object := root.Get("object").Text(); strings.HasPrefix(object, "chat.completion") || object == "text_completion" {
		return true
	}
	choices := root.Get("choices")
	first := choices.First()
	if !first.Given() {
		return choices.IsArray() && (root.Get("model").IsString() || root.Get("prompt_filter_results").IsArray())
	}
	return first.Get("delta").IsObject() || first.Get("message").IsObject() || first.Get("finish_reason").Exists() ||
		first.Get("text").IsString() && root.Get("model").IsString()
}

// Decode reads one chunk, or a whole response.
func (c *Reader) Decode(root payload.Value, e framing.Event, out *emit.Output) {
	if out.Model == "" {
		out.Identify(root.Get("model"), root.Get("id"))
	}
	var status payload.Value
	for member := range root.Each {
		switch member.Key() {
		case "choices":
			for choice := range out.List(member).Each {
				c.choice(choice, out)
			}
			if e.Bare && !c.streamed && member.First().Get("message").IsObject() && !member.First().Get("delta").Filled() {
				out.End()
			}
		case "usage":
			emit.CountOpenAI(member, "prompt_tokens", "completion_tokens", out)
		case "base_resp":
			status = member
		case "x_groq":
			emit.CountOpenAI(member.Get("usage"), "prompt_tokens", "completion_tokens", out)
			if cause := member.Get("error"); cause.Filled() {
				out.Fail(fault.In(member, cause.Text()))
			}
		case "prompt_filter_results":
			for prompt := range member.Each {
				c.filter(0, prompt.Get("content_filter_results"), out)
			}
		}
	}
	readMiniMaxStatus(status, out)
}

// choice reads one element of choices. It goes through the members once, since this runs for every event.
func (c *Reader) choice(choice payload.Value, out *emit.Output) {
	var index int
	var delta, message, text, reason, native, filters, usage payload.Value
	for member := range choice.Each {
		switch member.Key() {
		case "index":
			index = member.Int()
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
		case "usage": // Kimi puts the usage in each choice.
			usage = member
		case "error":
			if fault.IsSet(member) {
				out.Fail(fault.In(choice, member.Text()))
			}
		}
	}

	if out.Message != nil && index == 0 {
		c.KeepDelta(c.deltaOrMessage(delta, message), out.Message)
	}
	switch {
	case c.streamed || hasContent(delta):
		c.streamed = true
		c.message(index, delta, out)
	case hasContent(message):
		c.message(index, message, out)
	case !delta.Filled():
		out.Add(c.TargetOf(stream.TextPart, index), text)
	}
	c.filter(index, filters, out)
	emit.CountOpenAI(usage, "prompt_tokens", "completion_tokens", out)
	if reason.Given() {
		if c.streamed && emit.ReasonOf(reason) != "" {
			c.lateCalls(index, message, out)
		}
		c.Finish(index, emit.ReasonOf(reason), native.Text(), out)
	}
}

// deltaOrMessage returns whichever of a choice's delta and its message holds the new content.
func (c *Reader) deltaOrMessage(delta, message payload.Value) payload.Value {
	if c.streamed || hasContent(delta) || !hasContent(message) {
		return delta
	}
	return message
}

// TargetOf returns where a choice's text of one kind goes.
func (c *Reader) TargetOf(kind stream.PartKind, choice int) emit.Target {
	if choice != 0 {
		return emit.Target{Kind: kind, Choice: choice}
	}
	return emit.Target{Kind: kind, Kept: c.kept.texts[kind]}
}

// hasContent reports whether a delta or a message holds more than a role. Perplexity
// puts an empty delta beside the message of a response that is not streamed.
func hasContent(message payload.Value) bool {
	for member := range message.Each {
		if member.Key() != "role" && member.Filled() {
			return true
		}
	}
	return message.Get("content").Text() != ""
}

// message reads a delta, or the whole message of a response that is not streamed.
func (c *Reader) message(choice int, message payload.Value, out *emit.Output) {
	var content, thought, details, refusal, calls, oldCall payload.Value
	for member := range message.Each {
		switch member.Key() {
		case "content":
			content = member
		case "reasoning_content", "reasoning":
			thought = thought.Or(member)
		case "reasoning_details":
			details = member
		case "refusal":
			refusal = member
		case "tool_calls":
			calls = out.List(member)
		case "function_call":
			oldCall = member
		}
	}

	if thought.IsString() && thought.Filled() {
		c.reasoned = true
		out.Add(c.TargetOf(stream.ReasoningPart, choice), thought)
	} else if !c.reasoned {
		for detail := range details.Each {
			out.Add(c.TargetOf(stream.ReasoningPart, choice), detail.Get("text").Or(detail.Get("summary")))
		}
	}
	c.content(c.TargetOf(stream.TextPart, choice), content, out)
	if refusal.Filled() {
		out.Add(c.TargetOf(stream.RefusalPart, choice), refusal)
	}
	for call := range calls.Each {
		c.fragment(choice, call, functionOf(call), out)
	}
	if oldCall.Filled() && !calls.Filled() {
		c.fragment(choice, payload.Value{}, oldCall, out)
	}
}

// content reads content that is text, or a list of typed parts as Mistral sends.
func (c *Reader) content(to emit.Target, content payload.Value, out *emit.Output) {
	if !content.IsArray() || content.Filled() && !isContentPart(content.First()) {
		out.Add(to, content)
		return
	}
	for part := range content.Each {
		switch part.Get("type").Text() {
		case "thinking", "reasoning":
			c.content(c.TargetOf(stream.ReasoningPart, to.Choice), part.Get("thinking").Or(part.Get("summary")), out)
		case "refusal":
			out.Add(c.TargetOf(stream.RefusalPart, to.Choice), part.Get("refusal"))
		default:
			out.Add(to, part.Get("text"))
		}
	}
}

// isContentPart tells a typed part from an element of an answer that the server
// sent as JSON in place of text.
func isContentPart(part payload.Value) bool {
	switch kind := part.Get("type").Text(); kind {
	case "text", "output_text", "summary_text", "thinking", "reasoning", "refusal", "reference":
		return true
	default:
		return kind != "" && part.Get(kind).Given()
	}
}

// functionOf returns what holds the name and arguments of an entry of tool_calls.
func functionOf(entry payload.Value) payload.Value {
	return entry.Get("function").Or(entry.Get("custom")).Or(entry)
}

// lateCalls reads the calls of a message that comes with the finish reason. If the deltas
// had arguments, the message is only a second account of the calls.
func (c *Reader) lateCalls(choice int, message payload.Value, out *emit.Output) {
	entries := message.Get("tool_calls")
	if !entries.Filled() {
		return
	}
	calls := out.CallsOf(choice)
	isSecondAccount := calls.HasArguments
	for entry := range entries.Each {
		if isSecondAccount {
			calls.Restate(entry.Get("id").Text(), functionOf(entry).Get("arguments"))
		} else {
			c.fragment(choice, entry, functionOf(entry), out)
		}
	}
}

// fragment reads one entry of tool_calls.
func (c *Reader) fragment(choice int, entry, function payload.Value, out *emit.Output) {
	f := emit.Fragment{Arguments: function.Get("arguments")}
	f.Index, f.ID, f.Name = emit.IndexOf(entry), entry.Get("id").Text(), function.Get("name").Text()
	if f.ID == "null" { // Mistral's SDK writes this for a missing id.
		f.ID = ""
	}
	f.FreeText = function.IsObject() && function.Key() == "custom"
	if !f.Arguments.Given() {
		f.Arguments = function.Get("input").Or(function.Get("parameters")).Or(entry.Get("arguments"))
	}
	c.join(choice, f, entry, out)
}

// JoinStreamed is join for a fragment that is known to be part of a stream.
func (c *Reader) JoinStreamed(choice int, f emit.Fragment, entry payload.Value, out *emit.Output) {
	c.streamed = true
	c.join(choice, f, entry, out)
}

// join adds a fragment to the calls of its choice.
func (c *Reader) join(choice int, f emit.Fragment, entry payload.Value, out *emit.Output) {
	var call *emit.Call
	switch {
	case c.streamed:
		call = out.CallsOf(choice).Add(f)
	case f.ID != "" || f.Name != "" || f.Arguments.Filled(): // In a whole message, each entry is a whole call.
		call = out.CallsOf(choice).BeginWhole(f.Call, f.Arguments)
	}
	if call != nil && out.Message != nil {
		keepFragment(call, entry, out.Message)
	}
}

// filter reads Azure's verdicts, which can flag text after its finish reason.
func (c *Reader) filter(choice int, results payload.Value, out *emit.Output) {
	for category := range results.Each {
		if category.Get("filtered").IsTrue() {
			finish := emit.FinishOf("content_filter")
			finish.Message = out.Keep(category.Key())
			emit.Track(out, &c.overruled, choice, finish)
			out.Finish(choice, finish)
		}
	}
}

// Finish gives a choice its finish reason, if there is one. Native is the upstream provider's own
// reason, which OpenRouter passes on.
func (c *Reader) Finish(choice int, reason, native string, out *emit.Output) {
	if reason == "" {
		return
	}
	finish := emit.FinishOf(reason)
	if finish.Class == stream.FinishComplete {
		// OpenRouter says tool_calls for a cut call; only the upstream's word shows it.
		if emit.ClassOf(native) > stream.FinishComplete {
			out.Hold(len(native))
			emit.Track(out, &c.overruled, choice, emit.FinishOf(native))
		}
		finish = cmp.Or(c.overruled[choice], finish)
	}
	out.Finish(choice, finish)
}

// readMiniMaxStatus reads a base_resp, where MiniMax reports errors under the HTTP status 200.
func readMiniMaxStatus(status payload.Value, out *emit.Output) {
	switch code := status.Get("status_code").Int(); {
	case fault.IsMiniMaxFilter(code):
		finish := emit.ExplainedFinish(strconv.Itoa(code), status.Get("status_msg"))
		finish.Class = stream.FinishFiltered
		out.Finish(0, finish)
	case code != 0:
		out.Fail(fault.FromMiniMax(status))
	}
}
