package emit

import (
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// A progress follows the brackets of a call's arguments, as evidence of whether
// more may come. The stream's parser has the last word on what they hold.
type progress struct {
	read              int // bytes of the arguments that have been followed
	depth             int
	size              int // in bytes, less the white space between tokens
	inString, escaped bool
}

type argumentsState uint8

const (
	notBegun argumentsState = iota
	open                    // {"a":
	empty                   // {}, which some servers send to hold the place of the real arguments
	whole                   // {"a":1}
)

// state returns how far the call's arguments have come. It reads them only when it is asked,
// which in some formats it never is.
func (c *Call) state() argumentsState {
	switch {
	case c.hasText:
		c.progress.catchUp(c.text)
		return c.progress.state()
	case c.ended:
		return empty
	}
	return notBegun
}

// catchUp reads what is new in the arguments.
func (p *progress) catchUp(text []byte) {
	for _, c := range text[p.read:] {
		switch {
		case p.inString:
			p.inString, p.escaped = p.escaped || c != '"', !p.escaped && c == '\\'
		case c <= ' ':
			continue
		case c == '"':
			p.inString = true
		case c == '{', c == '[':
			p.depth++
		case c == '}', c == ']':
			p.depth--
		}
		p.size++
	}
	p.read = len(text)
}

func (p *progress) state() argumentsState {
	switch {
	case p.size == 0:
		return notBegun
	case p.depth > 0:
		return open
	case p.size == len("{}"):
		return empty
	}
	return whole
}

// isBlank reports whether a text that is not empty is only white space.
func isBlank(text string) bool { return text[0] <= ' ' && strings.TrimSpace(text) == "" }

// OpensObject reports whether a value's text begins as an object does.
func OpensObject(arguments payload.Value) bool {
	return strings.HasPrefix(strings.TrimSpace(arguments.Text()), "{")
}

// IsWhole reports whether arguments have begun, and every bracket in them has closed.
func IsWhole(arguments string) bool {
	var p progress
	p.catchUp([]byte(arguments))
	return p.state() > open
}

// IsPlaceholder reports whether a text stands for no arguments.
func IsPlaceholder(arguments string) bool {
	return slices.Contains([]string{"", "{}", "null"}, strings.TrimSpace(arguments))
}
