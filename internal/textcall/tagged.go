package textcall

import (
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/tags"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// This file reads the calls that have a key and a raw value for each argument. Nothing in a
// value is escaped, and nothing in it shows its type. So the tool's schema gives the type, and
// what follows a closer says whether the closer is one.

// A taggedCall is the state of such a call.
type taggedCall struct {
	values int // how many have begun

	// The rest is for the open value.
	inValue   bool         // its text is arriving, and no closer has come
	kinds     engine.Kinds // those that it may have
	isJSON    bool         // the model has said that it is not a string
	atStart   bool         // the template's line break may come next
	lineBreak string       // the template's, which pads the value; empty if there is none
	firstTag  tags.Role    // that of the first tag of a value that its text holds
	inString  bool         // it is known to be a string, and is written as it arrives
	gathered  []byte       // its text, until then
}

const (
	stringKind     engine.Kinds = 1 << partial.String
	containerKinds engine.Kinds = 1<<partial.Object | 1<<partial.Array
	anyKind                     = ^engine.Kinds(0)

	// maxScalar is the size up to which a value that may be a string may also be a number or a literal.
	maxScalar = 64
)

// beginTagged reads the arguments of the open call as keys and raw values.
func (r *Reader) beginTagged() bool {
	r.write("{")
	r.tagged, r.step = taggedCall{}, (*Reader).readKey
	return true
}

// readKey reads the next key, or the end of the call.
func (r *Reader) readKey() bool {
	r.consume(spaceSize(r.rest()))
	rest := r.rest()
	if rest == "" {
		return r.ended && r.leaveUnfinished() // Only the call's closer shows that no argument is missing.
	}

	key, closes, undecided := r.keyOrCloser(rest)
	switch {
	case r.mustWait(undecided):
		return false
	case key.Size > 0:
		return r.beginValue(key)
	case closes:
		r.finishCall("}")
		return r.beginGap()
	case undecided:
		return r.leaveUnfinished()
	}
	r.call.spoil("has other text where an argument or its closer should be")
	r.write("}")
	return r.breakCall(r.call.Flaw)
}

// keyOrCloser returns the key that text begins with, or reports that it begins with the closer
// of a call. Nothing else can follow a head or a value.
func (r *Reader) keyOrCloser(text string) (key tags.Key, closes, undecided bool) {
	key, undecided = r.call.family.MatchKey(text)
	if key.Size > 0 || undecided {
		return key, false, undecided
	}
	tag, undecided := tags.Match(text)
	return key, tag.Role == tags.ClosesCall, undecided
}

// beginValue passes a key.
func (r *Reader) beginValue(key tags.Key) bool {
	t := &r.tagged
	if t.values > 0 {
		r.write(",")
	}
	r.writeKey(key.Name)
	*t = taggedCall{values: t.values + 1, atStart: r.call.family.Padded, gathered: t.gathered[:0]}
	switch key.IsString {
	case "true":
	case "false":
		t.kinds, t.isJSON = anyKind, true
	default:
		t.kinds = r.caller.KindsAt(r.call.Name, key.Name)
	}
	if !t.isJSON && t.kinds&^stringKind == 0 { // A value of no known type loses nothing as a string.
		r.beginString()
	}
	if t.values == 1 {
		r.sinceValue = []*Call{r.call}
	}
	t.inValue = true
	r.consume(key.Size)
	r.step = (*Reader).readValue
	return true
}

// readValue reads a raw value up to the next thing that may be a tag, or else that thing.
func (r *Reader) readValue() bool {
	t, rest := &r.tagged, r.rest()
	switch {
	case rest == "", t.atStart && rest == "\r":
		return r.ended && r.leaveUnfinished()
	case t.atStart:
		t.atStart, t.lineBreak = false, "\n"
		if strings.HasPrefix(rest, "\r\n") {
			t.lineBreak = "\r\n"
		}
		if strings.HasPrefix(rest, t.lineBreak) {
			r.consume(len(t.lineBreak))
		}
		return true
	}

	// A line break is held back with the tag after it, since it may be the template's.
	tagAt := strings.IndexByte(rest, '<')
	if tagAt < 0 {
		tagAt = len(rest)
	}
	padding := 0
	switch before := rest[:tagAt]; {
	case strings.HasSuffix(before, t.lineBreak):
		padding = len(t.lineBreak)
	case t.lineBreak == "\r\n" && strings.HasSuffix(rest, "\r") && before == rest:
		padding = 1 // The rest of the line break may follow.
	}
	r.takeText(tagAt - padding)
	if tagAt == len(rest) {
		return r.ended && r.leaveUnfinished()
	}

	size, undecided := r.closerSize(rest[tagAt:])
	t.inValue = size == 0
	if size == 0 && !undecided {
		undecided = r.checkTagInValue(rest[tagAt:])
	}
	switch {
	case r.mustWait(undecided):
		return false
	case size == 0:
		r.takeText(padding + 1)
		return true
	}
	r.endValue()
	r.consume(padding + size)
	r.step = (*Reader).readKey
	return true
}

// checkTagInValue looks at a '<' that does not end the open value. A key there gives the call a
// second reading. So does a tag like a key, if the value's closer has come before any such tag.
func (r *Reader) checkTagInValue(text string) (undecided bool) {
	t := &r.tagged
	key, keyUndecided := r.call.family.MatchKey(text)
	tag, tagUndecided := tags.Match(text)
	switch {
	case (keyUndecided || tagUndecided) && !r.ended:
		return true
	case key.Size > 0:
		r.call.spoil(`has the key "` + display.Head(key.Name, 40) + `" inside a value, whose closer may be missing`)
		r.valueMayGoOn = true
	case !isValueTag(tag):
	case t.firstTag == 0:
		t.firstTag = tag.Role
	case t.firstTag == tags.ClosesValue && tag.Role == tags.OpensValue:
		r.call.spoil("has an argument whose key is not written as its syntax asks")
	}
	return false
}

// isValueTag reports whether a tag opens or closes a raw value, and has no everyday use besides.
func isValueTag(tag tags.Tag) bool {
	return (tag.Role == tags.OpensValue || tag.Role == tags.ClosesValue) && !tag.Family.Common
}

// closerSize returns the size of the closer that text begins with, if it ends the value. It does
// if a key, the call's closer or the end of the text is next. Otherwise it is part of the value.
func (r *Reader) closerSize(text string) (size int, undecided bool) {
	size, undecided = r.call.family.MatchValueEnd(text)
	if size == 0 {
		return 0, undecided
	}
	space := spaceSize(text[size:])
	switch next := text[size+space:]; {
	case space > maxFiller:
	case next == "":
		return size, true
	default:
		if key, closes, undecided := r.keyOrCloser(next); key.Size > 0 || closes || undecided {
			return size, undecided
		}
	}
	return 0, false
}

// noteStrayCloser acts on the closer of a raw value in the words after a call. It shows that the
// last such value may have held the closers at which its call seemed to end, and all that has
// come since.
func (r *Reader) noteStrayCloser() {
	for _, call := range r.sinceValue {
		call.spoil("is followed by one more closer of a value, so a value may be longer than it seems")
	}
	r.sinceValue = nil
}

// takeText adds the next n bytes to the open value.
func (r *Reader) takeText(n int) {
	t, text := &r.tagged, r.rest()[:n]
	r.consume(n)
	if t.inString {
		r.writeEscaped(text)
		return
	}
	t.gathered = append(t.gathered, text...)
	if t.isJSON || t.kinds&stringKind == 0 || len(t.gathered) <= maxScalar {
		return
	}
	if first := t.gathered[0]; t.kinds&containerKinds == 0 || first != '{' && first != '[' {
		r.beginString()
	}
}

// beginString settles that the open value is a string.
func (r *Reader) beginString() {
	t := &r.tagged
	r.write(`"`)
	r.writeEscaped(string(t.gathered))
	t.inString, t.gathered = true, t.gathered[:0]
}

// endValue writes what is left of the open value. Text that is not of a kind that the key allows
// is written as a string. If the key allows no string either, the tool's schema then refuses it.
func (r *Reader) endValue() {
	t := &r.tagged
	if !t.inString {
		text := string(t.gathered)
		mayBeString := !t.isJSON && t.kinds&stringKind != 0
		kind, exact := r.kindOf(text)
		if t.kinds&kind != 0 && (!mayBeString || exact && kind != stringKind) {
			r.write(text)
			t.gathered = t.gathered[:0]
			return
		}
		if t.isJSON {
			r.call.spoil(`has the value "` + display.Head(text, 40) + `", which it says is JSON and is not`)
		}
		r.beginString()
	}
	r.write(`"`)
	t.inString = false
}

// kindOf returns the kind of the one value that a text holds, or zero if it holds anything else.
// The text is exact if it is JSON or Python's, with no other slip and no space around it.
func (r *Reader) kindOf(text string) (kind engine.Kinds, exact bool) {
	options := r.options
	options.Arguments = true
	s := &r.scanner
	s.begin(0, options)

	// In a list, a number or a literal is a value as any other is, and a second value shows.
	list := "[" + text + "]"
	depth, values := 0, 0
	exact = strings.TrimSpace(text) == text
	for s.fed < len(list) || !s.closed {
		var tokens []lexer.Token
		if piece := list[s.fed:min(s.fed+scanSize, len(list))]; piece != "" {
			s.fed += len(piece)
			tokens = s.lexer.ScanString(piece)
		} else {
			tokens, s.closed = s.lexer.Close(), true
		}
		for i := range tokens {
			t := &tokens[i]
			switch {
			case t.Kind == lexer.Malformed, t.Kind == lexer.Repaired && t.Repair == lexer.TrailingComma && depth == 1:
				return 0, false
			case t.Kind == lexer.Repaired:
				exact = exact && t.Repair == lexer.PythonLiteral
			case t.Kind == lexer.End && values == 1 && int(t.Offset) == len(list):
				return kind, exact
			case t.Kind == lexer.End:
				return 0, false
			case depth == 1 && kindOfToken[t.Kind] != 0:
				kind = 1 << kindOfToken[t.Kind]
				values++
			}
			depth += depthChange(t)
		}
	}
	return 0, false
}

// kindOfToken has one token for each value: the first of a container, and the last of a string.
var kindOfToken = [256]partial.Kind{
	lexer.ObjectStart: partial.Object, lexer.ArrayStart: partial.Array, lexer.String: partial.String,
	lexer.Number: partial.Number, lexer.True: partial.Bool, lexer.False: partial.Bool, lexer.Null: partial.Null,
}
