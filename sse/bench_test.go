package sse_test

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
	"github.com/jsondrip/jsondrip/stream"
)

// wires has each format's event for a piece of text, as its provider writes it,
// and its ending.
var wires = []struct{ name, piece, end string }{
	{
		"openai-chat",
		`data: {"id":"chatcmpl-B7kq2ZDSLdYbzqyXn54iajmnPPss9","object":"chat.completion.chunk","created":1773345322,"model":"gpt-4o-2024-08-06",` +
			`"service_tier":"default","system_fingerprint":"fp_97cd4ae281","choices":[{"index":0,"delta":{"content":%s},"logprobs":null,` +
			`"finish_reason":null}],"usage":null,"obfuscation":"jnyP%d"}` + "\n\n",
		"data: [DONE]\n\n",
	},
	{
		"anthropic",
		"event: content_block_delta\n" + `data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":%[1]s}  }` + "\n\n",
		wiretest.Events(`{"type":"message_stop"}`),
	},
	{
		"openai-responses",
		"event: response.output_text.delta\n" + `data: {"type":"response.output_text.delta","content_index":0,"delta":%s,` +
			`"item_id":"msg_00b9cc7a23d047270068faa0f63798819f83c5348ca838d252","logprobs":[],"output_index":0,"sequence_number":%d}` + "\n\n",
		wiretest.Events(`{"type":"response.completed","response":{}}`),
	},
	{
		"gemini",
		`data: {"candidates": [{"content": {"parts": [{"text": %s}],"role": "model"},"index": 0}],"usageMetadata": {"promptTokenCount": 78,` +
			`"candidatesTokenCount": %d},"modelVersion": "gemini-2.5-flash","responseId": "aR-jaMvrOc7shMIP2Mei0AI"}` + "\r\n\r\n",
		wiretest.Events(`{"candidates":[{"finishReason":"STOP"}]}`),
	},
	{
		"ollama",
		`{"model":"qwen3:8b","created_at":"2026-01-02T13:10:07.%09[2]dZ","message":{"role":"assistant","content":%[1]s},"done":false}` + "\n",
		`{"model":"qwen3:8b","done":true}`,
	},
}

// BenchmarkSnapshots times bytes to a snapshot after every event, with the events
// all in memory and with one in each read, as a socket gives them, and then
// also keeping the message to send back.
func BenchmarkSnapshots(b *testing.B) {
	document := "[" + strings.Repeat(`{"id":1207,"name":"Ada Quill","note":"ships on Friday, if the parts come"},`, 135) + "{}]"
	for _, wire := range wires {
		var pieces []string
		for piece := range slices.Chunk([]byte(document), 4) {
			pieces = append(pieces, fmt.Sprintf(wire.piece, strconv.Quote(string(piece)), len(pieces)))
		}
		pieces = append(pieces, wire.end)
		body := strings.Join(pieces, "")
		run := func(name string, open func() io.Reader, opts ...stream.Option) {
			b.Run(wire.name+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(body)))
				for b.Loop() {
					for _, err := range stream.Snapshots(stream.New(sse.FromReader(open()), opts...)) {
						if err != nil {
							b.Fatal(err)
						}
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(pieces)), "ns/event")
			})
		}
		run("memory", func() io.Reader { return strings.NewReader(body) })
		run("socket", func() io.Reader { return &pieceReader{pieces} })
		run("messages", func() io.Reader { return &pieceReader{pieces} }, stream.KeepMessages())
	}
}

// A pieceReader gives one piece in each read. They must fit.
type pieceReader struct{ pieces []string }

func (r *pieceReader) Read(buf []byte) (int, error) {
	if len(r.pieces) == 0 {
		return 0, io.EOF
	}
	n := copy(buf, r.pieces[0])
	r.pieces = r.pieces[1:]
	return n, nil
}
