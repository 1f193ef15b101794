package lexer

import (
	"bytes"
	"unicode/utf8"
)

// A recovery skips JSON that is no document, so that its children are not taken for
// documents. That is the rest of a malformed one, members that have no readable root,
// or a value of a kind that the caller does not expect.
//
// The quotes in such text cannot be trusted to pair up, so a string counts only where
// punctuation agrees, and it ends with its line.
type recovery struct {
	depth      int  // of the open brackets
	arrayDepth int  // of the outermost open array, or 0
	quote      byte // of the string being skipped, or 0
	last       rune // the last character other than a space
	emptyLine  bool // only spaces since a line ended

	rootless   bool // the outermost bracket was never written
	listed     bool // it is an item of a Markdown list, and ends with that item
	inSentence bool // it began in a sentence, and is still on that line
	prose      bool // the text is reported, as markup
	unread     bool // it may have been meant as the answer

	firstKey string // of an object that is unread
}

func (rec *recovery) open(closer byte) {
	rec.depth++
	if closer == ']' && rec.arrayDepth == 0 {
		rec.arrayDepth = rec.depth
	}
}

func (rec *recovery) close() {
	if rec.arrayDepth == rec.depth {
		rec.arrayDepth = 0
	}
	rec.depth--
}

// skipDocument gives up the open document, and skips the rest of it.
func (l *Lexer) skipDocument() {
	inSentence := l.leaveDocument(inRecovery)
	l.page.trail.whole = false
	l.recovery = recovery{last: ',', inSentence: inSentence, prose: l.page.trail.mention}
	for l.closer != 0 {
		if l.closer == ']' {
			l.recovery.arrayDepth = len(l.outer)
		}
		l.recovery.depth++
		l.pop()
	}
}

// skipRest skips the rest of an object that seemed to have ended.
func (l *Lexer) skipRest() bool {
	l.state, l.recovery = inRecovery, recovery{depth: 1, rootless: true}
	return true
}

// skipMembers skips members that have no opener, from the quote of a key. The peek
// has seen whether a value follows that key.
func (l *Lexer) skipMembers(valued bool, p *peek) bool {
	if l.mustWait(p) {
		return false
	}
	unread := valued && l.page.lineStart
	l.state, l.recovery = inRecovery, recovery{depth: 1, rootless: true, last: ',', prose: true, unread: unread}
	return true
}

// skipValue skips from the opener at the position to its closer.
func (l *Lexer) skipValue(opener rune, size int) bool {
	mention := l.role() == Mention
	l.page.trail = trail{mention: mention}
	l.state, l.recovery = inRecovery, recovery{last: opener, inSentence: mention, prose: true}
	l.recovery.open(closerOf(byte(opener)))
	return l.pass(size, true)
}

// skipBroken skips an object that starts no document, such as {ok: no}. It is given the
// text from the opener up to the end of the first key.
func (l *Lexer) skipBroken(size int, key []byte) bool {
	l.skipValue('{', size)
	rec := &l.recovery
	rec.unread = !rec.inSentence
	rec.firstKey = string(bytes.TrimFunc(key, func(r rune) bool { return isSpace(r) || !inWord(r) }))
	return true
}

// skip reads on until the recovery ends.
func (l *Lexer) skip() bool {
	rec := &l.recovery
	for {
		p := l.peekAt(l.pos)
		r := p.char()
		size, quote := p.size, rec.quote
		if r == nothing || rec.depth == 0 && (quote == 0 || r == '\n') {
			alone := rec.unread && p.lineEnds()
			return !l.mustWait(&p) && l.endRecovery(alone)
		}

		var over bool
		switch {
		case r == '\n':
			quote = 0
			over = rec.endsWithLine(&p)
		case quote != 0 && r == '\\':
			p.skip()
			if p.char() != '\n' {
				size += p.size
			}
		case quote != 0:
			if p.take(rune(quote)) && (p.lineEnds() || p.char() == ',' || p.char() == ':' || isCloser(p.char())) {
				quote = 0
			}
		case r == '"' || r == '\'':
			if isOpener(rec.last) || rec.last == ',' || rec.last == ':' {
				quote = byte(r)
			}
		default:
			over = l.interrupts(r, &p)
		}
		if l.mustWait(&p) {
			return false
		}
		if over {
			return l.endRecovery(rec.unread)
		}
		l.skipCharacter(r, size)
		rec.quote = quote
	}
}

// endsWithLine reports whether the recovery ends at a line break. A sentence's line
// ends it unless the JSON plainly goes on. A blank line ends members with no opener.
func (rec *recovery) endsWithLine(p *peek) bool {
	if rec.listed {
		return rec.depth == 1 && rec.last != ':'
	}
	if !rec.inSentence {
		return rec.rootless && rec.depth == 1 && rec.emptyLine
	}
	return !isOpener(rec.last) && rec.last != ',' && rec.last != ':' && !p.indentedKey()
}

// indentedKey passes a line break and a key that is indented on the next line.
func (p *peek) indentedKey() bool {
	p.take('\n')
	indent := p.takeWhile(func(r rune) bool { return r == ' ' || r == '\t' })
	return len(indent) > 0 && p.key()
}

// interrupts reports whether the character at p, outside strings, ends the recovery
// before the brackets balance.
func (l *Lexer) interrupts(r rune, p *peek) bool {
	rec := &l.recovery
	switch {
	case r == '`' || r == '~':
		return r == '`' && l.page.codeSpan && rec.inSentence || p.takeAll("```") || p.takeAll("~~~")
	case isOpener(r) && rec.arrayDepth == 0 && rec.last != ':' && l.buf[l.pos-1] == '\n':
		return true
	}
	return p.atReasoningEnd() || r == 'l' && l.afterStrippedFinal(l.pos+1)
}

func (l *Lexer) skipCharacter(r rune, size int) {
	rec := &l.recovery
	switch {
	case r == '\n':
		rec.inSentence, rec.emptyLine, l.page.codeSpan = false, true, false
	case rec.quote != 0:
	case isOpener(r):
		rec.open(closerOf(byte(r)))
	case isCloser(r):
		rec.close()
		if rec.depth == 0 && rec.rootless && r == '}' {
			l.reopen(closedEarly)
		}
	}
	if !isSpace(r) {
		rec.last, rec.emptyLine = r, false
	}
	if rec.prose {
		l.pass(size, true)
	} else {
		l.pos += size
	}
}

func (l *Lexer) endRecovery(unread bool) bool {
	if unread {
		_, size := utf8.DecodeLastRune(l.buf[:l.pos]) // Point at its own text, not at what follows.
		l.emit(Unread, l.pos-size, []byte(l.recovery.firstKey))
	}
	g := &l.page
	l.state = inProse
	g.lineStart, g.opening = l.pos > 0 && l.buf[l.pos-1] == '\n', false
	g.trail = trail{open: true, empty: true, mention: g.trail.mention}
	return true
}
