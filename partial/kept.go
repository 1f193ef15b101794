package partial

import (
	"slices"

	"github.com/jsondrip/jsondrip/lexer"
)

// Keep makes the parser hold on to each document that closes from here on.
func (p *Parser) Keep() { p.keep = true }

// Kept returns the documents that closed since [Parser.Keep], and that have not
// been withdrawn. Their repairs include any extra closers after them.
func (p *Parser) Kept() []*Document { return slices.Clone(p.kept) }

// amendKept adds a repair to the newest kept document. The one that was handed
// out is final, so the first amendment replaces it with a copy.
func (p *Parser) amendKept(repair Repair) {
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

// Repairs counts by kind the repairs in documents that have closed or failed. It
// is nil if there were none.
func (p *Parser) Repairs() map[lexer.RepairKind]int {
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

func (p *Parser) count(repairs ...Repair) {
	if p.repairs == nil && len(repairs) > 0 {
		p.repairs = new([lexer.Coerced + 1]int)
	}
	for _, repair := range repairs {
		p.repairs[repair.Kind]++
	}
}
