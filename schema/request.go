package schema

import (
	"encoding/json"
	"fmt"

	"github.com/jsondrip/jsondrip/partial"
)

// An API is a way to ask a provider for constrained output.
type API string

// The APIs that [Schema.Request] knows.
const (
	OpenAIChat      API = "openai-chat"      // in strict form; also Azure, Groq, Mistral, OpenRouter, xAI and DashScope
	OpenAIResponses API = "openai-responses" // in strict form
	Anthropic       API = "anthropic"        // Messages
	Gemini          API = "gemini"           // generateContent
	Bedrock         API = "bedrock"          // Converse, in the form that Anthropic takes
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
// OpenAI, Anthropic and Bedrock take only part of JSON Schema. A limit on values
// that they lack, such as maxLength, moves into the description, and is still
// checked when the answer arrives. A structure that they lack is an error that
// names it.
//
// OpenAI requires every key. An optional one must therefore allow null, unless
// the schema has [Coerce], which reads null as a missing key.
func (s *Schema) Request(api API) (map[string]json.RawMessage, error) {
	request, err := s.request(api)
	if err != nil {
		return nil, err
	}
	return map[string]json.RawMessage{request.key: json.RawMessage(encode(request.value))}, nil
}

func (s *Schema) request(api API) (field, error) {
	var root *sketch
	var err error
	switch api {
	case JSONMode:
		if !s.graph.root.admitted.has(partial.Object) {
			return field{}, fmt.Errorf("%s cannot express a root that is not an object", api)
		}
		return nest("response_format", field{"type", "json_object"}), nil
	case OpenAIChat, OpenAIResponses:
		root, err = s.restrict(openAI)
	case Anthropic, Bedrock:
		root, err = s.restrict(anthropic)
	case Gemini:
		root, err = s.bundle(true, forGemini)
	case Ollama, LlamaCPP, VLLM:
		root, err = s.bundle(true, nil)
	default:
		return field{}, fmt.Errorf("unknown API %q", string(api))
	}
	if err != nil {
		return field{}, fmt.Errorf("%s cannot express %w", api, err)
	}

	typed, name, schema, strict := field{"type", "json_schema"}, field{"name", "answer"}, field{"schema", root}, field{"strict", true}
	switch api {
	case OpenAIChat:
		return nest("response_format", typed, nest("json_schema", name, strict, schema)), nil
	case OpenAIResponses:
		return nest("text", nest("format", typed, name, strict, schema)), nil
	case Anthropic:
		return nest("output_config", nest("format", typed, schema)), nil
	case Gemini:
		return nest("generationConfig", field{"responseMimeType", "application/json"}, field{"responseJsonSchema", root}), nil
	case Bedrock:
		return nest("outputConfig", nest("textFormat", typed, nest("structure", nest("jsonSchema", name, field{"schema", encode(root)})))), nil
	case Ollama:
		return field{"format", root}, nil
	default:
		return nest("response_format", typed, nest("json_schema", name, schema)), nil
	}
}

func nest(key string, fields ...field) field { return field{key, sketchOf(fields...)} }

// forGemini respells const, which Gemini lacks, and a $ref among other keywords,
// which it refuses.
func forGemini(s *sketch) {
	if constant := lookup[partial.Value](s, "const"); constant.Kind() != 0 {
		s.remove("const")
		s.set("enum", []partial.Value{constant})
	}
	s.isolateRef()
}

func (s *sketch) isolateRef() {
	if ref := lookup[string](s, "$ref"); ref != "" && len(s.fields) > 1 && !s.has("anyOf") {
		s.remove("$ref")
		s.set("anyOf", []*sketch{sketchOf(field{"$ref", ref})})
	}
}
