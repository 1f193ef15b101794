package sse_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
	"github.com/jsondrip/jsondrip/stream"
)

func TestMessages(t *testing.T) {
	const (
		messageStop = `{"type":"message_stop"}`
		completed   = `{"type":"response.completed","response":{"output":[]}}`
		thought     = `{"type":"reasoning","id":"r","summary":[],"encrypted_content":"whole"}`
	)
	for _, tt := range []struct{ name, body, want string }{
		{
			"Chat",
			wiretest.Events(wiretest.ChatDelta(`"role":"assistant","reasoning_content":"h","channel":"analysis"`), wiretest.ChatDelta(`"reasoning_content":"m","content":"o\ud83d"`),
				wiretest.ChatDelta(`"content":"\ude00","annotations":[{"n":1}],"new":{"a":1}`), wiretest.ChatDelta(`"annotations":[{"n":2}],"new":{"b":"2"}`), wiretest.ChatChunk(`"index":1,"delta":{"content":"other"}`),
				wiretest.ChatCalls(`{"index":0,"id":"a","function":{"name":"f","arguments":"{'x': 1,"},"extra_content":{"google":{"thought_signature":"s"}}}`),
				wiretest.ChatCalls(`{"index":0,"function":{"arguments":"}"}},{"index":1,"id":"b","custom":{"name":"sh","input":"ls \"a\""}}`),
				wiretest.ChatCalls(`{"index":2,"id":"c","function":{"name":"g","arguments":"{\"cut\":\"ab"}}`), wiretest.ChatFinish("length")),
			`{"role":"assistant","content":"o😀","annotations":[{"n":1},{"n":2}],"new":{"a":1,"b":"2"},"tool_calls":[` +
				`{"id":"a","type":"function","function":{"name":"f","arguments":"{\"x\":1}"},"extra_content":{"google":{"thought_signature":"s"}}},` +
				`{"id":"b","type":"custom","custom":{"name":"sh","input":"ls \"a\""}},` +
				`{"id":"c","type":"function","function":{"name":"g","arguments":"{}"}}],"reasoning_content":"hm"}`,
		},
		{"DeepSeek with no reasoning", wiretest.Events(wiretest.ChatDelta(`"content":"a","reasoning_content":null`), wiretest.ChatStop), `{"role":"assistant","content":"a","reasoning_content":""}`},
		{
			"OpenRouter's details",
			wiretest.Events(wiretest.ChatDelta(`"reasoning":"h","reasoning_details":[{"type":"reasoning.text","index":0,"text":"h","signature":null}]`),
				wiretest.ChatDelta(`"reasoning":"m","reasoning_details":[{"type":"reasoning.text","index":0,"text":"m","signature":"s"},{"type":"reasoning.encrypted","data":"1"},{"type":"reasoning.encrypted","data":"2"}]`), wiretest.ChatStop),
			`{"role":"assistant","content":"","reasoning_details":[{"type":"reasoning.text","index":0,"text":"hm","signature":"s"},` +
				`{"type":"reasoning.encrypted","data":"1"},{"type":"reasoning.encrypted","data":"2"}],"reasoning":"hm"}`,
		},
		{
			"Mistral's parts", wiretest.Events(wiretest.ChatDelta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]}]`), wiretest.ChatDelta(`"content":"a"`), wiretest.ChatStop),
			`{"role":"assistant","content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"text","text":"a"}]}`,
		},
		{"the old single call", wiretest.Events(wiretest.ChatDelta(`"function_call":{"name":"f","arguments":""}`), wiretest.ChatStop), `{"role":"assistant","content":"","function_call":{"name":"f","arguments":"{}"}}`},
		{"not streamed", `{"choices":[{"message":{"role":"assistant","content":null,"refusal":"no"}}]}`, `{"role":"assistant","content":"","refusal":"no"}`},
		{"nothing came", wiretest.Events(wiretest.ChatDelta(`"role":"assistant","content":""`)), ""},
		{"no format", "", ""},

		{
			"Anthropic",
			wiretest.Events(wiretest.BlockStart(0, `"type":"thinking","thinking":"","signature":""`), wiretest.BlockDelta(0, `"type":"thinking_delta","thinking":"hm"`), wiretest.BlockDelta(0, `"type":"signature_delta","signature":"s"`),
				wiretest.BlockStart(1, `"type":"redacted_thinking","data":"d"`), wiretest.BlockStart(2, `"type":"text","text":""`), wiretest.BlockStart(3, `"type":"tool_use","id":"a","name":"f","input":{}`),
				wiretest.BlockStart(5, `"type":"text","text":"o","citations":[]`), wiretest.BlockDelta(5, `"type":"citations_delta","citation":{"n":[1,2]}`),
				wiretest.BlockDelta(5, `"type":"text_delta","text":"k"`), wiretest.BlockStart(6, `"type":"compaction","content":null`), wiretest.BlockDelta(6, `"type":"compaction_delta","content":"c"`),
				wiretest.BlockStart(7, `"type":"server_tool_use","id":"b","name":"g","input":{}`), wiretest.BlockDelta(7, `"type":"input_json_delta","partial_json":"{\"q\": 1}"`), messageStop),
			`{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"s"},{"type":"redacted_thinking","data":"d"},` +
				`{"type":"tool_use","id":"a","name":"f","input":{}},{"type":"text","text":"ok","citations":[{"n":[1,2]}]},` +
				`{"type":"compaction","content":"c"},{"type":"server_tool_use","id":"b","name":"g","input":{"q": 1}}]}`,
		},
		{"a turn that ends in thinking", wiretest.Events(wiretest.BlockStart(0, `"type":"thinking","thinking":"hm","signature":"s"`), wiretest.BlockStart(1, `"type":"text","text":""`)), ""},
		{"thinking cut before its signature", wiretest.Events(wiretest.BlockStart(0, `"type":"thinking","thinking":"hm","signature":""`)), ""},
		{
			"a server's call cut before its result", wiretest.Events(wiretest.BlockDelta(0, `"type":"text_delta","text":"a"`), wiretest.BlockStart(1, `"type":"server_tool_use","id":"b","name":"g"`)),
			`{"role":"assistant","content":[{"type":"text","text":"a"}]}`,
		},

		{
			"Responses",
			wiretest.Events(wiretest.ItemEvent("output_item.added", 0, `"item":{"type":"reasoning","id":"r","encrypted_content":"half"}`), wiretest.ItemEvent("output_item.done", 0, `"item":`+thought),
				wiretest.ItemEvent("output_item.added", 1, `"item":{"type":"message","phase":"commentary","content":[]}`), wiretest.ItemEvent("output_text.delta", 1, `"delta":"a"`),
				wiretest.ItemEvent("output_item.done", 1, `"item":{"type":"message","phase":"commentary","content":[]}`), wiretest.ItemEvent("output_item.done", 2, `"item":{"type":"web_search_call","n":1}`),
				wiretest.ItemEvent("output_item.done", 3, `"item":{"type":"function_call","call_id":"c","namespace":"n","name":"f","arguments":"{x:1}"}`), completed),
			thought + "\n" + `{"type":"message","phase":"commentary","content":[{"type":"output_text","text":"a","annotations":[]}]}` + "\n" + `{"type":"web_search_call","n":1}` + "\n" +
				`{"type":"function_call","call_id":"c","namespace":"n","name":"f","arguments":"{\"x\":1}"}`,
		},
		{
			"a cut call",
			wiretest.Events(wiretest.ItemEvent("output_item.done", 0, `"item":`+thought), wiretest.ItemEvent("output_item.added", 1, `"item":{"type":"function_call","call_id":"c","name":"f","status":"in_progress"}`),
				wiretest.ItemEvent("function_call_arguments.delta", 1, `"delta":"{\"a"`)),
			thought + "\n" + `{"type":"function_call","call_id":"c","name":"f","status":"incomplete","arguments":"{}"}`,
		},
		{"reasoning that led to nothing", wiretest.Events(wiretest.ItemEvent("output_item.done", 0, `"item":`+thought), wiretest.ItemEvent("output_item.added", 1, `"item":{"type":"message"}`)), ""},

		{
			"Gemini",
			wiretest.Events(wiretest.GeminiCandidate(`{"text":"h","thought":true}`, ""), wiretest.GeminiCandidate(`{"text":"m","thought":true},{"text":"o"},{"text":""}`, ""), wiretest.GeminiCandidate(`{"text":"k"},{"text":"","thoughtSignature":"1"}`, ""),
				wiretest.GeminiCandidate(`{"text":"!"},{"executableCode":{"code":"c"}},{"functionCall":{"name":"f"},"thoughtSignature":"2"},{"functionCall":{"name":"g","willContinue":true}}`, ""),
				wiretest.GeminiCandidate(`{"functionCall":{"partialArgs":[{"jsonPath":"$.a","numberValue":1}]},"thoughtSignature":"3"}`, "")),
			`{"role":"model","parts":[{"text":"hm","thought":true},{"text":"ok"},{"text":"","thoughtSignature":"1"},{"text":"!"},{"executableCode":{"code":"c"}},` +
				`{"functionCall":{"name":"f","args":{}},"thoughtSignature":"2"},{"functionCall":{"name":"g","args":{"a":1}},"thoughtSignature":"3"}]}`,
		},
		{
			"Ollama",
			`{"message":{"thinking":"hm"},"done":false}{"message":{"content":"ok","images":["i"],"tool_calls":[{"id":"a","function":{"index":0,"name":"f","arguments":{"x":1}}}]},"done":true}`,
			`{"role":"assistant","content":"ok","thinking":"hm","images":["i"],"tool_calls":[{"id":"a","function":{"index":0,"name":"f","arguments":{"x":1}}}]}`,
		},
	} {
		if diff := cmp.Diff(tt.want, wiretest.SentBack(t, tt.body)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tt.name, diff)
		}
	}
}

