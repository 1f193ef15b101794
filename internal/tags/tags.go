// Package tags knows the tags and special tokens that models write around their
// answers: those of reasoning, those of tool calls in the text, and other markup.
//
// It has the module's only table of them and the only matcher. A tag is matched where a
// text begins, and the text may still be arriving, so a match may be undecided.
package tags

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// MaxSize is the most bytes that a match looks at.
const MaxSize = 128

// A Tag is what a match found. The zero Tag stands for no tag.
type Tag struct {
	Role   Role
	Size   int // in bytes
	Family *Family
}

// A Role says what a tag does to the text after it.
type Role uint8

// The roles of a tag.
const (
	Markup          Role = iota + 1 // it is only not meant for the reader
	OpensReasoning                  // <think>
	ClosesReasoning                 // </think>; with no opener, all before it was reasoning
	EndsMessage                     // <|end|> closes its family's reasoning, but it ends an answer too
	Wrapper                         // <tool_call> begins a call, which may be an envelope
	Header                          // <function=f> begins a call whose name stands apart from its arguments
	OpensValue                      // <parameter=a> begins one argument, as raw text
	ClosesValue                     // </parameter>
	ClosesCall                      // </tool_call>
	OpensResult                     // <tool_response> begins a call's result, which is not the model's to write
)

// OpensBlock reports whether the text after the tag is reasoning or a part of a call,
// whatever it looks like.
func (t Tag) OpensBlock() bool {
	return t.Role == OpensReasoning || t.Role == Header || t.Role == OpensValue
}

// Closes reports whether the tag ends the reasoning that opener began. An opener with no
// family stands for one that the chat template wrote.
func (t Tag) Closes(opener Tag) bool {
	if opener.Family == nil {
		return t.Role == ClosesReasoning
	}
	return t.Family == opener.Family && (t.Role == ClosesReasoning || t.Role == EndsMessage)
}

// FirstCharacters holds each character that can begin a tag.
const FirstCharacters = "<[◁"

// CanStart reports whether r is one of [FirstCharacters].
func CanStart(r rune) bool { return r == '<' || r == '[' || r == '◁' }

// Text is a string or its bytes.
type Text interface{ string | []byte }

// Match returns the tag that text begins with. It is undecided if more text could change
// the result. Once no more will come, the tag stands as it is.
func Match[T Text](text T) (tag Tag, undecided bool) {
	if len(text) == 0 || text[0] == '<' && (len(text) == 1 || len(text) == 2 && text[1] == '/') {
		return Tag{}, true
	}
	if tagIndex.byFirstByte[text[0]] == nil {
		return Tag{}, false
	}
	lead := leadOf(text)
	return longest(tagIndex.candidates(text[0], lead), lead, text)
}

// MatchStripped is [Match] for the header of a call that has lost its special tokens,
// such as to=functions.f. The text begins at the header's first punctuation mark, and
// before is what precedes that. So no plain word has to be held back as a possible tag.
func MatchStripped(before, text []byte) (tag Tag, undecided bool) {
	entries := strippedByFirstByte[text[0]]
	for i, e := range entries {
		if !bytes.HasSuffix(before, []byte(e.words)) {
			continue
		}
		if tag, undecided := longest(entries[i:i+1], lead{}, text); tag.Size > 0 || undecided {
			return tag, undecided
		}
	}
	return Tag{}, false
}

// MayBeStripped is a quick test of whether [MatchStripped] can match at text[i].
func MayBeStripped(text []byte, i int) bool {
	for _, e := range strippedByFirstByte[text[i]] {
		if i > 0 && text[i-1] == e.words[len(e.words)-1] {
			return true
		}
	}
	return false
}

// StrippedMarks holds each byte at which [MatchStripped] can match.
const StrippedMarks = ".:="

// Skip passes the tags at the start of a finished text, and the white space before each.
// It stops after an opener of reasoning, and reports whether it came to one.
func Skip(text string) (rest string, opensReasoning bool) {
	for {
		trimmed := strings.TrimLeftFunc(text, unicode.IsSpace)
		tag, _ := Match(trimmed)
		if tag.Size == 0 {
			return text, false
		}
		text = trimmed[tag.Size:]
		if tag.Role == OpensReasoning {
			return text, true
		}
	}
}

var tagIndex, strippedByFirstByte = indexTable()

func indexTable() (tags *index, stripped *[256][]*entry) {
	tags, stripped = new(index), new([256][]*entry)
	for i := range families {
		family := &families[i]
		for _, role := range slices.Sorted(maps.Keys(family.tags)) {
			for _, pattern := range family.tags[role] {
				tags.add(newEntry("", pattern, role, family))
			}
		}
		role := Header
		if family.Syntax == "" {
			role = OpensReasoning
		}
		for _, header := range family.stripped {
			mark := header.pattern[0]
			stripped[mark] = append(stripped[mark], newEntry(header.words, header.pattern, role, family))
		}
	}
	return tags, stripped
}

// longest returns the longest match among some entries. The lead is the text's, or else zero.
func longest[T Text](entries []*entry, lead lead, text T) (tag Tag, undecided bool) {
	for _, e := range entries {
		if !lead.mayMatch(e) {
			continue
		}
		m := matcher[T]{text: text[:min(len(text), MaxSize)]}
		if m.takePattern(e.pattern) && m.at > tag.Size {
			tag = Tag{Role: e.role, Size: m.at, Family: e.family}
		}
		undecided = undecided || m.sawEnd
	}
	return tag, undecided && len(text) < MaxSize
}
