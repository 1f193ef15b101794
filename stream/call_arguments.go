package stream

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/tags"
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

// staysInArguments reports whether the call's root is open, and cannot close in this text. If the
// parser has had all the text before it, parseArguments would then pass it on as it is.
func (p *Part) staysInArguments(text string) bool {
	return p.arguments.root == nil && !p.FreeText && strings.IndexByte(text, '}') < 0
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

// A tail is what follows the root of a call's arguments. Only space, a surplus closer, a
// special token and a repeat of the whole are harmless there.
type tail struct {
	checked int  // the raw text is harmless up to here
	stray   bool // the text after that is not harmless

	repeats engine.Parser // reads what may be a repeat; nil until there is one
	read    int           // how far into the raw text that parser has come
}

// parseTail checks the tail so far, and gives the parser all of it that is settled.
func (p *Part) parseTail() error {
	args, raw := p.arguments, p.Raw()
	for !args.stray && args.checked < len(raw) {
		rest := raw[args.checked:]
		size, undecided := harmlessStart(rest)
		switch {
		case undecided && !p.attempt.sealed:
			return p.feed(args.checked) // The next delta will tell.
		case size > 0:
			args.checked += size
		case rest[0] == '{':
			if err := p.feed(args.checked); err != nil {
				return err
			}
			if !args.passCopies(raw, args.root) && !args.passRepeat(raw, args.root) {
				continue
			}
			if args.checked < args.read {
				return nil // The repeat goes on in the next delta.
			}
			if err := p.feedSpaces(args.checked); err != nil {
				return err
			}
		default:
			args.stray = true
		}
	}
	return p.feed(len(raw))
}

// harmlessStart returns the size of the space, closer or special token that begins text. It
// also reports whether more text could change that.
func harmlessStart(text string) (size int, undecided bool) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case !utf8.FullRuneInString(text):
		return 0, true
	case unicode.IsSpace(r) || strings.ContainsRune("}]｝］", r):
		return size, false
	}
	tag, undecided := tags.Match(text)
	if tag.OpensBlock() {
		return 0, undecided
	}
	return tag.Size, undecided
}

// strayStart returns the text before a call's root, from the first thing that matters. It passes
// over what is harmless in a tail, a byte order mark, and the {} or null of a placeholder.
func strayStart(text string) string {
	for {
		size, _ := harmlessStart(text)
		rest := text[size:]
		for _, filler := range []string{"\ufeff", "{}", "null"} {
			rest = strings.TrimPrefix(rest, filler)
		}
		if len(rest) == len(text) {
			return text
		}
		text = rest
	}
}

// passCopies passes the repeats that are the same byte for byte, which need no parser, and
// reports whether there were any.
func (t *tail) passCopies(raw string, root *partial.Document) bool {
	start, original := t.checked, raw[root.Start:root.End]
	for t.read <= start && original != "" && strings.HasPrefix(raw[t.checked:], original) {
		t.checked += len(original)
	}
	return t.checked > start
}

// passRepeat reads on in an object that follows the root, and reports whether it may be a
// repeat. If it proves to be one, it counts as checked. Values are compared and not
// bytes, because a provider that sends the whole again may space and escape it anew.
func (t *tail) passRepeat(raw string, root *partial.Document) bool {
	if t.repeats == nil {
		t.repeats = engine.NewParser()
		t.repeats.ReadArguments()
		t.repeats.Listen()
	}
	// A \u escape is at most six times as long as its character.
	limit := t.checked + 6*int(root.End-root.Start) + maxHeld
	var event partial.Event
	t.read = max(t.read, t.checked)
	for t.read < len(raw) {
		piece := raw[t.read:]
		if closer := strings.IndexByte(piece, '}'); closer >= 0 {
			piece = piece[:closer+1]
		}
		t.read += len(piece)
		if t.read > limit {
			t.stray = true
			return false
		}
		_, _ = t.repeats.WriteString(piece) // An error comes as an event too.
		for t.repeats.Step(true, &event) {
			switch {
			case event.Kind == partial.DocumentClosed && event.Value.Equal(root.Value) && int(event.Document.End-event.Document.Start) == t.read-t.checked:
				t.checked = t.read
				return true
			case event.Kind == partial.DocumentClosed, event.Kind == partial.DocumentFailed:
				t.stray = true
				return false
			}
		}
	}
	return true
}
