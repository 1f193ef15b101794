package wiretest

import (
	"encoding/base64"
	"fmt"
	"strings"
)

// ChatChunk returns a Chat payload whose one choice has these members.
func ChatChunk(choice string) string {
	return `{"object":"chat.completion.chunk","choices":[{` + choice + `}]}`
}

// ChatDelta returns a Chat payload whose delta has these members.
func ChatDelta(members string) string { return ChatChunk(`"index":0,"delta":{` + members + `}`) }

// ChatFinish returns a Chat payload with a finish reason.
func ChatFinish(reason string) string {
	return ChatChunk(`"delta":{},"finish_reason":"` + reason + `"`)
}

// ChatCalls returns a Chat payload with these entries of tool_calls.
func ChatCalls(calls string) string { return ChatDelta(`"tool_calls":[` + calls + `]`) }

// These three make a whole Chat response, whose text is {"a":1}.
var (
	ChatOpening = ChatDelta(`"content":"{\"a\":"`)
	ChatClosing = ChatDelta(`"content":"1}"`)
	ChatStop    = ChatFinish("stop")
)

// BlockStart returns Anthropic's start of a block with these members.
func BlockStart(index int, block string) string {
	return fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":{%s}}`, index, block)
}

// BlockDelta returns Anthropic's delta with these members.
func BlockDelta(index int, delta string) string {
	return fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":{%s}}`, index, delta)
}

// ItemEvent returns an event of Responses about the item at an index.
func ItemEvent(name string, index int, members string) string {
	return fmt.Sprintf(`{"type":"response.%s","output_index":%d,%s}`, name, index, members)
}

// GeminiCandidate returns a Gemini payload whose one candidate has these parts and further members.
func GeminiCandidate(parts, members string) string {
	return `{"candidates":[{"content":{"parts":[` + parts + `]}` + members + `}]}`
}

// GeminiStop is a Gemini payload with a clean finish.
const GeminiStop = `{"candidates":[{"finishReason":"STOP"}]}`

// ConverseEvent returns Bedrock's event about a block. The name is Start, Delta or Stop.
func ConverseEvent(name string, index int, members string) string {
	return fmt.Sprintf(`{"contentBlock%s":{"contentBlockIndex":%d%s}}`, name, index, members)
}

// ConverseDelta returns Bedrock's delta with these members.
func ConverseDelta(index int, delta string) string {
	return ConverseEvent("Delta", index, `,"delta":{`+delta+`}`)
}

// ConverseCall returns Bedrock's start of a call with these members.
func ConverseCall(index int, members string) string {
	return ConverseEvent("Start", index, `,"start":{"toolUse":{`+members+`}}`)
}

// ConverseStop returns Bedrock's event with a finish reason.
func ConverseStop(reason string) string { return `{"messageStop":{"stopReason":"` + reason + `"}}` }

// InvokeChunks wraps a model's own events as InvokeModelWithResponseStream does.
func InvokeChunks(payloads ...string) string {
	var body strings.Builder
	for _, payload := range payloads {
		fmt.Fprintf(&body, `{"chunk":{"bytes":%q}}`+"\n", base64.StdEncoding.EncodeToString([]byte(payload)))
	}
	return body.String()
}

// StepStart returns the start of a step of Interactions.
func StepStart(index int, members string) string {
	return fmt.Sprintf(`{"index":%d,"step":{%s},"event_type":"step.start"}`, index, members)
}

// StepDelta returns a delta of Interactions.
func StepDelta(index int, members string) string {
	return fmt.Sprintf(`{"index":%d,"delta":{%s},"event_type":"step.delta"}`, index, members)
}

// InteractionEnded returns the last event of Interactions.
func InteractionEnded(status, members string) string {
	return `{"interaction":{"status":"` + status + `"` + members + `},"event_type":"interaction.completed"}`
}

// QwenMessage returns a DashScope payload whose message has these members.
func QwenMessage(reason, members string) string {
	return `{"output":{"choices":[{"message":{"role":"assistant",` + members + `},"finish_reason":"` + reason + `"}]}}`
}
