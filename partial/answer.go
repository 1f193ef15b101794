package partial

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/jsondrip/jsondrip/internal/engine/bridge"
	"github.com/jsondrip/jsondrip/lexer"
)

// This file decides which document is the answer, in two steps. The caller's type tells the
// lexer which kinds of root to look for. Then an answer chooses among the documents found.
// answer_mentions.go keeps examples in a sentence from becoming documents at all.

// An answer chooses the one document that a caller asked for, among the good ones of a text.
// Its exported methods are those of engine.Answer.
//
// It holds two documents however many it is given. That is enough because a withdrawal
// takes back the newest documents: if the rival is withdrawn, so is each one after it.
type answer struct {
	chosen *Document
	rival  *Document // the first that differs from chosen, if no option picks between them
}

func (a *answer) Add(doc *Document) {
	switch {
	case doc.Withdrawn():
	case a.WouldChoose(doc):
		a.chosen, a.rival = doc, nil
	case doc.batch.pick == bridge.PickNone && !isStanding(a.rival) && differ(doc.Value, a.chosen.Value):
		a.rival = doc
	}
}

func (a *answer) WouldChoose(doc *Document) bool {
	return !isStanding(a.chosen) || doc.batch.pick == bridge.PickLast
}

func (a *answer) Chosen() (*Document, error) {
	switch {
	case !isStanding(a.chosen):
		return nil, nil
	case !isStanding(a.rival):
		return a.chosen, nil
	}
	message := fmt.Sprintf("expected one document, found different ones at bytes %d and %d", a.chosen.Start, a.rival.Start)
	return a.chosen, invalid(a.rival.Value, message, ErrExtraDocument)
}

// differ reports whether two whole documents are not equal. It compares their sizes first, so
// that many small documents after a large one do not each cost a walk of the large one.
func differ(v, w Value) bool {
	sameSize := v.nodes == w.nodes && v.tape.nodes[v.nodes-1].textAfter() == w.tape.nodes[w.nodes-1].textAfter()
	mayBeEqual := sameSize || v.tape.repeats || w.tape.repeats
	return !mayBeEqual || !v.Equal(w)
}

// isStanding reports whether doc is a document that has not been withdrawn.
func isStanding(doc *Document) bool { return doc != nil && !doc.Withdrawn() }

func (p *parser) Expect(t reflect.Type) { p.expect(rootsOf(t)) }

func (p *parser) Allow(t reflect.Type) {
	roots := rootsOf(t)
	if roots != 0 && p.schemaRoots == 0 {
		roots |= lexer.Others
	}
	p.expect(roots)
}

// expect tells the lexer what the caller's type can hold. A schema comes first,
// since it may allow more, such as an error reply in place of a list.
func (p *parser) expect(roots lexer.Roots) {
	if p.lexer != nil {
		p.lexer.Expect(cmp.Or(p.schemaRoots, roots))
	}
}

// rootsOf returns the kinds of root that fit a type, or zero if any may.
func rootsOf(t reflect.Type) lexer.Roots {
	if t == nil {
		return 0
	}
	return planOf(t).roots()
}

func (p *plan) roots() lexer.Roots {
	switch p.shape {
	case asPointer:
		return p.elem.roots()
	case asStruct, asMap, asUntypedMap, asUnion:
		return lexer.Objects
	case asSlice, asArray:
		return lexer.Arrays
	case asBool, asInt, asUint, asFloat, asString, asNumber, asText:
		return lexer.Scalars
	default:
		return 0
	}
}