// A cut anywhere must leave JSON that a provider can read.
func TestMessagesOfCutRecordings(t *testing.T) {
	eachRecording(t, func(t *testing.T, body []byte, _ labels) {
		for n := len(body); n > 0; n = bytes.LastIndexByte(body[:n*7/8], '\n') {
			wiretest.SentBack(t, string(body[:n]))
		}
	})
}

// Package retry replaces the text with the answer that it joined from several responses.
func TestMessageWithAJoinedAnswer(t *testing.T) {
	for _, body := range []string{
		wiretest.Events(wiretest.ChatDelta(`"content":"old"`), wiretest.ChatStop), wiretest.Events(wiretest.ChatStop),
		wiretest.Events(wiretest.BlockStart(0, `"type":"text","text":"old"`), wiretest.BlockStart(1, `"type":"text","text":"old"`)), wiretest.Events(`{"type":"message_stop"}`),
		wiretest.Events(wiretest.ItemEvent("output_item.done", 0, `"item":{"type":"message","content":[{"type":"output_text","text":"old"}]}`)), wiretest.Events(wiretest.ItemEvent("created", 0, `"response":{}`)),
		wiretest.Events(wiretest.GeminiCandidate(`{"text":"old"},{"text":"old","thoughtSignature":"s"}`, "")), wiretest.Events(wiretest.GeminiCandidate(``, "")),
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
	source := sse.FromReader(wiretest.Endless(wiretest.Events(wiretest.BlockStart(0, `"type":"unknown"`))))
	defer source.Close()
	messenger, _ := sources.Find[sources.Messenger](source)
	messenger.KeepMessages(10_000)
	_, err := source.Next()
	if limit, ok := errors.AsType[*partial.LimitError](err); !ok || limit.Limit != sse.LimitMessageSize {
		t.Errorf("got %v, want the limit on the message", err)
	}
}

// The cases are model-written and model-labelled, after the providers' SDKs.
func TestReportedMessages(t *testing.T) {
	cases, err := os.ReadFile("testdata/messages.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(cases) {
		var tt struct {
			ID, Input  string
			Has, Lacks []string
		}
		if err := json.Unmarshal(line, &tt); err != nil {
			t.Fatal(err)
		}
		message := wiretest.SentBack(t, tt.Input)
		for _, text := range tt.Has {
			if !strings.Contains(message, text) {
				t.Errorf("%s: %s is missing from %s", tt.ID, text, message)
			}
		}
		for _, text := range tt.Lacks {
			if strings.Contains(message, text) {
				t.Errorf("%s: %s is left in %s", tt.ID, text, message)
			}
		}
	}
}
