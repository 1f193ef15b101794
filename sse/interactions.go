package sse

import "github.com/jsondrip/jsondrip/stream"

// interactionsFormat is Gemini's Interactions API.
var interactionsFormat = &wireFormat{
	name:    "gemini-interactions",
	matches: isInteractions,
	ownsError: func(root value) bool {
		return root.get("event_type").text() == "error"
	},
	newReader: func() decoder { return new(interactions) },
}

// A interactions reads one response.
type interactions struct {
	isInput map[int]bool // for each step that has begun, by its index: whether it only repeats the request
}

// callSteps are the types of step that are tool calls, and whether the provider runs
// them. Its built-in tools give no part, as in the other formats.
var callSteps = map[string]bool{"function_call": false, "mcp_server_tool_call": true}

func isInteractions(root value) bool {
	switch root.get("event_type").text() {
	case "interaction.created", "interaction.completed":
		return root.get("interaction").isObject()
	case "interaction.status_update":
		return root.get("status").isString()
	case "step.start", "step.delta", "step.stop":
		return root.get("index").isNumber() || root.get("step").isObject() || root.get("delta").isObject()
	}
	return root.get("object").text() == "interaction" && root.get("status").isString()
}

func (g *interactions) decode(root value, e event, out *output) {
	name, index := root.get("event_type").text(), root.get("index").int()
	if name == "" {
		name = e.Type
	}
	switch name {
	case "step.delta":
		g.delta(index, root.get("delta"), out)
		countInteraction(root.get("metadata").get("total_usage"), out)
	case "step.start":
		g.start(index, root.get("step"), out)
	case "step.stop":
		out.callsOf(0).settle(index)
		countInteraction(root.get("usage"), out)
	case "interaction.status_update":
		countInteraction(root.get("usage"), out)
		// Only the last event can say that all is well, since steps may follow this one.
		if status := root.get("status").text(); classOf(status) > stream.FinishComplete {
			out.stop(0, finishOf(status))
		}
	case "interaction.completed":
		g.conclude(root.get("interaction"), out)
	default:
		if root.get("object").text() == "interaction" {
			g.conclude(root, out)
		}
	}
}

// start reads the start of a step. In a response that is not streamed, that is the whole step.
func (g *interactions) start(index int, body value, out *output) {
	kind := body.get("type").text()
	track(out, &g.isInput, index, kind == "user_input")
	if g.isInput[index] {
		return
	}
	keepStart(index, body, out.message)
	switch server, isCall := callSteps[kind]; {
	case isCall:
		head := stream.Call{Index: index, ID: body.get("id").text(), Name: body.get("name").text(), Server: server}
		call := out.callsOf(0).beginBlock(head, body.get("arguments"))
		if step := out.message.block(index); step != nil {
			step.member("arguments").setArguments(argumentsDraft, call)
		}
	case kind == "model_output":
		for content := range out.list(body.get("content")).each {
			addContent(index, answer, content, out)
		}
		if isFault(body.get("error")) {
			out.fail(errorIn(body, body.text()))
		}
	case kind == "thought":
		for content := range out.list(body.get("summary")).each {
			addContent(index, reasoning, content, out)
		}
	}
}

func (g *interactions) delta(index int, delta value, out *output) {
	isInput, started := g.isInput[index]
	if !started { // The stream was resumed after this step's start.
		track(out, &g.isInput, index, false)
	}
	if isInput {
		return
	}
	switch delta.get("type").text() {
	case "text", "image", "audio", "video", "document":
		addContent(index, answer, delta, out)
	case "thought_summary":
		addContent(index, reasoning, delta.get("content"), out)
	case "arguments_delta":
		out.callsOf(0).add(fragment{Call: stream.Call{Index: index, ID: delta.get("id").text()}, arguments: delta.get("arguments")})
		keepMembers(out.message.block(index), delta, "arguments")
	case "function_call", "mcp_server_tool_call": // Its arguments come whole, and perhaps again.
		switch call := out.callsOf(0).at(index); {
		case call == nil:
		case call.isEmpty():
			out.callsOf(0).add(fragment{Call: stream.Call{Index: index, Name: delta.get("name").text()}, arguments: delta.get("arguments")})
		default:
			call.restate(delta.get("arguments"))
		}
		keepMembers(out.message.block(index), delta, "arguments")
	case "text_annotation_delta", "text_annotation":
		keepAnnotations(out.message.block(index), delta.get("annotations"))
	default:
		keepMembers(out.message.block(index), delta)
	}
}

// addContent reads a piece of the answer or of a thought's summary.
func addContent(index int, to strand, content value, out *output) {
	to.kept = keepStepContent(index, to.kind, content, out.message)
	out.add(to, content.get("text"))
}

// conclude reads the interaction as it ended. If its steps were streamed, they are only a
// second account of the calls.
func (g *interactions) conclude(interaction value, out *output) {
	if g.isInput == nil {
		for body := range out.list(interaction.get("steps")).each {
			g.start(len(g.isInput), body, out)
		}
	} else {
		for body := range interaction.get("steps").each {
			out.callsOf(0).restate(body.get("id").text(), body.get("arguments"))
		}
	}
	countInteraction(interaction.get("usage"), out)
	status := interaction.get("status").text()
	if cause := interaction.get("errors").first(); isFault(cause) && classOf(status) == stream.FinishFailed {
		out.fail(errorIn(cause, cause.text()))
	} else if status != "" && status != "queued" && status != "in_progress" {
		out.stop(0, finishOf(status))
		out.end()
	}
}

func countInteraction(usage value, out *output) {
	if !usage.filled() {
		return
	}
	thoughts := usage.get("total_thought_tokens").int()
	out.count(stream.Usage{
		Input:     usage.get("total_input_tokens").int() + usage.get("total_tool_use_tokens").int(),
		Output:    usage.get("total_output_tokens").int() + thoughts,
		Reasoning: thoughts,
	})
}
