package lexer

// This file reads tags, which package tags matches, and the reasoning between them.
// Reasoning holds no documents. A tag is held until its match is decided, so it is never
// split between tokens.

import (
	"bytes"

	"github.com/jsondrip/jsondrip/internal/tags"
)

// maxUnclosed is how many bytes are held after an opener of reasoning in the middle of a
// line, while it is unknown whether a closer comes. A longer text counts as reasoning.
const maxUnclosed = 256 << 10

// inReasoning reports whether a block of reasoning is open.
func (g *page) inReasoning() bool { return g.reasoning.Role != 0 }

// tag reads a character that may begin a tag, or the header of a call that has lost its
// special tokens.
func (l *Lexer) tag(r rune, size int) bool {
	g := &l.page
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
		return l.untagged(r, size)
	case g.inReasoning() && tag.Closes(g.reasoning):
		return l.endReasoning(tag.Size)
	case g.inReasoning():
		l.noteCallInReasoning(tag)
		return l.pass(tag.Size, false)
	case g.call.open:
		return l.tagInCall(tag)
	case g.codeSpan && l.buf[l.pos-1] == '`' && tag.Role != tags.Header && tag.Role != tags.Wrapper:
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
	g := &l.page
	if !g.lineStart && len(trimSpaceRight(l.lineSoFar())) > 0 && !l.closerFollows(opener) {
		if !l.ended {
			return false
		}
		if !l.cut {
			return l.passWords(opener.Size)
		}
	}
	l.passReasoningTag(opener.Size)
	g.reasoning = opener
	return true
}

// closerFollows reports whether a closer of reasoning has arrived after the opener at the
// position, or more text than may be held. The search goes on from where it last stopped,
// so no text is searched twice.
func (l *Lexer) closerFollows(opener tags.Tag) bool {
	g := &l.page
	for g.searched = max(g.searched, l.offset()); g.searched < l.Offset(); g.searched++ {
		i := int(g.searched - l.base)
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
	g := &l.page
	if !g.inReasoning() {
		l.emit(Drafts, l.pos, nil)
		l.forgetDraftCalls()
		g.fence, g.comment = fence{}, 0
	}
	g.reasoning, g.codeSpan, g.code, g.call.inReasoning = tags.Tag{}, false, code{}, marker{}
	l.passReasoningTag(n)
	g.lineStart, g.opening = true, true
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
