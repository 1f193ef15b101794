package partial

import (
	"errors"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/lexer"
)

func (p *parser) Close() error { return p.close(false) }

func (p *parser) CloseAsWords() error { return p.close(true) }

func (p *parser) close(wordsAreAnAnswer bool) error {
	p.writePrefix()
	if p.stopped == nil {
		tokens := p.lexer.Close()
		p.take(tokens)
		// The lexer ends with the text of an unfinished mention, unless that is too long to be words.
		if wordsAreAnAnswer && len(tokens) > 0 && tokens[len(tokens)-1].Kind == lexer.Prose {
			p.mentions.dropUnfinished()
		}
		p.settleMentions()
	}
	if p.unfinished() {
		_ = p.cut("the end of the text") // Err has it.
	}
	p.release()
	return p.Err()
}

func (p *parser) Cut(reason string) *TruncatedError {
	if p.lexer == nil {
		return &TruncatedError{Reason: reason}
	}
	p.writePrefix()
	if p.stopped == nil {
		p.take(p.lexer.Cut())
		p.settleMentions()
	}
	defer p.release()
	return p.cut(reason)
}

func (p *parser) unfinished() bool { return p.stopped == nil && (p.doc != nil || p.doomed) }

// cut describes the end of the text, and fails the document that it falls in.
func (p *parser) cut(reason string) *TruncatedError {
	at := p.lexer.Locate(p.lexer.Offset())
	if fault, ok := errors.AsType[*lexer.SyntaxError](p.lexer.Err()); ok {
		at = fault.Position // Nothing was read after it.
	}
	cut := &TruncatedError{Reason: reason, Offset: at.Offset, Excerpt: display.Line(at.Before)}
	if p.unfinished() {
		cut.Path, cut.Snapshot = p.builder.path(), p.Snapshot()
		p.fail(cut, cut.Offset, p.builder.edge)
	}
	return cut
}

func (p *parser) release() {
	if p.lexer != nil {
		p.lexers.Put(p.lexer)
	}
	p.lexer = nil
	if p.stopped == nil {
		p.stopped = errClosed
	}
}
