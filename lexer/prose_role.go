package lexer

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file tells JSON that is set apart from JSON that a sentence only mentions. It judges by
// the text before the opener alone, so the role is known when a document begins.

// MaxMention is the length, in bytes, past which JSON in a sentence has outgrown
// a [Mention]. A line break in it has the same effect.
const MaxMention = 256

// role says how the text presents a document that starts at the position.
func (l *Lexer) role() Role {
	ps, t := &l.prose, &l.prose.trail
	follows := t.open && (t.empty || t.valueDue) && !t.mention
	switch {
	case ps.fence.json || l.opts.Arguments || ps.lineStart:
	case ps.codeSpan, !follows && !l.isIntroduced():
		return Mention
	}
	if follows && t.valueDue && t.rootStands {
		return Listed
	}
	return SetApart
}

// isIntroduced reports whether the position follows a colon, a fence mark, a tag, a
// special token or a list marker. Spaces and Markdown's emphasis may come between, and
// at the start of a line, stray braces.
func (l *Lexer) isIntroduced() bool {
	if l.afterListMarker() {
		return true
	}
	line := trimEmphasis(l.lineSoFar())
	last, size := utf8.DecodeLastRune(line)
	rest := line[:len(line)-size]
	switch toHalfWidth(last) {
	case ':':
		return true
	case '>': // It ends a tag, unless it is an arrow or a comparison.
		return len(rest) > 0 && !strings.ContainsRune("-= ", rune(rest[len(rest)-1]))
	case ']': // It may end a label such as [ANSWER].
		opened := bytes.TrimRightFunc(rest, func(r rune) bool { return 'A' <= r && r <= 'Z' || r == '_' || r == '/' })
		return len(rest)-len(opened) > 1 && bytes.HasSuffix(opened, []byte("["))
	case '】': // It ends a label such as 【答案】.
		return true
	}
	return false
}

// trimEmphasis removes the spaces and Markdown's emphasis from the end of a text.
func trimEmphasis(text []byte) []byte {
	return bytes.TrimRightFunc(text, func(r rune) bool { return isSpace(r) || r == '*' || r == '_' })
}

// afterListMarker reports whether the line so far holds nothing but marks such as "-" or
// "1.", and stray braces.
func (l *Lexer) afterListMarker() bool {
	if l.offset()-l.prose.lineAt > lookBehind {
		return false
	}
	line := bytes.TrimRight(trimEmphasis(l.lineSoFar()), "{ ")
	for marker := range bytes.FieldsFuncSeq(line, isSpace) {
		if !isListMarker(string(marker)) {
			return false
		}
	}
	return true
}

// isListMarker reports whether a word is a bullet, or a counter and its mark, as in "1.",
// "(a)" and "一、".
func isListMarker(word string) bool {
	isBullet := func(r rune) bool { return strings.ContainsRune("-*+>•·●", r) || '①' <= r && r <= '⒛' }
	if strings.TrimFunc(word, isBullet) == "" {
		return true
	}
	word = strings.TrimLeft(word, "(（")
	counter := strings.TrimRight(word, ".．)）、")
	isNumeral := func(r rune) bool {
		return unicode.IsDigit(r) || strings.ContainsRune("一二三四五六七八九十", r)
	}
	isLetter := len(counter) == 1 && unicode.IsLetter(rune(counter[0]))
	return counter != word && counter != "" && (isLetter || strings.TrimFunc(counter, isNumeral) == "")
}

// repeatMentionAsProse reports a mention that ends at the position as prose, since that is
// what it may turn out to be. It reports false if the mention is too long for that.
func (l *Lexer) repeatMentionAsProse() bool {
	length := l.offset() - l.docStart
	if length > MaxMention {
		return false
	}
	from := l.pos - int(length)
	if bytes.IndexByte(l.buf[from:l.pos], '\n') >= 0 {
		return false
	}
	l.emit(Prose, from, l.buf[from:l.pos]).Markup = true
	return true
}
