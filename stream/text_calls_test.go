package stream_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

func declare(name, parameters string) stream.Option {
	compiled, err := schema.Compile([]byte(parameters))
	if err != nil {
		panic(err)
	}
	return stream.Tool(name, partial.Validate(compiled))
}

// textCallOptions declare a tool f with a key for each way to give a type, and a tool g with no schema.
var textCallOptions = []stream.Option{stream.TextCalls(), stream.Tool("g"), declare("f", `{
	"$defs": {"count": {"type": "integer"}},
	"properties": {
		"s": {"type": "string"}, "n": {"type": "integer"}, "b": {"type": "boolean"}, "list": {"type": "array"},
		"ref": {"$ref": "#/$defs/count"}, "level": {"enum": [1, 2]}, "untyped": {},
		"items": {"items": {"type": "integer"}},
		"maybe": {"anyOf": [{"type": "string"}, {"type": "null"}]}, "either": {"type": ["string", "array"]}
	},
	"patternProperties": {"^x-": {"type": "number"}},
	"anyOf": [{"properties": {"branch": {"type": "boolean"}}}, {"required": ["s"]}]
}`)}

// turnOf reads a turn, and lists its words in «», its calls and its outcome. A call that may
// run has its arguments. Any other has a ! and its own outcome, or "retracted".
func turnOf(list deltas, opts ...stream.Option) (summary string, verdict error) {
	s := open(list, slices.Concat(textCallOptions, opts)...)
	var words strings.Builder
	_ = stream.Handle(s, // The result has the same error.
		stream.OnWords(func(text string) error { words.WriteString(text); return nil }),
		stream.InCall(""),
		stream.OnFailure(func(*stream.Part, error) error { return nil }))
	var items []string
	if text := strings.TrimSpace(words.String()); text != "" {
		items = append(items, "«"+text+"»")
	}
	result := s.Wait()
	for _, p := range result.Parts {
		switch {
		case p.Kind != stream.ToolPart:
		case p.Retracted:
			items = append(items, p.Name+"!retracted")
		case p.CheckSafe() != nil:
			items = append(items, p.Name+"!"+partial.OutcomeOf(p.CheckSafe()).String())
		default:
			items = append(items, p.Name+p.Documents()[0].Value.String())
		}
	}
	return strings.Join(append(items, result.Outcome.String()), " "), result.Err
}

func qwen(arguments ...string) string {
	text := "<tool_call>\n<function=f>\n"
	for pair := range slices.Chunk(arguments, 2) {
		text += "<parameter=" + pair[0] + ">\n" + pair[1] + "\n</parameter>\n"
	}
	return text + "</function>\n</tool_call>"
}

func hermes(envelope string) string { return "<tool_call>\n" + envelope + "\n</tool_call>" }

