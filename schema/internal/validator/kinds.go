package validator

// Some models write a call's arguments as raw text, with nothing to tell 10001 from "10001".
// This file asks the schema which is meant.

import (
	"cmp"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

// KindsAt returns the kinds of value that a key of the root allows, or zero if the schema
// does not say.
func (s *Schema) KindsAt(key string) engine.Kinds { return engine.Kinds(s.root.kindsAt(key)) }

// kindsAt returns what a node and its in-place nodes say of a key. Those that always apply
// decide. If they say nothing, the key may be of any kind that some branch gives it.
func (n *node) kindsAt(key string) kinds {
	var always, sometimes kinds
	narrow := func(k kinds) {
		if k != 0 && k != anyKind {
			always = cmp.Or(always, anyKind) & k
		}
	}

	named := false
	if m := n.find([]byte(key)); m != nil && m.node != nil {
		named = true
		narrow(m.node.admitted)
		sometimes = m.node.suggestedKinds()
	}
	for _, p := range n.patterns {
		switch linear := p.pattern.Linear(); {
		case linear == nil: // A pattern that backtracks is left to the evaluator, which has a budget for it.
			named = true
		case linear.MatchString(key):
			named = true
			narrow(p.node.admitted)
		}
	}
	if !named && n.additional != nil {
		narrow(n.additional.admitted)
	}

	for _, e := range n.inPlace {
		switch {
		case e.role == must:
			narrow(e.kindsAt(key))
		case e.role != negated && e.role != condition && e.admitted.has(partial.Object):
			sometimes |= e.kindsAt(key)
		}
	}
	return cmp.Or(always, sometimes)
}

// suggestedKinds returns the kinds that a node's keywords speak of, as items speaks of an array.
// Sloppy schemas leave out the type beside those. A string stays possible, since nothing forbids one.
func (n *node) suggestedKinds() (suggested kinds) {
	if len(n.members) > 0 || n.additional != nil {
		suggested |= 1<<partial.Object | 1<<partial.String
	}
	if len(n.prefix) > 0 || n.rest != nil {
		suggested |= 1<<partial.Array | 1<<partial.String
	}
	if len(n.bounds) > 0 {
		suggested |= 1<<partial.Number | 1<<partial.String
	}
	return suggested
}
