package lexer

import "encoding/binary"

// This file takes the pieces of the text in. Most of a model's tokens are a few bytes in the
// middle of a string, so ScanString handles those without entering the grammar. That short cut
// gives exactly the tokens that scan would, and leaves all else to it.

// Scan reads the next piece of text and returns the tokens that it settles.
// They are valid until the next call that returns tokens. Memory grows with the
// piece, so hand over a large text a few kilobytes at a time.
func (l *Lexer) Scan(piece []byte) []Token { return scanAny(l, piece) }

// scanAny appends a piece of any size to the window, and reads it.
func scanAny[Text []byte | string](l *Lexer, piece Text) []Token {
	if len(l.buf)+len(piece) > l.room {
		l.makeRoom(len(piece))
	}
	l.buf = append(l.buf, piece...)
	l.hideExcess()
	return l.scan()
}

// ScanString is [Lexer.Scan] for a string. It is the quicker of the two for a short piece.
func (l *Lexer) ScanString(piece string) []Token {
	n, end := uint(len(piece)), len(l.buf)
	if n-1 >= wordSize || end+int(n) > l.room {
		return scanAny(l, piece)
	}

	// A model's token nearly always fits in a word, which a few overlapping loads fill.
	var word uint64
	if n >= 4 {
		word = fourBytes(piece) | fourBytes(piece[n-4:])<<((n-4)*8&63)
	} else {
		word = uint64(piece[0]) | uint64(piece[n/2])<<(n/2*8&63) | uint64(piece[n-1])<<((n-1)*8&63)
	}
	slot := (*[slack]byte)(l.buf[end : end+slack])
	binary.LittleEndian.PutUint64(slot[:], word)
	l.buf = l.buf[:end+int(n)]

	// More often than not the piece is plain text in the middle of a string, and the
	// grammar has nothing to add.
	unused := (64 - n*8) & 63 // the bits of the word that the piece does not fill
	if l.plainEnd != end {
		switch {
		case l.plainEnd == inOpenEscape:
			return l.scanEscapes()
		case byte(word) == ' ' && (word^lowBits*' ')<<unused == 0 && l.pos == end && l.betweenTokens():
			l.pos += int(n) // The piece is only indentation.
			return nil
		}
		return l.scan()
	}
	if firstStop(word, l.str.swap)<<unused != 0 && !commonCJK(word, n) {
		if byte(word) != '"' && wordHasByte(word, '\\') {
			return l.scanEscapes()
		}
		return l.scan()
	}
	l.pos, l.plainEnd = end+int(n), end+int(n)
	if l.state == inKey {
		return nil
	}
	l.contentStart = l.pos
	l.onlyToken[0].Offset, l.onlyToken[0].Text = l.base+int64(end), slot[:n]
	return l.onlyToken[:]
}

// inOpenEscape is the value of plainEnd after a piece that ended in an undecided escape.
const inOpenEscape = -2

// scanEscapes is scan for a short piece of a string value, where that has nothing to
// decode but escapes. In source code, one token in four is such a piece.
func (l *Lexer) scanEscapes() []Token {
	if l.state != inString || len(l.buf)-l.pos > len(l.onlyText) || !l.str.plainEscapes() {
		return l.scan()
	}
	n, end := l.decode(l.onlyText[:])
	switch {
	case end == len(l.buf):
		l.plainEnd = end
	case openEscape(l.buf[end:]):
		l.plainEnd = inOpenEscape
	default:
		return l.scan()
	}
	l.onlyToken[0].Offset, l.onlyToken[0].Text = l.offset(), l.onlyText[:n]
	l.pos, l.contentStart = end, end
	return l.onlyToken[:min(n, 1)]
}

// wordHasByte reports whether c is one of the eight bytes of word.
func wordHasByte(word uint64, c byte) bool {
	word ^= lowBits * uint64(c)
	return (word-lowBits)&^word&highBits != 0
}

// fourBytes returns the first four bytes of s as a little-endian number.
func fourBytes(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}

// commonCJK reports whether the n bytes of word are one or two characters from
// U+3000 to U+AFFF, which is nearly all of Chinese and Japanese.
func commonCJK(word uint64, n uint) bool {
	const mask, pattern = 0xc0c0f8, 0x8080e0
	word -= 0x03_000003 // This brings the lead bytes E3 to EA down to E0 to E7.
	return n == 3 && word&mask == pattern || n == 6 && word&(mask<<24|mask) == pattern<<24|pattern
}
