package retry

// A cut answer is shown to the model again, less anything at its end that a provider would
// reject or that would hide whether the model starts over. The shown text is always a start
// of the answer, so a reply that goes on from it can be matched with what the stream has read.

import (
	"fmt"
	"strings"
	"sync"
	"unicode"
)

// A method is a way to ask for the rest of an answer.
type method uint8

const (
	byFollowUp method = iota // a user's message asks the model to copy the anchor and go on
	byPrefill                // the answer is sent as the start of the model's reply
)

// A continuation is a cut answer, and how the model is asked to go on with it.
type continuation struct {
	method method
	reader reader
	answer string  // all that the stream has read
	parsed reading // what the parser makes of the answer

	shown  string // the start of the answer that the model is given
	needed string // the start of the answer that a reply may not change
	anchor string // the end of shown, in a follow-up

	mayNest func() bool // reports whether a copy of the open answer could be its next value
}

// newContinuation returns nil if the answer cannot be continued, or has nothing
// worth keeping. It turns to a follow-up where a prefill would not be safe.
func newContinuation(r reader, answer string, m method) *continuation {
	c := &continuation{method: m, reader: r, answer: answer, parsed: r.read(answer)}
	// Some servers send U+FFFD in place of half a character.
	c.needed = strings.TrimSuffix(answer, "\uFFFD")
	// Providers reject or trim a space at the end of a message.
	c.shown = trimEnd(wholeCharacters(answer))
	c.mayNest = sync.OnceValue(func() bool {
		return c.parsed.open && r.read(c.shown+c.body()).repairs <= 2*c.parsed.repairs
	})
	docs := c.parsed.docs

	switch {
	case c.parsed.malformed || c.shown == "":
		return nil
	case len(docs) == 0 && c.parsed.inReasoning && m == byPrefill:
		return c
	case len(docs) == 0 && !strings.HasPrefix(trimStart(answer), `"`):
		return nil
	case len(docs) == 0 || c.parsed.repairs > 0:
		// A reply to a prefill is trusted because the text needs no repair. That shows
		// nothing about a bare string, or about a model that has needed repairs already.
		c.method = byFollowUp
	}

	if len(docs) > 0 && !c.parsed.open {
		c.needed = answer[:docs[len(docs)-1].End]
		if c.method == byPrefill {
			// After a whole document, the next one would look just like a new answer. With
			// the closer left for the model to write, the two differ in their first byte.
			c.shown = trimEnd(c.needed[:len(c.needed)-1])
		}
	}
	if c.method == byPrefill {
		return c
	}
	c.anchor = c.chooseAnchor()
	if c.anchor == "" {
		return nil
	}
	return c
}

const followUpPrompt = `Your reply was cut off. Go on with it. Begin by copying its last characters exactly, which are:

%s
%s
%[1]s

Then carry straight on from the last of them, with no line break or space added, even in the middle of a word or a number. Do not start over or open a new JSON document, and write nothing before them.`

// followUp returns the messages that ask the model to copy the anchor and go on.
func (c *continuation) followUp() []Message {
	// The anchor cannot be escaped, since it is to be copied. No text closes a fence
	// that is longer than any in it.
	fence := "```"
	for strings.Contains(c.anchor, fence) {
		fence += "`"
	}
	return []Message{
		{Role: "assistant", Content: c.shown},
		{Role: "user", Content: fmt.Sprintf(followUpPrompt, fence, c.anchor)},
	}
}

// wholeCharacters drops half a character from the end, or the U+FFFD in its place.
func wholeCharacters(text string) string { return strings.TrimRight(text, "\uFFFD") }

func trimStart(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }
func trimEnd(text string) string   { return strings.TrimRightFunc(text, unicode.IsSpace) }
