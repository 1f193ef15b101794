package lexer

import "slices"

// This file repairs the slips between tokens: punctuation, bare keys, Python's literals and
// tuples. A repair gives the tokens that the valid text would have given, and a [Repaired]
// token. Whatever could be read in two ways fails the document.

// A repairState is what the repairs remember beside the open string's own state.
type repairState struct {
	runKind  RepairKind // the kind of the last repair that can be part of a run
	inQuotes bool       // the open document is inside a JSON string
	runEnd   int64      // the offset after the last repair of that kind
	validTo  int64      // the offset up to which a held string is valid JSON
	indent   int        // the indentation of the line on which a string of several lines began

	lastString endedString // the last string value that the grammar's loop did not end by itself
	valueDue   bool        // a comment may stand for data, unless a value follows it in its container
}

// An endedString is what a missing comma needs to know of the string before it.
type endedString struct {
	end         int64 // the offset of its closing quote
	depth       int
	endsInComma bool
}

// repairedRun reports a repair of the size bytes at the position, unless they go
// on with a run of the same repair. A little white space does not end a run.
func (l *Lexer) repairedRun(kind RepairKind, size int) {
	r, before := &l.repairs, l.behind(l.pos)
	spaces := len(before) - len(trimSpaceRight(before))
	if r.runKind != kind || r.runEnd < l.offset()-int64(spaces) {
		l.repaired(kind, l.offset())
	}
	r.runKind, r.runEnd = kind, l.offset()+int64(size)
}

// readSlip reads a character between tokens that RFC 8259 does not allow there.
func (l *Lexer) readSlip() bool {
	if l.opts.Strict {
		return l.unexpected(l.expected())
	}
	r, size := l.char()
	switch {
	case r == noChar:
		return false
	case l.atAnyKey() && startsWord(r):
		return l.readBareKey()
	case l.state == afterNumber:
		if startsNumber(r) {
			return l.fail(l.pos, BadNumber, "two numbers share a line with no comma between them")
		}
		if r == '\n' || !isSpace(r) && r != '/' {
			l.state = atComma
			return true
		}
	}

	switch {
	case isSpace(r):
		if !jsonSpace[l.buf[l.pos]] {
			l.repairedRun(UnicodeSpace, size)
		}
		l.pos += size
		return true
	case r == '/' || r == '#':
		return l.beginComment()
	case r == '\\':
		return l.backslashBetweenTokens()
	case r == ')' && l.closer == tupleBeforeComma && l.state == atComma:
		return l.fail(l.pos, UnexpectedMark, "one value in parentheses may or may not be a tuple")
	case l.readPunctuation(r, size):
		return true
	case l.state == atComma && !isTuple(l.closer): // In Python, ("a" "b") is one string.
		return l.missingComma()
	case l.atAnyKey() && closingQuote(r) != 0:
		l.openNonJSONString(inKey, r, size)
		return true
	case l.atAnyValue():
		return l.nonJSONValue(r, size)
	}
	return l.unexpected(l.expected())
}

// nonJSONValue starts a value at a character that starts none in JSON.
func (l *Lexer) nonJSONValue(r rune, size int) bool {
	switch {
	case closingQuote(r) != 0:
		l.openNonJSONString(inString, r, size)
		return true
	case r == '(' && l.closer != 0:
		return l.openTuple()
	case startsNumber(r):
		l.announce(l.pos)
		l.state, l.tokenStart = inNumber, l.pos
		return true
	case r == 'T' || r == 'F' || r == 'N':
		l.state = inLiteral
		return true
	}
	return l.unexpected(l.expected())
}

// betweenTokens reports whether a document is open, and no string, key, number or literal is.
func (l *Lexer) betweenTokens() bool { return atValue <= l.state && l.state <= atComma }

func (l *Lexer) atAnyValue() bool { return atValue <= l.state && l.state <= atElement }

func (l *Lexer) atAnyKey() bool { return l.state == atKey || l.state == atFirstKey }

// readPunctuation reads full-width punctuation, that of a tuple, or a closer after a
// comma. It reports false if r is none of them, or does not fit here.
func (l *Lexer) readPunctuation(r rune, size int) bool {
	closes := l.closes(r) && l.state != atColon && l.state != atValue
	opens := isOpener(r) && l.atAnyValue()
	separates := r == ',' && l.state == atComma || r == ':' && l.state == atColon
	if !closes && !opens && !separates {
		return false
	}
	if l.state == l.stateAfterComma() && closes {
		l.repaired(TrailingComma, l.lastComma)
	}
	if size > 1 {
		l.repaired(FullWidth, l.offset())
	}
	switch {
	case closes:
		l.close(l.pos)
		l.state = atComma
	case opens:
		l.state = l.open(byte(r), l.pos)
		if l.state == stopped {
			return true
		}
	case r == ',':
		l.state, l.lastComma = l.stateAfterComma(), l.offset()
		if l.closer == tupleBeforeComma {
			l.closer = tupleAfterComma
		}
	default:
		l.state = atValue
	}
	l.pos += size
	return true
}

