package retry

// An anchor proves a join only if no other reply could begin with it. A reply may begin
// at an earlier place in the answer, so the anchor occurs nowhere else in it. It may begin a
// little before the cut, so the anchor does not begin with its own end, as 0,0,0, does. It may
// go straight on from the cut, so the anchor is lengthened while it could also come next.

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// The sizes of an anchor, in bytes.
const (
	// minAnchor is enough that the model does not write the anchor by chance, and few enough
	// that it copies it without a slip.
	minAnchor = 32

	// longAnchor is enough for an anchor that could also come next, as any can in a long string.
	longAnchor = 256

	maxAnchor = 1024
)

// chooseAnchor returns the end of the shown text that the model is to copy. It returns "" if
// no end of it could prove a join, as when the text has long been repeating itself.
func (c *continuation) chooseAnchor() string {
	usable := trimStart(c.shown)
	if docs := c.parsed.docs; len(docs) > 1 || len(docs) == 1 && !c.parsed.open {
		// The next document may be the same as the first, so the first one's start proves nothing.
		usable = trimStart(c.shown[docs[0].Start+1:])
	}
	wanted := minAnchor
	for size := 1; size <= min(len(usable), maxAnchor); size++ {
		tail := usable[len(usable)-size:]
		first, _ := utf8.DecodeRuneInString(tail)
		switch {
		case size < min(wanted, len(usable), maxAnchor) || !utf8.RuneStart(tail[0]) || unicode.IsSpace(first):
		case tail == trimStart(c.shown):
			return tail // A reply that begins with all of the answer is judged by checkRepeat.
		case beginsWithItsEnd(tail):
		case beginsWithTag(tail): // The join skips the tags that follow a reply's reasoning.
		case strings.LastIndex(c.shown[:len(c.shown)-1], tail) >= 0:
			wanted = 2 * size
		case size >= longAnchor || !c.couldComeNext(tail):
			return tail
		default:
			wanted = 2 * size
		}
	}
	return ""
}

// beginsWithItsEnd reports whether two copies of a text can overlap.
func beginsWithItsEnd(text string) bool {
	for n := 1; n < len(text); n++ {
		if strings.HasSuffix(text, text[:n]) {
			return true
		}
	}
	return false
}

// couldComeNext reports whether a text, written straight after the shown one, would add
// data and need no more repairs than the answer itself does.
func (c *continuation) couldComeNext(text string) bool {
	next := c.reader.read(c.shown + text)
	addsData := len(c.parsed.docs) == 0 || c.parsed.open || len(next.docs) > len(c.parsed.docs)
	return addsData && !next.malformed && next.repairs <= 2*c.parsed.repairs
}
