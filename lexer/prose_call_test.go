package lexer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/lexer"
)

// headerCalls has a call in each syntax whose arguments are no document. The %s is a JSON value.
var headerCalls = []struct{ syntax, text string }{
	{"Mistral", `[TOOL_CALLS]f[ARGS]{"a": %s}`},
	{"Mistral", `[TOOL_CALLS]天气[CALL_ID]a1[ARGS]{"a": %s}`},
	{"Mistral", `f[ARGS]{"a": %s}`},
	{"DeepSeek", "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>f\n```json\n{\"a\": %s}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>"},
	{"DeepSeek", `f<｜tool▁sep｜>{"a": %s}`},
	{"Kimi", `<|tool_calls_section_begin|><|tool_call_begin|>functions.f:0<|tool_call_argument_begin|>{"a": %s}<|tool_call_end|>`},
	{"Kimi", `functions.f:0{"a": %s}`},
	{"Harmony", `<|channel|>commentary to=functions.f <|constrain|>json<|message|>{"a": %s}<|call|>`},
	{"Harmony", `<|channel|>analysis to=f<|message|>{"a": %s}`},
	{"Harmony", `<|start|>assistant to=f<|channel|>analysis<|message|>{"a": %s}<|call|>`},
	{"Harmony", `commentary to=functions.f json{"a": %s}`},
	{"Qwen XML", "<tool_call>\n<function=f>\n<parameter=a>\n%s\n</parameter>\n</function>\n</tool_call>"},
	{"Qwen XML", `<function=f>{"a": %s}</function>`},
	{"Qwen XML", `<parameter=a>%s</parameter>`},
	{"GLM", "<tool_call>f\n<arg_key>a</arg_key>\n<arg_value>%s</arg_value>\n</tool_call>"},
	{"GLM", `f<longcat_arg_key>a</longcat_arg_key><longcat_arg_value>%s</longcat_arg_value>`},
	{"MiniMax", "<minimax:tool_call>\n<invoke name=\"f\">\n<parameter name=\"a\">%s</parameter>\n</invoke>\n</minimax:tool_call>"},
	{"DeepSeek DSML", `<｜DSML｜function_calls><｜DSML｜invoke name="f"><｜DSML｜parameter name="a" string="false">%s</｜DSML｜parameter></｜DSML｜invoke>`},
	{"DeepSeek DSML", `<｜｜DSML｜｜invoke name="f"><｜｜DSML｜｜parameter name="a">%s</｜｜DSML｜｜parameter>`},
	{"Llama", `<|python_tag|>search.call(a=%s)`},
	{"LFM2", `<|tool_call_start|>[f(a=%s)]<|tool_call_end|>`},
	{"OLMo", "<function_calls>f(a=%s)\n</function_calls>"},
	{"Gemma", `<|tool_call>call:f{a:%s}<tool_call|>`},
	{"Gemma", `<start_function_call>call:f{a:%s}<end_function_call>`},
	{"Gemma", `call:f{a:%s}`},
}

// calls returns the tokens of a text that mark a call or begin a document.
func calls(text string) []lexer.Token {
	return slices.DeleteFunc(scanAll(lexer.New(lexer.Options{}), text), func(t lexer.Token) bool {
		return t.Kind != lexer.Call && t.Kind != lexer.Envelope && t.Kind != lexer.Begin && t.Kind != lexer.Drafts
	})
}

func TestACallIsReportedAndItsArgumentsAreNoDocument(t *testing.T) {
	for _, call := range headerCalls {
		checkEverySplit(t, fmt.Sprintf(call.text, `["x"]`), lexer.Options{})
	}
	rapid.Check(t, func(t *rapid.T) {
		arguments := proptest.Document().Draw(t, "arguments")
		lead := rapid.SampledFrom([]string{"", "I will look. ", "<think>So.</think>\n"}).Draw(t, "lead")
		for _, call := range headerCalls {
			text := lead + fmt.Sprintf(call.text, arguments)
			if got := calls(text); len(got) != 1 || got[0].Kind != lexer.Call || string(got[0].Text) != call.syntax {
				t.Fatalf("%s\ngives %s, want one call of %s", text, spell(got), call.syntax)
			}
		}
	})
}

