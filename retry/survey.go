package retry

import (
	"maps"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// A reader parses texts as the stream does, to try a join before the stream sees it.
type reader []partial.Option

// A survey is what a parser makes of a text that may go on.
type survey struct {
	docs      []*partial.Document // drafts left out
	open      bool                // the last of them has not closed
	malformed bool
	reasoned  bool // it has reasoning
	reasoning bool // it ends in reasoning
	repairs   map[lexer.RepairKind]int
	cut       *partial.TruncatedError
}

func (r reader) read(text string) survey {
	s := r.readAdmitting(0, text)
	// A string is the only scalar that is long enough to be cut. Whether the caller
	// wants one is not known here, so prose that opens with a quote comes first.
	if len(s.docs) == 0 && strings.HasPrefix(strings.TrimSpace(text), `"`) {
		return r.readAdmitting(lexer.Scalars, text)
	}
	return s
}

func (r reader) readAdmitting(roots lexer.Roots, text string) survey {
	p := partial.NewParser(r...)
	p.Admit(roots)
	cursor := p.Cursor()
	_, _ = p.WriteString(text) // Faults has any error.
	s := survey{cut: p.Cut(""), repairs: p.Repairs()}
	for event, ok := cursor.Leap(); ok; event, ok = cursor.Leap() {
		s.reasoning = event.Kind == partial.Reasoning
		s.reasoned = s.reasoned || s.reasoning
		if event.Kind == partial.DocumentOpened && !event.Document.Withdrawn() {
			s.docs = append(s.docs, event.Document)
		}
	}
	s.open = len(s.docs) > 0 && s.last().Err != nil
	s.malformed = slices.ContainsFunc(p.Faults(), func(err error) bool { return partial.OutcomeOf(err) != partial.Truncated })
	return s
}

// endsInComment reports whether an open document ends in a comment, which is the
// only place where a NUL is neither a fault nor a repair.
func (r reader) endsInComment(text string) bool {
	before := r.read(text)
	if before.repairs[lexer.Comment] == 0 {
		return false
	}
	after := r.read(text + "\x00")
	return !after.malformed && maps.Equal(before.repairs, after.repairs)
}

func (s survey) last() *partial.Document { return s.docs[len(s.docs)-1] }

// scars are the repairs that would hide a wrong join: chat inside a string, a
// value written twice or split in two, or the end of a document without its start.
var scars = []lexer.RepairKind{lexer.ControlCharacter, lexer.InnerQuote, lexer.MissingComma, lexer.ExtraCloser}

// breaks reports whether the text cannot be read as going on from the start of it.
// An opener that turns out to be prose takes its document with it.
func (s survey) breaks(start survey) bool {
	return s.malformed || len(s.docs) < len(start.docs) || s.docs[len(start.docs)-1].Start != start.last().Start
}

// follows reports whether the text reads as well as the start of it did.
func (s survey) follows(start survey) bool {
	return !s.breaks(start) && !slices.ContainsFunc(scars, func(kind lexer.RepairKind) bool {
		return s.repairs[kind] > 0 && start.repairs[kind] == 0
	})
}

// equal reports whether two texts hold the same values.
func (s survey) equal(t survey) bool {
	return s.malformed == t.malformed && s.open == t.open &&
		slices.EqualFunc(s.docs, t.docs, func(a, b *partial.Document) bool { return a.Value.Equal(b.Value) })
}

// A shape is how a container begins: with which key, or which kind of element.
type shape struct {
	kind, element partial.Kind
	key           string
}

func shapeOf(v partial.Value) shape {
	for key := range v.Members() {
		return shape{kind: v.Kind(), key: key}
	}
	return shape{kind: v.Kind(), element: v.Index(0).Kind()}
}

// admits reports whether two containers may have begun alike, for all that has
// arrived of them.
func (s shape) admits(t shape) bool {
	bare := shape{kind: s.kind}
	return s.kind == t.kind && (s == t || s == bare || t == bare)
}

// within reports whether a container below v may have this shape.
func (s shape) within(v partial.Value) bool {
	matches := func(child partial.Value) bool { return s.admits(shapeOf(child)) || s.within(child) }
	for _, child := range v.Members() {
		if matches(child) {
			return true
		}
	}
	for _, child := range v.Elements() {
		if matches(child) {
			return true
		}
	}
	return false
}
