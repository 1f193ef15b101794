package lexer

import (
	"fmt"
	"unicode/utf8"
)

// This file reads the strings and keys that the grammar's loop cannot finish alone. A string
// value is reported in pieces as it arrives, and a piece is never taken back: text with two
// possible readings is held until it has one. A key is reported whole.

// stringState is what the lexer remembers of the open string or key.
type stringState struct {
	swap     uint64 // the quote XOR a space, in each byte; see firstStop
	closer   rune   // the quote that ends the string
	reported uint32 // a bit for each RepairKind that the string has needed
	quote    byte   // the ASCII quote at which the grammar's loop stops
	slow     bool   // the grammar's loop cannot end this string by itself
	begun    bool   // a piece of the string has been reported
	triple   bool   // the string began with three quotes
	encoded  bool   // the string began with \"

	innerQuotes
	backslashes
}

// A string starts in one of these states.
var (
	doubleQuoted = stringState{quote: '"', swap: lowBits * ('"' ^ ' '), closer: '"'}
	singleQuoted = stringState{quote: '\'', swap: lowBits * ('\'' ^ ' '), closer: '\''}
)

// hasRepair reports whether the string has needed a repair of this kind.
func (s *stringState) hasRepair(kind RepairKind) bool { return s.reported&(1<<kind) != 0 }

// openNonJSONString starts a string or key at a quote that JSON does not allow.
func (l *Lexer) openNonJSONString(next state, quote rune, size int) {
	kind := SingleQuotes
	if quote == '\'' {
		l.str = singleQuoted
		l.str.slow = next == inKey // The loop cannot tell an apostrophe in a key.
	} else {
		kind, l.str = CurlyQuotes, doubleQuoted
		l.str.slow, l.str.closer = true, closingQuote(quote)
	}
	l.str.reported = 1 << kind
	l.repaired(kind, l.offset())
	l.pos += size
	l.state, l.tokenStart, l.contentStart = next, l.pos, l.pos
}

// specialInString reads a character that does not simply stand for itself. The grammar
// has waited for all of its bytes.
func (l *Lexer) specialInString() bool {
	if l.buf[l.pos] == '\\' {
		return l.slowEscape()
	}
	r, size := utf8.DecodeRune(l.buf[l.pos:])
	switch {
	case r == utf8.RuneError:
		return l.failInString(BadEncoding, invalidUTF8(l.buf[l.pos]))
	case r < ' ' && l.opts.Strict:
		return l.failInString(BadEscape, fmt.Sprintf("expected an escape, found the control character %q in a string", r))
	case r < ' ':
		return l.controlCharacter(r)
	case l.opts.Strict && r == '"':
		return l.endString(size)
	case l.opts.Strict:
		l.pos += size
		return true
	}
	return l.quoteInString(r, size)
}

func invalidUTF8(c byte) string {
	return fmt.Sprintf("expected UTF-8, found the byte %#02x; the text may be in another encoding", c)
}

// flushString reports the content of a string value up to the position.
func (l *Lexer) flushString() {
	if l.state == inString && (l.pos > l.contentStart || !l.str.begun) {
		l.emit(StringPiece, l.contentStart, l.buf[l.contentStart:l.pos])
		l.contentStart, l.str.begun = l.pos, true
	}
}

// waitInString reports the content that is settled, and returns false to wait for more text.
func (l *Lexer) waitInString() bool {
	l.flushString()
	return false
}

// reportOnce reports a repair at the position, unless the string has needed that kind
// before. A record for each would take many times the memory of the text.
func (l *Lexer) reportOnce(kind RepairKind) {
	if !l.str.hasRepair(kind) {
		l.str.reported |= 1 << kind
		l.flushString()
		l.repaired(kind, l.offset())
	}
}

// keepAsText takes size bytes as content, though JSON would not.
func (l *Lexer) keepAsText(kind RepairKind, size int) {
	l.reportOnce(kind)
	l.pos += size
}

// substitute takes r as the content of the next size bytes.
func (l *Lexer) substitute(r rune, size int) {
	start := len(l.decoded)
	l.decoded = utf8.AppendRune(append(l.decoded, l.buf[l.contentStart:l.pos]...), r)
	l.pos += size
	l.decodedPiece(start, l.pos)
}

// decodedPiece takes decoded[start:], which is not empty, as the content from
// contentStart up to buf[end]. Pieces that lie side by side in decoded share one token.
func (l *Lexer) decodedPiece(start, end int) {
	switch last := len(l.tokens) - 1; {
	case l.state == inKey:
		l.key, l.decoded, l.str.slow = append(l.key, l.decoded[start:]...), l.decoded[:start], true
	case last >= 0 && l.tokens[last].Kind == StringPiece && sameEnd(l.tokens[last].Text, l.decoded[:start]):
		l.tokens[last].Text = l.decoded[start-len(l.tokens[last].Text):]
	default:
		l.emit(StringPiece, l.contentStart, l.decoded[start:])
	}
	l.contentStart, l.str.begun = end, true
}

// sameEnd reports whether two slices end at the same byte of memory.
func sameEnd(a, b []byte) bool { return len(a) > 0 && len(b) > 0 && &a[len(a)-1] == &b[len(b)-1] }

// endString ends the string or key at a quote of size bytes.
func (l *Lexer) endString(size int) bool {
	if l.str.backslashesUnclear() {
		return l.failInString(BadEscape, "the string has both an invalid escape and a valid one, so a backslash could mean either")
	}
	if l.str.keptBackslash && l.str.decodedEscapes != 0 {
		l.reportOnce(MixedEscapes)
	}
	text := l.buf[l.contentStart:l.pos]
	if l.state == inKey {
		if len(l.key) > 0 {
			text, l.key = l.copyText(append(l.key, text...)...), l.key[:0]
		}
		l.emit(Key, l.tokenStart, text)
		l.state = atColon
	} else {
		l.emit(String, l.contentStart, text)
		l.state = atComma
		l.repairs.lastString = endedString{l.offset(), len(l.outerClosers), endsInComma(l.behind(l.pos))}
	}
	l.pos += size
	return true
}

// failInString fails the document at the position, and lets the recovery know that a string is
// open.
func (l *Lexer) failInString(kind FaultKind, cause string) bool {
	l.flushString()
	l.fail(l.pos, kind, cause)
	l.recovery.quote = l.str.quote
	return true
}
