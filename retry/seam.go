package retry

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A method is a way to ask for the rest of an answer. When one gives a response
// that cannot be joined, a later one is tried.
type method uint8

const (
	byPrefill      method = iota
	byShortPrefill        // one that stops where no value can begin, so that an opener means a fresh start
	byFollowUp
	byAskingAgain
)

func (m method) after(doubt error) method {
	if m == byPrefill && !errors.Is(doubt, errTwoReadings) {
		return byFollowUp
	}
	return m + 1
}

// The bytes in an anchor: enough that the model does not write it by chance, and
// few enough that it copies them without a slip.
const (
	minAnchor = 32
	maxAnchor = 1024
)

// A seam is the end of a cut answer, ready to be continued.
type seam struct {
	method method
	reader reader
	text   string // the answer
	survey        // of text

	shown  int // the model is given text[:shown]
	sure   int // text[shown:sure] is JSON that it must write again; the rest may change
	anchor string
}

// newSeam returns nil if the text cannot be continued, or there is nothing in it to keep.
func newSeam(r reader, text string, m method) *seam {
	whole := wholeCharacters(text)
	s := &seam{method: m, reader: r, text: text, survey: r.read(whole), sure: len(whole)}
	thinking := m == byPrefill && s.reasoning
	if m == byAskingAgain || s.malformed || len(s.docs) == 0 && !thinking {
		return nil
	}
	if len(s.docs) > 0 && !s.open {
		s.sure = int(s.last().End)
	}

	// Providers reject or trim a space at the end of a message.
	shown := trimSpace(whole)
	switch {
	case m == byFollowUp:
		if s.anchor = anchorOf(shown); s.anchor == "" {
			return nil
		}
	case s.open && r.endsInComment(shown):
		// Anything fits there, and a lost line break would comment out a member.
		return newSeam(r, text, byFollowUp)
	case s.open && len(s.docs) > 1 && len(shown) <= int(s.last().Start)+1:
		// A lone opener may yet prove to be prose, and then what follows it looks like a fresh start.
		return newSeam(r, text, byFollowUp)
	case len(s.docs) > 0 && !s.open:
		// After a whole document, the next one looks just like a fresh start. With the
		// closer left for the model to write, the two differ in their first byte.
		_, size := utf8.DecodeLastRuneInString(text[:s.sure])
		shown = trimSpace(text[:s.sure-size])
	case m == byShortPrefill:
		shown = strings.TrimRightFunc(shown, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",:[", r) })
		if len(shown) <= int(s.last().Start) {
			return newSeam(r, text, byFollowUp)
		}
	}
	if s.shown = len(shown); shown == "" {
		return nil
	}
	s.sure = max(s.sure, s.shown)
	return s
}

func trimSpace(text string) string { return strings.TrimRightFunc(text, unicode.IsSpace) }

// wholeCharacters drops half a character from the end, and the U+FFFD that some
// servers send in its place.
func wholeCharacters(text string) string {
	return strings.TrimRight(text, string(utf8.RuneError))
}

// anchorOf returns a short end of text that occurs nowhere else in it. There is
// none if the text has been repeating itself for long.
func anchorOf(text string) string {
	for size := minAnchor; size <= maxAnchor; size *= 2 {
		start := max(len(text)-size, 0)
		for start > 0 && !utf8.RuneStart(text[start]) {
			start--
		}
		anchor := strings.TrimLeftFunc(text[start:], unicode.IsSpace)
		if (start == 0 || len(anchor) > minAnchor/2) && endsOnly(text, anchor) {
			return anchor
		}
	}
	return ""
}

// endsOnly reports whether the end of a text occurs nowhere else in it.
func endsOnly(text, end string) bool { return strings.Index(text, end) == len(text)-len(end) }

// cutBy returns the error that the stream would have had, had it ended with r.
func (s *seam) cutBy(r *response) error {
	cut := *s.cut
	switch {
	case r.broken() && !errors.Is(r.err, stream.ErrDropped):
		return &stream.StopError{Outcome: partial.Failed, Err: r.err, Excerpt: cut.Excerpt}
	case r.class() == stream.FinishLength:
		cut.Reason = "the token limit"
	case r.class() == stream.FinishPaused:
		cut.Reason = "a pause"
	default:
		cut.Reason = "a dropped connection"
	}
	if r.broken() {
		cut.Err = r.err
	}
	return &cut
}
