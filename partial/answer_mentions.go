package partial

import (
	"bytes"
	"fmt"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/lexer"
)

// maxHeld is how many bytes of mentions are held back. More than that is no example.
const maxHeld = 16 << 10

// mentions decides which JSON in the middle of a sentence is a document. It is one
// only if nothing in the text is set apart, or if it may correct what is. Until that is
// known its tokens are held back, so an example never reaches the caller.
type mentions struct {
	route    route     // of the newest document's tokens
	setApart bool      // something in the text is
	released bool      // nothing is, and mentions are no longer held
	answer   *Document // the last that closed

	held    []heldToken
	size    int64           // of the held mentions that have ended
	open    bool            // the last one has not
	start   lexer.Position  // of the last one
	reading *lexer.Position // of the held token being read, if any
}

type route uint8

const (
	deliver route = iota
	hold
	drop
)

// A heldToken has its own text, and its position in case an error needs that.
type heldToken struct {
	lexer.Token
	at lexer.Position
}

// chooseRoute decides what becomes of a document that begins.
func (p *parser) chooseRoute(role lexer.Role) {
	switch m := &p.mentions; {
	case role != lexer.Mention:
		p.somethingSetApart()
	case m.released:
		m.route = deliver
	default:
		m.route = hold
	}
}

// somethingSetApart turns the mentions so far into prose.
func (p *parser) somethingSetApart() {
	m := &p.mentions
	if m.released {
		p.withdrawAll()
	}
	m.route, m.setApart, m.released = deliver, true, false
	if len(m.held) > 0 {
		m.forget()
	}
}

// unread acts on an object that is set apart but is no document, such as {ok: no}. Before an
// answer it may be a template. After one that has its first key, it is a document that failed.
func (p *parser) unread(t *lexer.Token) {
	p.somethingSetApart()
	answer, key := p.mentions.answer, string(t.Text)
	if key == "" || answer == nil || answer.Withdrawn() || answer.Value.Member(key).Kind() == 0 {
		return
	}
	cause := fmt.Sprintf(`an object with the key "%s" follows the answer, and is not JSON`, display.Head(key, excerptSize))
	p.read(&lexer.Token{Kind: lexer.Begin, Offset: t.Offset})
	p.read(&lexer.Token{Kind: lexer.Malformed, Fault: lexer.UnexpectedWord, Offset: t.Offset, Text: []byte(cause)})
}

func (m *mentions) forget() { m.held, m.size, m.open = nil, 0, false }

// dropUnfinished forgets the last held mention, if it has not ended.
func (m *mentions) dropUnfinished() {
	for m.open {
		last := len(m.held) - 1
		m.held, m.open = m.held[:last], m.held[last].Kind != lexer.Begin
	}
}

// hold keeps a token of a mention, and settles the mention if that is now possible.
func (p *parser) hold(t *lexer.Token) {
	m, at := &p.mentions, p.lexer.Locate(t.Offset)
	if t.Kind == lexer.Begin {
		m.open, m.start = true, at
	}
	length := int64(1) // What follows a mention, such as an extra closer, takes room too.
	if m.open {
		length = t.Offset - m.start.Offset
	}
	if t.Kind == lexer.StringPiece {
		length += int64(len(t.Text))
	}
	outgrown := m.open && (length > lexer.MaxMention || at.Line > m.start.Line)
	if m.size+length > maxHeld || outgrown && !m.setApart {
		p.settleMentions()
		p.takeOne(t)
		return
	}

	kept := heldToken{*t, at}
	kept.Text = bytes.Clone(t.Text)
	m.held = append(m.held, kept)
	if m.open && t.Kind != lexer.End && t.Kind != lexer.Malformed {
		return
	}
	m.open, m.size = false, m.size+length
	if m.setApart {
		p.settle(t.Kind == lexer.End && m.corrects())
	}
}

// settleMentions decides on the held mentions without waiting for more text.
func (p *parser) settleMentions() {
	m := &p.mentions
	if len(m.held) > 0 {
		m.released = !m.setApart
		p.settle(m.released || m.corrects())
	}
}

// settle reads the held tokens as documents, or drops them.
func (p *parser) settle(areDocuments bool) {
	m, held := &p.mentions, p.mentions.held
	m.forget()
	if !areDocuments {
		m.route = drop
		return
	}
	m.route = deliver
	for i := 0; i < len(held) && p.stopped == nil; i++ {
		m.reading = &held[i].at
		p.read(&held[i].Token)
	}
	m.reading = nil
}

// corrects reports whether the held mention has exactly the answer's keys, or if it is
// still open, may come to have them. The keys of an array are its indices.
func (m *mentions) corrects() bool {
	if m.answer == nil || m.answer.Withdrawn() {
		return false
	}
	answer, depth, keys := m.answer.Value, 0, 0
	for _, t := range m.held {
		kind, isValue := kindOfToken[t.Kind]
		switch {
		case depth == 0 && isValue && kind != answer.Kind():
			return false
		case depth == 1 && t.Kind == lexer.Key:
			if answer.Member(string(t.Text)).Kind() == 0 {
				return false
			}
			keys++
		case depth == 1 && isValue && answer.Kind() == Array:
			if answer.Index(keys).Kind() != kind {
				return false
			}
			keys++
		}
		if kind.nests() {
			depth++
		} else if t.Kind == lexer.ObjectEnd || t.Kind == lexer.ArrayEnd {
			depth--
		}
	}
	return m.open || keys+m.answer.defaults() >= answer.Len()
}

// kindOfToken gives the kind of value that a token adds, once for each value.
var kindOfToken = map[lexer.Kind]Kind{
	lexer.ObjectStart: Object, lexer.ArrayStart: Array, lexer.String: String,
	lexer.Number: Number, lexer.True: Bool, lexer.False: Bool, lexer.Null: Null,
}

// defaults returns how many of its members came from a schema, not from the text.
func (d *Document) defaults() (n int) {
	for _, repair := range d.Repairs {
		if repair.Kind == lexer.Defaulted {
			n++
		}
	}
	return n
}

// locate returns the position of the token that is being read.
func (p *parser) locate(t *lexer.Token) lexer.Position {
	if p.mentions.reading != nil {
		return *p.mentions.reading
	}
	return p.lexer.Locate(t.Offset)
}
