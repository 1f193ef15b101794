package recipes

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/ollama"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

func fromLangChain(ctx context.Context, model llms.Model, messages []llms.MessageContent) stream.Source {
	return stream.FromCallback(ctx, func(ctx context.Context, send func(stream.Delta) error) (stream.Finish, error) {
		onText := func(_ context.Context, text []byte) error { return send(stream.Delta{Text: string(text)}) }
		response, err := model.GenerateContent(ctx, messages, llms.WithStreamingFunc(onText))
		if err != nil || len(response.Choices) == 0 {
			return stream.Finish{}, err
		}
		if slices.ContainsFunc(response.Choices, hasCall) {
			return stream.Finish{}, errors.New("the model called a tool, and langchaingo does not keep calls apart from text")
		}
		choice := response.Choices[0]
		if _, isOllama := model.(*ollama.LLM); isOllama && choice.GenerationInfo["TotalTokens"] != 0 {
			// This client drops the finish reason. The counts come only on Ollama's last line.
			return stream.Finish{}, send(stream.Delta{End: true})
		}
		reason := strings.TrimPrefix(choice.StopReason, "FinishReason") // Gemini's are Go names, such as FinishReasonStop.
		if reason == "" || reason == "Unspecified" {
			return stream.Finish{}, nil
		}
		return sse.Finish(reason), nil
	})
}

func hasCall(choice *llms.ContentChoice) bool {
	return len(choice.ToolCalls) > 0 || choice.FuncCall != nil || choice.StopReason == "function_call"
}
