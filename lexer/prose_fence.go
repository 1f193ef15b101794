package lexer

import (
	"bytes"

	"github.com/jsondrip/jsondrip/internal/tags"
)

// This file follows Markdown's fences and backticks. In a JSON fence every opener starts a
// document, and in the fence of another language none does.

// A fence is an open Markdown code block. One with no tag is neither json nor
// foreign: it may hold anything, so the rules for prose apply in it.
type fence struct {
	mark      rune // ` or ~
	length    int  // how many marks opened the fence; 0 outside fences
	json      bool // the fence is tagged as JSON
	foreign   bool // the fence is tagged as another language
	code      bool // the fence is plainly a code block, and not three backticks in a sentence
	hasText   bool // the fence is foreign, and something has come after its opening line
	firstLine bool // the opening line has not ended
	inline    bool // the fence opened in a sentence that goes on, so it ends with the line
}

func (f *fence) endLine() {
	f.firstLine = false
	if f.inline {
		*f = fence{}
	}
}

// fenceMark reads a run of backticks or tildes, which may open or close a fence.
func (l *Lexer) fenceMark(mark rune) bool {
	ps, open, p := &l.prose, l.prose.fence, l.peekAt(l.pos)
	length := len(p.takeWhile(func(r rune) bool { return r == mark }))
	if l.mustWait(&p) {
		return false
	}
	if length < max(3, open.length) || open.length > 0 && mark != open.mark || mark == '~' && !ps.lineStart {
		if mark == '`' && length < 3 && !open.foreign && (ps.codeSpan || !l.isApostrophe(&p)) {
			ps.spanMark(length)
		}
		return l.passWords(length)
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
	case open.foreign && !open.firstLine && (len(tag) > 0 && ps.lineStart || !ps.lineStart && (!alone || len(tag) > 0)):
		return l.passWords(length) // The foreign code only quotes a fence.
	case json && !open.foreign:
		ps.fence = fence{mark: mark, length: length, json: true, code: true}
		length = tagEnd
	case open.length > 0:
		ps.fence, ps.comment, ps.quotedCall = fence{}, 0, quotedCall{}
		return l.passMarkup(length)
	default:
		foreign := len(tag) > 0 && !isDigit(tag[0]) && (indent == 0 || alone && ps.lineStart)
		ps.fence = fence{mark: mark, length: length, foreign: foreign, firstLine: true, inline: foreign && !alone && !ps.lineStart}
		ps.fence.code = ps.lineStart || alone
	}
	l.passMarkup(length)
	ps.lineStart, ps.codeSpan, ps.comment = !ps.fence.foreign, false, 0
	return true
}

// spanMark acts on one or two backticks. As in Markdown, only as many close a span as opened it.
func (ps *proseState) spanMark(length int) {
	switch {
	case !ps.codeSpan:
		ps.codeSpan, ps.spanLength = true, length
	case length == ps.spanLength:
		ps.codeSpan = false
		if !ps.quoting() {
			ps.quotedCall = quotedCall{}
		}
	}
}

// isApostrophe reports whether the backtick at the position stands inside a word, as in
// don`t. The peek is at the text after it.
func (l *Lexer) isApostrophe(after *peek) bool {
	return isLetter(lastChar(l.behind(l.pos))) && isLetter(after.char())
}

// foreignCode reads text in another language's fence, which holds no documents. Text that
// begins as JSON may be the answer under the wrong tag, so it is reported as [Unread].
func (l *Lexer) foreignCode(r rune) bool {
	f := &l.prose.fence
	if r == '`' || r == '~' {
		return l.fenceMark(r)
	}
	if tags.CanStart(r) && !l.opts.Arguments {
		tag, undecided := tags.Match(l.buf[l.pos:])
		if undecided && !l.ended {
			return false
		}
		if isCallMarker(tag) {
			l.reportCall(Call, marker{l.offset(), tag.Family})
		}
	}
	if !f.hasText && isOpener(r) {
		p := l.peekAt(l.pos)
		starts, _ := l.startsDocument(r, &p)
		if l.mustWait(&p) {
			return false
		}
		if starts {
			l.emit(Unread, l.pos, nil)
		}
	}
	f.hasText = !f.firstLine
	return l.readWords()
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
