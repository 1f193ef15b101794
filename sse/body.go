package sse

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/jsondrip/jsondrip/lexer"
)

const (
	readSize      = 2 << 10 // an open stream holds about four buffers of this size
	byteOrderMark = "\xEF\xBB\xBF"
)

// A body is the feed of a response's bytes, and the reader in front of the SSE
// parser. It hands that parser only whole events, since it would rescan an open
// one at every read and drop a last one that lacks its blank line. It keeps back
// what is not SSE, which the parser would pass over in silence: bare JSON, whether
// that is all of the body or an error within it, and stray text.
type body struct {
	r     io.Reader
	limit sizeLimit
	*buffers
	unread  []byte // of the last read
	readErr error
	err     error // what follows the events that are ready

	parser eventParser
	event  int // where the open event starts
	line   int // where the open line starts

	payload  *payload
	object   strings.Builder // the open bare payload
	inObject bool

	mark    int  // bytes of the byte order mark that have passed
	afterCR bool // a \n now ends no line
	begun   bool // something showed this to be a response
	inArray bool
	isArray bool // the array began the body
}

// buffers pass from one response to the next, since most responses are short.
type buffers struct {
	buf   []byte
	lines []byte // whole events, then the open event's lines, then the open line
}

var bufferPool = sync.Pool{New: func() any {
	return &buffers{make([]byte, readSize), make([]byte, 0, readSize+readSize/4)}
}}

func (b *body) next() (event, error) {
	for {
		if e, ok := b.parser.take(); ok {
			return event{Event: e}, nil
		}
		switch {
		case b.err != nil:
			b.recycle()
			return event{}, b.err
		case len(b.unread) == 0 && b.readErr != nil:
			b.err = b.finish()
		case len(b.unread) == 0:
			b.fill()
		case b.inObject:
			if b.err = b.readObject(); b.err == nil && !b.inObject {
				return event{Event: Event{Data: b.payload.text}, bare: true}, nil
			}
		case b.inArray && b.unread[0] == ']' && len(b.lines) == 0:
			if b.unread, b.inArray = b.unread[1:], false; b.isArray {
				return event{arrayEnd: true}, nil
			}
		default:
			b.err = b.readLines()
			b.dispatch()
		}
	}
}

func (b *body) release() { b.parser.release() }

// recycle is not left to release, so that even a Close made by mistake during a read
// cannot hand another response the buffer being filled.
func (b *body) recycle() {
	if b.buffers != nil && cap(b.lines) <= keptSize {
		b.lines = b.lines[:0]
		bufferPool.Put(b.buffers)
	}
	b.buffers, b.unread = nil, nil
}

func (b *body) fill() {
	n, err := b.r.Read(b.buf)
	b.unread, b.readErr = b.buf[:n], err
	for ; b.mark < len(byteOrderMark) && len(b.unread) > 0; b.mark++ {
		if b.unread[0] == byteOrderMark[b.mark] {
			b.unread = b.unread[1:]
		} else {
			b.lines, b.mark = append(b.lines, byteOrderMark[:b.mark]...), len(byteOrderMark)
		}
	}
}

// readLines takes lines until the bytes run out or bare JSON is due.
func (b *body) readLines() error {
	hasCR := bytes.IndexByte(b.unread, '\r') >= 0
	for len(b.unread) > 0 {
		c, afterCR := b.unread[0], b.afterCR
		if b.afterCR = false; len(b.lines) == b.line {
			switch {
			case c == ' ', c == '\t', c == '\n' && afterCR, c == ',' && b.inArray:
				b.unread = b.unread[1:]
				continue
			case c == '[' && !b.inArray:
				b.unread, b.inArray, b.isArray = b.unread[1:], true, !b.begun
				continue
			case c == '{', c == ']' && b.inArray:
				b.inObject = c == '{'
				b.endEvent()
				return nil
			}
		}

		end := indexOrLen(b.unread, '\n')
		if hasCR {
			end = indexOrLen(b.unread[:end], '\r')
		}
		b.lines = append(b.lines, b.unread[:end]...)
		if err := b.limit.check(len(b.lines) - b.event); err != nil {
			return err
		}
		if b.unread = b.unread[end:]; len(b.unread) > 0 {
			b.afterCR, b.unread = b.unread[0] == '\r', b.unread[1:]
			if err := b.endLine(); err != nil {
				return err
			}
		}
	}
	return nil
}

func indexOrLen(text []byte, c byte) int {
	if i := bytes.IndexByte(text, c); i >= 0 {
		return i
	}
	return len(text)
}

