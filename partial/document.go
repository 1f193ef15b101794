package partial

import (
	"fmt"

	"github.com/jsondrip/jsondrip/internal/engine/bridge"
	"github.com/jsondrip/jsondrip/lexer"
)

// A Document is one top-level value of a text. Value, End, Repairs and Err are
// set when it closes or fails.
type Document struct {
	Index      int // how many documents began before it, bad ones included
	Origin     lexer.Origin
	Start, End int64 // its bytes in the text; End is where it failed, if it did
	Value      Value // if it failed, its last snapshot
	Repairs    []Repair
	Err        error // why it failed

	batch      *batch
	heldBefore int  // the bytes that all earlier documents took
	first      tape // its first, here to save an allocation
}

// Open reports whether the document has neither closed nor failed yet.
func (d *Document) Open() bool { return d.Value.tape == nil && d.Err == nil }

// A Repair is one change made to the text in order to read it.
type Repair struct {
	Kind   lexer.RepairKind `json:"kind"`
	Offset int64            `json:"offset"`
}

func (p *parser) Choose(chosen, next *Document) (*Document, error) {
	switch {
	case chosen != nil && p.config.Pick == bridge.PickFirst:
		return chosen, nil
	case chosen == nil || p.config.Pick == bridge.PickLast || chosen.Value.Equal(next.Value):
		return next, nil
	}
	message := fmt.Sprintf("expected one document, found different ones at bytes %d and %d", chosen.Start, next.Start)
	return next, invalid(next.Value, message, ErrExtraDocument)
}
