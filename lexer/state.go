package lexer

import "math"

// state is what the lexer expects next. Each comment shows text that leads to it.
type state uint8

const (
	inString       state = iota // {"a": "b
	inKey                       // {"a
	inNumber                    // {"a": 1
	inLiteral                   // {"a": t
	atValue                     // {"a":
	atFirstElement              // [
	atElement                   // [1,
	atFirstKey                  // {
	atKey                       // {"a": 1,
	atColon                     // {"a"
	atComma                     // {"a": true

	// The states below, and whatever the ones above do not expect, leave the
	// grammar's loop for slowPath.

	atEnd          // {"a": 1}
	afterNumber    // [1 and a space
	inLineComment  // [1, //
	inBlockComment // [1, /*
	afterComment   // [1, and a comment on a line of its own
	between        // strict mode, outside documents
	inProse        // default mode, outside documents
	inRecovery     // {"a": ?
	stopped        // after Close or a lasting error
)

// slowPath takes one step that the grammar's loop does not. Like every step, it
// reports false if it needs more text.
func (l *Lexer) slowPath() bool {
	switch l.state {
	case atValue, atFirstElement, atElement, atFirstKey, atKey, atColon, atComma, afterNumber:
		return l.slip()
	case inString, inKey:
		return l.stringMark()
	case inNumber:
		return l.oddNumber()
	case inLiteral:
		return l.oddLiteral()
	case atEnd:
		if l.repairs.inQuotes {
			return l.closeEncodedDocument()
		}
		l.emit(End, l.pos, nil)
		l.leaveDocument(l.outside())
		return l.opts.Strict || l.toDocument()
	case inLineComment, inBlockComment:
		return l.comment()
	case afterComment:
		return l.afterComment()
	case between:
		return l.nextValue()
	case inProse:
		return l.toDocument()
	case inRecovery:
		return l.skip()
	default:
		l.pos = len(l.buf)
		return false
	}
}

// nextValue starts the next document of a strict text.
func (l *Lexer) nextValue() bool {
	l.pos = skipSpace(l.buf, l.pos)
	if l.pos == len(l.buf) {
		return false
	}
	l.beginDocument(Bare)
	return true
}

// beginDocument returns the Begin token.
func (l *Lexer) beginDocument(origin Origin) *Token {
	begin := l.emit(Begin, l.pos, nil)
	begin.Origin = origin
	l.state, l.start, l.bareKeys = atValue, l.offset(), false
	l.setLimit(l.start + min(int64(l.opts.MaxSize), math.MaxInt64-l.start))
	return begin
}

// leaveDocument reports whether the document was a mention that has not outgrown one.
func (l *Lexer) leaveDocument(next state) bool {
	t := &l.page.trail
	l.state, l.page.lineStart = next, false
	t.open, t.whole, t.empty = true, true, true
	l.setLimit(math.MaxInt64)
	return t.mention && l.retellMention()
}

// push opens a container. It reports false if that passes the depth limit.
func (l *Lexer) push(closer byte, at int) bool {
	if len(l.outer) >= l.opts.MaxDepth {
		l.stopAt(at, &LimitError{Limit: LimitDepth, Max: l.opts.MaxDepth})
		return false
	}
	l.outer, l.closer = append(l.outer, l.closer), closer
	return true
}

func (l *Lexer) pop() {
	top := len(l.outer) - 1
	l.outer, l.closer = l.outer[:top], l.outer[top]
}

// open reports the opener at buf[at] and returns the state after it.
func (l *Lexer) open(opener byte, at int) state {
	if !l.push(closerOf(opener), at) {
		return stopped
	}
	if opener == '{' {
		l.emit(ObjectStart, at, nil)
		return atFirstKey
	}
	l.emit(ArrayStart, at, nil)
	return atFirstElement
}

// close reports the innermost container's closer, at buf[at].
func (l *Lexer) close(at int) {
	if l.closer == '}' {
		l.emit(ObjectEnd, at, nil)
	} else {
		l.emit(ArrayEnd, at, nil)
	}
	l.pop()
}

// closerOf relies on ASCII, which puts each closer two after its opener.
func closerOf(opener byte) byte { return opener + 2 }

// member is the state after a comma.
func (l *Lexer) member() state {
	if l.closer == '}' {
		return atKey
	}
	return atElement
}

// stopAt ends the reading for a limit that buf[at] passed.
func (l *Lexer) stopAt(at int, err *LimitError) {
	l.buf, l.pos, l.beyond, l.limit = l.buf[:at], at, 0, math.MaxInt64
	l.inText = -1
	l.stop(err)
}
