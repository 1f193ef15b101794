package lexer

// A wreck is the rest of a malformed document. It is skipped, so that its
// children are not taken for documents. Its quotes cannot be trusted to pair
// up, so a string counts only where punctuation agrees, and ends with its line.
type wreck struct {
	arrays int  // how many are open
	quote  byte // of the string being skipped, or 0
	last   rune // the last character other than a space
}

func (w *wreck) count(closer byte, change int) {
	if closer == ']' {
		w.arrays += change
	}
}

// enterWreck skips the rest of an object whose opener is long past.
func (l *Lexer) enterWreck() bool {
	l.state, l.wreck = inWreck, wreck{}
	l.push('}', l.pos)
	return true
}

func (l *Lexer) leaveWreck() bool {
	l.outer, l.closer = l.outer[:0], 0
	l.state = inProse
	l.page.lineStart = l.pos > 0 && l.buf[l.pos-1] == '\n'
	l.page.afterDocument, l.page.afterWreck = false, true
	return true
}

// skipWreck skips until the brackets balance, the fence or the reasoning ends,
// or a line starts with an opener while no array is open.
func (l *Lexer) skipWreck() bool {
	w := &l.wreck
	for l.state == inWreck {
		p := l.peekAt(l.pos)
		r := p.char()
		size := p.size
		if r == nothing {
			return false
		}
		if l.closer == 0 && (w.quote == 0 || r == '\n') {
			return l.leaveWreck()
		}

		quote, over := w.quote, false
		switch {
		case r == '\n':
			quote = 0
		case quote != 0 && r == '\\':
			if p.skip(); p.char() != '\n' {
				size += p.size
			}
		case quote != 0:
			if p.take(rune(quote)) && (p.lineEnds() || p.char() == ',' || p.char() == ':' || isCloser(p.char())) {
				quote = 0
			}
		case r == '"' || r == '\'':
			if isOpener(w.last) || w.last == ',' || w.last == ':' {
				quote = byte(r)
			}
		case r == '`' || r == '~' || r == '<':
			over = p.takeAll("```") || p.takeAll("~~~") || p.reasoningEnds()
		case isOpener(r):
			over = w.arrays == 0 && l.buf[l.pos-1] == '\n'
		}
		if l.mustWait(&p) {
			return false
		}
		if over {
			return l.leaveWreck()
		}

		switch {
		case w.quote != 0:
		case isOpener(r):
			if !l.push(closerOf(byte(r)), l.pos) {
				return true
			}
			w.count(l.closer, 1)
		case isCloser(r):
			w.count(l.closer, -1)
			l.pop()
		}
		if !isSpace(r) {
			w.last = r
		}
		w.quote = quote
		l.pos += size
	}
	return true
}
