package validator

// oneOf, not, if, dependentSchemas and the unevaluated keywords depend on which in-place nodes
// have passed. That is known only when the value closes, so they are decided then.

import (
	"fmt"

	"github.com/jsondrip/jsondrip/partial"
)

// passed reports whether the closed check i is sure to have passed.
func (e *evaluator) passed(i int32) bool { return !e.hasFailed(i) && !e.checks[i].node.dynamic }

// closeInPlace decides the keywords that need their in-place nodes to have finished.
func (e *evaluator) closeInPlace(i int32) {
	var matches []int
	branch := 0
	for j, edge := range e.checks[i].node.inPlace {
		switch sub := e.inPlaceCheck(i, j); edge.role {
		case oneBranch:
			branch++
			if e.passed(sub) {
				matches = append(matches, branch)
			}
		case negated:
			if e.passed(sub) {
				e.fail(i, e.here(), edge.forbidden)
			}
		case consequence, alternative, dependent:
			if e.hasFailed(sub) && e.applies(i, j) {
				e.propagate(i, e.checks[sub].failure)
			}
		}
	}
	if len(matches) > 1 {
		first, second := matches[0], matches[1]
		e.fail(i, e.here(), func() string {
			return fmt.Sprintf("must fit exactly one of the alternatives, but fits both number %d and number %d", first, second)
		})
	}
}

// applies reports whether in-place node j of the closed check i is sure to count.
func (e *evaluator) applies(i int32, j int) bool {
	edges := e.checks[i].node.inPlace
	switch edges[j].role {
	case consequence:
		return e.passed(e.inPlaceCheck(i, j-1))
	case alternative:
		if edges[j-1].role == consequence {
			j--
		}
		return e.hasFailed(e.inPlaceCheck(i, j-1))
	case dependent:
		return e.top().kind == partial.Object && e.has(i, edges[j].key)
	}
	return true
}

// A failedChild is a member or element that failed unevaluatedProperties or
// unevaluatedItems. That counts only if no other keyword turns out to cover it.
type failedChild struct {
	key     string
	index   int
	failure *failure
}

// closeUnevaluated fails the check i for each failed child that no other keyword has covered.
func (e *evaluator) closeUnevaluated(i int32) {
	for _, s := range e.checks[i].tally.failedChildren {
		if !e.covers(i, e.top().kind, s, true) {
			e.propagate(i, s.failure)
		}
	}
}

// covers reports whether the check i evaluates a child of its container by other
// means than its own unevaluated keywords. Until the container has closed, or if
// a dynamic reference is involved, it reports whether the check may.
func (e *evaluator) covers(i int32, kind partial.Kind, s failedChild, closed bool) bool {
	n := e.checks[i].node
	switch {
	case n.hasDynamicRef():
		return true
	case kind == partial.Object && (n.additional != nil || e.names(n, s.key)):
		return true
	case kind == partial.Array && (n.element(s.index) != nil || n.ContainsEval && n.contains != nil && (!closed || e.contained(i, s.index))):
		return true
	}
	for j, edge := range n.inPlace {
		// A node that must pass is taken to have passed. If it fails, that is reported by itself.
		sub := e.inPlaceCheck(i, j)
		if edge.role == negated || edge.role != must && e.hasFailed(sub) || closed && !n.dynamic && !e.applies(i, j) {
			continue
		}
		if kind == partial.Object && edge.unevaluatedKeys != nil || kind == partial.Array && edge.unevaluatedItems != nil || e.covers(sub, kind, s, closed) {
			return true
		}
	}
	return false
}

// applyUnevaluated applies unevaluatedProperties or unevaluatedItems to the top value.
func (e *evaluator) applyUnevaluated(child *node, i int32) {
	parent := &e.frames[len(e.frames)-2]
	if e.covers(i, parent.kind, failedChild{key: string(e.keys[e.top().keys:]), index: parent.count - 1}, false) {
		e.apply(child, i, unevaluated)
	} else {
		e.apply(child, i, must)
	}
}
