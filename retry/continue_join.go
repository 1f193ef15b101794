package retry

// A reply is joined to a cut answer only if it has one reading. It must repeat the answer so
// far exactly, begin with the anchor, or go on cleanly from a prefill. A reply that could be
// read in two ways is refused, even if that costs a request that was not needed.

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/partial"
)

// A progress says whether a reply has ended, and how.
type progress uint8

const (
	stillOpen progress = iota
	cutShort
	finished
)

// These errors say why a reply is not used. While a reply is still open, errTooShort means
// that more of it is needed to decide.
var (
	errTooShort  = fmt.Errorf("%w: it stops before it adds anything", ErrNoJoin)
	errNoAnchor  = fmt.Errorf("%w: it begins with neither the anchor nor the answer so far", ErrNoJoin)
	errNotClean  = fmt.Errorf("%w: it does not go on cleanly from the answer", ErrNoJoin)
	errAmbiguous = fmt.Errorf("%w: its start may be a repeat or chat, or may be new data", ErrNoJoin)
)

// These sizes, in bytes, tune the checks of a join.
const (
	// This much new text must be seen before the stream gets any. A line of chat is
	// shorter than prefillProbe, so inside a string its line break shows.
	anchorProbe  = 16
	prefillProbe = 256

	// A prefilled model that writes this much of the prefill's end again may have gone back.
	minOverlap, maxOverlap = 2, 4096

	// A text shorter than this, such as [[, may well come twice in a row.
	minRepeat = 8
)

// join returns the answer with a reply added, or an [ErrNoJoin].
func (c *continuation) join(reply string, end progress) (string, error) {
	rest, repeated, err := c.findRepeat(reply, end)
	switch {
	case err != nil:
		return "", err
	case repeated != "":
		err = c.checkRepeat(repeated, rest, end)
	case c.method == byPrefill:
		rest, err = reply, c.checkPrefilled(reply, end)
	default:
		err = errNoAnchor
	}
	if err == nil {
		return c.resume(rest, end)
	}
	if repeated == "" && end == stillOpen && len(c.afterReasoning(reply)) < maxChat {
		return "", errTooShort // All of the reply so far may prove to be chat before a repeat.
	}
	return "", err
}

// findRepeat looks for the answer or the anchor at the start of a reply, after any
// reasoning and chat. It returns which it found, if any, and the rest of the reply.
func (c *continuation) findRepeat(reply string, end progress) (rest, repeated string, err error) {
	repeats := c.repeats()
	for text := range c.starts(reply) {
		i := slices.IndexFunc(repeats, func(want string) bool {
			return want != "" && (strings.HasPrefix(text, want) || end != finished && strings.HasPrefix(want, text))
		})
		switch {
		case i < 0:
		case len(text) >= len(repeats[i]):
			return text[len(repeats[i]):], repeats[i], nil
		case end == stillOpen:
			return "", "", errTooShort
		default:
			err = errTooShort
		}
	}
	return "", "", err
}

// repeats returns what a reply may begin by writing again. Some may be empty. The
// longest is first, since a short one such as {" may be only the start of another.
func (c *continuation) repeats() []string {
	repeats := []string{trimStart(c.shown), c.body(), c.anchor}
	slices.SortStableFunc(repeats, func(a, b string) int { return len(b) - len(a) })
	return repeats
}

// starts yields a reply from each place where its chat may end, and then the same
// after its reasoning, which is slow to find.
func (c *continuation) starts(reply string) iter.Seq[string] {
	return func(yield func(string) bool) {
		startsInReasoning := c.reader.inReasoning && c.method == byFollowUp
		for _, text := range afterChat(reply) {
			if !startsInReasoning && !yield(text) {
				return
			}
		}
		slices.Values(afterChat(c.afterReasoning(reply)))(yield)
	}
}

// afterReasoning returns a reply without the reasoning at its start. After a prefill,
// text that comes before the reasoning's tag is the answer going on, and must stay.
func (c *continuation) afterReasoning(reply string) string {
	if c.method == byPrefill && !c.reader.inReasoning && !opensWithReasoning(reply) {
		return reply
	}
	return c.reader.afterReasoning(reply)
}