func TestTextCallsAtEverySplit(t *testing.T) {
	const fJSON = `{"name": "f", "arguments": {"n": 1}}`
	f, long := hermes(fJSON), strings.Repeat("long ", 20)
	tests := []struct {
		name, text, want string
		cause            string // some of the verdict's message
		cut              bool
	}{
		// Where a call counts.
		{name: "among words", text: "One.\n" + f + "\nTwo.", want: "«One.\n\nTwo.» f{\"n\":1} complete"},
		{name: "in a sentence", text: "So " + f, want: `«So» f{"n":1} complete`},
		{name: "after a document", text: `{"a":"b"}` + f, want: `«{"a":"b"}» f{"n":1} complete`},
		{name: "in a document's string", text: `{"a": "<function=g></function>"}`, want: `«{"a": "<function=g></function>"}» complete`},
		{name: "between backticks", text: "Say `<function=g></function>`.", want: "«Say `<function=g></function>`.» complete"},
		{name: "in a fence that is the reply", text: "```xml\n" + f + "\n```\n", want: `f{"n":1} complete`},
		{name: "in a fence before words", text: "```\n" + f + "\n```\nLike so.", want: "«```\n" + f + "\n```\nLike so.» complete"},
		{name: "in a fence after a call", text: f + "\n```\n" + f + "\n```\nSo.", want: "«```\n" + f + "\n```\nSo.» f{\"n\":1} complete"},
		{name: "in a fence, after reasoning", text: "```\n<think>a</think><function=g></function>\n```\nSo.", want: "«```\n<function=g></function>\n```\nSo.» complete"},
		{name: "in reasoning", text: "<think>" + f + "</think>No.", want: "«No.» complete"},
		{name: "in Glimmer's reasoning", text: `<|start|>assistant to=self<|message|>Hm <invoke name="g"></invoke><|eom|>No.`, want: "«No.» complete"},
		{name: "in Glimmer's first reasoning", text: ` to=self<|message|>Hm <invoke name="g"></invoke><|eom|>` + f, want: `«to» f{"n":1} complete`},
		{name: "after a lone backtick", text: "The ` key. <function=g></function>", want: "«The ` key. <function=g></function>» malformed", cause: "left in the text"},
		{name: "in reasoning that never closes", text: "<think>" + f, want: "malformed", cause: "left in the text"},
		{name: "in Glimmer's first reasoning, which never closes", text: ` to=self<|message|>Hm <invoke name="g"></invoke>`, want: "«to» malformed", cause: "left in the text"},
		{name: "in a block quote", text: "So:\n\n > Say " + f, want: "«So:\n\n > Say» f!invalid invalid", cause: "block quote"},
		{name: "after a block quote", text: "> Do it.\n" + f, want: `«> Do it.» f{"n":1} complete`},
		{name: "after a comparison", text: "As 2 > 1, " + f, want: `«As 2 > 1,» f{"n":1} complete`},
		{name: "after reasoning that ends in a block quote", text: "<think>\n> Hm</think>" + f, want: `f{"n":1} complete`},
		{name: "after an invented result", text: f + "\n<tool_response>ok</tool_response>" + f + f, want: `«<tool_response>ok</tool_response>» f{"n":1} f!invalid f!invalid invalid`, cause: "invented"},
		{name: "after words and an invented result", text: f + "So [TOOL_RESULTS]ok" + f, want: `«So [TOOL_RESULTS]ok» f{"n":1} f!invalid invalid`, cause: "invented"},
		{name: "right after the opener of a result", text: f + "<|tool_response>" + f, want: `f{"n":1} f!invalid invalid`, cause: "invented"},
		{name: "before the opener of a result", text: f + f + "<|tool_response>", want: `f{"n":1} f{"n":1} complete`},
		{name: "after words about a result", text: "No <tool_response> came. " + f, want: `«No <tool_response> came.» f{"n":1} complete`},
		{name: "before a lone closer of reasoning", text: f + "</think>" + hermes(`{"name":"g"}`), want: "f!retracted g{} complete"},
		{name: "after a word that looks like reasoning", text: "A <think> tag. " + f, want: `«A <think> tag.» f{"n":1} complete`},
		{name: "a marker with no call", text: "<tool_call>\n???", want: "«<tool_call>\n???» malformed", cause: "its markup is broken"},
		{name: "words that begin as a tool's name", text: "f is a tool, and so is g.", want: "«f is a tool, and so is g.» complete"},
		{name: "after a closer in a broken envelope's string", text: "<tool_call>{\"a\": \"<function=f></arg_value>｝<|\"|> to=functions.f\n</tool_call>f(<tool_call>{\"a\": \"", want: "!invalid invalid", cause: "surplus key"},
		{name: "after much white space", text: strings.Repeat("\n", 1030) + f, want: `f{"n":1} complete`},

		// Calls with no marker.
		{name: "bare", text: fJSON + "<|im_end|>", want: `f{"n":1} complete`},
		{name: "bare, after reasoning", text: "<think>Hm.</think>\n[f(n=1)]", want: `f{"n":1} complete`},
		{name: "bare, fenced", text: "```json\n" + fJSON + "\n```", want: `f{"n":1} complete`},
		{name: "bare, before words", text: fJSON + "\nIs that right?", want: "«" + fJSON + "\nIs that right?» complete"},
		{name: "bare, after words", text: "Try:\nf(n=1)", want: "«Try:\nf(n=1)» complete"},
		{name: "bare, with a subscript", text: "f(n=1)[0]", want: "«f(n=1)[0]» complete"},
		{name: "bare, with a method", text: "[f(n=1).g()]", want: "«[f(n=1).g()]» complete"},
		{name: "marked, with a subtraction", text: "<function_calls>f(n=1)-g()", want: "«-g()» f!invalid invalid", cause: "more text after"},
		{name: "bare, before the opener of a result", text: "f\n{\"n\": 1}<|observation|>", want: `f{"n":1} complete`},
		{name: "bare, undeclared", text: "[h(n=1)]", want: "«[h(n=1)]» complete"},
		{name: "bare, then undeclared", text: "f(n=1); h()", want: `f{"n":1} h!invalid invalid`, cause: "the tools are f, g"},
		{name: "bare, and cut", text: "[f(n=1), f(n=", cut: true, want: "f!invalid f!truncated truncated"},
		{name: "bare, with its closer left", text: fJSON + "</tool_call>Done.", want: `«Done.» f{"n":1} complete`},
		{name: "an answer with only a name", text: `{"name": "f"}`, want: `«{"name": "f"}» complete`},
		{name: "an echoed definition", text: `{"name": "f", "description": "d", "parameters": {}}`, want: `«{"name": "f", "description": "d", "parameters": {}}» complete`},
		{name: "xLAM", text: `{"tool_calls": [` + fJSON + `, {"name": "g", "arguments": {}}]}`, want: `f{"n":1} g{} complete`},
		{name: "xLAM with no call", text: `{"tool_calls": []}`, want: `«{"tool_calls": []}» complete`},
		{name: "Hermes with the wrong tags", text: "<|im_start|>" + fJSON + "<|im_start|>", want: `f{"n":1} complete`},

		// Envelopes.
		{name: "single quotes, name last", text: hermes(`{'arguments': {'b': True}, 'name': 'f'}`), want: `f{"b":true} complete`},
		{name: "no closer", text: "<tool_call>" + fJSON + "\n<tool_call>" + fJSON, want: `f{"n":1} f{"n":1} complete`},
		{name: "in tools", text: "<tools>" + fJSON + "</tools>", want: `f{"n":1} complete`},
		{name: "a fence in the tags", text: hermes("```json\n" + fJSON + "\n```"), want: `f{"n":1} complete`},
		{name: "OpenAI's shape", text: hermes(`{"type": "function", "function": {"name": "f", "arguments": "{\"n\": 1}"}}`), want: `f{"n":1} complete`},
		{name: "an argument called name", text: hermes(`{"arguments": {"name": "g", "parameters": {}}, "name": "f"}`), want: `f{"name":"g","parameters":{}} complete`},
		{name: "arguments beside the name", text: hermes(`{"name": "f", "n": 1}`) + f, want: `f!invalid f{"n":1} invalid`, cause: `surplus key "n"`},
		{name: "two names", text: hermes(`{"name": "f", "arguments": {}, "name": "g"}`), want: "f!invalid invalid"},
		{name: "no name", text: hermes(`{"arguments": {}}`), want: "!invalid invalid"},
		{name: "the last brace is missing", text: hermes(`{"name": "f", "arguments": {"n": 1}`) + "\n" + f, want: `f!invalid f{"n":1} invalid`, cause: "not valid JSON"},
		{name: "malformed arguments", text: hermes(`{"name": "f", "arguments": {"n": 1 + 1}}`) + "\n" + f, want: `f!malformed f{"n":1} malformed`},
		{name: "a call in a string of a malformed one", text: hermes(`{"name": "f", "arguments": {"n": x, "s": "</tool_call><function=g></function>"}}`), want: "f!malformed malformed"},
		{name: "closed too early", text: "<tool_call>" + fJSON + `, "b": true}}`, want: `«, "b": true}}» f!invalid invalid`, cause: "after its arguments"},
		{name: "the model stops in the envelope", text: `<tool_call>{"name": "f", "arguments": {"n": 1}`, want: "f!truncated truncated"},
		{name: "the model stops after the name", text: `<tool_call>{"name": "g", `, want: "g!truncated truncated"},

		// A name in a header.
		{name: "Mistral, then words", text: `[TOOL_CALLS]f[ARGS]{"n": 1}Done.`, want: `«Done.» f{"n":1} complete`},
		{name: "Kimi with no namespace", text: `<|tool_call_begin|>f:0<|tool_call_argument_begin|>{}<|tool_call_end|>`, want: "f{} complete"},
		{name: "one id twice", text: `[TOOL_CALLS]f[CALL_ID]a[ARGS]{"n":1}[TOOL_CALLS]f[CALL_ID]a[ARGS]{"n":1}`, want: `f{"n":1} f!invalid invalid`},
		{name: "harmony's recipient first", text: `<|start|>assistant to=functions.f<|channel|>commentary json<|message|>{"n":1}`, want: `f{"n":1} complete`},
		{name: "harmony on the analysis channel", text: `<|channel|>analysis to=f<|message|>{"n":1}<|call|><|start|>assistant<|channel|>final`, want: `f{"n":1} complete`},
		{name: "harmony's answer after reasoning", text: "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>No.", want: "«No.» complete"},
		{name: "stripped harmony", text: `Hm. commentary to=functions.f json{"n":1}`, want: `«Hm.» f{"n":1} complete`},
		{name: "stripped Kimi", text: `Hm. functions.f:0 {"n":1}`, want: `«Hm.» f{"n":1} complete`},
		{name: "stripped Gemma", text: `Hm. call:f{n:1}`, want: `«Hm.» f{"n":1} complete`},
		{name: "a cut in the markers", text: "Hm.<tool_call>\n<function=f", cut: true, want: "«Hm.» truncated"},

		// Raw values.
		{name: "types", text: qwen("s", "1", "n", "2", "b", "False", "list", "['a', None]"), want: `f{"s":"1","n":2,"b":false,"list":["a",null]} complete`},
		{name: "types at one remove", text: qwen("ref", "1", "level", "2", "x-a", "3", "branch", "true"), want: `f{"ref":1,"level":2,"x-a":3,"branch":true} complete`},
		{name: "no type", text: qwen("untyped", "1", "other", "null"), want: `f{"untyped":"1","other":"null"} complete`},
		{name: "null for a string", text: qwen("s", "null", "maybe", "None"), want: `f{"s":"null","maybe":null} complete`},
		{name: "a string that may be another type", text: qwen("maybe", `"1"`, "either", "[a]"), want: `f{"maybe":"\"1\"","either":"[a]"} complete`},
		{name: "long values of two types", text: qwen("maybe", long, "either", `["`+long+`"]`), want: `f{"maybe":"` + long + `","either":["` + long + `"]} complete`},
		{name: "a string is exact", text: qwen("s", "\n\t\\n <b>&amp;\x01 \n"), want: `f{"s":"\n\t\\n <b>&amp;\u0001 \n"} complete`},
		{name: "an empty string", text: qwen("s", ""), want: `f{"s":""} complete`},
		{name: "only Qwen pads", text: "<invoke name=\"f\"><parameter name=\"s\">\na\n</parameter></invoke>", want: `f{"s":"\na\n"} complete`},
		{name: "a value that adds a key", text: qwen("n", `1, "b": true`), want: "f!invalid invalid", cause: "/n"},
		{name: "a value that closes its list", text: qwen("list", `[]], [1`), want: "f!invalid invalid"},
		{name: "a value that is not UTF-8", text: qwen("s", "\xff"), want: "f!malformed malformed"},
		{name: "a key twice", text: qwen("n", "1", "n", "2"), want: "f!malformed malformed"},
		{name: "a closer in a value", text: qwen("s", "a</parameter>b</function>"), want: `f{"s":"a</parameter>b</function>"} complete`},
		{name: "all closers in a value", text: qwen("s", "a</parameter></function>b"), want: "«b\n</parameter>\n</function>\n</tool_call>» f!invalid invalid"},
		{name: "a missing closer", text: "<function=f><parameter=s>a\n<parameter=n>1</parameter></function>", want: "f!invalid invalid", cause: "may be missing"},
		{name: "the last closer is missing", text: "<function=f><parameter=s>a\n</function>", want: "f!truncated truncated"},
		{name: "the call's closer is missing", text: "<tool_call>f<arg_key>n</arg_key><arg_value>1</arg_value>", want: "f!truncated truncated"},
		{name: "only the wrapper's closer is missing", text: strings.TrimSuffix(qwen("n", "1"), "</tool_call>"), want: `f{"n":1} complete`},
		{name: "calls in a value", text: qwen("s", qwen("n", "1")+f+f), want: "«</parameter>\n</function>\n</tool_call>» f!invalid f!invalid f!invalid invalid"},
		{name: "all closers in a value, then code", text: qwen("s", "</parameter></function>a\n```go"), want: "«a\n```go\n</parameter>\n</function>\n</tool_call>» f!invalid invalid"},
		{name: "a key of another syntax", text: qwen("s", "a\n</parameter>\n<parameter name=\"n\">\n1"), want: "f!invalid invalid", cause: "key is not written"},
		{name: "XML in a value", text: qwen("s", "<parameter name=a></parameter><parameter name=b>"), want: `f{"s":"<parameter name=a></parameter><parameter name=b>"} complete`},
		{name: "Windows line breaks", text: strings.ReplaceAll(qwen("s", "a\nb"), "\n", "\r\n"), want: `f{"s":"a\r\nb"} complete`},
		{name: "keywords in place of a type", text: qwen("items", "[1]"), want: `f{"items":[1]} complete`},
		{name: "text between arguments", text: "<function=f>n = 1</function>", want: "f!invalid invalid"},
		{name: "DSML says the type", text: `<｜｜DSML｜｜invoke name="g"><｜｜DSML｜｜parameter name="a" string="false">[1]</｜｜DSML｜｜parameter></｜｜DSML｜｜invoke>`, want: `g{"a":[1]} complete`},
		{name: "DSML is wrong", text: `<｜DSML｜invoke name="g"><｜DSML｜parameter name="a" string="false">x</｜DSML｜parameter></｜DSML｜invoke>`, want: "g!invalid invalid"},
		{name: "LongCat with an envelope", text: "<longcat_tool_call>" + fJSON + "</longcat_tool_call>", want: `f{"n":1} complete`},

		// Python and Gemma.
		{name: "Python's literals", text: `g(a='it\'s "so"', b=(1, 2), c={'k': [None]}, d="""x` + "\n" + `"y" """,)`, want: `g{"a":"it's \"so\"","b":[1,2],"c":{"k":[null]},"d":"x\n\"y\" "} complete`},
		{name: "a positional argument", text: "<function_calls>g('a')</function_calls>", want: "g!malformed malformed"},
		{name: "joined strings", text: `g(a="x" + "y")`, want: "g!malformed malformed"},
		{name: "a nested call", text: `g(a=f(n=1))`, want: "g!malformed malformed"},
		{name: "an escaped slash", text: `g(a='s/a\/b/c/')`, want: "g!invalid invalid"},
		{name: "an octal escape", text: `g(a='\101')`, want: "g!invalid invalid"},
		{name: "LFM2, then words", text: "<|tool_call_start|>[g()]<|tool_call_end|>(Wait.)", want: "«(Wait.)» g{} complete"},
		{name: "Gemma's plain quotes", text: `<|tool_call>call:g{a-b:"x",c:{d:'y'}}<tool_call|><tool_call|>`, want: `g{"a-b":"x","c":{"d":"y"}} complete`},
		{name: "Gemma's missing quote", text: `<|tool_call>call:g{a:<|"|>x}<tool_call|>`, want: "g!truncated truncated"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			end := stop
			if test.cut {
				end = length
			}
			splits := []deltas{append(byteByByte(test.text)[:len(test.text)], end)}
			for at := range len(test.text) {
				splits = append(splits, deltas{text(test.text[:at]), text(test.text[at:]), end})
			}
			for _, list := range splits {
				got, verdict := turnOf(list)
				if got != test.want || !strings.Contains(fmt.Sprint(verdict), test.cause) {
					t.Fatalf("first delta %q\n got %q (%v)\nwant %q (%s)", list[0].Text, got, verdict, test.want, test.cause)
				}
			}
		})
	}
}

