package gemini

// The root of a Gemini message lists its parts. A signature must go back on the part
// that it came on, so only parts that hold nothing but text are joined.

import (
	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// keepText returns the target for the text of a part, having kept the rest of it.
func (g *reader) keepText(to emit.Target, part payload.Value, m *emit.Message) emit.Target {
	if m == nil || to.Choice != 0 {
		return to
	}
	isPlain := true
	for member := range part.Members {
		isPlain = isPlain && (member.Key() == "text" || member.Key() == "thought")
	}
	if isPlain && (!part.Get("text").Filled() || g.plain.Kept != nil && g.plain.Kind == to.Kind) {
		to.Kept = g.plain.Kept
		return to
	}

	kept := m.Root.Add().CopyMembers(part)
	switch {
	case !part.Get("text").Given():
	case to == emit.Answer:
		to.Kept = kept.Member("text").Become(emit.AnswerText)
	default:
		to.Kept = kept.Member("text").Become(emit.String)
	}
	g.plain = emit.Target{}
	if isPlain {
		g.plain = to
	}
	return to
}

// keepCall keeps the part that begins a call.
func (g *reader) keepCall(to *emit.Call, part payload.Value, m *emit.Message) {
	g.plain, g.lastCall = emit.Target{}, nil
	if to.Head.Name == "" {
		return
	}
	g.lastCall = m.Root.Add().CopyMembers(part)
	call := g.lastCall.Member("functionCall").CopyMembers(part.Get("functionCall"), "partialArgs", "willContinue")
	call.Member("args").SetArguments(emit.Arguments, to)
}

func (*reader) AddAnswer(m *emit.Message) *emit.Draft {
	return m.Root.Add().Member("text").Become(emit.AnswerText)
}

func (*reader) AddCall(m *emit.Message, call *emit.Call) {
	function := m.Root.Add().Member("functionCall")
	function.Member("id").SetString(call.Head.ID)
	function.Member("name").SetString(call.Head.Name)
	function.Member("args").SetArguments(emit.Arguments, call)
}

func (*reader) Messages(m *emit.Message) []*emit.Draft {
	parts := m.Root.Without(func(part *emit.Draft) bool {
		return len(part.Children) == 1 && part.Get("text") != nil && !part.Has("text")
	})
	return m.WithRole("model", "parts", parts)
}

// Results returns one content, which Gemini wants to have as many parts as there were calls.
func (*reader) Results(m *emit.Message, results []emit.Result) ([]*emit.Draft, error) {
	return m.WithRole("user", "parts", m.EachResult(results, func(part *emit.Draft, r emit.Result) {
		response, key := part.Member("functionResponse"), "output"
		if r.Call.ID != "" {
			response.Member("id").SetString(r.Call.ID)
		}
		if r.Failed {
			key = "error"
		}
		response.Member("name").SetString(r.Call.Name)
		response.Member("response").Member(key).SetString(r.Text)
	})), nil
}
