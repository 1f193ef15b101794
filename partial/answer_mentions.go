package partial

import (
	"bytes"
	"fmt"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/lexer"
)

// This file decides whether a mention, which is JSON in the middle of a sentence, is a document.
// It is one only if nothing in the text is set apart, or if it may correct the document that is.
// Until that is known its tokens are held back, so an example never reaches the caller.

// maxHeld is how many bytes of mentions are held back. A text with more is not giving examples.
const maxHeld = 16 << 10

// mentions is what a parser knows about the mentions in its text.
type mentions struct {
	route    route     // where the tokens of the newest document go
	setApart bool      // some JSON in the text is set apart
	released bool      // none is, and the mentions have been read as documents
	answer   *Document // the last document that closed

	held      []heldToken
	size      int64           // the bytes of the held mentions that have ended
	open      bool            // the last held mention has not ended
	start     lexer.Position  // where the last held mention began
	replaying *lexer.Position // where the held token that is being read stood, or nil
}

// A route is what becomes of a document's tokens.
type route uint8

const (
	deliver route = iota // they are read
	hold                 // they wait for later text to decide
	drop                 // they were prose
)

// A heldToken is a token with its own copy of its text. It has its position too, because
// the lexer will have moved on by the time that an error needs it.
type heldToken struct {
	lexer.Token
	at lexer.Position
}

// chooseRoute decides what becomes of a document that begins.
func (p *parser) chooseRoute(role lexer.Role) {
	switch m := &p.mentions; {
	case role != lexer.Mention:
		p.noteSetApart()
	case m.released:
		m.route = deliver
	default:
		m.route = hold
	}
}

// noteSetApart acts on JSON that is set apart, which shows that the mentions so far were prose.
func (p *parser) noteSetApart() {
	m := &p.mentions
	if m.released {
		p.withdrawAll()
	}
	m.route, m.setApart, m.released = deliver, true, false
	if len(m.held) > 0 {
		m.clearHeld()
	}
}

// noteUnreadObject acts on an object that is set apart but is not JSON, such as {ok: no}.
// Before an answer it may be a template, and is prose. If it follows an answer that has its
// first key, it may be a correction, so it counts as a document that failed.
func (p *parser) noteUnreadObject(t *lexer.Token) {
	p.noteSetApart()
	answer, key := p.mentions.answer, string(t.Text)
	if key == "" || answer == nil || answer.Withdrawn() || answer.Value.Member(key).Kind() == 0 {
		return
	}
	cause := fmt.Sprintf(`an object with the key "%s" follows the answer, and is not JSON`, display.Head(key, excerptSize))
	p.readToken(&lexer.Token{Kind: lexer.Begin, Offset: t.Offset})
	p.readToken(&lexer.Token{Kind: lexer.Malformed, Fault: lexer.UnexpectedWord, Offset: t.Offset, Text: []byte(cause)})
}

func (m *mentions) clearHeld() { m.held, m.size, m.open = nil, 0, false }

// dropUnfinished forgets the last held mention, if it has not ended.
func (m *mentions) dropUnfinished() {
	for m.open {
		last := len(m.held) - 1
		m.held, m.open = m.held[:last], m.held[last].Kind != lexer.Begin
	}
}

// holdToken keeps a token of a mention. It decides on the held mentions as soon as it can,
// or once they are too large to hold.
func (p *parser) holdToken(t *lexer.Token) {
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
		p.routeToken(t)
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
		p.resolveHeld(t.Kind == lexer.End && m.correctsAnswer())
	}
}

// settleMentions decides on the held mentions without waiting for more text.
func (p *parser) settleMentions() {
	m := &p.mentions
	if len(m.held) > 0 {
		m.released = !m.setApart
		p.resolveHeld(m.released || m.correctsAnswer())
	}
}

// resolveHeld reads the held tokens as documents, or drops them.
func (p *parser) resolveHeld(areDocuments bool) {
	m, held := &p.mentions, p.mentions.held
	m.clearHeld()
	if !areDocuments {
		m.route = drop
		return
	}
	m.route = deliver
	for i := 0; i < len(held) && p.fatal == nil; i++ {
		m.replaying = &held[i].at
		p.readToken(&held[i].Token)
	}
	m.replaying = nil
}

// correctsAnswer reports whether the held mention has exactly the answer's keys, or if it is
// still open, may come to have them. The keys of an array are its indices.
func (m *mentions) correctsAnswer() bool {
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
	return m.open || keys+m.answer.countDefaults() >= answer.Len()
}

// kindOfToken gives the kind of value that a token adds, once for each value.
var kindOfToken = map[lexer.Kind]Kind{
	lexer.ObjectStart: Object, lexer.ArrayStart: Array, lexer.String: String,
	lexer.Number: Number, lexer.True: Bool, lexer.False: Bool, lexer.Null: Null,
}

// countDefaults returns how many of the document's members came from a schema's defaults.
func (d *Document) countDefaults() (n int) {
	for _, repair := range d.Repairs {
		if repair.Kind == lexer.Defaulted {
			n++
		}
	}
	return n
}

// locate returns the position of the token that is being read.
func (p *parser) locate(t *lexer.Token) lexer.Position {
	if p.mentions.replaying != nil {
		return *p.mentions.replaying
	}
	return p.lexer.Locate(t.Offset)
}
