package sse

import (
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
)

// A draft is a JSON value of the message to send back, while the message is being built.
// Asking for a member, an element or text makes it an object, a list or a string.
type draft struct {
	message  *message
	kind     draftKind
	key      string
	text     []byte      // the JSON of a copied value, or the content of a string
	call     *joinedCall // the call that these are the arguments of, or that this object stands for
	children []*draft
	byKey    map[string]*draft
}

// A draftKind says what a draft is.
type draftKind uint8

// The kinds of draft.
const (
	absentDraft draftKind = iota // left out of its parent
	copiedDraft                  // a value of a payload, as it was written
	stringDraft
	answerDraft // a string that is a piece of the answer, which a joined answer replaces
	objectDraft
	listDraft
	argumentsDraft       // a call's arguments, which the stream supplies
	quotedArgumentsDraft // a call's arguments, in a JSON string
)

// draftSize is about what a draft takes in memory, besides its text.
const draftSize = 160

// become changes what d is. If it was something else, it starts empty.
func (d *draft) become(kind draftKind) *draft {
	if d.kind != kind {
		d.kind, d.text, d.children, d.byKey = kind, nil, nil, nil
	}
	return d
}

// get returns an object's member, or nil. Unlike [draft.member], it changes nothing.
func (d *draft) get(key string) *draft { return d.byKey[key] }

// member returns an object's member. A new one is absent until it is given a value.
func (d *draft) member(key string) *draft {
	if found := d.become(objectDraft).byKey[key]; found != nil {
		return found
	}
	child := d.message.newDraft(key)
	if d.byKey == nil {
		d.byKey = map[string]*draft{}
	}
	d.children, d.byKey[child.key] = append(d.children, child), child
	return child
}

// add appends an element to a list, and returns it.
func (d *draft) add() *draft {
	child := d.message.newDraft("")
	d.become(listDraft)
	d.children = append(d.children, child)
	return child
}

// last returns a list's last element, or nil.
func (d *draft) last() *draft {
	if len(d.children) == 0 {
		return nil
	}
	return d.children[len(d.children)-1]
}

// write appends to a string.
func (d *draft) write(text string) {
	if d.kind != answerDraft {
		d.become(stringDraft)
	}
	d.text = append(d.text, text...)
	d.message.charge(len(text))
}

// setString makes d a string.
func (d *draft) setString(text string) { d.become(absentDraft).write(text) }

// setCopy makes d the same as a value, which is not looked into.
func (d *draft) setCopy(v value) {
	text := v.json()
	d.message.charge(len(text) - len(d.text))
	d.become(absentDraft)
	if text != "" {
		d.kind, d.text = copiedDraft, []byte(text)
	}
}

// setArguments makes d the arguments of a call.
func (d *draft) setArguments(kind draftKind, call *joinedCall) { d.become(kind).call = call }

// copyMembers copies an object's members, but for those named.
func (d *draft) copyMembers(object value, except ...string) *draft {
	d.become(objectDraft)
	for member := range object.members {
		if !slices.Contains(except, member.key()) {
			d.member(member.key()).setCopy(member)
		}
	}
	return d
}

// merge adds the members of one more piece of an object, but for those named. Lists
// grow, objects merge, and of other values the last one that is not blank stays.
func (d *draft) merge(object value, except ...string) {
	for member := range object.members {
		switch {
		case slices.Contains(except, member.key()), !member.given():
		case member.isObject() && member.first().exists():
			d.member(member.key()).merge(member)
		case member.isArray() && member.first().isObject():
			for element := range member.each {
				d.member(member.key()).add().setCopy(element)
			}
		case member.filled() || member.isNumber() || member.isTrue():
			d.member(member.key()).setCopy(member)
		}
	}
}

// textAt returns the string that a path of keys leads to, or "" if there is none. It is
// for ids and types, so the escapes in a copied string stay as they are.
func (d *draft) textAt(path ...string) string {
	for _, key := range path {
		d = d.byKey[key]
		if d == nil {
			return ""
		}
	}
	return strings.Trim(string(d.text), `"`)
}

// isRepeat reports whether d stands for a call that was dropped as a repeat. To send
// that back would make the provider ask for two results under one id.
func (d *draft) isRepeat() bool {
	if d.call != nil {
		return d.call.isRepeat()
	}
	return d.kind == objectDraft && slices.ContainsFunc(d.children, (*draft).isRepeat)
}

// hasType reports whether an object's member named type is one of these words.
func (d *draft) hasType(words ...string) bool { return slices.Contains(words, d.textAt("type")) }

// has reports whether an object has a member with something in it.
func (d *draft) has(key string) bool {
	member := d.byKey[key]
	if member == nil {
		return false
	}
	return len(member.children) > 0 || len(member.text) > 0 && (member.kind != copiedDraft || !slices.Contains(blanks, string(member.text)))
}

// blanks are the copied values that hold nothing.
var blanks = []string{`""`, "null", "[]", "{}"}

// replaceAnswer puts text in the first piece of the answer, and empties the others.
// It returns the text if there was no piece to put it in.
func (d *draft) replaceAnswer(text string) (unplaced string) {
	if d.kind == answerDraft {
		d.text = []byte(text)
		return ""
	}
	for _, child := range d.children {
		text = child.replaceAnswer(text)
	}
	return text
}

// appendJSON writes d, without what is absent and without the calls that were repeats.
func (d *draft) appendJSON(dst []byte) []byte {
	switch d.kind {
	case copiedDraft:
		return append(dst, d.text...)
	case stringDraft, answerDraft:
		return display.AppendJSON(dst, string(d.text))
	case argumentsDraft:
		return append(dst, d.message.argumentsOf(d.call)...)
	case quotedArgumentsDraft:
		return display.AppendJSON(dst, d.message.argumentsOf(d.call))
	}
	brackets := "{}"
	if d.kind == listDraft {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	start := len(dst)
	for _, child := range d.children {
		if child.kind == absentDraft || d.kind == listDraft && child.isRepeat() {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if d.kind == objectDraft {
			dst = append(display.AppendJSON(dst, child.key), ':')
		}
		dst = child.appendJSON(dst)
	}
	return append(dst, brackets[1])
}

// addTextPart appends {"type": kind, "text": ""} to a list, and returns its text.
func addTextPart(list *draft, kind string) *draft {
	part := list.add()
	part.member("type").setString(kind)
	return part.member("text").become(answerDraft)
}
