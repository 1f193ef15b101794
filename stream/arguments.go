package stream

import (
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
)

// Providers put things around a call's arguments that mean nothing: null or {} before the real
// ones, and the whole once more after them. Those reach the parser as spaces, so that no consumer
// takes them for documents and offsets stay right. Text that may yet prove to be such a thing is
// held back until more comes.

// arguments is the state of a tool call: how much of its raw text the parser has had, and what
// Handle has done with it.
type arguments struct {
	fed int // bytes of the raw text that the parser has had

	root *partial.Document // the object of the arguments; nil until it has closed
	tail

	followed bool // a later call has begun in its choice

	ran      bool  // an OnCall handler has had the call
	reported bool  // a failure of it has been reported
	rejected error // why no OnCall handler could take it
}

// maxHeld bounds the text that is held back while it may be null or {}.
const maxHeld = 64

// parseArguments gives the parser as much of a call's raw text as is settled.
func (p *Part) parseArguments() error {
	args, raw := p.arguments, p.Raw()
	if args.fed == 0 && args.root == nil && mayBeNoArguments(raw) {
		return nil
	}
	if p.FreeText || p.Name == "" && p.stream.config.tools != nil {
		return nil // The name decides which options the parser gets.
	}
	if args.fed == 0 && args.root == nil {
		if err := p.feedSpaces(placeholderEnd(raw)); err != nil {
			return err
		}
	}

	// Each closer may be the root's, and what follows the root is checked first.
	for args.root == nil && args.fed < len(raw) {
		closer := strings.IndexByte(raw[args.fed:], '}')
		if closer < 0 {
			return p.feed(len(raw))
		}
		if err := p.feed(args.fed + closer + 1); err != nil {
			return err
		}
		p.findRoot()
	}
	if args.root == nil {
		return nil
	}
	return p.parseTail()
}

const jsonSpace = " \t\r\n"

func trimSpace(text string) string { return strings.Trim(text, jsonSpace) }

// mayBeNoArguments reports whether a call's text is blank, null or {}, or is on its way
// to one of them.
func mayBeNoArguments(raw string) bool {
	return len(raw) <= maxHeld && slices.Contains([]string{"", "n", "nu", "nul", "null", "{", "{}"}, trimSpace(raw))
}

// isEmpty reports whether the call has been given no arguments, or null.
func (p *Part) isEmpty() bool {
	word := trimSpace(p.Raw())
	return p.arguments.fed == 0 && p.arguments.root == nil && (word == "" || word == "null" && !p.FreeText)
}

// placeholderEnd returns where the real arguments begin if {} comes before them, and
// otherwise 0.
func placeholderEnd(raw string) int {
	rest, found := strings.CutPrefix(strings.TrimLeft(raw, jsonSpace), "{}")
	if !found || !strings.HasPrefix(trimSpace(rest), "{") {
		return 0
	}
	return len(raw) - len(rest)
}

// feed gives the parser the raw text up to an offset.
func (p *Part) feed(end int) error {
	start := p.arguments.fed
	p.arguments.fed = max(start, end)
	return p.parse(p.Raw()[start:p.arguments.fed])
}

// feedSpaces gives the parser spaces in place of the raw text up to an offset.
func (p *Part) feedSpaces(end int) error {
	n := max(end-p.arguments.fed, 0)
	p.arguments.fed += n
	return p.parse(strings.Repeat(" ", n))
}

// findRoot notes the first document, once it has closed.
func (p *Part) findRoot() {
	args := p.arguments
	if args.root != nil || p.parser == nil {
		return
	}
	if docs := p.parser.Kept(); len(docs) > 0 {
		args.root = docs[0]
		args.checked = int(args.root.End)
	}
}

// settleArguments gives the parser the text that was held back at the start, now that
// the call seems to be over. Empty arguments become {}.
func (p *Part) settleArguments() {
	args, raw := p.arguments, p.Raw()
	if p.FreeText {
		return
	}
	// The text is too short to pass a limit, and the parser keeps any other error.
	switch {
	case p.isEmpty():
		_ = p.parse("{}")
		args.fed, args.checked = len(raw), len(raw)
		args.root = &partial.Document{Value: p.snapshot()} // Even a {} that a schema refuses ends the call.
	case args.fed == 0 && args.root == nil:
		_ = p.feed(len(raw))
	}
	if args.root == nil {
		p.findRoot()
	}
	if args.root != nil {
		_ = p.parseTail()
	}
}

// endArguments gives the parser all that is left of a call's text. It returns what cut
// the call, which for empty arguments may be something that cut nothing else.
func (p *Part) endArguments(cutBy string) string {
	raw := p.Raw()
	finished := cutBy == "" && p.choice.Reason().Class != 0
	switch {
	case p.isEmpty() && !finished:
		_ = p.feedSpaces(len(raw))
		if cutBy == "" {
			return "an end with no finish reason"
		}
	case p.FreeText:
		_ = p.feedSpaces(len(raw)) // It makes no document.
	default:
		p.settleArguments()
		_ = p.feed(len(raw)) // The parser keeps any error.
	}
	return cutBy
}
