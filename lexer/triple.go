package lexer

// openingQuotes returns how many quotes in a row open the string, if the one at the position
// is the second of three or more. Otherwise it returns 0. The peek is after that quote.
func (l *Lexer) openingQuotes(quote rune, p *peek) int {
	before := l.behind(l.pos)
	second := !l.str.odd && rune(before[len(before)-1]) == quote && (len(before) < 2 || before[len(before)-2] != '\\')
	if !second || p.char() != quote {
		return 0
	}
	run := 2 + len(p.takeWhile(func(r rune) bool { return r == quote }))
	if next := p.char(); run < 6 && (next == ',' || l.closes(next)) {
		return 0 // In """, and in """" the writer more likely quoted a quote or two.
	}
	return run
}

// openTriple passes the second and third quotes of an opening three.
func (l *Lexer) openTriple() bool {
	l.report(TripleQuotes)
	l.pos += 2
	l.mark, l.str.triple, l.str.odd = l.pos, true, true
	return true
}

// quoteInTriple reads a quote in a string that three quotes opened. The next three
// must end it: if text follows them, they may open a nested string.
func (l *Lexer) quoteInTriple(quote rune) bool {
	p := l.peekAt(l.pos + 1)
	three := p.takeAll(string(quote)+string(quote)) && p.char() != quote
	closes := three && l.readQuote(quote, l.behind(l.pos), &p) == closing
	switch {
	case l.mustWait(&p) || p.starved && !three:
		return l.hold()
	case !three:
		l.pos++
		return true
	case closes || p.undecided():
		return l.endString(3)
	}
	return l.failInString(UnclearQuote, "text follows these triple quotes, so the string's end is unclear")
}
