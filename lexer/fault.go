package lexer

import (
	"fmt"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/display"
)

const ellipsis = "an ellipsis stands where data was left out"

// expected names what the state allows.
func (l *Lexer) expected() string {
	switch l.state {
	case atFirstElement:
		return "a value or ']'"
	case atFirstKey:
		return "a key or '}'"
	case atKey:
		return "a key"
	case atColon:
		return "':'"
	case atComma, afterNumber:
		if isTuple(l.closer) {
			return "',' or ')'"
		}
		return fmt.Sprintf("',' or '%c'", l.closer)
	default:
		return "a value"
	}
}

// unexpected fails the document at the position, naming what is there. It waits
// for the whole word, so that the cause does not depend on the split.
func (l *Lexer) unexpected(expected string) bool {
	p := l.peekAt(l.pos)
	p.left = 24
	r := p.char()
	found := p.text[:p.size]
	kind, cause := UnexpectedMark, ""
	switch {
	case r == nothing:
		return false
	case r == utf8.RuneError && len(found) == 1:
		kind, cause = BadEncoding, invalidUTF8(found[0])
	case r == '"':
		cause = fmt.Sprintf("expected %s, found a quote", expected)
	case p.ellipsis():
		kind, cause = Ellipsis, ellipsis
	case l.page.fence.length > 0 && p.takeAll("```"):
		kind, cause = UnclosedDocument, "the fence closes while the document is open"
	default:
		if inWord(r) {
			kind, found = UnexpectedWord, p.takeWhile(inWord)
		}
		cause = fmt.Sprintf(`expected %s, found "%s"`, expected, display.Line(string(found)))
	}
	return !l.mustWait(&p) && l.fail(l.pos, kind, cause)
}

// fail reports that the document is malformed at buf[at], and gives it up.
func (l *Lexer) fail(at int, kind FaultKind, cause string) bool {
	l.emit(Malformed, at, []byte(cause)).Fault = kind
	l.key, l.repairs.inQuotes, l.repairs.valueDue = l.key[:0], false, false
	l.dropTuples()
	if l.opts.Strict {
		l.leaveDocument(stopped)
		l.stop(&SyntaxError{Position: l.Locate(l.base + int64(at)), Kind: kind, Cause: cause})
		return true
	}
	l.skipDocument()
	return true
}
