package lexer

import "unicode/utf8"

// shortArray is the length, in bytes, up to which an array of numbers and
// literals may be a citation or a checkbox.
const shortArray = 64

// opener decides whether the bracket at the position starts a document.
func (l *Lexer) opener(r rune, size int) bool {
	g := &l.page
	if r == '[' && !g.lineStart && !g.trail.afterDocument() && !l.opts.Arguments && l.atSubscript() {
		return l.beginCode(size)
	}
	if g.fence.json || l.opts.Arguments || g.lineStart && l.quotedKeyFollows() && l.admits(r) {
		return l.found()
	}
	p, members := l.peekAt(l.pos), l.peekAt(l.pos+size)
	starts, empty := l.startsDocument(r, &p)
	starts = starts && (!empty || l.role() != Mention) // interface{}
	broken := !starts && r == '{' && !l.mustWait(&p) && !l.standsInQuotes(&members) && members.members(l.role() != Mention)
	switch {
	case l.mustWait(&p) || l.mustWait(&members):
		return false
	case starts && l.admits(r):
		return l.found()
	case broken:
		return l.skipBroken(size, members.text[:members.at])
	case starts:
		return l.skipValue(r, size)
	case g.trail.open:
		return l.trailOpener(size)
	}
	return l.words()
}

// quotedKeyFollows spares the commonest start of a document the look ahead.
func (l *Lexer) quotedKeyFollows() bool {
	next := skipSpace(l.buf, l.pos+1)
	return l.buf[l.pos] == '{' && next < len(l.buf) && l.buf[next] == '"'
}

// startsDocument reports whether the opener at p looks like that of a document,
// and whether its closer comes next.
func (l *Lexer) startsDocument(opener rune, p *peek) (starts, empty bool) {
	g := &l.page
	p.take(opener)
	inside := *p
	var quoted bool
	if opener == '{' {
		starts, quoted = p.object(g.lineStart)
	} else {
		starts, quoted = l.array(p)
	}
	// Where the text ends first, a likely document is a cut one.
	starts = starts || p.starved && (quoted || g.lineStart || g.trail.afterDocument())
	inside.spaces()
	return starts, isCloser(inside.char())
}

// admits reports whether a root with this opener is a document. One of a kind that the
// caller does not expect is, only where it is plainly the answer.
func (l *Lexer) admits(opener rune) bool {
	kind := Objects
	if opener == '[' {
		kind = Arrays
	}
	return l.roots == 0 || l.roots&(kind|Others) != 0 || l.page.opening || l.page.fence.length > 0
}

// found starts a document at the position.
func (l *Lexer) found() bool {
	g, origin, role := &l.page, Inline, l.role()
	switch {
	case g.fence.length > 0:
		origin = Fenced
	case g.lineStart || g.trail.afterDocument():
		origin = Bare
	}
	members, elements := l.siblingsBefore()
	depth := 0
	if role == Listed {
		members, depth = members || g.trail.members, g.trail.depth
	}
	g.trail = trail{mention: role == Mention, members: members, elements: elements, depth: depth}
	g.opening = false

	l.beginDocument(origin).Role = role
	if g.byteOrderMark {
		g.byteOrderMark = false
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

// members reports whether the text after a '{' reads as members, though it starts no
// document: a whole string or a colon comes before any bracket. An equals sign may stand
// for the colon where the text is set apart, and so is unlikely to be a formula.
func (p *peek) members(setApart bool) bool {
	p.spaces()
	start := p.spot
	if p.quoted() {
		return true
	}
	p.spot = start
	for last := ','; ; p.skip() {
		newline := p.spaces()
		if newline && last != ',' {
			return false
		}
		last = p.char()
		if last == '=' && setApart {
			return true
		}
		if last == ':' || last == nothing || isOpener(last) || isCloser(last) {
			return last == ':'
		}
	}
}

// object reports whether the text after a '{' is an object's, and whether it
// begins with a quote.
func (p *peek) object(lineStart bool) (starts, quoted bool) {
	brace := p.at
	p.blanks()
	r := p.char()
	quoted = closingQuote(r) != 0
	switch {
	case r == '}' || lineStart && (r == '"' || p.escapedQuote()) || p.spent:
		return true, quoted
	case r == '#' && p.at == brace: // {#anchor} is Markdown.
		p.skip()
		return isSpace(p.char()), false
	}
	return p.atComment() || p.key() || quoted && p.spent, quoted
}

// array is object for the text after a '['.
func (l *Lexer) array(p *peek) (starts, quoted bool) {
	lineStart := l.page.lineStart
	nested, valueDue := false, true
	for p.left = peekBytes; ; {
		if p.starved {
			return p.at > shortArray, false
		}
		newline := p.blanks()
		if newline && lineStart || p.at > shortArray {
			p.starved = false // What has arrived is enough.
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
		case closingQuote(r) != 0: // Not ['tis] or [“A title” by someone].
			return p.quoted() && (p.elementEnds() || p.char() == ':') || p.spent, false
		case r == '{':
			p.skip()
			return p.object(lineStart)
		case r == '[':
			p.skip()
			nested, valueDue = true, true
		case r == '(':
			return l.page.opening && p.valueStart(), false
		case p.scalar() || p.spent:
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
	g := &l.page
	likely := (g.lineStart || g.trail.afterDocument() || g.fence.json) && !g.inReasoning() && !g.call.open && g.code.depth == 0 && !g.fence.foreign
	if likely && len(half) > 0 && (hasPrefix([]byte("｛"), string(half)) || hasPrefix([]byte("［"), string(half))) {
		return l.found()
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
		return l.foundEncoded()
	}
	l.found()
	l.fail(l.pos, UnexpectedMark, "expected the arguments as an object, found a string")
	l.recovery.quote = '"'
	l.pos++
	return true
}

// bareScalar decides whether the line that starts here is a scalar document.
func (l *Lexer) bareScalar(r rune) bool {
	p := l.peekAt(l.pos)
	starts := r == '"' || p.scalar() && p.lineEnds() || startsNumber(r) && p.spent
	if l.mustWait(&p) {
		return false
	}
	if starts {
		return l.found()
	}
	return l.words()
}

// quotedLine reads a quote at the start of a line. It may be that of a key, or at the
// start of the text, that of a string that holds the document.
func (l *Lexer) quotedLine() bool {
	p, whole := l.peekAt(l.pos), l.peekAt(l.pos)
	encoded := l.page.opening && whole.encodedDocument()
	if l.mustWait(&whole) {
		return false
	}
	if encoded {
		return l.foundEncoded()
	}
	if p.key() {
		return l.skipMembers(p.valueStart(), &p)
	}
	return !l.mustWait(&p) && l.words()
}

// listedMember reads a quote after a list marker. A key and a value there are members with
// no opener, as in - "a": {"b": 1}. The next line is another item, unless the JSON goes on.
func (l *Lexer) listedMember() bool {
	p := l.peekAt(l.pos)
	isMember := p.key() && p.valueStart()
	switch {
	case l.mustWait(&p):
		return false
	case !isMember:
		return l.words()
	}
	l.state, l.recovery = inRecovery, recovery{depth: 1, rootless: true, listed: true, last: ',', prose: true, unread: true}
	return true
}
