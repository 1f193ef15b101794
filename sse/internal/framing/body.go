package framing

import (
	"bytes"
	"io"
	"strings"

	gosse "github.com/tmaxmax/go-sse"

	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

const byteOrderMark = "\xEF\xBB\xBF"

// A Body is the feed of a response's bytes. It finds where each event ends, and go-sse
// parses the event's fields. These pieces do what go-sse cannot:
//
//	buffer     one huge event, which go-sse would scan again at every read
//	bareJSON   a body or an error that is JSON outside any field, which go-sse would skip
//	otherLine  an error field or stray text, which go-sse would skip too
//	lastEvent  an event that the body ends inside, which go-sse would drop
type Body struct {
	in      buffer
	events  eventParser
	bare    bareJSON
	isKnown func(payload.Value) bool // reports whether a payload has the shape of some format

	started bool   // the first bytes have been read
	begun   bool   // something has shown that this is a response
	preface []byte // the lines until then, which may be unknown fields or plain text
	status  int    // the open event's HTTP status, if a comment has given one
}

// NewBody returns the feed of r. An object that stands outside any field can only be found by
// reading its JSON, so the body leaves it in index, and marks its event as bare.
func NewBody(r io.Reader, limit SizeLimit, index *payload.Index, isKnown func(payload.Value) bool) *Body {
	return &Body{in: buffer{r: r, limit: limit}, bare: bareJSON{index: index}, isKnown: isKnown}
}

// Next returns the next event. It never waits for a byte that the event does not need.
func (b *Body) Next() (Event, error) {
	if !b.started {
		b.started = true
		b.skipByteOrderMark()
	}
	for {
		first, ok := b.in.lineStart()
		switch {
		case !ok:
			return b.lastEvent()
		case first == '\n' || first == '\r':
			b.in.skipLine(0)
			if b.in.holdsLines() {
				return b.heldEvent(), nil
			}
			continue
		case b.bare.startsWith(first) && b.in.holdsLines():
			return b.heldEvent(), nil
		case b.bare.startsWith(first):
			if e, found, err := b.readBare(first); found || err != nil {
				return e, err
			}
			continue
		}

		line, whole, err := b.in.line()
		switch {
		case err != nil:
			return Event{}, err
		case !whole && startsFieldName(line):
			b.in.skipLine(len(line))
		case isField(line, "data") || isField(line, "event"):
			b.begun = true
			b.in.holdLine(len(line))
		default:
			if e, found, err := b.otherLine(line); found || err != nil {
				return e, err
			}
		}
	}
}

func (b *Body) skipByteOrderMark() {
	if bytes.Equal(b.in.peek(1), []byte(byteOrderMark[:1])) && string(b.in.peek(len(byteOrderMark))) == byteOrderMark {
		b.in.next += len(byteOrderMark)
	}
}

// isField reports whether a line is the field of this name. Its colon is optional.
func isField(line []byte, name string) bool {
	return len(line) >= len(name) && string(line[:len(name)]) == name && (len(line) == len(name) || line[len(name)] == ':')
}

// startsFieldName reports whether a line that was cut might have become a known field.
func startsFieldName(line []byte) bool {
	for _, name := range []string{"data", "event", "id", "retry", "error"} {
		if len(line) <= len(name) && strings.HasPrefix(name, string(line)) {
			return true
		}
	}
	return false
}

// heldEvent returns the event whose lines the buffer holds.
func (b *Body) heldEvent() (e Event) {
	e.Type, e.Data = b.events.parse(b.in.takeLines())
	e.Status, b.status = b.status, 0
	return e
}

// lastEvent returns the event that the body ended inside, and after that, how it ended.
func (b *Body) lastEvent() (Event, error) {
	switch {
	case b.in.holdsLines():
		e := b.heldEvent()
		e.Cut = true
		return e, nil
	case b.in.err != io.EOF: //nolint:errorlint // io.Reader returns it bare.
		return Event{}, fault.Dropped(b.in.err)
	case !b.begun && b.preface != nil:
		return Event{}, fault.NotResponse(string(b.preface))
	}
	return Event{}, io.EOF
}

// An eventParser has go-sse read the fields of one event at a time. Keeping one
// reader of go-sse for the whole body would save a tenth of a microsecond for each
// event, but would take a goroutine and 7 KB for as long as the stream is open.
type eventParser struct {
	lines  []byte
	ending string // the last line's break, and the blank line that ends an event
	config gosse.ReadConfig
}

// longLine is how much of an event's last line go-sse is given, if that line is data.
const longLine = 512

// parse reads an event's lines, each of which ends with \n.
//
// go-sse looks for line breaks a byte at a time, and starts again whenever its buffer grows. The
// rest of a long line can hold no field, so it is added to the data that go-sse has found.
func (p *eventParser) parse(lines []byte) (eventType, data string) {
	var rest []byte
	if len(lines) > longLine {
		last := lastLine(lines)
		if len(last) > longLine && isField(last, "data") {
			rest = last[longLine:]
		}
	}
	p.lines, p.ending = lines[:len(lines)-len(rest)-len("\n")], "\n\n"
	p.config.MaxEventSize = len(p.lines) + len(p.ending) // It is also the size of go-sse's buffer.

	for e := range gosse.Read(p, &p.config) { //nolint:errcheck // The event fits, and Read does not fail.
		eventType, data = e.Type, e.Data
		break
	}
	p.lines = nil
	if rest != nil {
		data += string(rest)
	}
	return eventType, data
}

// lastLine returns the last of some lines, without its line break.
func lastLine(lines []byte) (last []byte) {
	for line := range bytes.Lines(lines) {
		last = line
	}
	return last[:len(last)-len("\n")]
}

// Read gives go-sse the lines, and then their ending.
func (p *eventParser) Read(buf []byte) (int, error) {
	n := copy(buf, p.lines)
	more := copy(buf[n:], p.ending)
	p.lines, p.ending = p.lines[n:], p.ending[more:]
	if p.ending == "" {
		return n + more, io.EOF
	}
	return n + more, nil
}
