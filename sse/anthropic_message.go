package sse

// The root of an Anthropic message lists its content blocks. Each goes back as it started,
// with its deltas applied, because Anthropic refuses thinking that has been changed.

import "github.com/jsondrip/jsondrip/stream"

// startBlock keeps a block as it begins. Its text comes through [textOf].
func startBlock(index int, block value, m *message) *draft {
	kept := m.openBlock(index).copyMembers(block)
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

// textOf returns a target that also fills the block at an index, which is of the
// type text or thinking. If no such block has begun, one does.
func textOf(to strand, index int, m *message) strand {
	if m == nil {
		return to
	}
	key, kind := "text", answerDraft
	if to.kind == stream.ReasoningPart {
		key, kind = "thinking", stringDraft
	}
	block := m.block(index)
	if block == nil || block.get(key) == nil {
		block = m.root.last()
	}
	if block == nil || block.get(key) == nil {
		block = m.root.add()
		block.member("type").setString(key)
	}
	to.kept = block.member(key).become(kind)
	return to
}

// keepDelta keeps a delta that is neither text nor arguments.
func keepDelta(index int, delta value, m *message) {
	block := m.block(index)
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

func (*anthropic) addAnswer(m *message) *draft { return addTextPart(m.root, "text") }

func (*anthropic) messages(m *message) []*draft {
	lastFallback := 0 // Another model took over there from the one that wrote the blocks before it.
	for i, block := range m.root.children {
		if block.hasType("fallback") {
			lastFallback = i
		}
	}
	isThinking := func(block *draft) bool { return block.hasType("thinking", "redacted_thinking") }
	replaced := map[*draft]bool{}
	for _, block := range m.root.children[:lastFallback] {
		replaced[block] = isThinking(block) || block.hasType("connector_text", "tool_use")
	}
	return m.withRole("assistant", "content", m.blocksToSend(blockRules{
		refused:      func(block *draft) bool { return replaced[block] || block.hasType("text") && !block.has("text") },
		neverLast:    isThinking,
		isServerCall: func(block *draft) bool { return block.hasType("server_tool_use", "mcp_tool_use") },
		callID:       []string{"id"},
		resultOf:     []string{"tool_use_id"},
		abandoned:    lastFallback,
	}))
}
