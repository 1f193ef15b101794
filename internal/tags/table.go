package tags

// This file is the table. To know a new model's tags, add a row.
//
// Each tag is a pattern. These characters are special in one:
//
//	a-z    the letter in either case
//	|      one or more bars, ASCII or full-width
//	*      a prefix such as "seed:", or nothing
//	%      a name, in ASCII
//	…      any text up to the next <, > or {, on the same line
//	space  any spaces, or none
//	{      at the end: a brace must follow, but it is not part of the tag
//
// The patterns that read a call, in a [CallForm], may also use these:
//
//	@      the tool's name
//	#      a detail that is kept: a key, an id or a flag
//	~      any white space, line breaks included, or none
//	'      a quote of either kind, or none
//	(x)    x, or nothing
//	^      what is after this must follow, but it is not part of the match
//
// Where several patterns match, the longest match counts. Of two that are equally
// long, the one in the earlier row counts.

// A Family is the tags of one kind of model or chat template.
type Family struct {
	// Syntax names the way that the family writes a tool call in its text.
	Syntax string

	// Common says that ordinary markup uses these tags too. They mark a call only if an
	// envelope stands in them.
	Common bool

	CallForm

	tags     roles
	stripped []strippedHeader
}

// A CallForm says how to read a call whose name stands apart from its arguments. The call
// begins with a head. After that come JSON, a Python call's parentheses, or a key and a raw
// value for each argument.
type CallForm struct {
	heads []string
	keys  []string // the first detail is the key; a second says whether the value is a string

	// Padded says that the template puts one line break on each side of a raw value.
	Padded bool

	// Quotes are the tokens that stand for a quote. Nothing between two of them is escaped.
	Quotes []string

	// NameIsID says that a head's name and its detail, joined by a colon, are the call's id.
	// Otherwise the detail alone is.
	NameIsID bool
}

// HasEnvelope reports whether the family may write a call as one whole JSON object.
func (f *Family) HasEnvelope() bool { return len(f.tags[Wrapper]) > 0 }

// HasMessages reports whether the family writes its reasoning and each call as a message
// of their own.
func (f *Family) HasMessages() bool { return len(f.tags[EndsMessage]) > 0 }

type roles map[Role][]string

// A strippedHeader is what is left of a call's header when a server removes the special
// tokens. It begins with plain words, so it is found at its first punctuation mark.
// That must be one of [StrippedMarks]. In a family that writes no calls, it opens reasoning.
type strippedHeader struct {
	words   string // the exact text before that mark
	pattern string // the rest, from the mark on
}

func reasoning(opener, closer string) Family {
	return Family{tags: roles{OpensReasoning: {opener}, ClosesReasoning: {closer}}}
}

