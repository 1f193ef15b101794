package recipes

import (
	"context"
	"strings"

	"charm.land/fantasy"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

func fromFantasy(ctx context.Context, model fantasy.LanguageModel, call fantasy.Call) stream.Source {
	return stream.FromCallback(ctx, func(ctx context.Context, send func(stream.Delta) error) (stream.Finish, error) {
		parts, err := model.Stream(ctx, call)
		if err != nil {
			return stream.Finish{}, err
		}
		calls := fantasyCalls{}
		for part := range parts {
			switch part.Type {
			case fantasy.StreamPartTypeTextDelta:
				err = send(stream.Delta{Text: part.Delta})
			case fantasy.StreamPartTypeReasoningDelta:
				err = send(stream.Delta{Kind: stream.ReasoningPart, Text: part.Delta})
			case fantasy.StreamPartTypeToolInputStart, fantasy.StreamPartTypeToolInputDelta, fantasy.StreamPartTypeToolCall:
				err = send(calls.add(part))
			case fantasy.StreamPartTypeFinish:
				finish := sse.Finish(string(part.FinishReason))
				if len(calls) == 0 || finish.Class != stream.FinishComplete {
					return finish, nil
				}
				// After a call, fantasy reports a normal finish whatever the provider said.
				err = send(stream.Delta{End: true})
			case fantasy.StreamPartTypeError:
				err = part.Error
			}
			if err != nil {
				break
			}
		}
		return stream.Finish{}, err
	})
}

// fantasyCalls holds the calls of one response by their ids.
type fantasyCalls map[string]*fantasyCall

type fantasyCall struct {
	stream.Call
	arguments strings.Builder
}

// add returns the delta for a call's start, a piece of its arguments, or the whole call.
func (calls fantasyCalls) add(part fantasy.StreamPart) stream.Delta {
	call, begun := calls[part.ID]
	if !begun {
		call = &fantasyCall{Call: stream.Call{Index: len(calls), ID: part.ID, Name: part.ToolCallName, Server: part.ProviderExecuted}}
		calls[part.ID] = call
	}
	var text string
	switch {
	case part.Type == fantasy.StreamPartTypeToolInputStart:
		call.Ambiguous = call.Ambiguous || begun
	case part.Type == fantasy.StreamPartTypeToolInputDelta:
		text = part.Delta + part.ToolCallInput
	case call.arguments.Len() > 0: // The whole call repeats the pieces.
		call.Ambiguous = call.Ambiguous || !sameJSON(call.arguments.String(), part.ToolCallInput)
	case part.ToolCallInput != "{}": // fantasy makes up {} for arguments that never came.
		text = part.ToolCallInput
	}
	call.arguments.WriteString(text)
	return stream.Delta{Kind: stream.ToolPart, Call: &call.Call, Text: text}
}

func sameJSON(a, b string) bool {
	first, errFirst := partial.Parse[partial.Value](a)
	second, errSecond := partial.Parse[partial.Value](b)
	return a == b || errFirst == nil && errSecond == nil && first.Equal(second)
}
