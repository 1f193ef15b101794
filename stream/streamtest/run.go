package streamtest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A Run is one way for a response to arrive.
type Run struct {
	// Response is what the provider sends this time. Give its Source to the code
	// under test, or serve it.
	Response

	// Cut says that the response is cut short, so its outcome must be truncated.
	// Otherwise all of it arrives, with its own ending.
	Cut bool
}

// Closed returns the values at a pattern, such as /items/*, whose end arrives in
// this run: those of the text, and then those of each call. It panics if the
// pattern is not valid. Give it the options that change how your stream reads.
//
// If the response has a [Syntax], it returns only the values of the text before the calls.
func (r Run) Closed(pattern string, opts ...partial.Option) []partial.Value {
	matcher, err := partial.ParsePattern(pattern)
	if err != nil {
		panic("streamtest: " + err.Error())
	}
	return slices.DeleteFunc(r.closed(opts), func(v partial.Value) bool { return !matcher.Match(v) })
}

// closed returns every value whose end arrives in this run.
func (r Run) closed(opts []partial.Option) []partial.Value {
	var values []partial.Value
	if r.Syntax.callWriter != nil {
		sent := len(r.wholeText()) - r.unsent
		r.Response = Response{Text: r.Text[:min(sent, len(r.Text))]}
	}
	r.Text, r.TextAfter = r.Text+r.TextAfter, "" // A stream reads the two as one text.
	for _, p := range r.parts() {
		parser, _ := p.parse(opts)
		for event := new(partial.Event); parser.Step(false, event); {
			if event.Kind == partial.ValueClosed && !event.Document.Withdrawn() {
				values = append(values, event.Value)
			}
		}
	}
	return values
}

// parse reads a part as a stream would. It returns the parser, with its events
// still to take, and its error.
func (p part) parse(opts []partial.Option) (engine.Parser, error) {
	parser := engine.NewParser(opts...)
	if p.kind == stream.ToolPart {
		parser.ReadArguments()
	}
	parser.Listen()
	if p.kind == stream.TextPart || p.kind == stream.ToolPart {
		_, _ = parser.WriteString(p.text) // Close returns the same error.
	}
	return parser, parser.Close()
}

// FinishedCalls returns the calls that are known to be finished in this run. The last call
// that began is among them only if nothing is cut and the ending is [Stop]. A call with no
// arguments is among them on the same terms, since its arguments might still have come.
// So is a call in a [Syntax] that has no marker, since words might have followed it.
func (r Run) FinishedCalls() []Call {
	calls := r.begunCalls()
	if r.Cut || r.Ending != Stop() {
		calls = calls[:max(len(calls)-1, 0)]
	}
	return slices.DeleteFunc(calls, func(call Call) bool {
		return (r.Cut || r.Ending != Stop()) && slices.Contains([]string{"", "{}", "null"}, strings.TrimSpace(call.Arguments))
	})
}

// String tells what arrives in the run, and which paths close.
func (r Run) String() string {
	var s strings.Builder
	if r.Cut {
		fmt.Fprintf(&s, "cut by %v", r.Ending)
	} else {
		fmt.Fprintf(&s, "whole, ending with %v", r.Ending)
	}
	if len(r.Sizes) > 0 {
		fmt.Fprintf(&s, ", in deltas of %v characters", r.Sizes)
	}
	for _, p := range r.parts() {
		fmt.Fprintf(&s, "\n%s: %s", strings.TrimSpace(p.kind.String()+" "+p.name), display.Line(p.text))
	}
	var paths []string
	for _, v := range r.closed(nil) {
		paths = append(paths, v.Path())
	}
	fmt.Fprintf(&s, "\nclosed: %q", paths)
	return s.String()
}
