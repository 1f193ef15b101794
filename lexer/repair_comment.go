package lexer

import (
	"bytes"
	"slices"
	"strings"
)

// This file drops the comments in a document. A model also writes a comment in place of data,
// as in [1, // ... 47 more. To drop that would make a part look whole, so such a comment fails
// the document.

// comment passes the mark that starts a comment, and returns the state in it. A '#'
// needs a space after it, since #ff0000 is more likely a value.
func (p *peek) comment() (state, bool) {
	start := p.cursor
	switch slash := p.take('/'); {
	case slash && p.take('/') || !slash && p.take('#') && isSpace(p.char()):
		return inLineComment, true
	case slash && p.take('*'):
		return inBlockComment, true
	}
	p.cursor = start
	return 0, false
}

func (p *peek) atComment() bool {
	_, found := p.comment()
	return found
}

// beginComment reads a '/' or a '#' between tokens.
func (l *Lexer) beginComment() bool {
	p := l.peekAt(l.pos)
	next, found := p.comment()
	size := p.at
	omits := found && p.commentIsEllipsis(next)
	switch {
	case p.outOfText:
		return false
	case !found:
		return l.unexpected(l.expected())
	case omits:
		return l.fail(l.pos, Ellipsis, ellipsisCause)
	}
	ownsLine := l.state != atColon && l.state != atValue && l.beginsItsLine()
	l.repairs.valueDue = l.repairs.valueDue || ownsLine || l.state == atFirstKey || l.state == atFirstElement
	l.repairedRun(Comment, size)
	l.pos += size
	l.state, l.resumeAt = next, l.state
	return true
}

// beginsItsLine reports whether only indentation comes before the position on its line.
func (l *Lexer) beginsItsLine() bool {
	for _, c := range slices.Backward(l.behind(l.pos)) {
		if c != ' ' && c != '\t' {
			return c == '\n'
		}
	}
	at := l.locationOf(l.pos) // The spaces reach further back than the window does.
	return at.column == at.indent
}

// skipComment skips the text of a comment.
func (l *Lexer) skipComment() bool {
	rest := l.buf[l.pos:]
	end, mark := bytes.IndexByte(rest, '\n'), 0
	if l.state == inBlockComment {
		end, mark = bytes.Index(rest, []byte("*/")), len("*/")
	}
	if end < 0 {
		l.pos += len(bytes.TrimSuffix(rest, []byte("*")))
		return false
	}
	l.pos += end + mark
	l.state, l.repairs.runEnd = l.resumeAt, l.offset()
	if l.repairs.valueDue {
		l.state = afterComment
	}
	return true
}

// commentIsEllipsis reports whether the text of a comment begins with an ellipsis. It passes over
// spaces, brackets and the marks that decorate a comment, as in /** and ///.
func (p *peek) commentIsEllipsis(kind state) bool {
	leadIn := "([/"
	if kind == inBlockComment {
		leadIn = "([*\n"
	}
	for r := p.char(); strings.ContainsRune(leadIn, r) || r != '\n' && isSpace(r); r = p.char() {
		p.skip()
	}
	return p.ellipsis()
}

// ellipsis passes three points, or the character for them.
func (p *peek) ellipsis() bool {
	if p.char() == '.' {
		return p.takeAll("...")
	}
	return p.take('…')
}

// afterComment reads on from a comment that may stand for data: it has its own line, or
// is the first thing in its container. The container must not close before another value.
func (l *Lexer) afterComment() bool {
	l.state = l.resumeAt
	p := l.peekAt(l.pos)
	r := p.char()
	switch {
	case l.closes(r):
		return l.fail(l.pos, Ellipsis, "no value follows a comment, so the comment may stand for data that was left out")
	case isSpace(r) || r == ',' || r == '/' || r == '#' || p.escapedSpace() || p.outOfText:
		stepped := !p.outOfText && l.readSlip()
		if l.betweenTokens() || l.state == afterNumber {
			l.state, l.resumeAt = afterComment, l.state
		}
		return stepped
	}
	l.repairs.valueDue = false
	return true
}

// quoteBeforeComment decides a quote that is followed, at p, by what may start a comment. That
// may be text instead, as in "a "/*.go" glob", and then another quote is near.
func (l *Lexer) quoteBeforeComment(quote rune, before []byte, p *peek) quoteReading {
	touches := p.at == 0
	kind, found := p.comment()
	opening := isSpace(lastChar(before)) || lastChar(before) == '('
	switch {
	case !found || touches && l.str.unpaired:
		return inner
	case l.str.hasRepair(InnerQuote) && (l.str.hasRepair(ControlCharacter) || bytes.HasSuffix(before, []byte(`""`))):
		// The string may be code, with comments of its own.
		return beforeQuotedComment
	case !touches && (kind == inBlockComment || !opening):
		return closing
	}

	spaced := isSpace(p.char())
	rest := *p // It is a copy, because a peek that is out of reach would end the string.
	rest.left = peekBytes
	ends := rest.commentEndsBefore(quote, kind)
	p.outOfText = p.outOfText || rest.outOfText
	switch {
	case ends || rest.outOfReach && spaced:
		return closing
	case spaced && kind == inLineComment:
		return beforeQuotedComment
	}
	return inner
}

// commentEndsBefore reports whether the comment at p, or its line, ends before the next quote.
// A quote that touches the end of the comment counts as part of it.
func (p *peek) commentEndsBefore(quote rune, kind state) bool {
	for {
		if kind == inBlockComment && p.takeAll("*/") {
			return p.char() != quote
		}
		r := p.char()
		if r == quote || r == '\n' || r == noChar {
			return r == '\n'
		}
		p.skip()
	}
}
