package sse_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/bedrock"
	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
	"github.com/jsondrip/jsondrip/stream"
)

// paddedFrame pads an event as Bedrock does, by a length that changes with n.
func paddedFrame(name, members string, n int) string {
	const padding = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ012345678"
	message := eventstream.Message{Payload: fmt.Appendf(nil, `{%s,"p":%q}`, members, padding[:1+n*37%len(padding)])}
	message.Headers.Set(":event-type", eventstream.StringValue(name))
	message.Headers.Set(":content-type", eventstream.StringValue("application/json"))
	message.Headers.Set(":message-type", eventstream.StringValue("event"))
	var frame strings.Builder
	_ = eventstream.NewEncoder().Encode(&frame, message)
	return frame.String()
}

func chunkFrame(payload string, n int) string {
	return paddedFrame("chunk", `"bytes":"`+base64.StdEncoding.EncodeToString([]byte(payload))+`"`, n)
}

func dashScopeEvent(text, reason string, n int) string {
	return fmt.Sprintf("id:%[3]d\nevent:result\n:HTTP_STATUS/200\n"+`data:{"output":{"choices":[{"message":{"content":%[1]q,"role":"assistant"},"finish_reason":%[2]q}]},`+
		`"usage":{"total_tokens":1%[3]d,"output_tokens":%[3]d,"input_tokens":19,"prompt_tokens_details":{"cached_tokens":0}},`+
		`"request_id":"14b9983a-83d6-491f-9ea0-ada34f950fa1"}`+"\n\n", text, reason, n+1)
}

// BenchmarkCostPerByte compares other formats with Chat, from bytes to a snapshot after
// every event. Each event has four bytes of the answer.
func BenchmarkCostPerByte(b *testing.B) {
	document := "[" + strings.Repeat(`{"id":1207,"name":"Ada Quill","note":"ships on Friday, if the parts come"},`, 135) + "{}]"
	for _, format := range []struct {
		name  string
		event func(text string, n int) string
		end   string
	}{
		{"openai-chat", func(text string, n int) string { return fmt.Sprintf(wires[0].piece, strconv.Quote(text), n) }, wires[0].end},
		{"bedrock-converse", func(text string, n int) string {
			return paddedFrame("contentBlockDelta", fmt.Sprintf(`"contentBlockIndex":0,"delta":{"text":%q}`, text), n)
		}, paddedFrame("messageStop", `"stopReason":"end_turn"`, 0)},
		{"bedrock-claude", func(text string, n int) string {
			return chunkFrame(wiretest.BlockDelta(0, fmt.Sprintf(`"type":"text_delta","text":%q`, text)), n)
		}, chunkFrame(`{"type":"message_stop"}`, 0)},
		{"bedrock-nova", func(text string, n int) string {
			return chunkFrame(wiretest.ConverseDelta(n, fmt.Sprintf(`"text":%q`, text)), n) + chunkFrame(wiretest.ConverseEvent("Stop", n, ""), n+1)
		}, chunkFrame(wiretest.ConverseStop("end_turn"), 0)},
		{"dashscope-incremental", func(text string, n int) string { return dashScopeEvent(text, "null", n) }, dashScopeEvent("", "stop", 9999)},
		{"dashscope-cumulative", func(text string, n int) string { return dashScopeEvent(document[:4*n]+text, "null", n) }, dashScopeEvent(document, "stop", 9999)},
		{"gemini-interactions", func(text string, _ int) string {
			return "event: step.delta\n" + wiretest.Events(wiretest.StepDelta(1, fmt.Sprintf(`"text":%q,"type":"text"`, text)))
		}, wiretest.Events(wiretest.InteractionEnded("completed", ""))},
	} {
		var body strings.Builder
		for n, text := range slices.Collect(slices.Chunk([]byte(document), 4)) {
			body.WriteString(format.event(string(text), n))
		}
		body.WriteString(format.end)
		b.Run(format.name, func(b *testing.B) {
			b.SetBytes(int64(body.Len()))
			for b.Loop() {
				for _, err := range stream.Snapshots(stream.New(sse.FromReader(strings.NewReader(body.String()), bedrock.Frames()))) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
