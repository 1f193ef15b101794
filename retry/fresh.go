package retry

import (
	"strings"

	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// A start is a response that may be the model starting over.
type start struct {
	body   string // from its first document on
	survey        // of the whole response
}

// freshStart reports whether a response could be a whole answer by itself: after
// any chat it opens the same kind of document, which is not seen to be inside
// another, and which it closes unless it is cut.
func (s *seam) freshStart(response string, alone survey, end ending) (start, bool) {
	if len(alone.docs) == 0 || end == finished && alone.open || !standsAlone(response, alone) {
		return start{}, false
	}
	first := alone.docs[0]
	lead, kind := response[:first.Start], first.Value.Kind()
	before, _, thinks := strings.Cut(strings.ToLower(lead), "<think")
	talk := isChat(afterReasoning(lead, alone)) && (!thinks || isChat(before)) || isChat(strings.TrimSuffix(lead, s.text[:s.docs[0].Start]))
	return start{response[first.Start:], alone}, talk && (kind == s.docs[0].Value.Kind() || kind == s.last().Value.Kind())
}

// standsAlone reports whether nothing shows that the first document of a text is a
// value inside another: a comma or a closer after it, or the end of a string on its line.
func standsAlone(text string, s survey) bool {
	if s.malformed || s.repairs[lexer.ExtraCloser] > 0 {
		return false
	}
	if s.docs[0].Err != nil {
		return true
	}
	after := text[s.docs[0].End:]
	next := trimIndent(after)
	if next == "" || strings.ContainsAny(next[:1], "{[`<") {
		return true
	}
	line, _, _ := strings.Cut(after, "\n")
	return !strings.ContainsAny(next[:1], ",]}") && !strings.ContainsAny(line, `"]}`)
}

// joinFresh joins a model that may have started over. It may instead have gone on
// with a nested value, which is the direct reading, or gone back to the start of one.
func (s *seam) joinFresh(f start, direct survey, end ending) (join, error) {
	// Between documents anything at all could go on. That is likely enough to count
	// only where the model has been writing the same document over and over.
	contested := s.open || len(s.docs) > 1 && s.docs[0].Value.Equal(s.last().Value)
	goesOn := contested && direct.follows(s.survey)
	switch {
	case end == stillOpen && contested && !direct.breaks(s.survey):
		return join{}, errTooSoon
	case goesOn && (end == cutShort || !direct.open):
		return join{}, errTwoReadings
	}
	// Where quotes are in doubt anyway, stray ones do not rule out going on in a string.
	if s.open && !f.open && (f.repairs[lexer.InnerQuote] > 0 || strings.HasSuffix(s.text[:s.shown], `""`)) {
		if joined := s.reader.read(s.text[:s.shown] + f.body); !joined.breaks(s.survey) && !joined.open {
			return join{}, errTwoReadings
		}
	}

	j := join{int(s.docs[0].Start), f.body}
	old := s.text[j.at:s.shown]
	if closed := s.closed(); closed != "" {
		// Replacing whole documents, or keeping them, loses or doubles them if the model
		// meant the other. So they must come again as they were.
		switch {
		case strings.HasPrefix(f.body, closed), end == cutShort && strings.HasPrefix(closed, f.body):
			return j, nil
		case end == stillOpen && strings.HasPrefix(closed, f.body):
			return join{}, errTooSoon
		}
		return join{}, errTwoReadings
	}

	root, fresh := s.docs[0].Value, f.docs[0].Value
	// A string has no shape to know it by, and the quote that ends one also starts one.
	if root.Kind() == partial.String && !strings.HasPrefix(f.body, old) && !strings.HasPrefix(old, f.body) {
		return join{}, errTwoReadings
	}
	switch found, known := rewraps(root, fresh); {
	case found:
		return join{}, errRewrapped
	case !known && end == stillOpen:
		return join{}, errTooSoon
	}
	opening := shapeOf(fresh)
	alike, nested := opening.admits(shapeOf(root)), opening.within(root)
	if goesOn && root.Len() == 0 { // Only the text has the first key yet.
		alike = strings.HasPrefix(f.body, old)
	}
	switch {
	case alike && !nested, !goesOn && strings.HasPrefix(f.body, old):
		return j, nil
	case end == stillOpen:
		return join{}, errTooSoon
	case end == cutShort && strings.HasPrefix(old, f.body):
		return j, nil // Nothing new, and no harm.
	case !f.open && (alike || !nested && !goesOn):
		return j, nil
	}
	return join{}, errTwoReadings
}

// rewraps reports whether a fresh document is only the rest of the old one, made
// whole: a container that was open leaves out its first child, and has its last.
// That is not known until enough of the fresh document has come.
func rewraps(old, fresh partial.Value) (found, known bool) {
	known = true
	for ; old.Len() > 0; old = old.Last() {
		other := fresh.Get(old.Path())
		switch {
		case old.Len() == 1:
		case old.Kind() == partial.Object:
			lacksFirst := other.Member(shapeOf(old).key).Kind() == 0
			found = lacksFirst && fresh.Get(old.Last().Path()).Kind() != 0 && other.State("") == partial.Closed
			known = known && !lacksFirst
		default:
			first, last := other.Index(0), old.Last()
			found = begins(first, last) && !begins(old.Index(0), last)
			known = known && first.State("") == partial.Closed
		}
		// Paths tell which container is which only as far as the first array.
		if found || old.Kind() == partial.Array && old.Len() > 1 {
			break
		}
	}
	return found, known
}

// begins reports whether v is start, or what start could have grown into.
func begins(v, start partial.Value) bool {
	if start.State("") == partial.Closed {
		return v.Equal(start)
	}
	return strings.HasPrefix(v.String(), strings.TrimRight(start.String(), `"]}`))
}

// closed returns the text of the answer's whole documents.
func (s *seam) closed() string {
	docs := s.docs
	if s.open {
		docs = docs[:len(docs)-1]
	}
	if len(docs) == 0 {
		return ""
	}
	return s.text[docs[0].Start:docs[len(docs)-1].End]
}
