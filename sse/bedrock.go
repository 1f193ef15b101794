package sse

import (
	"cmp"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// bedrockFormat is Amazon Bedrock's format.
var bedrockFormat = &wireFormat{
	name:      "bedrock",
	matches:   isBedrock,
	newReader: func() decoder { return new(bedrock) },
}

// A bedrock reads one response.
type bedrock struct {
	model   decoder // the reader of the chunks, if they are in another provider's format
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
func isBedrock(root value) bool {
	switch event := root.first(); {
	case root.get("output").get("message").isObject():
		return root.get("stopReason").isString()
	case event.isObject():
		name := event.key()
		return name == "messageStart" || name == "messageStop" || name == "contentBlockStart" || name == "contentBlockDelta" ||
			name == "chunk" && event.get("bytes").isString()
	}
	return false
}

func (b *bedrock) decode(root value, e event, out *output) {
	if e.Type == "" || !b.event(e.Type, root, out) {
		b.unwrap(root, out)
	}
}

// unwrap reads a payload that names its own event, or is a whole response. It reports
// whether it was either.
func (b *bedrock) unwrap(root value, out *output) (known bool) {
	if message := root.get("output").get("message"); message.isObject() {
		b.message(message, out)
		b.event("messageStop", root, out)
		return b.event("metadata", root, out)
	}
	for member := range root.members {
		known = b.event(member.key(), member, out) || known
	}
	return known
}

// event reads an event with this name, and reports whether the name is known.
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
			out.stop(0, finishOf(reason))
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
		keepToolUse(use, out.callsOf(0).begin(head), out.message)
	}
	keepToolResult(start.get("toolResult"), out.message)
}

func (b *bedrock) delta(index int, delta value, out *output) {
	for member := range delta.members {
		switch member.key() {
		case "text":
			out.add(keepBlockText(out.message), member)
		case "toolUse":
			out.callsOf(0).add(fragment{Call: stream.Call{Index: index}, arguments: member.get("input")})
		case "reasoningContent":
			thought := member.get("reasoningText").or(member)
			out.add(keepReasoning(index, thought, out.message), thought.get("text"))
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
	root := b.inner.root()
	known := b.modelEvent(root, out)
	switch {
	case isFault(root.get("error")):
		out.fail(errorIn(root, text))
	case !known:
		out.fail(unreadable(errUnknownModel, text))
	case out.usage == stream.Usage{}:
		metrics := root.get("amazon-bedrock-invocationMetrics")
		out.count(stream.Usage{Input: metrics.get("inputTokenCount").int(), Output: metrics.get("outputTokenCount").int()})
	}
}

// modelEvent reads the content of a chunk, and reports whether its format is known.
func (b *bedrock) modelEvent(root value, out *output) bool {
	switch {
	case b.model != nil:
	case root.get("chunk").given(): // A chunk in a chunk would overwrite the index of the outer one.
		return false
	case b.unwrap(root, out), b.plainEvent(root, out), isKeepAlive(root.get("type").text()):
		return true
	case anthropicFormat.matches(root):
		b.model = anthropicFormat.newReader()
	case chatFormat.matches(root):
		b.model = chatFormat.newReader()
	default:
		return out.finish.Class != 0 // The metrics may come alone, after the finish.
	}
	b.model.decode(root, event{}, out)
	return true
}

// plainEvent reads a chunk of one of the plainModels, and reports whether it was one.
func (b *bedrock) plainEvent(root value, out *output) bool {
	for _, keys := range plainModels {
		if text := root.get(keys.text); text.isString() {
			out.add(keepBlockText(out.message), text)
			if reason := reasonOf(root.get(keys.reason)); reason != "" {
				out.stop(0, finishOf(reason))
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
