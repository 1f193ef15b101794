package main

import (
	"encoding/json"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

func Example() {
	main()
	// Output:
	// Let me look.
	// [list: ["notes.txt"]]
	// [read: 买茶, call Lin]
	// - 买茶
	// - Call Lin ab
	// [write: output cut by the token limit inside /content, after 55 bytes]
	// - 买茶
	// - Call Lin
	// [write: wrote 19 bytes]
	// Your list is in `todo.md`.
	//
	// The conversation has 9 messages. The cut call went back as
	// {"role":"assistant","content":"","tool_calls":[{"id":"call_1","type":"function","function":{"name":"write","arguments":"{}"}}]}
	// {"role":"tool","tool_call_id":"call_1","content":"This call was not run, because it was not finished:\n- output cut by the token limit inside /content, after 55 bytes\n\nMake the whole call again. If it was too long, do the work in several shorter calls."}
}

// These find the calls and their results in a conversation of any format.
var (
	callIn   = regexp.MustCompile(`"type":"(function|function_call|tool_use)"|"functionCall"`)
	resultIn = regexp.MustCompile(`"role":"tool"|"type":"(function_call_output|tool_result)"|"functionResponse"`)
)

func TestTheAgentRecoversFromEveryCut(t *testing.T) {
	plan := []streamtest.Call{
		{Name: "read", Arguments: `{"path":"a"}`},
		{Name: "write", Arguments: `{"path":"b","content":"茶\n"}`},
		{Name: "list", Arguments: `{}`},
	}
	outputs := []string{`"from a"`, `"wrote 4 bytes"`, `"[\"a\",\"b\"]"`}
	type outcome struct {
		Err        error
		Folder     folder
		Runs       []int // of each call
		Unanswered int
	}
	for name, c := range map[string]struct {
		api   schema.API
		model streamtest.Response // how it writes its responses
	}{
		"Chat":                   {schema.OpenAIChat, streamtest.Response{}},
		"Responses":              {schema.OpenAIResponses, streamtest.Response{Format: sse.OpenAIResponses}},
		"Anthropic":              {schema.Anthropic, streamtest.Response{Format: sse.Anthropic}},
		"Gemini":                 {schema.Gemini, streamtest.Response{Format: sse.Gemini}},
		"Hermes in the text":     {schema.VLLM, streamtest.Response{Syntax: streamtest.Hermes}},
		"Qwen's XML in the text": {schema.VLLM, streamtest.Response{Syntax: streamtest.QwenXML}},
	} {
		t.Run(name, func(t *testing.T) {
			first := c.model
			first.Reasoning, first.Text, first.Calls = "Hm.", "On it.", plan
			streamtest.EveryCut(t, first, func(run streamtest.Run) (got, want outcome) {
				a := &agent{api: c.api, folder: folder{"a": "from a"}, screen: io.Discard}
				asked := false
				a.ask = func(_ json.RawMessage, history []json.RawMessage) stream.Source {
					if !asked {
						asked = true
						return run.Source()
					}
					next := c.model // It makes the calls that have no output yet.
					next.Text = "Done."
					for i, call := range plan {
						if !strings.Contains(request(t, history), outputs[i]) {
							next.Calls = append(next.Calls, call)
						}
					}
					return next.Source()
				}

				got = outcome{Err: a.run(t.Context()), Folder: a.folder}
				sent := request(t, a.history)
				for _, output := range outputs {
					got.Runs = append(got.Runs, strings.Count(sent, output))
				}
				got.Unanswered = len(callIn.FindAllString(sent, -1)) - len(resultIn.FindAllString(sent, -1))
				return got, outcome{Folder: folder{"a": "from a", "b": "茶\n"}, Runs: []int{1, 1, 1}}
			})
		})
	}
}

var argumentsIn = regexp.MustCompile(`"arguments":("(?:[^"\\]|\\.)*")`)

// request returns a conversation as JSON, after checking what a provider would.
func request(t *testing.T, history []json.RawMessage) string {
	t.Helper()
	data, err := json.Marshal(history)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range argumentsIn.FindAllSubmatch(data, -1) {
		var arguments string
		if json.Unmarshal(match[1], &arguments) != nil || !json.Valid([]byte(arguments)) {
			t.Errorf("the arguments %s are not JSON", match[1])
		}
	}
	return string(data)
}
