package retry

// Text that the stream has read can be taken back only by a restart. So a join or a repair is
// first tried on a parser of its own, which has the stream's options but not its schema.

import (
	"errors"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/tags"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// A reader parses texts as the stream does, to try a join or a repair before the stream sees it.
type reader struct {
	options     []partial.Option
	inReasoning bool // each reply starts inside reasoning
}

// A reading is what the parser makes of a text that may go on.
type reading struct {
	docs        []*partial.Document // those that have not been withdrawn
	open        bool                // the last document has not closed
	malformed   bool
	inReasoning bool // the text ends inside reasoning
	repairs     int
	badBreaks   int                     // the repairs that a stray line break would need
	syntax      *partial.SyntaxError    // the first, if there is one
	cut         *partial.TruncatedError // where the text stops
}

// read parses a text as one that has been cut.
func (r reader) read(text string) reading {
	p := engine.NewParser(r.options...)
	p.Listen()
	_, _ = p.WriteString(wholeCharacters(text)) // An error shows in Faults below.
	got := reading{cut: p.Cut("")}
	var event partial.Event
	for p.Step(true, &event) {
		got.inReasoning = event.Kind == partial.Reasoning
		if event.Kind == partial.DocumentOpened && !event.Document.Withdrawn() {
			got.docs = append(got.docs, event.Document)
			got.open = event.Document.Err != nil
		}
	}
	repairs := p.Repairs()
	for _, n := range repairs {
		got.repairs += n
	}
	got.badBreaks = repairs[lexer.ControlCharacter] + repairs[lexer.MissingComma]
	got.malformed = slices.ContainsFunc(p.Faults(), func(err error) bool { return partial.OutcomeOf(err) != partial.Truncated })
	got.syntax, _ = errors.AsType[*partial.SyntaxError](errors.Join(p.Faults()...))
	return got
}

// extends reports whether a text still reads as the documents that its start had,
// and has closed them if the model has finished.
func (r reading) extends(start reading, end progress) bool {
	unfinished := end == finished && (r.open || len(r.docs) == 0)
	return !r.malformed && !unfinished && r.keeps(start)
}

// keeps reports whether the last document in the start of a text is still one. Later
// text can show that it was a draft, or was only mentioned in a sentence.
func (r reading) keeps(start reading) bool {
	n := len(start.docs)
	return n == 0 || len(r.docs) >= n && r.docs[n-1].Start == start.docs[n-1].Start
}

// sameValues reports whether two texts hold the same documents.
func (r reading) sameValues(other reading) bool {
	return r.malformed == other.malformed && r.open == other.open &&
		slices.EqualFunc(r.docs, other.docs, func(a, b *partial.Document) bool { return a.Value.Equal(b.Value) })
}

// opensWithReasoning reports whether the tags at the start of a text open reasoning.
func opensWithReasoning(text string) bool {
	_, opens := tags.Skip(text)
	return opens
}

// beginsWithTag reports whether a tag comes first in a text, after any white space.
func beginsWithTag(text string) bool {
	rest, _ := tags.Skip(text)
	return len(rest) < len(text)
}

// hasFraming reports whether a text begins with a tag, or closes reasoning that it did not
// open. Inside a string the parser takes either for data, but either may frame a new reply.
func hasFraming(text string) bool {
	if beginsWithTag(text) {
		return true
	}
	for at, r := range text {
		if strings.HasPrefix(text[at:], tags.StrippedFinal) {
			return true
		}
		if !tags.CanStart(r) {
			continue
		}
		switch tag, _ := tags.Match(text[at:]); tag.Role {
		case tags.OpensReasoning:
			return false
		case tags.ClosesReasoning:
			return true
		}
	}
	return false
}

// afterReasoning returns what follows the first block of reasoning in a reply, or all
// of a reply that has none. It leaves out the tags that begin that text.
func (r reader) afterReasoning(reply string) string {
	end := 0
	for _, token := range lexer.New(lexer.Options{InReasoning: r.inReasoning}).ScanString(reply) {
		if token.Kind == lexer.Reasoning || token.Kind == lexer.Drafts {
			end = int(token.Offset) + len(token.Text)
		} else if end > 0 {
			break
		}
	}
	rest, _ := tags.Skip(reply[end:])
	return rest
}
