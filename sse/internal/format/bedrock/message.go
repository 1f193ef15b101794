package bedrock

// The root of a Converse message lists its content blocks. Each is an object with one
// member, whose key is its type. Nova gives every piece of text a new index, so text
// joins the last block whatever its index. The keep functions do nothing if m is nil.

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"regexp"
	"strings"

	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// lastBlock returns what the last block holds, or nil if it is of another type.
func lastBlock(m *emit.Message, kind string) *emit.Draft {
	if last := m.Root.Last(); last != nil {
		return last.Get(kind)
	}
	return nil
}

// keepText returns the target for a piece of the answer.
func keepText(m *emit.Message) emit.Target {
	to := emit.Answer
	if m == nil {
		return to
	}
	to.Kept = lastBlock(m, "text")
	if to.Kept == nil {
		to.Kept = m.Root.Add().Member("text").Become(emit.AnswerText)
	}
	return to
}

// keepReasoning returns the target for a piece of reasoning, having kept the rest of it.
// A signature ends its block.
func keepReasoning(index int, piece payload.Value, m *emit.Message) emit.Target {
	to := emit.Reasoning
	if m == nil {
		return to
	}
	if redacted := piece.Get("redactedContent"); redacted.Filled() {
		keepRedacted(index, redacted.Text(), m)
		return to
	}
	thought := lastThought(m)
	if thought == nil || thought.Has("signature") && piece.Get("text").Filled() {
		thought = m.Root.Add().Member("reasoningContent").Member("reasoningText")
	}
	to.Kept = thought.Member("text").Become(emit.String)
	if signature := piece.Get("signature"); signature.Filled() {
		thought.Member("signature").Write(signature.Text())
	}
	return to
}

// keepRedacted keeps a piece of encrypted reasoning. The pieces of one index are one block.
func keepRedacted(index int, piece string, m *emit.Message) {
	block := m.Block(index)
	if block == nil || block != m.Root.Last() {
		block = m.OpenBlock(index)
	}
	appendBase64(block.Member("reasoningContent").Member("redactedContent"), piece)
}

// appendBase64 appends the bytes of one base64 text to another. Padding may stand only at
// the end, so the last group of four characters is encoded again with the new bytes.
func appendBase64(to *emit.Draft, piece string) {
	lastGroup := max(len(to.Text)-4, 0)
	tail, tailErr := base64.StdEncoding.DecodeString(string(to.Text[lastGroup:]))
	joined, pieceErr := base64.StdEncoding.AppendDecode(tail, []byte(piece))
	if tailErr == nil && pieceErr == nil {
		to.Text, piece = to.Text[:lastGroup], base64.StdEncoding.EncodeToString(joined)
	}
	to.Write(piece)
}

// lastThought returns the text and signature of the last block, or nil if it has none.
func lastThought(m *emit.Message) *emit.Draft {
	if block := lastBlock(m, "reasoningContent"); block != nil {
		return block.Get("reasoningText")
	}
	return nil
}

// notInToolName matches what Bedrock refuses in a tool's name, even if its own model wrote it.
var notInToolName = regexp.MustCompile(`[^a-zA-Z0-9_-]+`)

// keepToolUse keeps the block that begins a call.
func keepToolUse(use payload.Value, call *emit.Call, m *emit.Message) {
	if m == nil {
		return
	}
	kept := m.Root.Add().Member("toolUse").CopyMembers(use)
	kept.Member("name").SetString(cmp.Or(notInToolName.ReplaceAllString(call.Head.Name, ""), "_"))
	kept.Member("input").SetArguments(emit.Arguments, call)
}

// keepToolResult keeps the start of what a tool that the provider ran has returned.
func keepToolResult(result payload.Value, m *emit.Message) {
	if m != nil && result.IsObject() {
		m.Root.Add().Member("toolResult").CopyMembers(result, "content").Member("content").Become(emit.List)
		keepResultContent(result.Get("content"), m)
	}
}

// keepResultContent adds to the result in the last block, if that is one.
func keepResultContent(pieces payload.Value, m *emit.Message) {
	if m == nil || lastBlock(m, "toolResult") == nil {
		return
	}
	for piece := range pieces.Each {
		lastBlock(m, "toolResult").Member("content").Add().SetCopy(piece)
	}
}

func (b *reader) AddAnswer(m *emit.Message) *emit.Draft {
	if b.model != nil {
		return b.model.AddAnswer(m)
	}
	return keepText(m).Kept
}

func (b *reader) AddCall(m *emit.Message, call *emit.Call) {
	if b.model != nil {
		b.model.AddCall(m, call)
		return
	}
	keepToolUse(payload.Value{}, call, m)
	lastBlock(m, "toolUse").Member("toolUseId").SetString(call.Head.ID)
}

func (b *reader) Messages(m *emit.Message) []*emit.Draft {
	if b.model != nil {
		return b.model.Messages(m)
	}
	return m.WithRole("assistant", "content", m.BlocksToSend(emit.BlockRules{
		Refused:      isRefused,
		NeverLast:    func(block *emit.Draft) bool { return block.Get("reasoningContent") != nil }, // Claude refuses reasoning there.
		IsServerCall: func(block *emit.Draft) bool { return block.TextAt("toolUse", "type") == "server_tool_use" },
		CallID:       []string{"toolUse", "toolUseId"},
		ResultOf:     []string{"toolResult", "toolUseId"},
	}))
}

// isRefused reports whether a block is blank text, which Bedrock refuses, or reasoning that has
// no signature. DeepSeek refuses such reasoning, and gpt-oss repeats it in its answer.
func isRefused(block *emit.Draft) bool {
	if text := block.Get("text"); text != nil {
		return len(bytes.TrimSpace(text.Text)) == 0
	}
	thought := block.Get("reasoningContent")
	return thought != nil && !thought.Has("redactedContent") && thought.TextAt("reasoningText", "signature") == ""
}

// Results returns one message. No result has a status, which only some of Bedrock's models take.
func (b *reader) Results(m *emit.Message, results []emit.Result) ([]*emit.Draft, error) {
	if b.model != nil {
		return b.model.Results(m, results)
	}
	return m.WithRole("user", "content", m.EachResult(results, func(block *emit.Draft, r emit.Result) {
		if strings.TrimSpace(r.Text) == "" {
			r.Text = "(no output)" // Bedrock refuses blank text.
		}
		result := block.Member("toolResult")
		result.Member("toolUseId").SetString(r.Call.ID)
		result.Member("content").Add().Member("text").SetString(r.Text)
	})), nil
}
