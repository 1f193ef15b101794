// Package anthropic reads Anthropic's Messages API. A response is a list of blocks, each of
// which starts, has deltas and stops. One that is not streamed has only the starts.
package anthropic

import (
	"cmp"
	"strings"

	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/format"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// Format is Anthropic's Messages API.
var Format = &format.Format{
	Name:    "anthropic",
	Matches: matches,
	OwnsError: func(root payload.Value) bool {
		return root.Get("type").Text() == "error" && root.Get("error").IsObject() && !root.Get("sequence_number").Given()
	},
	NewReader: func() format.Reader { return new(reader) },
}

// A reader reads one response.
type reader struct {
	blockHasText  bool // the open block has added to the answer
	textTakenBack bool // such a block then proved to be no part of the content

	// Each count is a running total, and an event may repeat only some of them.
	input, cacheWritten, cacheRead, output, thinking int
}

func matches(root payload.Value) bool {
	switch root.Get("type").Text() {
	case "message_start", "message_delta", "message_stop", "content_block_start", "content_block_delta", "content_block_stop":
		return true
	case "message":
		return root.Get("content").IsArray() && (root.Get("model").IsString() || root.Get("stop_reason").Exists())
	}
	return false
}

func (a *reader) Decode(root payload.Value, e framing.Event, out *emit.Output) {
	switch cmp.Or(root.Get("type").Text(), e.Type) {
	case "content_block_delta":
		a.delta(root, out)
	case "content_block_start":
		a.block(emit.IndexOf(root), root.Get("content_block"), out)
	case "content_block_stop":
		a.stopBlock(emit.IndexOf(root), root.Get("incomplete").IsTrue(), out)
	case "message_start":
		a.message(root.Get("message"), out)
	case "message_delta":
		a.finish(root.Get("delta"), root.Get("usage"), out)
	case "message_stop":
		out.End()
	case "message":
		if root.Get("content").Given() {
			a.message(root, out)
			out.End()
		}
	}
}

// message reads the message that starts a stream, or a whole response.
func (a *reader) message(message payload.Value, out *emit.Output) {
	out.Identify(message.Get("model"), message.Get("id"))
	index := 0
	for block := range out.List(message.Get("content")).Each {
		a.block(index, block, out)
		index++
	}
	a.finish(message, message.Get("usage"), out)
}

// block reads the start of a block, which may hold all of its content.
func (a *reader) block(index int, block payload.Value, out *emit.Output) {
	a.blockHasText = block.Get("type").Text() == "text" && block.Get("text").Filled()
	var kept *emit.Draft
	if out.Message != nil {
		kept = startBlock(index, block, out.Message)
	}
	switch kind := block.Get("type").Text(); {
	case kind == "text":
		out.Add(textOf(emit.Answer, index, out.Message), block.Get("text"))
	case kind == "thinking":
		out.Add(textOf(emit.Reasoning, index, out.Message), block.Get("thinking"))
	case kind == "fallback": // Another model takes over, and makes its own calls.
		out.CallsOf(0).RetractAll()
	case strings.HasSuffix(kind, "tool_use"):
		head := stream.Call{Index: index, ID: block.Get("id").Text(), Name: block.Get("name").Text(), Server: kind != "tool_use"}
		if earlier := out.CallsOf(0).At(index); earlier != nil && earlier.IsOpen() {
			emit.MarkAmbiguous(earlier) // Its block never stopped, so the response may have begun again.
		}
		call := out.CallsOf(0).BeginBlock(head, block.Get("input"))
		if kept != nil {
			kept.Member("input").SetArguments(emit.Arguments, call)
		}
	}
}

func (a *reader) delta(root payload.Value, out *emit.Output) {
	index, delta := emit.IndexOf(root), root.Get("delta")
	switch kind := delta.Get("type").Text(); {
	case kind == "text_delta":
		text := delta.Get("text")
		if call := out.CallsOf(0).At(index); call != nil && !call.HasBegun() && emit.OpensObject(text) {
			emit.MarkAmbiguous(call) // The text may be the call's arguments, sent as the wrong type.
		}
		a.blockHasText = a.blockHasText || text.Filled()
		out.Add(textOf(emit.Answer, index, out.Message), text)
	case kind == "thinking_delta":
		out.Add(textOf(emit.Reasoning, index, out.Message), delta.Get("thinking"))
	case delta.Get("partial_json").Given():
		out.CallsOf(0).Add(emit.Fragment{Call: stream.Call{Index: index}, Arguments: delta.Get("partial_json")})
	default:
		keepDelta(index, delta, out.Message)
	}
}

// stopBlock ends a block. One that is marked incomplete is no part of the content.
func (a *reader) stopBlock(index int, incomplete bool, out *emit.Output) {
	out.CallsOf(0).Settle(index)
	if !incomplete {
		return
	}
	out.Message.DropBlock(index)
	a.textTakenBack = a.textTakenBack || a.blockHasText
	if call := out.CallsOf(0).At(index); call != nil {
		call.Retract()
	}
}

// finish reads the stop reason and the usage, either of which may be missing.
func (a *reader) finish(state, usage payload.Value, out *emit.Output) {
	if reason := emit.ReasonOf(state.Get("stop_reason")); reason != "" {
		details := state.Get("stop_details")
		finish := emit.ExplainedFinish(reason, details.Get("explanation").Or(details.Get("category")))
		if a.textTakenBack && finish.Class == stream.FinishComplete {
			// The text has been handed on, so the answer as it was read is not the model's.
			finish.Class, finish.Message = stream.FinishFailed, "the provider took back a block of text that it had sent"
		}
		out.Finish(0, finish)
	}
	update := func(total *int, count payload.Value) { *total = cmp.Or(count.Int(), *total) }
	update(&a.input, usage.Get("input_tokens"))
	update(&a.cacheWritten, usage.Get("cache_creation_input_tokens"))
	update(&a.cacheRead, usage.Get("cache_read_input_tokens"))
	update(&a.output, usage.Get("output_tokens"))
	update(&a.thinking, usage.Get("output_tokens_details").Get("thinking_tokens"))
	out.SetUsage(stream.Usage{Input: a.input + a.cacheWritten + a.cacheRead, Output: a.output, Reasoning: a.thinking, Cached: a.cacheRead})
}
