package sse

import (
	"cmp"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// anthropicFormat is Anthropic's Messages API.
var anthropicFormat = &wireFormat{
	name:    "anthropic",
	matches: isAnthropic,
	ownsError: func(root value) bool {
		return root.get("type").text() == "error" && root.get("error").isObject() && !root.get("sequence_number").given()
	},
	newReader: func() decoder { return new(anthropic) },
}

// A anthropic reads one response.
type anthropic struct {
	blockHasText  bool // the open block has added to the answer
	textTakenBack bool // such a block then proved to be no part of the content

	// Each count is a running total, and an event may repeat only some of them.
	input, cacheWritten, cacheRead, output, thinking int
}

func isAnthropic(root value) bool {
	switch root.get("type").text() {
	case "message_start", "message_delta", "message_stop", "content_block_start", "content_block_delta", "content_block_stop":
		return true
	case "message":
		return root.get("content").isArray() && (root.get("model").isString() || root.get("stop_reason").exists())
	}
	return false
}

func (a *anthropic) decode(root value, e event, out *output) {
	switch cmp.Or(root.get("type").text(), e.Type) {
	case "content_block_delta":
		a.delta(root, out)
	case "content_block_start":
		a.block(indexOf(root), root.get("content_block"), out)
	case "content_block_stop":
		a.stopBlock(indexOf(root), root.get("incomplete").isTrue(), out)
	case "message_start":
		a.message(root.get("message"), out)
	case "message_delta":
		a.finish(root.get("delta"), root.get("usage"), out)
	case "message_stop":
		out.end()
	case "message":
		if root.get("content").given() {
			a.message(root, out)
			out.end()
		}
	}
}

func (a *anthropic) message(message value, out *output) {
	index := 0
	for block := range out.list(message.get("content")).each {
		a.block(index, block, out)
		index++
	}
	a.finish(message, message.get("usage"), out)
}

func (a *anthropic) block(index int, block value, out *output) {
	a.blockHasText = block.get("type").text() == "text" && block.get("text").filled()
	var kept *draft
	if out.message != nil {
		kept = startBlock(index, block, out.message)
	}
	switch kind := block.get("type").text(); {
	case kind == "text":
		out.add(textOf(answer, index, out.message), block.get("text"))
	case kind == "thinking":
		out.add(textOf(reasoning, index, out.message), block.get("thinking"))
	case kind == "fallback": // Another model takes over, and makes its own calls.
		out.callsOf(0).retractAll()
	case strings.HasSuffix(kind, "tool_use"):
		head := stream.Call{Index: index, ID: block.get("id").text(), Name: block.get("name").text(), Server: kind != "tool_use"}
		if earlier := out.callsOf(0).at(index); earlier != nil && earlier.isOpen() {
			markAmbiguous(earlier) // Its block never stopped, so the response may have begun again.
		}
		call := out.callsOf(0).beginBlock(head, block.get("input"))
		if kept != nil {
			kept.member("input").setArguments(argumentsDraft, call)
		}
	}
}

func (a *anthropic) delta(root value, out *output) {
	index, delta := indexOf(root), root.get("delta")
	switch kind := delta.get("type").text(); {
	case kind == "text_delta":
		if call := out.callsOf(0).at(index); call != nil && !call.hasBegun() && opensObject(delta.get("text")) {
			markAmbiguous(call) // These may be its arguments, sent as text.
		}
		text := delta.get("text")
		a.blockHasText = a.blockHasText || text.filled()
		out.add(textOf(answer, index, out.message), text)
	case kind == "thinking_delta":
		out.add(textOf(reasoning, index, out.message), delta.get("thinking"))
	case delta.get("partial_json").given():
		out.callsOf(0).add(fragment{Call: stream.Call{Index: index}, arguments: delta.get("partial_json")})
	default:
		keepDelta(index, delta, out.message)
	}
}

// stopBlock ends a block. One that is marked incomplete is no part of the content.
func (a *anthropic) stopBlock(index int, incomplete bool, out *output) {
	out.callsOf(0).settle(index)
	if !incomplete {
		return
	}
	out.message.dropBlock(index)
	a.textTakenBack = a.textTakenBack || a.blockHasText
	if call := out.callsOf(0).at(index); call != nil {
		call.retract()
	}
}

func (a *anthropic) finish(state, usage value, out *output) {
	if reason := reasonOf(state.get("stop_reason")); reason != "" {
		details := state.get("stop_details")
		finish := explained(reason, details.get("explanation").or(details.get("category")))
		if a.textTakenBack && finish.Class == stream.FinishComplete {
			// The text has been handed on, so the answer as it was read is not the model's.
			finish.Class, finish.Message = stream.FinishFailed, "the provider took back a block of text that it had sent"
		}
		out.stop(0, finish)
	}
	update := func(total *int, count value) { *total = cmp.Or(count.int(), *total) }
	update(&a.input, usage.get("input_tokens"))
	update(&a.cacheWritten, usage.get("cache_creation_input_tokens"))
	update(&a.cacheRead, usage.get("cache_read_input_tokens"))
	update(&a.output, usage.get("output_tokens"))
	update(&a.thinking, usage.get("output_tokens_details").get("thinking_tokens"))
	out.count(stream.Usage{Input: a.input + a.cacheWritten + a.cacheRead, Output: a.output, Reasoning: a.thinking})
}
