package schema

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/jsondrip/jsondrip/schema/internal/dialect"
	"github.com/jsondrip/jsondrip/schema/internal/validator"
)

// An API is a way to ask a provider for constrained output.
type API string

// The APIs that [Schema.Request] and [Declare] know.
const (
	OpenAIChat      API = "openai-chat"      // in strict form; also Azure, Groq, Mistral, OpenRouter, xAI and DashScope
	OpenAIResponses API = "openai-responses" // in strict form
	Anthropic       API = "anthropic"        // Messages
	Gemini          API = "gemini"           // generateContent
	Bedrock         API = "bedrock"          // Converse, in Anthropic's form; Bedrock refuses it for some Claude models
	Ollama          API = "ollama"           // /api/chat and /api/generate
	LlamaCPP        API = "llama.cpp"        // /v1/chat/completions
	VLLM            API = "vllm"             // /v1/chat/completions

	// GeminiInteractions is Gemini's Interactions API.
	GeminiInteractions API = "gemini-interactions"

	// JSONMode asks a chat API for any JSON object, and leaves the schema to
	// [Schema.Instructions]. It is all that DeepSeek offers. Its tools are Chat's, and never strict.
	JSONMode API = "json-mode"
)

// Request returns the fields to put at the top level of a request body, so that the
// provider holds the model to the schema, or to its [ErrorReply].
//
// Each provider takes only part of JSON Schema. A limit on values that it lacks, such as
// maxLength, moves into the description, and is still checked when the answer arrives. For
// OpenAI, Anthropic and Bedrock, a structure that they lack is an error that names it.
//
// OpenAI requires every key. An optional one must therefore allow null, unless
// the schema has [Coerce], which reads null as a missing key.
func (s *Schema) Request(api API) (map[string]json.RawMessage, error) {
	if api == JSONMode {
		if !s.accepts.TakesObjects() {
			return nil, fmt.Errorf("%s cannot express a root that is not an object", api)
		}
		return map[string]json.RawMessage{"response_format": []byte(`{"type":"json_object"}`)}, nil
	}
	form, err := formOf(api)
	if err != nil {
		return nil, err
	}
	sent, err := form.dialect(s.asks)
	if err != nil {
		return nil, fmt.Errorf("%s cannot express %w", api, err)
	}
	text := string(sent)
	if api == Bedrock {
		text = validator.Encode(text) // It takes the schema as a string.
	}
	return map[string]json.RawMessage{form.field: []byte(strings.Replace(form.value, "SCHEMA", text, 1))}, nil
}

// A form is the way that an API takes schemas.
type form struct {
	dialect      dialect.Dialect
	field, value string // the field of the request that holds the answer's SCHEMA
	tools        toolForm
}

func formOf(api API) (form, error) {
	f, known := forms[api]
	if !known {
		return f, fmt.Errorf("unknown API %q", string(api))
	}
	return f, nil
}

const (
	chatAnswer = `{"type":"json_schema","json_schema":{"name":"answer","schema":SCHEMA}}`
	chatTool   = `{"type":"function","function":{NAME,"parameters":SCHEMA STRICT}}`
	flatTool   = `{"type":"function",NAME,"parameters":SCHEMA STRICT}`
	plainList  = `[TOOLS]`
)

// forms is the one list of the APIs.
var forms = map[API]form{
	OpenAIChat: {
		dialect.OpenAI, "response_format", `{"type":"json_schema","json_schema":{"name":"answer","strict":true,"schema":SCHEMA}}`,
		toolForm{list: plainList, one: chatTool, dialect: dialect.Whole, newStrict: dialect.OpenAITools},
	},
	OpenAIResponses: {
		dialect.OpenAI, "text", `{"format":{"type":"json_schema","name":"answer","strict":true,"schema":SCHEMA}}`,
		toolForm{list: plainList, one: flatTool, dialect: dialect.Whole, newStrict: dialect.OpenAITools, notStrict: `,"strict":false`},
	},
	Anthropic: {
		dialect.Anthropic, "output_config", `{"format":{"type":"json_schema","schema":SCHEMA}}`,
		toolForm{list: plainList, one: `{NAME,"input_schema":SCHEMA STRICT}`, dialect: dialect.Whole, newStrict: dialect.AnthropicTools},
	},
	Bedrock: {
		dialect.Anthropic, "outputConfig", `{"textFormat":{"type":"json_schema","structure":{"jsonSchema":{"name":"answer","schema":SCHEMA}}}}`,
		// Its tools are never strict, since some of its models refuse constrained output.
		toolForm{list: plainList, one: `{"toolSpec":{NAME,"inputSchema":{"json":SCHEMA}}}`, dialect: dialect.Whole},
	},
	Gemini: {
		dialect.Gemini, "generationConfig", `{"responseMimeType":"application/json","responseJsonSchema":SCHEMA}`,
		toolForm{list: `[{"functionDeclarations":[TOOLS]}]`, one: `{NAME,"parametersJsonSchema":SCHEMA}`, dialect: dialect.Gemini},
	},
	GeminiInteractions: {
		dialect.Gemini, "response_format", `{"type":"text","mime_type":"application/json","schema":SCHEMA}`,
		toolForm{list: plainList, one: flatTool, dialect: dialect.Gemini},
	},
	Ollama:   {dialect.LlamaCPP, "format", `SCHEMA`, toolForm{list: plainList, one: chatTool, dialect: dialect.OllamaTools}},
	LlamaCPP: {dialect.LlamaCPP, "response_format", chatAnswer, toolForm{list: plainList, one: chatTool, dialect: dialect.LlamaCPP}},
	VLLM:     {dialect.VLLM, "response_format", chatAnswer, toolForm{list: plainList, one: chatTool, dialect: dialect.VLLM}},
	JSONMode: {tools: toolForm{list: plainList, one: chatTool, dialect: dialect.Whole}},
}
