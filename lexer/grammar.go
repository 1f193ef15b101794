package lexer

import (
	"math/bits"
	"unicode/utf8"
)

// scan is RFC 8259 as a state diagram, with a label for each state. It reads
// the window to its end. Whatever valid, everyday JSON would not hold goes to
// slowPath, which repairs it or fails, and comes back. Two slips can be in every
// member, so scan calls their repairs itself: a bare key and a single quote.
//
// The position and the state live in variables, and each state jumps straight
// to the next: a call or a dispatch per token would double the cost.
func (l *Lexer) scan() []Token {
	l.tokens, l.decoded, l.plainEnd = l.tokens[:0], l.decoded[:0], -1
	var c byte

dispatch:
	b, i, s := l.buf, l.pos, l.state
	switch s {
	case inString, inKey:
		goto text
	case inNumber:
		goto number
	case inLiteral:
		goto literal
	case atValue, atFirstElement, atElement:
		goto value
	case atFirstKey, atKey:
		goto key
	case atColon:
		goto colon
	case atComma:
		goto comma
	default:
		goto slow
	}

key:
	i = skipSpace(b, i)
	if uint(i) >= uint(len(b)) {
		goto done
	}
	c = b[i]
	if c != '"' {
		if c == '}' && s == atFirstKey {
			goto closer
		}
		if isLetter(rune(c)) && !l.opts.Strict {
			goto bareKey
		}
		goto slow
	}
	i++
	s, l.tokenStart, l.contentStart = inKey, i, i
	l.str = doubleQuoted

text:
	for uint(i) < uint(len(b)) && b[i] != l.str.quote {
		found := firstStop(wordAt(b, i), l.str.swap)
		if found == 0 {
			i += wordSize
			continue
		}
		i += bits.TrailingZeros64(found) >> 3
		break
	}
	if uint(i) >= uint(len(b)) {
		i, l.plainEnd = len(b), len(b)
		goto piece
	}
	c = b[i]
	if c != l.str.quote || l.str.slow {
		goto mark
	}
	if s == inKey {
		l.emit(Key, l.tokenStart, b[l.tokenStart:i])
		i++
		s = atColon
		goto colon
	}
	if !l.plainlyEndsString(b, i) && !l.opts.Strict {
		switch l.quickQuote(b, i) {
		case needsText:
			goto piece
		case needsPeek:
			goto slow
		}
	}
	l.emit(String, l.contentStart, b[l.contentStart:i])
	i++
	goto comma

mark:
	l.pos, l.state = i, s
	switch {
	case c >= utf8.RuneSelf:
		i = skipWide(b, i)
	case c == '\\':
		i = l.unescape()
	}
	if i > l.pos {
		goto text
	}
	if !utf8.FullRune(b[i:]) || c == '\\' && i+1 == len(b) {
		goto piece
	}
	goto slow

piece:
	if s == inString && (i > l.contentStart || !l.str.begun) {
		l.emit(StringPiece, l.contentStart, b[l.contentStart:i])
		l.contentStart, l.str.begun = i, true
	}
	goto done

bareKey:
	l.pos, l.state = i, s
	if !l.readBareKey() {
		goto done
	}
	if l.state != atColon {
		goto dispatch
	}
	i, s = l.pos, atColon

colon:
	i = skipSpace(b, i)
	if uint(i) >= uint(len(b)) {
		goto done
	}
	if b[i] != ':' {
		goto slow
	}
	i++
	s = atValue

value:
	i = skipSpace(b, i)
	if uint(i) >= uint(len(b)) {
		goto done
	}
	c = b[i]
	switch {
	case c == '"':
		i++
		s, l.contentStart = inString, i
		l.str = doubleQuoted
		goto text
	case isDigit(c) || c == '-':
		s, l.tokenStart = inNumber, i
		l.announce(i)
		if len(b)-i > wordSize { // The whole number is likely to be there, so one pass may do.
			if end := numberEnd(b, i); uint(end) < uint(len(b)) && endsNumber[b[end]] {
				i = end
				goto wholeNumber
			}
		}
		goto number
	case c == '{' || c == '[':
		s = l.open(c, i)
		i++
		if s == atFirstKey {
			goto key
		}
		if s == stopped {
			return l.tokens
		}
		goto value
	case c == 't' || c == 'f' || c == 'n':
		s = inLiteral
		l.announce(i)
		goto literal
	case c == ']' && s == atFirstElement && l.closer == ']':
		goto closer
	case c == '\'' && !l.opts.Strict:
		l.pos = i
		l.openNonJSONString(inString, '\'', 1)
		i, s = l.pos, inString
		goto text
	}
	goto slow

literal:
	switch rest := b[i:]; {
	case hasPrefix(rest, "true"):
		l.emit(True, i, nil)
		i += len("true")
	case hasPrefix(rest, "false"):
		l.emit(False, i, nil)
		i += len("false")
	case hasPrefix(rest, "null"):
		l.emit(Null, i, nil)
		i += len("null")
	default:
		goto slow
	}
	goto comma

number:
	for i < len(b) && numeric[b[i]] {
		i++
	}
	if i >= len(b) && !l.ended {
		goto done
	}
	if i >= len(b) || !endsNumber[b[i]] || !validNumber(b[l.tokenStart:i]) {
		goto slow
	}

wholeNumber:
	l.emit(Number, l.tokenStart, b[l.tokenStart:i])
	goto comma

closer:
	l.close(i)
	i++

comma:
	s = atComma
	if l.closer < ']' { // No container is open, or a tuple is.
		if l.closer == 0 {
			s = atEnd
		}
		goto slow
	}
	i = skipSpace(b, i)
	if uint(i) >= uint(len(b)) {
		goto done
	}
	c = b[i]
	if c == ',' {
		l.lastComma = l.base + int64(i)
		i++
		s = l.stateAfterComma()
		if s == atKey {
			goto key
		}
		goto value
	}
	if c == l.closer {
		goto closer
	}

slow:
	l.pos, l.state = i, s
	if l.slowPath() {
		goto dispatch
	}
	i, s = l.pos, l.state

done:
	l.pos, l.state = i, s
	if l.hidden > 0 {
		l.stopAt(len(l.buf), &LimitError{Limit: LimitSize, Max: l.opts.MaxSize})
	}
	return l.tokens
}

func (l *Lexer) announce(at int) {
	if l.opts.Announce {
		l.emitScalar(at)
	}
}

// emitScalar is kept out of announce, which the compiler can then inline.
//
//go:noinline
func (l *Lexer) emitScalar(at int) { l.emit(Scalar, at, l.buf[at:at+1]) }
