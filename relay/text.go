package relay

import (
	"bytes"
	"unicode"

	"github.com/jsondrip/jsondrip/internal/display"
)

// A text collects raw text, reasoning or prose between two updates.
type text struct {
	pending []byte
	told    int  // bytes that earlier updates had
	trimmed bool // white space at its start and end is not sent
}

// maxHeldSpace is how much white space may wait for the words after it.
const maxHeldSpace = 256

func (t *text) add(more string) {
	t.pending = append(t.pending, more...)
	if t.trimmed && t.told == 0 {
		t.pending = bytes.TrimLeftFunc(t.pending, unicode.IsSpace)
	}
}

// ready returns what the next update has to send.
func (t *text) ready() []byte {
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
func (t *text) length() int { return t.told + len(t.ready()) }

// size returns the bytes that have been sent or are waiting.
func (t *text) size() int { return t.told + len(t.pending) }

// advance forgets what an update has sent.
func (t *text) advance() {
	if n := len(t.ready()); n > 0 {
		t.pending, t.told = append(t.pending[:0], t.pending[n:]...), t.told+n
	}
}
