package streamtest

import (
	"encoding/binary"
	"fmt"
	"iter"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"

	"github.com/jsondrip/jsondrip/stream"
)

// bedrockWire is Amazon Bedrock's ConverseStream, in binary frames.
type bedrockWire struct{ plainWire }

func (bedrockWire) contentType() string { return "application/vnd.amazon.eventstream" }

// frame writes a message of the kind event or exception.
func (bedrockWire) frame(kind, name, payload string) string {
	message := eventstream.Message{Payload: []byte(payload)}
	message.Headers.Set(":"+kind+"-type", eventstream.StringValue(name))
	message.Headers.Set(":content-type", eventstream.StringValue("application/json"))
	message.Headers.Set(":message-type", eventstream.StringValue(kind))
	var frame strings.Builder
	_ = eventstream.NewEncoder().Encode(&frame, message) // The headers are short, and a Builder does not fail.
	return frame.String()
}

func (w bedrockWire) blockEvent(name string, p part, members string) string {
	return w.frame("event", name, fmt.Sprintf(`{"contentBlockIndex":%d%s,"p":"abcdefgh"}`, p.index, members))
}

func (w bedrockWire) start() string { return w.frame("event", "messageStart", `{"role":"assistant"}`) }

func (w bedrockWire) open(p part) string {
	if p.kind != stream.ToolPart {
		return ""
	}
	return w.blockEvent("contentBlockStart", p, fmt.Sprintf(`,"start":{"toolUse":{"name":%s,"toolUseId":%s}}`, quote(p.name), p.callID()))
}

func (w bedrockWire) delta(p part, text string) string {
	delta := `"text":` + quote(text)
	switch p.kind {
	case stream.ReasoningPart:
		delta = `"reasoningContent":{` + delta + "}"
	case stream.ToolPart:
		delta = `"toolUse":{"input":` + quote(text) + "}"
	}
	return w.blockEvent("contentBlockDelta", p, `,"delta":{`+delta+"}")
}

func (w bedrockWire) close(p part) string {
	var signature string
	if p.signature != "" {
		signature = w.blockEvent("contentBlockDelta", p, `,"delta":{"reasoningContent":{"signature":`+quote(p.signature)+"}}")
	}
	return signature + w.blockEvent("contentBlockStop", p, "")
}

func (w bedrockWire) finish(e Ending, hasCalls bool, tokens int) string {
	stop := "end_turn"
	if hasCalls {
		stop = "tool_use"
	}
	const metadata = `{"metrics":{"latencyMs":1},"usage":{"inputTokens":1,"outputTokens":%d,"totalTokens":%d}}`
	return w.frame("event", "messageStop", `{"stopReason":`+quote(e.reason(stop, "max_tokens"))+"}") +
		w.frame("event", "metadata", fmt.Sprintf(metadata, tokens, tokens+1))
}

func (w bedrockWire) errorEvent(message string) string {
	return w.frame("exception", "internalServerException", w.errorBody(0, message))
}

func (bedrockWire) errorBody(_ int, message string) string {
	return `{"message":` + quote(message) + "}"
}

// framesOf yields the frames of a body, each of which begins with its length. The last may be cut.
func framesOf(body string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := body; rest != ""; {
			size := len(rest)
			if size > 4 {
				size = int(min(max(binary.BigEndian.Uint32([]byte(rest[:4])), 1), uint32(size)))
			}
			if !yield(rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}
