package framing

import (
	"bytes"
	"io"
)

// A live connection gives one short event in each read, so the buffer starts small.
// It grows for a longer event, or when reads keep filling it.
const (
	smallRead  = 1 << 10
	largeRead  = 4 << 10
	keptBuffer = 8 << 10 // a larger buffer is let go once its event has been read
)

// A buffer reads a body, and holds the lines of an event until the event is whole.
// go-sse would scan an open event again at every read, which for a huge one takes
// quadratic time.
type buffer struct {
	r     io.Reader
	limit SizeLimit
	err   error // why no more bytes will come

	data    []byte
	held    lineSpan // the open event's lines, each ending with \n
	taken   lineSpan // the last event's lines, until the next read
	next    int      // where the unread bytes start
	afterCR bool     // the last line ended with \r, so a \n now belongs to it
}

// A lineSpan is a range of the buffer's data.
type lineSpan struct{ from, to int32 }

func (b *buffer) unread() []byte { return b.data[b.next:] }

func (b *buffer) holdsLines() bool { return b.held.to > b.held.from }

// fill reads more. It reports false once the body has ended.
func (b *buffer) fill() bool {
	if b.err != nil {
		return false
	}
	if b.next == len(b.data) && !b.holdsLines() && b.next < cap(b.data) && cap(b.data) <= keptBuffer {
		b.data, b.next = b.data[:0], 0 // Usually every byte has been read, and the size is right.
	} else {
		b.makeRoom()
	}
	b.taken = lineSpan{}
	room := b.data[len(b.data):cap(b.data)]
	n, err := b.r.Read(room[:min(len(room), largeRead)])
	b.data, b.err = b.data[:len(b.data)+n], err
	return true
}

// makeRoom moves the bytes that are still needed to the front of a buffer of the right size.
func (b *buffer) makeRoom() {
	held, unread := b.data[b.held.from:b.held.to], b.unread()
	size := max(cap(b.data), smallRead)
	switch needed := len(held) + len(unread); {
	case size-needed < smallRead/2, size < largeRead && len(b.data) == size:
		size *= 2
	case size > keptBuffer && needed < smallRead:
		size = largeRead
	case needed == len(b.data) && b.data != nil:
		return
	}
	if size != cap(b.data) {
		b.data = make([]byte, 0, size)
	}
	b.data = append(append(b.data[:0], held...), unread...)
	b.held, b.next = lineSpan{0, int32(len(held))}, len(held)
}

// peek returns up to n unread bytes, waiting for them unless the body ends.
func (b *buffer) peek(n int) []byte {
	for len(b.unread()) < n && b.fill() {
		continue
	}
	return b.unread()[:min(n, len(b.unread()))]
}

// lineStart skips indentation, and returns the first byte of a line, which is still
// unread. It reports false once the body has ended.
func (b *buffer) lineStart() (byte, bool) {
	for b.next < len(b.data) || b.fill() {
		for ; b.next < len(b.data); b.next++ {
			c := b.data[b.next]
			skipped := c == ' ' || c == '\t' || c == '\n' && b.afterCR
			b.afterCR = false
			if !skipped {
				return c, true
			}
		}
	}
	return 0, false
}

// line returns the rest of the line without its line break, and leaves it unread.
// It is not whole if the body ended first.
func (b *buffer) line() (line []byte, whole bool, err error) {
	for end := 0; ; {
		unread := b.unread()
		rest := unread[end:]
		end += indexOrLen(rest[:indexOrLen(rest, '\n')], '\r')
		if err := b.limit.Check(int(b.held.to-b.held.from) + end + len("\n")); err != nil {
			return nil, false, err
		}
		if end < len(unread) || !b.fill() {
			return unread[:end], end < len(unread), nil
		}
	}
}

func indexOrLen(text []byte, c byte) int {
	if i := bytes.IndexByte(text, c); i >= 0 {
		return i
	}
	return len(text)
}

// skipLine passes over a line of n bytes, and its line break.
func (b *buffer) skipLine(n int) {
	b.next += n
	if b.next < len(b.data) {
		b.afterCR = b.data[b.next] == '\r'
		b.next++
	}
}

// holdLine adds a line of n bytes to the open event.
func (b *buffer) holdLine(n int) {
	from := b.next
	b.skipLine(n)
	if !b.holdsLines() {
		b.held = lineSpan{int32(from), int32(from)}
	}
	if int(b.held.to) != from { // Close the gap that a comment or a CRLF left.
		copy(b.data[b.held.to:], b.data[from:from+n])
	}
	b.held.to += int32(n)
	if int(b.held.to) == len(b.data) { // The body ended with no line break.
		b.data, b.next = append(b.data, 0), b.next+1
	}
	b.data[b.held.to] = '\n'
	b.held.to++
}

// takeLines returns the open event's lines, which are valid until the next read.
func (b *buffer) takeLines() []byte {
	b.taken, b.held = b.held, lineSpan{}
	return b.data[b.taken.from:b.taken.to]
}