// body returns what the model was shown, from the first document on.
func (c *continuation) body() string {
	if len(c.parsed.docs) == 0 {
		return ""
	}
	return c.shown[c.parsed.docs[0].Start:]
}

// mayProveProse reports whether later text can show that the open document is none.
// That is so if it has no value yet, or has text before it on its line.
func (c *continuation) mayProveProse() bool {
	if !c.parsed.open {
		return false
	}
	doc := c.parsed.docs[len(c.parsed.docs)-1]
	before := c.answer[:doc.Start]
	return doc.Value.Len() == 0 || trimEnd(before[strings.LastIndexByte(before, '\n')+1:]) != ""
}

// opening matches the brackets that a document opens with, and the string after them.
var opening = regexp.MustCompile(`^[\s\[{]*("[^"]*")?`)

// startsOver reports whether a reply opens as the answer's first document did.
func (c *continuation) startsOver(reply string) bool {
	openingOf := func(text string) string { return strings.Join(strings.Fields(opening.FindString(text)), "") }
	want := openingOf(c.body())
	return want != "" && strings.HasPrefix(openingOf(reply), want)
}

// checkRepeat makes sure that a reply which begins with a repeat has no other meaning.
func (c *continuation) checkRepeat(repeated, rest string, end progress) error {
	if end == stillOpen && len(rest) < anchorProbe {
		return errTooShort
	}
	// The model may close the fence that the prompt put around the anchor, or go back
	// a second time. Inside a string or between documents, either would pass for data.
	next := trimStart(rest)
	if c.parsed.open && closingFence.MatchString(next[:min(len(next), anchorProbe)]) {
		return errNotClean
	}
	for _, again := range c.repeats() {
		switch {
		case len(again) < minRepeat:
		case strings.HasPrefix(next, again):
			return errAmbiguous
		case end == stillOpen && strings.HasPrefix(again, next):
			return errTooShort
		}
	}
	// A line break after the repeat would end up in a string, or split a number.
	if strings.HasPrefix(strings.TrimLeft(rest, " \r"), "\n") {
		if probe := c.reader.read(c.shown + rest[:min(len(rest), anchorProbe)]); probe.badBreaks > c.parsed.badBreaks {
			return errNotClean
		}
	}
	// If the open document proved to be prose, a later one would replace the answer.
	if end != stillOpen && c.mayProveProse() && !c.reader.read(c.shown+rest).keeps(c.parsed) {
		return errNotClean
	}
	// Reasoning with no opener may itself begin with the anchor.
	if repeated == c.anchor && !c.parsed.inReasoning && hasFraming(rest) {
		return errAmbiguous
	}
	if repeated != c.anchor && c.mayBeLaterDocument(rest) {
		return errAmbiguous
	}
	// After {"a": the reply {"a":1 may be a repeat, or a value that looks like its parent.
	if len(repeated) >= len(c.body()) && c.mayNest() && c.reader.read(c.shown+repeated+rest).extends(c.parsed, end) {
		return undecided(end)
	}
	return nil
}

// mayBeLaterDocument reports whether a reply that begins with the answer's first document
// could be writing a later one that is the same. The rest is what follows its repeat.
func (c *continuation) mayBeLaterDocument(rest string) bool {
	if len(c.parsed.docs) == 0 {
		return false
	}
	if c.method == byFollowUp && !c.parsed.open && strings.HasPrefix(trimStart(c.shown), c.body()) &&
		len(c.reader.read(c.shown+rest).docs) > len(c.parsed.docs) {
		return true // The answer is a series, and the reply may go straight on with it.
	}
	// The reply may have gone back to a document that, as far as it has come, is like the first.
	first := c.answer[c.parsed.docs[0].Start:c.parsed.docs[0].End]
	return slices.ContainsFunc(c.parsed.docs[1:], func(doc *partial.Document) bool {
		later := trimEnd(c.answer[doc.Start:])
		return strings.HasPrefix(later, first) || strings.HasPrefix(first, later)
	})
}

