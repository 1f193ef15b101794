package validator

import "github.com/jsondrip/jsondrip/partial"

// A failedChild is a member or element that failed unevaluatedProperties or
// unevaluatedItems. That counts only if no other keyword turns out to cover it.
type failedChild struct {
	key     string
	index   int
	failure *failure
}

func (e *evaluator) closeLeftovers(i int32) {
	for _, s := range e.checks[i].tally.leftovers {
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
		// A node that must pass has its own say if it fails, so it is taken to have passed.
		sub := e.sub(i, j)
		if edge.role == negated || edge.role != must && e.hasFailed(sub) || closed && !n.dynamic && !e.applies(i, j) {
			continue
		}
		if kind == partial.Object && edge.otherKeys != nil || kind == partial.Array && edge.otherItems != nil || e.covers(sub, kind, s, closed) {
			return true
		}
	}
	return false
}

// applyLeftover applies unevaluatedProperties or unevaluatedItems to the top value.
func (e *evaluator) applyLeftover(child *node, i int32) {
	parent := &e.frames[len(e.frames)-2]
	if e.covers(i, parent.kind, failedChild{key: string(e.keys[e.top().keys:]), index: parent.count - 1}, false) {
		e.apply(child, i, leftover)
	} else {
		e.apply(child, i, must)
	}
}
