package textcall

import (
	"bytes"
	"strings"

	"github.com/jsondrip/jsondrip/internal/tags"
	"github.com/jsondrip/jsondrip/lexer"
)

// This file reads the words around calls, and hands them on as they were written. It has no
// rule of its own for where a marker counts. The lexer reports the markers that do, and these
// are the same that a stream would otherwise report as left in the text.

// words is the state of the text outside calls.
type words struct {
	settled    int  // the lexer has reported the text up to this offset
	inDocument bool // the text is in a JSON document
	markersAt  int  // a marker before this offset has been tried, and began no call

	line lineKind // of the last line of words

	// openTag is the end of the words that were handed on, if a tag may have begun there.
	openTag string

	// begun says that the reply has had something for the reader, so it is not calls alone.
	begun bool

	// triedAtEnd says that a marker was found only once the text had ended. Each such search
	// goes through all of the text that is left, so there is no second one.
	triedAtEnd bool
}

// A lineKind is what the first character of a line, white space aside, says of the line.
type lineKind uint8

const (
	blankLine  lineKind = iota
	quotedLine          // it is in one of Markdown's block quotes
	plainLine
)

// followLine brings the kind of the last line up to date with a token of prose.
func (w *words) followLine(t *lexer.Token) {
	text := t.Text
	if start := bytes.LastIndexByte(text, '\n'); start >= 0 {
		w.line, text = blankLine, text[start:]
	}
	switch text = bytes.TrimSpace(text); {
	case t.ReasoningTag:
		w.line = blankLine
	case w.line != blankLine || len(text) == 0:
	case text[0] == '>':
		w.line = quotedLine
	default:
		w.line = plainLine
	}
}

// beginWords reads the text from the mark on as words.
func (r *Reader) beginWords(inReasoning bool) bool {
	options := r.options
	options.InReasoning = inReasoning
	r.scanner.begin(r.mark, options)
	r.words.settled, r.words.inDocument = r.mark, false
	r.step = (*Reader).readWords
	return true
}

// readWords takes the lexer's next tokens, and hands on the words that they settle.
func (r *Reader) readWords() bool {
	w, s := &r.words, &r.scanner
	tokens, scanned := r.scan()
	for i := range tokens {
		if offset, found := r.takeProse(&tokens[i]); found {
			r.giveWords(offset)
			r.gap = gap{ids: r.gap.ids}
			r.pos, r.step = offset, (*Reader).readGap
			return true
		}
	}
	switch {
	case s.closed || s.lexer.Err() != nil: // The stream's own parser reports a limit.
		r.giveWords(s.fed)
	case w.inDocument:
		// A document holds no marker, but it may have ended in the text that the lexer holds.
		from := max(w.settled, r.mark)
		held := r.text.between(from, s.fed)
		if i := strings.IndexAny(held, tags.FirstCharacters); i >= 0 {
			held = held[:i]
		}
		r.giveWords(from + len(held))
	case w.settled > r.mark:
		r.giveWords(w.settled - tags.StrippedWords(r.text.between(r.mark, w.settled)))
	}
	return scanned && (s.fed < r.text.end() || r.ended)
}

// takeProse acts on a token of the words. It reports whether a call may begin, and where.
func (r *Reader) takeProse(t *lexer.Token) (offset int, found bool) {
	w, s := &r.words, &r.scanner
	at := s.offsetOf(t)
	switch t.Kind {
	case lexer.Begin:
		w.inDocument, w.begun, w.settled = true, true, max(w.settled, at)
	case lexer.End, lexer.Malformed:
		w.inDocument, w.settled = false, max(w.settled, at)
	case lexer.Drafts:
		w.begun = false
		r.retractCalls()
	case lexer.Reasoning:
		w.settled = max(w.settled, s.leastEndOf(t))
	case lexer.Prose:
		w.settled = max(w.settled, s.leastEndOf(t))
		w.begun = w.begun || isForReader(t)
		w.followLine(t)
		if t.ReasoningTag && !w.begun {
			tag, _ := tags.Match(t.Text)
			return w.settled, tag.Role != tags.OpensReasoning // The reply itself begins here.
		}
	case lexer.Call, lexer.Envelope:
		if at < max(w.settled, w.markersAt, r.mark) || w.triedAtEnd {
			break // The marker stays in the words, where the stream's own parser reports it.
		}
		w.markersAt, w.triedAtEnd = at+1, s.closed
		if strings.IndexByte(tags.StrippedMarks, r.text.from(at)[0]) >= 0 {
			at -= tags.StrippedWords(r.text.between(r.mark, at))
		}
		return at, true
	default:
		if isValue(t) {
			w.settled = max(w.settled, s.leastEndOf(t))
		}
	}
	return 0, false
}

// isForReader reports whether a token of prose has more than white space and special tokens.
func isForReader(t *lexer.Token) bool {
	if t.Markup {
		return bytes.ContainsAny(t.Text, "`~")
	}
	return len(bytes.TrimSpace(t.Text)) > 0
}

// giveWords hands on the text up to an offset as words.
func (r *Reader) giveWords(end int) {
	if end > r.mark {
		text := r.text.between(r.mark, end)
		r.checkWordsAfterCall(text)
		r.give(Piece{Text: text})
		r.mark = end
	}
}

// checkWordsAfterCall looks for the tags that cast doubt on a call. A value or a result may hold
// anything, so fences and quotes in these words mean nothing.
func (r *Reader) checkWordsAfterCall(words string) {
	if len(r.calls) == 0 {
		return
	}
	text := r.words.openTag + words
	r.words.openTag = ""
	for at := strings.IndexAny(text, "<["); at >= 0; at = strings.IndexAny(text, "<[") {
		switch tag, undecided := tags.Match(text[at:]); {
		case tag.Role == tags.ClosesValue && isValueTag(tag):
			r.noteStrayCloser()
		case tag.Role == tags.OpensResult:
			r.noteResult()
		case undecided:
			r.words.openTag = text[at:]
			return
		}
		text = text[at+1:]
	}
}