var families = []Family{
	// These families only reason.
	{tags: roles{OpensReasoning: {"<*think>", "<*thinking>"}, ClosesReasoning: {"</*think>", "</*thinking>"}}},
	reasoning("<*thought>", "</*thought>"),
	reasoning("<*reasoning>", "</*reasoning>"),
	reasoning("<scratchpad>", "</scratchpad>"),
	reasoning("<思考>", "</思考>"),
	reasoning("[THINK]", "[/THINK]"), // Mistral
	reasoning("◁think▷", "◁/think▷"), // Kimi
	reasoning("<longcat_think>", "</longcat_think>"),
	reasoning("<|channel>thought", "<channel|>"),            // Gemma
	reasoning("<|start_thinking|>", "<|end_thinking|>"),     // Cohere
	reasoning("<|begin_of_thought|>", "<|end_of_thought|>"), // OpenThinker

	// Glimmer reasons in a message to itself. The prompt ends with the role of the first message.
	{
		tags:     roles{OpensReasoning: {"<|start|>assistant to=self<|message|>"}, EndsMessage: {"<|eom|>"}},
		stripped: []strippedHeader{{"to", "=self<|message|>"}},
	},

	// These write a call as an envelope: one JSON object with the name and the arguments.
	{Syntax: "Hermes", tags: roles{
		Wrapper:    {"<*tool_call>", "<*tool_calls>", "<longcat_tool_call>"},
		ClosesCall: {"</*tool_call>", "</*tool_calls>", "</longcat_tool_call>"},
	}},
	{Syntax: "Hermes", Common: true, tags: roles{Wrapper: {"<tools>"}, ClosesCall: {"</tools>"}}},
	{Syntax: "Llama", tags: roles{Wrapper: {"<|python_tag|>"}}},
	{Syntax: "Granite", tags: roles{Wrapper: {"<function_call>", "<|tool_call|>"}, ClosesCall: {"</function_call>"}}},
	{Syntax: "Cohere", tags: roles{Wrapper: {"<|start_action|>"}, ClosesCall: {"<|end_action|>"}}},

	// These put the name in a header, and the arguments in JSON after it.
	{Syntax: "Mistral", tags: roles{
		Wrapper:    {"[TOOL_CALLS]"}, // Older models write an array of envelopes.
		Header:     {"[TOOL_CALLS] %", "[CALL_ID]", "[ARGS] {"},
		ClosesCall: {"[/TOOL_CALLS]"},
	}, CallForm: CallForm{heads: []string{"[TOOL_CALLS] @([CALL_ID]#)[ARGS]", "[TOOL_CALLS] @~{"}}},
	{Syntax: "DeepSeek", tags: roles{
		Header:     {"<|tool▁calls▁begin|>", "<|tool▁call▁begin|>", "<|tool▁sep|>"},
		ClosesCall: {"<|tool▁call▁end|>", "<|tool▁calls▁end|>"},
	}, CallForm: CallForm{heads: []string{
		"<|tool▁call▁begin|>function<|tool▁sep|>@", // V3
		"<|tool▁call▁begin|>~@~<|tool▁sep|>",       // V3.1
	}}},
	{Syntax: "Kimi", tags: roles{
		Header:     {"<|tool_calls_section_begin|>", "<|tool_call_section_begin|>", "<|tool_call_begin|>", "<|tool_call_argument_begin|>"},
		ClosesCall: {"<|tool_call_end|>", "<|tool_calls_section_end|>", "<|tool_call_section_end|>"},
	}, stripped: []strippedHeader{{"functions", ".%:% {"}}, CallForm: CallForm{
		heads:    []string{"<|tool_call_begin|>~@:#~<|tool_call_argument_begin|>", "functions.@:# {"},
		NameIsID: true,
	}},
	{Syntax: "Harmony", tags: roles{
		OpensReasoning:  {"<|channel|>analysis", "<|start|>assistant<|channel|>analysis<|message|>"},
		ClosesReasoning: {"<|channel|>final", "<|channel|>final<|message|>", "<|start|>assistant<|channel|>final<|message|>"},
		EndsMessage:     {"<|end|>"},
		Header:          {"<|channel|>% to=", "<|start|>assistant to=functions.", "<|start|>assistant to=%<|channel|>"},
		ClosesCall:      {"<|call|>"},
	}, stripped: []strippedHeader{{"to", "=functions."}, {"commentary to", "=%"}, {"analysis to", "=%"}}, CallForm: CallForm{heads: []string{
		"<|channel|>% to=@ (<|constrain|>) (%) <|message|>",
		"<|start|>assistant to=@ <|channel|>% (<|constrain|>) (%) <|message|>",
		"to=@ <|channel|>% (<|constrain|>) (%) <|message|>", // The prompt ended with the role.
		"to=@ (json)~{", "commentary to=@ (json)~{", "analysis to=@ (json)~{",
	}}},

	// These have a tag for each argument, with raw text as its value. Llama's custom
	// tools have Qwen's header, with JSON after it.
	{Syntax: "Qwen XML", tags: roles{
		Header:      {"<function=…>", "<function="},
		OpensValue:  {"<*parameter="},
		ClosesValue: {"</*parameter>"},
		ClosesCall:  {"</function>"},
	}, CallForm: CallForm{heads: []string{"<function='@'>"}, keys: []string{"<*parameter='#'>"}, Padded: true}},
	{Syntax: "GLM", tags: roles{
		Header:      {"<tool_call>%", "<longcat_tool_call>%"},
		OpensValue:  {"<arg_key>", "<arg_value>", "<longcat_arg_key>", "<longcat_arg_value>"},
		ClosesValue: {"</arg_value>", "</longcat_arg_value>"},
	}, CallForm: CallForm{
		heads: []string{"<tool_call>~@~^<", "<longcat_tool_call>~@~^<", "<tool_call>~@~{"},
		keys:  []string{"<arg_key>#</arg_key>~<arg_value>", "<longcat_arg_key>#</longcat_arg_key>~<longcat_arg_value>"},
	}},
	{Syntax: "MiniMax", tags: roles{
		Header:      {"<*invoke name=…>", "<*invoke name="},
		OpensValue:  {"<*parameter name="},
		ClosesValue: {"</*parameter>"},
		ClosesCall:  {"</*invoke>"},
	}, CallForm: CallForm{
		heads: []string{
			"<*invoke name='@' >",
			// Glimmer addresses a message to the tool first.
			"to=%<|message|>~<*function_calls>~<*invoke name='@' >",
			"<|start|>assistant to=%<|message|>~<*function_calls>~<*invoke name='@' >",
		},
		keys: []string{"<*parameter name='#' >"},
	}},
	{Syntax: "DeepSeek DSML", tags: roles{
		Header:      {"<|dsml|function_calls>", "<|dsml|tool_calls>", "<|dsml|invoke …>", "<|dsml|invoke"},
		OpensValue:  {"<|dsml|parameter …>", "<|dsml|parameter"},
		ClosesValue: {"</|dsml|parameter>"},
		ClosesCall:  {"</|dsml|invoke>", "</|dsml|function_calls>", "</|dsml|tool_calls>"},
	}, CallForm: CallForm{
		heads: []string{"<|dsml|invoke name='@' >"},
		keys:  []string{"<|dsml|parameter name='#' (string='#') >"},
	}},
	{Common: true, tags: roles{OpensValue: {"<*param name="}, ClosesValue: {"</*param>"}}},

	// These write a call as Python does. LFM2 closes it with Kimi's tag.
	{Syntax: "LFM2", tags: roles{Wrapper: {"<|tool_call_start|>"}}},
	{Syntax: "OLMo", tags: roles{Wrapper: {"<*function_calls>"}, ClosesCall: {"</*function_calls>"}}},

	// Gemma writes the arguments with bare keys, and a token in place of each quote.
	{Syntax: "Gemma", tags: roles{
		Header:     {"<|tool_call>", "<start_function_call>"},
		ClosesCall: {"<tool_call|>", "<end_function_call>"},
	}, stripped: []strippedHeader{{"call", ":%{"}}, CallForm: CallForm{
		heads:  []string{"<|tool_call>~call:@~{", "<start_function_call>~call:@~{", "call:@{"},
		Quotes: []string{`<|"|>`, "<escape>"},
	}},

	// A model that is not stopped after its calls may go on to invent their results.
	{tags: roles{
		OpensResult: {
			"<tool_response>", "<|tool_response>", "<|tool_response_start|>", "<start_function_response>",
			"<|tool▁output▁begin|>", "<|observation|>", "<|start_tool_result|>", "[TOOL_RESULTS]",
		},
		Markup: {"</tool_response>", "<end_function_response>", "[/TOOL_RESULTS]"},
	}},

	// Any other special token is markup.
	{tags: roles{Markup: {
		"<|…>", "</|…>", "<%|>", "<|start|>assistant", "</s>", "<eos>", "<end_of_turn>", "[ARGS]", "<answer>", "</answer>",
	}}},
}

// StrippedFinal is what is left of the tags that end harmony's reasoning when a server
// removes the special tokens.
const StrippedFinal = "assistantfinal"