func TestAQuotedCallIsNeitherReportedNorADocument(t *testing.T) {
	for _, call := range headerCalls {
		text := fmt.Sprintf(call.text, `["x"]`)
		quoted := []string{"~~~\n" + text + "\n~~~"}
		if !strings.Contains(text, "\n") {
			quoted = append(quoted, "They write `"+text+"` then.")
		}
		for _, quote := range quoted {
			checkReadings(t, []reading{{quote + `⏎{"b": 1}`, `complete {"b":1}`}})
		}
	}
}

func TestWhereACallIsReported(t *testing.T) {
	tests := []struct{ name, text, want string }{ // See spell for the notation.
		{"an envelope", "Hi <tool_call>\n{}\n</tool_call>", "envelope:Hermes@3 bare@15"},
		{"a list of envelopes", `[TOOL_CALLS] [{"name": "f"}]`, "envelope:Mistral@0 inline@13"},
		{"a fenced envelope", "<tool_call>\n```json\n{}\n```", "envelope:Hermes@0 fenced@20"},
		{"one wrapper in another", "<tool_calls><tool_call>\n{}", "envelope:Hermes@12 bare@24"},
		{"a stripped opener", "\n{}\n</tool_call>", "bare@1 envelope:Hermes@1"},
		{"a wrapper with nothing in it", "<tool_call>\n", "call:Hermes@0"},
		{"a common tag around an envelope", "<tools>\n{}</tools>", "envelope:Hermes@0 bare@8"},
		{"common tags around other text", `<tools>a saw</tools> <param name="x">["a"]</param> cmd [ARGS]... call: f`, ""},
		{"a document after the closer", "<function=f>{}</function>\n{}", "call:Qwen XML@0 bare@26"},
		{"a closer in a string", "<function=f>{\"a\": \"</function> [[]] </think>\"}", "call:Qwen XML@0"},
		{"a closer of reasoning in a raw value", "<function=f><parameter=a></think>\n{}", "call:Qwen XML@0"},
		{"after broken JSON", `{"a": ? <tool_call>{}`, "bare@0 envelope:Hermes@8 inline@19"},
		{"after a line that looks like a member", "\"a\": b\n[TOOL_CALLS]f[ARGS]{}", "call:Mistral@7"},
		{"in a string of broken JSON", `{"a": ?, "b": "<tool_call>"}`, "bare@0"},
		{"after a backtick that never closes", "The ` key. <function=f></function>", "call:Qwen XML@11"},
		{"in backticks that outlast the line", "`<tool_call>\n<function=f></function>`", "call:Qwen XML@1"},
		{"between two backticks, after one", "`` ` <function=f></function> ``", ""},
		{"between three backticks in a sentence", "So ```<function=f></function>``` is one.", ""},
		{"a line after three backticks in a sentence", "Use ``` there.\n<function=f>", "call:Qwen XML@15"},
		{"in a fence that never closes", "```\n`a` <function=f> `b`", "call:Qwen XML@8"},
		{"in foreign code that never closes", "```go\nx\n<function=f>", "call:Qwen XML@8"},
		{"in foreign code", "```go\nx\n<function=f>\n```", ""},
		{"in reasoning", "<think><tool_call>f</tool_call></think>", ""},
		{"in reasoning that never closes", "<think>So <tool_call>{}</tool_call>", "call:Hermes@10"},
		{"in reasoning that the template opened", "Use <tool_call> tags.</think>\n{}", "call:Hermes@4 drafts bare@30"},
		{"before harmony's final channel", "<|channel|>commentary to=f{}<|call|><|channel|>final", "call:Harmony@0 drafts call:Harmony@0"},
	}
	for _, test := range tests {
		if diff := cmp.Diff(test.want, spell(calls(test.text))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.name, diff)
		}
		checkEverySplit(t, test.text, lexer.Options{})
	}
}

func TestMarkersAroundANativeCallsArgumentsAreOnlyMarkup(t *testing.T) {
	got := spell(scanAll(lexer.New(lexer.Options{Arguments: true}), "<|tool_call_argument_begin|>{}</tool_call>"))
	if want := "markup:<|tool_call_argument_begin|> inline@28 object_start object_end end markup:</tool_call>"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
