package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
)

// A Tool is a function that a model may call, with its name, its description and the schema of
// its arguments. If one cannot be made, [NewSet] returns the error.
type Tool struct {
	declared     schema.Function
	afterVerdict bool
	err          error

	// handler returns the handler of the tool's calls in one turn.
	handler func(*run) stream.Handler
}

// New returns a tool whose arguments are a struct or a map. Their schema is [schema.For] of that
// type, with the options.
//
// The model gets the function's output as it is if that is a string, and otherwise as JSON. It
// gets an error's message too, so that it can try another way. To end the turn instead, return an
// error that wraps [partial.ErrStopped].
func New[Args, Output any](name, description string, f func(context.Context, Args) (Output, error), opts ...schema.Option) Tool {
	t := newTool(name, description, f)
	t.declared.Parameters, t.err = schema.For[Args](opts...)
	if args := reflect.TypeFor[Args](); args.Kind() != reflect.Struct && args.Kind() != reflect.Map {
		t.err = fmt.Errorf("the arguments must be a struct or a map, and %v is neither", args)
	}
	return t
}

// FromSchema is like [New] for a tool that comes with a JSON Schema, as those of an MCP server do.
// It reads the schema with [schema.CompileParameters], and so takes the slips that such schemas
// have. The function gets arguments that have passed the schema, as valid JSON.
func FromSchema[Output any](
	name, description string, parameters []byte, f func(context.Context, json.RawMessage) (Output, error), opts ...schema.Option,
) Tool {
	t := newTool(name, description, f)
	t.declared.Parameters, t.err = schema.CompileParameters(parameters, opts...)
	return t
}

func newTool[Args, Output any](name, description string, f func(context.Context, Args) (Output, error)) Tool {
	return Tool{
		declared: schema.Function{Name: name, Description: description},
		handler: func(r *run) stream.Handler {
			return stream.OnCall(name, func(call *stream.Part, arguments Args) error {
				if r.ctx.Err() != nil { // A stream that has its verdict no longer watches the context.
					return context.Cause(r.ctx)
				}
				output, err := f(r.ctx, arguments)
				if err != nil {
					return r.record(call, "", err)
				}
				text, err := textOf(output)
				return r.record(call, text, err)
			})
		},
	}
}

// textOf returns an output as the model is to read it.
func textOf[Output any](output Output) (string, error) {
	if text, isString := any(output).(string); isString {
		return text, nil
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // The model would read the escapes as they stand.
	if err := encoder.Encode(output); err != nil {
		return "", fmt.Errorf("it ran, but its output is not JSON: %w", err)
	}
	return strings.TrimSuffix(text.String(), "\n"), nil
}

// Name returns the tool's name, as [stream.InCall] takes it for a preview.
func (t Tool) Name() string { return t.declared.Name }

// AfterVerdict returns a copy of the tool that runs only once the whole response has been judged.
// Use it for what cannot be undone, since a response can still be refused or fail after a call
// is ready. A later call that is cut or invalid does not stop it. Calls keep their order, so those
// after one of this tool wait too.
func (t Tool) AfterVerdict() Tool {
	t.afterVerdict = true
	return t
}

// NotStrict returns a copy of the tool that is never declared in strict form. Use it if a provider
// refuses that form, as Anthropic does when it finds a request's schemas too complex. The calls
// are checked all the same.
func (t Tool) NotStrict() Tool {
	t.declared.NotStrict = true
	return t
}
