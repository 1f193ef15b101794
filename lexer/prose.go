package lexer

import (
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/tags"
)

// page is what the lexer remembers of the text around documents.
type page struct {
	lineStart     bool     // only spaces since the line, the fence or the answer began
	lineAt        int64    // offset of the line, or of the end of the last markup on it
	opening       bool     // no word or document since the text began, or the reasoning ended
	codeSpan      bool     // a single backtick is open on this line
	byteOrderMark bool     // the text began with one, and no document has reported it
	comment       state    // inLineComment or inBlockComment, in a JSON fence; otherwise 0
	reasoning     tags.Tag // the opener of the open reasoning, if any
	searched      int64    // the offset up to which no closer of reasoning has come; see closerFollows
	call          call
	code          code
	fence         fence
	trail         trail
}

// noticed holds the bytes that end a run of plain prose.
var noticed = setOf("\n`~<{[]()/#*\\\"'")

// toDocument reads prose, and reports whether it came to something else.
func (l *Lexer) toDocument() bool {
	for l.state == inProse {
		if l.pos == len(l.buf) || !l.prose() {
			return false
		}
	}
	return true
}

// prose reads one mark, or one run of text, outside documents.
func (l *Lexer) prose() bool {
	g := &l.page
	if g.call.quoted && !g.quoting() {
		g.call.end()
	}
	if g.code.inSpan && !g.codeSpan {
		l.abandonCode()
	}
	r, size := l.char()
	switch {
	case r == nothing:
		return l.ended && l.halfCharacter(l.buf[l.pos:])
	case r == '\ufeff' && l.offset() == 0:
		g.byteOrderMark, g.lineAt = true, int64(size)
		l.pos += size
		return true
	case isSpace(r):
		if r == '\n' {
			l.endLine()
		}
		return l.pass(size, false)
	case g.fence.foreign:
		return l.foreignCode(r)
	case g.trail.quote != 0:
		return l.trailString(r, size)
	case tags.CanStart(r) || tags.MayBeStripped(l.buf[l.pos]):
		return l.tag(r, size)
	}
	return l.untagged(r, size)
}

// untagged goes on from prose, for a character that begins no tag.
func (l *Lexer) untagged(r rune, size int) bool {
	g := &l.page
	switch {
	case g.inReasoning():
		return l.words()
	case g.call.open:
		return l.callText(r)
	case g.code.depth > 0:
		return l.codeText(r, size)
	case r == '`' || r == '~':
		return l.fenceMark(r)
	case g.comment != 0 || g.fence.json && (r == '/' || r == '#'):
		return l.proseComment()
	case isOpener(r):
		if g.trail.comment {
			g.trail = trail{}
		}
		return l.opener(r, size)
	case g.trail.comment:
		return l.words()
	case r == '(' && !l.opts.Arguments:
		return l.parenthesis()
	case g.trail.open && r == '/':
		return l.trailComment()
	case g.trail.open && (r == ',' || r == ';'):
		return l.trailComma(size)
	case g.trail.open && isCloser(r):
		return l.trailCloser(r, size)
	case g.lineStart && r == '"' && l.opts.Arguments:
		return l.quotedArguments()
	case g.lineStart && l.roots&Scalars != 0:
		return l.bareScalar(r)
	case g.trail.open:
		return l.trailText(r, size)
	case g.lineStart && closingQuote(r) != 0:
		return l.quotedLine()
	case closingQuote(r) != 0 && l.afterListMarker():
		return l.listedMember()
	}
	return l.words()
}

// endLine acts on the line break at the position.
func (l *Lexer) endLine() {
	g := &l.page
	if g.lineStart { // The line is blank.
		l.abandonCode()
	}
	g.lineStart, g.lineAt, g.codeSpan, g.trail.comment, g.call.inString = true, l.offset()+1, false, false, false
	if g.comment == inLineComment {
		g.comment = 0
	}
	if g.trail.quote != 0 {
		g.trail = trail{}
	}
	g.fence.endLine()
}

// pass hands n bytes on as prose or reasoning.
func (l *Lexer) pass(n int, markup bool) bool {
	g, kind := &l.page, Prose
	if g.inReasoning() {
		kind = Reasoning
	}
	markup = kind == Prose && (markup || g.call.open || g.fence.code)

	if last := l.lastToken(); last != nil && last.Kind == kind && last.Markup == markup && !last.ReasoningTag &&
		last.Offset+int64(len(last.Text)) == l.offset() {
		last.Text = l.buf[last.Offset-l.base : l.pos+n]
	} else if n > 0 {
		l.emit(kind, l.pos, l.buf[l.pos:l.pos+n]).Markup = markup
	}
	l.pos += n
	return true
}

func (l *Lexer) lastToken() *Token {
	if len(l.tokens) == 0 {
		return nil
	}
	return &l.tokens[len(l.tokens)-1]
}

// passWords passes n bytes that are more than spacing, and are meant for the reader.
func (l *Lexer) passWords(n int) bool {
	g := &l.page
	g.lineStart, g.opening = false, false
	if g.comment == 0 && !g.trail.comment {
		g.trail = trail{}
	}
	return l.pass(n, false)
}

// passMarkup passes a tag or a fence mark of n bytes.
func (l *Lexer) passMarkup(n int) bool {
	l.markupEnds(n)
	return l.pass(n, true)
}

// markupEnds notes that markup of n bytes is at the position. What follows it starts afresh.
func (l *Lexer) markupEnds(n int) {
	g := &l.page
	if g.code.quote == 0 || g.lineStart {
		l.abandonCode()
	}
	g.lineStart, g.lineAt, g.trail = false, l.offset()+int64(n), trail{}
}

// lineSoFar returns the text between the start of the line, or the last markup on it, and
// the position. Of a long line it returns only the end.
func (l *Lexer) lineSoFar() []byte {
	return l.buf[l.pos-int(min(l.offset()-l.page.lineAt, history)) : l.pos]
}

// endProse reports what only the end of a finished text can settle.
func (l *Lexer) endProse() {
	g := &l.page
	switch {
	case l.state < between && g.trail.mention: // The mention is unfinished.
		l.pos = len(l.buf)
		l.retellMention()
	case g.call.inReasoning.family != nil:
		l.reportCall(Call, g.call.inReasoning)
	}
	l.abandonCode()
}

// words passes a character that proved plain, and the plain ones after it.
func (l *Lexer) words() bool {
	_, size := utf8.DecodeRune(l.buf[l.pos:])
	end := l.pos + size
	for !l.afterStrippedFinal(end) && end < len(l.buf) && !noticed[l.buf[end]] && !tags.MayBeStripped(l.buf[end]) {
		r, size := firstChar(l.buf[end:])
		if r == nothing || r >= utf8.RuneSelf && (tags.CanStart(r) || closingQuote(r) != 0) || isOpener(r) || isCloser(r) {
			break
		}
		end += size
	}
	l.passWords(end - l.pos)
	if l.afterStrippedFinal(end) && !l.page.fence.foreign {
		l.endReasoning(0)
	}
	return true
}

// proseComment reads a comment beside the documents of a JSON fence, where its
// brackets would otherwise start one.
func (l *Lexer) proseComment() bool {
	p, next := l.peekAt(l.pos), l.page.comment
	if next == 0 {
		if comment, found := p.comment(); found {
			next = comment
		}
	} else if next == inBlockComment && p.takeAll("*/") {
		next = 0
	}
	if l.mustWait(&p) {
		return false
	}
	l.page.comment = next
	if p.at == 0 {
		return l.words()
	}
	return l.pass(p.at, true)
}
