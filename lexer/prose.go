package lexer

import (
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/tags"
)

// This file reads the text outside documents. Each step hands the next character to the first
// rule that claims it, and the other prose_ files hold those rules. Plain words go in runs,
// which end at every character that some rule could claim. So the tokens are the same wherever
// a piece ends.

// A proseState is what the lexer remembers of the text around documents.
type proseState struct {
	lineStart     bool     // only spaces have come since the line, the fence or the answer began
	lineAt        int64    // the offset of the line, or of the end of the last markup on it
	atTextStart   bool     // no word or document has come since the text began, or the reasoning ended
	codeSpan      bool     // one or two backticks are open on this line
	spanLength    int      // how many they are
	byteOrderMark bool     // the text began with a byte order mark, and no document has reported it
	comment       state    // inLineComment or inBlockComment, in a JSON fence; otherwise 0
	reasoning     tags.Tag // the opener of the open reasoning, if any
	searched      int64    // the offset up to which no closer of reasoning has come; see closerFollows
	quotedCall    quotedCall
	call          call
	code          code
	fence         fence
	trail         trail
}

// endsPlainProse holds the bytes that end a run of plain prose.
var endsPlainProse = setOf("\n`~<{}[]()/#*\\\"'" + tags.StrippedMarks)

// readProse takes steps until a document or a recovery begins. It reports false if the text
// runs out first.
func (l *Lexer) readProse() bool {
	for l.state == inProse {
		if l.pos == len(l.buf) || !l.proseStep() {
			return false
		}
	}
	return true
}

// proseStep reads one character that matters, or one run of plain text.
func (l *Lexer) proseStep() bool {
	ps := &l.prose
	if ps.quotedCall.family != nil && !ps.quoting() {
		l.reportQuotedCall()
	}
	if ps.call.quoted && !ps.quoting() {
		ps.call.end()
	}
	if ps.code.inSpan && !ps.codeSpan {
		l.abandonCode()
	}
	r, size := l.char()
	switch {
	case r == noChar:
		return l.ended && l.halfCharacter(l.buf[l.pos:])
	case r == '\ufeff' && l.offset() == 0:
		ps.byteOrderMark, ps.lineAt = true, int64(size)
		l.pos += size
		return true
	case isSpace(r):
		if r == '\n' {
			l.endLine()
		}
		return l.pass(size, false)
	case ps.fence.foreign:
		return l.foreignCode(r)
	case ps.trail.quote != 0:
		return l.trailString(r, size)
	case tags.CanStart(r) || endsPlainProse[l.buf[l.pos]] && tags.MayBeStripped(l.buf, l.pos):
		return l.readTag(r, size)
	}
	return l.readUntagged(r, size)
}

// readUntagged is the rest of proseStep, for a character that begins no tag.
func (l *Lexer) readUntagged(r rune, size int) bool {
	ps := &l.prose
	switch {
	case ps.inReasoning():
		return l.readWords()
	case ps.call.open:
		return l.callText(r)
	case ps.code.depth > 0:
		return l.codeText(r, size)
	case r == '`' || r == '~':
		return l.fenceMark(r)
	case ps.comment != 0 || ps.fence.json && (r == '/' || r == '#'):
		return l.proseComment()
	case isOpener(r):
		if ps.trail.comment {
			ps.trail = trail{}
		}
		return l.readOpener(r, size)
	case ps.trail.comment:
		return l.readWords()
	case r == '(' && !l.opts.Arguments:
		return l.readParenthesis()
	case ps.trail.open && r == '/':
		return l.trailComment()
	case ps.trail.open && (r == ',' || r == ';'):
		return l.trailComma(size)
	case ps.trail.open && isCloser(r):
		return l.trailCloser(r, size)
	case ps.lineStart && r == '"' && l.opts.Arguments:
		return l.quotedArguments()
	case ps.lineStart && l.roots&Scalars != 0:
		return l.bareScalar(r)
	case ps.trail.open:
		return l.trailText(r, size)
	case ps.lineStart && closingQuote(r) != 0:
		return l.quotedLine()
	case closingQuote(r) != 0 && l.afterListMarker():
		return l.listedMember()
	}
	return l.readWords()
}

// endLine acts on the line break at the position.
func (l *Lexer) endLine() {
	ps := &l.prose
	if ps.lineStart { // The line is blank.
		l.abandonCode()
	}
	ps.lineStart, ps.lineAt, ps.codeSpan, ps.trail.comment, ps.call.inString = true, l.offset()+1, false, false, false
	if ps.comment == inLineComment {
		ps.comment = 0
	}
	if ps.trail.quote != 0 {
		ps.trail = trail{}
	}
	ps.fence.endLine()
}

// pass reports n bytes as prose or reasoning. They join the last token if that is of the same
// sort.
func (l *Lexer) pass(n int, markup bool) bool {
	ps, kind := &l.prose, Prose
	if ps.inReasoning() {
		kind = Reasoning
	}
	markup = kind == Prose && (markup || ps.call.open || ps.fence.code)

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
	ps := &l.prose
	ps.lineStart, ps.atTextStart = false, false
	if ps.comment == 0 && !ps.trail.comment {
		ps.trail = trail{}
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
	ps := &l.prose
	if ps.code.quote == 0 || ps.lineStart {
		l.abandonCode()
	}
	ps.lineStart, ps.lineAt, ps.trail = false, l.offset()+int64(n), trail{}
}

// lineSoFar returns the text between the start of the line, or the last markup on it, and
// the position. Of a long line it returns only the end.
func (l *Lexer) lineSoFar() []byte {
	return l.buf[l.pos-int(min(l.offset()-l.prose.lineAt, lookBehind)) : l.pos]
}

// endProse reports what only the end of a finished text can settle.
func (l *Lexer) endProse() {
	ps := &l.prose
	switch {
	case l.state < between && ps.trail.mention: // The mention is unfinished.
		l.pos = len(l.buf)
		l.repeatMentionAsProse()
	case ps.call.inReasoning.family != nil:
		l.reportCall(Call, ps.call.inReasoning)
	}
	if ps.quotedCall.family != nil {
		l.reportQuotedCall()
	}
	l.abandonCode()
}

// readWords passes the character at the position, which no rule has claimed, and the plain
// text after it.
func (l *Lexer) readWords() bool {
	b := l.buf
	_, size := utf8.DecodeRune(b[l.pos:])
	end := l.pos + size
	for end < len(b) && !endsPlainProse[b[end]] && !l.afterStrippedFinal(end) {
		size = 1
		if b[end] >= utf8.RuneSelf {
			var r rune
			r, size = firstChar(b[end:])
			if r == noChar || tags.CanStart(r) || closingQuote(r) != 0 || isOpener(r) || isCloser(r) || r == '（' || r == '）' {
				break
			}
		}
		end += size
	}
	l.passWords(end - l.pos)
	if l.afterStrippedFinal(end) && !l.prose.fence.foreign {
		l.endReasoning(0)
	}
	return true
}

// proseComment reads a comment beside the documents of a JSON fence. A bracket in the comment
// would otherwise start a document.
func (l *Lexer) proseComment() bool {
	p, next := l.peekAt(l.pos), l.prose.comment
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
	l.prose.comment = next
	if p.at == 0 {
		return l.readWords()
	}
	return l.pass(p.at, true)
}
