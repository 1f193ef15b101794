package retry

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/lexer"
)

// A join says that a response, from rest on, stands at text[at:] of the answer.
// Where at is before the end of the answer, the two are yet to be compared.
type join struct {
	at   int
	rest string
}

// errTooSoon says that more of the response must come before the join is known.
var errTooSoon = errors.New("too soon to tell")

// Why there is no join.
var (
	errNoAnchor     = fmt.Errorf("%w: it neither repeats the anchor nor starts over", ErrNoJoin)
	errMisfit       = fmt.Errorf("%w: it does not fit the end of the answer", ErrNoJoin)
	errOverlap      = fmt.Errorf("%w: it may or may not repeat the end of the answer", ErrNoJoin)
	errTwoReadings  = fmt.Errorf("%w: it may be the next value or a fresh start", ErrNoJoin)
	errRewrapped    = fmt.Errorf("%w: it is a new document that leaves out the start of the answer", ErrNoJoin)
	errStoppedShort = fmt.Errorf("%w: it stops before the end of the answer", ErrNoJoin)
)

const (
	// probation is how much text after a join must read well before it is trusted.
	// A line of chat is shorter, so inside a string its line break shows.
	probation = 256

	// anchorProbation is enough after an anchor, where only a break right there is in doubt.
	anchorProbation = 16

	// longOverlap is more of the answer's end than a prefilled model repeats by chance.
	longOverlap = 12

	digits = "0123456789"
)

// join finds where a response goes on from the answer. It considers each way to
// read the response, and takes one only when the others are ruled out.
func (s *seam) join(response string, end ending) (join, error) {
	if len(s.docs) == 0 {
		return s.joinReasoning(response, end)
	}
	if s.method == byFollowUp {
		return s.joinFollowUp(response, end)
	}
	return s.joinPrefilled(response, end)
}

// halfTag matches the end of a text that is cut in the tag that ends reasoning.
var halfTag = regexp.MustCompile(`(?i)<(/(t(h(i(n(k(i(ng?)?)?)?)?)?)?)?)?$`)

// joinReasoning joins before any document. No value is at stake there, but a join
// that breaks the closing tag would hide the answer after it.
func (s *seam) joinReasoning(response string, end ending) (join, error) {
	const tag = "</thinking>"
	if half := halfTag.FindString(s.text[max(len(s.text)-len(tag), 0):]); half != "" {
		if end == stillOpen && len(response) < len(tag) {
			return join{}, errTooSoon
		}
		whole := strings.ToLower(half + response[:min(len(response), len(tag))])
		if !strings.HasPrefix(whole, "</think>") && !strings.HasPrefix(whole, tag) && halfTag.FindString(whole) != whole {
			return join{}, errMisfit
		}
	}
	return join{len(s.text), response}, nil
}

func (s *seam) joinFollowUp(response string, end ending) (join, error) {
	alone := s.reader.read(response)
	for _, text := range []string{response, afterReasoning(response, alone)} {
		for rest := range afterChat(text) {
			if rest, ok := strings.CutPrefix(trimIndent(rest), s.anchor); ok {
				return s.joinAnchored(response, rest, alone, end)
			}
		}
	}
	if end == stillOpen && (alone.reasoning || len(response) < len(s.anchor)+probation) {
		return join{}, errTooSoon
	}
	if start, ok := s.freshStart(response, alone, end); ok {
		return s.joinFresh(start, s.reader.read(s.text[:s.shown]+response), end)
	}
	if end == stillOpen && len(afterReasoning(response, alone)) < len(s.anchor)+maxChat {
		return join{}, errTooSoon
	}
	return join{}, errNoAnchor
}

func (s *seam) joinAnchored(response, rest string, alone survey, end ending) (join, error) {
	if end == stillOpen && len(rest) < anchorProbation {
		return join{}, errTooSoon
	}
	// An anchor that is all of a short answer, such as "[", is also how the next
	// value may begin, from a model that left the anchor out.
	if s.open && s.shown-len(s.anchor) <= int(s.docs[0].Start) && len(alone.docs) > 0 {
		if nested := s.reader.read(s.text[:s.shown] + response); nested.follows(s.survey) {
			if !standsAlone(response, alone) {
				return join{}, errTwoReadings
			}
			if end == stillOpen {
				return join{}, errTooSoon
			}
		}
	}
	// A line break after the anchor would end up in a string, or split a number.
	if strings.HasPrefix(strings.TrimLeft(rest, " \r"), "\n") &&
		!s.reader.read(s.text[:s.shown]+rest[:min(len(rest), anchorProbation)]).follows(s.survey) {
		return join{}, errMisfit
	}
	return s.resume(rest, end)
}

