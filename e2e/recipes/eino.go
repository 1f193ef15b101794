package recipes

import (
	"context"
	"encoding/json"
	"iter"

	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/schema"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

func fromEino(ctx context.Context, chat model.BaseChatModel, input []*schema.Message) stream.Source {
	return sse.FromChunks(ctx, func(ctx context.Context) iter.Seq2[json.RawMessage, error] {
		return func(yield func(json.RawMessage, error) bool) {
			var turn einoTurn
			messages, err := chat.Stream(ctx, input)
			for chunk, err := range sse.Recv(schema.StreamReaderWithConvert(messages, turn.chatChunk), err) {
				if !yield(chunk, err) || err != nil {
					return
				}
			}
			if turn.stoppedForCalls {
				yield(json.RawMessage("[DONE]"), nil)
			}
		}
	})
}

type einoTurn struct{ stoppedForCalls bool }

func (turn *einoTurn) chatChunk(m *schema.Message) (map[string]any, error) {
	delta := map[string]any{"content": m.Content, "tool_calls": m.ToolCalls, "reasoning_content": m.ReasoningContent}
	choice := map[string]any{"delta": delta}
	chunk := map[string]any{"choices": []any{choice}}
	if meta := m.ResponseMeta; meta != nil {
		chunk["usage"] = meta.Usage
		if meta.FinishReason == "tool_calls" { // It may hide a cut, so it counts only as an end marker.
			turn.stoppedForCalls = true
		} else {
			choice["finish_reason"] = meta.FinishReason
		}
	}
	return chunk, nil
}
