package sse_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// sentBack returns the messages of a body, one on each line.
func sentBack(t *testing.T, body string) string {
	t.Helper()
	s := stream.New(sse.FromReader(strings.NewReader(body)), stream.KeepMessages())
	messages, err := s.Messages()
	again, _ := s.Messages()
	if diff := cmp.Diff(messages, again); err != nil || diff != "" {
		t.Fatalf("%q: %v, and asking again gives:\n%s", body, err, diff)
	}
	var lines []string
	for _, message := range messages {
		if !json.Valid(message) {
			t.Fatalf("%q gives %s, which is not JSON", body, message)
		}
		lines = append(lines, string(message))
	}
	return strings.Join(lines, "\n")
}

func blockStart(index int, block string) string {
	return fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":{%s}}`, index, block)
}

func blockDelta(index int, delta string) string {
	return fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":{%s}}`, index, delta)
}

func itemEvent(name string, index int, members string) string {
	return fmt.Sprintf(`{"type":"response.%s","output_index":%d,%s}`, name, index, members)
}

func TestMessages(t *testing.T) {
	const (
		messageStop = `{"type":"message_stop"}`
		completed   = `{"type":"response.completed","response":{"output":[]}}`
		thought     = `{"type":"reasoning","id":"r","summary":[],"encrypted_content":"whole"}`
	)
	for _, tt := range []struct{ name, body, want string }{
		{
			"Chat",
			events(delta(`"role":"assistant","reasoning_content":"h","channel":"analysis"`), delta(`"reasoning_content":"m","content":"o\ud83d"`),
				delta(`"content":"\ude00","annotations":[{"n":1}],"new":{"a":1}`), delta(`"annotations":[{"n":2}],"new":{"b":"2"}`), chunk(`"index":1,"delta":{"content":"other"}`),
				fragments(`{"index":0,"id":"a","function":{"name":"f","arguments":"{'x': 1,"},"extra_content":{"google":{"thought_signature":"s"}}}`),
				fragments(`{"index":0,"function":{"arguments":"}"}},{"index":1,"id":"b","custom":{"name":"sh","input":"ls \"a\""}}`),
				fragments(`{"index":2,"id":"c","function":{"name":"g","arguments":"{\"cut\":\"ab"}}`), finish("length")),
			`{"role":"assistant","content":"o😀","annotations":[{"n":1},{"n":2}],"new":{"a":1,"b":"2"},"tool_calls":[` +
				`{"id":"a","type":"function","function":{"name":"f","arguments":"{\"x\":1}"},"extra_content":{"google":{"thought_signature":"s"}}},` +
				`{"id":"b","type":"custom","custom":{"name":"sh","input":"ls \"a\""}},` +
				`{"id":"c","type":"function","function":{"name":"g","arguments":"{}"}}],"reasoning_content":"hm"}`,
		},
		{"DeepSeek with no reasoning", events(delta(`"content":"a","reasoning_content":null`), stop), `{"role":"assistant","content":"a","reasoning_content":""}`},
		{
			"OpenRouter's details",
			events(delta(`"reasoning":"h","reasoning_details":[{"type":"reasoning.text","index":0,"text":"h","signature":null}]`),
				delta(`"reasoning":"m","reasoning_details":[{"type":"reasoning.text","index":0,"text":"m","signature":"s"},{"type":"reasoning.encrypted","data":"1"},{"type":"reasoning.encrypted","data":"2"}]`), stop),
			`{"role":"assistant","content":"","reasoning_details":[{"type":"reasoning.text","index":0,"text":"hm","signature":"s"},` +
				`{"type":"reasoning.encrypted","data":"1"},{"type":"reasoning.encrypted","data":"2"}],"reasoning":"hm"}`,
		},
		{
			"Mistral's parts", events(delta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]}]`), delta(`"content":"a"`), stop),
			`{"role":"assistant","content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"text","text":"a"}]}`,
		},
		{"the old single call", events(delta(`"function_call":{"name":"f","arguments":""}`), stop), `{"role":"assistant","content":"","function_call":{"name":"f","arguments":"{}"}}`},
		{"not streamed", `{"choices":[{"message":{"role":"assistant","content":null,"refusal":"no"}}]}`, `{"role":"assistant","content":"","refusal":"no"}`},
		{"nothing came", events(delta(`"role":"assistant","content":""`)), ""},
		{"no format", "", ""},

		{
			"Anthropic",
			events(blockStart(0, `"type":"thinking","thinking":"","signature":""`), blockDelta(0, `"type":"thinking_delta","thinking":"hm"`), blockDelta(0, `"type":"signature_delta","signature":"s"`),
				blockStart(1, `"type":"redacted_thinking","data":"d"`), blockStart(2, `"type":"text","text":""`), blockStart(3, `"type":"tool_use","id":"a","name":"f","input":{}`),
				blockStart(5, `"type":"text","text":"o","citations":[]`), blockDelta(5, `"type":"citations_delta","citation":{"n":[1,2]}`),
				blockDelta(5, `"type":"text_delta","text":"k"`), blockStart(6, `"type":"compaction","content":null`), blockDelta(6, `"type":"compaction_delta","content":"c"`),
				blockStart(7, `"type":"server_tool_use","id":"b","name":"g","input":{}`), blockDelta(7, `"type":"input_json_delta","partial_json":"{\"q\": 1}"`), messageStop),
			`{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"s"},{"type":"redacted_thinking","data":"d"},` +
				`{"type":"tool_use","id":"a","name":"f","input":{}},{"type":"text","text":"ok","citations":[{"n":[1,2]}]},` +
				`{"type":"compaction","content":"c"},{"type":"server_tool_use","id":"b","name":"g","input":{"q": 1}}]}`,
		},
		{"a turn that ends in thinking", events(blockStart(0, `"type":"thinking","thinking":"hm","signature":"s"`), blockStart(1, `"type":"text","text":""`)), ""},
		{"thinking cut before its signature", events(blockStart(0, `"type":"thinking","thinking":"hm","signature":""`)), ""},
		{
			"a server's call cut before its result", events(blockDelta(0, `"type":"text_delta","text":"a"`), blockStart(1, `"type":"server_tool_use","id":"b","name":"g"`)),
			`{"role":"assistant","content":[{"type":"text","text":"a"}]}`,
		},

		{
			"Responses",
			events(itemEvent("output_item.added", 0, `"item":{"type":"reasoning","id":"r","encrypted_content":"half"}`), itemEvent("output_item.done", 0, `"item":`+thought),
				itemEvent("output_item.added", 1, `"item":{"type":"message","phase":"commentary","content":[]}`), itemEvent("output_text.delta", 1, `"delta":"a"`),
				itemEvent("output_item.done", 1, `"item":{"type":"message","phase":"commentary","content":[]}`), itemEvent("output_item.done", 2, `"item":{"type":"web_search_call","n":1}`),
				itemEvent("output_item.done", 3, `"item":{"type":"function_call","call_id":"c","namespace":"n","name":"f","arguments":"{x:1}"}`), completed),
			thought + "\n" + `{"type":"message","phase":"commentary","content":[{"type":"output_text","text":"a","annotations":[]}]}` + "\n" + `{"type":"web_search_call","n":1}` + "\n" +
				`{"type":"function_call","call_id":"c","namespace":"n","name":"f","arguments":"{\"x\":1}"}`,
		},
		{
			"a cut call",
			events(itemEvent("output_item.done", 0, `"item":`+thought), itemEvent("output_item.added", 1, `"item":{"type":"function_call","call_id":"c","name":"f","status":"in_progress"}`),
				itemEvent("function_call_arguments.delta", 1, `"delta":"{\"a"`)),
			thought + "\n" + `{"type":"function_call","call_id":"c","name":"f","status":"incomplete","arguments":"{}"}`,
		},
		{"reasoning that led to nothing", events(itemEvent("output_item.done", 0, `"item":`+thought), itemEvent("output_item.added", 1, `"item":{"type":"message"}`)), ""},

		{
			"Gemini",
			events(candidate(`{"text":"h","thought":true}`, ""), candidate(`{"text":"m","thought":true},{"text":"o"},{"text":""}`, ""), candidate(`{"text":"k"},{"text":"","thoughtSignature":"1"}`, ""),
				candidate(`{"text":"!"},{"executableCode":{"code":"c"}},{"functionCall":{"name":"f"},"thoughtSignature":"2"},{"functionCall":{"name":"g","willContinue":true}}`, ""),
				candidate(`{"functionCall":{"partialArgs":[{"jsonPath":"$.a","numberValue":1}]},"thoughtSignature":"3"}`, "")),
			`{"role":"model","parts":[{"text":"hm","thought":true},{"text":"ok"},{"text":"","thoughtSignature":"1"},{"text":"!"},{"executableCode":{"code":"c"}},` +
				`{"functionCall":{"name":"f","args":{}},"thoughtSignature":"2"},{"functionCall":{"name":"g","args":{"a":1}},"thoughtSignature":"3"}]}`,
		},
		{
			"Ollama",
			`{"message":{"thinking":"hm"},"done":false}{"message":{"content":"ok","images":["i"],"tool_calls":[{"id":"a","function":{"index":0,"name":"f","arguments":{"x":1}}}]},"done":true}`,
			`{"role":"assistant","content":"ok","thinking":"hm","images":["i"],"tool_calls":[{"id":"a","function":{"index":0,"name":"f","arguments":{"x":1}}}]}`,
		},
	} {
		if diff := cmp.Diff(tt.want, sentBack(t, tt.body)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tt.name, diff)
		}
	}
}

