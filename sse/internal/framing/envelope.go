package framing

// This file lets the source take an event from a body as plain bytes. It may do so only if the
// bytes around the payload, which are its envelope, are those of an event that has been parsed.

import "strings"

// Envelope returns what stands before and after the payload of the event that Next has just
// returned. It reports false unless the payload is bare, or fills the rest of the event's last line.
func (b *Body) Envelope(e *Event) (head, tail string, ok bool) {
	if e.Bare {
		return "", "", true
	}
	lines := b.in.data[b.in.taken.from:b.in.taken.to]
	start := len(lines) - len(e.Data) - len("\n")
	if start < 0 || string(lines[start:len(lines)-1]) != e.Data || strings.Contains(e.Data, "\n") {
		return "", "", false
	}
	if b.in.afterCR {
		return strings.ReplaceAll(string(lines[:start]), "\n", "\r\n"), "\r\n\r\n", true
	}
	return string(lines[:start]), "\n\n", true
}

// Peek passes over what stands between events, as Next would, and waits for the next event's
// first byte. It returns the bytes that have arrived, as far as one event may reach. They are
// valid until the next read. It returns none once the body has ended, or if a comment has
// given the event a status.
func (b *Body) Peek() []byte {
	for {
		first, ok := b.in.lineStart()
		switch {
		case !ok || b.status != 0:
			return nil
		case first == '\n' || first == '\r':
			b.in.skipLine(0)
		case first == ',' && b.bare.inArray:
			b.in.next++
		case first == ':' && b.skipComment():
		default:
			unread := b.in.unread()
			return unread[:min(len(unread), int(b.in.limit))]
		}
	}
}

// skipComment passes over the comment at the start of a line. It reports false if that is too long.
func (b *Body) skipComment() bool {
	line, _, err := b.in.line()
	if err == nil {
		_, _, err = b.otherLine(line)
	}
	return err == nil
}

// Skip passes over a whole event, which is the first size bytes from [Body.Peek].
func (b *Body) Skip(size int) { b.in.next += size }
