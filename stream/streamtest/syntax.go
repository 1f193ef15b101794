package streamtest

// The files named syntax* write tool calls as open models do, in the text. They share no code
// and no table with the reader of such calls, so that each side is a check on the other.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Syntax is the way that one family of models writes tool calls in its text. The zero Syntax
// stands for calls that the server has taken out of the text.
type Syntax struct{ *callWriter }

// A callWriter writes a list of calls.
type callWriter struct {
	name                 string
	open, between, close string // around the calls

	// write returns a call in two pieces. The head is the least that shows that a call has begun.
	write func(index int, c Call) (head, rest string)

	unmarked bool // only the end of the reply shows that its text is calls
}

// The syntaxes. Those named bare have no marker, so they count as calls only in a response
// with no other text.
var (
	// These write the name and the arguments as one JSON object.

	Hermes     = Syntax{&callWriter{name: "Hermes", between: "\n", write: envelope("<tool_call>\n", "arguments", "\n</tool_call>")}}
	Llama      = Syntax{&callWriter{name: "Llama", open: "<|python_tag|>", between: "; ", write: envelope("", "parameters", "")}}
	OldMistral = Syntax{&callWriter{name: "OldMistral", open: "[TOOL_CALLS][", between: ", ", close: "]", write: envelope("", "arguments", "")}}
	Granite    = Syntax{&callWriter{name: "Granite", between: " ", write: envelope("<function_call> ", "arguments", "")}}
	Cohere     = Syntax{&callWriter{name: "Cohere", open: "<|START_ACTION|>[\n", between: ",\n", close: "\n]<|END_ACTION|>", write: cohere}}
	BareJSON   = Syntax{&callWriter{name: "BareJSON", open: "[", between: ", ", close: "]", write: envelope("", "arguments", ""), unmarked: true}}

	// These put the name in a header, and the arguments in JSON after it.

	Mistral     = Syntax{&callWriter{name: "Mistral", write: mistral}}
	DeepSeekV3  = Syntax{&callWriter{name: "DeepSeekV3", open: deepSeekOpen, between: "\n", close: deepSeekClose, write: deepSeekV3}}
	DeepSeekV31 = Syntax{&callWriter{name: "DeepSeekV31", open: deepSeekOpen, close: deepSeekClose, write: header("<｜tool▁call▁begin｜>%s<｜tool▁sep｜>", "<｜tool▁call▁end｜>")}}
	Kimi        = Syntax{&callWriter{name: "Kimi", open: "<|tool_calls_section_begin|>", close: "<|tool_calls_section_end|>", write: kimi}}
	Harmony     = Syntax{&callWriter{name: "Harmony", between: "<|start|>assistant", write: header("<|channel|>commentary to=functions.%s <|constrain|>json<|message|>", "<|call|>")}}
	FunctionTag = Syntax{&callWriter{name: "FunctionTag", write: header("<function=%s>", "</function>")}}
	BareGLM     = Syntax{&callWriter{name: "BareGLM", between: "\n", write: header("%s\n", ""), unmarked: true}}

	// These have a tag for each argument, with raw text as its value.

	QwenXML = Syntax{&callWriter{name: "QwenXML", between: "\n", write: tagged("<tool_call>\n<function=%s>", "\n<parameter=%s>\n%s\n</parameter>", "\n</function>\n</tool_call>")}}
	GLM     = Syntax{&callWriter{name: "GLM", write: glm("")}}
	LongCat = Syntax{&callWriter{name: "LongCat", between: "\n", write: glm("longcat_")}}
	MiniMax = Syntax{&callWriter{name: "MiniMax", open: "<minimax:tool_call>\n", between: "\n", close: "\n</minimax:tool_call>", write: invoke("")}}
	Glimmer = Syntax{&callWriter{name: "Glimmer", between: "<|eom|><|start|>assistant", write: glimmer}}
	DSML    = Syntax{&callWriter{name: "DSML", open: "<｜DSML｜function_calls>\n", between: "\n", close: "\n</｜DSML｜function_calls>", write: dsml}}

	// These write a call as Python does.

	LFM2       = Syntax{&callWriter{name: "LFM2", open: "<|tool_call_start|>[", between: ", ", close: "]<|tool_call_end|>", write: python}}
	OLMo       = Syntax{&callWriter{name: "OLMo", open: "<function_calls>", between: "\n", close: "</function_calls>", write: python}}
	BarePython = Syntax{&callWriter{name: "BarePython", open: "[", between: ", ", close: "]", write: python, unmarked: true}}

	// These have bare keys, and a token in place of each quote.

	Gemma         = Syntax{&callWriter{name: "Gemma", write: gemma("<|tool_call>", `<|"|>`, "<tool_call|>")}}
	FunctionGemma = Syntax{&callWriter{name: "FunctionGemma", write: gemma("<start_function_call>", "<escape>", "<end_function_call>")}}
)

const (
	deepSeekOpen  = "<｜tool▁calls▁begin｜>"
	deepSeekClose = "<｜tool▁calls▁end｜>"
)

// Syntaxes returns every syntax, for a test that tries them all.
func Syntaxes() []Syntax {
	return []Syntax{
		Hermes, Llama, OldMistral, Granite, Cohere, BareJSON,
		Mistral, DeepSeekV3, DeepSeekV31, Kimi, Harmony, FunctionTag, BareGLM,
		QwenXML, GLM, LongCat, MiniMax, Glimmer, DSML, LFM2, OLMo, BarePython, Gemma, FunctionGemma,
	}
}

