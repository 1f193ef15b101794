package partial

import (
	"errors"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine/bridge"
	"github.com/jsondrip/jsondrip/lexer"
)

// This file puts a schema's checker between the lexer and the builder. A token that the checker
// refuses never shows in a snapshot: the document fails as it stood before that token.

// A Schema judges documents while they arrive. Package schema makes one from a JSON
// Schema or a Go type, for [Validate].
type Schema interface {
	bridge.Holder[bridge.Schema[Value]]
}

// A draft is the open document, as a checker sees it. See [bridge.Draft].
type draft struct{ p *parser }

func (d draft) Add(token *lexer.Token) error {
	switch {
	case token.Kind == lexer.Repaired:
		d.p.noteRepair(token)
	case d.p.builder.add([]lexer.Token{*token}) == 0 && token.Kind == lexer.Key:
		return d.p.repeatedKeyError(token)
	}
	return nil
}

func (d draft) Snapshot() Value { return d.p.builder.snapshot() }

func (d draft) WaitingKey() (string, bool) {
	b := &d.p.builder
	if !b.keyWaits {
		return "", false
	}
	return string(b.textRoom[b.nodeRoom[b.nodes-1].textAfter():b.used]), true
}

func (d draft) RestrictKey(use bridge.KeyUse) { d.p.builder.restrictKey(use) }

func (d draft) AllowsDuplicateKeys() bool { return d.p.config.AllowDuplicateKeys }

func (d draft) MaxDigits() int { return d.p.config.MaxDigits }

// addChecked adds the first tokens, as far as the checker passes them unchanged. It returns
// the rest.
func (p *parser) addChecked(tokens []lexer.Token) []lexer.Token {
	passed := p.checker.Pass(tokens)
	for i := 0; i < passed; i++ {
		// The builder stops at a Scalar, which it has no use for, and at a repeated key.
		i += p.builder.add(tokens[i:passed])
		if i < passed && tokens[i].Kind == lexer.Key {
			p.failDocument(p.repeatedKeyError(&tokens[i]), tokens[i].Offset, p.builder.edge)
			return tokens[i+1:]
		}
	}
	return tokens[passed:]
}

// checkToken gives the checker a token of the open document, and fails the document if
// the checker refuses the token.
func (p *parser) checkToken(t *lexer.Token) {
	before, repairs := p.builder.edge, len(p.builder.repairs)
	err := p.askChecker(t)
	if err == nil {
		return
	}
	// Where a piece of a string starts depends on the split, so it gives no excerpt.
	if invalid, ok := errors.AsType[*InvalidError](err); ok && invalid.Excerpt == "" && t.Kind != lexer.StringPiece && t.Kind != lexer.String {
		at := p.locate(t)
		invalid.Excerpt = display.Line(at.Before + at.At)
	}
	p.undoRepairs(repairs)
	p.failDocument(err, t.Offset, before)
	p.checksRest = p.skippingInvalid
	if OutcomeOf(err) == Failed {
		p.fatal = err
	}
}

// checkRest gives the checker a token of a document that it has already failed, so that
// it can name the further problems.
func (p *parser) checkRest(t *lexer.Token) {
	if p.skippingInvalid && p.checksRest {
		p.checksRest = p.askChecker(t) == nil
	}
}

// askChecker returns the checker's error for a token. The checker never gets a number that
// is over the limit.
func (p *parser) askChecker(t *lexer.Token) error {
	if t.Kind == lexer.Number {
		if err := checkDigits(borrowed(t.Text), p.config.MaxDigits); err != nil {
			return err
		}
	}
	return p.checker.Check(draft{p}, t)
}

// undoRepairs forgets all but the first n repairs of the open document, and removes their
// events, which are the last in the queue.
func (p *parser) undoRepairs(n int) {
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
	name := LimitDigits
	if exponent > limit || exponent < -limit {
		name = LimitExponent
	} else if len(digits) <= limit || len(digits)-strings.Count(digits, "-")-strings.Count(digits, ".") <= limit {
		return nil
	}
	return &LimitError{Limit: name, Max: limit, Excerpt: display.Head(number, excerptSize)}
}
