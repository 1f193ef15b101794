package partial

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/pointer"
	"github.com/jsondrip/jsondrip/lexer"
)

// take acts on the lexer's tokens. Those of values go to the builder in runs.
func (p *parser) take(tokens []lexer.Token) {
	for len(tokens) > 0 {
		if p.direct {
			tokens = tokens[p.builder.add(tokens):]
		} else if p.doc != nil && p.checker != nil {
			tokens = p.addChecked(tokens)
		}
		if len(tokens) == 0 {
			break
		}
		p.takeOne(&tokens[0])
		if p.stopped != nil {
			return
		}
		tokens = tokens[1:]
	}
	if err := p.lexer.Err(); err != nil {
		p.lexerStopped(err)
	}
}

// takeOne acts on a token of the text around documents, or routes one of a document.
func (p *parser) takeOne(t *lexer.Token) {
	if p.overhear != nil {
		p.overhear(t)
	}
	switch t.Kind {
	case lexer.Prose:
		p.prose(t.Text[:min(int64(len(t.Text)), max(p.blankFrom-t.Offset, 0))], t.Markup)
		return
	case lexer.Reasoning:
		p.notifyText(Reasoning, t.Text, false)
		return
	case lexer.Drafts:
		p.mentions = mentions{}
		p.withdrawAll()
		p.notify(Event{Kind: WasReasoning})
		return
	case lexer.Unread:
		p.unread(t)
		return
	case lexer.Begin:
		p.chooseRoute(t.Role)
	}
	switch p.mentions.route {
	case deliver:
		p.read(t)
	case hold:
		p.hold(t)
	case drop:
	}
}

// read acts on a token of a document.
func (p *parser) read(t *lexer.Token) {
	switch t.Kind {
	case lexer.Repaired:
		p.repaired(t)
	case lexer.Begin:
		p.begin(t)
	case lexer.End:
		p.closeDocument(t)
	case lexer.Malformed:
		if p.doc != nil || p.doomed {
			p.fail(newSyntaxError(p.locate(t), t.Fault, p.builder.path(), string(t.Text)), t.Offset, p.builder.edge)
		}
	case lexer.Reopened:
		p.reopened(t)
	default:
		switch {
		case p.doc == nil:
			p.checkRest(t) // The rest of a document that has failed.
		case p.checker != nil:
			p.check(t)
		case p.builder.add([]lexer.Token{*t}) == 0:
			p.fail(p.repeatedKey(t), t.Offset, p.builder.edge)
		}
	}
}

func (p *parser) prose(text []byte, markup bool) {
	if len(p.excerpt) <= excerptSize && p.began == 0 {
		p.excerpt = bytes.TrimLeft(append(p.excerpt, text...), " \t\r\n")
	}
	p.notifyText(Prose, text, markup)
}

func (p *parser) begin(t *lexer.Token) {
	doc := p.spare
	if doc == nil {
		doc = new(Document)
	}
	doc.Index, doc.Origin, doc.Start, doc.batch, p.spare = p.began, t.Origin, t.Offset, p.batch, nil
	if t.Role == lexer.Listed {
		doc.batch = p.run()
	}
	p.doc, p.last, p.shown = doc, nil, Value{}
	p.builder.reset(&p.doc.first)
	doc.heldBefore = p.builder.heldEarlier
	p.direct = p.checker == nil
	p.began++
	p.notify(Event{Kind: DocumentOpened, Document: p.doc})
	if p.checker != nil {
		p.check(t)
	}
}

func (p *parser) closeDocument(t *lexer.Token) {
	if p.doc != nil && p.checker != nil {
		p.check(t)
	}
	p.doomed = false
	if p.doc == nil {
		return
	}
	p.leave(p.builder.edge, t.Offset)
	p.last.batch.countClosed(1)
	p.mentions.answer = p.last
	if p.keep {
		p.kept = append(p.kept, p.last)
	}
	if p.wantsOne {
		p.answer.Add(p.last)
	}
	p.notify(Event{Kind: DocumentClosed, Document: p.last, Value: p.last.Value})
}

// leave makes the open document final.
func (p *parser) leave(at edge, offset int64) {
	if at.nodes > 0 {
		p.shown = Value{tape: p.builder.tape, edge: at}
	}
	p.doc.Value, p.doc.End, p.doc.Repairs = p.shown, offset, p.builder.takeRepairs()
	p.count(p.doc.Repairs...)
	p.doc, p.last, p.direct = nil, p.doc, false
}

// fail gives up the open document, which last stood at the edge.
func (p *parser) fail(err error, offset int64, at edge) {
	p.record(err)
	p.doomed = OutcomeOf(err) == Invalid
	if p.doc == nil {
		return
	}
	p.doc.Err = err
	p.leave(at, offset)
	p.notify(Event{Kind: DocumentFailed, Document: p.last, Value: p.last.Value})
}

func (p *parser) repeatedKey(t *lexer.Token) error {
	key := string(t.Text)
	path := string(pointer.Append([]byte(p.builder.path()), key))
	return newSyntaxError(p.locate(t), lexer.RepeatedKey, path, fmt.Sprintf(`the key "%s" is repeated`, display.Head(key, excerptSize)))
}

func (p *parser) repaired(t *lexer.Token) {
	repair := Repair{Kind: t.Repair, Offset: t.Offset}
	switch {
	case p.doc != nil:
		p.builder.repaired(t)
		p.notify(Event{Kind: Repaired, Document: p.doc, Value: p.builder.snapshot(), Repair: repair})
	case p.last != nil && p.last.Err == nil:
		p.count(repair)
		p.amendKept(repair)
		p.notify(Event{Kind: Repaired, Document: p.last, Value: p.last.Value, Repair: repair})
	}
}

func (p *parser) lexerStopped(err error) {
	p.settleMentions()
	if limit, ok := errors.AsType[*lexer.LimitError](err); ok {
		at := p.lexer.Locate(p.lexer.Offset())
		p.fail(&LimitError{Limit: limit.Limit, Max: limit.Max, Excerpt: display.Line(at.Before)}, at.Offset, p.builder.edge)
	}
	p.stopped = p.Err()
}