func TestTextCallsAmongOtherDeltas(t *testing.T) {
	f := hermes(`{"name": "f", "arguments": {"n": 1}}`)
	tests := []struct {
		name   string
		deltas deltas
		opt    stream.Option
		want   string
	}{
		{name: "beside the provider's call", deltas: deltas{text(f), call(0, "g", `{"a":`), call(0, "", "1}"), stop}, want: `f{"n":1} g{"a":1} complete`},
		{name: "and sent by the provider too", deltas: deltas{text(f), call(0, "f", `{"n":1}`), stop}, want: `f{"n":1} f!invalid invalid`},
		{name: "after the provider's empty call", deltas: deltas{call(0, "g", ""), text(f), stop}, want: `g!invalid f{"n":1} invalid`},
		{name: "a finish that comes too early", deltas: deltas{text(f[:20]), stop, text(f[20:]), stop}, want: `f{"n":1} complete`},
		{name: "an end marker alone", deltas: deltas{text("g()"), {End: true}}, want: "g{} complete"},
		{name: "a filter", deltas: deltas{text("g()"), finish(stream.FinishFiltered)}, want: "g!filtered filtered"},
		{name: "a restart", deltas: deltas{text("<function=g><parameter=a>"), {Restart: true, Text: f}, stop}, want: `f{"n":1} complete`},
		{name: "in the provider's reasoning", deltas: deltas{{Kind: stream.ReasoningPart, Text: f}, text("No."), stop}, want: "«No.» complete"},
		{name: "in two choices", deltas: deltas{text(f[:20]), {Choice: 1, Text: "g()"}, text(f[20:]), {End: true}}, want: `f{"n":1} g{} complete`},
		{name: "inside reasoning from the start", deltas: deltas{text(f + "</think>g()"), stop}, opt: partial.InReasoning(), want: "g{} complete"},
		{name: "after a prefill", deltas: deltas{text(f[20:]), stop}, opt: partial.Prefix(f[:20]), want: `f{"n":1} complete`},
		{name: "stuck between two tags", deltas: deltas{text("<function=g>"), text("\n\n"), text("\n\n"), text("</function>"), stop}, opt: stream.MaxSpace(3), want: "g!failed failed"},
		{name: "too much held back", deltas: deltas{text("g(a='"), text(strings.Repeat("x", 999)), text("')"), stop}, opt: stream.MaxText(900), want: "g!failed failed"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var opts []stream.Option
			if test.opt != nil {
				opts = append(opts, test.opt)
			}
			got, _ := turnOf(test.deltas, opts...)
			expect(t, got, test.want)
		})
	}
}

