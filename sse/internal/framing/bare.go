package framing

// This file reads the JSON that stands outside any SSE field. Such an object has no line break
// or blank line to end it, so the lexer finds its end, and indexes it on the way.

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// bareJSON is the state of the JSON that stands outside any SSE field: one object,
// one on each line, or the elements of an array.
type bareJSON struct {
	index   *payload.Index // where each object is indexed
	inArray bool           // the objects are the elements of an array
	isArray bool           // that array began the body, so its end is the body's end
}

// startsWith reports whether a line's first byte is bare JSON.
func (j *bareJSON) startsWith(c byte) bool {
	if j.inArray {
		return c == '{' || c == ',' || c == ']'
	}
	return c == '{' || c == '['
}

// readBare reads an object, or one byte of the array around the objects.
func (b *Body) readBare(first byte) (e Event, found bool, err error) {
	if !b.begun && b.preface != nil {
		return e, false, fault.NotResponse(string(b.preface))
	}
	if first == '{' {
		if !b.readObjectLine() {
			err = b.readObject()
		}
		b.begun = true
		return Event{Data: b.bare.index.Source(), Bare: true}, err == nil, err
	}

	b.in.next++
	if first == '[' {
		b.bare.isArray = !b.begun
	}
	b.bare.inArray = first != ']'
	return Event{ArrayEnd: true}, first == ']' && b.bare.isArray, nil
}

// maxObjectLine is how far readObjectLine looks for the end of a line.
const maxObjectLine = 2 << 10

// readObjectLine reads an object that fills a short line which has all arrived, as in
// NDJSON. A payload that is parsed whole can reuse the index of the last one.
func (b *Body) readObjectLine() bool {
	if b.in.next > 0 && b.in.data[b.in.next-1] != '\n' {
		return false
	}
	unread := b.in.unread()
	line, _, whole := bytes.Cut(unread[:min(len(unread), maxObjectLine)], []byte("\n"))
	line = bytes.TrimSuffix(line, []byte("\r"))
	if !whole || line[len(line)-1] != '}' || b.bare.index.Parse(string(line)) != nil {
		return false
	}
	b.in.next += len(line)
	return true
}

// readObject reads an object as it arrives. It can end only at a brace, so stopping
// at each one keeps the lexer out of whatever follows it.
func (b *Body) readObject() error {
	var text strings.Builder
	p := b.bare.index
	p.Reset()
	defer p.ReleaseLexer()
	for !p.IsWhole() {
		if len(b.in.peek(1)) == 0 {
			if b.in.err == io.EOF { //nolint:errorlint // io.Reader returns it bare.
				return fault.ErrCutEvent
			}
			return fault.Dropped(b.in.err)
		}
		piece := b.in.unread()
		piece = piece[:min(indexOrLen(piece, '}')+1, len(piece))]
		b.in.next += len(piece)
		text.Grow(len(piece)) // Grow doubles the buffer, where Write would grow by a quarter.
		text.Write(piece)
		if err := b.in.limit.Check(text.Len()); err != nil {
			return err
		}
		if err := p.Extend(text.String()); err != nil {
			return b.badObject(err, text.String())
		}
	}
	return nil
}

// badObject returns the error for an object that is not JSON. At the start of a body, and with
// no known shape, it is more likely a model's own text than a damaged response.
func (b *Body) badObject(cause error, text string) error {
	if syntax, ok := errors.AsType[*lexer.SyntaxError](cause); ok {
		text = text[:min(int(syntax.Offset)+1, len(text))] // What follows depends on the size of the reads.
		if !b.begun && !b.isKnown(b.bare.index.Root()) {
			return fault.NotResponse(text)
		}
	}
	return fault.Unreadable(cause, text)
}
