package textcall

import (
	"strings"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/tags"
	"github.com/jsondrip/jsondrip/lexer"
)

// This file reads the calls that are JSON. The lexer says where the arguments begin and end,
// and the text between goes on as the model wrote it, slips and all.

// A jsonCall is the state of an envelope, or of the JSON after a head.
type jsonCall struct {
	depth       int // how many containers are open
	inArguments bool
	outerDepth  int // the depth around the open arguments

	// The rest is for an envelope.
	isEnvelope bool
	firstCall  int    // how many calls came before it
	member     member // what the last key stands for
	seen       member // the members that the open call has had
	callDepth  int    // the depth inside the open call's object
	name       []byte
	closer     string // the end of the open call's arguments, which is written last
	ignoring   bool   // it has a flaw, so only its end matters
}

// A member is the meaning of a key in an envelope.
type member uint8

const (
	nameMember member = 1 << iota
	argumentsMember
	labelMember // a string or number that is not needed
	innerMember // an object or a list that holds the calls
)

// memberOf returns the meaning of a key, or zero if no envelope has it. An echo of a tool's
// definition is thus no call, since it has a description.
func memberOf(key []byte) member {
	switch string(key) {
	case "name", "tool_name":
		return nameMember
	case "arguments", "parameters":
		return argumentsMember
	case "id", "tool_call_id", "type":
		return labelMember
	case "tool_calls", "function":
		return innerMember
	}
	return 0
}

// beginJSON reads the object at the position as the arguments of the open call.
func (r *Reader) beginJSON() bool {
	options := r.options
	options.Arguments = true
	r.scanner.begin(r.pos, options)
	r.json, r.step = jsonCall{inArguments: true}, (*Reader).readJSON
	return true
}

// beginEnvelope reads the object at the position as one that has names and arguments.
func (r *Reader) beginEnvelope() bool {
	r.beginJSON()
	r.json = jsonCall{isEnvelope: true, firstCall: len(r.calls)}
	return true
}

// readJSON takes the lexer's next tokens.
func (r *Reader) readJSON() bool {
	j, s := &r.json, &r.scanner
	tokens, scanned := r.scan()
	for i := range tokens {
		t := &tokens[i]
		switch {
		case t.Kind == lexer.Malformed:
			r.passToFault(s.offsetOf(t))
			return r.breakJSON("is not valid JSON: " + string(t.Text))
		case j.inArguments:
			r.takeArguments(t)
		case j.ignoring:
			j.depth += depthChange(t)
			r.passTo(s.offsetOf(t))
		default:
			if flaw := r.takeEnvelope(t); flaw != "" {
				if r.trial.open {
					return r.rejectTrial()
				}
				r.spoilEnvelope(flaw)
			}
		}
		if j.depth == 0 && t.Kind == lexer.ObjectEnd {
			return r.endJSON(s.offsetOf(t))
		}
	}
	switch {
	case s.lexer.Err() != nil:
		return r.breakJSON("cannot be read: " + s.lexer.Err().Error())
	case s.closed:
		if j.inArguments {
			r.passTo(s.fed)
		}
		return r.leaveUnfinished()
	case j.inArguments: // The arguments cannot end in the text that has no token yet, unless it has a stop.
		r.passTo(r.pos + stopsJSON.indexIn(r.text.between(r.pos, max(r.pos, s.fed))))
	}
	return scanned && (s.fed < r.text.end() || r.ended)
}

// passTo moves the position to an offset. In arguments, it writes the text that it passes.
func (r *Reader) passTo(offset int) {
	if offset > r.pos {
		if r.json.inArguments {
			r.write(r.text.between(r.pos, offset))
		}
		r.consume(offset - r.pos)
	}
}

// passToFault passes the text that the lexer read before a fault, since how much of that has been
// passed so far depends on the split. It leaves the white space, which may begin a closer's line.
func (r *Reader) passToFault(offset int) {
	read := r.text.between(r.pos, max(r.pos, offset))
	r.passTo(r.pos + len(strings.TrimRight(read, " \t\r\n")))
}

// takeArguments acts on a token inside a call's arguments.
func (r *Reader) takeArguments(t *lexer.Token) {
	j, s := &r.json, &r.scanner
	if !isValue(t) {
		return
	}
	change := depthChange(t)
	j.depth += change
	switch at := s.offsetOf(t); {
	case j.depth == j.outerDepth:
		r.passTo(at)
		j.inArguments, j.closer = false, "}"
	case change != 0:
		r.passTo(at + 1)
	default:
		r.passTo(s.leastEndOf(t))
	}
}

