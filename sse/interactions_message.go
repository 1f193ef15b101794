package sse

import (
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// The root of an Interactions message lists its steps. Each goes back as an element of
// the next request's input.

func (s *interactionStep) keepStart(body value, m *message) {
	if m != nil {
		s.kept = m.root.add()
		s.kept.member("type").setCopy(body.get("type"))
		s.keepDelta(body, "content", "summary")
	}
}

// keepDelta takes the members that a delta gives its step, but for those named.
func (s *interactionStep) keepDelta(delta value, except ...string) {
	if s.kept == nil {
		return
	}
	for member := range delta.members {
		if key := member.key(); key != "type" && member.text() != "" && !slices.Contains(except, key) {
			s.kept.member(key).setCopy(member)
		}
	}
}

// keepContent takes a piece of the answer or of a summary, and returns where its text goes.
func (s *interactionStep) keepContent(kind stream.PartKind, content value, m *message) *draft {
	if m == nil || !content.isObject() {
		return nil
	}
	stepType, key, textKind := "model_output", "content", answerDraft
	if kind == stream.ReasoningPart {
		stepType, key, textKind = "thought", "summary", stringDraft
	}
	if s.kept == nil {
		s.kept = m.root.add()
		s.kept.member("type").setString(stepType)
	}
	list := s.kept.member(key)
	if !content.get("text").given() {
		list.add().setCopy(content)
		return nil
	}
	if last := list.last(); last == nil || last.byKey["text"] == nil {
		list.add().member("type").setString("text")
	}
	text := list.last().member("text").become(textKind)
	s.keepAnnotations(content.get("annotations"))
	return text
}

// keepAnnotations adds citations to the step's last text.
func (s *interactionStep) keepAnnotations(annotations value) {
	if s.kept == nil || !s.kept.has("content") {
		return
	}
	if last := s.kept.member("content").last(); last != nil && last.byKey["text"] != nil {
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

var interactionsServerCalls = serverCalls{
	isCall: func(step *draft) bool {
		return strings.HasSuffix(step.textAt("type"), "_call") && !step.hasType("function_call")
	},
	id:       []string{"id"},
	resultOf: []string{"call_id"},
}

func (*interactions) messages(m *message) []*draft {
	unanswered := interactionsServerCalls.unanswered(m.root)
	return m.root.without(func(step *draft) bool {
		switch {
		case step.hasType("model_output"):
			return !slices.ContainsFunc(step.member("content").children, func(c *draft) bool { return c.kind == copiedDraft || c.has("text") })
		case step.hasType("thought"):
			return m.wasCut() && step == m.root.last() && !step.has("signature")
		}
		return unanswered[step] && m.wasCut()
	})
}
