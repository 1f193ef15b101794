package streamtest

// The files named wire_* write each provider's format. They share no code with the readers
// in package sse, so that each side is a check on the other.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// A wire writes one response in a provider's format. Each method that writes returns its
// events with their framing, or "" if the format has none for that step.
type wire interface {
	contentType() string

	// streamsCalls reports whether a call's arguments come in pieces. If not, open sends them whole.
	streamsCalls() bool

	// A response is start, then open, deltas and close for each part, and then its ending.
	start() string
	open(p part) string
	delta(p part, text string) string
	close(p part) string

	// finish ends a response with a finish reason and its usage.
	finish(e Ending, hasCalls bool, tokens int) string

	// errorEvent ends a response with an error inside the stream.
	errorEvent(message string) string

	// errorBody returns the body of a response that is only an HTTP error.
	errorBody(status int, message string) string
}

// wires is the list of writers, by the name of their format. Each function makes one for one response.
var wires = map[string]func() wire{
	sse.OpenAIChat.String():         func() wire { return chatWire{} },
	sse.OpenAIResponses.String():    func() wire { return new(responsesWire) },
	sse.Anthropic.String():          func() wire { return anthropicWire{} },
	sse.Gemini.String():             func() wire { return new(geminiWire) },
	sse.Ollama.String():             func() wire { return ollamaWire{} },
	sse.Bedrock.String():            func() wire { return bedrockWire{} },
	sse.DashScope.String():          func() wire { return new(dashScopeWire) },
	sse.GeminiInteractions.String(): func() wire { return interactionsWire{} },
}

// wireOf returns a writer for a format. Chat's serves for the zero Format and for any with no writer.
func wireOf(format sse.Format) wire {
	if newWire := wires[format.String()]; newWire != nil {
		return newWire()
	}
	return chatWire{}
}

// plainWire has the methods that are the same in most formats. A writer embeds it.
type plainWire struct{}

func (plainWire) contentType() string { return "text/event-stream" }
func (plainWire) streamsCalls() bool  { return true }
func (plainWire) start() string       { return "" }
func (plainWire) close(part) string   { return "" }

// codeOf returns a format's code for an HTTP status.
func codeOf(status int, badRequest, rateLimit, serverError string) string {
	switch {
	case status == http.StatusTooManyRequests:
		return rateLimit
	case status >= http.StatusInternalServerError:
		return serverError
	}
	return badRequest
}

// quote returns a text as a JSON string.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // Every string can be encoded.
	return string(quoted)
}

// typedEvent frames an event whose name repeats the type in its payload. Each of
// the members starts with a comma.
func typedEvent(name, members string, args ...any) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\":%q%s}\n\n", name, name, fmt.Sprintf(members, args...))
}

// callID returns the id of a call, as a JSON string.
func (p part) callID() string { return quote(cmp.Or(p.id, fmt.Sprintf("call_%d", p.call+1))) }

// wholeArguments returns a call's arguments on one line, if they are valid JSON.
func (p part) wholeArguments() (string, bool) {
	if p.kind != stream.ToolPart {
		return "", false
	}
	var arguments bytes.Buffer
	err := json.Compact(&arguments, []byte(cmp.Or(p.text, "{}")))
	return arguments.String(), err == nil
}
