package providers

import (
	"encoding/json"
	"maps"
	"testing"

	"github.com/jsondrip/jsondrip/e2e/servers"
)

// The model fills in userSchema in a few dozen tokens, and endlessSchema in no
// fewer than its context holds.
var (
	userSchema = json.RawMessage(`{"type": "object", "additionalProperties": false, "required": ["name", "age"],
		"properties": {"name": {"type": "string"}, "age": {"type": "integer"}}}`)
	endlessSchema = json.RawMessage(`{"type": "object", "additionalProperties": false, "required": ["names"],
		"properties": {"names": {"type": "array", "minItems": 900, "items": {"type": "string"}}}}`)
)

type object = map[string]any

// A request is what a test varies.
type request struct {
	schema json.RawMessage
	tokens int
	stop   []string
	whole  bool // not streamed
}

var ordinary = request{schema: userSchema, tokens: 2000}

// An endpoint is one way to ask one server.
type endpoint struct {
	name, format, path string
	start              func(testing.TB) *servers.Server
	fields             func(request) object

	tool       bool // the JSON comes as a call's arguments
	hidesLimit bool // it reports a cut by the token limit as a clean finish
}

var messages = []object{{"role": "user", "content": "Describe a user."}}

var (
	llamaChat = endpoint{
		name: "llama.cpp chat", format: "openai-chat", path: "/v1/chat/completions", start: servers.Llama,
		fields: func(r request) object {
			return object{
				"messages": messages, "response_format": responseFormat(r), "max_tokens": r.tokens, "stop": r.stop,
				"seed": 1, "stream_options": object{"include_usage": true},
			}
		},
	}
	llamaMessages = endpoint{
		name: "llama.cpp messages", format: "anthropic", path: "/v1/messages", start: servers.Llama, tool: true,
		fields: func(r request) object {
			return object{
				"messages": messages, "max_tokens": r.tokens, "stop_sequences": r.stop,
				"tool_choice": object{"type": "any"}, "tools": []object{{"name": "save", "input_schema": r.schema}},
			}
		},
	}
	llamaResponses = endpoint{
		name: "llama.cpp responses", format: "openai-responses", path: "/v1/responses", start: servers.Llama, hidesLimit: true,
		fields: func(r request) object {
			// This server ignores text.format, but takes Chat's field.
			return object{"input": "Describe a user.", "response_format": responseFormat(r), "max_output_tokens": r.tokens, "stop": r.stop, "seed": 1}
		},
	}

	endpoints = []endpoint{
		llamaChat, llamaMessages, llamaResponses,
		{
			name: "llama.cpp chat tool", format: "openai-chat", path: "/v1/chat/completions", start: servers.Llama, tool: true,
			fields: func(r request) object {
				return object{
					"messages": messages, "max_tokens": r.tokens, "stop": r.stop, "seed": 1, "stream_options": object{"include_usage": true},
					"tool_choice": "required", "parallel_tool_calls": false,
					"tools": []object{{"type": "function", "function": object{"name": "save", "parameters": r.schema}}},
				}
			},
		},
		{
			name: "llama.cpp completions", format: "openai-chat", path: "/v1/completions", start: servers.Llama,
			fields: func(r request) object {
				return object{"prompt": "A user:", "json_schema": r.schema, "max_tokens": r.tokens, "stop": r.stop, "seed": 1}
			},
		},
		{
			name: "ollama chat", format: "ollama", path: "/api/chat", start: servers.Ollama,
			fields: func(r request) object {
				return object{"messages": messages, "format": r.schema, "options": object{"seed": 1, "num_predict": r.tokens, "stop": r.stop}}
			},
		},
		{
			name: "ollama v1", format: "openai-chat", path: "/v1/chat/completions", start: servers.Ollama, fields: llamaChat.fields,
		},
	}
)

func responseFormat(r request) object {
	return object{"type": "json_schema", "json_schema": object{"name": "user", "schema": r.schema}}
}

func (e endpoint) body(r request) object {
	r.stop = append([]string{}, r.stop...)
	body := object{"model": servers.Model, "stream": !r.whole}
	maps.Copy(body, e.fields(r))
	if r.whole {
		delete(body, "stream_options")
	}
	return body
}
