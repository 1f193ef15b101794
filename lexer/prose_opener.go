package lexer

import "unicode/utf8"

// This file decides where a document begins. Prose is full of brackets, such as [1] and
// {name}, so an opener counts only if JSON seems to follow it. What looks like JSON and is no
// document is skipped whole, so that no child of it begins one.

// shortArray is the length, in bytes, up to which an array of numbers and
// literals may be a citation or a checkbox.
const shortArray = 64

// readOpener decides whether the bracket at the position starts a document.
func (l *Lexer) readOpener(r rune, size int) bool {
	ps := &l.prose
	if r == '[' && !ps.lineStart && !ps.trail.afterDocument() && !l.opts.Arguments && l.atSubscript() {
		return l.beginCode(size)
	}
	if ps.fence.json || l.opts.Arguments || ps.lineStart && l.quotedKeyFollows() && l.expectsRoot(r) {
		return l.beginInProse()
	}
	p, members := l.peekAt(l.pos), l.peekAt(l.pos+size)
	starts, empty := l.startsDocument(r, &p)
	starts = starts && (!empty || l.role() != Mention) // The braces of interface{} are no document.
	broken := !starts && r == '{' && !l.mustWait(&p) && !l.standsInQuotes(&members) && members.readsAsMembers(l.role() != Mention)
	brokenList := !starts && r == '[' && !l.mustWait(&p) && members.readsAsElements()
	switch {
	case l.mustWait(&p) || l.mustWait(&members):
		return false
	case starts && l.expectsRoot(r):
		return l.beginInProse()
	case broken:
		return l.skipBroken(r, size, members.text[:members.at])
	case brokenList:
		return l.skipBroken(r, size, nil)
	case starts:
		return l.skipValue(r, size)
	case ps.trail.open:
		return l.trailOpener(size)
	}
	return l.readWords()
}

// quotedKeyFollows reports whether the position is at {". That is the commonest start of a
// document, and needs no peek.
func (l *Lexer) quotedKeyFollows() bool {
	next := skipSpace(l.buf, l.pos+1)
	return l.buf[l.pos] == '{' && next < len(l.buf) && l.buf[next] == '"'
}

// startsDocument reports whether the opener at p looks like that of a document,
// and whether its closer comes next.
func (l *Lexer) startsDocument(opener rune, p *peek) (starts, empty bool) {
	ps := &l.prose
	p.take(opener)
	inside := *p
	var quoted bool
	if opener == '{' {
		starts, quoted = p.startsObject(ps.lineStart)
	} else {
		starts, quoted = l.startsArray(p)
	}
	// If the text ends before the peek decides, a likely start counts, as a cut document.
	starts = starts || p.outOfText && (quoted || ps.lineStart || ps.trail.afterDocument())
	inside.spaces()
	return starts, isCloser(inside.char())
}

// expectsRoot reports whether a root with this opener is a document. A kind of root that the
// caller does not expect counts only where it is plainly the answer: at the start of the text,
// or in a fence.
func (l *Lexer) expectsRoot(opener rune) bool {
	kind := Objects
	if opener == '[' {
		kind = Arrays
	}
	return l.roots == 0 || l.roots&(kind|Others) != 0 || l.prose.atTextStart || l.prose.fence.length > 0
}

// beginInProse starts a document at the position, with the origin and role that the prose
// before it gives.
func (l *Lexer) beginInProse() bool {
	ps, origin, role := &l.prose, Inline, l.role()
	switch {
	case ps.fence.length > 0:
		origin = Fenced
	case ps.lineStart || ps.trail.afterDocument():
		origin = Bare
	}
	members, elements := l.siblingsBefore()
	depth := 0
	if role == Listed {
		members, depth = members || ps.trail.members, ps.trail.depth
	}
	ps.trail = trail{mention: role == Mention, members: members, elements: elements, depth: depth}
	ps.atTextStart = false

	l.beginDocument(origin).Role = role
	if ps.byteOrderMark {
		ps.byteOrderMark = false
		l.repaired(UnicodeSpace, 0)
	}
	return true
}

// standsInQuotes reports whether the opener at the position is itself quoted, as in
// "{". The peek is at the text after it.
func (l *Lexer) standsInQuotes(after *peek) bool {
	before, _ := utf8.DecodeLastRune(l.behind(l.pos))
	return closingQuote(before) != 0 && after.char() == closingQuote(before)
}

// readsAsMembers reports whether the text after a '{' reads as members, though it starts no
// document: a whole string, a colon or the wrong closer comes before any other bracket. An equals
// sign may stand for the colon where the text is set apart, and so is unlikely to be a formula.
func (p *peek) readsAsMembers(setApart bool) bool {
	p.spaces()
	start := p.cursor
	if p.quoted() {
		return true
	}
	p.cursor = start
	for last := ','; ; p.skip() {
		newline := p.spaces()
		if newline && last != ',' {
			return false
		}
		last = p.char()
		if last == '=' && setApart {
			return true
		}
		if last == ':' || last == noChar || isOpener(last) || isCloser(last) {
			return last == ':' || last == ']'
		}
	}
}

