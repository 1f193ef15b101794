package textcall

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/tags"
)

// This file reads a gap: a place where a call may begin. There is one at the start of the
// reply, at each marker and after each call. A gap holds only filler, which is white space,
// tags, fences and the punctuation of a list. The filler is dropped if a call follows it. If
// anything else does, the filler and all after it are words again.

// A gap is what the filler so far has said.
type gap struct {
	marked  bool  // a marker has come and no closer since, so any call here is meant
	pending bool  // no call has followed that marker yet
	inList  bool  // a [ has come
	fenced  bool  // a fence is open
	quoted  bool  // the fence has no marker before it, so it may only quote a call
	hadCall bool  // a call has come since the last words
	last    *Call // the last call, until a closer or another marker shows that it is over

	ids map[string]bool // those that the model has written, in the whole text
}

// maxFiller is the most filler that is held back.
const maxFiller = 1024

// beginGap follows a call that has ended at the mark.
func (r *Reader) beginGap() bool {
	r.gap.hadCall, r.gap.last = true, r.calls[len(r.calls)-1]
	r.json, r.step = jsonCall{}, (*Reader).readGap
	return true
}

// readGap reads one piece of filler, or the start of a call.
func (r *Reader) readGap() bool {
	g := &r.gap
	r.pos += spaceSize(r.rest())
	rest := r.rest()
	switch {
	case r.pos-r.mark > maxFiller:
		r.pos = r.mark + maxFiller - 1 // The gap ends at its limit, however much of the text has come.
		return r.leaveGap()
	case rest == "":
		return r.ended && r.endInGap()
	}

	head, headUndecided := tags.MatchHead(rest)
	if r.mustWait(headUndecided) {
		return false
	}
	startsTag := rest[0] == '<' || rest[0] == '['
	if head.Size > 0 && (startsTag || r.caller.Declares(r.toolOf(head.Name))) {
		return r.beginWithHead(head)
	}
	if startsTag {
		tag, undecided := tags.Match(rest)
		switch {
		case r.mustWait(undecided):
			return false
		case r.cut && (undecided || headUndecided) && (g.pending || g.hadCall || tag.Role == tags.Wrapper || tag.Role == tags.Header):
			r.pos += len(rest) // The cut fell in a call's markers, which are not for the reader.
			g.pending = true
			return true
		case tag.Size > 0:
			return r.readTag(tag)
		}
	}

	switch c := rest[0]; {
	case c == '`':
		return r.readFence()
	case c == '[' && !g.inList, g.hadCall && strings.IndexByte(",;]}", c) >= 0:
		g.inList = c == '[' || g.inList && c != ']'
		r.pos++
		return true
	case !g.marked && !r.mayTry():
		return r.leaveGap()
	case c == '{':
		r.enterCall()
		return r.beginEnvelope()
	}
	return r.readBareName()
}

// readTag reads a tag that begins no head.
func (r *Reader) readTag(tag tags.Tag) bool {
	g := &r.gap
	switch tag.Role {
	case tags.Wrapper, tags.Header:
		g.marked, g.pending, g.last = true, true, nil
		r.pos += tag.Size
	case tags.ClosesCall:
		if g.pending || !g.hadCall {
			return r.leaveGap()
		}
		if r.trial.open && !g.marked && !r.trial.quoted {
			r.acceptTrial() // A server has stripped the opener, and left the closer.
		}
		g.marked, g.inList, g.last = false, false, nil
		r.consume(tag.Size)
	case tags.OpensResult:
		r.noteResult()
		r.pos += tag.Size
	case tags.Markup, tags.EndsMessage:
		r.pos += tag.Size
	default:
		return r.leaveGap()
	}
	return true
}

// matchFence measures the backticks at the position, with the name of a language if they open a
// fence. The match is undecided if it reaches the end of the text.
func (r *Reader) matchFence() (size int, isFence, undecided bool) {
	rest := r.rest()
	rest = rest[:min(len(rest), tags.MaxSize)]
	size = len(rest) - len(strings.TrimLeft(rest, "`"))
	isFence = size >= len("```")
	if isFence && !r.gap.fenced {
		size += nameSize(rest[size:])
	}
	return size, isFence, size == len(rest) && size < tags.MaxSize
}

// readFence reads backticks, which may open or close a fence.
func (r *Reader) readFence() bool {
	g := &r.gap
	size, isFence, undecided := r.matchFence()
	switch {
	case undecided && !r.ended:
		return false
	case undecided && r.cut && (g.fenced || g.pending):
		r.pos += size // The cut fell in a fence of the call's own.
		return true
	case !isFence:
		return r.leaveGap()
	case g.fenced:
		g.fenced, g.quoted = false, false
		r.pos += size
		if g.hadCall && !g.pending {
			r.consume(0)
		}
		return true
	case !g.pending && !r.mayTry():
		return r.leaveGap()
	}
	g.fenced, g.quoted = true, !g.pending
	r.pos += size
	return true
}

