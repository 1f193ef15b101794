package validator

// Most values are subject to one node, and most nodes ask only for a type. Such a value gets no
// frame. Its tokens are passed over, with a look at the first and the last. A shortcut changes
// no verdict, but it cannot say why a value failed, so an evaluator that explains takes none.

import (
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// A shortcut is the value that the evaluator is passing over.
type shortcut struct {
	node     *node // a node that is typeOnly, or nil if no value is being passed over
	owner    int32 // the check of the container, which fails if the value does
	inString bool  // a string is open, and its pieces mean nothing
	depth    int   // of the containers that are open within the value
}

// anyValue is the node of a value to which no node applies.
var anyValue = &node{admitted: anyKind, typeOnly: true}

// soleCheck returns the one check of a frame that looks at the value's children. It returns
// none if there are several, or if that check does more than apply one node to each child.
func (e *evaluator) soleCheck(f *frame) int32 {
	if !e.shortcuts || f.record {
		return none
	}
	sole := int32(none)
	for i := f.checks; i < e.end(); i++ {
		c := &e.checks[i]
		if c.failure != nil || c.node.children == ignoresChildren {
			continue
		}
		if sole != none || c.node.children == comparesChildren {
			return none
		}
		sole = i
	}
	return sole
}

// enterChild starts a member or an element to which only the check i applies a node.
func (e *evaluator) enterChild(child *node, i int32) {
	switch {
	case child == nil:
		e.shortcut = shortcut{node: anyValue, owner: i}
	case child.admitted == 0:
		e.propagate(i, unexplained)
		e.shortcut = shortcut{node: anyValue, owner: i}
	case child.typeOnly:
		e.shortcut = shortcut{node: child, owner: i}
	default:
		e.push()
		e.apply(child, i, must)
	}
}

// kindOfToken is the kind of value that a token is part of, or 0.
var kindOfToken = [256]partial.Kind{
	lexer.ObjectStart: partial.Object, lexer.ArrayStart: partial.Array, lexer.StringPiece: partial.String, lexer.String: partial.String,
	lexer.Number: partial.Number, lexer.True: partial.Bool, lexer.False: partial.Bool, lexer.Null: partial.Null,
}

// passOver takes a token of the value that has no frame.
func (e *evaluator) passOver(t *lexer.Token) {
	s := &e.shortcut
	if s.depth == 0 {
		kind := kindOfToken[t.Kind]
		if t.Kind == lexer.Scalar {
			kind = kindStartedBy(t.Text[0])
		}
		if kind != 0 && !s.node.admitted.has(kind) || t.Kind == lexer.Number && s.node.onlyIntegers && !e.isInteger(t.Text) {
			e.propagate(s.owner, unexplained)
		}
	}
	s.inString = t.Kind == lexer.StringPiece && !e.failed()
	switch t.Kind {
	case lexer.StringPiece, lexer.Scalar, lexer.Repaired:
		return
	case lexer.ObjectStart, lexer.ArrayStart:
		s.depth++
	case lexer.ObjectEnd, lexer.ArrayEnd:
		s.depth--
	}
	if s.depth == 0 {
		s.node = nil
	}
}

// A childUse says how a node's own keywords look at members and elements.
type childUse uint8

const (
	ignoresChildren  childUse = iota
	checksChildren            // it notes their keys, and applies at most one node to each
	comparesChildren          // it counts or compares them, or may apply several nodes to one
)

// findShortcuts works out what the shortcuts need to know of a node. Call it on the
// in-place nodes first.
func (n *node) findShortcuts() {
	switch {
	case n.patterns != nil || n.keyNames != nil || n.unevaluatedKeys != nil || n.MaxProperties >= 0,
		n.contains != nil || n.unevaluatedItems != nil || n.unique:
		n.children = comparesChildren
	case n.keys != nil || n.additional != nil || n.prefix != nil || n.rest != nil || n.MaxItems >= 0:
		n.children = checksChildren
	}
	n.typeOnly = n.children == ignoresChildren && !n.readText && n.bounds == nil && n.MultipleOf == nil &&
		n.MinItems <= 0 && n.MinProperties <= 0

	n.onlyIntegers = n.integer
	takesFractions := len(n.AnyOf) == 0
	for _, e := range n.inPlace {
		n.typeOnly = n.typeOnly && e.typeOnly && e.role <= anyBranch
		if e.role == must {
			n.onlyIntegers = n.onlyIntegers || e.onlyIntegers
		} else if e.admitted.has(partial.Number) && !e.onlyIntegers {
			takesFractions = true
		}
	}
	n.onlyIntegers = n.onlyIntegers || !takesFractions
}