// missingComma supplies a comma if another member starts at the position.
func (l *Lexer) missingComma() bool {
	p := l.peekAt(l.pos)
	r := p.char()
	before := lastChar(l.buf[:l.pos])
	var follows bool
	switch {
	case inWord(before) && (inWord(r) || r == '+'): // The value goes on as a word, such as trueish.
	case l.closer == ']':
		follows = p.valueStart()
	case closingQuote(r) != 0:
		follows = true
	default:
		follows = !isDigit(r) && p.bareKey()
	}
	if l.mustWait(&p) {
		return false
	}
	if !follows && !p.outOfText {
		return l.unexpected(l.expected())
	}
	return follows && l.supplyComma(r)
}

// supplyComma supplies the comma before the member that begins with next. It refuses to after
// "Oslo,", where the writer more likely swapped the comma and the quote.
func (l *Lexer) supplyComma(next rune) bool {
	last := l.repairs.lastString
	afterString := last.end > max(l.lastComma, l.docStart) && last.depth == len(l.outerClosers)
	if afterString && last.endsInComma {
		return l.fail(l.pos, UnclearQuote, "a string ends in a comma and none follows it, so its closing quote may be misplaced")
	}
	l.repaired(MissingComma, l.offset())
	if afterString && l.closer == ']' && closingQuote(next) != 0 {
		l.repaired(AdjacentStrings, l.offset())
	}
	l.state, l.lastComma = l.stateAfterComma(), l.offset()
	return true
}

func endsInComma(text []byte) bool { return toHalfWidth(lastChar(trimSpaceRight(text))) == ',' }

// readBareKey reads a key without quotes. A colon or a comment must follow it.
func (l *Lexer) readBareKey() bool {
	b, end := l.buf, l.pos
	for uint(end) < uint(len(b)) && asciiWord[b[end]] {
		end++
	}
	key := b[l.pos:end]
	if end >= len(b) || b[end] != ':' || len(key) >= peekBytes {
		p := l.peekAt(l.pos)
		p.left = peekBytes
		key = p.takeWhile(inWord)
		isKey := p.colon() || p.atComment()
		if p.outOfText {
			return false
		}
		if !isKey {
			return l.unexpected(l.expected())
		}
	}
	l.repaired(BareKey, l.offset())
	l.emit(Key, l.pos, key)
	l.pos += len(key)
	l.state, l.hadBareKey = atColon, true
	return true
}

// slowLiteral reads a word that is not, or not yet, true, false or null.
func (l *Lexer) slowLiteral() bool {
	p := l.peekAt(l.pos)
	kind := p.literal()
	if p.outOfText {
		return false
	}
	if kind == 0 {
		return l.unexpected("a value")
	}
	l.repaired(PythonLiteral, l.offset())
	l.emit(kind, l.pos, nil)
	l.pos += p.at
	l.state = atComma
	return true
}

// A tuple is an array in parentheses. Until its first comma it may be just a value
// in parentheses, and the lexer's closer tells the two stages apart. Both are below
// ']', which is how the grammar's loop knows to leave their commas to readSlip.
const (
	tupleBeforeComma = '('
	tupleAfterComma  = ')'
)

func isTuple(closer byte) bool { return closer == tupleBeforeComma || closer == tupleAfterComma }

// closes reports whether r is the closer of the innermost open container.
func (l *Lexer) closes(r rune) bool {
	if isTuple(l.closer) {
		return r == ')'
	}
	return l.closer != 0 && r == rune(l.closer)
}

// inArray reports whether the innermost open container is an array or a tuple.
func (l *Lexer) inArray() bool { return l.closer == ']' || isTuple(l.closer) }

// openTuple reads a '(' as the start of an array.
func (l *Lexer) openTuple() bool {
	if l.push(tupleBeforeComma, l.pos) {
		l.repaired(Tuple, l.offset())
		l.emit(ArrayStart, l.pos, nil)
		l.pos++
		l.state = atFirstElement
	}
	return true
}

// dropTuples forgets the open tuples of a malformed document, whose rest is skipped
// by its brackets alone.
func (l *Lexer) dropTuples() {
	l.outerClosers = slices.DeleteFunc(l.outerClosers, isTuple)
	if isTuple(l.closer) {
		l.pop()
	}
}
