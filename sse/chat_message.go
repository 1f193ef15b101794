package sse

import (
	"slices"

	"github.com/jsondrip/jsondrip/stream"
)

// A chatMessage gathers a Chat response's deltas into one message. Its root is that
// message.
type chatMessage struct {
	texts         [stream.RefusalPart + 1]*draft // by their kind
	reasoningKeys []string                       // under which the server sends reasoning
	thinkingParts bool                           // it sends reasoning in the content, as Mistral does
	signature     *draft                         // the signature of those parts, if they have one
	oldCall       bool                           // it sends function_call, not tool_calls
}

// chatKeys are the members of a delta that do not pass through: the first row is
// rebuilt, and the second belongs only in a response, so servers refuse it in a request.
var chatKeys = []string{
	"role", "content", "reasoning_content", "reasoning", "reasoning_details", "refusal", "tool_calls", "function_call", "audio",
	"index", "token_id", "channel", "executed_tools",
}

// start gives the message the members that every one has, unless it has them.
func (c *chatMessage) start(m *message) {
	if c.texts[stream.TextPart] != nil {
		return
	}
	m.root.member("role").setString("assistant")
	c.texts[stream.TextPart] = m.root.member("content").become(answerDraft)
	c.texts[stream.ReasoningPart], c.texts[stream.RefusalPart] = m.newDraft(""), m.root.member("refusal")
	c.signature = m.newDraft("")
}

// keep takes from a delta what is neither its text nor its calls.
func (c *chatMessage) keep(delta value, m *message) {
	c.start(m)
	for _, key := range []string{"reasoning_content", "reasoning"} {
		if delta.get(key).exists() && !slices.Contains(c.reasoningKeys, key) {
			c.reasoningKeys = append(c.reasoningKeys, key)
		}
	}
	for part := range delta.get("content").each {
		c.thinkingParts = c.thinkingParts || part.get("thinking").given()
		if signature := part.get("signature"); signature.filled() {
			c.signature.setString(signature.text())
		}
	}
	for detail := range delta.get("reasoning_details").each {
		keepDetail(m.root.member("reasoning_details"), detail)
	}
	if id := delta.get("audio").get("id"); id.filled() { // A request names the audio, and does not hold it.
		m.root.member("audio").member("id").setCopy(id)
	}
	c.oldCall = c.oldCall || delta.get("function_call").filled() && !delta.get("tool_calls").filled()
	m.root.merge(delta, chatKeys...)
}

// keepDelta keeps what else a delta of the first choice holds, for the message to send back.
func (c *chat) keepDelta(delta value, m *message) { c.kept.keep(delta, m) }

// keepDetail reads an entry of OpenRouter's reasoning_details. Those that hold text
// come in pieces, and the last piece has the signature.
func keepDetail(details *draft, detail value) {
	entry := details.last()
	goesOn := entry != nil && !detail.get("data").given() && entry.hasType(detail.get("type").text()) &&
		string(entry.member("index").text) == detail.get("index").json()
	if !goesOn {
		entry = details.add()
	}
	entry.merge(detail, "text", "summary")
	for _, key := range []string{"text", "summary"} {
		if text := detail.get(key); text.given() {
			entry.member(key).write(text.text())
		}
	}
}

// lacksSignature reports whether an entry of reasoning_details is a text that its model
// takes back only with a signature, and has none.
func lacksSignature(detail *draft) bool {
	format := detail.textAt("format")
	return detail.hasType("reasoning.text") && !detail.has("signature") && (format == "anthropic-claude-v1" || format == "google-gemini-v1")
}

// keepFragment keeps what else an entry of tool_calls holds, such as the signature
// that Gemini puts in extra_content.
func keepFragment(call *joinedCall, entry value, m *message) {
	if call.entry == nil {
		call.entry = m.newDraft("")
	}
	call.entry.merge(entry, "index", "id", "type", "function", "custom", "name", "arguments")
}

// addAnswer returns the content, which every message has.
func (c *chat) addAnswer(m *message) *draft {
	c.kept.start(m)
	return c.kept.texts[stream.TextPart]
}

// messages returns the one message, unless it would be empty.
func (c *chat) messages(m *message) []*draft {
	c.kept.start(m)
	text, thought := c.kept.texts[stream.TextPart], c.kept.texts[stream.ReasoningPart].text
	whole := m.newDraft("")
	for _, member := range m.root.children {
		*whole.member(member.key) = *member
	}
	reasoningKeys := c.kept.reasoningKeys
	if details := whole.get("reasoning_details"); details != nil {
		details.children = details.without(lacksSignature)
		if len(details.children) == 0 { // OpenRouter would pass the bare text on in their place.
			details.become(absentDraft)
			reasoningKeys, thought = nil, nil
		}
	}
	c.addCalls(whole, m)
	if !slices.ContainsFunc([]string{"content", "refusal", "tool_calls", "function_call", "audio"}, whole.has) && len(thought) == 0 {
		return nil
	}
	for _, key := range reasoningKeys { // DeepSeek wants the key even when there was no reasoning.
		whole.member(key).setString(string(thought))
	}
	if c.kept.thinkingParts {
		content := whole.member("content")
		thinking := content.add()
		thinking.member("type").setString("thinking")
		addTextPart(thinking.member("thinking"), "text").write(string(thought))
		if signature := c.kept.signature.text; len(signature) > 0 {
			thinking.member("signature").setString(string(signature))
		}
		if len(text.text) > 0 {
			addTextPart(content, "text").write(string(text.text))
		}
	}
	return []*draft{whole}
}

// addCalls adds the calls to a message. They are written last, since a call's id and name may come late.
func (c *chat) addCalls(whole *draft, m *message) {
	for _, call := range m.calls() {
		if call.call.Retracted || call.call.Name == "" {
			continue
		}
		kind, key := "function", "arguments"
		if call.call.FreeText {
			kind, key = "custom", "input"
		}
		var function *draft
		if c.kept.oldCall {
			function = whole.member("function_call")
		} else {
			entry := whole.member("tool_calls").add()
			entry.member("id").setString(call.call.ID)
			entry.member("type").setString(kind)
			function = entry.member(kind)
			entry.children = append(entry.children, call.entry.children...)
		}
		function.member("name").setString(call.call.Name)
		function.member(key).setArguments(quotedArgumentsDraft, call)
	}
}
