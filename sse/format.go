package sse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/format"
	"github.com/jsondrip/jsondrip/sse/internal/format/anthropic"
	"github.com/jsondrip/jsondrip/sse/internal/format/bedrock"
	"github.com/jsondrip/jsondrip/sse/internal/format/chat"
	"github.com/jsondrip/jsondrip/sse/internal/format/dashscope"
	"github.com/jsondrip/jsondrip/sse/internal/format/gemini"
	"github.com/jsondrip/jsondrip/sse/internal/format/interactions"
	"github.com/jsondrip/jsondrip/sse/internal/format/ollama"
	"github.com/jsondrip/jsondrip/sse/internal/format/responses"
	"github.com/jsondrip/jsondrip/stream"
)

// A Format is a way that a provider writes its payloads. See [As].
type Format struct {
	name    string
	builtin *format.Format // nil in a format of the caller's own
	custom  func() Decoder
}

// The formats that the first payload can tell. Each is read streamed or whole.
var (
	// OpenAIChat is Chat Completions, from OpenAI or a compatible server, and
	// legacy Completions.
	OpenAIChat Format = builtin(chat.Format)

	// OpenAIResponses is OpenAI's Responses API.
	OpenAIResponses Format = builtin(responses.Format)

	// Anthropic is Anthropic's Messages API.
	Anthropic Format = builtin(anthropic.Format)

	// Gemini is generateContent and streamGenerateContent, also on Vertex AI.
	Gemini Format = builtin(gemini.Format)

	// Ollama is Ollama's own /api/chat and /api/generate.
	Ollama Format = builtin(ollama.Format)

	// Bedrock is Amazon Bedrock's Converse, ConverseStream and InvokeModelWithResponseStream.
	// To read the binary frames of a stream, a source needs the option bedrock.Frames.
	Bedrock Format = builtin(bedrock.Format)

	// DashScope is Alibaba's own API for Qwen, with or without incremental_output.
	DashScope Format = builtin(dashscope.Format)

	// GeminiInteractions is Gemini's Interactions API.
	GeminiInteractions Format = builtin(interactions.Format)
)

// formats is the one list of built-in formats. A payload is given to the first that matches
// it, and an error to the last that owns it.
var formats = []Format{OpenAIChat, OpenAIResponses, Anthropic, Gemini, Ollama, Bedrock, DashScope, GeminiInteractions}

// Formats returns the built-in formats, as for a test that must pass with every provider.
func Formats() []Format { return slices.Clone(formats) }

func builtin(f *format.Format) Format { return Format{name: f.Name, builtin: f} }

// String returns the format's name.
func (f Format) String() string { return f.name }

// FormatNamed returns the built-in format with this name. Its error lists them.
func FormatNamed(name string) (Format, error) {
	var names []string
	for _, f := range formats {
		if f.name == name {
			return f, nil
		}
		names = append(names, f.name)
	}
	return Format{}, fmt.Errorf(`unknown format "%s": expected one of %s`, display.Head(name, 80), strings.Join(names, ", "))
}

// NewFormat returns a format of the caller's own. Start is called once for each
// response, so a decoder may keep state. Framing, the size limit and HTTP errors
// are handled as for any format.
func NewFormat(name string, start func() Decoder) Format { return Format{name: name, custom: start} }

// A Decoder returns the deltas in one event. An error fails the stream, after any
// deltas returned with it. See [Finish] for finish reasons.
type Decoder func(Event) ([]stream.Delta, error)

// An Event is one unit of a response: a server-sent event, a line of NDJSON, an
// element of an array or a pushed payload.
type Event struct {
	Type string // the event field of a server-sent event, if it has one
	Data string

	// Cut says that the body ended before the event's blank line, so Data may stop
	// short. A decoder's error then means a dropped stream, unless it is an [*Error].
	Cut bool
}

// Finish classes a provider's finish reason. A word that is not known is a
// failure, since nothing says that the answer is whole.
func Finish(reason string) stream.Finish { return emit.FinishOf(reason) }
