package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"slices"

	"github.com/jsondrip/jsondrip/partial"
)

// Log writes one record for each stream, with the figures of its [Result]: at
// level Info if it is complete or the caller stopped it, and otherwise at Warn. The record holds none of the
// model's text, and so no error message or path, since those quote it. Of a provider's
// error it gives the status and the code.
func Log(logger *slog.Logger) Option { return logTo(logger, false) }

// LogWithText is like [Log], and adds the error's message and what it shows of the
// text. With [Keep] it adds the whole answer.
func LogWithText(logger *slog.Logger) Option { return logTo(logger, true) }

func logTo(logger *slog.Logger, withText bool) Option {
	return setting(func(c *config) {
		c.observe = append(c.observe, func(r *Result) {
			level, attrs := slog.LevelInfo, figures(r)
			if r.Err != nil {
				attrs = append(attrs, slog.String("cause", causeOf(r.Err)))
			}
			if r.Outcome != partial.Complete && r.Outcome != partial.Stopped {
				level = slog.LevelWarn
			}
			if r.Mended {
				attrs = append(attrs, slog.Bool("mended", true))
			}
			if withText {
				attrs = append(attrs, texts(r)...)
			}
			logger.LogAttrs(cmp.Or(cmp.Or(c.contexts...), context.Background()), level, "stream ended", attrs...)
		})
	})
}

func figures(r *Result) []slog.Attr {
	var repairs []slog.Attr
	for _, kind := range slices.Sorted(maps.Keys(r.Repairs)) {
		repairs = append(repairs, slog.Int(kind.String(), r.Repairs[kind]))
	}
	return []slog.Attr{
		slog.String("outcome", r.Outcome.String()),
		slog.String("finish", r.Finish.Class.String()),
		slog.Int("attempts", r.Attempts),
		slog.Int64("bytes", r.Bytes),
		slog.Duration("first_value", r.FirstValue),
		slog.Duration("elapsed", r.Elapsed),
		slog.Group("tokens", "input", r.Usage.Input, "output", r.Usage.Output, "reasoning", r.Usage.Reasoning),
		slog.GroupAttrs("repairs", repairs...),
	}
}

// causeOf describes an error in words that the model cannot have chosen. A
// provider's message may quote the prompt or the answer, so it is left out.
func causeOf(err error) string {
	for _, known := range []error{context.Canceled, context.DeadlineExceeded, ErrClosed} {
		if errors.Is(err, known) {
			return known.Error()
		}
	}
	if limit, ok := errors.AsType[*partial.LimitError](err); ok {
		return limit.Error()
	}
	if cut, ok := errors.AsType[*partial.TruncatedError](err); ok {
		return fmt.Sprintf("cut by %s after %d bytes", cut.Reason, cut.Offset)
	}
	if syntax, ok := errors.AsType[*partial.SyntaxError](err); ok {
		return fmt.Sprintf("syntax error at line %d, column %d", syntax.Line, syntax.Column)
	}
	if reported, ok := errors.AsType[providerError](err); ok {
		return reported.Summary()
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Error()
	}
	if stop, ok := errors.AsType[*StopError](err); ok && stop.Err != nil && stop.Outcome == partial.Failed {
		return fmt.Sprintf("source error of type %T", stop.Err)
	}
	return partial.OutcomeOf(err).String()
}

// A providerError can give its status and code apart from its message. Package sse has one.
type providerError interface {
	error
	Summary() string
}

func texts(r *Result) []slog.Attr {
	var attrs []slog.Attr
	add := func(key, text string) {
		if text != "" {
			attrs = append(attrs, slog.String(key, text))
		}
	}
	if r.Err != nil {
		add("error", r.Err.Error())
		add("excerpt", excerptOf(r.Err))
	}
	for _, p := range r.Parts {
		if p.Kind == TextPart && p.Choice == 0 {
			add("text", p.Raw())
		}
	}
	return attrs
}

func excerptOf(err error) string {
	if e, ok := errors.AsType[*StopError](err); ok {
		return e.Excerpt
	}
	if e, ok := errors.AsType[*partial.TruncatedError](err); ok {
		return e.Excerpt
	}
	if e, ok := errors.AsType[*partial.SyntaxError](err); ok {
		return e.Excerpt
	}
	if e, ok := errors.AsType[*partial.InvalidError](err); ok {
		return e.Excerpt
	}
	return ""
}
