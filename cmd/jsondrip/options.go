package main

import (
	"context"
	"io"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// streamOptions turns the flags into options, reading the schema if there is one.
func streamOptions(ctx context.Context, c *config, stdin io.Reader) ([]stream.Option, error) {
	opts := []stream.Option{
		stream.Context(ctx),
		partial.MaxDepth(int(c.limits.depth)),
		partial.MaxSize(int(c.limits.size)),
		partial.MaxDigits(int(c.limits.digits)),
		stream.MaxText(int(c.limits.text)),
		stream.MaxParts(int(c.limits.parts)),
	}
	add := func(wanted bool, opt stream.Option) {
		if wanted {
			opts = append(opts, opt)
		}
	}
	add(c.strict, partial.Strict())
	add(c.duplicateKeys, partial.AllowDuplicateKeys())
	add(c.inReasoning, partial.InReasoning())
	add(c.failFast, stream.FailFast())
	add(c.output == "result", stream.Keep())
	return opts, nil
}

func wireOptions(c *config) []sse.Option {
	return []sse.Option{sse.As(c.format), sse.MaxEventSize(int(c.limits.eventSize))}
}
