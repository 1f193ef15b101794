package lexer

import (
	"fmt"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/display"
)

// This file has the errors, and the steps that fail a document. A fault is reported once, at
// the first place that cannot be read, and its cause does not depend on how the text was
// split.

// A SyntaxError says why and where a document cannot be read.
type SyntaxError struct {
	Position
	Kind  FaultKind
	Cause string // such as: expected ',' or '}', found "x"
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

// FaultKind is the code for the cause of a syntax error. A program should test
// it, and not the words of the message.
type FaultKind uint8

// The kinds of fault.
const (
	UnexpectedMark   FaultKind = iota + 1 // punctuation in the wrong place, as in [1,, 2] or [1}
	UnexpectedWord                        // a word where none can stand, such as NaN
	BadNumber                             // such as 007, 2/3 or 1 000
	Ellipsis                              // ... or a comment stands where data was left out
	BadEscape                             // a backslash has no reading or two, or a strict string holds a control character
	BadEncoding                           // the text is not UTF-8
	UnclearQuote                          // a quote may or may not end its string
	UnclosedDocument                      // the fence or the string around the document ends first
	ClosedEarly                           // the document goes on after its root's closer
	RepeatedKey                           // an object has a key twice; package partial finds this, not the lexer
)

var faultNames = [...]string{
	"none", "unexpected_mark", "unexpected_word", "bad_number", "ellipsis", "bad_escape",
	"bad_encoding", "unclear_quote", "unclosed_document", "closed_early", "repeated_key",
}

func (k FaultKind) String() string { return faultNames[k] }

// MarshalText returns the same name as String.
func (k FaultKind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// A LimitError says that the input passed a limit, and that reading stopped.
type LimitError struct {
	Limit Limit
	Max   int
}

// A Limit says which limit was passed, in the words of the error's message.
type Limit string

// The limits in [Options].
const (
	LimitDepth Limit = "nesting depth"
	LimitSize  Limit = "document size in bytes"
)

func (e *LimitError) Error() string {
	return fmt.Sprintf("%s is over the limit of %d", e.Limit, e.Max)
}

// ellipsisCause is the cause of an [Ellipsis] that is written as one.
const ellipsisCause = "an ellipsis stands where data was left out"

// expected names what the state allows next, for the cause of an error.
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
	case r == noChar:
		return false
	case r == utf8.RuneError && len(found) == 1:
		kind, cause = BadEncoding, invalidUTF8(found[0])
	case r == '"':
		cause = fmt.Sprintf("expected %s, found a quote", expected)
	case p.ellipsis():
		kind, cause = Ellipsis, ellipsisCause
	case l.prose.fence.length > 0 && p.takeAll("```"):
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
