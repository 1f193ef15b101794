package lexer

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// This file decides whether a quote ends its string, or is an inner quote that the writer did
// not escape. The text after the quote decides, and the quote is held until that has come. A
// quote in valid JSON always ends its string. Inner quotes must pair up, which catches most
// wrong guesses.

// An innerQuotes is what the lexer remembers of the quotes inside the open string.
type innerQuotes struct {
	curly          uint8 // how many “ or „ are still open
	lowCurly       bool  // the last open one is „, which “ closes
	unpaired       bool  // an inner quote waits for its partner
	facesBackwards bool  // the unpaired quote looks more like a closing quote than an opening one
	maybeInchMark  bool  // an inner quote may have been an inch mark, so the quotes need not pair up
}

// A quoteReading is what a quote in a string value turns out to be.
type quoteReading uint8

const (
	closing             quoteReading = iota
	inner                            // the quote is part of the text
	beforeColon                      // the quote seems to end a key
	beforeQuote                      // "left""right"
	beforeQuotedComment              // "split on " # " here"
	besideJoiner                     // "left " + name + "right"
	beforeDocstring                  // """"Text."""", which is in triple quotes or quotes them
)

// unclearCauses gives the cause for each reading that makes the document malformed.
var unclearCauses = [...]string{
	closing:             "the string's unescaped inner quotes do not pair up, so its end is unclear",
	beforeColon:         "a colon follows this quote, so a closing quote is missing or inner quotes are not escaped",
	beforeQuote:         "two quotes touch, so a comma is missing or an inner quote is not escaped",
	besideJoiner:        "the mark beside this quote may join two strings, or be quoted in one",
	beforeDocstring:     "four quotes begin this string, so three of them may open it or be its text",
	beforeQuotedComment: "what follows this quote may be a comment or the rest of the string",
}

func closingIf(yes bool) quoteReading {
	if yes {
		return closing
	}
	return inner
}

// plainlyEndsString reports whether the quote at b[i] ends a string that has had no
// doubtful quote. It is the commonest case of readQuote, decided by the next byte.
func (l *Lexer) plainlyEndsString(b []byte, i int) bool {
	return i+1 < len(b) && l.closer >= ']' && (b[i+1] == l.closer || b[i+1] == ',' && b[i-1]-'0' > 9 && l.str.curly == 0)
}

// A quickReading is what quickQuote makes of a quote.
type quickReading uint8

const (
	endsString quickReading = iota
	needsText               // the text so far ends too soon to tell
	needsPeek               // readQuote must decide
)

// quickQuote decides, without a peek, the other everyday quotes that end a string. One is a
// quote before white space and then a comma or the closer. Another could be an inch mark, but
// a comma and the next string follow it.
func (l *Lexer) quickQuote(b []byte, i int) quickReading {
	next, wanted := skipSpace(b, i+1), l.closer
	if next < len(b) && b[next] == ',' {
		wanted = ','
		if b[i] == '"' && (l.str.curly > 0 || endsInNumber(l.behind(i))) {
			next, wanted = skipSpace(b, next+1), '"'
		}
	}
	switch {
	case l.closer < ']' || l.ended && next == len(b) || next-i >= peekBytes:
		return needsPeek
	case next == len(b):
		return needsText
	case b[next] == wanted:
		return endsString
	}
	return needsPeek
}

// quoteInString reads a quote of any style in a string or key.
func (l *Lexer) quoteInString(r rune, size int) bool {
	s := &l.str
	switch {
	case s.encoded && r == '"':
		return l.failInString(UnclosedDocument, "a string that began with an escaped quote meets one that is not escaped")
	case s.triple && r == s.closer:
		return l.quoteInTriple(r)
	case s.encoded || s.triple:
	case s.curly > 0 && (r == '”' || r == '“' && s.lowCurly):
		s.curly, s.lowCurly = s.curly-1, false
	case r == s.closer || s.closer == '“' && (r == '”' || r == '"') || s.closer == '”' && r == '"' && l.state == inKey:
		if l.state == inKey {
			return l.keyQuote(r, size)
		}
		return l.valueQuote(r, size)
	case r == '“' || r == '„':
		s.curly, s.lowCurly = max(s.curly, s.curly+1), r == '„' // The count must not wrap around.
	case r == '”' && s.unpaired:
		s.unpaired = false
	case r == '”' && s.closer == '"' && l.state == inString && l.closer == '}':
		return l.strayCurlyQuote(size)
	}
	l.pos += size
	return true
}

