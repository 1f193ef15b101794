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

// A speech gives [OnWords] and [OnReasoning] their text.
//
// The parser's events cannot give the words as written: it turns JSON into values, and
// holds some back until the text ends. So the words are the raw text of the deltas, less
// the reasoning that the parser's lexer finds in it. Both are queued as they arrive,
// because a handler must not run in the middle of a read.
type speech struct {
	part      *Part // the one whose words these are
	whole     bool  // the reasoning part of its choice counts too
	words     []func(string) error
	reasoning []func(string) error

	queue   []passage
	head    int
	settled int64 // no tag begins before this offset that the lexer has yet to report

	held          string // the words that have not been handed out
	heldAt        int64  // their offset
	inReasoning   bool
	halfReasoning string // the start of a character that a delta of reasoning ended in
	spoke         bool   // a handler has had some words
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
	proseDelta                 // it is all words
	reasoningDelta             // of a reasoning part
	reasoningText              // between tags in the text
	reasoningTag
	loneCloser // all that came before it was reasoning
)

var errWasReasoning = fmt.Errorf("%w: %w", ErrWithdrawn,
	errors.New("the words so far were reasoning; if the model always begins so, give the option partial.InReasoning"))

// setSpeech sends the deltas to a speech from here on, or to none, and returns the one
// that had them.
func (s *Stream) setSpeech(to *speech) (before *speech) {
	before, s.speech = s.speech, to
	if before != nil && before.part.parser != nil {
		before.part.parser.Overhear(nil)
	}
	if to != nil && to.part.parser != nil {
		to.part.parser.Overhear(to.queueToken)
	}
	return before
}

// restart forgets the text of an attempt that has been replaced.
func (s *speech) restart() {
	s.queue, s.head, s.settled = s.queue[:0], 0, 0
	s.held, s.inReasoning, s.halfReasoning = "", false, ""
}

// queueDelta takes the text of a delta, before the parser does.
func (s *speech) queueDelta(p *Part, text string, prose bool) {
	switch {
	case p.Kind == ReasoningPart && (p == s.part || s.whole && p.Choice == 0):
		s.queue = append(s.queue, passage{kind: reasoningDelta, text: text})
	case p.Kind != TextPart || p != s.part:
	case prose:
		s.queue = append(s.queue, passage{kind: proseDelta, text: text})
	default:
		p.startParser()
		s.queue = append(s.queue, passage{kind: textDelta, text: text, start: p.parser.Offset(), settled: s.settled})
	}
}

// queueToken takes a token of the part's lexer.
func (s *speech) queueToken(t *lexer.Token) {
	end := t.Offset + int64(len(t.Text))
	switch t.Kind {
	case lexer.Begin:
		s.settled = math.MaxInt64 // A document holds no tags.
	case lexer.End, lexer.Malformed:
		s.settled = t.Offset
	case lexer.Drafts:
		s.queue = append(s.queue, passage{kind: loneCloser, start: t.Offset})
	case lexer.Reasoning:
		s.settled = end
		s.queue = append(s.queue, passage{kind: reasoningText, text: string(t.Text), end: end})
	case lexer.Prose:
		s.settled = end
		if t.ReasoningTag {
			s.queue = append(s.queue, passage{kind: reasoningTag, start: t.Offset, end: end})
		}
	}
}

// speak gives the handlers what is queued. It calls withdraw if words prove to be reasoning.
func (s *speech) speak(withdraw func(*Part, error) error) error {
	for s.head < len(s.queue) {
		next := s.queue[s.head]
		s.head++
		if err := s.take(&next, withdraw); err != nil {
			return err
		}
	}
	s.queue, s.head = s.queue[:0], 0
	if s.part.attempt.sealed {
		return s.sayHeld(math.MaxInt64)
	}
	return s.sayHeld(s.settled)
}

func (s *speech) take(p *passage, withdraw func(*Part, error) error) (err error) {
	switch p.kind {
	case textDelta:
		if s.held != "" {
			err = s.sayHeld(p.settled)
		}
		s.heldAt = p.start - int64(len(s.held))
		s.held += p.text
	case proseDelta:
		err = s.sayHeld(math.MaxInt64)
		if err == nil {
			err = s.sayWords(p.text)
		}
	case reasoningDelta:
		var text string
		text, s.halfReasoning = display.WholeCharacters(s.halfReasoning + p.text)
		err = say(s.reasoning, text)
	case reasoningText:
		s.inReasoning = true
		s.cut(p.end)
		err = say(s.reasoning, p.text)
	case reasoningTag:
		s.inReasoning = false
		err = s.sayWords(s.cut(p.start))
		s.cut(p.end)
	case loneCloser:
		s.cut(p.start)
		if s.spoke {
			s.spoke = false
			err = withdraw(s.part, errWasReasoning)
		}
	}
	return err
}

// sayHeld hands out the held words. It keeps back half a character, and what may be the
// start of a tag that begins at or after an offset.
func (s *speech) sayHeld(settled int64) error {
	if s.inReasoning || s.held == "" {
		return nil
	}
	words := s.held
	if settled < s.heldAt+int64(len(words)) {
		from := max(int(settled-s.heldAt), 0)
		if i := strings.IndexAny(words[from:], tags.FirstCharacters); i >= 0 {
			words = words[:from+i]
		}
	}
	words, _ = display.WholeCharacters(words)
	return s.sayWords(s.cut(s.heldAt + int64(len(words))))
}

// cut removes the held text up to an offset, and returns it.
func (s *speech) cut(offset int64) string {
	n := min(max(int(offset-s.heldAt), 0), len(s.held))
	text := s.held[:n]
	s.held, s.heldAt = s.held[n:], s.heldAt+int64(n)
	return text
}

func (s *speech) sayWords(text string) error {
	s.spoke = s.spoke || text != "" && len(s.words) > 0
	return say(s.words, text)
}

func say(handlers []func(string) error, text string) error {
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