// A cut anywhere must leave JSON that a provider can read.
func TestMessagesOfCutRecordings(t *testing.T) {
	eachRecording(t, func(t *testing.T, body []byte, _ labels) {
		for n := len(body); n > 0; n = bytes.LastIndexByte(body[:n*7/8], '\n') {
			sentBack(t, string(body[:n]))
		}
	})
}

// Package retry replaces the text with the answer that it joined from several responses.
func TestMessageWithAJoinedAnswer(t *testing.T) {
	for _, body := range []string{
		events(delta(`"content":"old"`), stop), events(stop),
		events(blockStart(0, `"type":"text","text":"old"`), blockStart(1, `"type":"text","text":"old"`)), events(`{"type":"message_stop"}`),
		events(itemEvent("output_item.done", 0, `"item":{"type":"message","content":[{"type":"output_text","text":"old"}]}`)), events(itemEvent("created", 0, `"response":{}`)),
		events(candidate(`{"text":"old"},{"text":"old","thoughtSignature":"s"}`, "")), events(candidate(``, "")),
		`{"response":"old","done":true}`,
	} {
		source := sse.FromReader(strings.NewReader(body))
		stream.New(source, stream.KeepMessages()).Wait()
		messenger, _ := sources.Find[sources.Messenger](source)
		messages, err := messenger.Messages(sources.Turn{Text: "joined"})
		if got := fmt.Sprintf("%s", messages); err != nil || strings.Count(got, "joined") != 1 || strings.Contains(got, "old") {
			t.Errorf("%q: %s, %v", body, got, err)
		}
	}
}

func TestMessageIsBounded(t *testing.T) {
	source := sse.FromReader(endless(events(blockStart(0, `"type":"unknown"`))))
	defer source.Close()
	messenger, _ := sources.Find[sources.Messenger](source)
	messenger.KeepMessages(10_000)
	_, err := source.Next()
	if limit, ok := errors.AsType[*partial.LimitError](err); !ok || limit.Limit != sse.LimitMessageSize {
		t.Errorf("got %v, want the limit on the message", err)
	}
}
