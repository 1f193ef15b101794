package lexer

import "github.com/jsondrip/jsondrip/internal/tags"

// This file finds the tool calls that a model wrote in its text, and does not read them.
// It keeps two promises. A call's marker gives a token, unless a fence or backticks open
// before it and close after it. And arguments whose name stands in a header or a tag are
// markup up to the call's closer, so that they never pass for a document.

// A call is what the lexer remembers of the tool calls in the text.
type call struct {
	open     bool // the text is a call's name and arguments
	quoted   bool // the open call is in a fence or between backticks, and ends with them
	inValue  bool // the text is one raw value, such as that of <parameter=a>
	loneTag  bool // that value had no header, so the call ends with it
	inString bool // the text is in a JSON string, where a tag is data

	last        marker // the last call that was reported
	inReasoning marker // the first call in the open reasoning
}

// A marker is where a call began, and in whose syntax. The zero value stands for none.
type marker struct {
	offset int64
	family *tags.Family
}

// A quotedCall is the first marker in the open fence or backticks, and the token that it gives
// if they never close. The zero value stands for none.
type quotedCall struct {
	marker
	kind Kind
}

// isCallMarker reports whether a tag begins a call, and has no everyday use besides.
func isCallMarker(tag tags.Tag) bool {
	return (tag.Role == tags.Wrapper || tag.Role == tags.Header) && !tag.Family.Common
}

// quoting reports whether the text is in a code block or between backticks. Three backticks in
// a sentence quote the rest of their line.
func (ps *proseState) quoting() bool { return ps.fence.code || ps.fence.firstLine || ps.codeSpan }

// callMarker reads a tag outside reasoning and calls. It may begin a call, or show that the
// document before it was one.
func (l *Lexer) callMarker(tag tags.Tag) bool {
	ps := &l.prose
	switch {
	case tag.Role == tags.OpensValue:
		l.beginCall(tag.Family)
		ps.call.inValue, ps.call.loneTag = true, true
	case l.opts.Arguments: // A server may leave a call's own markers around its arguments.
	case tag.Role == tags.Header:
		l.beginCall(tag.Family)
	case tag.Role == tags.Wrapper:
		return l.readWrapper(tag)
	case tag.Role == tags.ClosesCall && tag.Family.HasEnvelope() && ps.trail.afterDocument() && ps.call.last.family == nil:
		l.reportCall(Envelope, marker{l.docStart, tag.Family}) // The opener was stripped.
	}
	return l.passMarkup(tag.Size)
}

// readWrapper reads a tag such as <tool_call>, which several families share. What follows it
// decides whether the call is an envelope, and whose syntax it has.
func (l *Lexer) readWrapper(tag tags.Tag) bool {
	p := l.peekAt(l.pos + tag.Size)
	p.spacesOrEscapes()
	next := p.tag()
	envelope := next.Size == 0 && p.envelopeStart()
	switch {
	case l.mustWait(&p):
		return false
	case envelope || p.outOfText && l.cut:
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
	ps := &l.prose
	if !family.Common && !l.opts.Arguments {
		l.reportCall(Call, marker{l.offset(), family})
	}
	ps.call.open, ps.call.quoted = true, ps.quoting()
}

// end closes the open call.
func (c *call) end() { *c = call{last: c.last} }

// reportCall gives a [Call] or an [Envelope] token. If the text may only quote the marker, the
// token waits for the end of the quotation.
func (l *Lexer) reportCall(kind Kind, at marker) {
	switch ps := &l.prose; {
	case !ps.quoting():
		l.emitCall(kind, at)
	case ps.quotedCall.family == nil:
		ps.quotedCall = quotedCall{at, kind}
	}
}

// reportQuotedCall gives the token that has waited, because its line or the text has ended
// with no closer. The opener may have been a slip, so the call counts from here on.
func (l *Lexer) reportQuotedCall() {
	ps := &l.prose
	l.emitCall(ps.quotedCall.kind, ps.quotedCall.marker)
	ps.quotedCall, ps.call.quoted = quotedCall{}, false
}

func (l *Lexer) emitCall(kind Kind, at marker) {
	l.prose.call.last = at
	l.emit(kind, int(at.offset-l.base), []byte(at.family.Syntax))
}

// tagInCall reads a tag in an open call.
func (l *Lexer) tagInCall(tag tags.Tag) bool {
	c := &l.prose.call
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
	c := &l.prose.call
	switch {
	case c.quoted && (r == '`' || r == '~'):
		return l.fenceMark(r)
	case r == '"' && !c.inValue && l.buf[l.pos-1] != '\\':
		c.inString = !c.inString
	}
	return l.readWords()
}

// noteCallInReasoning remembers the first marker in the open reasoning. A call there is
// only a thought. But if the reasoning never closes, the model went on to the call and
// forgot the closer, and the call is reported at the end of the text.
func (l *Lexer) noteCallInReasoning(tag tags.Tag) {
	c := &l.prose.call
	if isCallMarker(tag) && c.inReasoning.family == nil && lastChar(l.behind(l.pos)) != '`' {
		c.inReasoning = marker{l.offset(), tag.Family}
	}
}

// forgetDraftCalls acts on a [Drafts] token, which takes back the calls so far. Harmony's call
// is a message of its own and was never part of the reasoning, so it is reported again.
func (l *Lexer) forgetDraftCalls() {
	last := l.prose.call.last
	l.prose.call = call{}
	if last.family != nil && last.family.HasMessages() {
		l.reportCall(Call, last)
	}
}
