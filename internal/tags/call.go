package tags

import "strings"

// This file matches the parts of a call that package textcall reads: its head, the key of each
// argument, and the closer of a raw value.

// MaxHeadSize is the most bytes that a match of a head or a key looks at.
const MaxHeadSize = 512

// A Head is the start of a call, up to its arguments. The zero Head stands for none.
type Head struct {
	Size   int // in bytes
	Family *Family
	Name   string
	ID     string // empty unless the model wrote one
}

// A Key is the start of one argument, up to its raw value. The zero Key stands for none.
type Key struct {
	Size int // in bytes
	Name string

	// IsString is "true" or "false" if the model says whether the value is a string.
	IsString string
}

// MatchHead returns the head that text begins with, and is otherwise like [Match]. Of several
// that match, the first in the table counts.
func MatchHead(text string) (head Head, undecided bool) {
	lead := leadOf(text)
	for _, e := range headIndex.candidates(text[0], lead) {
		if !lead.mayMatch(e) {
			continue
		}
		family := e.family
		var m matcher[string]
		matches, waits := matchWhole(&m, e.pattern, text)
		undecided = undecided || waits
		if !matches {
			continue
		}
		head = Head{Size: m.at, Family: family, Name: m.name.of(text)}
		if m.taken > 0 {
			head.ID = strings.TrimSpace(m.details[0].of(text))
		}
		if family.NameIsID {
			head.ID = head.Name + ":" + head.ID
		}
		break
	}
	return head, undecided
}

var headIndex = func() *index {
	heads := new(index)
	for i := range families {
		for _, pattern := range families[i].heads {
			heads.add(newEntry("", pattern, Header, &families[i]))
		}
	}
	return heads
}()

// MatchKey returns the family's key that text begins with, and is otherwise like [Match].
func (f *Family) MatchKey(text string) (key Key, undecided bool) {
	var m matcher[string]
	matches, undecided := firstMatch(&m, f.keys, text)
	if matches {
		key = Key{Size: m.at, Name: strings.TrimSpace(m.details[0].of(text))}
		if m.taken > 1 {
			key.IsString = m.details[1].of(text)
		}
	}
	return key, undecided
}

// MatchValueEnd returns the size of the family's closer of a raw value, if text begins with
// one. It is otherwise like [Match].
func (f *Family) MatchValueEnd(text string) (size int, undecided bool) {
	var m matcher[string]
	matches, undecided := firstMatch(&m, f.tags[ClosesValue], text)
	if !matches {
		return 0, undecided
	}
	return m.at, undecided
}

// StrippedWords returns how many bytes at the end of text may be the plain words that begin a
// stripped header, or the start of those words. See [MatchStripped].
func StrippedWords(text string) (size int) {
	for _, mark := range []byte(StrippedMarks) {
		for _, e := range strippedByFirstByte[mark] {
			for n := min(len(e.words), len(text)); n > size; n-- {
				if text[len(text)-n] == e.words[0] && strings.HasSuffix(text, e.words[:n]) {
					size = n
				}
			}
		}
	}
	return size
}

// firstMatch leaves in m the match of the first pattern that a text begins with.
func firstMatch(m *matcher[string], patterns []string, text string) (matches, undecided bool) {
	for i := 0; i < len(patterns) && !matches; i++ {
		var waits bool
		matches, waits = matchWhole(m, patterns[i], text)
		undecided = undecided || waits
	}
	return matches, undecided
}

// matchWhole leaves in m the match of one pattern, which may be as long as a head.
func matchWhole(m *matcher[string], pattern, text string) (matches, undecided bool) {
	*m = matcher[string]{text: text[:min(len(text), MaxHeadSize)]}
	matches = m.takePattern(pattern)
	return matches, m.sawEnd && len(text) < MaxHeadSize
}

func (s span) of(text string) string { return text[s.start:s.end] }
