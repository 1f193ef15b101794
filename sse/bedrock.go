package sse

import (
	"cmp"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// bedrock reads Amazon Bedrock's Converse and ConverseStream. It also reads
// InvokeModelWithResponseStream, whose chunks each hold an event in the model's own format.
type bedrock struct {
	redactedIndex int // of the last encrypted reasoning in the message to send back

	model   decoder // of the chunks, if they are in another provider's format
	decoded []byte
	inner   payload
}

// plainModels are those whose chunks hold only a piece of text and a finish reason.
var plainModels = []struct{ text, reason string }{
	{"outputText", "completionReason"}, // Titan
	{"generation", "stop_reason"},      // Llama
}

var errUnknownModel = errors.New("it is in a model's own format that is not known; ConverseStream serves every model")

// isBedrock knows an event by the name that it is wrapped in. In a frame, the name is a header.
func isBedrock(payload value) bool {
	switch event := payload.first(); {
	case payload.get("output").get("message").isObject():
		return payload.get("stopReason").isString()
	case event.isObject():
		name := event.key()
		return name == "messageStart" || name == "messageStop" || name == "contentBlockStart" || name == "contentBlockDelta" ||
			name == "chunk" && event.get("bytes").isString()
	}
	return false
}

func (b *bedrock) decode(payload value, e event, out *output) {
	if e.Type == "" || !b.event(e.Type, payload, out) {
		b.unwrap(payload, out)
	}
}

// unwrap reads a payload that names its own event, or is a whole response. It reports
// whether it was either.
func (b *bedrock) unwrap(payload value, out *output) (known bool) {
	if message := payload.get("output").get("message"); message.isObject() {
		b.message(message, out)
		b.event("messageStop", payload, out)
		return b.event("metadata", payload, out)
	}
	for member := range payload.members {
		known = b.event(member.key(), member, out) || known
	}
	return known
}

// event reports whether it knows the event's name.
func (b *bedrock) event(name string, body value, out *output) bool {
	switch name {
	case "contentBlockDelta":
		b.delta(body.get("contentBlockIndex").int(), body.get("delta"), out)
	case "chunk":
		b.chunk(body.get("bytes"), out)
	case "messageStart":
	case "contentBlockStart":
		b.start(body.get("contentBlockIndex").int(), body.get("start"), out)
	case "contentBlockStop":
		out.callsOf(0).settle(body.get("contentBlockIndex").int())
	case "messageStop":
		if reason := reasonOf(body.get("stopReason")); reason != "" {
			out.stop(0, Finish(reason))
		}
	case "metadata":
		countBedrock(body.get("usage"), out)
		if out.finish.Class != 0 {
			out.end()
		}
	default:
		if !strings.HasSuffix(name, "Exception") {
			return false
		}
		out.fail(bedrockError(name, body, body.text()))
	}
	return true
}

// message reads the content of a response that is not streamed.
func (b *bedrock) message(message value, out *output) {
	index := 0
	for block := range out.list(message.get("content")).each {
		b.start(index, block, out)
		if !block.get("toolResult").given() {
			b.delta(index, block, out)
		}
		for cited := range block.get("citationsContent").get("content").each {
			b.delta(index, cited, out)
		}
		index++
	}
}

func (b *bedrock) start(index int, start value, out *output) {
	if use := start.get("toolUse"); use.given() {
		head := stream.Call{
			Index: index, ID: use.get("toolUseId").text(), Name: use.get("name").text(),
			Server: use.get("type").text() == "server_tool_use",
		}
		keepToolUse(use, out.callsOf(0).begin(head).strand, out.message)
	}
	keepToolResult(start.get("toolResult"), out.message)
}

func (b *bedrock) delta(index int, delta value, out *output) {
	for member := range delta.members {
		switch member.key() {
		case "text":
			out.add(keepBlockText(out.message), member)
		case "toolUse":
			out.callsOf(0).add(fragment{stream.Call{Index: index}, member.get("input")})
		case "reasoningContent":
			thought := member.get("reasoningText").or(member)
			out.add(b.keepReasoning(index, thought, out.message), thought.get("text"))
		case "toolResult":
			keepResultContent(member, out.message)
		}
	}
}

// chunk reads one event of InvokeModelWithResponseStream.
func (b *bedrock) chunk(encoded value, out *output) {
	var err error
	b.decoded, err = base64.StdEncoding.AppendDecode(b.decoded[:0], []byte(encoded.text()))
	if err != nil {
		out.fail(unreadable(err, encoded.text()))
		return
	}
	text := string(b.decoded)
	if err := b.inner.parse(text); err != nil {
		out.fail(unreadable(err, text))
		return
	}
	payload := b.inner.root()
	known := b.modelEvent(payload, out)
	switch {
	case isFault(payload.get("error")):
		out.fail(errorIn(payload, text))
	case !known:
		out.fail(unreadable(errUnknownModel, text))
	case out.usage == stream.Usage{}:
		metrics := payload.get("amazon-bedrock-invocationMetrics")
		out.count(stream.Usage{Input: metrics.get("inputTokenCount").int(), Output: metrics.get("outputTokenCount").int()})
	}
}

// modelEvent reads the content of a chunk, and reports whether its format is known.
func (b *bedrock) modelEvent(payload value, out *output) bool {
	switch {
	case b.model != nil:
	case payload.get("chunk").given(): // It would be read over the one that holds it.
		return false
	case b.unwrap(payload, out), b.plainEvent(payload, out), isKeepAlive(payload.get("type").text()):
		return true
	case isAnthropic(payload):
		b.model = new(anthropic)
	case isChat(payload):
		b.model = new(chat)
	default:
		return out.finish.Class != 0 // The metrics may come alone, after the finish.
	}
	b.model.decode(payload, event{}, out)
	return true
}

func (b *bedrock) plainEvent(payload value, out *output) bool {
	for _, keys := range plainModels {
		if text := payload.get(keys.text); text.isString() {
			out.add(keepBlockText(out.message), text)
			if reason := reasonOf(payload.get(keys.reason)); reason != "" {
				out.stop(0, Finish(reason))
			}
			return true
		}
	}
	return false
}

// countBedrock reads usage. Nova's own events have other names for the cached input.
func countBedrock(usage value, out *output) {
	input := usage.get("inputTokens").int()
	for _, cached := range []string{"cacheReadInputToken", "cacheWriteInputToken"} {
		input += cmp.Or(usage.get(cached+"s").int(), usage.get(cached+"Count").int())
	}
	out.count(stream.Usage{Input: input, Output: usage.get("outputTokens").int()})
}

// bedrockError returns an exception. In a stream its name begins with a small letter,
// and in the header X-Amzn-ErrorType a colon and more may follow it.
func bedrockError(name string, body value, text string) *Error {
	name, _, _ = strings.Cut(name, ":")
	if name != "" {
		name = strings.ToUpper(name[:1]) + name[1:]
	}
	e := &Error{Code: name, Message: body.get("message").or(body.get("Message")).or(body.get("originalMessage")).text()}
	if e.Message == "" {
		e.Message, e.excerpt = text, true
	}
	return e
}
