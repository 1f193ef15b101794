package feed

import (
	"bytes"
	"unicode"

	"github.com/jsondrip/jsondrip/internal/display"
)

// A Text collects raw text, reasoning or prose between two updates.
type Text struct {
	pending []byte
	told    int  // bytes that earlier updates had
	trimmed bool // white space at its start and end is not sent
}

// maxHeldSpace is how much white space may wait for the words after it.
const maxHeldSpace = 256

func (t *Text) add(more string) {
	t.pending = append(t.pending, more...)
	if t.trimmed && t.told == 0 {
		t.pending = bytes.TrimLeftFunc(t.pending, unicode.IsSpace)
	}
}

// Ready returns what the next update has to send.
func (t *Text) Ready() []byte {
	ready, _ := display.WholeCharacters(t.pending)
	if t.trimmed {
		words := bytes.TrimRightFunc(ready, unicode.IsSpace)
		if len(ready)-len(words) <= maxHeldSpace {
			return words
		}
	}
	return ready
}

// length returns the bytes that have been sent or are ready.
func (t *Text) length() int { return t.told + len(t.Ready()) }

// size returns the bytes that have been sent or are waiting.
func (t *Text) size() int { return t.told + len(t.pending) }

// advance forgets what an update has sent.
func (t *Text) advance() {
	if n := len(t.Ready()); n > 0 {
		t.pending, t.told = append(t.pending[:0], t.pending[n:]...), t.told+n
	}
}