var threeCalls = []streamtest.Call{
	{Name: "f", Arguments: `{"s":" a<b \"é\"\n","n":12}`}, {Name: "g", Arguments: `{}`}, {Name: "f", Arguments: `{"list":[true,{"k":"v"}]}`},
}

func runsFinishedCalls(run streamtest.Run) (got, want []string) {
	s := stream.New(run.Source(), textCallOptions...)
	_ = stream.Handle(s, // The result has the same error.
		stream.OnCall("", func(call *stream.Part, arguments partial.Value) error {
			got = append(got, call.Name+arguments.String())
			return nil
		}),
		stream.OnFailure(func(*stream.Part, error) error { return nil }))
	for _, call := range run.FinishedCalls() {
		want = append(want, call.Name+call.Arguments)
	}
	outcome := partial.Complete
	if run.Cut {
		outcome = partial.Truncated
	}
	return append(got, s.Wait().Outcome.String()), append(want, outcome.String())
}

func TestOnlyFinishedTextCallsRun(t *testing.T) {
	for _, syntax := range streamtest.Syntaxes() {
		t.Run(syntax.String(), func(t *testing.T) {
			r := streamtest.Response{Syntax: syntax, Calls: threeCalls}
			if !strings.HasPrefix(syntax.String(), "Bare") {
				r.Text = "Let me see.\n"
			}
			streamtest.EveryCut(t, r, runsFinishedCalls)
			streamtest.EverySplit(t, r, runsFinishedCalls)
		})
	}
}

