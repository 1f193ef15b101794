package main

import (
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// An eventPrinter is --output events.
type eventPrinter struct {
	*reporter
	format func() string
	parts  map[*stream.Part]int // each one's place in the last event's list
}

func (p *eventPrinter) event(event *stream.Event) {
	switch event.Kind {
	case stream.Received:
		return // Its text is in the other events, and may end inside a character.
	case stream.PartOpened:
		p.parts[event.Part] = len(p.parts)
	case partial.ValueOpened, partial.ValueClosed:
		p.printed(event.Part, event.Document)
	}
	e := p.begin(event.Kind)
	e.number("part", int64(p.parts[event.Part]))
	if event.Document != nil {
		e.number("document", int64(event.Document.Index))
	}
	e.details(event)
	p.con.writeLine(append(e.buf, '}'))
}

func (p *eventPrinter) finish(result *stream.Result) {
	e := p.begin(stream.Finished)
	e.result(result, p.format(), func(*stream.Part) {})
	p.con.writeLine(append(e.buf, '}'))
}

func (p *eventPrinter) begin(kind partial.EventKind) encoder {
	e := encoder{append(p.con.buffer(), '{')}
	e.text("event", string(kind))
	return e
}

func (e *encoder) details(event *stream.Event) {
	switch doc, v := event.Document, event.Value; event.Kind {
	case stream.PartOpened:
		e.identity(event.Part)
	case partial.Prose, partial.Reasoning:
		e.text("text", event.Text)
	case partial.DocumentOpened:
		e.text("origin", doc.Origin.String())
		e.number("offset", doc.Start)
	case partial.StringGrew:
		e.text("path", v.Path())
		e.text("text", event.Text)
	case partial.ValueOpened, partial.ValueClosed:
		e.text("path", v.Path())
		e.text("type", v.Kind().String())
		// A container's value would repeat its content once for each level of nesting.
		if event.Kind == partial.ValueClosed && v.Kind() != partial.Array && v.Kind() != partial.Object {
			e.value("value", v)
		}
	case partial.Repaired:
		e.repair(event.Repair)
	case partial.DocumentClosed:
		e.number("offset", doc.End)
		e.value("value", v)
	case partial.DocumentFailed:
		e.number("offset", doc.End)
		e.text("outcome", partial.OutcomeOf(doc.Err).String())
		e.fault("error", doc.Err)
	case partial.Withdrawn:
		e.fault("error", doc.Err)
	}
}
