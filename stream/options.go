package stream

import (
	"context"
	"errors"
	"time"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
)

// An Option is one of this package's options, or a [partial.Option], which then
// applies to the text and to every tool call. A limit that is not positive stands
// for its default.
type Option = engine.AnyOption

type setting = engine.Option[config]

type config struct {
	contexts     []context.Context
	parsing      []partial.Option
	tools        map[string][]partial.Option
	toolset      map[string]sources.Tool // nil unless package tool reads the stream
	keep         bool
	keepMessages bool
	failFast     bool
	allowWords   bool
	textCalls    *textCalls // nil without the option
	onlyTools    bool
	judge        func(error) error // see [control.Judge]
	observe      []func(*Result)
	misuse       error

	maxMemory, maxText, maxParts, maxSpace int
	idleTimeout                            time.Duration

	settings *engine.Settings // of parsing; nil until they are needed
}

func (c *config) apply(opts []Option) {
	c.maxMemory, c.maxText, c.maxParts, c.maxSpace = DefaultMaxMemory, DefaultMaxText, DefaultMaxParts, DefaultMaxSpace
	c.idleTimeout = DefaultIdleTimeout
	for _, opt := range opts {
		switch opt := opt.(type) {
		case setting:
			opt(c)
		case partial.Option:
			c.parsing = append(c.parsing, opt)
		default:
			c.misuse = errors.New("stream.New was given an option of another package, such as retry; give it to that package's New")
		}
	}
	if c.textCalls != nil {
		c.textCalls.start(c)
	}
}

// maxMessage returns the limit on what a source keeps of the assistant's turn.
func (c *config) maxMessage() int { return min(c.maxText, c.maxMemory) }

// textSettings returns what the options of package partial say about the text.
func (c *config) textSettings() engine.Settings {
	if len(c.parsing) == 0 {
		return engine.Settings{}
	}
	if c.settings == nil {
		c.settings = new(engine.SettingsOf(c.parsing))
	}
	return *c.settings
}

// Context ends the stream when ctx is done: as stopped if it was cancelled, and as failed if
// its deadline passed. If the option is given several times, each context can end the stream.
func Context(ctx context.Context) Option {
	return setting(func(c *config) { c.contexts = append(c.contexts, ctx) })
}

// Keep holds on to the raw text and the closed documents of every part, for
// [Part.Raw] and [Part.Documents]. Those of tool calls and refusals always stay.
func Keep() Option { return setting(func(c *config) { c.keep = true }) }

// KeepMessages holds on to what [Stream.Messages] needs, up to the limit of [MaxText].
func KeepMessages() Option { return setting(func(c *config) { c.keepMessages = true }) }

// FailFast closes the source at the first malformed or invalid document, whose
// error is then the verdict. It saves paying for the rest of a doomed answer, and
// loses any documents after it. A fault in the text does not count while the caller
// waits for tool calls.
func FailFast() Option { return setting(func(c *config) { c.failFast = true }) }

// AllowWords says that a reply in words alone is an answer, so that its outcome is complete
// and not no_json. [Handle], [Stream.Calls] and [Stream.SafeCalls] say so by themselves when
// they read for words or for calls. Give the option if [Stream.Events] or [Stream.Wait] does
// the reading.
func AllowWords() Option { return setting(func(c *config) { c.allowWords = true }) }

// Tool gives the calls of one tool options of their own, such as
// [partial.Validate] with its schema. Once any tool has some, no call is checked
// against the schema of the answer.
func Tool(name string, opts ...partial.Option) Option {
	return setting(func(c *config) {
		if c.tools == nil {
			c.tools = map[string][]partial.Option{}
		}
		c.tools[name] = append(c.tools[name], opts...)
	})
}

// OnlyTools says that the model has the tools named by [Tool] and no others, so that a call of
// any other is not safe. A model with tools may also answer in words, so it includes [AllowWords].
func OnlyTools() Option {
	return setting(func(c *config) { c.onlyTools, c.allowWords = true, true })
}

// Observe calls f once with the stream's result, when it has a verdict or is
// closed without one.
func Observe(f func(*Result)) Option {
	return setting(func(c *config) { c.observe = append(c.observe, f) })
}
