package partial

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/pointer"
	"github.com/jsondrip/jsondrip/lexer"
)

// This file turns the lexer's tokens into documents. At most one document is open. It ends
// exactly once, by closing or by failing, and its fields do not change after that.

// takeTokens acts on the tokens of one scan. Those of values go to the builder in runs,
// and each of the others goes to routeToken.
func (p *parser) takeTokens(tokens []lexer.Token) {
	for len(tokens) > 0 {
		if p.unchecked {
			tokens = tokens[p.builder.add(tokens):]
		} else if p.doc != nil && p.checker != nil {
			tokens = p.addChecked(tokens)
		}
		if len(tokens) == 0 {
			break
		}
		p.routeToken(&tokens[0])
		if p.fatal != nil {
			return
		}
		tokens = tokens[1:]
	}
	if err := p.lexer.Err(); err != nil {
		p.lexerStopped(err)
	}
}

// routeToken acts on a token of the text around documents. A document's own token is read,
// held back or dropped, as its mention requires.
func (p *parser) routeToken(t *lexer.Token) {
	if p.overhear != nil {
		p.overhear(t)
	}
	switch t.Kind {
	case lexer.Prose:
		p.reportProse(t.Text[:min(int64(len(t.Text)), max(p.blankFrom-t.Offset, 0))], t.Markup)
		return
	case lexer.Reasoning:
		p.notifyText(Reasoning, t.Text, false)
		return
	case lexer.Drafts:
		p.mentions, p.textCall = mentions{}, nil
		p.withdrawAll()
		p.notify(Event{Kind: WasReasoning})
		return
	case lexer.Call, lexer.Envelope:
		p.noteTextCall(t)
		return
	case lexer.Unread:
		p.noteUnreadObject(t)
		return
	case lexer.Begin:
		p.chooseRoute(t.Role)
	}
	switch p.mentions.route {
	case deliver:
		p.readToken(t)
	case hold:
		p.holdToken(t)
	case drop:
	}
}

// readToken acts on a token of a document that the caller is to see.
func (p *parser) readToken(t *lexer.Token) {
	switch t.Kind {
	case lexer.Repaired:
		p.noteRepair(t)
	case lexer.Begin:
		p.openDocument(t)
	case lexer.End:
		p.closeDocument(t)
	case lexer.Malformed:
		if p.doc != nil || p.skippingInvalid {
			p.failDocument(newSyntaxError(p.locate(t), t.Fault, p.builder.path(), string(t.Text)), t.Offset, p.builder.edge)
		}
	case lexer.Reopened:
		p.withdrawRun(t)
	default:
		switch {
		case p.doc == nil:
			p.checkRest(t)
		case p.checker != nil:
			p.checkToken(t)
		case p.builder.add([]lexer.Token{*t}) == 0:
			p.failDocument(p.repeatedKeyError(t), t.Offset, p.builder.edge)
		}
	}
}

func (p *parser) reportProse(text []byte, markup bool) {
	if len(p.firstProse) <= excerptSize && p.documents == 0 {
		p.firstProse = bytes.TrimLeft(append(p.firstProse, text...), " \t\r\n")
	}
	p.notifyText(Prose, text, markup)
}

func (p *parser) openDocument(t *lexer.Token) {
	doc := p.spareDoc
	if doc == nil {
		doc = new(Document)
	}
	doc.Index, doc.Origin, doc.Start, doc.batch, p.spareDoc = p.documents, t.Origin, t.Offset, p.batch, nil
	if t.Role == lexer.Listed {
		doc.batch = p.listedRun()
	}
	p.doc, p.lastDoc, p.lastSnapshot = doc, nil, Value{}
	p.builder.reset(&p.doc.first)
	doc.heldBefore = p.builder.heldEarlier
	p.unchecked = p.checker == nil
	p.documents++
	p.notify(Event{Kind: DocumentOpened, Document: p.doc})
	if p.checker != nil {
		p.checkToken(t)
	}
}

func (p *parser) closeDocument(t *lexer.Token) {
	if p.doc != nil && p.checker != nil {
		p.checkToken(t)
	}
	p.skippingInvalid = false
	if p.doc == nil {
		return
	}
	p.finishDocument(p.builder.edge, t.Offset)
	p.lastDoc.batch.countClosed(1)
	p.mentions.answer = p.lastDoc
	if p.keep {
		p.kept = append(p.kept, p.lastDoc)
	}
	if p.wantsOne {
		p.answer.Add(p.lastDoc)
	}
	p.notify(Event{Kind: DocumentClosed, Document: p.lastDoc, Value: p.lastDoc.Value})
}

// finishDocument makes the open document final, with its value as it stood at an edge.
func (p *parser) finishDocument(at edge, offset int64) {
	if at.nodes > 0 {
		p.lastSnapshot = Value{tape: p.builder.tape, edge: at}
	}
	p.doc.Value, p.doc.End, p.doc.Repairs = p.lastSnapshot, offset, p.builder.takeRepairs()
	p.countRepairs(p.doc.Repairs...)
	p.doc, p.lastDoc, p.unchecked = nil, p.doc, false
}

// failDocument records a fault, and ends the open document as it stood at an edge. An
// invalid document is still JSON, so the lexer goes on giving its tokens.
func (p *parser) failDocument(err error, offset int64, at edge) {
	p.recordFault(err)
	p.skippingInvalid = OutcomeOf(err) == Invalid
	if p.doc == nil {
		return
	}
	p.doc.Err = err
	p.finishDocument(at, offset)
	p.notify(Event{Kind: DocumentFailed, Document: p.lastDoc, Value: p.lastDoc.Value})
}

func (p *parser) repeatedKeyError(t *lexer.Token) error {
	key := string(t.Text)
	path := string(pointer.Append([]byte(p.builder.path()), key))
	return newSyntaxError(p.locate(t), lexer.RepeatedKey, path, fmt.Sprintf(`the key "%s" is repeated`, display.Head(key, excerptSize)))
}

// noteRepair records a repair. One that comes between documents, as an extra closer does,
// belongs to the document before it.
func (p *parser) noteRepair(t *lexer.Token) {
	repair := Repair{Kind: t.Repair, Offset: t.Offset}
	switch {
	case p.doc != nil:
		p.builder.addRepair(t)
		if t.Repair == lexer.InnerQuote || t.Repair == lexer.TripleQuotes || t.Repair == lexer.DoubleEncoded {
			p.doc.doubtfulQuotes = true
		}
		p.notify(Event{Kind: Repaired, Document: p.doc, Value: p.builder.snapshot(), Repair: repair})
	case p.lastDoc != nil && p.lastDoc.Err == nil:
		p.countRepairs(repair)
		p.amendKept(repair)
		p.notify(Event{Kind: Repaired, Document: p.lastDoc, Value: p.lastDoc.Value, Repair: repair})
	}
}

// lexerStopped ends the reading at a limit, or at a syntax error in a strict text.
func (p *parser) lexerStopped(err error) {
	p.settleMentions()
	if limit, ok := errors.AsType[*lexer.LimitError](err); ok {
		at := p.lexer.Locate(p.lexer.Offset())
		p.failDocument(&LimitError{Limit: limit.Limit, Max: limit.Max, Excerpt: display.Line(at.Before)}, at.Offset, p.builder.edge)
	}
	p.fatal = p.Err()
}
