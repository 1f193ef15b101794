// Package bedrock reads Amazon Bedrock's Converse and ConverseStream. It also reads
// InvokeModelWithResponseStream, whose chunks each hold an event in the model's own format.
//
// An event's name is in the header of its frame. A payload from an SDK has no frame, and is
// wrapped in an object whose one key is that name.
package bedrock

import (
	"cmp"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/sse/internal/format"
	"github.com/jsondrip/jsondrip/sse/internal/format/anthropic"
	"github.com/jsondrip/jsondrip/sse/internal/format/chat"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// Format is Amazon Bedrock's Converse and InvokeModel APIs.
var Format = &format.Format{
	Name:      "bedrock",
	Matches:   matches,
	NewReader: func() format.Reader { return new(reader) },
}

// A reader reads one response.
type reader struct {
	model   format.Reader // the reader of the chunks, if they are in another provider's format
	decoded []byte        // the latest chunk, out of base64
	inner   payload.Index // the index of that chunk
}

// plainModels are those whose chunks hold only a piece of text and a finish reason.
var plainModels = []struct{ text, reason string }{
	{"outputText", "completionReason"}, // Titan
	{"generation", "stop_reason"},      // Llama
}

var errUnknownModel = errors.New("it is in a model's own format that is not known; ConverseStream serves every model")

// matches knows an event by the name that it is wrapped in. In a frame, the name is a header.
func matches(root payload.Value) bool {
	switch event := root.First(); {
	case root.Get("output").Get("message").IsObject():
		return root.Get("stopReason").IsString()
	case event.IsObject():
		name := event.Key()
		return name == "messageStart" || name == "messageStop" || name == "contentBlockStart" || name == "contentBlockDelta" ||
			name == "chunk" && event.Get("bytes").IsString()
	}
	return false
}

func (b *reader) Decode(root payload.Value, e framing.Event, out *emit.Output) {
	if e.Type == "" || !b.event(e.Type, root, out) {
		b.unwrap(root, out)
	}
}

// unwrap reads a payload that names its own event, or is a whole response. It reports
// whether it was either.
func (b *reader) unwrap(root payload.Value, out *emit.Output) (known bool) {
	if message := root.Get("output").Get("message"); message.IsObject() {
		b.message(message, out)
		b.event("messageStop", root, out)
		return b.event("metadata", root, out)
	}
	for member := range root.Members {
		known = b.event(member.Key(), member, out) || known
	}
	return known
}

// event reads an event with this name, and reports whether the name is known.
func (b *reader) event(name string, body payload.Value, out *emit.Output) bool {
	switch name {
	case "contentBlockDelta":
		b.delta(body.Get("contentBlockIndex").Int(), body.Get("delta"), out)
	case "chunk":
		b.chunk(body.Get("bytes"), out)
	case "messageStart":
	case "contentBlockStart":
		b.start(body.Get("contentBlockIndex").Int(), body.Get("start"), out)
	case "contentBlockStop":
		out.CallsOf(0).Settle(body.Get("contentBlockIndex").Int())
	case "messageStop":
		if reason := emit.ReasonOf(body.Get("stopReason")); reason != "" {
			out.Finish(0, emit.FinishOf(reason))
		}
	case "metadata":
		readUsage(body.Get("usage"), out)
		if out.LastFinish.Class != 0 {
			out.End()
		}
	default:
		if !strings.HasSuffix(name, "Exception") {
			return false
		}
		out.Fail(fault.FromAWS(name, body, body.Text()))
	}
	return true
}

// message reads the content of a response that is not streamed.
func (b *reader) message(message payload.Value, out *emit.Output) {
	index := 0
	for block := range out.List(message.Get("content")).Each {
		b.start(index, block, out)
		if !block.Get("toolResult").Given() {
			b.delta(index, block, out)
		}
		for cited := range block.Get("citationsContent").Get("content").Each {
			b.delta(index, cited, out)
		}
		index++
	}
}

// start reads the start of a block. Text and reasoning have none.
func (b *reader) start(index int, start payload.Value, out *emit.Output) {
	if use := start.Get("toolUse"); use.Given() {
		head := stream.Call{
			Index: index, ID: use.Get("toolUseId").Text(), Name: use.Get("name").Text(),
			Server: use.Get("type").Text() == "server_tool_use",
		}
		keepToolUse(use, out.CallsOf(0).Begin(head), out.Message)
	}
	keepToolResult(start.Get("toolResult"), out.Message)
}

func (b *reader) delta(index int, delta payload.Value, out *emit.Output) {
	for member := range delta.Members {
		switch member.Key() {
		case "text":
			out.Add(keepText(out.Message), member)
		case "toolUse":
			out.CallsOf(0).Add(emit.Fragment{Call: stream.Call{Index: index}, Arguments: member.Get("input")})
		case "reasoningContent":
			thought := member.Get("reasoningText").Or(member)
			out.Add(keepReasoning(index, thought, out.Message), thought.Get("text"))
		case "toolResult":
			keepResultContent(member, out.Message)
		}
	}
}

// chunk reads one event of InvokeModelWithResponseStream.
func (b *reader) chunk(encoded payload.Value, out *emit.Output) {
	var err error
	b.decoded, err = base64.StdEncoding.AppendDecode(b.decoded[:0], []byte(encoded.Text()))
	if err != nil {
		out.Fail(fault.Unreadable(err, encoded.Text()))
		return
	}
	text := string(b.decoded)
	if err := b.inner.Parse(text); err != nil {
		out.Fail(fault.Unreadable(err, text))
		return
	}
	root := b.inner.Root()
	known := b.modelEvent(root, out)
	switch {
	case fault.IsSet(root.Get("error")):
		out.Fail(fault.In(root, text))
	case !known:
		out.Fail(fault.Unreadable(errUnknownModel, text))
	case out.Usage == stream.Usage{}:
		metrics := root.Get("amazon-bedrock-invocationMetrics")
		out.SetUsage(stream.Usage{Input: metrics.Get("inputTokenCount").Int(), Output: metrics.Get("outputTokenCount").Int()})
	}
}

// modelEvent reads the content of a chunk, and reports whether its format is known.
func (b *reader) modelEvent(root payload.Value, out *emit.Output) bool {
	switch {
	case b.model != nil:
	case root.Get("chunk").Given(): // A chunk in a chunk would overwrite the index of the outer one.
		return false
	case b.unwrap(root, out), b.plainEvent(root, out), framing.IsKeepAlive(root.Get("type").Text()):
		return true
	case anthropic.Format.Matches(root):
		b.model = anthropic.Format.NewReader()
	case chat.Format.Matches(root):
		b.model = chat.Format.NewReader()
	default:
		return out.LastFinish.Class != 0 // The metrics may come alone, after the finish.
	}
	b.model.Decode(root, framing.Event{}, out)
	return true
}

// plainEvent reads a chunk of one of the plainModels, and reports whether it was one.
func (b *reader) plainEvent(root payload.Value, out *emit.Output) bool {
	for _, keys := range plainModels {
		if text := root.Get(keys.text); text.IsString() {
			out.Add(keepText(out.Message), text)
			if reason := emit.ReasonOf(root.Get(keys.reason)); reason != "" {
				out.Finish(0, emit.FinishOf(reason))
			}
			return true
		}
	}
	return false
}

// readUsage reads the counts of tokens. Nova's own events have other names for the cached input.
func readUsage(usage payload.Value, out *emit.Output) {
	cached := func(name string) int { return cmp.Or(usage.Get(name+"s").Int(), usage.Get(name+"Count").Int()) }
	read, written := cached("cacheReadInputToken"), cached("cacheWriteInputToken")
	out.SetUsage(stream.Usage{Input: usage.Get("inputTokens").Int() + read + written, Output: usage.Get("outputTokens").Int(), Cached: read})
}
