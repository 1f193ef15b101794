package sse

import (
	"cmp"

	"github.com/jsondrip/jsondrip/stream"
)

// geminiFormat is Gemini's generateContent.
var geminiFormat = &wireFormat{
	name:    "gemini",
	matches: isGemini,
	ownsError: func(root value) bool {
		detail := root.get("error")
		return root.get("type").text() != "error" && detail.get("code").isNumber() && detail.get("status").isString()
	},
	newReader:     func() decoder { return new(gemini) },
	endsWithArray: true,
}

// A gemini reads one response.
type gemini struct {
	open map[int]*streamedCall // by candidate

	// These are in the message to send back.
	plain    strand // its last part, if more text may join that part
	lastCall *draft // the part of the last call, where a late signature goes
}

// numberedReasons names the finish reasons that come as numbers when a client asks
// for enum-encoding=int. Past these, Vertex AI and the Gemini API number them differently.
var numberedReasons = map[string]string{"1": "STOP", "2": "MAX_TOKENS", "3": "SAFETY", "4": "RECITATION", "5": "OTHER"}

func isGemini(root value) bool {
	first := root.get("candidates").first()
	return first.get("content").isObject() || first.get("finishReason").given() ||
		first.isObject() && root.get("modelVersion").isString() ||
		root.get("promptFeedback").isObject() || root.get("usageMetadata").isObject()
}

func (g *gemini) decode(root value, _ event, out *output) {
	for candidate := range out.list(root.get("candidates")).each {
		g.candidate(candidate, out)
	}
	feedback := root.get("promptFeedback")
	if reason := feedback.get("blockReason").text(); reason != "" {
		finish := explained(reason, feedback.get("blockReasonMessage"))
		finish.Class = stream.FinishFiltered
		out.stop(0, finish)
	}
	if usage := root.get("usageMetadata"); usage.given() {
		thoughts := usage.get("thoughtsTokenCount").int()
		out.count(stream.Usage{
			Input:     usage.get("promptTokenCount").int() + usage.get("toolUsePromptTokenCount").int(),
			Output:    usage.get("candidatesTokenCount").int() + thoughts,
			Reasoning: thoughts,
		})
	}
}

// candidate reads what one chunk has of one choice.
func (g *gemini) candidate(candidate value, out *output) {
	choice := candidate.get("index").int()
	var finish stream.Finish
	if reason := reasonOf(candidate.get("finishReason")); reason != "" {
		finish = explained(cmp.Or(numberedReasons[reason], reason), candidate.get("finishMessage"))
	}
	var ending *streamedCall
	for part := range out.list(candidate.get("content").get("parts")).each {
		switch {
		case part.get("functionCall").given():
			ending.close(out)
			ending = g.call(choice, part, out)
		case part.get("thought").isTrue():
			out.add(g.keepText(strand{kind: stream.ReasoningPart, choice: choice}, part, out.message), part.get("text"))
		default:
			out.add(g.keepText(strand{choice: choice}, part, out.message), part.get("text"))
		}
	}
	// A call that ends with a cut was cut; its closers would make it look whole.
	if finish.Class <= stream.FinishComplete {
		ending.close(out)
	}
	if finish.Class != 0 {
		out.stop(choice, finish)
	}
}

// call reads a part with a functionCall, and returns the streamed call that it ends, if any.
func (g *gemini) call(choice int, part value, out *output) *streamedCall {
	call := part.get("functionCall")
	name, entries, continues := call.get("name").text(), out.list(call.get("partialArgs")), call.get("willContinue").isTrue()
	open := g.open[choice]
	args := call.get("args")
	keeps := out.message != nil && choice == 0
	if name != "" || args.filled() || open == nil && entries.filled() {
		begun := out.callsOf(choice).begin(stream.Call{ID: call.get("id").text(), Name: name})
		if keeps {
			g.keepCall(begun, part, out.message)
		}
		if args.filled() || !continues && !entries.filled() {
			delete(g.open, choice)
			begun.add(args)
			begun.settle()
			return nil
		}
		open = &streamedCall{call: begun}
		track(out, &g.open, choice, open)
		begun.write("{")
	}
	if open == nil {
		return nil
	}
	if keeps && g.lastCall != nil {
		g.lastCall.copyMembers(part, "functionCall")
	}
	for entry := range entries.each {
		if err := open.set(entry, out); err != nil {
			out.fail(unreadable(err, entry.text()))
			return nil
		}
	}
	if continues {
		return nil
	}
	delete(g.open, choice)
	return open
}
