package sse

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// limitMessageSize names the limit on what a message keeps.
const limitMessageSize partial.Limit = "size of the message to send back in bytes"

// A message is the assistant's turn, kept so that the caller can send it back. The
// format's reader builds it from the first choice, as a tree of drafts under its root.
type message struct {
	root   *draft
	blocks map[int]*draft // by the provider's index, if the root lists blocks

	size, limit int
	out         *output
	turn        sources.Turn
}

// newDraft returns a value that is not yet part of the message.
func (m *message) newDraft(key string) *draft {
	m.charge(draftSize + len(key))
	return &draft{message: m, key: strings.Clone(key)}
}

// charge counts bytes that are kept, and fails the stream if they pass the limit.
func (m *message) charge(bytes int) {
	m.size += bytes
	if m.size > m.limit {
		m.out.fail(&partial.LimitError{Limit: limitMessageSize, Max: m.limit})
	}
}

// argumentsOf returns what to send back as the arguments of a call. The stream supplies JSON,
// since it may have repaired it.
func (m *message) argumentsOf(c *joinedCall) string {
	if c.call.FreeText {
		return string(c.text)
	}
	if arguments := m.turn.Arguments(c.call.Index); arguments != nil {
		return string(arguments)
	}
	return "{}"
}

// withRole returns a message whose member of this key lists the parts, or no message
// if there are none: providers refuse an empty one.
func (m *message) withRole(role, key string, parts []*draft) []*draft {
	if len(parts) == 0 {
		return nil
	}
	whole := m.newDraft("")
	whole.member("role").setString(role)
	whole.member(key).become(listDraft).children = parts
	return []*draft{whole}
}

// without returns the elements of a list, less those that must not be sent back.
func (d *draft) without(unwanted func(*draft) bool) []*draft {
	return slices.DeleteFunc(slices.Clone(d.children), unwanted)
}

// trimEnd returns the elements of a list, less those at its end that must not come last.
func trimEnd(list []*draft, unwanted func(*draft) bool) []*draft {
	for len(list) > 0 && unwanted(list[len(list)-1]) {
		list = list[:len(list)-1]
	}
	return list
}

// wasCut reports whether the response stopped before the provider meant it to.
func (m *message) wasCut() bool {
	finish := m.out.finish.Class
	return finish > stream.FinishPaused || finish == 0 && !m.out.ended
}

// keepMessage makes the output keep the message to send back, in at most limit bytes.
func (o *output) keepMessage(limit int) {
	o.message = &message{limit: limit, out: o}
	o.message.root = o.message.newDraft("")
}

// calls returns the first choice's calls, in the order they began.
func (m *message) calls() []*joinedCall { return m.out.callsOf(0).calls }

// isComplete reports whether the response has a finish reason that says all is well.
func (m *message) isComplete() bool { return m.out.finish.Class == stream.FinishComplete }

// A messageShape is a format's way to write the message.
type messageShape interface {
	// addAnswer adds an empty text to a message that has none, and returns it.
	addAnswer(m *message) *draft

	// messages returns what to append to the conversation, wherever the response was
	// cut. It may be called again, so it leaves the message's root as it is.
	messages(m *message) []*draft
}

// encode returns the messages to send back, once the response has ended.
func (m *message) encode(shape messageShape, turn sources.Turn) []json.RawMessage {
	m.turn, m.limit = turn, math.MaxInt
	if turn.Text != "" && m.root.replaceAnswer(turn.Text) != "" {
		shape.addAnswer(m).write(turn.Text)
	}
	var messages []json.RawMessage
	for _, d := range shape.messages(m) {
		if !d.isRepeat() {
			messages = append(messages, d.appendJSON(nil))
		}
	}
	return messages
}
