package responses

// This file says which items are calls, and gives the table of calls each account of them:
// the item as it is added, its deltas, the item when it is done, and the list at the end.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// A callType is a type of Responses item that is a tool call.
type callType struct {
	name      string // the name of a built-in tool, whose item has none
	arguments string // the member that holds the arguments; if empty, they are the item itself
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

func isCall(body payload.Value) bool {
	_, listed := callTypes[body.Get("type").Text()]
	return listed
}

// describeCall describes an item that is a call.
func describeCall(body payload.Value) stream.Call {
	kind := callTypes[body.Get("type").Text()]
	call := stream.Call{
		ID: body.Get("call_id").Or(body.Get("id")).Text(), Name: cmp.Or(kind.name, body.Get("name").Text()),
		Namespace: body.Get("namespace").Text(), FreeText: kind.freeText,
	}
	call.Server = kind.server || isRunByXAI(call) ||
		body.Get("execution").Text() == "server" || body.Get("environment").Get("type").Text() == "container_reference"
	return call
}

// argumentsOf returns the arguments in an item that is a call.
func argumentsOf(body payload.Value) payload.Value {
	switch kind, listed := callTypes[body.Get("type").Text()]; {
	case !listed:
		return payload.Value{}
	case kind.arguments == "":
		return body
	default:
		return body.Get(kind.arguments)
	}
}

// begin starts the call of an item.
func (r *reader) begin(it *item, head stream.Call, out *emit.Output) {
	// The stream may run a call once another follows it, so the last one needs its arguments now.
	if n := len(r.calls); n > 0 && !emit.IsPlaceholder(r.calls[n-1].early) {
		r.calls[n-1].useEarlyArguments()
	}
	it.call = out.CallsOf(0).Begin(head)
	if id := it.call.Head.ID; id != "" {
		emit.Track(out, &r.items.byID, id, it)
	}
	r.calls = append(r.calls, it)
}

// begun returns the call of an item. If its arguments come first, it begins with no name.
func (r *reader) begun(it *item, out *emit.Output) *emit.Call {
	if it.call == nil {
		r.begin(it, stream.Call{}, out)
	}
	return it.call
}

// useEarlyArguments gives a call the arguments that it was added with, if it has no others.
func (it *item) useEarlyArguments() {
	if it.call.IsEmpty() {
		it.call.Write(it.early)
	}
}

// finishCall reads a call's finished item, which comes when it is done and again at the end.
func (it *item) finishCall(body payload.Value) {
	// An item that is its own arguments holds an id, which some gateways change each time.
	if arguments := argumentsOf(body); !it.done || arguments != body {
		it.call.Restate(arguments)
	}
	it.useEarlyArguments()
	if !it.call.Head.FreeText && emit.IsWhole(it.early) && !emit.IsPlaceholder(it.early) {
		it.call.Confirm(it.early)
	}
	it.call.Settle()
	it.done, it.early = true, ""
}

// matchCalls returns, for each call in the list that ends a response, the one that
// has already begun, or nil. They match by id, or in order by name where ids change.
func (r *reader) matchCalls(items payload.Value) []*item {
	var listed []stream.Call
	for body := range items.Each {
		if isCall(body) {
			listed = append(listed, describeCall(body))
		}
	}
	matched, taken := make([]*item, len(listed)), map[*item]bool{}
	for _, keyOf := range []func(*stream.Call) string{
		func(call *stream.Call) string { return call.ID + " " + call.Name },
		func(call *stream.Call) string { return call.Name },
	} {
		waiting := map[string][]*item{}
		for _, it := range r.calls {
			if key := keyOf(it.call.Head); !taken[it] {
				waiting[key] = append(waiting[key], it)
			}
		}
		for i := range listed {
			key := keyOf(&listed[i])
			if len(waiting[key]) == 0 {
				key = "" // The call's arguments may have come with no name.
			}
			if queue := waiting[key]; matched[i] == nil && len(queue) > 0 {
				matched[i], taken[queue[0]], waiting[key] = queue[0], true, queue[1:]
			}
		}
	}
	return matched
}

// noteResult reads an item that may be the result of a call, which the provider has
// then run itself.
func (r *reader) noteResult(body payload.Value) {
	it := r.items.byID[body.Get("call_id").Text()]
	if it != nil && it.call != nil && strings.HasSuffix(body.Get("type").Text(), "_call_output") {
		it.call.MarkServer()
	}
}