func isApostrophe(r rune) bool { return r == '\'' || r == '’' }

// keyQuote reads the closing kind of quote in a key. It ends the key, unless it is an
// apostrophe inside a word.
func (l *Lexer) keyQuote(r rune, size int) bool {
	if isApostrophe(r) && (l.pos+size >= len(l.buf) || l.buf[l.pos+size] != ':') {
		p := l.peekAt(l.pos + size)
		inWord := isAlphanumeric(p.char())
		if l.mustWait(&p) {
			return false
		}
		if inWord {
			l.keepAsText(InnerQuote, size)
			return true
		}
	}
	return l.endString(size)
}

// valueQuote reads the closing kind of quote in a string value, and acts on what that quote
// turns out to be.
func (l *Lexer) valueQuote(r rune, size int) bool {
	p := l.peekAt(l.pos + size)
	start, before := p.cursor, l.behind(l.pos)
	run := l.openingQuotes(r, &p)
	triple := run == 3 || run == 6
	verdict := beforeDocstring
	if run == 0 {
		p.cursor = start
		verdict = l.readQuote(r, before, &p)
	}
	if verdict == inner && bytes.HasSuffix(trimSpaceRight(before), []byte("+")) {
		verdict = besideJoiner
	}
	switch {
	case l.mustWait(&p) || p.outOfText && (l.str.unpaired || run > 0):
		return l.waitInString()
	case triple:
		return l.openTriple()
	case p.undecided() && run == 0:
		verdict = closing
	}

	switch {
	case verdict == inner:
		l.pairQuote(r, size)
		l.keepAsText(InnerQuote, size)
		return true
	case verdict == closing && (!l.str.unpaired || l.str.maybeInchMark):
		return l.endString(size)
	}
	return l.failInString(UnclearQuote, unclearCauses[verdict])
}

// readQuote decides a quote by the text before it and by what follows it, at p.
func (l *Lexer) readQuote(quote rune, before []byte, p *peek) quoteReading {
	if l.closer == 0 {
		return closingIf(p.lineEnds())
	}
	newline := p.spaces()
	if newline {
		p.spacesOrEscapes()
	} else if p.char() == '\\' && !l.str.unpaired {
		// Either "a"\n} with a literal \n between tokens, or text as in print("\n").
		p.spacesOrEscapes()
		return closingIf(l.closes(p.char()) || p.char() == ',' || l.closer == '}' && p.key())
	}
	gap := p.at > 0
	switch r := p.char(); {
	case l.closes(r):
		return closing
	case r == ',':
		p.skip()
		return closingIf(l.commaSeparates(quote, before, p))
	case r == ':':
		// Chinese prose has full-width colons after quotations.
		if p.size == 1 || p.take(':') && p.valueStart() {
			return beforeColon
		}
		return inner
	case isCloser(r):
		// Text as in row["id"], or a wrong closer for the grammar to refuse.
		p.skip()
		return closingIf(!l.str.unpaired && (p.lineEnds() || p.char() == ',' || isCloser(p.char())))
	case r == quote && !gap:
		p.skip()
		if l.quotesCode(before, p) || p.lineEnds() || p.char() == ',' || p.char() == quote || isCloser(p.char()) {
			return inner
		}
		return beforeQuote
	case r == '`' || r == '<':
		return closingIf(!l.str.unpaired && (newline || l.prose.fence.length > 0) && (p.takeAll("```") || p.atReasoningEnd()))
	case r == '/' || r == '#':
		return l.quoteBeforeComment(quote, before, p)
	case r == '+' || !l.str.unpaired && l.separatesStrings(quote, before, p):
		return besideJoiner
	case !gap:
		return inner
	case isOpener(r) && (newline || l.inArray()):
		return closing
	case l.closer == '}':
		// In print x " failed: " the quote opens a quotation, and the word is no key.
		opens := lastChar(before) == ' ' && !newline && closingQuote(r) == 0
		return closingIf(!opens && p.key())
	default:
		return closingIf(closingQuote(r) != 0 || p.scalar() && p.elementEnds())
	}
}

// quotesCode reports whether two quotes that touch belong to code that the string quotes. They
// do if they are an empty string, or the last two of three that open one. The peek is after
// them. In an array they never do, because they could end one element and begin the next.
func (l *Lexer) quotesCode(before []byte, p *peek) bool {
	last := lastChar(before)
	isEmpty := !l.str.unpaired && strings.ContainsRune(" (=", last) && !isAlphanumeric(p.char())
	return l.closer == '}' && (isEmpty || l.str.unpaired && last == l.str.closer)
}

