package agent

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/e2e/internal/rig"
	"github.com/jsondrip/jsondrip/e2e/servers"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
	"github.com/jsondrip/jsondrip/tool"
)

type object = map[string]any

type user struct {
	Name string      `json:"name"`
	Age  json.Number `json:"age"`
}

var (
	question = object{"role": "user", "content": "Describe a user."}

	// userSchema makes the model stop where it cannot be made to call a tool.
	userSchema = json.RawMessage(`{"type": "object", "additionalProperties": false, "required": ["name", "age"],
		"properties": {"name": {"type": "string"}, "age": {"type": "integer"}}}`)
)

// An api is one way to hold a conversation with one server.
type api struct {
	name, path string
	format     sse.Format
	declares   schema.API
	start      func(testing.TB) *servers.Server
	request    func(history []any, tokens int, stop []string) object
	makesCalls bool // the tiny model can be made to call a tool here
}

func chatRequest(history []any, tokens int, stop []string) object {
	return object{"messages": history, "max_tokens": tokens, "stop": stop, "seed": 1, "stream_options": object{"include_usage": true}}
}

var apis = []api{
	{
		name: "llama.cpp chat", path: "/v1/chat/completions", format: sse.OpenAIChat, declares: schema.LlamaCPP, start: servers.Llama, makesCalls: true,
		request: func(history []any, tokens int, stop []string) object {
			body := chatRequest(history, tokens, stop)
			body["tool_choice"], body["parallel_tool_calls"] = "required", false
			return body
		},
	},
	{
		name: "llama.cpp messages", path: "/v1/messages", format: sse.Anthropic, declares: schema.Anthropic, start: servers.Llama, makesCalls: true,
		request: func(history []any, tokens int, stop []string) object {
			return object{"messages": history, "max_tokens": tokens, "stop_sequences": stop, "tool_choice": object{"type": "any"}}
		},
	},
	{
		name: "llama.cpp responses", path: "/v1/responses", format: sse.OpenAIResponses, declares: schema.OpenAIResponses, start: servers.Llama,
		request: func(history []any, tokens int, _ []string) object {
			format := object{"type": "json_schema", "json_schema": object{"name": "user", "schema": userSchema}}
			return object{"input": history, "max_output_tokens": tokens, "response_format": format, "seed": 1}
		},
	},
	{
		name: "ollama chat", path: "/api/chat", format: sse.Ollama, declares: schema.Ollama, start: ollamaWithTools,
		request: func(history []any, tokens int, _ []string) object {
			return object{"messages": history, "format": userSchema, "options": object{"seed": 1, "num_predict": tokens}}
		},
	},
	{
		name: "ollama v1", path: "/v1/chat/completions", format: sse.OpenAIChat, declares: schema.Ollama, start: ollamaWithTools,
		request: func(history []any, tokens int, stop []string) object {
			body := chatRequest(history, tokens, stop)
			body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "user", "schema": userSchema}}
			return body
		},
	},
}

// ollamaWithTools gives the model a template that shows tools. Ollama refuses them for any other.
func ollamaWithTools(t testing.TB) *servers.Server {
	t.Helper()
	const template = `{{ range .Tools }}{{ . }}
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}<tool_call>{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`
	server := servers.Ollama(t)
	resp := server.Post(t, "/api/create", object{"model": servers.Model, "from": servers.Model, "template": template, "stream": false})
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		t.Fatalf("ollama did not take the template: %s", resp.Status)
	}
	return server
}

type conversation struct {
	api
	server *servers.Server
	tools  *tool.Set
}

func begin(t *testing.T, a api) conversation {
	t.Helper()
	return conversation{api: a, server: a.start(t)}.with(t, saving("saved"))
}

// saving returns a tool with this output.
func saving(output string) tool.Tool {
	return tool.New("save", "Save a user.", func(context.Context, user) (string, error) { return output, nil })
}

// with returns the conversation with other tools.
func (c conversation) with(t *testing.T, tools ...tool.Tool) conversation {
	t.Helper()
	set, err := tool.NewSet(tools...)
	rig.Must(t, err)
	c.tools = set
	return c
}

func (c conversation) ask(t *testing.T, history []any, tokens int, stop ...string) stream.Source {
	t.Helper()
	declarations, err := c.tools.Declare(c.declares)
	rig.Must(t, err)
	body := c.request(history, tokens, append([]string{}, stop...))
	body["model"], body["stream"], body["tools"] = servers.Model, true, declarations
	return sse.Read(c.server.Post(t, c.path, body)) //nolint:bodyclose // The source closes it.
}

// promptSize sends a conversation that the server must take, and returns how many tokens it read.
func (c conversation) promptSize(t *testing.T, history ...any) int {
	t.Helper()
	result := stream.New(c.ask(t, history, 4)).Wait()
	if result.Outcome == partial.Failed || result.Usage.Input == 0 {
		t.Fatalf("the server did not read %s: %v", history, result.Err)
	}
	if result.Model != servers.Model {
		t.Errorf("the model is %q", result.Model)
	}
	return result.Usage.Input
}

