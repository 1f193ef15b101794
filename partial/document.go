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

// A batch is the documents that later text may withdraw together: all since the
// reasoning ended, or among those, a run that commas join.
type batch struct {
	first     int         // the index of its first document
	closed    int         // how many closed, and still stand
	outer     *batch      // that holds a run
	pick      bridge.Pick // the parser's, so that an answer can be chosen from documents alone
	withdrawn bool
}

// Withdrawn reports whether later text has shown that the document was a draft, an
// example, or a part of something larger. This may change with any write.
func (d *Document) Withdrawn() bool {
	return d.batch.withdrawn || d.batch.outer != nil && d.batch.outer.withdrawn
}

func (b *batch) countClosed(n int) {
	for ; b != nil; b = b.outer {
		b.closed += n
	}
}

// run returns the batch of the last document and those that it is listed with.
func (p *parser) run() *batch {
	if p.last.batch == p.batch {
		p.last.batch = &batch{first: p.last.Index, outer: p.batch, pick: p.config.Pick}
		if p.last.Err == nil {
			p.last.batch.closed = 1
		}
	}
	return p.last.batch
}

// reopened withdraws the last run of documents, which the text goes on from.
func (p *parser) reopened(t *lexer.Token) {
	err, run := newSyntaxError(p.locate(t), t.Fault, "", string(t.Text)), p.run()
	p.record(err)
	if run.closed == 0 {
		return
	}
	for len(p.kept) > 0 && p.kept[len(p.kept)-1].Index >= run.first {
		p.kept = p.kept[:len(p.kept)-1]
	}
	run.countClosed(-run.closed)
	p.withdraw(run, err)
}

// withdrawAll takes back every document that still stands, and the faults of the others.
func (p *parser) withdrawAll() {
	all := p.batch
	if all.first < p.began {
		p.batch, p.faults, p.kept = &batch{first: p.began, pick: p.config.Pick}, nil, nil
		p.withdraw(all, nil)
	}
}

func (p *parser) withdraw(b *batch, cause error) {
	b.withdrawn, p.shown = true, Value{}
	p.notify(Event{Kind: Withdrawn, Document: &Document{Index: b.first, Err: cause, batch: b}})
}
