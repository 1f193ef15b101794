package wiretest

import (
	"encoding/base64"
	"fmt"
	"strings"
)

func ChatChunk(choice string) string {
	return `{"object":"chat.completion.chunk","choices":[{` + choice + `}]}`
}

func ChatDelta(members string) string { return ChatChunk(`"index":0,"delta":{` + members + `}`) }

func ChatFinish(reason string) string {
	return ChatChunk(`"delta":{},"finish_reason":"` + reason + `"`)
}

func ChatCalls(calls string) string { return ChatDelta(`"tool_calls":[` + calls + `]`) }

var (
	ChatOpening = ChatDelta(`"content":"{\"a\":"`)
	ChatClosing = ChatDelta(`"content":"1}"`)
	ChatStop    = ChatFinish("stop")
)

func BlockStart(index int, block string) string {
	return fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":{%s}}`, index, block)
}

func BlockDelta(index int, delta string) string {
	return fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":{%s}}`, index, delta)
}

func ItemEvent(name string, index int, members string) string {
	return fmt.Sprintf(`{"type":"response.%s","output_index":%d,%s}`, name, index, members)
}

func GeminiCandidate(parts, members string) string {
	return `{"candidates":[{"content":{"parts":[` + parts + `]}` + members + `}]}`
}

const GeminiStop = `{"candidates":[{"finishReason":"STOP"}]}`

func ConverseEvent(name string, index int, members string) string {
	return fmt.Sprintf(`{"contentBlock%s":{"contentBlockIndex":%d%s}}`, name, index, members)
}

func ConverseDelta(index int, delta string) string {
	return ConverseEvent("Delta", index, `,"delta":{`+delta+`}`)
}

func ConverseCall(index int, members string) string {
	return ConverseEvent("Start", index, `,"start":{"toolUse":{`+members+`}}`)
}

func ConverseStop(reason string) string { return `{"messageStop":{"stopReason":"` + reason + `"}}` }

// InvokeChunks wraps a model's own events as InvokeModelWithResponseStream does.
func InvokeChunks(payloads ...string) string {
	var body strings.Builder
	for _, payload := range payloads {
		fmt.Fprintf(&body, `{"chunk":{"bytes":%q}}`+"\n", base64.StdEncoding.EncodeToString([]byte(payload)))
	}
	return body.String()
}

func StepStart(index int, members string) string {
	return fmt.Sprintf(`{"index":%d,"step":{%s},"event_type":"step.start"}`, index, members)
}

func StepDelta(index int, members string) string {
	return fmt.Sprintf(`{"index":%d,"delta":{%s},"event_type":"step.delta"}`, index, members)
}

func InteractionEnded(status, members string) string {
	return `{"interaction":{"status":"` + status + `"` + members + `},"event_type":"interaction.completed"}`
}

func QwenMessage(reason, members string) string {
	return `{"output":{"choices":[{"message":{"role":"assistant",` + members + `},"finish_reason":"` + reason + `"}]}}`
}
