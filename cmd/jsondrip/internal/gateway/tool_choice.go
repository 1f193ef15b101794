package gateway

// Many servers take tool_choice and parallel_tool_calls as hints, or ignore them. A client's
// code relies on both, so the gateway holds each reply to them.

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A toolChoice is which calls a reply may have. The zero value allows any, or none.
type toolChoice struct {
	required, forbidden bool
	atMostOne           bool
	only                []string // the tools that may be called, or nil for all
}

// readToolChoice returns the choice in a request's members, or refuses a form that it does not know.
func readToolChoice(members object) (toolChoice, *apiError) {
	const param = "tool_choice"
	if !members.has("tools") {
		return toolChoice{forbidden: true}, nil
	}
	c := toolChoice{atMostOne: string(members["parallel_tool_calls"]) == "false"}
	mode, named := members.text(param), members.object(param)
	switch {
	case !members.has(param):
		return c, nil
	case named.text("type") == "allowed_tools":
		allowed := named.object("allowed_tools")
		var tools []object
		_ = json.Unmarshal(allowed["tools"], &tools) // Any other value allows no tool.
		mode, c.forbidden = allowed.text("mode"), len(tools) == 0
		for _, tool := range tools {
			c.only = append(c.only, toolName(tool))
		}
	case named != nil:
		mode, c.only = "required", []string{toolName(named)}
	}

	c.required = mode == "required" || mode == "any" // Mistral says "any".
	c.forbidden = c.forbidden || mode == "none"
	if !c.required && mode != "none" && mode != "auto" || slices.Contains(c.only, "") {
		return c, unsupported(param, `the gateway checks "tool_choice", which must be "none", "auto", "required", a named tool or allowed_tools`)
	}
	return c, nil
}

// toolName returns the name in a reference to a function or a custom tool, or else "".
func toolName(reference object) string {
	if reference.has("custom") {
		return reference.object("custom").text("name")
	}
	return reference.object("function").text("name")
}

// check returns the fault of a reply that calls these tools, or nil. The model is shown its words.
func (c toolChoice) check(called []string) error {
	isOther := func(name string) bool { return c.only != nil && !slices.Contains(c.only, name) }
	wanted := "a tool"
	if c.only != nil {
		wanted = display.Head(strings.Join(c.only, " or "), 200)
	}
	var problem string
	switch {
	case c.forbidden && len(called) > 0:
		problem = "the reply calls a tool, and may call none"
	case c.required && len(called) == 0:
		problem = "the reply calls no tool, and must call " + wanted
	case slices.ContainsFunc(called, isOther):
		problem = "the reply calls another tool than " + wanted
	case c.atMostOne && len(called) > 1:
		problem = fmt.Sprintf("the reply has %d calls, and may have only one", len(called))
	default:
		return nil
	}
	return engine.Invalid(partial.Value{}, problem, stream.ErrUnsafe)
}