// takeEnvelope acts on a token of an envelope that is outside the arguments. It returns the
// flaw that the token shows, if any.
func (r *Reader) takeEnvelope(t *lexer.Token) (flaw string) {
	j := &r.json
	if t.Kind == lexer.Repaired && !r.caller.IsSafe(t.Repair) {
		return "has the slip " + t.Repair.String() + " in its envelope, so it may be misread"
	}
	if !isValue(t) {
		return ""
	}
	r.passTo(r.scanner.offsetOf(t))
	j.depth += depthChange(t)
	isString := t.Kind == lexer.StringPiece || t.Kind == lexer.String

	switch {
	case t.Kind == lexer.Key:
		return r.takeKey(t.Text)
	case t.Kind == lexer.ObjectEnd && j.depth < j.callDepth:
		if r.call.Name == "" || r.trial.open && j.seen&argumentsMember == 0 {
			return "lacks a name or arguments"
		}
		if !r.call.hasArguments {
			j.closer = "{}"
		}
		r.finishCall(j.closer)
		j.member, j.seen, j.callDepth, j.closer = 0, 0, 0, ""
	case depthChange(t) < 0:
		j.member = 0
	case j.member == nameMember && isString:
		return r.takeName(t)
	case j.member == argumentsMember && t.Kind == lexer.ObjectStart:
		j.inArguments, j.outerDepth = true, j.depth-1
	case j.member == argumentsMember && isString: // OpenAI's own shape has the arguments in a string.
		r.write(string(t.Text))
	case j.member == argumentsMember && t.Kind == lexer.Null, j.member == labelMember && depthChange(t) == 0:
	case (j.member == 0 || j.member == innerMember) && depthChange(t) > 0 && r.call == nil:
	default:
		return "has a value of the wrong type in its envelope"
	}
	return ""
}

// takeKey acts on a key of an envelope. The call begins at its name or its arguments,
// whichever comes first.
func (r *Reader) takeKey(key []byte) (flaw string) {
	j := &r.json
	j.member = memberOf(key)
	switch {
	case j.member == 0 || j.seen&j.member != 0:
		return `has the surplus key "` + display.Head(string(key), 40) + `" in its envelope`
	case j.member == nameMember || j.member == argumentsMember:
		j.seen |= j.member
		j.callDepth, j.name = j.depth, j.name[:0]
		if j.member == argumentsMember && r.call == nil {
			r.beginCall(nil, "", "")
		}
	}
	return ""
}

// takeName acts on a piece of the name in an envelope.
func (r *Reader) takeName(t *lexer.Token) (flaw string) {
	j := &r.json
	j.name = append(j.name, t.Text...)
	switch {
	case len(j.name) > tags.MaxHeadSize, t.Kind == lexer.String && len(j.name) == 0:
		return "has no name that a tool could have"
	case t.Kind == lexer.StringPiece:
		return ""
	case r.call == nil:
		r.beginCall(nil, string(j.name), "")
	default:
		r.nameCall(string(j.name))
	}
	if r.trial.open && !r.trial.namesTool && !r.caller.Declares(r.call.Name) {
		return r.call.Flaw // An answer may well have a name and arguments.
	}
	r.trial.namesTool = r.trial.open
	return ""
}

// spoilEnvelope gives a flaw to the envelope's latest call, and ignores all but the envelope's end.
func (r *Reader) spoilEnvelope(flaw string) {
	if len(r.calls) == r.json.firstCall {
		r.beginCall(nil, "", "")
	}
	r.calls[len(r.calls)-1].spoil(flaw)
	r.json.ignoring = true
}

// breakJSON gives up on JSON that the lexer cannot read.
func (r *Reader) breakJSON(flaw string) bool {
	if r.call != nil && !r.trial.open {
		r.call.spoil(flaw)
		r.write(r.json.closer)
	}
	return r.breakCall(flaw)
}

// endJSON acts on the root's closer, which is at an offset.
func (r *Reader) endJSON(offset int) bool {
	j := &r.json
	if j.isEnvelope && len(r.calls) == j.firstCall {
		if r.trial.open {
			return r.rejectTrial()
		}
		r.spoilEnvelope("lacks a name or arguments")
	}
	if r.call != nil {
		r.finishCall(j.closer)
	}
	_, size := utf8.DecodeRuneInString(r.text.from(offset)) // The closer may be a full-width one.
	r.passTo(offset + size)
	return r.beginGap()
}
