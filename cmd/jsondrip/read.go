package main

import (
	"cmp"
	"context"
	"io"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// outputs are the values of --output, the default first.
var outputs = []string{"docs", "partial", "events", "patch", "result", "live"}

// A printer is one --output.
type printer interface {
	event(*stream.Event)
	finish(*stream.Result)
}

func newPrinter(c *config, r *reporter, format func() string) printer {
	switch c.output {
	case "partial":
		return &follower{reporter: r, view: &partialView{con: r.con}}
	case "patch":
		return &follower{reporter: r, view: &patchView{con: r.con}}
	case "live":
		return &follower{reporter: r, view: newLiveView(r.con)}
	case "events":
		return &eventPrinter{reporter: r, format: format, parts: map[*stream.Part]int{}}
	case "result":
		return &resultPrinter{con: r.con, format: format, failed: map[*stream.Part][]*partial.Document{}}
	default:
		return &docPrinter{reporter: r, selection: c.selection, matched: make([]bool, len(c.selection))}
	}
}

// printsEveryPart reports whether the output says which part each value is from.
// The others print bare values, so they keep to one choice and to its own calls.
func (c *config) printsEveryPart() bool { return c.output == "events" || c.output == "result" }

// read runs stream and parse.
func read(ctx context.Context, c *config, stdin io.Reader, con *console) (int, error) {
	opts, err := streamOptions(ctx, c, stdin)
	if err != nil {
		return 0, err
	}
	in := openInput(ctx, c.files[0], stdin, con.flush)
	defer in.Close()
	text, err := in.text()
	if err != nil {
		return 0, err
	}
	source, format := newSource(c, text, in)
	if c.delay > 0 {
		source = &delayed{Source: source, ctx: ctx, delay: c.delay, beforeWait: con.flush}
	}
	s := stream.New(source, opts...)
	defer s.Close()

	report := newReporter(c, con)
	out := newPrinter(c, report, format)
	events := s.Updates()
	if c.output == "events" || len(c.selection) > 0 {
		events = s.Events() // These alone need an event for each value.
	}
	var event stream.Event // one for the whole loop, since the printer gets its address
	for event, err = range events {
		if err != nil || event.Kind == stream.Finished {
			break // Wait has the verdict.
		}
		if report.prints(event.Part) {
			out.event(&event)
		}
		// The stream stops after the delta that has the fault, and the output at the fault.
		if report.event(&event); c.failFast && report.toldOfFault() {
			break
		}
	}

	result := s.Wait()
	if err := cmp.Or(in.err, con.broken, wrongCommand(c, result.Err)); err != nil {
		return 0, err
	}
	out.finish(result)
	if in.empty && c.command == streamCommand {
		con.note("the input is empty") // The verdict can only call it a dropped connection.
	}
	return report.finish(result), nil
}
