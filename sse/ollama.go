package sse

import (
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/stream"
)

// ollama reads Ollama's own /api/chat and /api/generate.
type ollama struct{}

func isOllama(payload value) bool {
	done := payload.get("done")
	hasDone := done.isTrue() || done.kind() == lexer.False
	message := payload.get("message")
	if payload.get("model").isString() {
		return hasDone || payload.get("created_at").isString() && (message.isObject() || payload.get("response").isString())
	}
	return hasDone && (message.isObject() || payload.get("response").isString())
}

func (o ollama) decode(payload value, _ event, out *output) {
	message := payload.get("message")
	thought, text := payload.get("thinking"), payload.get("response")
	if message.isObject() {
		thought, text = message.get("thinking"), message.get("content")
	}
	toThought, toText := reasoning, answer
	if m := out.message; m != nil {
		toText.kept, toThought.kept = o.addAnswer(m), m.root.member("thinking")
		m.root.merge(message, "role", "content", "thinking", "tool_calls")
	}
	out.add(toThought, thought)
	out.add(toText, text)
	for entry := range out.list(message.get("tool_calls")).each {
		o.call(entry, out)
	}

	if payload.get("done").isTrue() {
		if reason := reasonOf(payload.get("done_reason")); reason != "" {
			out.stop(0, Finish(reason))
		}
		out.count(stream.Usage{Input: payload.get("prompt_eval_count").int(), Output: payload.get("eval_count").int()})
		out.end()
	}
}

func (ollama) call(entry value, out *output) {
	function := entry.get("function")
	call := out.callsOf(0).beginWhole(stream.Call{ID: entry.get("id").text(), Name: function.get("name").text()}, function.get("arguments"))
	if out.message != nil && call.call.Name != "" {
		kept := out.message.root.member("tool_calls").add().copyMembers(entry)
		kept.member("function").copyMembers(function).member("arguments").setArguments(argumentsDraft, call.strand)
	}
}

func (ollama) addAnswer(m *message) *draft {
	if m.root.kind == absentDraft {
		m.root.member("role").setString("assistant")
	}
	return m.root.member("content").become(answerDraft)
}

func (ollama) messages(m *message) []*draft {
	if !m.root.has("content") && !m.root.has("thinking") && !m.root.has("tool_calls") {
		return nil
	}
	return []*draft{m.root}
}
