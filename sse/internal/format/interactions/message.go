package interactions

// The root of an Interactions message lists its steps. Each goes back as an element of
// the next request's input.

import (
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// keepStart keeps a step as it begins.
func keepStart(index int, body payload.Value, m *emit.Message) {
	if m != nil {
		m.OpenBlock(index).Member("type").SetCopy(body.Get("type"))
		keepMembers(m.Block(index), body, "content", "summary")
	}
}

// keepMembers keeps the members that a delta gives its step, except those named. The step may be nil.
func keepMembers(step *emit.Draft, delta payload.Value, except ...string) {
	if step == nil {
		return
	}
	for member := range delta.Members {
		if key := member.Key(); key != "type" && member.Text() != "" && !slices.Contains(except, key) {
			step.Member(key).SetCopy(member)
		}
	}
}

// keepContent keeps a piece of the answer or of a summary, and returns where its text goes.
func keepContent(index int, kind stream.PartKind, content payload.Value, m *emit.Message) *emit.Draft {
	if m == nil || !content.IsObject() {
		return nil
	}
	stepType, key, textKind := "model_output", "content", emit.AnswerText
	if kind == stream.ReasoningPart {
		stepType, key, textKind = "thought", "summary", emit.String
	}
	step := m.Block(index)
	if step == nil { // The stream was resumed after this step's start.
		step = m.OpenBlock(index)
		step.Member("type").SetString(stepType)
	}
	list := step.Member(key)
	if !content.Get("text").Given() {
		list.Add().SetCopy(content)
		return nil
	}
	if last := list.Last(); last == nil || last.Get("text") == nil {
		list.Add().Member("type").SetString("text")
	}
	text := list.Last().Member("text").Become(textKind)
	keepAnnotations(step, content.Get("annotations"))
	return text
}

// keepAnnotations adds citations to the step's last text.
func keepAnnotations(step *emit.Draft, annotations payload.Value) {
	if step == nil || !step.Has("content") {
		return
	}
	if last := step.Member("content").Last(); last != nil && last.Get("text") != nil {
		for annotation := range annotations.Each {
			last.Member("annotations").Add().SetCopy(annotation)
		}
	}
}

func (*reader) AddAnswer(m *emit.Message) *emit.Draft {
	output := m.Root.Add()
	output.Member("type").SetString("model_output")
	return emit.AddTextPart(output.Member("content"), "text")
}

func (*reader) AddCall(m *emit.Message, call *emit.Call) {
	step := m.Root.Add()
	step.Member("id").SetString(call.Head.ID)
	step.Member("type").SetString("function_call")
	step.Member("name").SetString(call.Head.Name)
	step.Member("arguments").SetArguments(emit.Arguments, call)
}

func (*reader) Messages(m *emit.Message) []*emit.Draft {
	hasContent := func(content *emit.Draft) bool { return content.Kind == emit.Copied || content.Has("text") }
	return m.BlocksToSend(emit.BlockRules{
		Refused: func(step *emit.Draft) bool {
			return step.HasType("model_output") && !slices.ContainsFunc(step.Member("content").Children, hasContent)
		},
		NeverLast: func(step *emit.Draft) bool { return m.WasCut() && step.HasType("thought") && !step.Has("signature") },
		IsServerCall: func(step *emit.Draft) bool {
			return strings.HasSuffix(step.TextAt("type"), "_call") && !step.HasType("function_call")
		},
		CallID:   []string{"id"},
		ResultOf: []string{"call_id"},
	})
}

func (*reader) Results(m *emit.Message, results []emit.Result) ([]*emit.Draft, error) {
	return m.EachResult(results, func(step *emit.Draft, r emit.Result) {
		step.Member("type").SetString("function_result")
		step.Member("call_id").SetString(r.Call.ID)
		step.Member("name").SetString(r.Call.Name)
		step.Member("result").SetString(r.Text)
		if r.Failed {
			step.Member("is_error").SetTrue()
		}
	}), nil
}
