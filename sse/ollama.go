package sse

import "github.com/jsondrip/jsondrip/stream"

// ollamaFormat is Ollama's own API.
var ollamaFormat = &wireFormat{
	name:    "ollama",
	matches: isOllama,
	ownsError: func(root value) bool {
		return root.get("type").text() != "error" && root.get("error").isString()
	},
	newReader: func() decoder { return new(ollama) },
}

// A ollama reads one response.
type ollama struct{}

func isOllama(root value) bool {
	done := root.get("done")
	hasDone := done.isBool()
	message := root.get("message")
	if root.get("model").isString() {
		return hasDone || root.get("created_at").isString() && (message.isObject() || root.get("response").isString())
	}
	return hasDone && (message.isObject() || root.get("response").isString())
}

func (o ollama) decode(root value, _ event, out *output) {
	message := root.get("message")
	thought, text := root.get("thinking"), root.get("response")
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

	if root.get("done").isTrue() {
		if reason := reasonOf(root.get("done_reason")); reason != "" {
			out.stop(0, finishOf(reason))
		}
		out.count(stream.Usage{Input: root.get("prompt_eval_count").int(), Output: root.get("eval_count").int()})
		out.end()
	}
}

func (ollama) call(entry value, out *output) {
	function := entry.get("function")
	call := out.callsOf(0).beginWhole(stream.Call{ID: entry.get("id").text(), Name: function.get("name").text()}, function.get("arguments"))
	if out.message != nil && call.call.Name != "" {
		kept := out.message.root.member("tool_calls").add().copyMembers(entry)
		kept.member("function").copyMembers(function).member("arguments").setArguments(argumentsDraft, call)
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
