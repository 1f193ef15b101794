package validator

// The rewriter never makes a valid document invalid, and the evaluator checks all that it emits.
// This file has its entry points and the defaults. The rewrite_coerce files have coercion.

import (
	"slices"

	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// A rewriter changes a document's tokens as the options Coerce and Defaults ask. It
// consults the evaluator about what the next value may be.
type rewriter struct {
	schema        *Schema
	evaluator     *evaluator
	out           func(*lexer.Token) // takes each token that results, and feeds it to the evaluator
	coerces       bool
	fillsDefaults bool
	maxDigits     int

	coercion
}

// rewrite takes the next token, and sends on what becomes of it.
func (r *rewriter) rewrite(t *lexer.Token) {
	if r.coerces {
		r.coerce(t)
	} else {
		r.pass(t)
	}
}

// pass sends on a token that needs no more coercion.
func (r *rewriter) pass(t *lexer.Token) {
	if t.Kind == lexer.ObjectEnd && r.fillsDefaults {
		r.fillDefaults(t.Offset)
	}
	r.out(t)
}

// emit sends on a token of the rewriter's own making.
func (r *rewriter) emit(t lexer.Token) { r.out(&t) }

// report sends on the note of a repair.
func (r *rewriter) report(kind lexer.RepairKind, offset int64) {
	r.emit(lexer.Token{Kind: lexer.Repaired, Repair: kind, Offset: offset})
}

// findDefaults gives each member the default that is to be used for it.
func (s *Schema) findDefaults() {
	s.markWherePassingMayHurt()
	for _, n := range s.nodes {
		for _, m := range n.keys {
			if m.node == nil {
				continue
			}
			value := m.node.declaredDefault()
			if s.surelyFits(m.node, value) {
				m.defaultValue = value
			}
		}
	}
}

// declaredDefault returns the default of a node, or else of one that it refers to. It
// is absent if there is none.
func (n *node) declaredDefault() partial.Value {
	if n.hook.hasDefault {
		value, _ := Read(Encode(n.hook.defaultValue)) // The default has been read before, as part of the schema.
		return value
	}
	for _, e := range n.inPlace {
		if e.role == must {
			if value := e.declaredDefault(); value.Kind() != 0 {
				return value
			}
		}
	}
	return partial.Value{}
}

// markWherePassingMayHurt finds the nodes that can fail a document by passing: those under oneOf,
// not, if and contains.
func (s *Schema) markWherePassingMayHurt() {
	var queue []*node
	for _, n := range s.nodes {
		for _, e := range n.inPlace {
			if e.role == oneBranch || e.role == negated || e.role == condition {
				queue = append(queue, e.node)
			}
		}
		if n.contains != nil {
			queue = append(queue, n.contains)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !n.passingMayHurt {
			n.passingMayHurt, queue = true, append(queue, n.below()...)
		}
	}
}

// fillDefaults adds the missing members of the object that closes at an offset. Only
// a check that the document cannot pass without gives defaults.
func (r *rewriter) fillDefaults(offset int64) {
	e := r.evaluator
	if e.stopped() {
		return
	}
	// Outer nodes come last, and their defaults override those that they refer to.
	for i := e.end() - 1; i >= e.top().checks; i-- {
		for _, m := range e.checks[i].node.keys {
			if m.defaultValue.Kind() == 0 || e.has(i, m) {
				continue
			}
			if !e.isBinding(i) {
				break
			}
			// Without a required key the document fails anyway, so its default risks nothing.
			if !m.required && !r.isHarmless(m) {
				continue
			}
			r.report(lexer.Defaulted, offset)
			r.emit(lexer.Token{Kind: lexer.Key, Offset: offset, Text: []byte(m.key)})
			replay(m.defaultValue, r.out)
			if e.stopped() {
				return
			}
		}
	}
}

// isHarmless reports whether a member's default can join the top object, and be sure to
// leave a valid document valid.
func (r *rewriter) isHarmless(added *member) bool {
	e := r.evaluator
	// The object is compared with others, under enum, const or uniqueItems.
	if e.top().record {
		return false
	}
	// A dynamic reference applies nodes that the evaluator does not see.
	if r.schema.root.dynamic && slices.ContainsFunc(e.checks, func(c check) bool { return c.node.hasDynamicRef() }) {
		return false
	}
	for i := e.top().checks; i < e.end(); i++ {
		if !e.active(i) {
			continue
		}
		n := e.checks[i].node
		if !r.takesMember(i, added) || n.passingMayHurt && n.mayWant(added.key) && !e.isBinding(i) {
			return false
		}
	}
	return true
}

// takesMember reports whether a member's default is sure not to fail the check i.
func (r *rewriter) takesMember(i int32, added *member) bool {
	e, n := r.evaluator, r.evaluator.checks[i].node
	if n.MaxProperties >= 0 && e.top().count >= n.MaxProperties {
		return false
	}
	if n.keyNames != nil {
		if key, _ := Read(Encode(added.key)); !r.schema.surelyFits(n.keyNames, key) {
			return false
		}
	}
	var children []*node
	if m := n.find([]byte(added.key)); m != nil {
		if slices.ContainsFunc(m.dependentKeys, func(needed *member) bool { return needed != m && !e.has(i, needed) }) ||
			slices.ContainsFunc(n.inPlace, func(to edge) bool { return to.key == m }) {
			return false
		}
		if m.node != nil {
			children = append(children, m.node)
		}
	}
	for _, p := range n.patterns {
		if e.matches(p.pattern, []byte(added.key)) {
			children = append(children, p.node)
		}
	}
	switch {
	case children != nil:
	case n.additional != nil:
		children = append(children, n.additional)
	case n.unevaluatedKeys != nil && !e.surelyEvaluates(i, added.key):
		children = append(children, n.unevaluatedKeys)
	}
	return !slices.ContainsFunc(children, func(child *node) bool {
		return child != added.node && !r.schema.surelyFits(child, added.defaultValue)
	})
}

// surelyEvaluates reports whether a key is named by the node of the check i, or by an
// in-place node that has to pass.
func (e *evaluator) surelyEvaluates(i int32, key string) bool {
	n := e.checks[i].node
	for j, to := range n.inPlace {
		sub := e.inPlaceCheck(i, j)
		if (to.role == must || to.role <= oneBranch && e.isBinding(sub) && !e.hasFailed(sub)) && e.surelyEvaluates(sub, key) {
			return true
		}
	}
	return e.names(n, key)
}

// mayWant reports whether an object might pass a node only once it has this key.
func (n *node) mayWant(key string) bool {
	m := n.find([]byte(key))
	return n.MinProperties > 0 ||
		m != nil && (m.required || slices.ContainsFunc(n.keys, func(other *member) bool { return slices.Contains(other.dependentKeys, m) }))
}

// surelyFits reports whether a node takes a whole value, with no limit passed and no
// dynamic reference left to follow.
func (s *Schema) surelyFits(n *node, v partial.Value) bool {
	fits, _ := s.fits(n, v)
	return fits && !n.dynamic
}
