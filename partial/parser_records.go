package partial

import (
	"reflect"
	"slices"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/lexer"
)

func (p *parser) Err() error {
	if len(p.faults) > 0 {
		return slices.MaxFunc(p.faults, func(a, b error) int { return int(OutcomeOf(a)) - int(OutcomeOf(b)) })
	}
	if p.lexer == nil && p.batch.closed == 0 {
		return &NoJSONError{Excerpt: display.Head(string(p.excerpt), excerptSize)}
	}
	return nil
}

func (p *parser) Faults() []error { return slices.Clone(p.faults) }

func (p *parser) record(fault error) {
	if len(p.faults) < 16 || OutcomeOf(fault) > OutcomeOf(p.Err()) {
		p.faults = append(p.faults, fault)
	}
}

func (p *parser) Reject(doc *Document, fault error) {
	if doc == nil || !doc.Withdrawn() {
		p.record(fault)
	}
}

func (p *parser) Keep() {
	if !p.keep {
		p.keep, p.builder.heldEarlier = true, 0
	}
}

func (p *parser) Kept() []*Document { return slices.Clone(p.kept) }

// amendKept adds a repair to the newest kept document. The one that was handed
// out is final, so the first amendment replaces it with a copy.
func (p *parser) amendKept(repair Repair) {
	if len(p.kept) == 0 {
		return
	}
	kept := &p.kept[len(p.kept)-1]
	if *kept == p.last {
		amended := *p.last
		amended.Repairs = slices.Clone(amended.Repairs)
		*kept = &amended
	}
	(*kept).Repairs = append((*kept).Repairs, repair)
}

func (p *parser) Repairs() map[lexer.RepairKind]int {
	if p.repairs == nil {
		return nil
	}
	counts := map[lexer.RepairKind]int{}
	for kind, n := range p.repairs {
		if n > 0 {
			counts[lexer.RepairKind(kind)] = n
		}
	}
	return counts
}

func (p *parser) count(repairs ...Repair) {
	if p.repairs == nil && len(repairs) > 0 {
		p.repairs = new([lexer.Coerced + 1]int)
	}
	for _, repair := range repairs {
		p.repairs[repair.Kind]++
	}
}

// Sizes in bytes.
var (
	documentSize = int(reflect.TypeFor[Document]().Size())
	eventSize    = int(reflect.TypeFor[Event]().Size())
	repairSize   = int(reflect.TypeFor[Repair]().Size())
)

func (p *parser) Held() int {
	size := p.builder.held()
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
		size += p.builder.heldEarlier - c.passed
	}
	return size
}

// held returns the bytes that the newest document takes, spare room aside.
func (b *builder) held() int {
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
