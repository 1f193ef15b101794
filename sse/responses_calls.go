package sse

// This file says which items are calls, and gives the table of calls each account of them:
// the item as it is added, its deltas, the item when it is done, and the list at the end.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// A callType is a type of Responses item that is a tool call.
type callType struct {
	name      string // of a built-in tool, whose item has none and whose arguments come whole
	arguments string // the member that holds them; if empty, they are the item itself
	freeText  bool
	server    bool
}

var callTypes = map[string]callType{
	"function_call":    {arguments: "arguments"},
	"custom_tool_call": {arguments: "input", freeText: true},
	"mcp_call":         {arguments: "arguments", server: true},
	"shell_call":       {name: "shell", arguments: "action"},
	"local_shell_call": {name: "local_shell", arguments: "action"},
	"apply_patch_call": {name: "apply_patch", arguments: "operation"},
	"tool_search_call": {name: "tool_search", arguments: "arguments"},
	"computer_call":    {name: "computer"}, // Its actions must be read with its pending_safety_checks.
}

// xAITools arrive as custom tool calls, but xAI runs them itself.
var xAITools = []string{"x_keyword_search", "x_semantic_search", "x_user_search", "x_thread_fetch", "view_x_video"}

// isRunByXAI knows such a call by its name, or by its id if the tool is newer than the list.
func isRunByXAI(call stream.Call) bool {
	return call.FreeText && (slices.Contains(xAITools, call.Name) || strings.HasPrefix(call.ID, "xs_call_"))
}

func isCall(body value) bool {
	_, listed := callTypes[body.get("type").text()]
	return listed
}

// describeCall describes an item that is a call.
func describeCall(body value) stream.Call {
	kind := callTypes[body.get("type").text()]
	call := stream.Call{
		ID: body.get("call_id").or(body.get("id")).text(), Name: cmp.Or(kind.name, body.get("name").text()),
		Namespace: body.get("namespace").text(), FreeText: kind.freeText,
	}
	call.Server = kind.server || isRunByXAI(call) ||
		body.get("execution").text() == "server" || body.get("environment").get("type").text() == "container_reference"
	return call
}

// argumentsOf returns the arguments in an item that is a call.
func argumentsOf(body value) value {
	switch kind, listed := callTypes[body.get("type").text()]; {
	case !listed:
		return value{}
	case kind.arguments == "":
		return body
	default:
		return body.get(kind.arguments)
	}
}

// begin starts the call of an item.
func (r *responses) begin(it *item, head stream.Call, out *output) {
	// The stream may run a call once another follows it, so the last one needs its arguments now.
	if n := len(r.calls); n > 0 && !isPlaceholder(r.calls[n-1].early) {
		r.calls[n-1].useEarlyArguments()
	}
	it.call = out.callsOf(0).begin(head)
	if id := it.call.call.ID; id != "" {
		track(out, &r.items.byID, id, it)
	}
	r.calls = append(r.calls, it)
}

// begun returns the call of an item. If its arguments come first, it begins with no name.
func (r *responses) begun(it *item, out *output) *joinedCall {
	if it.call == nil {
		r.begin(it, stream.Call{}, out)
	}
	return it.call
}

// useEarlyArguments gives a call the arguments that it was added with, if it has no others.
func (it *item) useEarlyArguments() {
	if it.call.isEmpty() {
		it.call.write(it.early)
	}
}

// finishCall reads a call's finished item, which comes when it is done and again at the end.
func (it *item) finishCall(body value) {
	// An item that is its own arguments holds an id, which some gateways change each time.
	if arguments := argumentsOf(body); !it.done || arguments != body {
		it.call.restate(arguments)
	}
	it.useEarlyArguments()
	if !it.call.call.FreeText && isWhole(it.early) && !isPlaceholder(it.early) {
		it.call.confirm(it.early)
	}
	it.call.settle()
	it.done, it.early = true, ""
}

// matchCalls returns, for each call in the list that ends a response, the one that
// has already begun, or nil. They match by id, or in order by name where ids change.
func (r *responses) matchCalls(items value) []*item {
	var listed []stream.Call
	for body := range items.each {
		if isCall(body) {
			listed = append(listed, describeCall(body))
		}
	}
	matches, taken := make([]*item, len(listed)), map[*item]bool{}
	for _, keyOf := range []func(*stream.Call) string{
		func(call *stream.Call) string { return call.ID + " " + call.Name },
		func(call *stream.Call) string { return call.Name },
	} {
		waiting := map[string][]*item{}
		for _, it := range r.calls {
			if key := keyOf(it.call.call); !taken[it] {
				waiting[key] = append(waiting[key], it)
			}
		}
		for i := range listed {
			key := keyOf(&listed[i])
			if len(waiting[key]) == 0 {
				key = "" // Its arguments may have come with no name.
			}
			if queue := waiting[key]; matches[i] == nil && len(queue) > 0 {
				matches[i], taken[queue[0]], waiting[key] = queue[0], true, queue[1:]
			}
		}
	}
	return matches
}

// noteResult reads an item that may be the result of a call, which the provider has
// then run itself.
func (r *responses) noteResult(body value, out *output) {
	it := r.items.byID[body.get("call_id").text()]
	if it != nil && it.call != nil && strings.HasSuffix(body.get("type").text(), "_call_output") {
		it.call.markServer()
	}
}
