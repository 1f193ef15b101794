package validator

// The keywords of objects are decided as early as they can be. A forbidden key fails before its
// value begins, and only what may still be missing waits for the object to close.

import (
	"fmt"
	"slices"

	"github.com/jsondrip/jsondrip/internal/display"
)

// has reports whether the object of the check i has had a key.
func (e *evaluator) has(i int32, m *member) bool { return e.seen[int(e.checks[i].seen)+m.index] }

// key opens the frame of a member, and fails the checks that forbid its key.
func (e *evaluator) key(key []byte) {
	object := e.top()
	object.count++
	if i := e.soleCheck(object); i != none {
		n, m := e.checks[i].node, e.noteKey(i, key)
		if (m == nil || !m.unambiguous) && n.keys != nil && e.spellings.mayHave(key) {
			e.keyUse = e.useOfKey(key, i, i+1, false)
		}
		child := n.additional
		if m != nil && m.node != nil {
			child = m.node
		}
		e.enterChild(child, i)
		return
	}
	first, end, count, record := object.checks, e.end(), object.count, object.record
	e.checkKeyName(key)
	e.push()
	e.keys, e.top().record = append(e.keys, key...), record

	var unambiguous, caseBound bool
	for i := first; i < end; i++ {
		if e.active(i) {
			m := e.noteKey(i, key)
			caseBound = e.applyMember(i, m, key) || caseBound
			unambiguous = unambiguous || m != nil && m.unambiguous
		}
	}
	if !unambiguous && (caseBound || e.spellings.mayHave(key)) {
		e.keyUse = e.useOfKey(key, first, end, caseBound)
	}
	// Failures come after the links are in place, or some checks would not hear of them.
	for i := first; i < end; i++ {
		if n := e.checks[i].node; n.MaxProperties == count-1 && e.active(i) {
			e.fail(i, e.outer(), func() string { return "must have at most " + plural(n.MaxProperties, "key") })
		}
	}
	for _, l := range e.links[e.top().links:] {
		if e.checks[l.from].node.kinds != 0 || e.hasFailed(l.from) {
			continue
		}
		if owner := e.checks[l.to].node; owner.additional == e.checks[l.from].node {
			e.fail(l.from, e.here(), owner.unknownKey)
		} else {
			e.mismatch(l.from, 0)
		}
	}
}

// noteKey records that the object of the check i has a key. It returns the node's entry
// for that key, or nil.
func (e *evaluator) noteKey(i int32, key []byte) *member {
	c := &e.checks[i]
	m := c.node.find(key)
	if m != nil {
		e.seen[int(c.seen)+m.index] = true
	}
	return m
}

// applyMember applies the child nodes that the check i has for a key. The node's entry for
// that key may be nil. It reports whether the key might get other rules in another letter case.
func (e *evaluator) applyMember(i int32, m *member, key []byte) (caseBound bool) {
	n, named := e.checks[i].node, m != nil && m.node != nil
	if named {
		e.apply(m.node, i, must)
	}
	for _, p := range n.patterns {
		if e.matches(p.pattern, key) {
			e.apply(p.node, i, must)
			named = true
		} else {
			caseBound = true
		}
	}
	switch {
	case named:
	case n.additional != nil:
		e.apply(n.additional, i, must)
	case n.unevaluatedKeys != nil:
		e.applyUnevaluated(n.unevaluatedKeys, i)
	}
	return caseBound || n.keyNames != nil && n.keyNames.mayTellCase()
}

// names reports whether a node's properties or patternProperties covers a key.
func (e *evaluator) names(n *node, key string) bool {
	if m := n.find([]byte(key)); m != nil && m.node != nil {
		return true
	}
	return slices.ContainsFunc(n.patterns, func(p patternNode) bool { return e.matches(p.pattern, []byte(key)) })
}

// checkKeyName puts a key through propertyNames, as a string in a frame of its own.
func (e *evaluator) checkKeyName(key []byte) {
	depth := len(e.frames)
	for i, end := e.top().checks, e.end(); i < end; i++ {
		if n := e.checks[i].node; n.keyNames != nil && e.active(i) {
			if len(e.frames) == depth {
				e.push()
				e.keys, e.top().isKey = append(e.keys, key...), true
			}
			e.apply(n.keyNames, i, must)
		}
	}
	if len(e.frames) == depth {
		return
	}
	e.lastPiece(key)
	if len(e.frames) > depth {
		e.pop()
	}
}

// closeObject checks the keywords that need the whole object.
func (e *evaluator) closeObject() {
	count := e.top().count
	for i := e.top().checks; i < e.end(); i++ {
		if !e.active(i) {
			continue
		}
		n := e.checks[i].node
		for _, m := range n.required {
			if !e.has(i, m) {
				e.fail(i, &location{parent: e.here(), step: m.key}, func() string { return "is required, but missing" })
			}
		}
		if len(n.Dependencies)+len(n.DependentRequired) > 0 {
			e.checkDependentKeys(i)
		}
		if count < n.MinProperties {
			e.failCount(i, n.MinProperties, "key", count)
		}
	}
}

// checkDependentKeys applies dependentRequired.
func (e *evaluator) checkDependentKeys(i int32) {
	for _, m := range e.checks[i].node.keys {
		for _, needed := range m.dependentKeys {
			if e.has(i, m) && !e.has(i, needed) {
				e.fail(i, &location{parent: e.here(), step: needed.key}, func() string {
					return fmt.Sprintf(`is required along with "%s", but missing`, display.Head(m.key, 80))
				})
			}
		}
	}
}
