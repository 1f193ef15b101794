package sse

import (
	"github.com/jsondrip/jsondrip/stream"
)

// interactions reads Gemini's Interactions API. A response is a list of steps, each of
// which starts, has deltas and stops.
type interactions struct {
	steps map[int]*interactionStep // by index
}

// An interactionStep is a step that has started.
type interactionStep struct {
	isInput bool   // it repeats the request
	kept    *draft // its place in the message to send back, if there is one
}

// callSteps are the types of step that are tool calls, and whether the provider runs
// them. Its built-in tools give no part, as in the other formats.
var callSteps = map[string]bool{"function_call": false, "mcp_server_tool_call": true}

func isInteractions(payload value) bool {
	switch payload.get("event_type").text() {
	case "interaction.created", "interaction.completed":
		return payload.get("interaction").isObject()
	case "interaction.status_update":
		return payload.get("status").isString()
	case "step.start", "step.delta", "step.stop":
		return payload.get("index").isNumber() || payload.get("step").isObject() || payload.get("delta").isObject()
	}
	return payload.get("object").text() == "interaction" && payload.get("status").isString()
}

func (g *interactions) decode(payload value, e event, out *output) {
	name, index := payload.get("event_type").text(), payload.get("index").int()
	if name == "" {
		name = e.Type
	}
	switch name {
	case "step.delta":
		g.delta(index, payload.get("delta"), out)
		countInteraction(payload.get("metadata").get("total_usage"), out)
	case "step.start":
		g.start(index, payload.get("step"), out)
	case "step.stop":
		out.callsOf(0).settle(index)
		countInteraction(payload.get("usage"), out)
	case "interaction.status_update":
		countInteraction(payload.get("usage"), out)
		// Only the last event can say that all is well, since steps may follow this one.
		if status := payload.get("status").text(); classOf(status) > stream.FinishComplete {
			out.stop(0, Finish(status))
		}
	case "interaction.completed":
		g.conclude(payload.get("interaction"), out)
	default:
		if payload.get("object").text() == "interaction" {
			g.conclude(payload, out)
		}
	}
}

func (g *interactions) start(index int, body value, out *output) {
	kind := body.get("type").text()
	s := &interactionStep{isInput: kind == "user_input"}
	track(out, &g.steps, index, s)
	if s.isInput {
		return
	}
	s.keepStart(body, out.message)
	switch server, isCall := callSteps[kind]; {
	case isCall:
		head := stream.Call{Index: index, ID: body.get("id").text(), Name: body.get("name").text(), Server: server}
		call := out.callsOf(0).begin(head)
		// Empty arguments only hold the place of the deltas to come.
		if arguments := body.get("arguments"); arguments.filled() {
			call.add(arguments)
		}
		if s.kept != nil {
			s.kept.member("arguments").setArguments(argumentsDraft, call.strand)
		}
	case kind == "model_output":
		for content := range out.list(body.get("content")).each {
			s.content(answer, content, out)
		}
		if isFault(body.get("error")) {
			out.fail(errorIn(body, body.text()))
		}
	case kind == "thought":
		for content := range out.list(body.get("summary")).each {
			s.content(reasoning, content, out)
		}
	}
}

func (g *interactions) delta(index int, delta value, out *output) {
	s := g.steps[index]
	if s == nil { // The stream was resumed after this step's start.
		s = new(interactionStep)
		track(out, &g.steps, index, s)
	}
	if s.isInput {
		return
	}
	switch delta.get("type").text() {
	case "text", "image", "audio", "video", "document":
		s.content(answer, delta, out)
	case "thought_summary":
		s.content(reasoning, delta.get("content"), out)
	case "arguments_delta":
		out.callsOf(0).add(fragment{stream.Call{Index: index, ID: delta.get("id").text()}, delta.get("arguments")})
		s.keepDelta(delta, "arguments")
	case "function_call", "mcp_server_tool_call": // Its arguments come whole, and perhaps again.
		switch call := out.callsOf(0).at(index); {
		case call == nil:
		case call.isEmpty():
			out.callsOf(0).add(fragment{stream.Call{Index: index, Name: delta.get("name").text()}, delta.get("arguments")})
		default:
			call.restate(delta.get("arguments"))
		}
		s.keepDelta(delta, "arguments")
	case "text_annotation_delta", "text_annotation":
		s.keepAnnotations(delta.get("annotations"))
	default:
		s.keepDelta(delta)
	}
}

// content reads a piece of the answer or of a thought's summary.
func (s *interactionStep) content(to strand, content value, out *output) {
	to.kept = s.keepContent(to.kind, content, out.message)
	out.add(to, content.get("text"))
}

// conclude reads the interaction as it ended. Its steps count if none were streamed.
func (g *interactions) conclude(interaction value, out *output) {
	if g.steps == nil {
		for body := range out.list(interaction.get("steps")).each {
			g.start(len(g.steps), body, out)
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
		out.stop(0, Finish(status))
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
