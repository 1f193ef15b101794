package recipes

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/model/parsers"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

// These tests compare stream.TextCalls with Ollama's parsers, on whole texts. That also shows
// that streamtest writes each syntax as another program reads it.

const editParameters = `{"type": "object", "properties": {
	"path": {"type": "string"}, "text": {"type": "string"}, "line": {"type": "integer"}, "share": {"type": "number"},
	"force": {"type": "boolean"}, "tags": {"type": "array"}, "style": {"type": "object"},
	"note": {"anyOf": [{"type": "string"}, {"type": "null"}]}
}}`

// ollamaSyntaxes has each of Ollama's parsers that reads calls, less those that only add reasoning.
var ollamaSyntaxes = map[string]streamtest.Syntax{
	"qwen3": streamtest.Hermes, "qwen3-vl-instruct": streamtest.Hermes, "cohere": streamtest.Cohere,
	"ministral": streamtest.Mistral, "cogito": streamtest.DeepSeekV3, "deepseek3": streamtest.DeepSeekV31, "harmony": streamtest.Harmony,
	"qwen3-coder": streamtest.QwenXML, "qwen3.5": streamtest.QwenXML, "nemotron-3-nano": streamtest.QwenXML,
	"glm-4.7": streamtest.GLM, "glm-ocr": streamtest.GLM, "laguna": streamtest.GLM, "poolside-v1": streamtest.GLM, "glimmer": streamtest.Glimmer,
	"lfm2": streamtest.LFM2, "olmo3": streamtest.OLMo, "gemma4-no-thinking": streamtest.Gemma, "functiongemma": streamtest.FunctionGemma,
}

// editCalls has the arguments of the calls in each reply.
var editCalls = map[string][]string{
	"no arguments":       {`{}`},
	"scalars":            {`{"path": "a.go", "line": -12, "share": 0.5, "force": true}`},
	"two calls":          {`{"path": "a.go"}`, `{"path": "b.go", "force": false}`},
	"containers":         {`{"tags": ["a", 1, true], "style": {"tabs": [4], "name": "x"}}`},
	"null":               {`{"note": null}`},
	"digits as a string": {`{"path": "10001"}`},
	"null as a string":   {`{"path": "null"}`},
	"Chinese":            {`{"text": "春眠不觉晓"}`},
	"punctuation":        {`{"text": "f(a, b) = {c: [d]} && x < y"}`},
	"quotes":             {`{"text": "it's \"so\" \\ here"}`},
	"lines":              {`{"text": "  if a:\n\tb\n"}`},
}

// ollamaMisreads lists, for each reply, the parsers that do not give back what was written.
var ollamaMisreads = map[string]string{
	"two calls":        "harmony",                                                                        // It reads one call a reply, since gpt-oss stops after each.
	"null":             "functiongemma",                                                                  // It gives the string "null".
	"null as a string": "qwen3-coder qwen3.5 nemotron-3-nano glm-4.7 glm-ocr laguna poolside-v1 glimmer", // They give null, against the schema.
	"Chinese":          "olmo3",                                                                          // It keeps only the first byte of each character.
	"quotes":           "lfm2",                                                                           // It keeps Python's backslashes.

	// The first four drop the value's own last line break. The next two keep an escape as text,
	// and the last finds no call.
	"lines": "glm-4.7 glm-ocr laguna poolside-v1 lfm2 olmo3 functiongemma",
}

type editCall struct {
	Name      string
	Arguments any
}

func newEditCall(t *testing.T, name, arguments string) editCall {
	t.Helper()
	call := editCall{Name: name}
	if err := json.Unmarshal([]byte(arguments), &call.Arguments); err != nil {
		t.Fatal(err)
	}
	return call
}

func TestTextCallsAgreeWithOllama(t *testing.T) {
	for parser, syntax := range ollamaSyntaxes {
		for reply, arguments := range editCalls {
			t.Run(parser+"/"+reply, func(t *testing.T) {
				var calls []streamtest.Call
				var written []editCall
				for _, a := range arguments {
					calls, written = append(calls, streamtest.Call{Name: "edit", Arguments: a}), append(written, newEditCall(t, "edit", a))
				}
				text := syntax.Text(calls...)
				if diff := cmp.Diff(written, readWithTextCalls(t, text)); diff != "" {
					t.Errorf("%s\n(-written +ours):\n%s", text, diff)
				}
				theirs, err := readWithOllama(t, parser, text)
				agrees := err == nil && cmp.Equal(written, theirs)
				if known := strings.Contains(" "+ollamaMisreads[reply]+" ", " "+parser+" "); agrees == known {
					t.Errorf("Ollama gives %q (%v), and is listed as misreading it: %t", fmt.Sprint(theirs), err, known)
				}
			})
		}
	}
}

func readWithTextCalls(t *testing.T, text string) (calls []editCall) {
	t.Helper()
	parameters, err := schema.Compile([]byte(editParameters))
	if err != nil {
		t.Fatal(err)
	}
	safe, err := stream.New(stream.FromText(strings.NewReader(text)), stream.TextCalls(), stream.Tool("edit", partial.Validate(parameters))).SafeCalls()
	if err != nil {
		t.Error(err)
	}
	for _, call := range safe {
		calls = append(calls, newEditCall(t, call.Name, call.Snapshot().String()))
	}
	return calls
}

func readWithOllama(t *testing.T, name, text string) (calls []editCall, err error) {
	t.Helper()
	tool := api.Tool{Type: "function", Function: api.ToolFunction{Name: "edit"}}
	if err := json.Unmarshal([]byte(editParameters), &tool.Function.Parameters); err != nil {
		t.Fatal(err)
	}
	if name == "harmony" {
		text = strings.TrimSuffix(text, "<|call|>") // Ollama's runner stops at this token, and drops it.
	}
	parser := parsers.ParserForName(name)
	parser.Init([]api.Tool{tool}, nil, &api.ThinkValue{Value: false})
	_, _, found, err := parser.Add(text, false)
	_, _, last, endErr := parser.Add("", true)
	for _, call := range append(found, last...) {
		calls = append(calls, newEditCall(t, call.Function.Name, call.Function.Arguments.String()))
	}
	return calls, errors.Join(err, endErr)
}
