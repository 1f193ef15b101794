package lexer

import (
	"fmt"
	"unicode/utf8"
)

// stringState is what the lexer remembers of the open string or key.
type stringState struct {
	swap     uint64 // for stops: the quote XOR a space, in each byte
	closer   rune   // the quote that ends it
	reported uint32 // a bit for each RepairKind that it has needed
	quote    byte   // the ASCII quote that needs a look
	stops    class  // that quote and the special bytes
	odd      bool   // the grammar's loop cannot end this string by itself
	begun    bool   // a piece has been reported
	triple   bool   // it began with three quotes
	encoded  bool   // it began with \"

	innerQuotes
	backslashes
}

// A string starts in one of these states.
var (
	doubleQuoted = stringState{quote: '"', swap: lowBits * ('"' ^ ' '), stops: special | doubleQuote, closer: '"'}
	singleQuoted = stringState{quote: '\'', swap: lowBits * ('\'' ^ ' '), stops: special | singleQuote, closer: '\''}
)

// needed reports whether the string has needed a repair of this kind.
func (s *stringState) needed(kind RepairKind) bool { return s.reported&(1<<kind) != 0 }

// openOddString starts a string or key at a quote that JSON does not allow.
func (l *Lexer) openOddString(next state, quote rune, size int) {
	kind := SingleQuotes
	if quote == '\'' {
		l.str = singleQuoted
		l.str.odd = next == inKey // The loop cannot tell an apostrophe in a key.
	} else {
		kind, l.str = CurlyQuotes, doubleQuoted
		l.str.odd, l.str.closer = true, closingQuote(quote)
	}
	l.str.reported = 1 << kind
	l.repaired(kind, l.offset())
	l.pos += size
	l.state, l.from, l.mark = next, l.pos, l.pos
}

// stringMark reads a character that does not simply stand for itself. The grammar
// has waited for all of its bytes.
func (l *Lexer) stringMark() bool {
	if l.buf[l.pos] == '\\' {
		return l.escape()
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
	return l.quoteMark(r, size)
}

func invalidUTF8(c byte) string {
	return fmt.Sprintf("expected UTF-8, found the byte %#02x; the text may be in another encoding", c)
}

// flush reports the content of a string value up to the position.
func (l *Lexer) flush() {
	if l.state == inString && (l.pos > l.mark || !l.str.begun) {
		l.emit(StringPiece, l.mark, l.buf[l.mark:l.pos])
		l.mark, l.str.begun = l.pos, true
	}
}

// hold waits for more text, having reported all that is settled.
func (l *Lexer) hold() bool {
	l.flush()
	return false
}

// report reports a repair at the position, unless the string has needed that kind
// before. A record for each would take many times the memory of the text.
func (l *Lexer) report(kind RepairKind) {
	if !l.str.needed(kind) {
		l.str.reported |= 1 << kind
		l.flush()
		l.repaired(kind, l.offset())
	}
}

// keep takes size bytes as content, though JSON would not.
func (l *Lexer) keep(kind RepairKind, size int) {
	l.report(kind)
	l.pos += size
}

// substitute takes r as the content of the next size bytes.
func (l *Lexer) substitute(r rune, size int) {
	start := len(l.decoded)
	l.decoded = utf8.AppendRune(append(l.decoded, l.buf[l.mark:l.pos]...), r)
	l.pos += size
	l.decodedPiece(start, l.pos)
}

// decodedPiece takes decoded[start:], which is not empty, as the content from the
// mark up to buf[end]. Pieces that lie side by side in decoded share one token.
func (l *Lexer) decodedPiece(start, end int) {
	switch last := len(l.tokens) - 1; {
	case l.state == inKey:
		l.key, l.decoded, l.str.odd = append(l.key, l.decoded[start:]...), l.decoded[:start], true
	case last >= 0 && l.tokens[last].Kind == StringPiece && sameEnd(l.tokens[last].Text, l.decoded[:start]):
		l.tokens[last].Text = l.decoded[start-len(l.tokens[last].Text):]
	default:
		l.emit(StringPiece, l.mark, l.decoded[start:])
	}
	l.mark, l.str.begun = end, true
}

// sameEnd reports whether two slices end at the same byte of memory.
func sameEnd(a, b []byte) bool { return len(a) > 0 && len(b) > 0 && &a[len(a)-1] == &b[len(b)-1] }

// endString ends the string or key at a quote of size bytes.
func (l *Lexer) endString(size int) bool {
	if l.str.backslashesUnclear() {
		return l.failInString(BadEscape, "the string has both an invalid escape and a valid one, so a backslash could mean either")
	}
	if l.str.unescaped && l.str.doubts != 0 {
		l.report(MixedEscapes)
	}
	text := l.buf[l.mark:l.pos]
	if l.state == inKey {
		if len(l.key) > 0 {
			text, l.key = l.own(append(l.key, text...)...), l.key[:0]
		}
		l.emit(Key, l.from, text)
		l.state = atColon
	} else {
		l.emit(String, l.mark, text)
		l.state = atComma
		l.repairs.lastString = endedString{l.offset(), len(l.outer), endsInComma(l.behind(l.pos))}
	}
	l.pos += size
	return true
}

func (l *Lexer) failInString(kind FaultKind, cause string) bool {
	l.flush()
	l.fail(l.pos, kind, cause)
	l.recovery.quote = l.str.quote
	return true
}
