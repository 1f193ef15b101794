package stream

import (
	"encoding/json"
	"strings"

	"github.com/jsondrip/jsondrip/internal/sources"
)

// The source's own message has the calls in its text. This file tells the source what the text is
// without them, and which calls to add.

// KeepMessages keeps the words too, since they replace the text of the source's message.
func (t *textCallSource) KeepMessages(limit int) {
	t.keepsWords = true
	if messenger, ok := sources.Find[sources.Messenger](t.source); ok {
		messenger.KeepMessages(limit)
	}
}

// Messages returns the source's turn, with the calls moved out of its text.
func (t *textCallSource) Messages(turn sources.Turn) ([]json.RawMessage, error) {
	messenger, ok := sources.Find[sources.Messenger](t.source)
	if !ok {
		return nil, errNoWireFormat
	}
	if turn.Text == "" && t.words.Len() < t.textSize {
		turn.Text = strings.TrimSpace(t.words.String())
		turn.NoText = turn.Text == ""
	}

	// The source knows its own calls by its own indexes, so those of the text get negative ones.
	for _, call := range t.calls {
		if head := call.head; call.fromText != nil && call.choice.index == 0 && head.Name != "" && !head.Retracted {
			turn.TextCalls = append(turn.TextCalls, sources.TextCall{Index: -1 - head.Index, ID: head.ID, Name: head.Name})
		}
	}
	arguments, result := turn.Arguments, turn.Result
	turn.Arguments = func(index int) json.RawMessage { return arguments(t.streamIndex(index)) }
	if result != nil {
		turn.Result = func(index int) sources.CallResult { return result(t.streamIndex(index)) }
	}
	return messenger.Messages(turn)
}

// streamIndex returns the index by which the stream knows a call of the message, or -1 if it
// has not heard of the call.
func (t *textCallSource) streamIndex(index int) int {
	if index < 0 {
		return -1 - index
	}
	if call := t.byIndex[partKey{call: index}]; call != nil {
		return call.head.Index
	}
	return -1
}
