package partial

import (
	"fmt"

	"github.com/jsondrip/jsondrip/internal/engine/bridge"
)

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
	case doc.batch.pick == bridge.PickNone && !stands(a.rival) && !doc.Value.Equal(a.chosen.Value):
		a.rival = doc
	}
}

func (a *answer) WouldChoose(doc *Document) bool {
	return !stands(a.chosen) || doc.batch.pick == bridge.PickLast
}

func (a *answer) Chosen() (*Document, error) {
	switch {
	case !stands(a.chosen):
		return nil, nil
	case !stands(a.rival):
		return a.chosen, nil
	}
	message := fmt.Sprintf("expected one document, found different ones at bytes %d and %d", a.chosen.Start, a.rival.Start)
	return a.chosen, invalid(a.rival.Value, message, ErrExtraDocument)
}

// stands reports whether doc is a document that has not been withdrawn.
func stands(doc *Document) bool { return doc != nil && !doc.Withdrawn() }