// separatesStrings reports whether only a separator of lists, such as 、 or ;, leads to the
// next quote in an array.
func (l *Lexer) separatesStrings(quote rune, before []byte, p *peek) bool {
	if !l.inArray() || !strings.ContainsRune("、;；|", p.char()) || isSpace(lastChar(before)) {
		return false
	}
	start := p.cursor
	p.skip()
	p.spaces()
	separates := p.char() == quote
	p.cursor = start
	return separates
}

// elementEnds reports whether what is next can follow an element of an array.
func (p *peek) elementEnds() bool {
	return p.lineEnds() || p.char() == ',' || p.char() == ']' || p.atComment()
}

// commaSeparates reports whether the comma between a quote and p separates
// members, rather than being text.
func (l *Lexer) commaSeparates(quote rune, before []byte, p *peek) bool {
	s := &l.str
	if !s.unpaired && (quote != '"' || s.curly == 0 && !endsInNumber(before)) {
		// This quote would have to open a quotation, and none begins with a comma.
		// Taking ["a", b, "c"] for one string would hide the bare word.
		return true
	}
	newline := p.spaces()
	if !s.unpaired {
		newline = p.spacesOrEscapes() || newline
	}
	switch r := p.char(); {
	case r == quote && s.unpaired && !s.maybeInchMark && l.closer == '}':
		return p.key() // Otherwise the string quotes a list, as in f("a", "b").
	case r == '"' || r == quote || l.closes(r) || r == ',' || p.ellipsis() || p.atComment():
		return true
	case newline && !s.unpaired:
		return true
	case l.inArray():
		return !s.unpaired && (r == '(' || p.literal() != 0) || p.valueStart()
	case !s.unpaired && startsWord(r) && r < utf8.RuneSelf:
		return p.bareKey()
	default:
		return p.key()
	}
}

// endsInNumber reports whether text ends in a number that stands alone, so that a
// quote after it may be an inch mark. That holds for 27 and 8x10, but not for v1.
func endsInNumber(text []byte) bool {
	n := len(text)
	if n == 0 || !isDigit(text[n-1]) {
		return false
	}
	for n > 0 && inNumeral[text[n-1]] {
		n--
	}
	switch {
	case n == 0:
		return true
	case text[n-1] == 'x':
		return isDigit(lastChar(bytes.TrimSuffix(text[:n-1], []byte(`"`))))
	}
	return !isLetter(rune(text[n-1])) && text[n-1] != '_'
}

var inNumeral = setOf("0123456789./-")

// pairQuote notes the inner quote at the position, which opens a quotation or closes one. The
// character after it has arrived, since that character made it an inner quote.
func (l *Lexer) pairQuote(quote rune, size int) {
	s, text := &l.str, l.behind(l.pos)
	before := lastChar(text)
	after, _ := utf8.DecodeRune(l.buf[l.pos+size:])
	s.slow = true
	switch {
	case isApostrophe(quote) && isAlphanumeric(before): // baker's, or boys' toys
		s.unpaired = s.unpaired && isAlphanumeric(after)
	case s.unpaired:
		// In "a" or "b" the two inner ones face away from each other, so they are no pair.
		s.unpaired = s.facesBackwards && isSpace(before)
	case quote == '"' && s.curly > 0:
		s.curly, s.lowCurly = s.curly-1, false
	case endsInNumber(text): // 27" wide; but 第3"章" opens a quotation
		s.maybeInchMark = s.maybeInchMark || isAlphanumeric(after)
	default:
		s.unpaired, s.facesBackwards = true, isAlphanumeric(before) && isSpace(after)
	}
}

// strayCurlyQuote reads a ” that closes no “, in a member's value that began
// with an ASCII quote. It ends the string only before `, "key":`, and only if
// the quote of that key could not end the string in valid JSON.
func (l *Lexer) strayCurlyQuote(size int) bool {
	p := l.peekAt(l.pos + size)
	p.spaces()
	ends := p.take(',')
	if ends {
		p.spaces()
		key := p.cursor
		ends = p.take('"')
		if ends {
			p.spaces()
			next := p.char()
			p.cursor = key
			ends = next != ',' && next != '}' && p.key()
		}
	}
	if p.outOfText {
		return l.waitInString()
	}
	if !ends {
		l.pos += size
		return true
	}
	l.reportOnce(CurlyQuotes)
	l.reportOnce(MissingQuote)
	return l.endString(size)
}
