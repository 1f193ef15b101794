package emit

import (
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// A Draft is a JSON value of the message to send back, while the message is being built.
// Asking for a member, an element or text makes it an object, a list or a string.
type Draft struct {
	message  *Message
	Kind     DraftKind
	Key      string
	Text     []byte // the JSON of a copied value, or the content of a string
	Call     *Call  // the call that these are the arguments of, or that this object stands for
	Children []*Draft
	byKey    map[string]*Draft
}

// A DraftKind says what a draft is.
type DraftKind uint8

// The kinds of draft.
const (
	Absent DraftKind = iota // left out of its parent
	Copied                  // a value of a payload, as it was written
	String
	AnswerText // a string that is a piece of the answer, which a joined answer replaces
	Object
	List
	Arguments       // a call's arguments, which the stream supplies
	QuotedArguments // a call's arguments, in a JSON string
)

// draftSize is about what a draft takes in memory, besides its text.
const draftSize = 160

// Become changes what d is. If it was something else, it starts empty.
func (d *Draft) Become(kind DraftKind) *Draft {
	if d.Kind != kind {
		d.Kind, d.Text, d.Children, d.byKey = kind, nil, nil, nil
		d.message.out.effects.other = true
	}
	return d
}

// Get returns an object's member, or nil. Unlike [Draft.Member], it changes nothing.
func (d *Draft) Get(key string) *Draft { return d.byKey[key] }

// Member returns an object's member. A new one is absent until it is given a value.
func (d *Draft) Member(key string) *Draft {
	if found := d.Become(Object).byKey[key]; found != nil {
		return found
	}
	child := d.message.NewDraft(key)
	if d.byKey == nil {
		d.byKey = map[string]*Draft{}
	}
	d.Children, d.byKey[child.Key] = append(d.Children, child), child
	return child
}

// Add appends an element to a list, and returns it.
func (d *Draft) Add() *Draft {
	child := d.message.NewDraft("")
	d.Become(List)
	d.Children = append(d.Children, child)
	return child
}

// Last returns a list's last element, or nil.
func (d *Draft) Last() *Draft {
	if len(d.Children) == 0 {
		return nil
	}
	return d.Children[len(d.Children)-1]
}

// Write appends to a string.
func (d *Draft) Write(text string) {
	if d.Kind != AnswerText {
		d.Become(String)
	}
	d.Text = append(d.Text, text...)
	d.message.charge(len(text))
}

// SetString makes d a string.
func (d *Draft) SetString(text string) { d.Become(Absent).Write(text) }

// SetTrue makes d the value true.
func (d *Draft) SetTrue() { d.Become(Copied).Text = []byte("true") }

// SetCopy makes d the same as a value, which is not looked into.
func (d *Draft) SetCopy(v payload.Value) {
	text := v.JSON()
	if d.Kind == Copied && string(d.Text) == text { // Some servers send the same member with every piece of text.
		return
	}
	d.message.charge(len(text) - len(d.Text))
	d.Become(Absent)
	if text != "" {
		d.Kind, d.Text = Copied, []byte(text)
	}
}

// SetArguments makes d the arguments of a call.
func (d *Draft) SetArguments(kind DraftKind, call *Call) { d.Become(kind).Call = call }

// CopyMembers copies an object's members, except those named.
func (d *Draft) CopyMembers(object payload.Value, except ...string) *Draft {
	d.Become(Object)
	for member := range object.Members {
		if !slices.Contains(except, member.Key()) {
			d.Member(member.Key()).SetCopy(member)
		}
	}
	return d
}

// Merge adds the members of one more piece of an object, except those named. Lists
// grow, objects merge, and of other values the last one that is not blank stays.
func (d *Draft) Merge(object payload.Value, except ...string) {
	for member := range object.Members {
		switch {
		case slices.Contains(except, member.Key()), !member.Given():
		case member.IsObject() && member.First().Exists():
			d.Member(member.Key()).Merge(member)
		case member.IsArray() && member.First().IsObject():
			for element := range member.Each {
				d.Member(member.Key()).Add().SetCopy(element)
			}
		case member.Filled() || member.IsNumber() || member.IsTrue():
			d.Member(member.Key()).SetCopy(member)
		}
	}
}

// TextAt returns the string that a path of keys leads to, or "" if there is none. It is
// for ids and types, so the escapes in a copied string stay as they are.
func (d *Draft) TextAt(path ...string) string {
	for _, key := range path {
		d = d.byKey[key]
		if d == nil {
			return ""
		}
	}
	return strings.Trim(string(d.Text), `"`)
}

// isRepeat reports whether d stands for a call that was dropped as a repeat. To send
// that back would make the provider ask for two results under one id.
func (d *Draft) isRepeat() bool {
	if d.Call != nil {
		return d.Call.isRepeat()
	}
	return d.Kind == Object && slices.ContainsFunc(d.Children, (*Draft).isRepeat)
}

// HasType reports whether an object's member named type is one of these words.
func (d *Draft) HasType(words ...string) bool { return slices.Contains(words, d.TextAt("type")) }

// Has reports whether an object has a member with something in it.
func (d *Draft) Has(key string) bool {
	member := d.byKey[key]
	if member == nil {
		return false
	}
	return len(member.Children) > 0 || len(member.Text) > 0 && (member.Kind != Copied || !slices.Contains(blanks, string(member.Text)))
}

// blanks are the copied values that hold nothing.
var blanks = []string{`""`, "null", "[]", "{}"}

// replaceAnswer puts text in the first piece of the answer, and empties the others.
// It returns the text if there was no piece to put it in.
func (d *Draft) replaceAnswer(text string) (unplaced string) {
	if d.Kind == AnswerText {
		d.Text = []byte(text)
		return ""
	}
	for _, child := range d.Children {
		text = child.replaceAnswer(text)
	}
	return text
}

// appendJSON writes d, without what is absent and without the calls that were repeats.
func (d *Draft) appendJSON(dst []byte) []byte {
	switch d.Kind {
	case Copied:
		return append(dst, d.Text...)
	case String, AnswerText:
		return display.AppendJSON(dst, string(d.Text))
	case Arguments:
		return append(dst, d.message.argumentsOf(d.Call)...)
	case QuotedArguments:
		return display.AppendJSON(dst, d.message.argumentsOf(d.Call))
	}
	brackets := "{}"
	if d.Kind == List {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	start := len(dst)
	for _, child := range d.Children {
		if child.Kind == Absent || d.Kind == List && child.isRepeat() {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if d.Kind == Object {
			dst = append(display.AppendJSON(dst, child.Key), ':')
		}
		dst = child.appendJSON(dst)
	}
	return append(dst, brackets[1])
}

// AddTextPart appends {"type": kind, "text": ""} to a list, and returns its text.
func AddTextPart(list *Draft, kind string) *Draft {
	part := list.Add()
	part.Member("type").SetString(kind)
	return part.Member("text").Become(AnswerText)
}
