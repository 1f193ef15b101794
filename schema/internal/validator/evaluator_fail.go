package validator

// A failed check fails each check that cannot pass without it, up to the root. A union fails
// only with its last branch. A trial follows the same links, but fails nothing.

import (
	"fmt"
	"slices"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
)

// unexplained is the failure of every check, unless the evaluator explains.
var unexplained = &failure{}

// fail records a fault of the check i at a location. Most faults are those of a branch
// that was never meant, so the words are made only on demand.
func (e *evaluator) fail(i int32, at *location, words func() string) {
	e.failWith(i, failure{at: at, words: words})
}

// failValue records a fault of the current value. The message is the rule that it breaks,
// and then a detail about the value.
func (e *evaluator) failValue(i int32, rule, detail func() string) {
	e.failWith(i, failure{at: e.here(), words: rule, detail: detail})
}

// failCount fails a check because the current value has too few items, keys or characters.
func (e *evaluator) failCount(i int32, least int, thing string, count int) {
	e.failValue(i, func() string { return "must have at least " + plural(least, thing) }, func() string { return fmt.Sprint(", not ", count) })
}

// mismatch fails a check whose node does not take the top value's kind. The kind is 0
// if the node takes no value at all.
func (e *evaluator) mismatch(i int32, kind partial.Kind) {
	e.failWith(i, failure{at: e.here(), wanted: e.checks[i].node, kind: kind})
}

// notAllowed fails a check whose enum lacks the top value. The suffix marks a
// string that goes on.
func (e *evaluator) notAllowed(i int32, suffix string) {
	cause := failure{at: e.here(), wanted: e.checks[i].node}
	if e.explains {
		value := e.top().value
		if e.top().kind == partial.String {
			value = string(e.text)
		}
		cause.words = func() string { return show(value) + suffix }
	}
	e.failWith(i, cause)
}

// failWith fails the check i. The cause is kept only if the evaluator explains.
func (e *evaluator) failWith(i int32, cause failure) {
	if e.explains {
		e.propagate(i, new(cause))
	} else {
		e.propagate(i, unexplained)
	}
}

// propagate fails a check, and with it each one that cannot pass without it.
func (e *evaluator) propagate(i int32, cause *failure) {
	c := &e.checks[i]
	if c.failure != nil {
		if e.explains && len(c.failure.causes) < maxProblems {
			c.failure.causes = append(c.failure.causes, cause)
			e.stopIfEnough(i)
		}
		return
	}
	c.failure = unexplained
	if e.explains {
		c.failure = &failure{causes: []*failure{cause}}
	}
	if i == e.root {
		e.failure, e.excerpt = c.failure, e.quoteText()
	}
	for l := c.link; l != none; l = e.links[l].next {
		switch link := e.links[l]; {
		case link.role == must:
			e.propagate(link.to, c.failure)
		case link.role <= oneBranch && e.lostEveryBranch(link, e.hasFailed):
			e.propagate(link.to, e.union(link))
		}
	}
}

// stopIfEnough ends the search for problems once the check i has as many as are reported,
// and they all count against the document.
func (e *evaluator) stopIfEnough(i int32) {
	if len(e.checks[i].failure.causes) == maxProblems {
		e.trial++
		e.findsAll = e.findsAll && !e.reachesRoot(i)
	}
}

// quoteText returns the key and the end of the string that are being read.
func (e *evaluator) quoteText() string {
	const size = 80
	f, excerpt := e.top(), ""
	if key := e.keys[f.keys:]; len(key) > 0 {
		excerpt = `"` + display.Head(string(key), size) + `": `
	}
	if f.kind != partial.String || f.isKey {
		return excerpt + "…"
	}
	if text := []rune(string(e.text[max(0, len(e.text)-4*size):])); len(text) > size {
		return excerpt + "…" + display.Line(string(text[len(text)-size:]))
	}
	return excerpt + `"` + display.Line(string(e.text))
}

func (e *evaluator) hasFailed(i int32) bool { return e.checks[i].failure != nil }

// lostEveryBranch reports whether the union that a link leads to has lost every branch.
// Branches mostly fail in order, so a live one is soonest found from the end.
func (e *evaluator) lostEveryBranch(l link, lost func(int32) bool) bool {
	edges := e.checks[l.to].node.inPlace
	for j := range slices.Backward(edges) {
		if edges[j].role == l.role && !lost(e.inPlaceCheck(l.to, j)) {
			return false
		}
	}
	return true
}

// union returns the failure of the union that a link leads to, which has no branch left.
func (e *evaluator) union(l link) *failure {
	if !e.explains {
		return unexplained
	}
	depth, _ := slices.BinarySearchFunc(e.frames, l.to+1, func(f frame, i int32) int { return int(f.checks - i) })
	union := &failure{at: e.location(depth - 1), union: true}
	for j, edge := range e.checks[l.to].node.inPlace {
		if edge.role == l.role {
			union.causes = append(union.causes, e.checks[e.inPlaceCheck(l.to, j)].failure)
		}
	}
	return union
}

// A trial asks what would happen if some checks failed, without failing them. Coercion and
// defaults use it to learn what the next value must be.

// wouldFail runs a trial. It supposes that each check of the top frame fails for which fails
// is true, and reports whether the document would then fail.
func (e *evaluator) wouldFail(fails func(i int32) bool) bool {
	e.trial++
	for i := e.top().checks; i < e.end(); i++ {
		if e.active(i) && fails(i) && e.reachesRoot(i) {
			return true
		}
	}
	return false
}

// isBinding reports whether the document cannot pass without the check i of the top frame.
func (e *evaluator) isBinding(i int32) bool {
	e.trial++
	return e.active(i) && e.reachesRoot(i)
}

// reachesRoot reports whether a failure of the check i would fail the document, along
// with those supposed earlier in the same trial. It marks each check that would fail.
func (e *evaluator) reachesRoot(i int32) bool {
	c := &e.checks[i]
	c.binding = c.binding || i == e.root
	if c.binding || c.trial == e.trial {
		return c.binding
	}
	c.trial = e.trial
	supposed := func(j int32) bool { return e.checks[j].trial == e.trial }
	for l := c.link; l != none; l = e.links[l].next {
		link := e.links[l]
		// spreads says that the linked check would fail, and alone that the check i is enough for that.
		spreads, alone := link.role == must, link.role == must
		switch {
		case link.role != anyBranch && link.role != oneBranch:
		case e.lostEveryBranch(link, e.hasFailed):
			spreads = e.lostEveryBranch(link, supposed) // It is not known which branch was meant.
		default:
			spreads = e.lostEveryBranch(link, func(j int32) bool { return supposed(j) || e.hasFailed(j) })
			alone = spreads && e.lostEveryBranch(link, func(j int32) bool { return j == i || e.hasFailed(j) })
		}
		if spreads && e.reachesRoot(link.to) {
			c.binding = alone && e.checks[link.to].binding
			return true
		}
	}
	return false
}
