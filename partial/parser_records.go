package partial

import (
	"reflect"
	"slices"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/lexer"
)

// This file has what a parser remembers of documents that have ended: their faults, the counts
// of their repairs and, on request, the documents themselves. Only that last record grows with
// the text, and Held counts it.

func (p *parser) Err() error {
	if len(p.faults) > 0 {
		return slices.MaxFunc(p.faults, func(a, b error) int { return int(OutcomeOf(a)) - int(OutcomeOf(b)) })
	}
	if p.lexer == nil && p.batch.closed == 0 {
		return &NoJSONError{Excerpt: display.Head(string(p.firstProse), excerptSize)}
	}
	return nil
}

func (p *parser) Faults() []error { return slices.Clone(p.faults) }

// maxFaults is how many faults are recorded whatever their outcome.
const maxFaults = 16

// recordFault adds a fault. Past maxFaults it adds only one that changes the outcome.
func (p *parser) recordFault(fault error) {
	if len(p.faults) < maxFaults || OutcomeOf(fault) > OutcomeOf(p.Err()) {
		p.faults = append(p.faults, fault)
	}
}

func (p *parser) Reject(doc *Document, fault error) {
	if doc == nil || !doc.Withdrawn() {
		p.recordFault(fault)
	}
}

func (p *parser) Keep() {
	if !p.keep {
		p.keep, p.builder.heldEarlier = true, 0
	}
}

func (p *parser) Kept() []*Document { return p.kept }

// amendKept adds a repair to the newest kept document. The caller may already have that
// document, which must not change, so the first amendment replaces it with a copy.
func (p *parser) amendKept(repair Repair) {
	if len(p.kept) == 0 {
		return
	}
	kept := &p.kept[len(p.kept)-1]
	if *kept == p.lastDoc {
		amended := *p.lastDoc
		amended.Repairs = slices.Clone(amended.Repairs)
		*kept = &amended
	}
	(*kept).Repairs = append((*kept).Repairs, repair)
}

func (p *parser) Repairs() map[lexer.RepairKind]int {
	if p.repairCounts == nil {
		return nil
	}
	counts := map[lexer.RepairKind]int{}
	for kind, n := range p.repairCounts {
		if n > 0 {
			counts[lexer.RepairKind(kind)] = n
		}
	}
	return counts
}

func (p *parser) countRepairs(repairs ...Repair) {
	if p.repairCounts == nil && len(repairs) > 0 {
		p.repairCounts = new([lexer.Coerced + 1]int)
	}
	for _, repair := range repairs {
		p.repairCounts[repair.Kind]++
	}
}

// These are the sizes, in bytes, of what Held counts.
var (
	documentSize = int(reflect.TypeFor[Document]().Size())
	eventSize    = int(reflect.TypeFor[Event]().Size())
	repairSize   = int(reflect.TypeFor[Repair]().Size())
)

func (p *parser) Held() int {
	size := p.builder.heldBytes()
	if p.checker != nil {
		size += p.checker.Held()
	}
	c := p.cursor
	if c != nil {
		size += cap(c.queue) * eventSize
	}
	switch {
	case p.keep:
		size += p.builder.heldEarlier
	case c != nil:
		size += p.builder.heldEarlier - c.releasedBytes
	}
	return size
}

// heldBytes returns the bytes that the newest document takes, spare room aside.
func (b *builder) heldBytes() int {
	if b.tape == nil {
		return 0
	}
	size := documentSize + int(b.nodes)*nodeSize + int(b.used) + (len(b.repairs)+b.repairsTaken)*repairSize
	if b.restricted != nil {
		size += len(*b.restricted) * restrictionSize
	}
	if b.index != nil {
		size += len(b.index.slots) * slotSize
	}
	return size
}
