package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A resultPrinter is --output result.
type resultPrinter struct {
	con    *console
	format func() string

	// failed has the bad documents that had repairs. A part keeps only its good ones.
	failed map[*stream.Part][]*partial.Document
}

func (r *resultPrinter) event(e *stream.Event) {
	if e.Kind == partial.DocumentFailed && len(e.Document.Repairs) > 0 {
		r.failed[e.Part] = append(r.failed[e.Part], e.Document)
	}
}

func (r *resultPrinter) repairs(p *stream.Part) []partial.Repair {
	var repairs []partial.Repair
	for _, doc := range slices.Concat(p.Documents(), r.failed[p]) {
		if !doc.Withdrawn() {
			repairs = append(repairs, doc.Repairs...)
		}
	}
	slices.SortStableFunc(repairs, func(a, b partial.Repair) int { return cmp.Compare(a.Offset, b.Offset) })
	return repairs
}

func (r *resultPrinter) finish(result *stream.Result) {
	var e encoder
	e.open("", '{')
	e.result(result, r.format(), func(p *stream.Part) {
		e.text("raw", p.Raw())
		e.open("docs", '[')
		for _, doc := range p.Documents() {
			e.value("", doc.Value)
			e.drain(r.con)
		}
		e.close(']')
		if cut, ok := errors.AsType[*partial.TruncatedError](p.Err()); ok && cut.Snapshot.Kind() != 0 {
			e.value("partial", cut.Snapshot)
		}
		e.open("repairs", '[')
		for _, repair := range r.repairs(p) {
			e.open("", '{')
			e.repair(repair)
			e.close('}')
			e.drain(r.con)
		}
		e.close(']')
	})
	e.close('}')
	r.con.writeLine(e.buf)
}

// result adds the members that tell how a stream ended. Each part also gets
// whatever content adds.
func (e *encoder) result(r *stream.Result, format string, content func(*stream.Part)) {
	e.text("outcome", r.Outcome.String())
	e.text("format", format)
	e.open("finish", '{')
	e.text("class", r.Finish.Class.String())
	e.text("reason", r.Finish.Reason)
	if r.Finish.Message != "" {
		e.text("message", r.Finish.Message)
	}
	e.close('}')
	e.fault("error", r.Err)
	if r.Usage != (stream.Usage{}) {
		e.open("usage", '{')
		e.number("input", int64(r.Usage.Input))
		e.number("output", int64(r.Usage.Output))
		e.number("reasoning", int64(r.Usage.Reasoning))
		e.close('}')
	}
	e.open("parts", '[')
	for _, p := range r.Parts {
		e.open("", '{')
		e.identity(p)
		e.text("outcome", partial.OutcomeOf(p.Err()).String())
		e.fault("error", p.Err())
		if p.Kind == stream.ToolPart {
			e.flag("safe", p.CheckSafe() == nil)
			e.fault("unsafe", p.CheckSafe())
		}
		content(p)
		e.close('}')
	}
	e.close(']')
}

func (e *encoder) identity(p *stream.Part) {
	e.text("kind", p.Kind.String())
	e.number("choice", int64(p.Choice))
	if p.Kind == stream.ToolPart {
		e.text("id", p.ID)
		e.text("name", p.Name)
		e.flag("server", p.Server)
	}
}

func (e *encoder) repair(r partial.Repair) {
	e.text("kind", r.Kind.String())
	e.number("offset", r.Offset)
}
