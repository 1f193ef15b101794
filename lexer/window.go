package lexer

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// This file keeps the text that the lexer can still see, and turns offsets into lines and
// columns. The window always holds the unread text, the open key or number, and lookBehind
// bytes before those. No step may look further back, or its result would depend on how the
// text was split.

const (
	minWindow  = 1024
	slack      = 16 // spare bytes after the text, so that a word can be read or written at its end
	lookBehind = 48 // bytes kept behind the held text, for excerpts and for looking back
)

// A window is the part of the text that the lexer can still see. Every piece is
// copied into it, so that a token or a look ahead never spans two buffers.
type window struct {
	buf          []byte
	pos          int   // the next byte to read
	contentStart int   // where the unreported content of the open string or key starts
	tokenStart   int   // where the open key or number starts
	room         int   // how long buf may grow before makeRoom and hideExcess must run
	base         int64 // the offset of buf[0] in the text

	limit  int64 // the offset that the open document may not pass
	hidden int   // how many bytes past limit wait behind len(buf)

	bufStart    location // the location of buf[0]
	lastLocated location // where the next count of lines can go on from
}

// makeRoom drops what has been read, so that n more bytes fit.
func (l *Lexer) makeRoom(n int) {
	held := l.pos
	if l.state == inKey || l.state == inNumber {
		held = l.tokenStart
	}
	drop := max(held-lookBehind, 0)
	if l.prose.trail.mention { // A mention's text is reported again at its end.
		drop = max(held-MaxMention, 0)
	}
	l.bufStart = l.locationOf(drop)

	kept := l.buf[drop:]
	need := len(kept) + n + slack
	if size := max(minWindow, need+min(need, len(kept)+minWindow)); need > cap(l.buf) || cap(l.buf) > 8*size {
		l.buf = make([]byte, 0, size)
	}
	l.buf = append(l.buf[:0], kept...)
	l.base += int64(drop)
	l.pos, l.contentStart, l.tokenStart = l.pos-drop, l.contentStart-drop, l.tokenStart-drop
}

// hideExcess hides the text past the size limit, so that a document that is too
// large gives the same tokens however it was split.
func (w *window) hideExcess() {
	w.room = int(min(int64(cap(w.buf)-slack), w.limit-w.base))
	if over := w.base + int64(len(w.buf)) - w.limit; over > 0 {
		w.hidden += int(over)
		w.buf = w.buf[:len(w.buf)-int(over)]
	}
}

// setLimit moves the size limit, and shows or hides text to match.
func (w *window) setLimit(limit int64) {
	w.limit = limit
	if w.hidden > 0 {
		w.buf, w.hidden = w.buf[:len(w.buf)+w.hidden], 0
	}
	w.hideExcess()
}

// offset returns the offset of the position in the whole text.
func (w *window) offset() int64 { return w.base + int64(w.pos) }

// A location is an offset with the newlines before it, and the characters since
// the last of them. Lines are counted as text leaves the window, in bulk, which
// keeps the count out of the grammar's loop.
type location struct {
	offset       int64
	line, column int
	indent       int // the spaces and tabs that begin its line
}

// locationOf returns the location of buf[i].
func (w *window) locationOf(i int) location {
	p := w.lastLocated
	if p.offset > w.base+int64(i) {
		p = w.bufStart
	}
	text := w.buf[p.offset-w.base : i]
	if lines := bytes.Count(text, []byte{'\n'}); lines > 0 {
		p.line, p.column, p.indent = p.line+lines, 0, 0
		text = text[bytes.LastIndexByte(text, '\n')+1:]
	}
	for i := 0; p.indent == p.column+i && i < len(text) && (text[i] == ' ' || text[i] == '\t'); i++ {
		p.indent++
	}
	p.offset, p.column = w.base+int64(i), p.column+characters(text)
	w.lastLocated = p
	return p
}

// characters counts the bytes that do not continue a character. Unlike
// utf8.RuneCount, it adds up over any split of the text.
func characters(text []byte) int {
	n := len(text)
	continuing := func(word uint64) uint64 { return word &^ (word << 1) & highBits }
	for le := binary.LittleEndian; len(text) >= 32; text = text[32:] {
		if a, b, c, d := le.Uint64(text), le.Uint64(text[8:]), le.Uint64(text[16:]), le.Uint64(text[24:]); (a|b|c|d)&highBits != 0 {
			n -= bits.OnesCount64(continuing(a) | continuing(b)>>1 | continuing(c)>>2 | continuing(d)>>3)
		}
	}
	for _, c := range text {
		if !utf8.RuneStart(c) {
			n--
		}
	}
	return n
}

// A Position is a place in the text.
type Position struct {
	Offset int64 // bytes before it
	Line   int   // from 1
	Column int   // in characters, from 1

	// Before is the last few characters before the position, and At the one at
	// it, if there is one. Both are as the text had them.
	Before, At string
}

// Locate returns the position of an offset, which must be that of a token just
// returned, or [Lexer.Offset].
func (l *Lexer) Locate(offset int64) Position {
	i := int(min(max(offset-l.base, 0), int64(len(l.buf))))
	p := l.locationOf(i)
	start := max(i-lookBehind, 0)
	for start < i && !utf8.RuneStart(l.buf[start]) {
		start++
	}
	_, size := utf8.DecodeRune(l.buf[i:])
	return Position{
		Offset: p.offset, Line: p.line + 1, Column: p.column + 1,
		Before: string(l.buf[start:i]), At: string(l.buf[i : i+size]),
	}
}

// Offset returns the number of bytes that the lexer has been given, or if a
// limit stopped it, the number that it had read by then.
func (l *Lexer) Offset() int64 { return l.base + int64(len(l.buf)) }