// endLine keeps the open line for the parser, drops it, or refuses it.
func (b *body) endLine() error {
	line := b.lines[b.line:]
	if len(line) == 0 {
		b.endEvent()
		return nil
	}
	switch name, rest, isField := cutField(line); {
	case string(name) == "data" || string(name) == "event":
		b.lines = append(b.lines, '\n')
	case isField && strings.EqualFold(string(name), "error") && (b.begun || name[0] == 'e'):
		message := string(rest)
		b.lines = b.lines[:b.line]
		b.endEvent()
		b.lines = append(b.lines, "event:error\ndata:"+message+"\n"...)
	case isField && (b.begun || len(name) == 0 || string(name) == "id" || string(name) == "retry"):
		b.lines = b.lines[:b.line]
	default:
		return b.stray()
	}
	b.line, b.begun = len(b.lines), true
	return nil
}

// cutField splits a line at its colon, if a field's name or nothing comes before.
func cutField(line []byte) (name, rest []byte, isField bool) {
	for i, c := range line {
		switch {
		case c == ':':
			return line[:i], line[i+1:], true
		case 'a' <= c|0x20 && c|0x20 <= 'z', '0' <= c && c <= '9', c == '-', c == '_':
		default:
			return nil, nil, false
		}
	}
	return line, nil, false
}

func (b *body) endEvent() {
	if len(b.lines) > b.event {
		b.lines = append(b.lines, '\n')
	}
	b.event, b.line = len(b.lines), len(b.lines)
}

// dispatch hands the whole events to the parser.
func (b *body) dispatch() {
	if b.event == 0 {
		return
	}
	b.parser.parse(b.lines[:b.event])
	open := b.lines[b.event:]
	if b.event > keptSize {
		b.lines = nil
	}
	b.lines, b.line, b.event = append(b.lines[:0], open...), b.line-b.event, 0
}

var htmlPage = regexp.MustCompile(`(?i)^<(!doctype )?html\b`)

// stray describes an open line that is neither SSE nor JSON, such as the start of
// a proxy's error page.
func (b *body) stray() error {
	text := string(b.lines[b.line:])
	b.lines = b.lines[:b.line]
	b.endEvent()
	if text[0] == '<' { // A page's first line says little.
		page, _ := io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(b.unread), b.r), readSize))
		text += "\n" + string(page)
	}
	if !b.begun && !htmlPage.MatchString(text) {
		return notResponse(text)
	}
	return errorIn(value{}, text)
}

// readObject reads on in a bare payload. It can end only at a brace, so stopping
// at each one keeps the lexer out of whatever follows it.
func (b *body) readObject() error {
	if b.object.Len() == 0 {
		b.object.Grow(min(len(b.payload.text)+len(b.payload.text)/8, readSize))
		b.payload.reset()
	}
	for len(b.unread) > 0 && !b.payload.whole {
		n := min(indexOrLen(b.unread, '}')+1, len(b.unread))
		b.object.Write(b.unread[:n])
		b.unread = b.unread[n:]
		if err := b.limit.check(b.object.Len()); err != nil {
			return err
		}
		if err := b.payload.extend(b.object.String()); err != nil {
			return b.badObject(err)
		}
	}
	if b.payload.whole {
		b.object, b.inObject, b.begun = strings.Builder{}, false, true
	}
	return nil
}

func (b *body) badObject(cause error) error {
	text := b.object.String()
	if fault, ok := errors.AsType[*lexer.SyntaxError](cause); ok {
		text = text[:min(int(fault.Offset)+1, len(text))] // What follows depends on the size of the reads.
		if _, known := formatOf(b.payload.root()); !known && !b.begun {
			return notResponse(text)
		}
	}
	return unreadable(cause, text)
}

// finish deals with what is open when the bytes end, and returns how they ended.
func (b *body) finish() error {
	err := b.readErr
	if err != io.EOF { //nolint:errorlint // io.Reader returns it bare.
		err = dropped(err)
	} else if b.inObject {
		err = errCutEvent
	}

	if line := string(b.lines[b.line:]); line != "" && isFieldStart(line) {
		b.lines = b.lines[:b.line]
	} else if line != "" {
		if stray := b.endLine(); stray != nil {
			b.dispatch()
			return stray
		}
	}
	if len(b.lines) > b.event {
		b.endEvent()
		b.dispatch()
		b.parser.markCut()
	}
	return err
}

func isFieldStart(text string) bool {
	for _, name := range []string{"data", "event", "id", "retry", "error"} {
		if strings.HasPrefix(name, text) {
			return true
		}
	}
	return false
}
