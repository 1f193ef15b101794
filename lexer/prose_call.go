package lexer

// This file finds the tool calls that a model wrote in its text, and does not read them.
// It keeps two promises. A call's marker gives a token, unless a fence or backticks quote
// it. And arguments whose name stands in a header or a tag are markup up to the call's
// closer, so that they never pass for a document.

import "github.com/jsondrip/jsondrip/internal/tags"

// A call is what the lexer remembers of the tool calls in the text.
type call struct {
	open     bool // the text is a call's name and arguments
	quoted   bool // the open call is in a fence or between backticks, and ends with them
	inValue  bool // the text is one raw value, such as that of <parameter=a>
	loneTag  bool // that value had no header, so the call ends with it
	inString bool // the text is in a JSON string, where a tag is data

	last        marker // of the last call that was reported
	inReasoning marker // of the first call in the open reasoning
}

// A marker is where a call began, and in whose syntax. The zero value stands for none.
type marker struct {
	offset int64
	family *tags.Family
}

// quoting reports whether the text is in a code block or between backticks.
func (g *page) quoting() bool { return g.fence.code || g.codeSpan }

// callMarker reads a tag outside reasoning and calls. It may begin a call, or show that the
// document before it was one.
func (l *Lexer) callMarker(tag tags.Tag) bool {
	g := &l.page
	switch {
	case tag.Role == tags.OpensValue:
		l.beginCall(tag.Family)
		g.call.inValue, g.call.loneTag = true, true
	case l.opts.Arguments: // A server may leave a call's own markers around its arguments.
	case tag.Role == tags.Header:
		l.beginCall(tag.Family)
	case tag.Role == tags.Wrapper:
		return l.wrapper(tag)
	case tag.Role == tags.ClosesCall && tag.Family.HasEnvelope() && g.trail.afterDocument() && g.call.last.family == nil:
		l.reportCall(Envelope, marker{l.start, tag.Family}) // The opener was stripped.
	}
	return l.passMarkup(tag.Size)
}

// wrapper reads a tag such as <tool_call>, which several families share. What follows it
// decides whether the call is an envelope, and whose syntax it has.
func (l *Lexer) wrapper(tag tags.Tag) bool {
	p := l.peekAt(l.pos + tag.Size)
	p.blanks()
	next := p.tag()
	envelope := next.Size == 0 && p.envelopeStart()
	switch {
	case l.mustWait(&p):
		return false
	case envelope || p.starved && l.cut:
		l.reportCall(Envelope, marker{l.offset(), tag.Family})
	case next.Role == tags.Wrapper || tag.Family.Common:
	case next.Role == tags.Header || next.Role == tags.OpensValue:
		l.beginCall(next.Family)
	default:
		l.beginCall(tag.Family)
	}
	return l.passMarkup(tag.Size)
}

// envelopeStart reports whether an object or a list of objects is next, fenced or not.
func (p *peek) envelopeStart() bool {
	if p.takeAll("```") {
		p.takeWhile(isLetter)
		p.spaces()
	}
	p.take('[')
	p.spaces()
	return p.char() == '{'
}

// beginCall starts a call that is no envelope, at the position.
func (l *Lexer) beginCall(family *tags.Family) {
	g := &l.page
	if !family.Common && !l.opts.Arguments {
		l.reportCall(Call, marker{l.offset(), family})
	}
	g.call.open, g.call.quoted = true, g.quoting()
}

func (c *call) end() { *c = call{last: c.last} }

// reportCall gives a [Call] or an [Envelope] token, unless the text only quotes the marker.
func (l *Lexer) reportCall(kind Kind, at marker) {
	if !l.page.quoting() {
		l.page.call.last = at
		l.emit(kind, int(at.offset-l.base), []byte(at.family.Syntax))
	}
}

// tagInCall reads a tag in an open call.
func (l *Lexer) tagInCall(tag tags.Tag) bool {
	c := &l.page.call
	switch {
	case c.inString:
	case tag.Role == tags.ClosesReasoning && !c.inValue:
		return l.endReasoning(tag.Size)
	case tag.Role == tags.ClosesCall, tag.Role == tags.EndsMessage, tag.Role == tags.ClosesValue && c.loneTag:
		c.end()
	case tag.Role == tags.OpensValue, tag.Role == tags.ClosesValue:
		c.inValue = tag.Role == tags.OpensValue
	}
	return l.passMarkup(tag.Size)
}

// callText reads the text of an open call, from a character that begins no tag.
func (l *Lexer) callText(r rune) bool {
	c := &l.page.call
	switch {
	case c.quoted && (r == '`' || r == '~'):
		return l.fenceMark(r)
	case r == '"' && !c.inValue && l.buf[l.pos-1] != '\\':
		c.inString = !c.inString
	}
	return l.words()
}

// noteCallInReasoning remembers the first marker in the open reasoning. A call there is
// only a thought. But if the reasoning never closes, the model went on to the call and
// forgot the closer, and the call is reported at the end of the text.
func (l *Lexer) noteCallInReasoning(tag tags.Tag) {
	c := &l.page.call
	isMarker := (tag.Role == tags.Wrapper || tag.Role == tags.Header) && !tag.Family.Common
	if isMarker && c.inReasoning.family == nil && lastChar(l.behind(l.pos)) != '`' {
		c.inReasoning = marker{l.offset(), tag.Family}
	}
}

// forgetDraftCalls follows a [Drafts] token, which takes back the calls so far. A family
// that gives reasoning a message of its own has no calls in it, so its call is reported again.
func (l *Lexer) forgetDraftCalls() {
	last := l.page.call.last
	l.page.call = call{}
	if last.family != nil && last.family.HasMessages() {
		l.reportCall(Call, last)
	}
}
