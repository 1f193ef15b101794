package sse

import (
	"bytes"
	"io"
	"strings"
)

const byteOrderMark = "\xEF\xBB\xBF"

// A body is the feed of a response's bytes. go-sse parses its events. In front of
// that are the pieces for what go-sse cannot do:
//
//	buffer     one huge event, which it would scan again at every read
//	bareJSON   a body or an error that is JSON outside any field, which it would skip
//	otherLine  an error field or stray text, which it would skip too
//	lastEvent  an event that the body ends inside, which it would drop
type body struct {
	in     buffer
	events eventParser
	bare   bareJSON

	started bool   // the first bytes have been read
	begun   bool   // something has shown that this is a response
	preface []byte // lines before that, which may be unknown fields or plain text
	status  int    // of the open event, if a comment has given one
}

func (b *body) next() (event, error) {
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
			return event{}, err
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

func (b *body) skipByteOrderMark() {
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

func (b *body) heldEvent() (e event) {
	e.Type, e.Data = b.events.parse(b.in.takeLines())
	e.status, b.status = b.status, 0
	return e
}

// lastEvent returns the event that the body ended inside, and after that, how it ended.
func (b *body) lastEvent() (event, error) {
	switch {
	case b.in.holdsLines():
		e := b.heldEvent()
		e.Cut = true
		return e, nil
	case b.in.err != io.EOF: //nolint:errorlint // io.Reader returns it bare.
		return event{}, dropped(b.in.err)
	case !b.begun && b.preface != nil:
		return event{}, notResponse(string(b.preface))
	}
	return event{}, io.EOF
}
