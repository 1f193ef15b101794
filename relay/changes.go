package relay

import (
	"slices"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/patch"
	"github.com/jsondrip/jsondrip/stream"
)

// changes is what has happened since the last update, in the order to tell it.
type changes struct {
	restarted   bool
	withdrawals []place
	documents   []*document // those that grew or ended, and still stand
	text        []byte
	reasoning   []byte

	restarts int
	parts    map[*stream.Part]*part
}

type part struct {
	number int
	open   *document
}

// A place says which document of which part.
type place struct{ part, index int }

// A document is copied from the stream, which only its own goroutine may touch.
type document struct {
	place
	choice int
	call   *stream.Call // if it is a tool call's arguments
	value  partial.Value
	ended  bool
	err    error
	listed bool // it is in changes.documents

	patches patch.Encoder
	sent    partial.Value // what the receiver has
	told    bool          // the receiver knows of it
}

// note takes in one event of [stream.Stream.Updates].
func (c *changes) note(event stream.Event, config *config) {
	p := event.Part
	if event.Kind == stream.Restarted {
		*c = changes{restarted: true, restarts: c.restarts + 1}
		return
	}
	if p == nil || p.Server {
		return
	}
	switch event.Kind {
	case partial.DocumentGrew, partial.DocumentClosed, partial.DocumentFailed:
		own := c.partOf(p)
		if own.open == nil {
			own.open = &document{place: place{own.number, event.Document.Index}, choice: p.Choice}
		}
		d := own.open
		if c.grow(d, p, event.Value); event.Kind != partial.DocumentGrew {
			d.ended, d.err, own.open = true, event.Document.Err, nil
		}
	case partial.Withdrawn:
		from := place{c.partOf(p).number, event.Document.Index}
		c.withdrawals, c.documents = append(c.withdrawals, from), from.withdraw(c.documents)
	case partial.Reasoning:
		if config.reasoning && p.Choice == 0 {
			c.reasoning = append(c.reasoning, event.Text...)
		}
	case stream.Received:
		if config.rawText && p.Choice == 0 && p.Kind == stream.TextPart {
			c.text = append(c.text, event.Text...)
		}
	}
}

func (c *changes) partOf(p *stream.Part) *part {
	if c.parts == nil {
		c.parts = map[*stream.Part]*part{}
	}
	if c.parts[p] == nil {
		c.parts[p] = &part{number: len(c.parts)}
	}
	return c.parts[p]
}

func (c *changes) grow(d *document, p *stream.Part, snapshot partial.Value) {
	if d.value = snapshot; !d.listed {
		d.listed, c.documents = true, append(c.documents, d)
	}
	if p.Kind == stream.ToolPart && (d.call == nil || *d.call != p.Call) {
		d.call = new(p.Call)
	}
}

// reset forgets what an update has told.
func (c *changes) reset() {
	for _, d := range c.documents {
		d.listed = false
	}
	clear(c.documents)
	c.restarted, c.withdrawals, c.documents = false, c.withdrawals[:0], c.documents[:0]
	c.text, c.reasoning = c.text[len(wholeCharacters(c.text)):], c.reasoning[len(wholeCharacters(c.reasoning)):]
}

// takeBack reports whether the changes take back a document of an earlier update.
func (c *changes) takeBack(d *document) bool {
	return c.restarted || slices.ContainsFunc(c.withdrawals, func(from place) bool { return from.covers(d) })
}

// covers reports whether a withdrawal from this place on takes d with it.
func (from place) covers(d *document) bool { return d.part == from.part && d.index >= from.index }

// withdraw removes the documents that it covers. A part's documents are in order,
// so it looks back only as far as one that stays.
func (from place) withdraw(documents []*document) []*document {
	i := len(documents)
	for i > 0 && (documents[i-1].part != from.part || from.covers(documents[i-1])) {
		i--
	}
	return documents[:i+len(slices.DeleteFunc(documents[i:], from.covers))]
}

// nextPatch returns the operations that bring the receiver up to date, if any are
// due. It reuses the buffer.
func (d *document) nextPatch(buffer []byte) []byte {
	if d.ended {
		buffer = d.patches.Flush(buffer[:0], d.value)
	} else {
		buffer = d.patches.Extend(buffer[:0], d.value)
	}
	if len(buffer) > 0 {
		d.sent = d.value
	}
	return buffer
}

// wholeCharacters leaves out the start of a character whose end is in the next delta.
func wholeCharacters(text []byte) []byte {
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return text[:i]
		}
	}
	return text
}
