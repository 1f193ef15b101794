package stream

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/partial"
)

// Sentences is [Text] for speech: it yields the string at a path one sentence at a time,
// without the space around it. It knows English and Chinese punctuation.
//
// A sentence is yielded when the next one begins, at a line break, or when the string
// closes. So one that was cut is never yielded. A full stop does not end a sentence inside
// a number or a name, after a common abbreviation or an initial, or before a small letter.
func Sentences(r Reader, path string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		p := r.part()
		p.stream.enter()
		defer p.stream.leave()

		// The splitter stays with the part, so that a break loses none of its text.
		var splitter *sentenceSplitter
		var attempt *attempt
		resume := func() {
			place := p.cursor.placeOf(query{bySentences, path})
			if place.sentences == nil {
				place.sentences = &sentenceSplitter{}
			}
			splitter, attempt = place.sentences, p.attempt
		}
		yieldReady := func() error {
			for len(splitter.ready) > 0 && !splitter.doc.Withdrawn() {
				sentence := splitter.ready[0]
				splitter.ready = splitter.ready[1:]
				p.cursor.markDelivered(splitter.doc)
				if !yield(sentence, nil) {
					return errStop
				}
			}
			return nil
		}
		receive := func(_ *Part, event *partial.Event) (fault, err error) {
			if attempt != p.attempt {
				resume()
			}
			splitter.take(event)
			if fault := checkText(event); fault != nil {
				return fault, nil
			}
			return nil, yieldReady()
		}

		resume()
		if yieldReady() == nil {
			yieldErr(yield, search(p, bySentences, stringsAt(path, receive)).run())
		}
	}
}

// A sentenceSplitter finds the ends of sentences in a text that comes in pieces.
type sentenceSplitter struct {
	doc   *partial.Document // whose string it is
	ready []string

	text   []byte // of the open sentence
	mark   rune   // the last of the marks that may end it, or 0
	markAt int    // where those marks begin
	spaced bool   // space has followed them
}

const (
	sentenceMarks = ".!?…。！？"
	closingMarks  = `"')]*_”’）」』】》`
)

func (s *sentenceSplitter) take(event *partial.Event) {
	if s.doc != event.Document {
		*s = sentenceSplitter{doc: event.Document}
	}
	switch event.Kind {
	case partial.StringGrew:
		s.write(event.Text)
	case partial.ValueClosed:
		s.endSentence()
	}
}

func (s *sentenceSplitter) write(text string) {
	for _, r := range text {
		switch {
		case r == '\n':
			s.endSentence()
		case unicode.IsSpace(r):
			s.spaced = s.mark != 0
		case strings.ContainsRune(sentenceMarks, r):
			if s.mark == 0 || s.spaced {
				s.markAt = len(s.text)
			}
			s.mark, s.spaced = r, false
		case s.mark == 0:
		case !s.spaced && strings.ContainsRune(closingMarks, r):
		case s.endsBefore(r):
			s.endSentence()
		default:
			s.mark = 0
		}
		s.text = utf8.AppendRune(s.text, r)
	}
}

// endsBefore reports whether the marks end a sentence, given the character after them.
func (s *sentenceSplitter) endsBefore(next rune) bool {
	switch {
	case strings.ContainsRune(",;:，；：、", next):
		return false
	case strings.ContainsRune("。！？", s.mark):
		return true
	case s.mark == '…' && !s.spaced:
		return false
	case !s.spaced && !unicode.Is(unicode.Han, next), unicode.IsLower(next):
		return false
	}
	return s.mark != '.' || !endsInAbbreviation(s.text[:s.markAt])
}

var abbreviations = map[string]bool{
	"mr": true, "mrs": true, "ms": true, "dr": true, "prof": true, "st": true, "mt": true, "jr": true, "sr": true,
	"vs": true, "fig": true, "approx": true, "e.g": true, "i.e": true, "cf": true, "u.s": true, "u.k": true,
}

// endsInAbbreviation reports whether a full stop after this text belongs to its last word:
// an abbreviation, an initial, or the number of an item in a list.
func endsInAbbreviation(text []byte) bool {
	const longest = 8
	tail := string(text[max(len(text)-longest, 0):])
	word := tail[strings.LastIndexAny(tail, " \t\n(")+1:]
	isInitial := len(word) == 1 && word != "I" && unicode.IsUpper(rune(word[0]))
	isItem := len(text) <= longest && word != "" && strings.Trim(tail, " \t\n0123456789") == ""
	return isInitial || isItem || abbreviations[strings.ToLower(word)]
}

func (s *sentenceSplitter) endSentence() {
	if sentence := strings.TrimSpace(string(s.text)); sentence != "" {
		s.ready = append(s.ready, sentence)
	}
	s.text, s.mark, s.spaced = s.text[:0], 0, false
}
