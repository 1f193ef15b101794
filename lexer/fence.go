package lexer

import "bytes"

// A fence is an open Markdown code block. One with no tag is neither json nor
// foreign: it may hold anything, so the rules for prose apply in it.
type fence struct {
	mark      rune // ` or ~
	length    int  // of the run that opened it; 0 outside fences
	json      bool
	foreign   bool // tagged as another language
	firstLine bool // its opening line has not ended
	inline    bool // it opened in a sentence that goes on, so it ends with the line
}

func (f *fence) endLine() {
	if f.firstLine = false; f.inline {
		*f = fence{}
	}
}

// fenceMark reads a run of backticks or tildes, which may open or close a fence.
func (l *Lexer) fenceMark(mark rune) bool {
	g, open, p := &l.page, l.page.fence, l.peekAt(l.pos)
	length := len(p.takeWhile(func(r rune) bool { return r == mark }))
	if l.mustWait(&p) {
		return false
	}
	if length < max(3, open.length) || open.length > 0 && mark != open.mark || mark == '~' && !g.lineStart {
		return l.passText(length)
	}

	indent := len(p.takeWhile(func(r rune) bool { return r == ' ' }))
	tag := p.takeWhile(func(r rune) bool { return r >= 0 && r < 0x80 && (asciiWord[r] || r == '+') })
	tagEnd := p.at
	json := namesJSON(tag)
	alone := !json && p.lineEnds()
	if l.mustWait(&p) {
		return false
	}

	switch {
	case open.foreign && !open.firstLine && (len(tag) > 0 && g.lineStart || !g.lineStart && (!alone || len(tag) > 0)):
		return l.passText(length) // Code that quotes a fence.
	case json && !open.foreign:
		g.fence = fence{mark: mark, length: length, json: true}
		length = tagEnd
	case open.length > 0:
		g.fence, g.comment = fence{}, 0
		return l.passText(length)
	default:
		foreign := len(tag) > 0 && !isDigit(tag[0]) && (indent == 0 || alone && g.lineStart)
		g.fence = fence{mark: mark, length: length, foreign: foreign, firstLine: true, inline: foreign && !alone && !g.lineStart}
	}
	l.passText(length)
	g.lineStart, g.comment = !g.fence.foreign, 0
	return true
}

// namesJSON reports whether a fence's tag is json or a relative, such as JSONC.
func namesJSON(tag []byte) bool {
	for ; len(tag) >= len("json"); tag = tag[1:] {
		if bytes.EqualFold(tag[:len("json")], []byte("json")) {
			return true
		}
	}
	return false
}
