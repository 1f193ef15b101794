package sse

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A message is the assistant's turn, kept so that the caller can send it back. The
// format's decoder builds it from the first choice, under root.
type message struct {
	root *draft

	size, limit int
	out         *output
	turn        sources.Turn
}

func (m *message) newDraft(key string) *draft {
	m.charge(draftSize + len(key))
	return &draft{message: m, key: strings.Clone(key)}
}

// charge counts bytes that are kept, and fails the stream if they pass the limit.
func (m *message) charge(bytes int) {
	m.size += bytes
	if m.size > m.limit {
		m.out.fail(&partial.LimitError{Limit: LimitMessageSize, Max: m.limit})
	}
}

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

// serverCalls says how a format writes the calls that the provider runs itself.
type serverCalls struct {
	isCall   func(*draft) bool
	id       []string // the path to a call's id
	resultOf []string // the path, in a result, to the id of its call
}

// unanswered returns the server's calls in a list that have no result there. Calls can be
// made in parallel, so such a call need not be last.
//
// A provider refuses them if it will never come back to them, as after a cut. A turn that
// is paused, or that stops for the caller's tool, must keep them.
func (s serverCalls) unanswered(list *draft) map[*draft]bool {
	answered := map[string]bool{}
	for _, element := range list.children {
		if id := element.textAt(s.resultOf...); id != "" {
			answered[id] = true
		}
	}
	calls := map[*draft]bool{}
	for _, element := range list.children {
		if s.isCall(element) && !answered[element.textAt(s.id...)] {
			calls[element] = true
		}
	}
	return calls
}

// A messenger gives package stream the message of a source.
type messenger struct{ source *Source }

func (m messenger) KeepMessages(limit int) {
	out := &m.source.out
	out.message = &message{limit: limit, out: out}
	out.message.root = out.message.newDraft("")
}

func (m messenger) Messages(turn sources.Turn) ([]json.RawMessage, error) {
	s := m.source
	kept := s.out.message
	switch {
	case s.custom != nil:
		return nil, errors.New("there is no message to send back: a format made by sse.NewFormat has none")
	case kept == nil:
		return nil, errors.New("there is no message to send back: it was not asked for before the response was read")
	case s.decoder == nil:
		return nil, nil
	}
	kept.turn, kept.limit = turn, math.MaxInt
	if turn.Text != "" && kept.root.replaceAnswer(turn.Text) != "" {
		s.decoder.addAnswer(kept).write(turn.Text)
	}
	var messages []json.RawMessage
	for _, d := range s.decoder.messages(kept) {
		if !d.isRepeat() {
			messages = append(messages, d.appendJSON(nil))
		}
	}
	return messages, nil
}
