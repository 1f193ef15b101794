package partial

import (
	"slices"

	"github.com/jsondrip/jsondrip/internal/display"
)

// Err returns the gravest fault so far, as [Outcome] ranks them, or nil. Once
// the text has ended, it is a fault to have no document.
func (p *Parser) Err() error {
	if len(p.faults) > 0 {
		return slices.MaxFunc(p.faults, func(a, b error) int { return int(OutcomeOf(a)) - int(OutcomeOf(b)) })
	}
	if p.lexer == nil && p.standing == 0 {
		return &NoJSONError{Excerpt: display.Head(string(p.prose), excerptSize)}
	}
	return nil
}

// Faults returns the errors of the bad documents so far, in order. After the
// first sixteen, only one that is graver than those is added.
func (p *Parser) Faults() []error { return slices.Clone(p.faults) }

func (p *Parser) record(fault error) {
	if len(p.faults) < 16 || OutcomeOf(fault) > OutcomeOf(p.Err()) {
		p.faults = append(p.faults, fault)
	}
}

// Reject records a fault that the caller found in a document, such as a value
// that does not fit a Go type. It is forgotten if the document was a draft.
func (p *Parser) Reject(doc *Document, fault error) {
	if doc == nil || !doc.Withdrawn() {
		p.record(fault)
	}
}
