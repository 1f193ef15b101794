package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/internal/feed"
	"github.com/jsondrip/jsondrip/relay/internal/policy"
	"github.com/jsondrip/jsondrip/stream"
)

// An Option changes what is sent, or when. Each [Rule] is an Option too.
type Option interface{ apply(*config) }

type setting func(*config)

func (s setting) apply(c *config) { s(c) }

type config struct {
	feed.Selection
	interval  time.Duration
	heartbeat time.Duration
	onEnd     []func(context.Context, Final) error
	misuse    error // the first mistake in the options
}

const (
	defaultInterval  = 30 * time.Millisecond
	defaultHeartbeat = 5 * time.Second

	// writeBeats is how many heartbeats one write may take.
	writeBeats = 6
)

func newConfig(opts []Option) *config {
	c := &config{interval: defaultInterval, heartbeat: defaultHeartbeat}
	for _, opt := range opts {
		opt.apply(c)
	}
	if c.RawText && c.AllRules().Conceals() {
		c.misuse = cmp.Or(c.misuse, errors.New("relay.RawText would show what Hide, Only or Replace keeps from the page; use relay.Prose"))
	}
	return c
}

// Interval sets the least time between updates. What arrives meanwhile goes out
// together when it ends. The default is 30 ms; with 0 each delta is an update.
func Interval(d time.Duration) Option { return setting(func(c *config) { c.interval = d }) }

// Heartbeat sets how often a comment is sent to keep proxies from closing the
// connection. A client that takes six heartbeats to accept one write is dropped.
// The default is 5 s. A [Hub] has a field in place of this option.
func Heartbeat(d time.Duration) Option {
	return setting(func(c *config) { c.heartbeat = positiveOr(d, defaultHeartbeat) })
}

// ManyDocuments sends every document of the answer, as for JSON Lines.
//
// Without it the page gets one answer, by the rule of stream.Decode. Documents that
// differ are then invalid, unless the stream has partial.First or partial.Last.
// [ServeObject] always sends one.
func ManyDocuments() Option { return setting(func(c *config) { c.ManyDocuments = true }) }

// Prose sends the assistant's words too, without reasoning, fences or documents.
// An answer in words alone, such as a question to the user, is then complete.
//
// If there is any [Rule], the words end where they quote a key, as in "cost": 3.
func Prose() Option { return setting(func(c *config) { c.Prose = true }) }

// Reasoning sends the first choice's reasoning too. [ServeAGUI] and [ServeObject]
// do not send it. If there is any [Rule], it ends where it quotes a key.
func Reasoning() Option { return setting(func(c *config) { c.Reasoning = true }) }

// RawText sends the answer as the model wrote it too, with its JSON and any
// <think> block. Only [Serve], [Events] and a [Hub] send it. It is an error to use
// it together with [Hide], [Only] or [Replace].
func RawText() Option { return setting(func(c *config) { c.RawText = true }) }

// ErrorText sends each error's own text. That may quote the provider, a refusal
// or one of your rules, and may name your accounts and hosts. The text of an
// error is still not sent if it could quote what [Hide], [Only] or [Replace] keeps from
// the page, or a call that the page does not get.
func ErrorText() Option { return setting(func(c *config) { c.ErrorText = true }) }

// Tool sends the calls of one tool. No call is sent unless an option names its
// tool, and none that the provider runs itself.
//
// The rules that are given as options apply to its arguments, and so do these. An
// [Only] among these takes the place of the other.
func Tool(name string, rules ...Rule) Option { return toolOption(name, rules, false) }

// AnswerTool is like [Tool], for a model that gives its answer by calling a tool.
// The arguments are sent as the answer's document, and not as a call.
func AnswerTool(name string, rules ...Rule) Option { return toolOption(name, rules, true) }

func toolOption(name string, rules []Rule, isAnswer bool) Option {
	return setting(func(c *config) {
		if c.Tools == nil {
			c.Tools = map[string]feed.Tool{}
		}
		own := c.Tools[name].Rules
		for _, rule := range rules {
			own = c.add(own, rule)
		}
		c.Tools[name] = feed.Tool{Rules: own, IsAnswer: isAnswer}
	})
}

// add returns a set with one more rule, and notes any mistake in that rule.
func (c *config) add(to policy.Rules, rule Rule) policy.Rules {
	c.misuse = cmp.Or(c.misuse, rule.err)
	return to.With(rule.rules)
}

func positiveOr[N ~int | ~int64](n, fallback N) N {
	if n > 0 {
		return n
	}
	return fallback
}

// A Final is how a generation ended. See [OnEnd].
type Final struct {
	ID string // as [Hub.Start] returned it; empty without a hub

	// Value is the answer as the model wrote it, and Shown is the same under the rules.
	// With [ManyDocuments] it is the newest document. They are absent if there is none,
	// and may be cut or invalid unless the outcome is complete.
	Value, Shown partial.Value

	Prose string // with the option [Prose]

	// Result is the stream's, with the verdict that the page gets. It has only that
	// if the model returned an error, or its source could not be interrupted.
	Result *stream.Result
}

// OnEnd calls f once when the generation ends, for whatever reason, with a context
// that is not cancelled. It is the place to save the answer.
//
// The page gets the verdict after f returns, so it can then load what f saved. If f
// returns an error, an answer that was complete fails.
func OnEnd(f func(context.Context, Final) error) Option {
	return setting(func(c *config) { c.onEnd = append(c.onEnd, f) })
}

func newFinal(id string, v *feed.View, result *stream.Result) Final {
	final := Final{ID: id, Prose: string(v.Prose), Result: result}
	for _, d := range slices.Backward(v.Documents) {
		if d.IsAnswer() {
			final.Value, final.Shown = d.Source, d.Value
			break
		}
	}
	return final
}

// save calls the functions of OnEnd, and returns the verdict with their errors.
func (g *generation) save(final Final) error {
	verdict := final.Result.Err
	for _, f := range g.config.onEnd {
		if err := f(context.WithoutCancel(g.ctx), final); err != nil {
			verdict = errors.Join(verdict, fmt.Errorf("at the end of the answer: %w", err))
		}
	}
	return verdict
}