func (s *seam) joinPrefilled(response string, end ending) (join, error) {
	if end == stillOpen && len(response) < probation {
		return join{}, errTooSoon
	}
	half := s.text[len(wholeCharacters(s.text)):]
	if _, size := utf8.DecodeRuneInString(half + response); half != "" && size > len(half) {
		return join{len(s.text), response}, nil // The rest of a character can go nowhere else.
	}
	prefill := s.text[:s.shown]
	// An echo shows in the prose before the document, however long that is.
	if n := min(len(prefill), len(response)); min(n, int(s.docs[0].Start)) >= longOverlap && prefill[:n] == response[:n] {
		return join{0, response}, nil
	}
	alone := s.reader.read(response)
	direct := s.reader.read(prefill + response)
	fits := direct.follows(s.survey) && !talks(response)

	// The closer that was left for the model shows that it went on, whatever follows.
	closes := !s.open && fits && strings.IndexAny(response, "}]") == 0
	if start, ok := s.freshStart(response, alone, end); ok && !closes {
		return s.joinFresh(start, direct, end)
	}
	switch {
	case fits && end == finished && direct.open && len(alone.docs) > 0 && !alone.open:
		return join{}, errTwoReadings // The model thought it had finished, and only by itself is its text whole.
	case fits && s.backtracks(response):
		return join{}, errOverlap
	case fits:
		return s.resume(response, end)
	case end == stillOpen && alone.reasoning:
		return join{}, errTooSoon
	}
	return s.joinAfterChat(response, afterReasoning(response, alone), end)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(trimIndent(text), "\n")
	return line
}

// joinAfterChat joins a prefilled model that talked first. It has not kept to the
// prefill, so that even one repeated byte puts the join in doubt.
func (s *seam) joinAfterChat(response, text string, end ending) (join, error) {
	rests := slices.Collect(afterChat(text))
	rest := rests[len(rests)-1]
	prefill, chat := s.text[:s.shown], response[:len(response)-len(rest)]
	if end == stillOpen && len(rest) < probation {
		return join{}, errTooSoon
	}
	// Inside a string, talk cannot be told from text with a raw line break in it.
	onlyFence := strings.TrimSpace(chat) == trimSpace(firstLine(chat)) && fenceLine.MatchString(chat)
	notData := onlyFence && s.repairs[lexer.ControlCharacter] == 0 || s.reader.read(prefill+chat).breaks(s.survey)
	// Nor may the last lines of the talk be JSON, with a fence mark in one of its strings.
	endsInData := !onlyFence && slices.ContainsFunc(rests[1:], func(longer string) bool {
		lines := longer[:len(longer)-len(rest)]
		return trimSpace(lines) != "" && !s.reader.read(prefill+lines).malformed
	})
	switch joined := s.reader.read(prefill + rest); {
	case trimSpace(chat) == "" || !notData || endsInData || !joined.follows(s.survey) || end == finished && joined.open:
		return join{}, errMisfit
	case strings.ContainsAny(prefill[len(prefill)-1:], digits) && strings.IndexAny(rest, digits+".") == 0:
		return join{}, errMisfit // The talk hides whether a line break parted two numbers.
	case strings.Contains(response, prefill) || s.overlap(rest, 1) != "" || s.overlap(trimIndent(rest), 1) != "":
		return join{}, errOverlap
	}
	return s.resume(rest, end)
}

// overlap returns the shortest start of rest, of at least so many bytes, that is
// also the end of what the model was shown.
func (s *seam) overlap(rest string, least int) string {
	for n := least; n <= min(len(rest), probation); n++ {
		if strings.HasSuffix(s.text[:s.shown], rest[:n]) {
			return rest[:n]
		}
	}
	return ""
}

// backtracks reports whether a prefilled model seems to have written the last words
// again. Text that was repeating itself already is expected to go on doing so.
func (s *seam) backtracks(response string) bool {
	again := s.overlap(response, longOverlap)
	return again != "" && endsOnly(s.text[:s.shown], again) && !strings.Contains(again[1:], again[:len(again)/2])
}

// resume joins text that goes on from what the model was shown. The answer may go
// a little further than that. The model must write the same again, but for space
// that changes no value: a restart for that would trouble consumers for nothing.
func (s *seam) resume(rest string, end ending) (join, error) {
	unshown := s.text[s.shown:]
	if strings.HasPrefix(rest, unshown) || strings.HasPrefix(unshown, rest) {
		return join{s.shown, rest}, nil
	}
	if end == stillOpen && len(rest) < probation {
		return join{}, errTooSoon
	}
	after, repeated := cutRespaced(rest, s.text[s.shown:s.sure])
	switch {
	case !repeated && s.method == byShortPrefill:
		// We took back its comma, and now it ends the list. That too is an answer of its own.
		return join{s.shown, rest}, nil
	case !repeated || !s.reader.read(s.text[:s.shown]+rest).equal(s.reader.read(s.text[:s.sure]+after)):
		return join{}, errMisfit
	case trimSpace(s.text[s.sure:]) == "":
		return join{len(s.text), after}, nil
	}
	return join{s.sure, after}, nil
}

// cutRespaced is strings.CutPrefix for a prefix whose spaces may have changed.
func cutRespaced(text, prefix string) (after string, found bool) {
	for _, r := range prefix {
		if unicode.IsSpace(r) {
			text = strings.TrimPrefix(text, string(r))
		} else if text, found = strings.CutPrefix(trimIndent(text), string(r)); !found {
			return "", false
		}
	}
	return text, true
}
