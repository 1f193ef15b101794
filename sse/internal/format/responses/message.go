package responses

// The root of a Responses message lists the output items. Each is kept when it is
// added, and replaced when it is done.

import (
	"fmt"

	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// keepItem keeps the latest form of an item.
func keepItem(it *item, body payload.Value, done bool, m *emit.Message) {
	if m == nil || !body.IsObject() {
		return
	}
	if it.kept == nil {
		it.kept = m.Root.Add()
	}
	kind := body.Get("type").Text()
	if !done && kind != "message" && (it.call == nil || it.call.Head.Server) {
		return // OpenAI refuses half of such an item, such as a part of encrypted_content.
	}

	streamed := it.kept.Get("content")
	it.kept.Become(emit.Absent).CopyMembers(body)
	it.kept.Call = it.call
	if !done {
		it.kept.Member("status").SetString("incomplete")
	}
	switch content := body.Get("content"); {
	case kind == "message" && done && content.Filled():
		keepContent(it, content)
	case kind == "message" && streamed != nil:
		*it.kept.Member("content") = *streamed
	case kind == "message":
		it.kept.Member("content").Become(emit.List)
	case kind == "function_call":
		it.kept.Member("arguments").SetArguments(emit.QuotedArguments, it.call)
	case kind == "custom_tool_call":
		it.kept.Member("input").SetArguments(emit.QuotedArguments, it.call)
	}
}

// keepContent keeps the parts of a finished message.
func keepContent(it *item, content payload.Value) {
	for part := range content.Each {
		kept := it.kept.Member("content").Add().CopyMembers(part)
		if text := part.Get("text"); text.IsString() && !it.prose {
			kept.Member("text").Become(emit.AnswerText).Write(text.Text())
		}
	}
}

// keptText returns where the streamed text of a message goes, in case the message
// is never done.
func keptText(it *item, m *emit.Message) *emit.Draft {
	if it.kept == nil {
		it.kept = m.Root.Add()
	}
	if it.text == nil {
		it.text = addOutputText(it.kept)
		if it.prose {
			it.text.Become(emit.String)
		}
	}
	return it.text
}

// addOutputText adds a part to a message item, and returns its text. An absent item
// becomes a message.
func addOutputText(item *emit.Draft) *emit.Draft {
	if item.Kind == emit.Absent {
		item.Member("type").SetString("message")
		item.Member("role").SetString("assistant")
	}
	text := emit.AddTextPart(item.Member("content"), "output_text")
	item.Member("content").Last().Member("annotations").Become(emit.List)
	return text
}

func (*reader) AddAnswer(m *emit.Message) *emit.Draft { return addOutputText(m.Root.Add()) }

func (*reader) AddCall(m *emit.Message, call *emit.Call) {
	item := m.Root.Add()
	item.Member("type").SetString("function_call")
	item.Member("call_id").SetString(call.Head.ID)
	item.Member("name").SetString(call.Head.Name)
	item.Member("arguments").SetArguments(emit.QuotedArguments, call)
}

func (*reader) Messages(m *emit.Message) []*emit.Draft {
	items := m.Root.Without(func(item *emit.Draft) bool {
		return item.Kind == emit.Absent || item.HasType("message") && !item.Has("content")
	})
	// OpenAI refuses reasoning without the item that came of it.
	return emit.TrimEnd(items, func(item *emit.Draft) bool {
		return item.HasType("reasoning") && !m.IsComplete()
	})
}

// Results returns an item for each result. That of a built-in tool, such as a screenshot, is no text.
func (*reader) Results(m *emit.Message, results []emit.Result) ([]*emit.Draft, error) {
	for _, item := range m.Root.Children {
		if builtIn := callTypes[item.TextAt("type")].name; builtIn != "" && item.Call != nil && !item.Call.Head.Server {
			return nil, fmt.Errorf("the built-in tool %s needs a result of its own shape, which only its caller can write", builtIn)
		}
	}
	return m.EachResult(results, func(item *emit.Draft, r emit.Result) {
		kind := "function_call_output"
		if r.Call.FreeText {
			kind = "custom_tool_call_output"
		}
		item.Member("type").SetString(kind)
		item.Member("call_id").SetString(r.Call.ID)
		item.Member("output").SetString(r.Text)
	}), nil
}
