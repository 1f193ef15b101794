package sse

// The root of an Interactions message lists its steps. Each goes back as an element of
// the next request's input.

import (
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// keepStart keeps a step as it begins.
func keepStart(index int, body value, m *message) {
	if m != nil {
		m.openBlock(index).member("type").setCopy(body.get("type"))
		keepMembers(m.block(index), body, "content", "summary")
	}
}

// keepMembers keeps the members that a delta gives its step, except those named. The step may be nil.
func keepMembers(step *draft, delta value, except ...string) {
	if step == nil {
		return
	}
	for member := range delta.members {
		if key := member.key(); key != "type" && member.text() != "" && !slices.Contains(except, key) {
			step.member(key).setCopy(member)
		}
	}
}

// keepStepContent keeps a piece of the answer or of a summary, and returns where its text goes.
func keepStepContent(index int, kind stream.PartKind, content value, m *message) *draft {
	if m == nil || !content.isObject() {
		return nil
	}
	stepType, key, textKind := "model_output", "content", answerDraft
	if kind == stream.ReasoningPart {
		stepType, key, textKind = "thought", "summary", stringDraft
	}
	step := m.block(index)
	if step == nil { // The stream was resumed after this step's start.
		step = m.openBlock(index)
		step.member("type").setString(stepType)
	}
	list := step.member(key)
	if !content.get("text").given() {
		list.add().setCopy(content)
		return nil
	}
	if last := list.last(); last == nil || last.get("text") == nil {
		list.add().member("type").setString("text")
	}
	text := list.last().member("text").become(textKind)
	keepAnnotations(step, content.get("annotations"))
	return text
}

// keepAnnotations adds citations to the step's last text.
func keepAnnotations(step *draft, annotations value) {
	if step == nil || !step.has("content") {
		return
	}
	if last := step.member("content").last(); last != nil && last.get("text") != nil {
		for annotation := range annotations.each {
			last.member("annotations").add().setCopy(annotation)
		}
	}
}

func (*interactions) addAnswer(m *message) *draft {
	output := m.root.add()
	output.member("type").setString("model_output")
	return addTextPart(output.member("content"), "text")
}

func (*interactions) messages(m *message) []*draft {
	hasContent := func(content *draft) bool { return content.kind == copiedDraft || content.has("text") }
	return m.blocksToSend(blockRules{
		refused: func(step *draft) bool {
			return step.hasType("model_output") && !slices.ContainsFunc(step.member("content").children, hasContent)
		},
		neverLast: func(step *draft) bool { return m.wasCut() && step.hasType("thought") && !step.has("signature") },
		isServerCall: func(step *draft) bool {
			return strings.HasSuffix(step.textAt("type"), "_call") && !step.hasType("function_call")
		},
		callID:   []string{"id"},
		resultOf: []string{"call_id"},
	})
}
