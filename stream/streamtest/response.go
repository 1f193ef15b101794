package streamtest

import (
	"time"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// A Response is what a fake provider sends: its reasoning, text, refusal, calls
// and further text, in that order, and then its ending. It can be sent any number
// of times, also at once.
//
// Its texts travel in JSON strings, so invalid UTF-8 arrives as U+FFFD.
type Response struct {
	Format sse.Format // OpenAI's Chat Completions, unless set

	Reasoning string
	Text      string
	Refusal   string // only OpenAI's formats tell it from the text
	Calls     []Call
	Ending    Ending

	// Sizes are the lengths of the deltas in characters, used in turn and then
	// again. With none, each delta has four.
	Sizes []int

	Delay time.Duration // before each event

	// Signature vouches for the reasoning, and must be sent back with it. It goes where
	// the provider puts it: Anthropic's signature, Responses' encrypted_content, Gemini's
	// thoughtSignature, or in Chat, OpenRouter's reasoning_details. Ollama and DashScope have none.
	Signature string

	TextAfter string // more of the text, after the calls

	// Syntax, if it is set, writes the calls into the text, as an open model does. Read them
	// with stream.TextCalls.
	Syntax Syntax

	recording *string // see [Replay]
	unsent    int     // how many bytes a cut takes from the end of a text that has calls in it
}

// A Call is a tool call. Gemini and Ollama send one whole or not at all, so they
// leave out a call whose arguments are not valid JSON.
type Call struct {
	Name      string
	Arguments string

	// ID is call_1 for the first call, and so on, unless it is set. Of the syntaxes for calls
	// in the text, only [Mistral] writes it, and only if it is set.
	ID string
}

// An Ending is how a [Response] ends. The zero Ending is [Stop].
type Ending struct {
	kind   endingKind
	text   string // the finish reason, or the message of the error
	status int
}

type endingKind uint8

const (
	stops    endingKind = iota // see [Stop]
	runsOut                    // see [Length]
	finishes                   // see [Finish]
	fails                      // see [Error]
	rejects                    // see [Status]
	stalls                     // see [Stall]
	drops                      // see [Drop]
)

// Stop ends with the format's word for a normal finish.
func Stop() Ending { return Ending{} }

// Length ends with the format's word for the token limit.
func Length() Ending { return Ending{kind: runsOut} }

// Finish ends with any finish reason, such as "content_filter" or "SAFETY". In
// OpenAI's Responses it is the reason for which the response is incomplete.
func Finish(reason string) Ending { return Ending{kind: finishes, text: reason} }

// Error ends with the format's error event.
func Error(message string) Ending { return Ending{kind: fails, text: message} }

// Status sends no stream at all, but an HTTP status such as 429 and an error body.
func Status(code int, message string) Ending {
	return Ending{kind: rejects, text: message, status: code}
}

// Stall sends nothing more, and keeps the connection until the reader gives up.
func Stall() Ending { return Ending{kind: stalls} }

// Drop breaks the connection, with no finish reason.
func Drop() Ending { return Ending{kind: drops} }

func (e Ending) String() string {
	return [...]string{
		stops: "a normal finish", runsOut: "the token limit", finishes: "the finish reason ", fails: "the error ",
		rejects: "an HTTP status with the error ", stalls: "a stall", drops: "a dropped connection",
	}[e.kind] + e.text
}

// hasReason reports whether the response ends with a finish reason.
func (e Ending) hasReason() bool { return e.kind <= finishes }

// reason returns the finish reason, given a format's own words.
func (e Ending) reason(stop, length string) string {
	return [...]string{stops: stop, runsOut: length, finishes: e.text}[e.kind]
}

// A part is one of a response's texts.
type part struct {
	kind  stream.PartKind
	text  string
	index int // its position among the parts
	call  int // its position among the calls
	name  string
	id    string // empty for the usual one

	signature  string // set only on the reasoning
	afterCalls bool   // it is the text that follows the calls
	cut        bool   // the provider says that it did not finish this part
}

// parts lists the texts in the order in which they are sent.
func (r Response) parts() []part {
	if r.Syntax.callWriter != nil {
		text := r.wholeText()
		r.Text, r.Calls, r.TextAfter = text[:len(text)-r.unsent], nil, ""
	}
	var parts []part
	for _, p := range []part{{kind: stream.ReasoningPart, text: r.Reasoning, signature: r.Signature}, {kind: stream.TextPart, text: r.Text}, {kind: stream.RefusalPart, text: r.Refusal}} {
		if p.text != "" || p.signature != "" {
			p.index = len(parts)
			parts = append(parts, p)
		}
	}
	for i, call := range r.Calls {
		parts = append(parts, part{kind: stream.ToolPart, text: call.Arguments, index: len(parts), call: i, name: call.Name, id: call.ID})
	}
	if r.TextAfter != "" {
		parts = append(parts, part{kind: stream.TextPart, text: r.TextAfter, index: len(parts), afterCalls: true})
	}
	return parts
}

// withParts returns the response with these parts in place of its own.
func (r Response) withParts(parts []part) Response {
	if r.Syntax.callWriter != nil { // It keeps its calls, and sends less of their text.
		cut := Response{}.withParts(parts)
		r.Reasoning, r.Signature, r.Refusal, r.unsent = cut.Reasoning, cut.Signature, cut.Refusal, len(r.wholeText())-len(cut.Text)
		return r
	}
	r.Reasoning, r.Signature, r.Text, r.Refusal, r.Calls, r.TextAfter = "", "", "", "", nil, ""
	for _, p := range parts {
		switch p.kind {
		case stream.ReasoningPart:
			r.Reasoning, r.Signature = p.text, p.signature
		case stream.TextPart:
			if p.afterCalls {
				r.TextAfter = p.text
			} else {
				r.Text = p.text
			}
		case stream.RefusalPart:
			r.Refusal = p.text
		case stream.ToolPart:
			r.Calls = append(r.Calls, Call{Name: p.name, Arguments: p.text, ID: p.id})
		}
	}
	return r
}
