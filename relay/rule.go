package relay

import (
	"context"

	"github.com/jsondrip/jsondrip/relay/internal/policy"
)

// A Rule says what the page sees of some values. It applies to every document, in
// every protocol, and to what a [Hub] writes to its log.
//
// Paths are those of a partial.Pattern, such as /items/*/cost. A key matches in
// upper or lower case. A path still matches if the model puts a list around an object,
// or writes one value in place of a list. So /items/*/cost also names /items/cost
// and /items/0/0/cost.
//
// Three mistakes cannot be told from a good answer as they arrive, unless [Only] gives the shape:
//
//   - A brace too few or too many moves a member one object up or down. So from a value that
//     may have been moved, the rest of the document waits until the answer has ended without a fault.
//   - An object around the answer puts /note at /data/note. Under Hide or Replace such a
//     document is invalid, unless its root has a note of its own.
//   - A list around a map puts /offers/*/cost at /offers/0/tea/cost. Under Hide or Replace such
//     a document is invalid, unless the element has had a scalar or a cost of its own by then.
//
// A string that stands where a path goes on may be the JSON that the rule is for, so
// it is not sent. Under [Hold], or where a star has matched its key, it is sent once it
// has closed, unless it has a { or a [ in it.
//
// Where several rules name one value, Hide wins over Replace, and Replace over Hold.
type Rule struct {
	rules policy.Rules
	err   error
}

func newRule(rules policy.Rules, err error) Rule { return Rule{rules, err} }

func (r Rule) apply(c *config) { c.Rules = c.add(c.Rules, r) }

// Hide leaves out the values at some paths, and their keys. The elements after a
// hidden one move up.
func Hide(paths ...string) Rule { return newRule(policy.Hide(paths)) }

// Only leaves out each member that T has no field for, at any depth. Unlike
// [Hide], it also covers what the model was not expected to write. Keys go out as T
// spells them.
//
// A document is invalid if partial.Decode would refuse it as a T, and a value of the
// wrong kind is not sent. A value that [Hide] or [Replace] names need not fit T.
func Only[T any]() Rule { return Rule{rules: policy.Only[T]()} }

// Hold sends the values at some paths only when they have closed, so that the page
// never has half of a URL, an id or an enum. One that is cut is never sent.
func Hold(paths ...string) Rule { return newRule(policy.Hold(paths)) }

// Replace holds each value at a path until it closes, and then sends what f makes
// of it, as encoding/json writes that. Of the other rules, only [Hide] applies
// inside the result.
//
// The stream waits while f runs. If the value does not fit In, or f returns an
// error, that document ends there and the error is the verdict.
func Replace[In, Out any](path string, f func(context.Context, In) (Out, error)) Rule {
	return newRule(policy.Replace(path, f))
}
