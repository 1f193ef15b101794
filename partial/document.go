package partial

import (
	"github.com/jsondrip/jsondrip/internal/engine/bridge"
	"github.com/jsondrip/jsondrip/lexer"
)

// This file has documents, and the one record of which still stand. Later text can withdraw
// documents, always the newest ones. Each document points to its batch, so a withdrawal sets
// one flag however many documents it takes back, and the parser need not hold on to them.

// A Document is one top-level value of a text. Value, End, Repairs and Err are
// set when it closes or fails.
type Document struct {
	Index      int // how many documents began before it, bad ones included
	Origin     lexer.Origin
	Start, End int64 // its bytes in the text; End is where it failed, if it did
	Value      Value // if it failed, its last snapshot
	Repairs    []Repair
	Err        error // why it failed

	batch          *batch
	heldBefore     int  // the bytes that all earlier documents took, for Held
	doubtfulQuotes bool // a repair so far changes which quotes end a string
	first          tape // its first tape, which is here to save an allocation
}

// Open reports whether the document has neither closed nor failed yet.
func (d *Document) Open() bool { return d.Value.tape == nil && d.Err == nil }

// A Repair is one change made to the text in order to read it.
type Repair struct {
	Kind   lexer.RepairKind `json:"kind"`
	Offset int64            `json:"offset"`
}

// A batch is some documents that later text can only withdraw together. The parser's own
// batch has all that stand. Inside it, documents with only commas between them form a run:
// text such as a closing bracket can show that they were the elements of something larger.
type batch struct {
	first     int    // the index of its first document
	closed    int    // how many of its documents have closed and still stand
	outer     *batch // for a run, the batch that holds it
	withdrawn bool

	pick bridge.Pick // the parser's, so that an answer can be chosen from documents alone
}

// Withdrawn reports whether later text has shown that the document was a draft, an
// example, or a part of something larger. This may change with any write.
func (d *Document) Withdrawn() bool {
	return d.batch.withdrawn || d.batch.outer != nil && d.batch.outer.withdrawn
}

// countClosed adds n to the count of a batch, and to that of the batch that holds it.
func (b *batch) countClosed(n int) {
	for ; b != nil; b = b.outer {
		b.closed += n
	}
}

// listedRun returns the run of the last document, having started one if need be.
func (p *parser) listedRun() *batch {
	if p.lastDoc.batch == p.batch {
		p.lastDoc.batch = &batch{first: p.lastDoc.Index, outer: p.batch, pick: p.config.Pick}
		if p.lastDoc.Err == nil {
			p.lastDoc.batch.closed = 1
		}
	}
	return p.lastDoc.batch
}

// withdrawRun takes back the last run of documents, since the text goes on as if they were
// a part of something larger. The text is then malformed.
func (p *parser) withdrawRun(t *lexer.Token) {
	err, run := newSyntaxError(p.locate(t), t.Fault, "", string(t.Text)), p.listedRun()
	p.recordFault(err)
	if run.closed == 0 {
		return
	}
	for len(p.kept) > 0 && p.kept[len(p.kept)-1].Index >= run.first {
		p.kept = p.kept[:len(p.kept)-1]
	}
	run.countClosed(-run.closed)
	p.withdraw(run, err)
}

// withdrawAll takes back every document that still stands, and forgets the faults of
// those that failed.
func (p *parser) withdrawAll() {
	all := p.batch
	if all.first < p.documents {
		p.batch, p.faults, p.kept = &batch{first: p.documents, pick: p.config.Pick}, nil, nil
		p.withdraw(all, nil)
	}
}

// withdraw takes back a batch. The cause is nil if its documents were drafts or examples.
func (p *parser) withdraw(b *batch, cause error) {
	b.withdrawn, p.lastSnapshot = true, Value{}
	p.notify(Event{Kind: Withdrawn, Document: &Document{Index: b.first, Err: cause, batch: b}})
}
