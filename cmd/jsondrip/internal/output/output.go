// Package output prints one stream in each of the ways that --output names, and
// says on standard error what went wrong or was left out.
package output

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/console"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A Kind is one value of --output.
type Kind struct {
	Name, Help string

	// EveryPart says that the output tells which part each value is from. The others
	// print bare values, so they keep to one choice and to its own calls.
	EveryPart bool

	everyEvent bool // it needs the events of values and repairs, which cost more
	atEnd      bool // it prints nothing before the verdict
	new        func(*reporter) printer
}

// The outputs that other flags depend on.
const (
	Docs    = "docs" // the default
	Result  = "result"
	Message = "message"
)

// Kinds lists the outputs.
var Kinds = []Kind{
	{Name: Docs, Help: "each complete document, one a line", new: newDocPrinter},
	{Name: "partial", Help: "the open document after each delta that changed it", new: newPartialPrinter},
	{Name: "events", Help: "one JSON object an event", EveryPart: true, everyEvent: true, new: newEventPrinter},
	{Name: "patch", Help: `RFC 6902 operations, and "append" for strings, after each delta`, new: newPatchPrinter},
	{Name: Result, Help: "one object at the end, with every part and the outcome", EveryPart: true, atEnd: true, new: newResultPrinter},
	{Name: "live", Help: "the document redrawn as it grows, then the verdict", new: newLivePrinter},
	{Name: Message, Help: "the assistant's turn, to send back in the next request", EveryPart: true, atEnd: true, new: newMessagePrinter},
}

// Named returns the output with a name, which must be in [Kinds].
func Named(name string) Kind {
	return Kinds[slices.IndexFunc(Kinds, func(k Kind) bool { return k.Name == name })]
}

// A printer writes one kind of output.
type printer interface {
	event(*stream.Event)
	finish(*stream.Result)
}

// Options say what to print.
type Options struct {
	Kind     Kind
	Select   []Selector
	Choice   int
	FailFast bool
	Prefix   string // what the caller wrote before the model's text

	// Waited is how long a live response took to send its first byte, before the stream began.
	// It is 0 for a saved one, whose times say nothing of the model.
	Waited time.Duration

	Format   func() string                              // names the wire format, once it is known
	Messages func() ([]json.RawMessage, error)          // the stream's
	Migrate  func(partial.Value) (partial.Value, error) // converts each document; may be nil
	Explain  func(error) string                         // an error's message, with any advice

	// KeepText is told the size of each piece of raw text that the output keeps. It
	// reports false, and ends the stream, once that is too much.
	KeepText func(bytes int) bool
}

// A Selector is one --select.
type Selector struct {
	partial.Pattern
	Text string
}

// An Output prints one stream.
type Output struct {
	report  *reporter
	printer printer
}

// New returns an output that writes to con.
func New(con *console.Console, opts Options) *Output {
	report := &reporter{Options: opts, con: con, newest: map[*stream.Part]int{}}
	return &Output{report, opts.Kind.new(report)}
}

// Follow prints a stream while it arrives, and returns its result.
func (o *Output) Follow(s *stream.Stream) *stream.Result {
	events := s.Updates()
	if o.report.Kind.everyEvent || len(o.report.Select) > 0 {
		events = s.Events()
	}
	var event stream.Event // one for the whole loop, since the printer gets its address
	var err error
	for event, err = range events {
		if err != nil || event.Kind == stream.Finished {
			break // Wait has the verdict.
		}
		o.report.beforePrinting(&event)
		if o.report.prints(event.Part) {
			o.printer.event(&event)
		}
		o.report.afterPrinting(&event)
		if o.report.FailFast && o.report.toldOfFault() && !o.report.Kind.atEnd {
			break // The stream stops after the delta that has the fault, and the output at the fault.
		}
	}
	return s.Wait()
}

// Finish prints what waits for the verdict, and reports it. It returns the stream's
// outcome, or [partial.Failed] if what was printed cannot stand for the response.
func (o *Output) Finish(result *stream.Result) partial.Outcome {
	o.report.tellInvalid()
	o.printer.finish(result)
	return o.report.finish(result)
}
