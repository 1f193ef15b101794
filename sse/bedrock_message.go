package sse

// The root of a Converse message lists its content blocks. Each is an object with one
// member, whose key is its type. Nova gives every piece of text a new index, so text
// joins the last block whatever its index. The keep functions do nothing if m is nil.

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"regexp"
)

// lastBlock returns what the last block holds, or nil if it is of another type.
func lastBlock(m *message, kind string) *draft {
	if last := m.root.last(); last != nil {
		return last.get(kind)
	}
	return nil
}

// keepBlockText returns the target for a piece of the answer.
func keepBlockText(m *message) strand {
	to := answer
	if m == nil {
		return to
	}
	to.kept = lastBlock(m, "text")
	if to.kept == nil {
		to.kept = m.root.add().member("text").become(answerDraft)
	}
	return to
}

// keepReasoning returns the target for a piece of reasoning, having kept the rest of it.
// A signature ends its block.
func keepReasoning(index int, piece value, m *message) strand {
	to := reasoning
	if m == nil {
		return to
	}
	if redacted := piece.get("redactedContent"); redacted.filled() {
		keepRedacted(index, redacted.text(), m)
		return to
	}
	thought := lastThought(m)
	if thought == nil || thought.has("signature") && piece.get("text").filled() {
		thought = m.root.add().member("reasoningContent").member("reasoningText")
	}
	to.kept = thought.member("text").become(stringDraft)
	if signature := piece.get("signature"); signature.filled() {
		thought.member("signature").write(signature.text())
	}
	return to
}

// keepRedacted keeps a piece of encrypted reasoning. The pieces of one index are one block.
func keepRedacted(index int, piece string, m *message) {
	block := m.block(index)
	if block == nil || block != m.root.last() {
		block = m.openBlock(index)
	}
	appendBase64(block.member("reasoningContent").member("redactedContent"), piece)
}

// appendBase64 appends the bytes of one base64 text to another. Padding may stand only at
// the end, so the last group of four characters is encoded again with the new bytes.
func appendBase64(to *draft, piece string) {
	lastGroup := max(len(to.text)-4, 0)
	tail, tailErr := base64.StdEncoding.DecodeString(string(to.text[lastGroup:]))
	joined, pieceErr := base64.StdEncoding.AppendDecode(tail, []byte(piece))
	if tailErr == nil && pieceErr == nil {
		to.text, piece = to.text[:lastGroup], base64.StdEncoding.EncodeToString(joined)
	}
	to.write(piece)
}

// lastThought returns the text and signature of the last block, or nil if it has none.
func lastThought(m *message) *draft {
	if block := lastBlock(m, "reasoningContent"); block != nil {
		return block.get("reasoningText")
	}
	return nil
}

// notInToolName matches what Bedrock refuses in a tool's name, even if its own model wrote it.
var notInToolName = regexp.MustCompile(`[^a-zA-Z0-9_-]+`)

// keepToolUse keeps the block that begins a call.
func keepToolUse(use value, call *joinedCall, m *message) {
	if m == nil {
		return
	}
	kept := m.root.add().member("toolUse").copyMembers(use)
	kept.member("name").setString(cmp.Or(notInToolName.ReplaceAllString(call.call.Name, ""), "_"))
	kept.member("input").setArguments(argumentsDraft, call)
}

// keepToolResult keeps the start of what a tool that the provider ran has returned.
func keepToolResult(result value, m *message) {
	if m != nil && result.isObject() {
		m.root.add().member("toolResult").copyMembers(result, "content").member("content").become(listDraft)
		keepResultContent(result.get("content"), m)
	}
}

// keepResultContent adds to the result in the last block, if that is one.
func keepResultContent(pieces value, m *message) {
	if m == nil || lastBlock(m, "toolResult") == nil {
		return
	}
	for piece := range pieces.each {
		lastBlock(m, "toolResult").member("content").add().setCopy(piece)
	}
}

func (b *bedrock) addAnswer(m *message) *draft {
	if b.model != nil {
		return b.model.addAnswer(m)
	}
	return keepBlockText(m).kept
}

func (b *bedrock) messages(m *message) []*draft {
	if b.model != nil {
		return b.model.messages(m)
	}
	return m.withRole("assistant", "content", m.blocksToSend(blockRules{
		refused:      isRefused,
		neverLast:    func(block *draft) bool { return block.get("reasoningContent") != nil }, // Claude refuses that.
		isServerCall: func(block *draft) bool { return block.textAt("toolUse", "type") == "server_tool_use" },
		callID:       []string{"toolUse", "toolUseId"},
		resultOf:     []string{"toolResult", "toolUseId"},
	}))
}

// isRefused reports whether a block is blank text, which Bedrock refuses, or reasoning that has
// no signature. DeepSeek refuses such reasoning, and gpt-oss repeats it in its answer.
func isRefused(block *draft) bool {
	if text := block.get("text"); text != nil {
		return len(bytes.TrimSpace(text.text)) == 0
	}
	thought := block.get("reasoningContent")
	return thought != nil && !thought.has("redactedContent") && thought.textAt("reasoningText", "signature") == ""
}
