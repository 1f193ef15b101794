package lexer

import "math"

// This file has the grammar's states, and the steps that open and close documents and
// containers. The open containers are a stack of their closers, so depth costs a byte a level
// and no recursion.

// A state is what the lexer expects next. Each comment shows text that leads to it.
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
		return l.readSlip()
	case inString, inKey:
		return l.specialInString()
	case inNumber:
		return l.slowNumber()
	case inLiteral:
		return l.slowLiteral()
	case atEnd:
		if l.repairs.inQuotes {
			return l.closeEncodedDocument()
		}
		l.emit(End, l.pos, nil)
		l.leaveDocument(l.stateOutside())
		return l.opts.Strict || l.readProse()
	case inLineComment, inBlockComment:
		return l.skipComment()
	case afterComment:
		return l.afterComment()
	case between:
		return l.nextValue()
	case inProse:
		return l.readProse()
	case inRecovery:
		return l.skipJSON()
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

// beginDocument starts a document at the position, and returns its Begin token. From here the
// size limit applies.
func (l *Lexer) beginDocument(origin Origin) *Token {
	begin := l.emit(Begin, l.pos, nil)
	begin.Origin = origin
	l.state, l.docStart, l.hadBareKey = atValue, l.offset(), false
	l.setLimit(l.docStart + min(int64(l.opts.MaxSize), math.MaxInt64-l.docStart))
	return begin
}

// leaveDocument ends the open document, whole or not, and goes on in the state next. It
// reports whether the document was a mention that is short enough to be repeated as prose.
func (l *Lexer) leaveDocument(next state) bool {
	t := &l.prose.trail
	l.state, l.prose.lineStart = next, false
	t.open, t.rootStands, t.empty = true, true, true
	l.setLimit(math.MaxInt64)
	return t.mention && l.repeatMentionAsProse()
}

// push opens a container. It reports false if that passes the depth limit.
func (l *Lexer) push(closer byte, at int) bool {
	if len(l.outerClosers) >= l.opts.MaxDepth {
		l.stopAt(at, &LimitError{Limit: LimitDepth, Max: l.opts.MaxDepth})
		return false
	}
	l.outerClosers, l.closer = append(l.outerClosers, l.closer), closer
	return true
}

func (l *Lexer) pop() {
	top := len(l.outerClosers) - 1
	l.outerClosers, l.closer = l.outerClosers[:top], l.outerClosers[top]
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

// closerOf returns the bracket that closes an opener. ASCII puts each closer two after its
// opener.
func closerOf(opener byte) byte { return opener + 2 }

// stateAfterComma returns the state after a comma in the innermost container.
func (l *Lexer) stateAfterComma() state {
	if l.closer == '}' {
		return atKey
	}
	return atElement
}

// stopAt ends the reading because buf[at] passed a limit. The text from there on is forgotten.
func (l *Lexer) stopAt(at int, err *LimitError) {
	l.buf, l.pos, l.hidden, l.limit = l.buf[:at], at, 0, math.MaxInt64
	l.plainEnd = -1
	l.stop(err)
}