// String returns the name of the syntax's variable, or "" for the zero Syntax.
func (s Syntax) String() string {
	if s.callWriter == nil {
		return ""
	}
	return s.name
}

// Text returns calls as a model writes them. It panics if the syntax does not write arguments
// as JSON, and those of a call are not a JSON object.
func (s Syntax) Text(calls ...Call) string {
	text, _ := s.layOut(calls)
	return text
}

// layOut is Text, and also returns how many of its bytes show that each call has begun.
func (s Syntax) layOut(calls []Call) (text string, begun []int) {
	if s.callWriter == nil || len(calls) == 0 {
		return "", nil
	}
	var b strings.Builder
	b.WriteString(s.open)
	for i, call := range calls {
		if i > 0 {
			b.WriteString(s.between)
		}
		call.Arguments = cmp.Or(call.Arguments, "{}")
		head, rest := s.write(i, call)
		begun = append(begun, b.Len()+len(head))
		b.WriteString(head + rest)
	}
	return b.String() + s.close, begun
}

// wholeText returns the text of a response that has a syntax, with the calls in it.
func (r Response) wholeText() string { return r.Text + r.Syntax.Text(r.Calls...) + r.TextAfter }

// begunCalls returns the calls that are known to have begun, once the response has ended.
func (r Response) begunCalls() []Call {
	if r.Syntax.callWriter == nil {
		return slices.Clone(r.Calls)
	}
	if r.Syntax.unmarked && (r.unsent > 0 || r.Ending != Stop()) {
		return nil
	}
	_, begun := r.Syntax.layOut(r.Calls)
	count, _ := slices.BinarySearch(begun, len(r.wholeText())-r.unsent-len(r.Text)+1)
	return slices.Clone(r.Calls[:count])
}

type writeFunc = func(index int, c Call) (head, rest string)

func envelope(open, argumentsKey, closer string) writeFunc {
	return func(_ int, c Call) (head, rest string) {
		return open + "{", fmt.Sprintf(`"name": %s, %q: %s}%s`, quote(c.Name), argumentsKey, c.Arguments, closer)
	}
}

func cohere(index int, c Call) (head, rest string) {
	return "    {", fmt.Sprintf(`"tool_call_id": "%d", "tool_name": %s, "parameters": %s}`, index, quote(c.Name), c.Arguments)
}

func header(format, closer string) writeFunc {
	return func(_ int, c Call) (head, rest string) { return fmt.Sprintf(format, c.Name), c.Arguments + closer }
}

func mistral(_ int, c Call) (head, rest string) {
	if c.ID != "" {
		c.Name += "[CALL_ID]" + c.ID
	}
	return "[TOOL_CALLS]" + c.Name + "[ARGS]", c.Arguments
}

func deepSeekV3(_ int, c Call) (head, rest string) {
	const header = "<｜tool▁call▁begin｜>function<｜tool▁sep｜>"
	return header, c.Name + "\n```json\n" + c.Arguments + "\n```<｜tool▁call▁end｜>"
}

func kimi(index int, c Call) (head, rest string) {
	return fmt.Sprintf("<|tool_call_begin|>functions.%s:%d<|tool_call_argument_begin|>", c.Name, index), c.Arguments + "<|tool_call_end|>"
}

// tagged takes the formats of a call's head and of one argument, and the call's closer.
func tagged(headFormat, argumentFormat, closer string) writeFunc {
	return func(_ int, c Call) (head, rest string) {
		for key, value := range members(c.Arguments) {
			rest += fmt.Sprintf(argumentFormat, key, rawValue(value))
		}
		return fmt.Sprintf(headFormat, c.Name), rest + closer
	}
}

func glm(prefix string) writeFunc {
	withPrefix := strings.NewReplacer("</", "</"+prefix, "<", "<"+prefix).Replace
	write := tagged(withPrefix("<tool_call>%s"), withPrefix("<arg_key>%s</arg_key><arg_value>%s</arg_value>"), withPrefix("</tool_call>"))
	return func(index int, c Call) (head, rest string) {
		head, rest = write(index, c)
		return head + rest[:1], rest[1:] // Only the next tag shows where the name ends.
	}
}

func invoke(prefix string) writeFunc {
	return tagged("<"+prefix+`invoke name="%s">`, "\n<"+prefix+`parameter name="%s">%s</`+prefix+"parameter>", "\n</"+prefix+"invoke>")
}

func glimmer(index int, c Call) (head, rest string) {
	head, rest = invoke("atem:")(index, c)
	return " to=" + c.Name + "<|message|><atem:function_calls>\n" + head, rest + "\n</atem:function_calls>"
}

func dsml(_ int, c Call) (head, rest string) {
	for key, value := range members(c.Arguments) {
		rest += fmt.Sprintf("\n<｜DSML｜parameter name=\"%s\" string=\"%t\">%s</｜DSML｜parameter>", key, value[0] == '"', rawValue(value))
	}
	return `<｜DSML｜invoke name="` + c.Name + `">`, rest + "\n</｜DSML｜invoke>"
}

func python(_ int, c Call) (head, rest string) {
	var arguments []string
	for key, value := range members(c.Arguments) {
		arguments = append(arguments, key+"="+pythonLiterals.write(value))
	}
	return c.Name + "(", strings.Join(arguments, ", ") + ")"
}

func gemma(open, quoteToken, closer string) writeFunc {
	style := literals{
		key: func(key string) string { return key + ":" }, comma: ",",
		text: func(text string) string { return quoteToken + text + quoteToken },
	}
	return func(_ int, c Call) (head, rest string) {
		return open + "call:" + c.Name + "{", style.object(c.Arguments)[1:] + closer
	}
}
