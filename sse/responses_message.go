package sse

// The root of a Responses message lists the output items. Each is kept when it is
// added, and replaced when it is done.

// keepItem keeps the latest form of an item.
func keepItem(it *item, body value, done bool, m *message) {
	if m == nil || !body.isObject() {
		return
	}
	if it.kept == nil {
		it.kept = m.root.add()
	}
	kind := body.get("type").text()
	if !done && kind != "message" && (it.call == nil || it.call.call.Server) {
		return // OpenAI refuses half of such an item, such as a part of encrypted_content.
	}

	streamed := it.kept.get("content")
	it.kept.become(absentDraft).copyMembers(body)
	it.kept.call = it.call
	if !done {
		it.kept.member("status").setString("incomplete")
	}
	switch content := body.get("content"); {
	case kind == "message" && done && content.filled():
		keepContent(it, content)
	case kind == "message" && streamed != nil:
		*it.kept.member("content") = *streamed
	case kind == "message":
		it.kept.member("content").become(listDraft)
	case kind == "function_call":
		it.kept.member("arguments").setArguments(quotedArgumentsDraft, it.call)
	case kind == "custom_tool_call":
		it.kept.member("input").setArguments(quotedArgumentsDraft, it.call)
	}
}

// keepContent keeps the parts of a finished message.
func keepContent(it *item, content value) {
	for part := range content.each {
		kept := it.kept.member("content").add().copyMembers(part)
		if text := part.get("text"); text.isString() && !it.prose {
			kept.member("text").become(answerDraft).write(text.text())
		}
	}
}

// keptText returns where the streamed text of a message goes, in case the message
// is never done.
func keptText(it *item, m *message) *draft {
	if it.kept == nil {
		it.kept = m.root.add()
	}
	if it.text == nil {
		it.text = addOutputText(it.kept)
		if it.prose {
			it.text.become(stringDraft)
		}
	}
	return it.text
}

// addOutputText adds a part to a message item, and returns its text. An absent item
// becomes a message.
func addOutputText(item *draft) *draft {
	if item.kind == absentDraft {
		item.member("type").setString("message")
		item.member("role").setString("assistant")
	}
	text := addTextPart(item.member("content"), "output_text")
	item.member("content").last().member("annotations").become(listDraft)
	return text
}

func (*responses) addAnswer(m *message) *draft { return addOutputText(m.root.add()) }

func (*responses) messages(m *message) []*draft {
	items := m.root.without(func(item *draft) bool {
		return item.kind == absentDraft || item.hasType("message") && !item.has("content")
	})
	// OpenAI refuses reasoning without the item that came of it.
	return trimEnd(items, func(item *draft) bool {
		return item.hasType("reasoning") && !m.isComplete()
	})
}
