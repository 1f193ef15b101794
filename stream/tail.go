package stream

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/tags"
	"github.com/jsondrip/jsondrip/partial"
)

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
