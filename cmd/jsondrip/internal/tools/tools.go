// Package tools reads the tools that a Chat Completions request declares.
package tools

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
)

// A declaration is one element of a request's tools. A custom tool takes free text.
type declaration struct {
	Type             string
	Name             string // Other APIs put it here.
	Function, Custom *struct {
		Name       string
		Parameters json.RawMessage
	}
}

// Options returns the options of a stream whose model has these tools. Each call is checked
// against its own schema, a call of any other tool is not safe, and words alone are an answer.
//
// The data is the tools array of a request, or the whole request. Any number of streams may
// share the options.
func Options(data []byte, opts ...schema.Option) ([]stream.Option, error) {
	declarations, err := read(data)
	if err != nil {
		return nil, err
	}
	options, declared := []stream.Option{stream.OnlyTools()}, map[string]bool{}
	for i, d := range declarations {
		tool := d.Function
		if tool == nil {
			tool = d.Custom
		}
		switch {
		case tool == nil && d.Type != "" && d.Type != "function" && d.Type != "custom" && d.Name == "":
			continue // The provider runs it, as it does a web search.
		case tool == nil || tool.Name == "":
			return nil, fmt.Errorf("tool %d has no name under \"function\": want %s", i+1, shape)
		case declared[tool.Name]:
			return nil, fmt.Errorf(`the tool "%s" is declared twice`, display.Head(tool.Name, 80))
		}
		parameters, err := schema.CompileParameters(tool.Parameters, opts...)
		if err != nil {
			return nil, fmt.Errorf(`the tool "%s": %w`, display.Head(tool.Name, 80), err)
		}
		declared[tool.Name] = true
		options = append(options, stream.Tool(tool.Name, partial.Validate(parameters)))
	}
	return options, nil
}

const shape = `[{"type":"function","function":{"name":...,"parameters":...}}]`

// read returns the elements of a tools array, which may stand in a request.
func read(data []byte) (declarations []declaration, err error) {
	var request struct{ Tools json.RawMessage }
	if json.Unmarshal(data, &request) == nil && request.Tools != nil {
		data = request.Tools
	}
	err = json.Unmarshal(data, &declarations)
	if _, isShape := errors.AsType[*json.UnmarshalTypeError](err); isShape {
		return nil, errors.New("want the tools of a Chat Completions request, as in " + shape)
	}
	if err != nil {
		return nil, fmt.Errorf("the tools are not JSON: %w", err)
	}
	return declarations, nil
}
