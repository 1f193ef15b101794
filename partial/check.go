package partial

import (
	"errors"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/lexer"
)

// A Schema judges documents while they arrive. Package schema implements it with
// JSON Schema; most programs need only pass one to [Validate].
type Schema interface {
	// Roots returns the kinds of value, besides those that always are, that can be
	// documents.
	Roots() lexer.Roots

	// NewChecker returns a checker for one parser.
	NewChecker() Checker
}

// A Checker stands between the lexer and the document.
type Checker interface {
	// Check gets each token of each document, from Begin to End, repairs aside. It
	// passes the token on with doc.Add, or others in its place, and may then look
	// at the result.
	//
	// An error fails the document, and nothing added in that call is ever seen.
	// The checker gets no more of the document; nor does it if the text turns out
	// malformed, so Begin must reset it.
	Check(doc Draft, token lexer.Token) error
}

// A Draft is the open document, as a [Checker] sees it.
type Draft struct{ p *Parser }

// Add puts a token in the document. It ignores Begin, End and Scalar, and reports
// Repaired like any repair. The only error is that of a repeated key.
func (d Draft) Add(token lexer.Token) error {
	switch {
	case token.Kind == lexer.Repaired:
		d.p.repaired(&token)
	case d.p.builder.add([]lexer.Token{token}) == 0 && token.Kind == lexer.Key:
		return d.p.repeatedKey(&token)
	}
	return nil
}

// Skip lets further pieces of the open string, of up to n bytes in all, go into the
// document without a call to Check. Some may be given to it all the same.
func (d Draft) Skip(n int) { d.p.unchecked = n }

// Open returns the innermost open value, which is absent before the root opens
// and after it closes. The value that closed last is its [Value.Last].
func (d Draft) Open() Value { return d.Snapshot().move(d.p.builder.open) }

// Snapshot returns the document so far.
func (d Draft) Snapshot() Value { return d.p.builder.snapshot() }

// Path returns the path of the key just added, if its value has not begun, and
// otherwise that of the innermost open value.
func (d Draft) Path() string { return d.p.builder.path() }

// AllowsDuplicateKeys reports whether a later member may replace an earlier one.
func (d Draft) AllowsDuplicateKeys() bool { return d.p.config.allowRepeats }

// MaxDigits returns the limit on numbers. The checker gets none that passes it.
func (d Draft) MaxDigits() int { return d.p.config.maxDigits }

func (p *Parser) check(t *lexer.Token) {
	p.unchecked = 0
	before, repairs := p.builder.edge, len(p.builder.repairs)
	var err error
	if t.Kind == lexer.Number {
		err = checkDigits(borrowed(t.Text), p.config.maxDigits)
	}
	if err == nil {
		if err = p.checker.Check(Draft{p}, *t); err == nil {
			return
		}
	}
	// Where a piece of a string starts depends on the split, so it gives no excerpt.
	if invalid, ok := errors.AsType[*InvalidError](err); ok && invalid.Excerpt == "" && t.Kind != lexer.StringPiece && t.Kind != lexer.String {
		at := p.lexer.Locate(t.Offset)
		invalid.Excerpt = display.Line(at.Before + at.At)
	}
	p.undoRepairs(repairs)
	if p.fail(err, t.Offset, before); OutcomeOf(err) == Failed {
		p.stopped = err
	}
}

// undoRepairs forgets all but the first n repairs of the open document. The events
// of the others are the last in the queue.
func (p *Parser) undoRepairs(n int) {
	if c := p.cursor; c != nil {
		c.queue = c.queue[:len(c.queue)-len(p.builder.repairs[n:])]
	}
	p.builder.repairs = p.builder.repairs[:n]
}

// checkDigits refuses a number that would be slow to compute with.
func checkDigits(number string, limit int) error {
	digits, exponent := number, 0
	for i := len(number) - 1; i > 0; i-- {
		if number[i]|0x20 == 'e' {
			digits = number[:i]
			exponent, _ = strconv.Atoi(number[i+1:]) // Out of range gives the largest int.
			break
		}
	}
	name := "number of digits"
	if exponent > limit || exponent < -limit {
		name = "exponent of a number"
	} else if len(digits) <= limit || len(digits)-strings.Count(digits, "-")-strings.Count(digits, ".") <= limit {
		return nil
	}
	return &LimitError{Limit: name, Max: limit, Excerpt: display.Head(number, excerptSize)}
}
