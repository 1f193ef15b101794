package stream

import (
	"iter"
	"reflect"
	"slices"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// Package textcall finds the calls in a text, and text_calls_source.go turns them into deltas.
// This file has the option, and what the stream itself knows about such calls.

// TextCalls reads the tool calls that a model writes in its text, in the syntax of any known
// family of models. Each becomes a tool call like any other. It is left out of the words, and
// [Stream.Messages] sends it back as a real call, with an id.
//
// Only a declared tool can be called so. [Tool] declares one, and its schema gives raw values
// their types. [OnCall] with a name declares one too, and then its type does that.
//
// A call in reasoning, between backticks, or in a fence among words is never read. One that
// has no marker is read only if such calls are the whole reply.
func TextCalls() Option { return setting(func(c *config) { c.textCalls = &textCalls{} }) }

// textCalls is what a stream with the option [TextCalls] keeps. It is the textcall.Caller of
// its readers.
type textCalls struct {
	config  *config
	handled map[string]reflect.Type // the arguments of each tool that has an OnCall handler
	prefix  string                  // that of partial.Prefix
	source  *textCallSource         // that of the newest response

	// A call asks for its tool's schema at each key, so the last one is kept.
	lastTool   string
	lastSchema partial.Schema
}

// start readies the option, once all the others have been applied. A prefill may begin a call,
// so it goes through the readers, and not straight to the parsers.
func (t *textCalls) start(c *config) {
	t.config = c
	if len(c.parsing) > 0 {
		t.prefix = engine.SettingsOf(c.parsing).Prefix
	}
	if t.prefix != "" {
		c.parsing = append(c.parsing, partial.Prefix(""))
	}
}

// wrap returns a source that takes the calls out of one response's text.
//
// The exception is a response that package retry joins to a text, or puts in its place. That
// may begin anywhere, even inside a string. Any call in it is reported as left in the text.
func (t *textCalls) wrap(source Source, s *Stream) Source {
	if s.answer.choice != nil {
		return source
	}
	// Package retry may need the turn, whether or not the caller does.
	t.source = newTextCallSource(source, t, s.config.keepMessages || s.retrier != nil)
	return t.source
}

func (t *textCalls) Declares(tool string) bool {
	_, declared := t.config.tools[tool]
	return declared || tool != "" && t.handled[tool] != nil
}

func (t *textCalls) Tools() iter.Seq[string] {
	return func(yield func(string) bool) {
		for tool := range t.config.tools {
			if !yield(tool) {
				return
			}
		}
		for tool := range t.handled {
			if _, listed := t.config.tools[tool]; !listed && tool != "" && !yield(tool) {
				return
			}
		}
	}
}

func (t *textCalls) IsSafe(repair lexer.RepairKind) bool { return slices.Contains(safeRepairs, repair) }

// KindsAt asks the tool's schema. If that does not say, it asks the type that the tool's handler takes.
func (t *textCalls) KindsAt(tool, key string) engine.Kinds {
	if tool != t.lastTool {
		t.lastTool, t.lastSchema = tool, engine.SettingsOf(t.config.tools[tool]).Schema
	}
	kinds := engine.KindsAt(t.lastSchema, key)
	if arguments := t.handled[tool]; kinds == 0 && arguments != nil {
		return kindsThatFit(arguments, key)
	}
	return kinds
}

// kindsThatFit returns the kinds of value that a type takes for a key, or zero if it takes a
// string. It tries a sample of each kind, so that the decoder's own rules decide.
func kindsThatFit(arguments reflect.Type, key string) (kinds engine.Kinds) {
	start := "{" + string(display.AppendJSON(nil, key)) + ":"
	for _, sample := range []string{`""`, "0", "true", "[]", "{}"} {
		docs, err := partial.Documents(start + sample + "}")
		if err != nil || engine.Fits(docs[0].Value, arguments) != nil {
			continue
		}
		kind := docs[0].Value.Last().Kind()
		if kind == partial.String {
			return 0
		}
		kinds |= 1<<kind | 1<<partial.Null
	}
	return kinds
}

// textFlaw returns why a call must not run because of the text that it, or another call, was
// read from. It returns "" if there is no such reason.
func (p *Part) textFlaw() string {
	if t := p.stream.config.textCalls; t != nil && t.source != nil {
		return t.source.flawOf(p)
	}
	return ""
}
