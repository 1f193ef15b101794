package validator

// Coercion changes a value only if a trial shows that the document would fail with it as it is.
// The exception is an integer such as 3.0, which passes a schema but cannot fill a Go int.

import (
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// coercion is the rewriter's state between tokens.
type coercion struct {
	heldKey lexer.Token // the key of an optional member, which is dropped if its value is null

	holdsString bool // the open string is held in text, since it may yet be converted
	text        []byte
	start       int64       // the offset of the held string
	heldString  lexer.Token // the held text as a token, kept here to save an allocation
	inString    bool        // the open string is being passed on as it is

	heldOpener lexer.Token // the opener of an object, until its first key shows whether it goes in a list
	plusSign   bool        // the open number was written with a plus sign, which the lexer drops

	depth   int   // of the containers that the text has opened
	wrapped []int // the depth of each open value that has been put in a list
}

// coerce sends on a token, or what the schema needs in its place.
func (r *rewriter) coerce(t *lexer.Token) {
	if r.heldKey.Kind == lexer.Key && r.dropNull(t) {
		return
	}
	if r.heldOpener.Kind == lexer.ObjectStart {
		r.openHeldObject(t)
	}
	switch t.Kind {
	case lexer.Key:
		if r.refusesOnlyNull(t.Text) {
			r.heldKey = lexer.Token{Kind: lexer.Key, Offset: t.Offset, Text: append(r.heldKey.Text[:0], t.Text...)}
			return
		}
		r.pass(t)
	case lexer.Scalar:
		r.plusSign = t.Text[0] == '+'
		// The first byte must not fail a value that its end may mend.
		if kind := kindStartedBy(t.Text[0]); r.takesKind(kind) || !r.becomesString(kind) && !r.becomesList(kind) {
			r.pass(t)
		}
	case lexer.StringPiece, lexer.String:
		r.coerceString(t)
	case lexer.Number:
		r.coerceNumber(t)
	case lexer.True, lexer.False:
		r.wrap(partial.Bool, t.Offset)
		r.passLast(t)
	case lexer.ObjectStart:
		if r.becomesList(partial.Object) {
			r.heldOpener = lexer.Token{Kind: t.Kind, Offset: t.Offset}
			return
		}
		r.depth++
		r.pass(t)
	case lexer.ArrayStart:
		r.depth++
		r.pass(t)
	case lexer.ObjectEnd, lexer.ArrayEnd:
		r.depth--
		r.passLast(t)
	default:
		r.passLast(t)
	}
}

// passLast sends on the last token of a value, and closes the list around it if
// there is one.
func (r *rewriter) passLast(t *lexer.Token) {
	r.pass(t)
	if r.isWrapped() {
		r.wrapped = r.wrapped[:len(r.wrapped)-1]
		r.emit(lexer.Token{Kind: lexer.ArrayEnd, Offset: t.Offset})
	}
}

func (r *rewriter) emitLast(t lexer.Token) { r.passLast(&t) }

// dropNull takes the token after the held key. It reports whether that is part of a
// null, which is dropped with its key.
func (r *rewriter) dropNull(t *lexer.Token) bool {
	if t.Kind == lexer.Scalar && kindStartedBy(t.Text[0]) == partial.Null {
		return true
	}
	if t.Kind == lexer.Null {
		r.report(lexer.Coerced, t.Offset)
	} else {
		r.out(&r.heldKey)
	}
	r.heldKey.Kind = 0
	return t.Kind == lexer.Null
}

// refusesOnlyNull reports whether a null under this key would fail the document, where
// the lack of the key would not.
func (r *rewriter) refusesOnlyNull(key []byte) bool {
	e := r.evaluator
	return !e.stopped() && e.wouldFail(func(i int32) bool {
		m := e.checks[i].node.find(key)
		return m != nil && m.node != nil && !m.required && !m.node.admitted.has(partial.Null) && m.node.admitted != 0 && !e.has(i, m)
	})
}

// refuses supposes that the next value fails each node for which fails is true, and reports
// whether the document would then fail. Once the evaluator has stopped, nothing is refused.
func (r *rewriter) refuses(fails func(*node) bool) bool {
	e := r.evaluator
	if !e.stopped() {
		e.expectValue()
	}
	return !e.stopped() && e.wouldFail(func(i int32) bool { return fails(e.checks[i].node) })
}

// takesKind reports whether the next value may be of this kind.
func (r *rewriter) takesKind(kind partial.Kind) bool {
	return !r.refuses(func(n *node) bool { return !n.kinds.has(kind) })
}

// becomesString reports whether the next value, if it is of this kind, becomes a string.
func (r *rewriter) becomesString(kind partial.Kind) bool {
	return kind == partial.Number && !r.takesKind(kind) && r.takesKind(partial.String)
}

// coerceNumber sends on a number as it is, as a string, as a plain integer or in a list.
func (r *rewriter) coerceNumber(t *lexer.Token) {
	plusSign := r.plusSign
	r.plusSign = false
	if !r.takesKind(partial.Number) {
		if !r.becomesString(partial.Number) {
			r.wrap(partial.Number, t.Offset)
		}
		if r.becomesString(partial.Number) {
			r.report(lexer.Coerced, t.Offset)
			text := t.Text
			if plusSign { // The sign may be part of a telephone number.
				text = append([]byte("+"), text...)
			}
			r.emitLast(lexer.Token{Kind: lexer.String, Offset: t.Offset, Text: text})
			return
		}
	}
	if !plainInteger(t.Text) && r.refuses(func(n *node) bool { return n.integer || !n.kinds.has(partial.Number) }) && r.takesKind(partial.Number) {
		if digits := integerDigits(t.Text); digits != nil {
			r.report(lexer.Coerced, t.Offset)
			r.emitLast(lexer.Token{Kind: lexer.Number, Offset: t.Offset, Text: digits})
			return
		}
	}
	r.passLast(t)
}

// becomesList reports whether the next value, if it is of this kind, becomes a list of one.
func (r *rewriter) becomesList(kind partial.Kind) bool {
	if kind <= partial.Null || kind == partial.Array || r.isWrapped() || r.takesKind(kind) {
		return false
	}
	usable := kinds(1) << kind
	if kind == partial.Number {
		usable |= 1 << partial.String
	}
	return !r.refuses(func(n *node) bool {
		first := n.element(0)
		return !n.kinds.has(partial.Array) || first != nil && first.admitted&usable == 0
	})
}

// isWrapped reports whether the current value has been put in a list.
func (r *rewriter) isWrapped() bool {
	return len(r.wrapped) > 0 && r.wrapped[len(r.wrapped)-1] == r.depth
}

// wrap opens a list around the next value if it needs one, and reports whether it did.
func (r *rewriter) wrap(kind partial.Kind, offset int64) bool {
	if !r.becomesList(kind) {
		return false
	}
	r.report(lexer.Coerced, offset)
	r.emit(lexer.Token{Kind: lexer.ArrayStart, Offset: offset})
	r.wrapped = append(r.wrapped, r.depth)
	return true
}

// openHeldObject sends on the held opener, given the token after it. The object goes in a
// list only if it starts as an element would: {} and {"items": [...]} mean something else.
func (r *rewriter) openHeldObject(next *lexer.Token) {
	opener := r.heldOpener
	r.heldOpener.Kind = 0
	isForeign := func(n *node) bool {
		return !n.kinds.has(partial.Array) || n.element(0) != nil && n.element(0).namesOnlyOtherKeys(next.Text)
	}
	if next.Kind == lexer.Key && !r.refuses(isForeign) {
		r.wrap(partial.Object, opener.Offset)
	}
	r.depth++
	r.pass(&opener)
}

// namesOnlyOtherKeys reports whether a node and its in-place nodes name keys, but not this one.
func (n *node) namesOnlyOtherKeys(key []byte) bool {
	some, this := false, false
	var visit func(n *node)
	visit = func(n *node) {
		some, this = some || n.keys != nil, this || n.find(key) != nil
		for _, e := range n.inPlace {
			visit(e.node)
		}
	}
	visit(n)
	return some && !this
}