// A provider may claim a normal finish after a cut. What runs then has only whole values.
func TestTextCallsUnderAFalseFinish(t *testing.T) {
	whole := []string{`f{"s":" a<b \"é\"\n","n":12}`, `f{"s":" a<b \"é\"\n"}`, "g{}", `f{"list":[true,{"k":"v"}]}`}
	for _, syntax := range streamtest.Syntaxes() {
		written := syntax.Text(threeCalls...)
		for at := range written {
			calls, _ := open(deltas{text(written[:at]), stop}, textCallOptions...).SafeCalls()
			for _, call := range calls {
				if got := call.Name + call.Documents()[0].Value.String(); !slices.Contains(whole, got) {
					t.Fatalf("%q ran %s", written[:at], got)
				}
			}
		}
	}
}

func TestTextCallsStream(t *testing.T) {
	for _, syntax := range streamtest.Syntaxes() {
		if strings.HasPrefix(syntax.String(), "Bare") {
			continue
		}
		t.Run(syntax.String(), func(t *testing.T) {
			written := syntax.Text(streamtest.Call{Name: "f", Arguments: `{"n":1}`}, streamtest.Call{Name: "f", Arguments: `{"s":"` + strings.Repeat("~", 50) + `"}`})
			source, file := &script{deltas: byteByByte(written)}, strings.Index(written, "~")
			var ranAt []int
			previewed := 0
			err := stream.Handle(stream.New(source, textCallOptions...),
				stream.InCall("f", stream.OnText("/s", func(_ *stream.Part, text string) error {
					previewed += len(text)
					if source.reads > file+previewed {
						return fmt.Errorf("byte %d of the string came only after %d more", previewed, source.reads-file-previewed)
					}
					return nil
				})),
				stream.OnCall("f", func(*stream.Part, partial.Value) error { ranAt = append(ranAt, source.reads); return nil }))
			if err != nil || previewed != 50 || len(ranAt) != 2 || ranAt[0] > file {
				t.Errorf("%d bytes were previewed, and calls ran at %v; the string begins at %d: %v", previewed, ranAt, file, err)
			}
		})
	}
}

