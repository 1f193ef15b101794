package sse_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// These tests are about what a provider would refuse or misread in the turn that goes back.

func incompleteBlock(index int) string {
	return fmt.Sprintf(`{"type":"content_block_stop","index":%d,"incomplete":true}`, index)
}

func TestAnthropicBlocksThatGoBack(t *testing.T) {
	const (
		text      = `"type":"text","text":"a"`
		thinking  = `"type":"thinking","thinking":"hm","signature":"s"`
		redacted  = `"type":"redacted_thinking","data":"d"`
		connector = `"type":"connector_text"`
		call      = `"type":"tool_use","id":"t","name":"f","input":{}`
		search1   = `"type":"server_tool_use","id":"s1","name":"search","input":{}`
		search2   = `"type":"mcp_tool_use","id":"s2","name":"search","input":{}`
		result1   = `"type":"web_search_tool_result","tool_use_id":"s1"`
		fallback  = `"type":"fallback"`

		incomplete = "" // marks the block before it, whose index the next block reuses
	)
	for _, tt := range []struct {
		name, reason string
		blocks, want []string
	}{
		{
			"before a fallback", "tool_use",
			[]string{thinking, redacted, connector, text, call, search1, search2, result1, fallback, thinking, call},
			[]string{text, search1, result1, fallback, thinking, call},
		},
		{"two fallbacks", "end_turn", []string{fallback, thinking, text, fallback, text}, []string{fallback, text, fallback, text}},
		{"a result after the fallback", "end_turn", []string{search1, fallback, result1}, []string{search1, fallback, result1}},
		{"an incomplete call", "max_tokens", []string{text, call, incomplete}, []string{text}},
		{"incomplete text", "end_turn", []string{text, incomplete, fallback, text}, []string{fallback, text}},
		{"a cut between results", "", []string{search1, search2, result1}, []string{search1, result1}},
		{"thinking that a cut leaves last", "max_tokens", []string{text, thinking, search1}, []string{text}},
		{"a pause", "pause_turn", []string{search1, search2, result1}, []string{search1, search2, result1}},
		{"a stop for the caller's tool", "tool_use", []string{search1, call}, []string{search1, call}},
	} {
		var payloads []string
		index := -1
		for _, block := range tt.blocks {
			if block == incomplete {
				payloads = append(payloads, incompleteBlock(index))
				index--
				continue
			}
			index++
			payloads = append(payloads, blockStart(index, block))
		}
		payloads = append(payloads, `{"type":"message_delta","delta":{"stop_reason":"`+tt.reason+`"}}`)
		want := `{"role":"assistant","content":[{` + strings.Join(tt.want, "},{") + `}]}`
		if diff := cmp.Diff(want, sentBack(t, events(payloads...))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tt.name, diff)
		}
	}
}

func TestChatMembersThatGoBack(t *testing.T) {
	thought := func(format, signature string) string {
		return fmt.Sprintf(`{"type":"reasoning.text","format":%q,"index":0,"signature":%q,"text":"hm"}`, format, signature)
	}
	reasoned := func(details string) string { return delta(`"reasoning":"hm","reasoning_details":[` + details + `]`) }
	const encrypted = `{"type":"reasoning.encrypted","data":"d"}`
	text := delta(`"content":"a"`)
	for _, tt := range []struct{ name, body, want string }{
		{"only unsigned reasoning", events(reasoned(thought("anthropic-claude-v1", "")), finish("length")), ""},
		{"unsigned reasoning", events(reasoned(thought("anthropic-claude-v1", "")), text), `{"role":"assistant","content":"a"}`},
		{
			"unsigned beside encrypted reasoning", events(reasoned(thought("google-gemini-v1", "")+","+encrypted), text),
			`{"role":"assistant","content":"a","reasoning_details":[` + encrypted + `],"reasoning":"hm"}`,
		},
		{
			"signed reasoning", events(reasoned(thought("anthropic-claude-v1", "s")), text),
			`{"role":"assistant","content":"a","reasoning_details":[` + thought("anthropic-claude-v1", "s") + `],"reasoning":"hm"}`,
		},
		{
			"a model that does not sign", events(reasoned(thought("unknown", "")), text),
			`{"role":"assistant","content":"a","reasoning_details":[{"type":"reasoning.text","format":"unknown","index":0,"text":"hm"}],"reasoning":"hm"}`,
		},
		{
			"Mistral's signature", events(delta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}],"signature":"s"}]`), text),
			`{"role":"assistant","content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}],"signature":"s"},{"type":"text","text":"a"}]}`,
		},
		{"Groq's executed tools", events(delta(`"executed_tools":[{"index":0,"type":"search"}]`), text), `{"role":"assistant","content":"a"}`},
	} {
		if diff := cmp.Diff(tt.want, sentBack(t, tt.body)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tt.name, diff)
		}
	}
}

func TestBedrockBlocksThatGoBack(t *testing.T) {
	redacted := func(index int, data string) string {
		return converseDelta(index, `"reasoningContent":{"redactedContent":"`+data+`"}`)
	}
	search := func(index int, id string) string {
		return converseCall(index, `"toolUseId":"`+id+`","name":"search","type":"server_tool_use"`)
	}
	text := converseDelta(9, `"text":"a"`)
	for _, tt := range []struct{ name, body, want string }{
		{"unsigned reasoning", events(converseDelta(0, `"reasoningContent":{"text":"hm"}`), text, messageStopped("end_turn")), `{"text":"a"}`},
		{
			"encrypted reasoning in pieces", events(redacted(0, "YQ=="), redacted(0, "YmNk"), redacted(0, "ZQ=="), redacted(1, "Zg=="), text),
			`{"reasoningContent":{"redactedContent":"YWJjZGU="}},{"reasoningContent":{"redactedContent":"Zg=="}},{"text":"a"}`,
		},
		{"markup in a name", events(converseCall(0, `"toolUseId":"c","name":"get_a-1<|end|>"`)), `{"toolUse":{"toolUseId":"c","name":"get_a-1end","input":{}}}`},
		{
			"a cut between results", events(search(0, "s1"), search(1, "s2"), blockEvent("Start", 2, `,"start":{"toolResult":{"toolUseId":"s1"}}`)),
			`{"toolUse":{"toolUseId":"s1","name":"search","type":"server_tool_use","input":{}}},{"toolResult":{"toolUseId":"s1","content":[]}}`,
		},
	} {
		if diff := cmp.Diff(`{"role":"assistant","content":[`+tt.want+`]}`, sentBack(t, tt.body)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tt.name, diff)
		}
	}
}

func TestInteractionsStepsThatGoBack(t *testing.T) {
	const (
		search1 = `"type":"google_search_call","id":"s1"`
		search2 = `"type":"google_search_call","id":"s2"`
		result1 = `"type":"google_search_result","call_id":"s1"`
	)
	got := sentBack(t, events(stepStart(0, search1), stepStart(1, search2), stepStart(2, result1)))
	if diff := cmp.Diff("{"+search1+"}\n{"+result1+"}", got); diff != "" {
		t.Errorf("a cut between results (-want +got):\n%s", diff)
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
		message := sentBack(t, tt.Input)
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
