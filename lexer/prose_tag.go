package lexer

import (
	"bytes"

	"github.com/jsondrip/jsondrip/internal/tags"
)

// This file reads tags, which package tags matches, and the reasoning between them.
// Reasoning holds no documents. A tag is held until its match is decided, so it is never
// split between tokens.

// maxUnclosed is how many bytes are held after an opener of reasoning in the middle of a
// line, while it is unknown whether a closer comes. A longer text counts as reasoning.
const maxUnclosed = 256 << 10

// inReasoning reports whether a block of reasoning is open.
func (ps *proseState) inReasoning() bool { return ps.reasoning.Role != 0 }

// readTag reads a character that may begin a tag, or the header of a call that has lost its
// special tokens.
func (l *Lexer) readTag(r rune, size int) bool {
	ps := &l.prose
	var tag tags.Tag
	var undecided bool
	if tags.CanStart(r) {
		tag, undecided = tags.Match(l.buf[l.pos:])
	} else if !l.opts.Arguments {
		tag, undecided = tags.MatchStripped(l.behind(l.pos), l.buf[l.pos:])
	}
	switch {
	case undecided && !l.ended:
		return false
	case tag.Size == 0:
		return l.readUntagged(r, size)
	case ps.inReasoning() && tag.Closes(ps.reasoning):
		return l.endReasoning(tag.Size)
	case ps.inReasoning():
		l.noteCallInReasoning(tag)
		return l.pass(tag.Size, false)
	case ps.call.open:
		return l.tagInCall(tag)
	case ps.codeSpan && l.buf[l.pos-1] == '`' && tag.Role != tags.Header && tag.Role != tags.Wrapper:
		return l.passWords(tag.Size) // The text only speaks of the tag.
	case tag.Role == tags.OpensReasoning:
		return l.beginReasoning(tag)
	case tag.Role == tags.ClosesReasoning:
		return l.endReasoning(tag.Size)
	}
	return l.callMarker(tag)
}

// beginReasoning reads an opener of reasoning. After words on the same line it may be only
// a word itself, as in "the prompt has a <reasoning> section". It is one if the writer
// finishes the text and never closes it.
func (l *Lexer) beginReasoning(opener tags.Tag) bool {
	ps := &l.prose
	before := l.lineSoFar()
	first, _ := l.char()
	if !tags.CanStart(first) { // The opener has lost its first tokens, and began with a plain word.
		before = before[:len(before)-tags.StrippedWords(string(before))]
	}
	if !ps.lineStart && len(trimSpaceRight(before)) > 0 && !l.closerFollows(opener) {
		if !l.ended {
			return false
		}
		if !l.cut {
			return l.passWords(opener.Size)
		}
	}
	l.passReasoningTag(opener.Size)
	ps.reasoning = opener
	return true
}

// closerFollows reports whether a closer of reasoning has arrived after the opener at the
// position, or more text than may be held. The search goes on from where it last stopped,
// so no text is searched twice.
func (l *Lexer) closerFollows(opener tags.Tag) bool {
	ps := &l.prose
	for ps.searched = max(ps.searched, l.offset()); ps.searched < l.Offset(); ps.searched++ {
		i := int(ps.searched - l.base)
		tag, undecided := tags.Match(l.buf[i:])
		if undecided && !l.ended {
			return false
		}
		if tag.Role == tags.ClosesReasoning || tag.Closes(opener) || l.afterStrippedFinal(i+1) || i-l.pos >= maxUnclosed {
			return true
		}
	}
	return false
}

// endReasoning passes a closer of n bytes. If no reasoning is open, the chat template
// wrote the opener, so all the text so far was reasoning.
func (l *Lexer) endReasoning(n int) bool {
	ps := &l.prose
	if !ps.inReasoning() {
		l.emit(Drafts, l.pos, nil)
		l.forgetDraftCalls()
		ps.fence, ps.comment = fence{}, 0
	}
	ps.reasoning, ps.codeSpan, ps.code, ps.call.inReasoning = tags.Tag{}, false, code{}, marker{}
	l.passReasoningTag(n)
	ps.lineStart, ps.atTextStart, ps.quotedCall = true, true, quotedCall{}
	return true
}

// passReasoningTag passes an opener or closer of n bytes, as a token of its own.
func (l *Lexer) passReasoningTag(n int) {
	l.markupEnds(n)
	if n > 0 {
		t := l.emit(Prose, l.pos, l.buf[l.pos:l.pos+n])
		t.Markup, t.ReasoningTag = true, true
	}
	l.pos += n
}

// afterStrippedFinal reports whether the text before buf[i] ends with [tags.StrippedFinal].
// To look back for that word, and not ahead, keeps every "a" from being held.
func (l *Lexer) afterStrippedFinal(i int) bool {
	return l.buf[i-1] == 'l' && bytes.HasSuffix(l.buf[:i], []byte(tags.StrippedFinal))
}

// tag returns the tag that is next, without passing it.
func (p *peek) tag() tags.Tag {
	tag, undecided := tags.Match(p.text[p.at:])
	if undecided {
		p.ranOut()
	}
	return tag
}

// atReasoningEnd reports whether a closer of reasoning is next.
func (p *peek) atReasoningEnd() bool {
	return tags.CanStart(p.char()) && p.tag().Role == tags.ClosesReasoning
}