// The turn must be the one that the provider would have sent, had it taken the calls out itself.
func TestTextCallsGoBackAsCalls(t *testing.T) {
	calls := []streamtest.Call{{Name: "f", Arguments: `{"n":1}`, ID: "abcdefgh1"}, {Name: "g", Arguments: `{}`, ID: "abcdefgh2"}}
	// Only a provider gives these, and none needs them back.
	providersOwn := regexp.MustCompile(`"(index|status)":[^,]*,|"id":"item_\w*",`)
	turnOf := func(r streamtest.Response) (turn []any) {
		s := stream.New(r.Source(), append(slices.Clip(textCallOptions), stream.KeepMessages())...)
		_, _ = s.Messages() // To ask twice must not add the calls twice.
		messages, err := s.Messages()
		if err != nil {
			t.Fatal(err)
		}
		for _, message := range messages {
			turn = append(turn, decodeJSON[any](t, providersOwn.ReplaceAll(message, nil)))
		}
		return turn
	}
	for _, format := range sse.Formats() {
		for _, words := range []string{"Let me see.", ""} {
			if words == "" && format.String() == sse.OpenAIResponses.String() {
				continue // The empty message stays, since reasoning is refused without the item that came of it.
			}
			want := turnOf(streamtest.Response{Format: format, Text: words, Calls: calls})
			got := turnOf(streamtest.Response{Format: format, Text: words + "\n", Calls: calls, Syntax: streamtest.Mistral})
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%v, with the words %q (-want +got):\n%s", format, words, diff)
			}
		}
	}
}

