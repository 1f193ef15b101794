package lexer

import (
	"bytes"
	"fmt"
	"math/bits"

	"github.com/jsondrip/jsondrip/internal/display"
)

// This file checks numbers. A number is reported only once the character after it shows that
// it is whole, and its digits are never changed.

func startsNumber(r rune) bool { return isDigit(r) || r == '-' || r == '+' || r == '.' }

// validNumber reports whether text is an RFC 8259 number.
func validNumber(text []byte) bool { return numberEnd(text, 0) == len(text) }

// numberEnd returns the index after the RFC 8259 number at text[i]. It returns -1 if a part of
// the number has no digits, or the integer part has a zero before another digit.
func numberEnd(text []byte, i int) int {
	if i < len(text) && text[i] == '-' {
		i++
	}
	end := skipDigits(text, i)
	if end == i || text[i] == '0' && end > i+1 {
		return -1
	}
	if end < len(text) && text[end] == '.' {
		i = end + 1
		end = skipDigits(text, i)
		if end == i {
			return -1
		}
	}
	if end < len(text) && text[end]|0x20 == 'e' {
		i = end + 1
		if i < len(text) && (text[i] == '+' || text[i] == '-') {
			i++
		}
		end = skipDigits(text, i)
		if end == i {
			return -1
		}
	}
	return end
}

// skipDigits returns the index after the digits at text[i]. It takes a word at a time while it
// can, so that the processor need not guess how many there are.
func skipDigits(text []byte, i int) int {
	for ; i+wordSize <= len(text); i += wordSize {
		word := wordAt(text, i) ^ lowBits*'0' // A digit is now its value.
		if others := (word + lowBits*(0x80-10) | word) & highBits; others != 0 {
			return i + bits.TrailingZeros64(others)>>3
		}
	}
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return i
}

// appendTidyNumber drops a plus sign and puts a zero before a leading point.
func appendTidyNumber(dst, text []byte) []byte {
	switch {
	case hasPrefix(text, "+") && !hasPrefix(text, "+-"):
		text = text[1:]
	case hasPrefix(text, "-"):
		dst, text = append(dst, '-'), text[1:]
	}
	if hasPrefix(text, ".") {
		dst = append(dst, '0')
	}
	return append(dst, text...)
}

// slowNumber settles a number that is loosely written, or that something other
// than a comma, a closer or a newline follows. It must not report the 2 of 2/3.
func (l *Lexer) slowNumber() bool {
	written := l.buf[l.tokenStart:l.pos]
	text := written
	if !l.opts.Strict && !validNumber(text) {
		start := len(l.decoded)
		l.decoded = appendTidyNumber(l.decoded, text)
		text = l.decoded[start:]
	}

	p := l.peekAt(l.pos)
	next := p.char()
	delimited := l.delimits(next, &p)
	switch {
	case l.mustWait(&p):
		return false
	case !delimited && !p.outOfText:
		word := l.peekAt(l.pos)
		tail := word.takeWhile(func(r rune) bool { return inWord(r) || r == '/' || r == ':' || r == '%' })
		if l.mustWait(&word) {
			return false
		}
		if len(tail) == 0 {
			return l.unexpected("the end of the number")
		}
		return l.notNumber(append(bytes.Clone(written), tail...))
	case !validNumber(text) && (next != noChar || !validNumber(append(bytes.Clone(text), '0'))):
		return l.notNumber(written)
	case p.outOfText && (l.closer != 0 || l.cut || !validNumber(text)):
		return false // The number might have gone on.
	}

	if !bytes.Equal(text, written) {
		l.repaired(LooseNumber, l.base+int64(l.tokenStart))
	}
	l.emit(Number, l.tokenStart, text)
	l.state = atComma
	if l.closer == ']' && !l.opts.Strict {
		l.state = afterNumber
	}
	return true
}

// delimits reports whether next, the character at p, can follow a number.
func (l *Lexer) delimits(next rune, p *peek) bool {
	if l.opts.Strict {
		return p.size == 1 && (jsonSpace[byte(next)] || endsNumber[byte(next)] || l.closer == 0 && (isOpener(next) || next == '"'))
	}
	return isSpace(next) || next == ',' || isCloser(next) || l.closes(next) || next == '`' ||
		next == '\\' && p.escapedSpace() ||
		p.atComment() || l.closer == '}' && next == '"' && p.key()
}

// notNumber fails the document at text that only began like a number.
func (l *Lexer) notNumber(text []byte) bool {
	if hasPrefix(text, "...") {
		return l.fail(l.tokenStart, Ellipsis, ellipsisCause)
	}
	return l.fail(l.tokenStart, BadNumber, fmt.Sprintf(`"%s" is not a JSON number`, display.Head(string(text), 32)))
}
