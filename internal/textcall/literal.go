package textcall

import (
	"strings"

	"github.com/jsondrip/jsondrip/internal/tags"
)

// This file reads a Python call, and Gemma's object. Both are JSON but for their keys and their
// quotes, so only those are rewritten. All else goes on as it is. The call's parser then reads
// True, None and tuples, and refuses variables and arithmetic.

// A literalCall is the state of such a call.
type literalCall struct {
	tokens  []string // those that stand for a quote; nil in Python
	closers []byte   // of the open brackets, the call's own first
	atKey   bool     // a key that has no quotes may come next
	quote   string   // what ends the open string, if any
}

var (
	pythonQuotes = []string{`"""`, `'''`, `"`, `'`}
	closerOf     = [256]byte{'(': ')', '[': ']', '{': '}'}
)

// beginLiteral reads the arguments of the open call, from after their opener.
func (r *Reader) beginLiteral(tokens []string) bool {
	closer := byte('}')
	if tokens == nil {
		closer = ')'
	}
	r.write("{")
	r.literal = literalCall{tokens: tokens, closers: append(r.literal.closers, closer), atKey: true}
	r.step = (*Reader).readLiteral
	return true
}

// readLiteral reads a key, a piece of a string, or what lies between them.
func (r *Reader) readLiteral() bool {
	l, rest := &r.literal, r.rest()
	switch {
	case rest == "":
		return r.ended && r.leaveUnfinished()
	case l.quote != "":
		return r.readString()
	case l.atKey:
		return r.readBareKey()
	}
	n := strings.IndexAny(rest, `()[]{},"'<`)
	if n < 0 {
		n = len(rest)
	}
	if n > 0 {
		r.write(rest[:n])
		r.consume(n)
		return true
	}

	innermost := len(l.closers) - 1
	switch c := rest[0]; {
	case closerOf[c] != 0:
		l.closers = append(l.closers, closerOf[c])
	case c == l.closers[innermost]:
		l.closers = l.closers[:innermost]
		if innermost == 0 {
			r.consume(1)
			r.finishCall("}")
			return r.beginGap()
		}
	case c != ',':
		return r.openString()
	}
	if l.tokens == nil {
		l.atKey = rest[0] == ',' && innermost == 0
	} else {
		l.atKey = rest[0] == '{' || rest[0] == ',' && l.closers[innermost] == '}'
	}
	r.write(rest[:1])
	r.consume(1)
	return true
}

// readBareKey reads a key that has no quotes, if one is next.
func (r *Reader) readBareKey() bool {
	l := &r.literal
	r.consume(spaceSize(r.rest()))
	rest := r.rest()
	rest = rest[:min(len(rest), tags.MaxHeadSize)]
	separator := byte(':')
	if l.tokens == nil {
		separator = '='
	}
	n := strings.IndexAny(rest, `=:()[]{},"'<`)
	if n < 0 && len(rest) < tags.MaxHeadSize {
		return r.ended && r.leaveUnfinished()
	}
	l.atKey = false
	switch {
	case n > 0 && rest[n] == separator:
		r.writeKey(strings.TrimSpace(rest[:n]))
		r.consume(n + 1)
	case l.tokens == nil && rest[0] != ')':
		r.call.spoil("has an argument with no name")
	}
	return true
}

// openString reads the quote at the position. Anything else there breaks the call.
func (r *Reader) openString() bool {
	l, rest := &r.literal, r.rest()
	for _, quotes := range [][]string{l.tokens, pythonQuotes} {
		for _, quote := range quotes {
			switch {
			case strings.HasPrefix(rest, quote):
				l.quote = quote
				r.write(`"`)
				r.consume(len(quote))
				return true
			case strings.HasPrefix(quote, rest) && !r.ended:
				return false
			}
		}
	}
	if r.cut && len(rest) < tags.MaxSize && rest[0] == '<' {
		return r.leaveUnfinished()
	}
	l.closers = l.closers[:0]
	r.call.spoil(`has "` + rest[:1] + `" where its arguments should go on or close`)
	r.write(rest[:1]) // The call's parser refuses it too, and so does not take the call for a cut one.
	return r.breakCall(r.call.Flaw)
}

// readString reads a piece of the open string, an escape or the closing quote.
func (r *Reader) readString() bool {
	l, rest := &r.literal, r.rest()
	hasEscapes := l.quote[0] != '<'
	n := 0
	for n < len(rest) && rest[n] != l.quote[0] && (rest[n] != '\\' || !hasEscapes) {
		n++
	}
	switch {
	case n > 0:
		r.writeEscaped(rest[:n])
	case strings.HasPrefix(rest, l.quote):
		n, l.quote = len(l.quote), ""
		r.write(`"`)
	case rest == `\` || strings.HasPrefix(l.quote, rest):
		return r.ended && r.leaveUnfinished()
	case rest[0] != '\\':
		n = 1
		r.writeEscaped(rest[:n])
	default:
		n = 2
		r.writeEscape(rest[:n])
	}
	r.consume(n)
	return true
}

// writeEscape writes an escape of Python's. JSON has most of them.
func (r *Reader) writeEscape(escape string) {
	switch escape[1] {
	case '\n': // The string goes on in the next line.
	case '\'':
		r.write("'")
	case 'a', 'v', 'N', 'U', '0', '1', '2', '3', '4', '5', '6', '7':
		// The lexer would keep the backslash, and Python would not.
		r.call.spoil("has an escape that JSON does not define in its arguments, so they may be misread")
		r.write(escape)
	case '/':
		r.call.spoil(`has \/ in its arguments, which Python and JSON read differently`)
		r.write(escape)
	default:
		r.write(escape)
	}
}