// A count is how many calls of a turn ran, and how many did not.
type count struct{ Ran, Failed int }

// sendBack runs a turn and asks again. It also returns the size of that second prompt.
func (c conversation) sendBack(t *testing.T, source stream.Source) (calls count, promptSize int) {
	t.Helper()
	turn, err := c.tools.Run(t.Context(), stream.New(source))
	if err != nil || len(turn.Messages) == 0 {
		t.Fatalf("%d messages, %v", len(turn.Messages), err)
	}
	for _, result := range turn.Results {
		if result.Ran {
			calls.Ran++
		} else {
			calls.Failed++
		}
	}
	history := []any{question}
	for _, message := range turn.Messages {
		history = append(history, message)
	}
	if len(turn.Results) == 0 {
		history = append(history, object{"role": "user", "content": "Another."})
	}
	return calls, c.promptSize(t, history...)
}

func TestServersTakeToolsAndTheirResults(t *testing.T) {
	for _, a := range apis {
		t.Run(a.name, func(t *testing.T) {
			c := begin(t, a)
			t.Run("declarations", c.declarations)
			t.Run("the server's own turn", c.ownTurn)
			t.Run("a made turn", c.madeTurn)
		})
	}
}

// declarations adds tools whose schemas need the most care. Each must make the prompt longer.
func (c conversation) declarations(t *testing.T) {
	type team struct {
		Leader  user   `json:"leader"`
		Members []user `json:"members" jsonschema:"maxItems=5000"`
		Code    string `json:"code,omitempty" jsonschema:"pattern=^(?=.*[0-9])\\w+$"`
	}
	const sloppy = `{"properties": {"q": {"type": "STRING", "required": true}, "extra": null}, "required": null}`
	tools := []tool.Tool{saving("saved")}
	before := c.promptSize(t, question)
	for _, added := range []tool.Tool{
		tool.New("now", "", func(context.Context, struct{}) (int, error) { return 0, nil }),
		tool.New("team", "Save a team.", func(context.Context, team) (int, error) { return 0, nil }),
		tool.FromSchema("search", "Search.", []byte(sloppy), func(context.Context, json.RawMessage) (int, error) { return 0, nil }),
	} {
		tools = append(tools, added)
		after := c.with(t, tools...).promptSize(t, question)
		if after <= before {
			t.Errorf("the prompt has %d tokens with %s, and %d without", after, added.Name(), before)
		}
		before = after
	}
}

func (c conversation) ownTurn(t *testing.T) {
	whole, _ := c.sendBack(t, c.ask(t, []any{question}, 2000))
	if whole.Ran > 0 != c.makesCalls || whole.Failed > 0 {
		t.Errorf("got %+v", whole)
	}
	if c.makesCalls {
		cut, _ := c.sendBack(t, c.ask(t, []any{question}, 2000, `"age"`))
		rig.Check(t, count{Failed: 1}, cut)
	}
}

// madeTurn sends back a good call, a repaired one, an invalid one and a cut one. A longer result
// must make a longer prompt.
func (c conversation) madeTurn(t *testing.T) {
	made := streamtest.Response{Format: c.format, Text: "Saving.", Ending: streamtest.Length(), Calls: []streamtest.Call{
		{Name: "save", Arguments: `{"name": "Lin", "age": 3}`},
		{Name: "save", Arguments: `{name: 'Ana', age: 4,}`},
		{Name: "save", Arguments: `{"name": "Kai"}`},
		{Name: "save", Arguments: `{"name": "B`},
	}}
	calls, short := c.sendBack(t, made.Source())
	_, long := c.with(t, saving(strings.Repeat("saved ", 20))).sendBack(t, made.Source())
	if calls.Ran == 0 || calls.Failed == 0 || long <= short {
		t.Errorf("got %+v, and prompts of %d and then %d tokens", calls, short, long)
	}
}

// This shows that the tests above can fail.
func TestACutCallAsItCameIsRefused(t *testing.T) {
	for _, a := range []api{apis[0], apis[4]} {
		t.Run(a.name, func(t *testing.T) {
			c := begin(t, a)
			call := object{"id": "1", "type": "function", "function": object{"name": "save", "arguments": `{"name": "B`}}
			history := []any{question, object{"role": "assistant", "tool_calls": []any{call}}, object{"role": "tool", "tool_call_id": "1", "content": "cut"}}
			err := stream.New(c.ask(t, history, 4)).Wait().Err
			if _, refused := errors.AsType[*sse.Error](err); !refused {
				t.Errorf("got %v, want the server's error", err)
			}
		})
	}
}
