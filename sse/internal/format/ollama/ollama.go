// Package ollama reads Ollama's own /api/chat and /api/generate. Each line holds only what
// is new, and a call always comes whole.
package ollama

import (
	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/format"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// Format is Ollama's own API.
var Format = &format.Format{
	Name:    "ollama",
	Matches: matches,
	OwnsError: func(root payload.Value) bool {
		return root.Get("type").Text() != "error" && root.Get("error").IsString()
	},
	NewReader: func() format.Reader { return new(reader) },
}

// A reader reads one response.
type reader struct{}

func matches(root payload.Value) bool {
	hasDone, message := root.Get("done").IsBool(), root.Get("message")
	if root.Get("model").IsString() {
		return hasDone || root.Get("created_at").IsString() && (message.IsObject() || root.Get("response").IsString())
	}
	return hasDone && (message.IsObject() || root.Get("response").IsString())
}

// Decode reads one line. /api/chat has its texts in a message, and /api/generate at the top.
func (o reader) Decode(root payload.Value, _ framing.Event, out *emit.Output) {
	if out.Model == "" {
		out.Identify(root.Get("model"), payload.Value{})
	}
	message := root.Get("message")
	thought, text := root.Get("thinking"), root.Get("response")
	if message.IsObject() {
		thought, text = message.Get("thinking"), message.Get("content")
	}
	toThought, toText := emit.Reasoning, emit.Answer
	if m := out.Message; m != nil { // Each text also goes to its member of the message to send back.
		toText.Kept, toThought.Kept = o.AddAnswer(m), m.Root.Member("thinking")
		m.Root.Merge(message, "role", "content", "thinking", "tool_calls")
	}
	out.Add(toThought, thought)
	out.Add(toText, text)
	for entry := range out.List(message.Get("tool_calls")).Each {
		o.call(entry, out)
	}

	if root.Get("done").IsTrue() {
		if reason := emit.ReasonOf(root.Get("done_reason")); reason != "" {
			out.Finish(0, emit.FinishOf(reason))
		}
		out.SetUsage(stream.Usage{
			Input: root.Get("prompt_eval_count").Int(), Output: root.Get("eval_count").Int(), Cached: root.Get("prompt_eval_cached_count").Int(),
		})
		out.End()
	}
}

// call reads one entry of tool_calls.
func (reader) call(entry payload.Value, out *emit.Output) {
	function := entry.Get("function")
	call := out.CallsOf(0).BeginWhole(stream.Call{ID: entry.Get("id").Text(), Name: function.Get("name").Text()}, function.Get("arguments"))
	if out.Message != nil && call.Head.Name != "" {
		kept := out.Message.Root.Member("tool_calls").Add().CopyMembers(entry)
		kept.Member("function").CopyMembers(function).Member("arguments").SetArguments(emit.Arguments, call)
	}
}

// AddAnswer returns the content. The root of an Ollama message is the message itself.
func (reader) AddAnswer(m *emit.Message) *emit.Draft {
	if m.Root.Kind == emit.Absent {
		m.Root.Member("role").SetString("assistant")
	}
	return m.Root.Member("content").Become(emit.AnswerText)
}

func (reader) AddCall(m *emit.Message, call *emit.Call) {
	entry := m.Root.Member("tool_calls").Add()
	entry.Member("id").SetString(call.Head.ID)
	entry.Member("function").Member("name").SetString(call.Head.Name)
	entry.Member("function").Member("arguments").SetArguments(emit.Arguments, call)
}

func (reader) Messages(m *emit.Message) []*emit.Draft {
	if !m.Root.Has("content") && !m.Root.Has("thinking") && !m.Root.Has("tool_calls") {
		return nil
	}
	return []*emit.Draft{m.Root}
}

func (reader) Results(m *emit.Message, results []emit.Result) ([]*emit.Draft, error) {
	return m.EachResult(results, func(message *emit.Draft, r emit.Result) {
		message.Member("role").SetString("tool")
		if r.Call.ID != "" {
			message.Member("tool_call_id").SetString(r.Call.ID)
		}
		message.Member("tool_name").SetString(r.Call.Name)
		message.Member("content").SetString(r.Text)
	}), nil
}
