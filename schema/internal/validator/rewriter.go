package validator

import "github.com/jsondrip/jsondrip/lexer"

// A rewriter changes a document's tokens as the options Coerce and Defaults ask. It
// consults the evaluator about what the next value may be.
type rewriter struct {
	schema        *Schema
	evaluator     *evaluator
	out           func(*lexer.Token) // takes each token that results, and feeds it to the evaluator
	coerces       bool
	fillsDefaults bool
	maxDigits     int

	coercion
}

func (r *rewriter) rewrite(t *lexer.Token) {
	if r.coerces {
		r.coerce(t)
	} else {
		r.pass(t)
	}
}

// pass sends on a token that needs no more coercion.
func (r *rewriter) pass(t *lexer.Token) {
	if t.Kind == lexer.ObjectEnd && r.fillsDefaults {
		r.fillDefaults(t.Offset)
	}
	r.out(t)
}

// emit sends on a token of the rewriter's own making.
func (r *rewriter) emit(t lexer.Token) { r.out(&t) }

func (r *rewriter) report(kind lexer.RepairKind, offset int64) {
	r.emit(lexer.Token{Kind: lexer.Repaired, Repair: kind, Offset: offset})
}