// readsAsElements reports whether the text after a '[' reads as elements that hold an object,
// though it starts no document, as in [1, x, {"a": 1}]. It does if it begins with a scalar and a
// comma, and a brace comes before the line ends, or the list, or an interval such as [0, n).
func (p *peek) readsAsElements() bool {
	p.spaces()
	if !p.scalar() || !p.take(',') {
		return false
	}
	for last := ','; ; p.skip() {
		if newline := p.spaces(); newline && last != ',' {
			return false
		}
		last = p.char()
		if last == noChar || last == ')' || isOpener(last) || isCloser(last) {
			return last == '{'
		}
	}
}

// startsObject reports whether the text after a '{' is an object's, and whether it
// begins with a quote.
func (p *peek) startsObject(lineStart bool) (starts, quoted bool) {
	brace := p.at
	p.spacesOrEscapes()
	r := p.char()
	quoted = closingQuote(r) != 0
	switch {
	case r == '}' || lineStart && (r == '"' || p.escapedQuote()) || p.outOfReach:
		return true, quoted
	case r == '#' && p.at == brace: // {#anchor} is Markdown.
		p.skip()
		return isSpace(p.char()), false
	}
	return p.atComment() || p.key() || quoted && p.outOfReach, quoted
}

// startsArray reports whether the text after a '[' is an array's, and whether it begins with a
// quote. A short list of numbers may be a citation, so it must have its line alone.
func (l *Lexer) startsArray(p *peek) (starts, quoted bool) {
	lineStart := l.prose.lineStart
	nested, valueDue := false, true
	for p.left = peekBytes; ; {
		if p.outOfText {
			return p.at > shortArray, false
		}
		newline := p.spacesOrEscapes()
		if newline && lineStart || p.at > shortArray {
			p.outOfText = false // What has arrived is enough.
			return true, false
		}
		switch r := p.char(); {
		case r == ']' && (nested || l.roots&Arrays != 0):
			return true, false
		case r == ']':
			return lineStart && p.closesLine(), false
		case r == ',' && !valueDue:
			p.skip()
			valueDue = true
		case r == '/':
			return lineStart && p.atComment(), false
		case !valueDue && !newline:
			return false, false
		case r == '"' || closingQuote(r) != 0 && lineStart:
			return true, true
		case closingQuote(r) != 0: // This leaves out ['tis] and [“A title” by someone].
			return p.quoted() && (p.elementEnds() || p.char() == ':') || p.outOfReach, false
		case r == '{':
			p.skip()
			return p.startsObject(lineStart)
		case r == '[':
			p.skip()
			nested, valueDue = true, true
		case r == '(':
			return l.prose.atTextStart && p.valueStart(), false
		case p.scalar() || p.outOfReach:
			valueDue = false
		default:
			return false, false
		}
	}
}

// closesLine reports whether only closers and a comma remain on the line.
func (p *peek) closesLine() bool {
	p.takeWhile(isCloser)
	p.take(',')
	return p.lineEnds()
}

// halfCharacter reads the bytes of a character that the end of the text cut. Where
// they could have become a full-width opener, they are a cut document.
func (l *Lexer) halfCharacter(half []byte) bool {
	ps := &l.prose
	likely := (ps.lineStart || ps.trail.afterDocument() || ps.fence.json) && !ps.inReasoning() && !ps.call.open && ps.code.depth == 0 && !ps.fence.foreign
	if likely && len(half) > 0 && (hasPrefix([]byte("｛"), string(half)) || hasPrefix([]byte("［"), string(half))) {
		return l.beginInProse()
	}
	l.pass(len(half), false)
	return false
}

// quotedArguments reads a tool call's arguments that are a string. One that holds no
// document is refused: as prose, it would let its brackets pass for the arguments.
func (l *Lexer) quotedArguments() bool {
	p := l.peekAt(l.pos)
	encoded := p.encodedDocument()
	if l.mustWait(&p) {
		return false
	}
	if encoded {
		return l.beginEncoded()
	}
	l.beginInProse()
	l.fail(l.pos, UnexpectedMark, "expected the arguments as an object, found a string")
	l.recovery.quote = '"'
	l.pos++
	return true
}

// bareScalar decides whether the line that starts here is a scalar document.
func (l *Lexer) bareScalar(r rune) bool {
	p := l.peekAt(l.pos)
	starts := r == '"' || p.scalar() && p.lineEnds() || startsNumber(r) && p.outOfReach
	if l.mustWait(&p) {
		return false
	}
	if starts {
		return l.beginInProse()
	}
	return l.readWords()
}

// quotedLine reads a quote at the start of a line. The quote may open a key whose object has
// no opener. At the start of the text, it may open a string that holds the document.
func (l *Lexer) quotedLine() bool {
	p, whole := l.peekAt(l.pos), l.peekAt(l.pos)
	encoded := l.prose.atTextStart && whole.encodedDocument()
	if l.mustWait(&whole) {
		return false
	}
	if encoded {
		return l.beginEncoded()
	}
	if p.key() {
		return l.skipMembers(p.valueStart(), &p)
	}
	return !l.mustWait(&p) && l.readWords()
}

// listedMember reads a quote after a list marker. A key and a value there are members with no
// opener, as in - "a": {"b": 1}.
func (l *Lexer) listedMember() bool {
	p := l.peekAt(l.pos)
	isMember := p.key() && p.valueStart()
	switch {
	case l.mustWait(&p):
		return false
	case !isMember:
		return l.readWords()
	}
	l.state, l.recovery = inRecovery, recovery{depth: 1, rootless: true, listed: true, last: ',', asProse: true, unread: true}
	return true
}
