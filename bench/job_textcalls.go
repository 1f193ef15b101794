package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	ollama "github.com/ollama/ollama/api"
	"github.com/ollama/ollama/model/parsers"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

// A family is a syntax for calls in the text, and the name of Ollama's parser for it.
type family struct {
	syntax streamtest.Syntax
	parser string
}

var families = []family{
	{streamtest.Hermes, "qwen3"}, {streamtest.Mistral, "ministral"}, {streamtest.DeepSeekV31, "deepseek3"}, {streamtest.Cohere, "cohere"},
	{streamtest.QwenXML, "qwen3-coder"}, {streamtest.GLM, "glm-4.7"}, {streamtest.LFM2, "lfm2"}, {streamtest.Gemma, "gemma4-no-thinking"},
}

const textTool = "act"

// textCallTrials is job 8: a call that a model wrote in its text, fed one model token at a time.
// We check it against its schema and fill a struct. Ollama's parser fills a map, and checks nothing.
func (in inputs) textCallTrials() (list []trial) {
	for _, f := range families {
		call := input{Workload: f.workload(in.seed, "call", workload.ToolCall, 200, 200), schema: workload.CallSchema}
		list = append(list, trials("8", []input{call}, textCallMatch[workload.Call](f))...)
		if f.syntax == streamtest.GLM || f.syntax == streamtest.LFM2 {
			continue // Ollama's parsers for these change the text of a file, so there is nothing to compare with.
		}
		file := input{Workload: f.workload(in.seed, "file-10KB", workload.Source, 10*kb, 16), schema: workload.FileSchema}
		list = append(list, trials("8", []input{file}, textCallMatch[workload.File](f))...)
	}
	qwen := family{streamtest.QwenXML, "qwen3-coder"}
	small := input{Workload: qwen.workload(in.seed, "small", workload.Source, 10*kb, 16), schema: workload.FileSchema}
	large := input{Workload: qwen.workload(in.seed, "large", workload.Source, mb, 1), schema: workload.FileSchema}
	return append(list, growth("8", "growth", small, large, readingTextCall[workload.File]))
}

// workload returns texts that each hold one call, whose arguments have a shape.
func (f family) workload(seed uint64, name string, shape workload.Shape, size, count int) workload.Workload {
	w := workload.New(seed, strings.ToLower(f.syntax.String())+"-"+name, func(r *rand.Rand, size int) (raw, meaning []byte) {
		_, meaning = shape(r, size)
		return []byte(f.syntax.Text(streamtest.Call{Name: textTool, Arguments: string(meaning)})), meaning
	}, size, count)
	split := w.Texts
	w.Texts = sync.OnceValue(func() []*workload.Text {
		for _, t := range split() {
			for _, special := range parsers.ParserForName(f.parser).PreservedTokens() {
				keepWhole(t, special)
			}
		}
		return split()
	})
	return w
}

// keepWhole makes each occurrence of a special token one token, as the family's own tokenizer does.
func keepWhole(t *workload.Text, special string) {
	for at := 0; strings.Contains(t.Raw[at:], special); {
		start := at + strings.Index(t.Raw[at:], special)
		at = start + len(special)
		t.Ends = slices.DeleteFunc(t.Ends, func(end int32) bool { return start < int(end) && int(end) < at })
		t.Ends = append(t.Ends, int32(start), int32(at))
	}
	slices.Sort(t.Ends)
	t.Ends = slices.DeleteFunc(slices.Compact(t.Ends), func(end int32) bool { return end == 0 })
}

func textCallMatch[T any](f family) func(input) match {
	return func(w input) match {
		return match{readingTextCall[T](w), []peer{{ollamaParsing(w, f.parser), target{faster: 2}}}, perToken}
	}
}

func readingTextCall[T any](w input) timing.Side {
	parameters, err := schema.Compile([]byte(w.schema))
	if err != nil {
		return unusable{us, err}
	}
	var got *T
	opts := []stream.Option{stream.TextCalls(), stream.Tool(textTool, partial.Validate(parameters))}
	handler := stream.OnCall(textTool, func(_ *stream.Part, arguments T) error {
		got = &arguments
		return nil
	})
	return byToken(us, w, func(t *workload.Text) (any, error) {
		got = new(T)
		s := stream.New(&modelTokens{text: t}, opts...)
		defer s.Close()
		err := stream.Handle(s, handler)
		return got, err
	}, holdsLast)
}

// modelTokens is a source that gives a text one token at a time, and then the end marker.
type modelTokens struct {
	text  *workload.Text
	taken int
}

func (s *modelTokens) Next() (stream.Delta, error) {
	s.taken++
	switch count := s.text.TokenCount(); {
	case s.taken <= count:
		return stream.Delta{Text: s.text.Token(s.taken - 1)}, nil
	case s.taken == count+1:
		return stream.Delta{End: true}, nil
	}
	return stream.Delta{}, io.EOF
}

func (*modelTokens) Close() error { return nil }

func ollamaParsing(w input, parserName string) timing.Side {
	const name = "ollama's parser"
	tools := []ollama.Tool{{Type: "function", Function: ollama.ToolFunction{Name: textTool}}}
	if err := json.Unmarshal([]byte(w.schema), &tools[0].Function.Parameters); err != nil {
		return unusable{name, err}
	}
	noThinking := &ollama.ThinkValue{Value: false}
	return byToken(name, w, func(t *workload.Text) (calls []ollama.ToolCall, err error) {
		parser := parsers.ParserForName(parserName)
		parser.Init(tools, nil, noThinking)
		for i := range t.TokenCount() {
			_, _, found, err := parser.Add(t.Token(i), i == t.TokenCount()-1)
			if err != nil {
				return nil, err
			}
			calls = append(calls, found...)
		}
		return calls, nil
	}, func(t *workload.Text, calls []ollama.ToolCall) error {
		if len(calls) != 1 {
			return fmt.Errorf("got %d calls", len(calls))
		}
		return spellsLast(t, calls[0].Function.Arguments.String())
	})
}
