package lexer

import (
	"bytes"
	"unicode/utf8"
)

// page is what the lexer remembers of the text around documents.
type page struct {
	lineStart     bool // only spaces since the line, the fence or the answer began
	afterDocument bool // only spaces, commas and closers since a document closed
	afterWreck    bool // the same, since a malformed one ended
	reasoning     bool
	byteOrderMark bool  // the text began with one, and no document has reported it
	comment       state // inLineComment or inBlockComment, in a JSON fence; otherwise 0
	fence         fence
}

// noticed holds the bytes that end a run of plain prose.
var noticed = setOf("\n`~<{[/#*")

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
	r, size := l.char()
	switch {
	case r == nothing:
		return l.ended && l.halfCharacter(l.buf[l.pos:])
	case r == '\ufeff' && l.offset() == 0:
		g.byteOrderMark = true
		l.pos += size
		return true
	case isSpace(r):
		if r == '\n' {
			g.endLine()
		}
		return l.pass(size)
	case r == '<' && !g.fence.foreign:
		return l.tag()
	case g.reasoning:
	case r == '`' || r == '~':
		return l.fenceMark(r)
	case g.fence.foreign:
	case g.comment != 0 || g.fence.json && (r == '/' || r == '#'):
		return l.proseComment()
	case isOpener(r):
		return l.opener(r)
	case (g.afterDocument || g.afterWreck) && (r == ',' || isCloser(r)):
		return l.afterRoot(r, size)
	case g.afterWreck && r == '"' && isCloser(rune(l.buf[l.pos-1])):
		return l.enterWreck() // The brackets that balanced were in a string.
	case g.afterDocument && l.touchesQuotedCloser():
		return l.restOfString()
	case g.lineStart && r == '"' && l.opts.Arguments:
		return l.quotedArguments()
	case g.lineStart && l.roots&Scalars != 0:
		return l.bareScalar(r)
	}
	return l.words()
}

func (g *page) endLine() {
	g.lineStart = true
	if g.comment == inLineComment {
		g.comment = 0
	}
	g.fence.endLine()
}

// pass hands n bytes on as prose.
func (l *Lexer) pass(n int) bool {
	kind := Prose
	if l.page.reasoning {
		kind = Reasoning
	}
	if last := len(l.tokens) - 1; last >= 0 && l.tokens[last].Kind == kind &&
		l.tokens[last].Offset+int64(len(l.tokens[last].Text)) == l.offset() {
		l.tokens[last].Text = l.buf[l.tokens[last].Offset-l.base : l.pos+n]
	} else if n > 0 {
		l.emit(kind, l.pos, l.buf[l.pos:l.pos+n])
	}
	l.pos += n
	return true
}

// passText is pass for n bytes that are more than spacing.
func (l *Lexer) passText(n int) bool {
	l.page.lineStart, l.page.afterDocument, l.page.afterWreck = false, false, false
	return l.pass(n)
}

// words passes a character that proved plain, and the plain ones after it.
func (l *Lexer) words() bool {
	rest := l.buf[l.pos:]
	_, n := utf8.DecodeRune(rest)
	for n < len(rest) && !noticed[rest[n]] && utf8.FullRune(rest[n:]) {
		r, size := utf8.DecodeRune(rest[n:])
		if isOpener(narrow(r)) {
			break
		}
		n += size
	}
	return l.passText(n)
}

// tag reads a '<', which matters if it begins or ends reasoning.
func (l *Lexer) tag() bool {
	g, p := &l.page, l.peekAt(l.pos)
	ends := p.reasoningEnds()
	begins := !ends && !g.reasoning && p.take('<') && p.reasoningName()
	switch {
	case l.mustWait(&p):
		return false
	case begins:
		l.passText(p.at)
		g.reasoning = true
	case ends:
		if !g.reasoning {
			l.emit(Drafts, l.pos, nil)
			g.fence = fence{}
		}
		g.reasoning = false
		l.passText(p.at)
		g.lineStart = true
	default:
		return l.words()
	}
	return true
}

// reasoningEnds passes </think> or </thinking>, and otherwise nothing.
func (p *peek) reasoningEnds() bool {
	start := p.spot
	if p.takeAll("</") && p.reasoningName() {
		return true
	}
	p.spot = start
	return false
}

func (p *peek) reasoningName() bool {
	name := p.takeWhile(func(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' })
	return (bytes.EqualFold(name, []byte("think")) || bytes.EqualFold(name, []byte("thinking"))) && p.take('>')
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
	if l.page.comment = next; p.at == 0 {
		return l.words()
	}
	return l.pass(p.at)
}
