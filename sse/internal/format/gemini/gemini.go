// Package gemini reads Gemini's generateContent, streamed or not. Every chunk has the shape
// of a whole response, and holds only what is new.
package gemini

import (
	"cmp"

	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/sse/internal/format"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// Format is Gemini's generateContent.
var Format = &format.Format{
	Name:    "gemini",
	Matches: matches,
	OwnsError: func(root payload.Value) bool {
		detail := root.Get("error")
		return root.Get("type").Text() != "error" && detail.Get("code").IsNumber() && detail.Get("status").IsString()
	},
	NewReader:     func() format.Reader { return new(reader) },
	EndsWithArray: true,
}

// A reader reads one response.
type reader struct {
	open map[int]*streamedCall // by candidate

	// These are in the message to send back.
	plain    emit.Target // its last part, if more text may join that part
	lastCall *emit.Draft // the part of the last call, where a late signature goes
}

// numberedReasons names the finish reasons that come as numbers when a client asks
// for enum-encoding=int. Past these, Vertex AI and the Gemini API number them differently.
var numberedReasons = map[string]string{"1": "STOP", "2": "MAX_TOKENS", "3": "SAFETY", "4": "RECITATION", "5": "OTHER"}

func matches(root payload.Value) bool {
	first := root.Get("candidates").First()
	return first.Get("content").IsObject() || first.Get("finishReason").Given() ||
		first.IsObject() && root.Get("modelVersion").IsString() ||
		root.Get("promptFeedback").IsObject() || root.Get("usageMetadata").IsObject()
}

func (g *reader) Decode(root payload.Value, _ framing.Event, out *emit.Output) {
	if out.Model == "" {
		out.Identify(root.Get("modelVersion"), root.Get("responseId"))
	}
	for candidate := range out.List(root.Get("candidates")).Each {
		g.candidate(candidate, out)
	}
	feedback := root.Get("promptFeedback")
	if reason := feedback.Get("blockReason").Text(); reason != "" {
		finish := emit.ExplainedFinish(reason, feedback.Get("blockReasonMessage"))
		finish.Class = stream.FinishFiltered
		out.Finish(0, finish)
	}
	if usage := root.Get("usageMetadata"); usage.Given() {
		thoughts := usage.Get("thoughtsTokenCount").Int()
		out.SetUsage(stream.Usage{
			Input:     usage.Get("promptTokenCount").Int() + usage.Get("toolUsePromptTokenCount").Int(),
			Output:    usage.Get("candidatesTokenCount").Int() + thoughts,
			Reasoning: thoughts,
			Cached:    usage.Get("cachedContentTokenCount").Int(),
		})
	}
}

// candidate reads what one chunk has of one choice.
func (g *reader) candidate(candidate payload.Value, out *emit.Output) {
	choice := candidate.Get("index").Int()
	var finish stream.Finish
	if reason := emit.ReasonOf(candidate.Get("finishReason")); reason != "" {
		finish = emit.ExplainedFinish(cmp.Or(numberedReasons[reason], reason), candidate.Get("finishMessage"))
	}
	var ending *streamedCall
	for part := range out.List(candidate.Get("content").Get("parts")).Each {
		switch {
		case part.Get("functionCall").Given():
			ending.close(out)
			ending = g.call(choice, part, out)
		case part.Get("thought").IsTrue():
			out.Add(g.keepText(emit.Target{Kind: stream.ReasoningPart, Choice: choice}, part, out.Message), part.Get("text"))
		default:
			out.Add(g.keepText(emit.Target{Choice: choice}, part, out.Message), part.Get("text"))
		}
	}
	// A call that ends with a cut was cut; its closers would make it look whole.
	if finish.Class <= stream.FinishComplete {
		ending.close(out)
	}
	if finish.Class != 0 {
		out.Finish(choice, finish)
	}
}

// call reads a part with a functionCall, and returns the streamed call that it ends, if any.
func (g *reader) call(choice int, part payload.Value, out *emit.Output) *streamedCall {
	call := part.Get("functionCall")
	name, entries, continues := call.Get("name").Text(), out.List(call.Get("partialArgs")), call.Get("willContinue").IsTrue()
	open := g.open[choice]
	args := call.Get("args")
	keeps := out.Message != nil && choice == 0
	if name != "" || args.Filled() || open == nil && entries.Filled() {
		begun := out.CallsOf(choice).Begin(stream.Call{ID: call.Get("id").Text(), Name: name})
		if keeps {
			g.keepCall(begun, part, out.Message)
		}
		if args.Filled() || !continues && !entries.Filled() {
			delete(g.open, choice)
			begun.Add(args)
			begun.Settle()
			return nil
		}
		open = &streamedCall{call: begun}
		emit.Track(out, &g.open, choice, open)
		begun.Write("{")
	}
	if open == nil {
		return nil
	}
	if keeps && g.lastCall != nil {
		g.lastCall.CopyMembers(part, "functionCall")
	}
	for entry := range entries.Each {
		if err := open.set(entry, out); err != nil {
			out.Fail(fault.Unreadable(err, entry.Text()))
			return nil
		}
	}
	if continues {
		return nil
	}
	delete(g.open, choice)
	return open
}
