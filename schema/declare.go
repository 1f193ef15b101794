package schema

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/schema/internal/dialect"
	"github.com/jsondrip/jsondrip/schema/internal/validator"
)

// A Function is a tool as a provider is told of it.
type Function struct {
	Name, Description string
	Parameters        *Schema
	NotStrict         bool // it is never declared in strict form
}

// Declare returns the tools array of a request. Package tool calls it for a set of tools; call it
// yourself if you run the calls in another way.
//
// For OpenAI and Anthropic, a function is declared in strict form if that can express its
// parameters, and as it is if not. Anthropic limits all the strict functions of a request
// together, so those that come first get that form.
func Declare(api API, functions ...Function) (json.RawMessage, error) {
	form, err := formOf(api)
	if err != nil {
		return nil, err
	}
	if len(functions) == 0 {
		return []byte("[]"), nil
	}
	var strict dialect.Dialect
	if form.tools.newStrict != nil {
		strict = form.tools.newStrict()
	}
	declarations := make([]string, len(functions))
	for i, f := range functions {
		declarations[i], err = form.tools.declare(f, strict)
		if err != nil {
			return nil, fmt.Errorf(`the tool "%s": %s cannot express %w`, display.Head(f.Name, 80), api, err)
		}
	}
	return []byte(strings.Replace(form.tools.list, "TOOLS", strings.Join(declarations, ","), 1)), nil
}

// A toolForm is the way that an API declares tools.
type toolForm struct {
	// list holds TOOLS, which stands for the declarations. Each is made from one. In that, NAME stands
	// for the members name and description, and STRICT for the member strict, if it is written.
	list, one string

	dialect   dialect.Dialect        // the form of a function that is not strict
	newStrict func() dialect.Dialect // returns the strict form for one request; nil if there is none
	notStrict string                 // what STRICT is for a function that is not strict
}

// declare returns one declaration. The strict dialect may be nil.
func (form toolForm) declare(f Function, strict dialect.Dialect) (string, error) {
	ask := f.Parameters.asks
	ask.Reply = nil // A call has no error reply.
	name := `"name":` + validator.Encode(f.Name)
	if f.Description != "" {
		name += `,"description":` + validator.Encode(f.Description)
	}
	fill := func(parameters json.RawMessage, flag string) string {
		return strings.NewReplacer("NAME", name, "SCHEMA", string(parameters), " STRICT", flag).Replace(form.one)
	}
	if strict != nil && !f.NotStrict {
		if parameters, err := strict(ask); err == nil {
			return fill(parameters, `,"strict":true`), nil
		}
	}
	parameters, err := form.dialect(ask)
	return fill(parameters, form.notStrict), err
}
