package partial

import "iter"

// An Event is one thing that happened in a text.
type Event struct {
	Kind EventKind

	// Document is the one that the event is about. Prose and Reasoning have none.
	Document *Document

	// Value is the value that opened, grew or closed, as it stood right then: its
	// Path says where it is, and its Root is the snapshot of that moment. For the
	// events of a whole document it is the root.
	Value Value

	Text   string // what StringGrew added; a piece of Prose or Reasoning
	Repair Repair // of a Repaired event

	// Markup marks Prose that is not words for the reader: a fence and what is in it, a
	// special token, the tags of a tool call, or JSON in the middle of a sentence.
	Markup bool
}

// set overwrites every field. An Event is too large for registers, and copying one
// that has just been built stalls the processor for as long as a token takes to lex.
func (e *Event) set(kind EventKind, doc *Document, value Value, text string) {
	e.Kind, e.Document, e.Value, e.Text, e.Repair, e.Markup = kind, doc, value, text, Repair{}, false
}

// EventKind says what an [Event] is.
type EventKind string

// The kinds of event.
const (
	Prose     EventKind = "prose"     // text outside documents
	Reasoning EventKind = "reasoning" // text inside <think> or the like

	// WasReasoning says that all Prose so far was reasoning. It comes at a closer such
	// as </think> that has no opener.
	WasReasoning EventKind = "was_reasoning"

	DocumentOpened EventKind = "document_opened"
	ValueOpened    EventKind = "value_opened" // a string, object or array began
	StringGrew     EventKind = "string_grew"
	ValueClosed    EventKind = "value_closed"  // any value is whole, the root included
	DocumentGrew   EventKind = "document_grew" // stands for the three above in [Cursor.Leap]
	Repaired       EventKind = "repaired"      // an extra closer is reported after its document has closed
	DocumentClosed EventKind = "document_closed"
	DocumentFailed EventKind = "document_failed" // Document.Err says why

	// Withdrawn takes back every document from Document.Index on. They were drafts or
	// examples, unless Document.Err is set: then they were a part of something larger.
	Withdrawn EventKind = "withdrawn"
)

// notify queues an event, if the caller wants events.
func (p *parser) notify(event Event) {
	if p.cursor != nil {
		p.cursor.push(event)
	}
}

func (p *parser) notifyText(kind EventKind, text []byte, markup bool) {
	if p.cursor != nil && len(text) > 0 {
		p.cursor.push(Event{Kind: kind, Text: string(text), Markup: markup})
	}
}

// Since yields the [ValueOpened], [StringGrew] and [ValueClosed] events that lead
// to v from an earlier snapshot of its document, or from nothing if that is
// absent. It costs only what arrived in between. The events have no Document.
func (v Value) Since(earlier Value) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		var event Event
		for seen := earlier; v.advance(seen, nil, &event) && yield(event); {
			seen = event.Value
		}
	}
}

// advance sets the first event that leads to v from an earlier snapshot, and reports whether
// there is one. The event's Value is the snapshot to go on from.
func (v Value) advance(earlier Value, doc *Document, event *Event) bool {
	seen := earlier.edge
	if earlier.tape == nil {
		seen = edge{open: none}
	}
	if v.tape == nil || seen == v.edge {
		return false
	}
	seen.step(v, doc, event)
	return true
}

// step moves the edge one event toward a snapshot that is ahead of it, and sets that event.
// An open string grows and then closes. An open container gets its next child, or closes.
func (e *edge) step(ahead Value, doc *Document, event *Event) {
	nodes := ahead.tape.nodes
	kind, at, text := ValueClosed, e.open, ""
	switch {
	case at != none && nodes[at].kind() == String:
		text = ahead.move(at).content()[e.text-nodes[at].text:]
		if text != "" {
			kind = StringGrew
			e.text += uint32(len(text))
		} else {
			e.open, e.text = nodes[at].parent(), 0
		}
	case e.nodes < ahead.nodes && nodes[e.nodes].parent() == at:
		at = e.nodes
		e.nodes++
		if nodes[at].kind() >= String {
			kind, e.open = ValueOpened, at
		}
		if nodes[at].kind() == String {
			e.text = nodes[at].text
		}
	default:
		e.open = nodes[at].parent()
	}
	event.set(kind, doc, Value{tape: ahead.tape, edge: *e, at: at}, text)
}