// undecided is the error for a reply that can be read in two ways so far.
func undecided(end progress) error {
	if end == stillOpen {
		return errTooShort
	}
	return errAmbiguous
}

// checkPrefilled makes sure that a reply goes on cleanly from the prefill: the text
// needs no repair, has no chat, and repeats nothing.
func (c *continuation) checkPrefilled(reply string, end progress) error {
	if end == stillOpen && len(reply) < prefillProbe {
		return errTooShort
	}
	switch joined := c.reader.read(c.shown + reply); {
	case joined.repairs > 0 || !joined.extends(c.parsed, end):
		return errNotClean
	case !c.parsed.inReasoning && hasFraming(reply):
		return errNotClean
	case overlaps(c.shown, reply) || leadIn.MatchString(reply):
		return errAmbiguous
	case joined.open && c.startsOver(reply):
		return undecided(end) // The reply may yet prove to be a nested value, by closing the answer.
	}
	return nil
}

// overlaps reports whether a reply begins with the last word of the prefill, or with
// a few of its last bytes.
func overlaps(prefill, reply string) bool {
	word := prefill[len(strings.TrimRightFunc(prefill, inWord)):]
	for n := 1; n <= min(len(reply), maxOverlap); n++ {
		if (n >= minOverlap || n == len(word)) && strings.HasSuffix(prefill, reply[:n]) {
			return true
		}
	}
	return false
}

func inWord(r rune) bool { return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

// resume adds text that goes on from what the model was shown. The answer may go a
// little further than that, by space, half a character or a closer and prose.
func (c *continuation) resume(rest string, end progress) (string, error) {
	joined, unshown := c.shown+rest, c.answer[len(c.shown):]
	switch stopsEarly := strings.HasPrefix(unshown, rest); {
	case stopsEarly && (end != finished || len(joined) < len(trimEnd(c.needed))):
		return "", errTooShort
	case stopsEarly:
		return c.answer, nil
	case strings.HasPrefix(rest, unshown):
		return joined, nil
	case trimEnd(unshown) == "" && c.reader.read(joined).sameValues(c.reader.read(c.answer+rest)):
		return c.answer + rest, nil // The model spaced it otherwise, and no value changes.
	case strings.HasPrefix(joined, c.needed):
		return joined, nil
	}
	return "", errNotClean
}

// Chat is what a model says before it goes on. To skip text that is really data
// would lose it, so only plain talk counts: whole lines without brackets or tags,
// which are sentences or end by opening a fence.

// maxChat is the most bytes that are skipped, reasoning aside.
const maxChat = 2048

var (
	// These match a last line that opens a fence, a first line that closes one, and whole lines of sentences.
	fenceLine    = regexp.MustCompile("(?m)^[ \t]*```+[A-Za-z0-9]*\\s*\\z")
	closingFence = regexp.MustCompile("^```+[ \t\r]*\n")
	sentences    = regexp.MustCompile(`^(?:\s*[^\n]*\pL[\pN)）*` + "`" + `]*[.:!…。：！]+\**[ \t\r]*\n)*\s*\z`)

	// leadIn matches chat with no line break after it, such as "Here is the rest: ", an
	// ellipsis or "(continued)". It is never skipped, since inside a string it may as well be data.
	leadIn = regexp.MustCompile(`^(?:\p{Lu}[^"\\]{0,80}\pL[:!] |\p{Han}[^"\\]{0,15}：|好的|当然|继续|\.\.\.|…|[(\[（](?i:cont|续|继续|接上))`)
)

// isChat reports whether a text is only chat.
func isChat(text string) bool {
	return !strings.ContainsAny(text, "{}[]｛｝［］<◁") && (fenceLine.MatchString(text) || sentences.MatchString(text))
}

// afterChat returns what is left of a text at each line where its chat may end. The
// first has skipped nothing but space.
func afterChat(text string) (rests []string) {
	start := 0
	for line := range strings.SplitAfterSeq(text, "\n") {
		if start > maxChat {
			break
		}
		if isChat(text[:start]) {
			rests = append(rests, trimStart(text[start:]))
		}
		start += len(line)
	}
	return rests
}
