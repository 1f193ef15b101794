package sse

import "github.com/jsondrip/jsondrip/stream"

// An anthropicMessage gathers content blocks. Its root lists them.
type anthropicMessage struct {
	byIndex map[int]*draft
}

// startBlock keeps a block as it begins. Its text comes through [anthropicMessage.textOf].
func (a *anthropicMessage) startBlock(index int, block value, out *output) *draft {
	kept := out.message.root.add().copyMembers(block)
	track(out, &a.byIndex, index, kept)
	switch block.get("type").text() {
	case "text":
		kept.member("text").become(answerDraft)
	case "thinking":
		kept.member("thinking").setString("")
		kept.member("signature").setString(block.get("signature").text())
	}
	if citations := block.get("citations"); citations.isArray() {
		kept.member("citations").become(listDraft)
		for citation := range citations.each {
			kept.member("citations").add().setCopy(citation)
		}
	}
	return kept
}

// textOf returns a strand that also fills the block at an index, which is of the
// type text or thinking. If no such block has begun, one does.
func (a *anthropicMessage) textOf(to strand, index int, out *output) strand {
	if out.message == nil {
		return to
	}
	key, kind := "text", answerDraft
	if to.kind == stream.ReasoningPart {
		key, kind = "thinking", stringDraft
	}
	block := a.byIndex[index]
	if block == nil || block.byKey[key] == nil {
		block = out.message.root.last()
	}
	if block == nil || block.byKey[key] == nil {
		block = out.message.root.add()
		block.member("type").setString(key)
	}
	to.kept = block.member(key).become(kind)
	return to
}

// keepDelta takes a delta that is neither text nor arguments.
func (a *anthropicMessage) keepDelta(index int, delta value) {
	block := a.byIndex[index]
	switch kind := delta.get("type").text(); {
	case block == nil:
	case kind == "signature_delta":
		block.member("signature").write(delta.get("signature").text())
	case kind == "citations_delta":
		block.member("citations").add().setCopy(delta.get("citation"))
	default:
		block.copyMembers(delta, "type")
	}
}

// dropBlock takes the block at an index out of the message.
func (a *anthropicMessage) dropBlock(index int) {
	if block := a.byIndex[index]; block != nil {
		block.become(absentDraft)
		delete(a.byIndex, index)
	}
}

func (*anthropic) addAnswer(m *message) *draft { return addTextPart(m.root, "text") }

var anthropicServerCalls = serverCalls{
	isCall:   func(block *draft) bool { return block.hasType("server_tool_use", "mcp_tool_use") },
	id:       []string{"id"},
	resultOf: []string{"tool_use_id"},
}

func (*anthropic) messages(m *message) []*draft {
	lastFallback := -1
	for i, block := range m.root.children {
		if block.hasType("fallback") {
			lastFallback = i
		}
	}
	unanswered := anthropicServerCalls.unanswered(m.root)
	var blocks []*draft
	for i, block := range m.root.children {
		isReplaced := i < lastFallback // Another model took over from the one that wrote the block.
		switch {
		case block.kind == absentDraft, block.hasType("text") && !block.has("text"):
		case isReplaced && block.hasType("thinking", "redacted_thinking", "connector_text", "tool_use"):
		case unanswered[block] && (isReplaced || m.wasCut()):
		default:
			blocks = append(blocks, block)
		}
	}
	// Anthropic refuses a message that ends in thinking.
	blocks = trimEnd(blocks, func(block *draft) bool { return block.hasType("thinking", "redacted_thinking") })
	return m.withRole("assistant", "content", blocks)
}
