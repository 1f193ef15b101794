package framing

// This file lets the source take an event from a body without having it parsed, if the bytes
// around its payload are those of an event that has been parsed before.

import (
	"strings"
)

// An Envelope is what stands around a payload in a body. The zero Envelope fits no event.
type Envelope struct {
	head  string // event: delta⏎data:␣
	tail  string // ⏎⏎
	known bool
}

// EnvelopeOf returns the envelope of the event that Next has just returned. It is zero unless
// the payload is bare, or fills the rest of the event's last line.
func (b *Body) EnvelopeOf(e *Event) Envelope {
	if e.Bare {
		return Envelope{known: true}
	}
	lines := b.in.data[b.in.taken.from:b.in.taken.to]
	start := len(lines) - len(e.Data) - len("\n")
	if start < 0 || string(lines[start:len(lines)-1]) != e.Data || strings.Contains(e.Data, "\n") {
		return Envelope{}
	}
	head := string(lines[:start])
	if b.in.afterCR {
		return Envelope{strings.ReplaceAll(head, "\n", "\r\n"), "\r\n\r\n", true}
	}
	return Envelope{head, "\n\n", true}
}

// PeekPayload waits for the first byte of the next event. If the event starts with the envelope's
// head, it returns the bytes that have arrived after that, which are valid until the next read.
func (b *Body) PeekPayload(in *Envelope) []byte {
	for {
		first, ok := b.in.lineStart()
		switch {
		case !ok || !in.known || b.status != 0:
			return nil
		case first == '\n' || first == '\r':
			b.in.skipLine(0)
		case first == ',' && b.bare.inArray:
			b.in.next++
		case first == ':' && b.skipComment():
		case hasPrefix(b.in.unread(), in.head):
			return b.in.unread()[len(in.head):]
		default:
			return nil
		}
	}
}

// skipComment passes over the comment at the start of a line, as Next would. It reports false
// if that is too long.
func (b *Body) skipComment() bool {
	line, _, err := b.in.line()
	if err == nil {
		_, _, err = b.otherLine(line)
	}
	return err == nil
}

// TakePayload passes over the event whose payload is the first size bytes from
// [Body.PeekPayload]. It does nothing and reports false unless the envelope's tail follows
// them, and the event is within the limit.
func (b *Body) TakePayload(in *Envelope, size int) bool {
	end := len(in.head) + size
	whole := end + len(in.tail)
	if !hasPrefix(b.in.unread()[end:], in.tail) || whole > int(b.in.limit) {
		return false
	}
	b.in.next += whole
	return true
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}
