// Package interactions reads Gemini's Interactions API. A response is a list of steps, each
// of which starts, has deltas and stops.
package interactions

import (
	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/sse/internal/format"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// Format is Gemini's Interactions API.
var Format = &format.Format{
	Name:    "gemini-interactions",
	Matches: matches,
	OwnsError: func(root payload.Value) bool {
		return root.Get("event_type").Text() == "error"
	},
	NewReader: func() format.Reader { return new(reader) },
}

// A reader reads one response.
type reader struct {
	isInput map[int]bool // for each step that has begun, by its index: whether it only repeats the request
}

// callSteps are the types of step that are tool calls, and whether the provider runs
// them. The provider's built-in tools give no part, as in the other formats.
var callSteps = map[string]bool{"function_call": false, "mcp_server_tool_call": true}

func matches(root payload.Value) bool {
	switch root.Get("event_type").Text() {
	case "interaction.created", "interaction.completed":
		return root.Get("interaction").IsObject()
	case "interaction.status_update":
		return root.Get("status").IsString()
	case "step.start", "step.delta", "step.stop":
		return root.Get("index").IsNumber() || root.Get("step").IsObject() || root.Get("delta").IsObject()
	}
	return root.Get("object").Text() == "interaction" && root.Get("status").IsString()
}

func (g *reader) Decode(root payload.Value, e framing.Event, out *emit.Output) {
	name, index := root.Get("event_type").Text(), root.Get("index").Int()
	if name == "" {
		name = e.Type
	}
	switch name {
	case "step.delta":
		g.delta(index, root.Get("delta"), out)
		readUsage(root.Get("metadata").Get("total_usage"), out)
	case "step.start":
		g.start(index, root.Get("step"), out)
	case "step.stop":
		out.CallsOf(0).Settle(index)
		readUsage(root.Get("usage"), out)
	case "interaction.status_update":
		readUsage(root.Get("usage"), out)
		// Only the last event can say that all is well, since steps may follow this one.
		if status := root.Get("status").Text(); emit.ClassOf(status) > stream.FinishComplete {
			out.Finish(0, emit.FinishOf(status))
		}
	case "interaction.created":
		identify(root.Get("interaction"), out)
	case "interaction.completed":
		g.conclude(root.Get("interaction"), out)
	default:
		if root.Get("object").Text() == "interaction" {
			g.conclude(root, out)
		}
	}
}

// start reads the start of a step. In a response that is not streamed, that is the whole step.
func (g *reader) start(index int, body payload.Value, out *emit.Output) {
	kind := body.Get("type").Text()
	emit.Track(out, &g.isInput, index, kind == "user_input")
	if g.isInput[index] {
		return
	}
	keepStart(index, body, out.Message)
	switch server, isCall := callSteps[kind]; {
	case isCall:
		head := stream.Call{Index: index, ID: body.Get("id").Text(), Name: body.Get("name").Text(), Server: server}
		call := out.CallsOf(0).BeginBlock(head, body.Get("arguments"))
		if step := out.Message.Block(index); step != nil {
			step.Member("arguments").SetArguments(emit.Arguments, call)
		}
	case kind == "model_output":
		for content := range out.List(body.Get("content")).Each {
			addContent(index, emit.Answer, content, out)
		}
		if fault.IsSet(body.Get("error")) {
			out.Fail(fault.In(body, body.Text()))
		}
	case kind == "thought":
		for content := range out.List(body.Get("summary")).Each {
			addContent(index, emit.Reasoning, content, out)
		}
	}
}

func (g *reader) delta(index int, delta payload.Value, out *emit.Output) {
	isInput, started := g.isInput[index]
	if !started { // The stream was resumed after this step's start.
		emit.Track(out, &g.isInput, index, false)
	}
	if isInput {
		return
	}
	switch delta.Get("type").Text() {
	case "text", "image", "audio", "video", "document":
		addContent(index, emit.Answer, delta, out)
	case "thought_summary":
		addContent(index, emit.Reasoning, delta.Get("content"), out)
	case "arguments_delta":
		out.CallsOf(0).Add(emit.Fragment{Call: stream.Call{Index: index, ID: delta.Get("id").Text()}, Arguments: delta.Get("arguments")})
		keepMembers(out.Message.Block(index), delta, "arguments")
	case "function_call", "mcp_server_tool_call": // The call's arguments come whole, and perhaps again.
		switch call := out.CallsOf(0).At(index); {
		case call == nil:
		case call.IsEmpty():
			out.CallsOf(0).Add(emit.Fragment{Call: stream.Call{Index: index, Name: delta.Get("name").Text()}, Arguments: delta.Get("arguments")})
		default:
			call.Restate(delta.Get("arguments"))
		}
		keepMembers(out.Message.Block(index), delta, "arguments")
	case "text_annotation_delta", "text_annotation":
		keepAnnotations(out.Message.Block(index), delta.Get("annotations"))
	default:
		keepMembers(out.Message.Block(index), delta)
	}
}

// addContent reads a piece of the answer or of a thought's summary.
func addContent(index int, to emit.Target, content payload.Value, out *emit.Output) {
	to.Kept = keepContent(index, to.Kind, content, out.Message)
	out.Add(to, content.Get("text"))
}

// conclude reads the interaction as it ended. If its steps were streamed, they are only a
// second account of the calls.
func (g *reader) conclude(interaction payload.Value, out *emit.Output) {
	identify(interaction, out)
	if g.isInput == nil {
		for body := range out.List(interaction.Get("steps")).Each {
			g.start(len(g.isInput), body, out)
		}
	} else {
		for body := range interaction.Get("steps").Each {
			out.CallsOf(0).Restate(body.Get("id").Text(), body.Get("arguments"))
		}
	}
	readUsage(interaction.Get("usage"), out)
	status := interaction.Get("status").Text()
	if cause := interaction.Get("errors").First(); fault.IsSet(cause) && emit.ClassOf(status) == stream.FinishFailed {
		out.Fail(fault.In(cause, cause.Text()))
	} else if status != "" && status != "queued" && status != "in_progress" {
		out.Finish(0, emit.FinishOf(status))
		out.End()
	}
}

func identify(interaction payload.Value, out *emit.Output) {
	out.Identify(interaction.Get("model"), interaction.Get("id"))
}

func readUsage(usage payload.Value, out *emit.Output) {
	if !usage.Filled() {
		return
	}
	thoughts := usage.Get("total_thought_tokens").Int()
	out.SetUsage(stream.Usage{
		Input:     usage.Get("total_input_tokens").Int() + usage.Get("total_tool_use_tokens").Int(),
		Output:    usage.Get("total_output_tokens").Int() + thoughts,
		Reasoning: thoughts,
		Cached:    usage.Get("total_cached_tokens").Int(),
	})
}
