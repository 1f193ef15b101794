package tool_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/tool"
)

func nothing[Args any](context.Context, Args) (string, error) { return "", nil }

func listed(name, parameters string) tool.Tool {
	return tool.FromSchema(name, "", []byte(parameters), nothing[json.RawMessage])
}

func newSet(t *testing.T, tools ...tool.Tool) *tool.Set {
	t.Helper()
	set, err := tool.NewSet(tools...)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func declare(t *testing.T, api schema.API, tools ...tool.Tool) string {
	t.Helper()
	declarations, err := newSet(t, tools...).Declare(api)
	if err != nil {
		t.Fatal(err)
	}
	return string(declarations)
}

func TestDeclarations(t *testing.T) {
	// The first tool can be strict, and the second takes any keys, so it cannot. The description
	// holds the words that stand for things in the forms.
	const (
		first  = `"name":"a","description":"NAME SCHEMA STRICT TOOLS \"x\""`
		closed = `{"properties":{"city":{"type":"string"}},"additionalProperties":false,"type":"object","required":["city"]}`
		open   = `{"type":"object","properties":{}}`
		chat   = `[{"type":"function","function":{` + first + `,"parameters":` + closed + `}},{"type":"function","function":{"name":"b","parameters":` + open + `}}]`
	)
	for api, want := range map[schema.API]string{
		schema.OpenAIChat: strings.Replace(chat, closed, closed+`,"strict":true`, 1),
		schema.JSONMode:   chat, schema.LlamaCPP: chat, schema.VLLM: chat,
		schema.Ollama: strings.Replace(chat, `"additionalProperties":false,`, "", 1),
		schema.OpenAIResponses: `[{"type":"function",` + first + `,"parameters":` + closed + `,"strict":true},` +
			`{"type":"function","name":"b","parameters":` + open + `,"strict":false}]`,
		schema.Anthropic: `[{` + first + `,"input_schema":` + closed + `,"strict":true},{"name":"b","input_schema":` + open + `}]`,
		schema.Bedrock:   `[{"toolSpec":{` + first + `,"inputSchema":{"json":` + closed + `}}},{"toolSpec":{"name":"b","inputSchema":{"json":` + open + `}}}]`,
		schema.Gemini: `[{"functionDeclarations":[{` + first + `,"parametersJsonSchema":` + closed + `},` +
			`{"name":"b","parametersJsonSchema":` + open + `}]}]`,
		schema.GeminiInteractions: `[{"type":"function",` + first + `,"parameters":` + closed + `},{"type":"function","name":"b","parameters":` + open + `}]`,
	} {
		got := declare(t, api, tool.New("a", `NAME SCHEMA STRICT TOOLS "x"`, weather), listed("b", ""))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", api, diff)
		}
		if got := declare(t, api); got != "[]" {
			t.Errorf("%s declares no tools as %s", api, got)
		}
	}
}

func TestOllamaIsToldOfAllThatItWouldDrop(t *testing.T) {
	type node struct {
		At       Place            `json:"at"`
		Size     int              `json:"size" jsonschema:"minimum=1"`
		Children []node           `json:"children"`
		Named    map[string]Place `json:"named"`
	}
	const place = `{"properties":{"city":{"type":"string"}},"type":"object","required":["city"]}`
	declared, err := partial.Parse[partial.Value](declare(t, schema.Ollama, tool.New("a", "", nothing[node])))
	if err != nil {
		t.Fatal(err)
	}
	want := `{"at":` + place + `,"size":{"type":"integer","description":"(minimum: 1)"},` +
		`"children":{"items":{"type":"object","description":"(it has the same shape as a value that holds it)"},"type":"array"},` +
		`"named":{"type":"object","description":` + strconv.Quote("(additionalProperties: "+place+")") + `}}`
	if diff := cmp.Diff(want, declared.Get("/0/function/parameters/properties/children/items/properties").String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWhichToolsAreStrict(t *testing.T) {
	type optional struct {
		A string `json:"a,omitempty"`
		B string `json:"b,omitempty"`
	}
	type nullable struct{ A, B *string }
	many := func(n int, make func(name string) tool.Tool) (tools []tool.Tool) {
		for i := range n {
			tools = append(tools, make(fmt.Sprint("t", i)))
		}
		return tools
	}
	plain := func(name string) tool.Tool { return tool.New(name, "", nothing[struct{}]) }
	withOptional := func(name string) tool.Tool { return tool.New(name, "", nothing[optional]) }
	withUnions := func(name string) tool.Tool { return tool.New(name, "", nothing[nullable]) }
	for name, c := range map[string]struct {
		api   schema.API
		tools []tool.Tool
		want  int
	}{
		"no arguments":                {schema.OpenAIChat, many(30, plain), 30},
		"asked not to be":             {schema.OpenAIChat, []tool.Tool{plain("a").NotStrict()}, 0},
		"an optional key":             {schema.OpenAIChat, many(1, withOptional), 0},
		"an optional key with Coerce": {schema.OpenAIChat, []tool.Tool{tool.New("a", "", nothing[optional], schema.Coerce())}, 1},
		"20 tools in a request":       {schema.Anthropic, many(30, plain), 20},
		"24 optional keys":            {schema.Anthropic, many(15, withOptional), 12},
		"16 unions":                   {schema.Anthropic, many(15, withUnions), 8},
		"room for a later one":        {schema.Anthropic, append(many(15, withOptional), plain("last")), 13},
	} {
		if got := strings.Count(declare(t, c.api, c.tools...), `"strict":true`); got != c.want {
			t.Errorf("%s: %d tools are strict, want %d", name, got, c.want)
		}
	}
}

func TestNewSetNamesEachBadTool(t *testing.T) {
	_, err := tool.NewSet(
		listed("天气.now", ""), listed("天气.now", ""), listed("two words", ""), tool.Tool{},
		listed("text", `{"type":"string"}`), tool.New("number", "", nothing[int]),
	)
	want := []string{
		`the tool "天气.now": another tool has the same name`,
		`the tool "two words": a name is made of letters, digits and the marks _ - . : /`,
		`the tool "": a name is made of letters, digits and the marks _ - . : /`,
		`the tool "text": bad schema: the arguments of a tool are an object, and it allows none`,
		`the tool "number": the arguments must be a struct or a map, and int is neither`,
	}
	if diff := cmp.Diff(want, strings.Split(fmt.Sprint(err), "\n")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
