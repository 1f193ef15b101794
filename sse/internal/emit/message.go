package emit

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// LimitMessageSize names the limit on what a message keeps.
const LimitMessageSize partial.Limit = "size of the message to send back in bytes"

// A Message is the assistant's turn, kept so that the caller can send it back. The
// format's reader builds it from the first choice, as a tree of drafts under its root.
type Message struct {
	Root   *Draft
	blocks map[int]*Draft // by the provider's index, if the root lists blocks

	textCalls []*Call // those that the stream has read from the text

	size, limit int
	out         *Output
	turn        sources.Turn
}

// NewDraft returns a value that is not yet part of the message.
func (m *Message) NewDraft(key string) *Draft {
	m.charge(draftSize + len(key))
	return &Draft{message: m, Key: strings.Clone(key)}
}

// charge counts bytes that are kept, and fails the stream if they pass the limit.
func (m *Message) charge(bytes int) {
	m.size += bytes
	m.out.effects.other = true
	if m.size > m.limit {
		m.out.Fail(&partial.LimitError{Limit: LimitMessageSize, Max: m.limit})
	}
}

// argumentsOf returns what to send back as the arguments of a call. The stream supplies JSON,
// since it may have repaired it.
func (m *Message) argumentsOf(c *Call) string {
	if c.Head.FreeText {
		return string(c.text)
	}
	if arguments := m.turn.Arguments(c.Head.Index); arguments != nil {
		return string(arguments)
	}
	return "{}"
}

// WithRole returns a message whose member of this key lists the parts, or no message
// if there are none: providers refuse an empty one.
func (m *Message) WithRole(role, key string, parts []*Draft) []*Draft {
	if len(parts) == 0 {
		return nil
	}
	whole := m.NewDraft("")
	whole.Member("role").SetString(role)
	whole.Member(key).Become(List).Children = parts
	return []*Draft{whole}
}

// Without returns the elements of a list, less those that must not be sent back.
func (d *Draft) Without(unwanted func(*Draft) bool) []*Draft {
	return slices.DeleteFunc(slices.Clone(d.Children), unwanted)
}

// TrimEnd returns the elements of a list, less those at its end that must not come last.
func TrimEnd(list []*Draft, unwanted func(*Draft) bool) []*Draft {
	for len(list) > 0 && unwanted(list[len(list)-1]) {
		list = list[:len(list)-1]
	}
	return list
}

// WasCut reports whether the response stopped before the provider meant it to.
func (m *Message) WasCut() bool {
	finish := m.out.LastFinish.Class
	return finish > stream.FinishPaused || finish == 0 && !m.out.Ended
}

// KeepMessage makes the output keep the message to send back, in at most limit bytes.
func (o *Output) KeepMessage(limit int) {
	o.Message = &Message{limit: limit, out: o}
	o.Message.Root = o.Message.NewDraft("")
}

// Calls returns the first choice's calls, in the order they began, and then those of its text.
func (m *Message) Calls() []*Call { return slices.Concat(m.out.CallsOf(0).list, m.textCalls) }

// IsComplete reports whether the response has a finish reason that says all is well.
func (m *Message) IsComplete() bool { return m.out.LastFinish.Class == stream.FinishComplete }

// A MessageShape is a format's way to write the message.
type MessageShape interface {
	// AddAnswer adds an empty text to a message that has none, and returns it.
	AddAnswer(m *Message) *Draft

	// AddCall adds a call that the provider sent as text, as if it had sent it as a call.
	AddCall(m *Message, call *Call)

	// Messages returns what to append to the conversation, wherever the response was
	// cut. It may be called again, so it leaves the message's root as it is.
	Messages(m *Message) []*Draft

	// Results returns the messages that answer the calls in those. There is at least one result.
	Results(m *Message, results []Result) ([]*Draft, error)
}

// Encode returns the messages to send back, once the response has ended.
func (m *Message) Encode(shape MessageShape, turn sources.Turn) ([]json.RawMessage, error) {
	m.turn, m.limit = turn, math.MaxInt
	if (turn.Text != "" || turn.NoText) && m.Root.replaceAnswer(turn.Text) != "" {
		shape.AddAnswer(m).Write(turn.Text)
	}
	for _, found := range turn.TextCalls[len(m.textCalls):] { // An earlier Encode has added the others.
		call := &Call{Head: &stream.Call{Index: found.Index, ID: found.ID, Name: found.Name}, Extra: m.NewDraft("")}
		m.textCalls = append(m.textCalls, call)
		shape.AddCall(m, call)
	}
	drafts := shape.Messages(m)
	if results := m.resultsFor(drafts); len(results) > 0 {
		answers, err := shape.Results(m, results)
		if err != nil {
			return nil, err
		}
		drafts = slices.Concat(drafts, answers)
	}
	var messages []json.RawMessage
	for _, d := range drafts {
		if !d.isRepeat() {
			messages = append(messages, d.appendJSON(nil))
		}
	}
	return messages, nil
}
