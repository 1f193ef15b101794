package partial

import (
	"errors"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/lexer"
)

// Close says that the writer has finished, and returns [Parser.Err]. It is a
// [*TruncatedError] if a document is still open.
func (p *Parser) Close() error {
	if p.stopped == nil {
		p.take(p.lexer.Close())
	}
	if p.unfinished() {
		_ = p.cut("the end of the text") // Err has it.
	}
	p.release()
	return p.Err()
}

// Cut is in place of [Parser.Close] when the text stops before the writer had
// finished, for a reason such as "the token limit". It returns where the cut fell,
// which may be between documents. [Parser.Err] goes on to judge the text alone.
func (p *Parser) Cut(reason string) *TruncatedError {
	if p.lexer == nil {
		return &TruncatedError{Reason: reason}
	}
	if p.stopped == nil {
		p.take(p.lexer.Cut())
	}
	defer p.release()
	return p.cut(reason)
}

func (p *Parser) unfinished() bool { return p.stopped == nil && (p.doc != nil || p.doomed) }

// cut describes the end of the text, and fails the document that it falls in.
func (p *Parser) cut(reason string) *TruncatedError {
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

func (p *Parser) release() {
	if p.lexer != nil {
		lexers.Put(p.lexer)
	}
	if p.lexer = nil; p.stopped == nil {
		p.stopped = errClosed
	}
}
