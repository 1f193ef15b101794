package sse

// The root of a Gemini message lists its parts. A signature must go back on the part
// that it came on, so only parts that hold nothing but text are joined.

// keepText returns the target for the text of a part, having kept the rest of it.
func (g *gemini) keepText(to strand, part value, m *message) strand {
	if m == nil || to.choice != 0 {
		return to
	}
	isPlain := true
	for member := range part.members {
		isPlain = isPlain && (member.key() == "text" || member.key() == "thought")
	}
	if isPlain && (!part.get("text").filled() || g.plain.kept != nil && g.plain.kind == to.kind) {
		to.kept = g.plain.kept
		return to
	}

	kept := m.root.add().copyMembers(part)
	switch {
	case !part.get("text").given():
	case to == answer:
		to.kept = kept.member("text").become(answerDraft)
	default:
		to.kept = kept.member("text").become(stringDraft)
	}
	g.plain = strand{}
	if isPlain {
		g.plain = to
	}
	return to
}

// keepCall keeps the part that begins a call.
func (g *gemini) keepCall(to *joinedCall, part value, m *message) {
	g.plain, g.lastCall = strand{}, nil
	if to.call.Name == "" {
		return
	}
	g.lastCall = m.root.add().copyMembers(part)
	call := g.lastCall.member("functionCall").copyMembers(part.get("functionCall"), "partialArgs", "willContinue")
	call.member("args").setArguments(argumentsDraft, to)
}

func (*gemini) addAnswer(m *message) *draft { return m.root.add().member("text").become(answerDraft) }

func (*gemini) messages(m *message) []*draft {
	parts := m.root.without(func(part *draft) bool {
		return len(part.children) == 1 && part.get("text") != nil && !part.has("text")
	})
	return m.withRole("model", "parts", parts)
}
