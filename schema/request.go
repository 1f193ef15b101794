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

// The APIs that [Schema.Request] knows.
const (
	OpenAIChat      API = "openai-chat"      // in strict form; also Azure, Groq, Mistral, OpenRouter, xAI and DashScope
	OpenAIResponses API = "openai-responses" // in strict form
	Anthropic       API = "anthropic"        // Messages
	Gemini          API = "gemini"           // generateContent
	Bedrock         API = "bedrock"          // Converse, in Anthropic's form; Bedrock refuses it for some Claude models
	Ollama          API = "ollama"           // /api/chat and /api/generate
	LlamaCPP        API = "llama.cpp"        // /v1/chat/completions
	VLLM            API = "vllm"             // /v1/chat/completions

	// JSONMode asks a chat API for any JSON object, and leaves the schema to
	// [Schema.Instructions]. It is all that DeepSeek offers.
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
	form, known := forms[api]
	if !known {
		return nil, fmt.Errorf("unknown API %q", string(api))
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

// forms gives each API's dialect, and the field of the request that holds the schema.
var forms = map[API]struct {
	dialect      dialect.Dialect
	field, value string
}{
	OpenAIChat:      {dialect.OpenAI, "response_format", `{"type":"json_schema","json_schema":{"name":"answer","strict":true,"schema":SCHEMA}}`},
	OpenAIResponses: {dialect.OpenAI, "text", `{"format":{"type":"json_schema","name":"answer","strict":true,"schema":SCHEMA}}`},
	Anthropic:       {dialect.Anthropic, "output_config", `{"format":{"type":"json_schema","schema":SCHEMA}}`},
	Bedrock:         {dialect.Anthropic, "outputConfig", `{"textFormat":{"type":"json_schema","structure":{"jsonSchema":{"name":"answer","schema":SCHEMA}}}}`},
	Gemini:          {dialect.Gemini, "generationConfig", `{"responseMimeType":"application/json","responseJsonSchema":SCHEMA}`},
	Ollama:          {dialect.LlamaCPP, "format", `SCHEMA`},
	LlamaCPP:        {dialect.LlamaCPP, "response_format", `{"type":"json_schema","json_schema":{"name":"answer","schema":SCHEMA}}`},
	VLLM:            {dialect.VLLM, "response_format", `{"type":"json_schema","json_schema":{"name":"answer","schema":SCHEMA}}`},
}
