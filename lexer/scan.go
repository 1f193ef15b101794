package lexer

// Scan reads the next piece of text and returns the tokens that it settles.
// They are valid until the next call that returns tokens. Memory grows with the
// piece, so hand over a large text a few kilobytes at a time.
func (l *Lexer) Scan(piece []byte) []Token { return feed(l, piece) }

// ScanString is [Lexer.Scan] for a string.
func (l *Lexer) ScanString(piece string) []Token { return feed(l, piece) }

// shortPiece is the length up to which a piece is copied a byte at a time.
const shortPiece = 16

// feed copies a piece into the window and scans it.
//
// A model's token is a few bytes, and more often than not it is plain text in the
// middle of a string. That is seen while copying, and saves a trip to the grammar.
func feed[Text []byte | string](l *Lexer, piece Text) []Token {
	end := len(l.buf)
	if uint(len(piece)-1) >= shortPiece || end+len(piece) > l.room {
		return feedLong(l, piece)
	}
	l.buf = l.buf[:end+len(piece)]
	slot := l.buf[end:][:len(piece)]
	var seen class
	for i := range slot {
		slot[i] = piece[i]
		seen |= classes[piece[i]]
	}
	if l.state > inKey || seen&l.str.stops != 0 || l.pos != end {
		return l.scan()
	}
	if l.pos = len(l.buf); l.state == inKey {
		return nil
	}
	l.mark = l.pos
	tokens := l.tokens[:1]
	tokens[0] = Token{Kind: StringPiece, Offset: l.base + int64(end), Text: slot}
	return tokens
}

func feedLong[Text []byte | string](l *Lexer, piece Text) []Token {
	l.makeRoom(len(piece))
	l.buf = append(l.buf, piece...)
	l.clamp()
	return l.scan()
}