func TestTextCallIDs(t *testing.T) {
	for syntax, want := range map[streamtest.Syntax]string{
		streamtest.Hermes: `^[a-zA-Z0-9]{9} [a-zA-Z0-9]{9}$`,
		streamtest.Kimi:   `^functions\.g:0 functions\.g:1$`,
	} {
		r := streamtest.Response{Syntax: syntax, Calls: []streamtest.Call{{Name: "g"}, {Name: "g"}}}
		calls, err := stream.New(r.Source(), textCallOptions...).SafeCalls()
		if err != nil || calls[0].ID == calls[1].ID || !regexp.MustCompile(want).MatchString(calls[0].ID+" "+calls[1].ID) {
			t.Errorf("%v: the ids are %q and %q: %v", syntax, calls[0].ID, calls[1].ID, err)
		}
	}
}

func TestOnCallDeclaresATool(t *testing.T) {
	type arguments struct {
		S, Other string
		N        *int
		List     []string
	}
	var got string
	handler := stream.OnCall("f", func(_ *stream.Part, a arguments) error {
		got = fmt.Sprintf("%q %q %d %q", a.S, a.Other, *a.N, a.List)
		return nil
	})
	err := stream.Handle(open(byteByByte(qwen("s", "1", "other", "null", "n", "2", "list", `["3"]`)), stream.TextCalls()), handler)
	expect(t, show(got, err), `"1" "null" 2 ["3"]`)

	anyTool := stream.OnCall("", func(*stream.Part, partial.Value) error { return errors.New("it ran") })
	err = stream.Handle(open(byteByByte(qwen("s", "1")), stream.TextCalls()), anyTool)
	if !errors.Is(err, stream.ErrUnsafe) || !strings.Contains(err.Error(), "no tool is declared") {
		t.Errorf("with no tool declared, got %v", err)
	}
}
