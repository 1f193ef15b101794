package chat

import (
	"slices"

	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// A keptMessage gathers a Chat response's deltas into one message. Its root is that
// message.
type keptMessage struct {
	texts         [stream.RefusalPart + 1]*emit.Draft // by their kind
	reasoningKeys []string                            // the keys under which the server sends reasoning
	thinkingParts bool                                // it sends reasoning in the content, as Mistral does
	signature     *emit.Draft                         // the signature of those parts, if they have one
	oldCall       bool                                // it sends function_call, not tool_calls
}

// unmergedKeys are the members of a delta that are not merged into the message. The first row
// is rebuilt. The second belongs only in a response, so servers refuse it in a request.
var unmergedKeys = []string{
	"role", "content", "reasoning_content", "reasoning", "reasoning_details", "refusal", "tool_calls", "function_call", "audio",
	"index", "token_id", "channel", "executed_tools",
}

// start gives the message the members that every one has, unless it has them.
func (c *keptMessage) start(m *emit.Message) {
	if c.texts[stream.TextPart] != nil {
		return
	}
	m.Root.Member("role").SetString("assistant")
	c.texts[stream.TextPart] = m.Root.Member("content").Become(emit.AnswerText)
	c.texts[stream.ReasoningPart], c.texts[stream.RefusalPart] = m.NewDraft(""), m.Root.Member("refusal")
	c.signature = m.NewDraft("")
}

// keep takes from a delta what is neither its text nor its calls.
func (c *keptMessage) keep(delta payload.Value, m *emit.Message) {
	c.start(m)
	for _, key := range []string{"reasoning_content", "reasoning"} {
		if delta.Get(key).Exists() && !slices.Contains(c.reasoningKeys, key) {
			c.reasoningKeys = append(c.reasoningKeys, key)
		}
	}
	for part := range delta.Get("content").Each {
		c.thinkingParts = c.thinkingParts || part.Get("thinking").Given()
		if signature := part.Get("signature"); signature.Filled() {
			c.signature.SetString(signature.Text())
		}
	}
	for detail := range delta.Get("reasoning_details").Each {
		keepDetail(m.Root.Member("reasoning_details"), detail)
	}
	if id := delta.Get("audio").Get("id"); id.Filled() { // A request names the audio, and does not hold it.
		m.Root.Member("audio").Member("id").SetCopy(id)
	}
	c.oldCall = c.oldCall || delta.Get("function_call").Filled() && !delta.Get("tool_calls").Filled()
	m.Root.Merge(delta, unmergedKeys...)
}

// KeepDelta keeps what else a delta of the first choice holds, for the message to send back.
func (c *Reader) KeepDelta(delta payload.Value, m *emit.Message) { c.kept.keep(delta, m) }

// keepDetail reads an entry of OpenRouter's reasoning_details. Those that hold text
// come in pieces, and the last piece has the signature.
func keepDetail(details *emit.Draft, detail payload.Value) {
	entry := details.Last()
	goesOn := entry != nil && !detail.Get("data").Given() && entry.HasType(detail.Get("type").Text()) &&
		string(entry.Member("index").Text) == detail.Get("index").JSON()
	if !goesOn {
		entry = details.Add()
	}
	entry.Merge(detail, "text", "summary")
	for _, key := range []string{"text", "summary"} {
		if text := detail.Get(key); text.Given() {
			entry.Member(key).Write(text.Text())
		}
	}
}

// lacksSignature reports whether an entry of reasoning_details is a text that its model
// takes back only with a signature, and has none.
func lacksSignature(detail *emit.Draft) bool {
	format := detail.TextAt("format")
	return detail.HasType("reasoning.text") && !detail.Has("signature") && (format == "anthropic-claude-v1" || format == "google-gemini-v1")
}

// keepFragment keeps what else an entry of tool_calls holds, such as the signature
// that Gemini puts in extra_content.
func keepFragment(call *emit.Call, entry payload.Value, m *emit.Message) {
	if call.Extra == nil {
		call.Extra = m.NewDraft("")
	}
	call.Extra.Merge(entry, "index", "id", "type", "function", "custom", "name", "arguments")
}

// AddAnswer returns the content, which every message has.
func (c *Reader) AddAnswer(m *emit.Message) *emit.Draft {
	c.kept.start(m)
	return c.kept.texts[stream.TextPart]
}

// AddCall has nothing to do, since Messages writes every call.
func (*Reader) AddCall(*emit.Message, *emit.Call) {}

// Messages returns the one message, unless it would be empty.
func (c *Reader) Messages(m *emit.Message) []*emit.Draft {
	c.kept.start(m)
	text, thought := c.kept.texts[stream.TextPart], c.kept.texts[stream.ReasoningPart].Text
	whole := m.NewDraft("")
	for _, member := range m.Root.Children {
		*whole.Member(member.Key) = *member
	}
	reasoningKeys := c.kept.reasoningKeys
	if details := whole.Get("reasoning_details"); details != nil {
		details.Children = details.Without(lacksSignature)
		if len(details.Children) == 0 { // OpenRouter would pass the bare text on in their place.
			details.Become(emit.Absent)
			reasoningKeys, thought = nil, nil
		}
	}
	c.addCalls(whole, m)
	if !slices.ContainsFunc([]string{"content", "refusal", "tool_calls", "function_call", "audio"}, whole.Has) && len(thought) == 0 {
		return nil
	}
	for _, key := range reasoningKeys { // DeepSeek wants the key even when there was no reasoning.
		whole.Member(key).SetString(string(thought))
	}
	if c.kept.thinkingParts {
		content := whole.Member("content")
		thinking := content.Add()
		thinking.Member("type").SetString("thinking")
		emit.AddTextPart(thinking.Member("thinking"), "text").Write(string(thought))
		if signature := c.kept.signature.Text; len(signature) > 0 {
			thinking.Member("signature").SetString(string(signature))
		}
		if len(text.Text) > 0 {
			emit.AddTextPart(content, "text").Write(string(text.Text))
		}
	}
	return []*emit.Draft{whole}
}

// addCalls adds the calls to a message. They are written last, since a call's id and name may come late.
func (c *Reader) addCalls(whole *emit.Draft, m *emit.Message) {
	for _, call := range m.Calls() {
		if call.Head.Retracted || call.Head.Name == "" {
			continue
		}
		kind, key := "function", "arguments"
		if call.Head.FreeText {
			kind, key = "custom", "input"
		}
		var function *emit.Draft
		if c.kept.oldCall {
			function = whole.Member("function_call")
		} else {
			entry := whole.Member("tool_calls").Add()
			entry.Member("id").SetString(call.Head.ID)
			entry.Member("type").SetString(kind)
			function = entry.Member(kind)
			entry.Children = append(entry.Children, call.Extra.Children...)
		}
		function.Member("name").SetString(call.Head.Name)
		function.Member(key).SetArguments(emit.QuotedArguments, call)
	}
}

// Results returns a message for each result.
func (c *Reader) Results(m *emit.Message, results []emit.Result) ([]*emit.Draft, error) {
	return m.EachResult(results, func(message *emit.Draft, r emit.Result) {
		if c.kept.oldCall {
			message.Member("role").SetString("function")
			message.Member("name").SetString(r.Call.Name)
		} else {
			message.Member("role").SetString("tool")
			message.Member("tool_call_id").SetString(r.Call.ID)
		}
		message.Member("content").SetString(r.Text)
	}), nil
}
