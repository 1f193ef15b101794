package lexer

import (
	"bytes"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/tags"
)

// This file skips JSON that is no document, so that its children are not taken for documents.
// Such JSON is the rest of a malformed document, members that have no readable root, or a
// value of a kind that the caller does not expect. The skipping ends where the brackets
// balance, or where the text plainly starts afresh.

// A recovery is the state of the skipping. The quotes in such text cannot be trusted to pair
// up, so a string counts only where punctuation agrees, and it ends with its line.
type recovery struct {
	depth      int  // how many brackets are open
	arrayDepth int  // the depth of the outermost open array, or 0
	quote      byte // the quote of the string being skipped, or 0
	last       rune // the last character other than a space
	emptyLine  bool // only spaces have come since a line ended

	rootless   bool // the outermost bracket was never written
	listed     bool // the JSON is an item of a Markdown list
	inSentence bool // the JSON began in a sentence, and is still on that line
	asProse    bool // the skipped text is reported, as markup
	unread     bool // the JSON may have been meant as the answer

	firstKey string // the first key of an object that is unread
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
	l.prose.trail.rootStands = false
	l.recovery = recovery{last: ',', inSentence: inSentence, asProse: l.prose.trail.mention}
	for l.closer != 0 {
		if l.closer == ']' {
			l.recovery.arrayDepth = len(l.outerClosers)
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

// skipMembers skips members that have no opener, from the quote of a key. Valued says that the
// peek found a value after that key.
func (l *Lexer) skipMembers(valued bool, p *peek) bool {
	if l.mustWait(p) {
		return false
	}
	unread := valued && l.prose.lineStart
	l.state, l.recovery = inRecovery, recovery{depth: 1, rootless: true, last: ',', asProse: true, unread: unread}
	return true
}

// skipValue skips from the opener at the position to its closer.
func (l *Lexer) skipValue(opener rune, size int) bool {
	mention := l.role() == Mention
	l.prose.trail = trail{mention: mention}
	l.state, l.recovery = inRecovery, recovery{last: opener, inSentence: mention, asProse: true}
	l.recovery.open(closerOf(byte(opener)))
	return l.pass(size, true)
}

// skipBroken skips a container that starts no document, such as {ok: no}. For an object it
// is given the text from the opener up to the end of the first key.
func (l *Lexer) skipBroken(opener rune, size int, key []byte) bool {
	l.skipValue(opener, size)
	rec := &l.recovery
	rec.unread = !rec.inSentence
	rec.firstKey = string(bytes.TrimFunc(key, func(r rune) bool { return isSpace(r) || !inWord(r) }))
	return true
}

// skipJSON reads on until the recovery ends.
func (l *Lexer) skipJSON() bool {
	rec := &l.recovery
	for {
		p := l.peekAt(l.pos)
		r := p.char()
		size, quote := p.size, rec.quote
		if r == noChar || rec.depth == 0 && (quote == 0 || r == '\n') {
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
			over = l.interruptsRecovery(r, &p)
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

// endsWithLine reports whether the recovery ends at a line break. An item of a list ends with
// its value's last line. A sentence's line ends the recovery unless the JSON plainly goes on.
// A blank line ends members with no opener.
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

// interruptsRecovery reports whether the character at p, outside strings, ends the recovery
// before the brackets balance.
func (l *Lexer) interruptsRecovery(r rune, p *peek) bool {
	rec := &l.recovery
	switch {
	case r == '`' || r == '~':
		return r == '`' && l.prose.codeSpan && rec.inSentence || p.takeAll("```") || p.takeAll("~~~")
	case isOpener(r) && rec.arrayDepth == 0 && rec.last != ':' && l.buf[l.pos-1] == '\n':
		return true
	case tags.CanStart(r):
		tag := p.tag()
		return tag.Role == tags.ClosesReasoning || isCallMarker(tag)
	}
	return r == 'l' && l.afterStrippedFinal(l.pos+1)
}

// skipCharacter passes one character, and counts it if it is a bracket.
func (l *Lexer) skipCharacter(r rune, size int) {
	rec := &l.recovery
	switch {
	case r == '\n':
		rec.inSentence, rec.emptyLine, l.prose.codeSpan = false, true, false
	case rec.quote != 0:
	case isOpener(r):
		rec.open(closerOf(byte(r)))
	case isCloser(r):
		rec.close()
		if rec.depth == 0 && rec.rootless && r == '}' {
			l.reopen(closedEarlyCause)
		}
	}
	if !isSpace(r) {
		rec.last, rec.emptyLine = r, false
	}
	if rec.asProse {
		l.pass(size, true)
	} else {
		l.pos += size
	}
}

// endRecovery goes back to prose. With unread, it reports that the skipped text may have been
// the answer.
func (l *Lexer) endRecovery(unread bool) bool {
	if unread {
		_, size := utf8.DecodeLastRune(l.buf[:l.pos]) // The token points at the skipped text, not at what follows.
		l.emit(Unread, l.pos-size, []byte(l.recovery.firstKey))
	}
	ps := &l.prose
	l.state = inProse
	ps.lineStart, ps.atTextStart = l.pos > 0 && l.buf[l.pos-1] == '\n', false
	ps.trail = trail{open: true, empty: true, mention: ps.trail.mention}
	return true
}
