package partial

import (
	"github.com/jsondrip/jsondrip/internal/engine/bridge"
	"github.com/jsondrip/jsondrip/lexer"
)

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
