package partial

import (
	"slices"

	"github.com/jsondrip/jsondrip/lexer"
)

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
