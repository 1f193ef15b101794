package main

import (
	"strings"
	"testing"
)

const declared = `[
	{"type": "function", "function": {"name": "move", "parameters": {"properties": {"x": {"type": "int", "required": true}}, "required": null}}},
	{"type": "function", "function": {"name": "stop"}},
	{"type": "web_search"}
]`

func TestTools(t *testing.T) {
	tools := " --tools " + writeFile(t, "tools.json", declared)
	request := " --tools " + writeFile(t, "request.json", "\ufeff"+`{"model": "m", "tools": `+declared+`}`)
	answer := " --schema " + writeFile(t, "answer.json", `{"required": ["answer"]}`)
	file := func(content string) string { return "stream --tools " + writeFile(t, "bad.json", content) }
	calls := func(each ...string) string { return strings.Join(each, "") + finish(0, "tool_calls") }
	runCases(t, []runCase{
		{name: "good calls", args: "stream" + tools, stdin: calls(call(0, "move", `{"x":1}`), call(1, "stop", "")), stdout: lines(`{"x":1}`, `{}`)},
		{name: "a whole request", args: "stream" + request, stdin: calls(call(0, "move", `{"x":1}`)), stdout: lines(`{"x":1}`)},
		{name: "beside a schema", args: "stream" + tools + answer, stdin: calls(call(0, "move", `{"x":1}`)), stdout: lines(`{"x":1}`)},
		{name: "coerced", args: "stream --coerce" + tools, stdin: calls(call(0, "move", `{"x":"1"}`)), stdout: lines(`{"x":1}`)},
		{
			name: "a call breaks its schema", args: "stream" + tools, stdin: calls(call(0, "move", `{}`), call(1, "stop", `{}`)),
			status: 1, stdout: lines(`{}`), stderr: []string{"/x: is required", "not safe to run"},
		},
		{
			name: "an undeclared tool", args: "stream" + tools, stdin: calls(call(0, "jump", `{"x":1}`)),
			status: 1, stderr: []string{"unknown tool; the tools are move, stop"},
		},
		{name: "words", args: "stream" + tools, stdin: say(0, "Done.") + finish(0, "stop")},
		{name: "words in a text", args: "parse" + tools, stdin: "Done."},
		{name: "words in eval", args: "eval --list --input text -" + tools, stdin: "Done.", stdout: lines(`{"id":"-","place":"-","outcome":"complete","docs":[],"class":"valid"}`)},
		{
			name: "a call left in the text", args: "parse" + tools, stdin: `<tool_call>{"name":"stop","arguments":{}}</tool_call>`,
			status: 1, stdout: lines(`{"name":"stop","arguments":{}}`), stderr: []string{"left in the text"},
		},
		{name: "a call read from the text", args: "parse --text-calls" + tools, stdin: "<function=move><parameter=x>1</parameter></function>", stdout: lines(`{"x":1}`)},
		{name: "a call that a prefix begins", args: "stream --text-calls --prefix [TOOL_CALLS]" + tools, stdin: say(0, `move[ARGS]{"x":1}`) + finish(0, "stop"), stdout: lines(`{"x":1}`)},

		{name: "not JSON", args: file(`[{`), status: 2, stderr: []string{"bad.json: the tools are not JSON"}},
		{name: "no array", args: file(`{"type": "object"}`), status: 2, stderr: []string{"want the tools of a Chat Completions request"}},
		{name: "another API's shape", args: file(`[{"name": "a", "input_schema": {}}]`), status: 2, stderr: []string{`tool 1 has no name under "function"`}},
		{name: "a name twice", args: file(`[{"function": {"name": "a"}}, {"custom": {"name": "a"}}]`), status: 2, stderr: []string{`"a" is declared twice`}},
		{name: "a bad schema", args: file(`[{"function": {"name": "a", "parameters": {"type": "thing"}}}]`), status: 2, stderr: []string{`the tool "a": bad schema`}},
		{name: "both on standard input", args: "stream --tools -", status: 2, stderr: []string{"--tools cannot be standard input"}},
	})
}
