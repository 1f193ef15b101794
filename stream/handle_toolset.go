package stream

// Package tool answers every call with a result, and runs on Handle. It gives the stream its tools
// before the first read, and that changes three things in Handle. A bad call does not end the
// loop, a tool may wait for the verdict, and a fault that a result will report is no error.

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
)

func (c *control) UseTools(set map[string]sources.Tool) error {
	s := (*Stream)(c)
	s.enter()
	defer s.leave()
	messenger, ok := sources.Find[sources.Messenger](s.source)
	switch {
	case s.reads > 0 || s.result != nil:
		return errors.New("the stream has been read or closed already, so its calls cannot be checked")
	case !ok:
		return errNoWireFormat
	case !s.config.keepMessages:
		messenger.KeepMessages(s.config.maxMessage())
	}

	options := make(map[string][]partial.Option, len(set))
	for name, tool := range set {
		options[name] = append(slices.Clip(s.config.tools[name]), partial.Validate(tool.Schema))
	}
	s.config.toolset, s.config.tools = set, options
	s.config.keepMessages, s.config.onlyTools, s.config.allowWords = true, true, true
	return nil
}

func (c *control) Messages(result func(index int) sources.CallResult) ([]json.RawMessage, error) {
	return (*Stream)(c).messages(result)
}

// getsResult reports whether the part is a call whose fault goes back to the model as its result.
func (p *Part) getsResult() bool { return p.stream.config.toolset != nil && p.isCallersCall() }

// resultReports reports whether a call's fault may be left to its result. A call with no name gets
// none, so its fault is an error. A cut is the exception, since the name may only not have come.
func (p *Part) resultReports(fault error) bool {
	return p.getsResult() && (p.Name != "" || partial.OutcomeOf(fault) == partial.Truncated)
}

// awaitsVerdict reports whether a call must not run yet, because its tool has asked to wait.
func (p *Part) awaitsVerdict() bool {
	return p.stream.result == nil && p.stream.config.toolset[p.Name].AfterVerdict
}

// resultsReport reports whether an error is one that the model can mend once it has the results
// of its calls. No result tells of a call that was left in the text.
func (a *attempt) resultsReport(err error) bool {
	_, inText := errors.AsType[*partial.TextCallError](err)
	return partial.OutcomeOf(err) <= partial.Truncated && !inText && slices.ContainsFunc(a.parts, (*Part).getsResult)
}
