package stream

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/tags"
	"github.com/jsondrip/jsondrip/lexer"
)

// The parser's events cannot give the words as written: it turns JSON into values, and
// holds some back until the text ends. So the words are the raw text of the deltas, less
// the reasoning that the parser's lexer finds in it. Both are queued as they arrive,
// because a handler must not run in the middle of a read.

// A textRouter gives [OnWords] and [OnReasoning] their text.
type textRouter struct {
	part        *Part // the one whose words these are
	wholeChoice bool  // the reasoning part of its choice counts too
	words       []func(string) error
	reasoning   []func(string) error

	queue   []passage
	head    int
	settled int64 // the lexer has reported every tag that begins before this offset

	held          string          // the words that have not been handed out
	buffer        strings.Builder // ends with held, if that has grown over several deltas
	heldAt        int64           // the offset of held
	inReasoning   bool
	halfReasoning string // the start of a character that a delta of reasoning ended in
	gaveWords     bool   // a handler has had some words
}

// A passage is a delta, or something that the lexer found in one.
type passage struct {
	kind       passageKind
	text       string
	start, end int64 // its offsets in the part's text
	settled    int64 // of a textDelta: how far the lexer had come before it
}

type passageKind uint8

const (
	textDelta      passageKind = iota
	proseDelta                 // a delta that its source marked as words
	reasoningDelta             // a delta of a reasoning part
	reasoningText              // reasoning that stood between tags in the text
	reasoningTag
	loneCloser // a closing tag which shows that all before it was reasoning
)

var errWasReasoning = fmt.Errorf("%w: %w", ErrWithdrawn,
	errors.New("the words so far were reasoning; if the model always begins so, give the option partial.InReasoning"))

// setTextRouter sends the deltas to a router from here on, or to none, and returns the one
// that had them.
func (s *Stream) setTextRouter(to *textRouter) (before *textRouter) {
	before, s.textRouter = s.textRouter, to
	if before != nil && before.part.parser != nil {
		before.part.parser.Overhear(nil)
	}
	if to != nil && to.part.parser != nil {
		to.part.parser.Overhear(to.queueToken)
	}
	return before
}

// restart forgets the text of an attempt that has been replaced.
func (r *textRouter) restart() {
	r.queue, r.head, r.settled = r.queue[:0], 0, 0
	r.held, r.inReasoning, r.halfReasoning = "", false, ""
}

// queueDelta takes the text of a delta, before the parser does.
func (r *textRouter) queueDelta(p *Part, text string, prose bool) {
	switch {
	case p.Kind == ReasoningPart && (p == r.part || r.wholeChoice && p.Choice == 0):
		r.queue = append(r.queue, passage{kind: reasoningDelta, text: text})
	case p.Kind != TextPart || p != r.part:
	case prose:
		r.queue = append(r.queue, passage{kind: proseDelta, text: text})
	default:
		p.startParser()
		r.queue = append(r.queue, passage{kind: textDelta, text: text, start: p.parser.Offset(), settled: r.settled})
	}
}

// queueToken takes a token of the part's lexer.
func (r *textRouter) queueToken(t *lexer.Token) {
	end := t.Offset + int64(len(t.Text))
	switch t.Kind {
	case lexer.Begin:
		r.settled = math.MaxInt64 // A document holds no tags.
	case lexer.End, lexer.Malformed:
		r.settled = t.Offset
	case lexer.Drafts:
		r.queue = append(r.queue, passage{kind: loneCloser, start: t.Offset})
	case lexer.Reasoning:
		r.settled = end
		r.queue = append(r.queue, passage{kind: reasoningText, text: string(t.Text), end: end})
	case lexer.Prose:
		r.settled = end
		if t.ReasoningTag {
			r.queue = append(r.queue, passage{kind: reasoningTag, start: t.Offset, end: end})
		}
	}
}

// flush gives the handlers what is queued. It calls withdraw if words prove to be reasoning.
func (r *textRouter) flush(withdraw func(*Part, error) error) error {
	for r.head < len(r.queue) {
		next := r.queue[r.head]
		r.head++
		if err := r.take(&next, withdraw); err != nil {
			return err
		}
	}
	r.queue, r.head = r.queue[:0], 0
	if r.part.attempt.sealed {
		return r.giveHeld(math.MaxInt64)
	}
	return r.giveHeld(r.settled)
}

// take acts on one passage. Words are held until it is known that no tag begins in them.
func (r *textRouter) take(p *passage, withdraw func(*Part, error) error) (err error) {
	switch p.kind {
	case textDelta:
		if r.held != "" {
			err = r.giveHeld(p.settled)
		}
		r.heldAt = p.start - int64(len(r.held))
		r.hold(p.text)
	case proseDelta:
		err = r.giveHeld(math.MaxInt64)
		if err == nil {
			err = r.giveWords(p.text)
		}
	case reasoningDelta:
		var text string
		text, r.halfReasoning = display.WholeCharacters(r.halfReasoning + p.text)
		err = giveText(r.reasoning, text)
	case reasoningText:
		r.inReasoning = true
		r.release(p.end)
		err = giveText(r.reasoning, p.text)
	case reasoningTag:
		r.inReasoning = false
		err = r.giveWords(r.release(p.start))
		r.release(p.end)
	case loneCloser:
		r.release(p.start)
		if r.gaveWords {
			r.gaveWords = false
			err = withdraw(r.part, errWasReasoning)
		}
	}
	return err
}

// hold adds text to the held words. The lexer may take long to settle a tag in the middle of a
// line, so they grow in a buffer and are not copied for each delta.
func (r *textRouter) hold(text string) {
	if r.held == "" {
		r.held = text
		r.buffer.Reset()
		return
	}
	if r.buffer.Len() == 0 || r.buffer.Len() > 2*len(r.held) {
		r.buffer.Reset()
		r.buffer.WriteString(r.held)
	}
	start := r.buffer.Len() - len(r.held)
	r.buffer.WriteString(text)
	r.held = r.buffer.String()[start:]
}

// giveHeld hands out the held words. It keeps back half a character, and what may be the
// start of a tag that begins at or after an offset.
func (r *textRouter) giveHeld(settled int64) error {
	if r.inReasoning || r.held == "" {
		return nil
	}
	words := r.held
	if settled < r.heldAt+int64(len(words)) {
		from := max(int(settled-r.heldAt), 0)
		if i := strings.IndexAny(words[from:], tags.FirstCharacters); i >= 0 {
			words = words[:from+i]
		}
	}
	words, _ = display.WholeCharacters(words)
	return r.giveWords(r.release(r.heldAt + int64(len(words))))
}

// release removes the held text up to an offset, and returns it.
func (r *textRouter) release(offset int64) string {
	n := min(max(int(offset-r.heldAt), 0), len(r.held))
	text := r.held[:n]
	r.held, r.heldAt = r.held[n:], r.heldAt+int64(n)
	return text
}

func (r *textRouter) giveWords(text string) error {
	r.gaveWords = r.gaveWords || text != "" && len(r.words) > 0
	return giveText(r.words, text)
}

func giveText(handlers []func(string) error, text string) error {
	if text == "" {
		return nil
	}
	for _, handle := range handlers {
		if err := handle(text); err != nil {
			return err
		}
	}
	return nil
}
