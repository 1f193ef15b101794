package output

import (
	"github.com/jsondrip/jsondrip/internal/jsonwrite"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// These add the members that --output result and --output events share.

// addResult tells how a stream ended. Each part also gets whatever content adds.
func addResult(b *jsonwrite.Builder, r *stream.Result, format string, content func(*stream.Part)) {
	b.String("outcome", r.Outcome.String())
	b.String("format", format)
	if r.Model != "" {
		b.String("model", r.Model)
	}
	if r.ID != "" {
		b.String("id", r.ID)
	}
	b.Open("finish", '{')
	b.String("class", r.Finish.Class.String())
	b.String("reason", r.Finish.Reason)
	if r.Finish.Message != "" {
		b.String("message", r.Finish.Message)
	}
	b.Close('}')
	addError(b, "error", r.Err)
	if r.Usage != (stream.Usage{}) {
		b.Open("usage", '{')
		b.Int("input", int64(r.Usage.Input))
		b.Int("output", int64(r.Usage.Output))
		b.Int("reasoning", int64(r.Usage.Reasoning))
		b.Int("cached", int64(r.Usage.Cached))
		b.Close('}')
	}
	b.Open("parts", '[')
	for _, p := range r.Parts {
		b.Open("", '{')
		addIdentity(b, p)
		addVerdict(b, p.Err())
		if p.Kind == stream.ToolPart {
			unsafe := p.CheckSafe()
			b.Bool("safe", unsafe == nil)
			addError(b, "unsafe", unsafe)
		}
		content(p)
		b.Close('}')
	}
	b.Close(']')
}

func addIdentity(b *jsonwrite.Builder, p *stream.Part) {
	b.String("kind", p.Kind.String())
	b.Int("choice", int64(p.Choice))
	if p.Kind == stream.ToolPart {
		b.String("id", p.ID)
		b.String("name", p.Name)
		b.Bool("server", p.Server)
		if p.Retracted {
			b.Bool("retracted", true)
		}
	}
}

func addVerdict(b *jsonwrite.Builder, err error) {
	b.String("outcome", partial.OutcomeOf(err).String())
	addError(b, "error", err)
}

// addError adds nothing for a nil error.
func addError(b *jsonwrite.Builder, key string, err error) {
	if err != nil {
		b.String(key, err.Error())
	}
}

func addRepair(b *jsonwrite.Builder, r partial.Repair) {
	b.String("kind", r.Kind.String())
	b.Int("offset", r.Offset)
}
