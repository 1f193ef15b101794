package anthropic

// The root of an Anthropic message lists its content blocks. Each goes back as it started,
// with its deltas applied, because Anthropic refuses thinking that has been changed.

import (
	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// startBlock keeps a block as it begins. Its text comes through [textOf].
func startBlock(index int, block payload.Value, m *emit.Message) *emit.Draft {
	kept := m.OpenBlock(index).CopyMembers(block)
	switch block.Get("type").Text() {
	case "text":
		kept.Member("text").Become(emit.AnswerText)
	case "thinking":
		kept.Member("thinking").SetString("")
		kept.Member("signature").SetString(block.Get("signature").Text())
	}
	if citations := block.Get("citations"); citations.IsArray() {
		kept.Member("citations").Become(emit.List)
		for citation := range citations.Each {
			kept.Member("citations").Add().SetCopy(citation)
		}
	}
	return kept
}

// textOf returns a target that also fills the block at an index, which is of the
// type text or thinking. If no such block has begun, one does.
func textOf(to emit.Target, index int, m *emit.Message) emit.Target {
	if m == nil {
		return to
	}
	key, kind := "text", emit.AnswerText
	if to.Kind == stream.ReasoningPart {
		key, kind = "thinking", emit.String
	}
	block := m.Block(index)
	if block == nil || block.Get(key) == nil {
		block = m.Root.Last()
	}
	if block == nil || block.Get(key) == nil {
		block = m.Root.Add()
		block.Member("type").SetString(key)
	}
	to.Kept = block.Member(key).Become(kind)
	return to
}

// keepDelta keeps a delta that is neither text nor arguments.
func keepDelta(index int, delta payload.Value, m *emit.Message) {
	block := m.Block(index)
	switch kind := delta.Get("type").Text(); {
	case block == nil:
	case kind == "signature_delta":
		block.Member("signature").Write(delta.Get("signature").Text())
	case kind == "citations_delta":
		block.Member("citations").Add().SetCopy(delta.Get("citation"))
	default:
		block.CopyMembers(delta, "type")
	}
}

func (*reader) AddAnswer(m *emit.Message) *emit.Draft { return emit.AddTextPart(m.Root, "text") }

func (*reader) AddCall(m *emit.Message, call *emit.Call) {
	block := m.Root.Add()
	block.Member("type").SetString("tool_use")
	block.Member("id").SetString(call.Head.ID)
	block.Member("name").SetString(call.Head.Name)
	block.Member("input").SetArguments(emit.Arguments, call)
}

func (*reader) Messages(m *emit.Message) []*emit.Draft {
	// At a fallback block, another model takes over from the one that wrote the blocks before it.
	lastFallback := 0
	for i, block := range m.Root.Children {
		if block.HasType("fallback") {
			lastFallback = i
		}
	}
	isThinking := func(block *emit.Draft) bool { return block.HasType("thinking", "redacted_thinking") }
	replaced := map[*emit.Draft]bool{}
	for _, block := range m.Root.Children[:lastFallback] {
		replaced[block] = isThinking(block) || block.HasType("connector_text", "tool_use")
	}
	return m.WithRole("assistant", "content", m.BlocksToSend(emit.BlockRules{
		Refused:      func(block *emit.Draft) bool { return replaced[block] || block.HasType("text") && !block.Has("text") },
		NeverLast:    isThinking,
		IsServerCall: func(block *emit.Draft) bool { return block.HasType("server_tool_use", "mcp_tool_use") },
		CallID:       []string{"id"},
		ResultOf:     []string{"tool_use_id"},
		Abandoned:    lastFallback,
	}))
}

// Results returns one message, since Anthropic wants all results in the one after their calls.
func (*reader) Results(m *emit.Message, results []emit.Result) ([]*emit.Draft, error) {
	return m.WithRole("user", "content", m.EachResult(results, func(block *emit.Draft, r emit.Result) {
		block.Member("type").SetString("tool_result")
		block.Member("tool_use_id").SetString(r.Call.ID)
		block.Member("content").SetString(r.Text)
		if r.Failed {
			block.Member("is_error").SetTrue()
		}
	})), nil
}