// readBareName reads a call that begins with its name: a Python call, or GLM-4's, which has
// JSON on the next line.
func (r *Reader) readBareName() bool {
	rest := r.rest()
	rest = rest[:min(len(rest), tags.MaxHeadSize)]
	name := rest[:nameSize(rest)]
	after := rest[len(name):]
	space := after[:spaceSize(after)]
	mayGoOn := !r.ended && len(rest) < tags.MaxHeadSize
	expected := r.gap.marked || r.trial.open

	switch {
	case name == "" || strings.IndexByte(".-/", name[0]) >= 0: // Such a mark is an operator, as in f().g().
	case after == "" && mayGoOn && (expected || r.beginsTool(name)):
		return false
	case !expected && !r.caller.Declares(name):
	case strings.HasPrefix(after, "("):
		r.enterCall()
		r.beginNamed(nil, name, "")
		r.consume(len(name) + 1)
		return r.beginLiteral(nil)
	case after == space && mayGoOn:
		return false
	case strings.Contains(space, "\n") && strings.HasPrefix(after[len(space):], "{"):
		r.enterCall()
		r.beginNamed(nil, name, "")
		r.consume(len(name) + len(space))
		return r.beginJSON()
	case after == space && r.cut && r.gap.pending:
		r.pos += len(rest)
		return true
	}
	return r.leaveGap()
}

// beginsTool reports whether the name of some tool begins with a text.
func (r *Reader) beginsTool(text string) bool {
	for tool := range r.caller.Tools() {
		if strings.HasPrefix(tool, text) {
			return true
		}
	}
	return false
}

// beginWithHead begins a call at its head, which is a marker too.
func (r *Reader) beginWithHead(head tags.Head) bool {
	r.gap.marked = true
	r.enterCall()
	r.beginNamed(head.Family, head.Name, head.ID)
	r.consume(head.Size)
	r.step = (*Reader).readBody
	return true
}

// enterCall drops the filler before a call. It puts the call on trial unless it is surely meant.
func (r *Reader) enterCall() {
	g := &r.gap
	if !g.marked || g.quoted {
		r.beginTrial()
	}
	g.pending, g.last = false, nil
	r.consume(0)
}

// beginNamed begins a call whose name comes first.
func (r *Reader) beginNamed(family *tags.Family, name, id string) {
	r.beginCall(family, name, id)
	r.trial.namesTool = r.trial.open
}

// readBody chooses the shape of a call by what follows its head.
func (r *Reader) readBody() bool {
	r.consume(spaceSize(r.rest()))
	rest := r.rest()
	switch {
	case rest == "":
		return r.ended && r.leaveUnfinished()
	case rest[0] == '{' && len(r.call.family.Quotes) > 0:
		r.consume(1)
		return r.beginLiteral(r.call.family.Quotes)
	case rest[0] == '{':
		return r.beginJSON()
	case rest[0] != '`' || r.gap.fenced:
		return r.beginTagged()
	}
	// DeepSeek V3 puts the arguments in a fence.
	size, _, undecided := r.matchFence()
	if undecided && !r.ended {
		return false
	}
	r.gap.fenced = true
	r.consume(size)
	return true
}

// leaveGap reads the filler, and what follows it, as words.
func (r *Reader) leaveGap() bool {
	if r.trial.open {
		return r.rejectTrial()
	}
	if last := r.gap.last; last != nil {
		// Anything but a new sentence may be more of a call that was closed too early.
		after := r.text.from(r.mark)
		after = after[spaceSize(after):]
		if !utf8.FullRuneInString(after) && after != "" && !r.ended {
			return false
		}
		if first, size := utf8.DecodeRuneInString(after); size > 0 && !unicode.IsLetter(first) && !strings.ContainsRune("<`*#", first) {
			last.spoil(`has "` + display.Line(string(first)) + `" and more text after its arguments`)
		}
	}
	r.words.markersAt = max(r.words.markersAt, r.pos+1)
	return r.beginWords(false)
}

// endInGap acts on the end of the text.
func (r *Reader) endInGap() bool {
	g := &r.gap
	switch {
	case r.mark == r.pos && !r.trial.open:
		return false
	case g.pending && !r.cut, !g.pending && !g.hadCall:
		return r.leaveGap()
	case r.trial.open:
		r.acceptTrial()
	}
	r.consume(0)
	return false
}
