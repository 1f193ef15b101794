package relay

import (
	"errors"
	"fmt"

	"github.com/jsondrip/jsondrip/partial"
)

// A plainError is this package's own, and holds nothing that a page may not see.
type plainError string

func (e plainError) Error() string { return string(e) }

// A description is what a page is told of an error.
type description struct {
	outcome partial.Outcome
	message string
	path    string
	located bool // there is a path, if only the root's
}

var messages = [...]string{
	partial.NoJSON:    "the answer holds no JSON",
	partial.Invalid:   "the answer is not what was asked for",
	partial.Malformed: "the answer is not well-formed JSON",
	partial.Truncated: "the answer was cut short",
	partial.Filtered:  "a content filter stopped the answer",
	partial.Refused:   "the model declined to answer",
	partial.Failed:    "the answer could not be completed",
}

// describe builds its message from fixed words, since any error's text may wrap
// that of the provider, the network or one of the caller's rules.
func (c *config) describe(err error) description {
	d := description{outcome: partial.OutcomeOf(err)}
	d.message = messages[d.outcome]
	switch d.outcome {
	case partial.Truncated:
		if cut, ok := errors.AsType[*partial.TruncatedError](err); ok {
			d.message, d.path, d.located = d.message+" by "+cut.Reason, cut.Path, cut.Snapshot.Kind() != 0
		}
	case partial.Malformed:
		if syntax, ok := errors.AsType[*partial.SyntaxError](err); ok {
			d.path, d.located = syntax.Path, true
		}
	case partial.Invalid:
		if invalid, ok := errors.AsType[*partial.InvalidError](err); ok && len(invalid.Problems) > 0 {
			d.path, d.located = invalid.Problems[0].Path, true
		}
	case partial.Failed:
		if limit, ok := errors.AsType[*partial.LimitError](err); ok {
			d.message = fmt.Sprintf("%s: %v", d.message, limit)
		} else if plain, ok := errors.AsType[plainError](err); ok {
			d.message = fmt.Sprintf("%s: %v", d.message, plain)
		}
	}
	if c.errorText && err != nil {
		d.message = err.Error()
	}
	return d
}
