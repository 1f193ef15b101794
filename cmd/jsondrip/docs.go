package main

import (
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A docPrinter is --output docs: whole documents, or the values that --select
// picks from them.
type docPrinter struct {
	*reporter
	selection []selector
	matched   []bool // for each selector
}

func (d *docPrinter) event(e *stream.Event) {
	switch {
	case e.Kind == partial.ValueClosed && len(d.selection) > 0:
		// The root waits for its document, on which a schema has the last word.
		if e.Value.Parent().Kind() != 0 {
			d.print(e.Part, e.Document, e.Value)
		}
	case e.Kind == partial.DocumentClosed && e.Part.Kind == stream.TextPart:
		d.print(e.Part, e.Document, e.Value)
	}
}

func (d *docPrinter) finish(result *stream.Result) {
	// Whoever reads a call's arguments may run them, so they wait for the verdict.
	for _, p := range result.Parts {
		if p.Kind == stream.ToolPart && d.prints(p) && !p.FreeText && p.CheckSafe() == nil {
			doc := p.Documents()[0]
			d.print(p, doc, doc.Value)
		}
	}
	for i, s := range d.selection {
		if !d.matched[i] && result.Err == nil {
			d.con.note("no value matched --select %s", s.text)
		}
	}
}

// print prints a value if it is wanted, and is not known to be withdrawn already.
func (d *docPrinter) print(p *stream.Part, doc *partial.Document, v partial.Value) {
	if doc.Withdrawn() {
		return
	}
	wanted := len(d.selection) == 0
	for i, s := range d.selection {
		if s.Match(v) {
			wanted, d.matched[i] = true, true
		}
	}
	if wanted {
		d.printed(p, doc)
		d.con.writeLine(v.AppendJSON(d.con.buffer()))
	}
}
