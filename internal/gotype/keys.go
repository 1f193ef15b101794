package gotype

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Keys is the rule for which key fills which field. A key reaches the name that it spells
// exactly, or else the first name that differs from it only in case.
type Keys struct {
	// The names are grouped by their first and last letters, in either case. An unknown key
	// mostly finds an empty group, where a map would need it hashed, folded and hashed again.
	groups [64][]numberedName
}

type numberedName struct {
	name  string
	index int
}

// NewKeys returns the rule for some names, such as a schema's properties.
func NewKeys(names []string) *Keys {
	keys := new(Keys)
	for i, name := range names {
		group := keys.groupOf(name)
		*group = append(*group, numberedName{name, i})
	}
	return keys
}

// Find returns the index of the name that a key reaches, or -1.
func (k *Keys) Find(key string) int {
	group := *k.groupOf(key)
	for _, candidate := range group {
		if candidate.name == key {
			return candidate.index
		}
	}
	for _, candidate := range group {
		if MayReach(key, candidate.name) {
			return candidate.index
		}
	}
	return -1
}

// MayReach reports whether a key reaches a name when no other name suits it better.
func MayReach(key, name string) bool { return strings.EqualFold(key, name) }

// Fold returns the one spelling that a name shares with every key that may reach it.
func Fold(name string) string { return strings.Map(leastCase, name) }

func (k *Keys) groupOf(name string) *[]numberedName {
	first, _ := utf8.DecodeRuneInString(name)
	last, _ := utf8.DecodeLastRuneInString(name)
	return &k.groups[uint(caseless(first)*7+caseless(last))%uint(len(k.groups))]
}

// caseless returns the same number for all the cases of a letter.
func caseless(r rune) rune {
	if r >= utf8.RuneSelf {
		r = leastCase(r)
	}
	return r | ('a' - 'A')
}

// leastCase returns the case of a letter that has the lowest code point.
func leastCase(r rune) rune {
	least := r
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		least = min(least, other)
	}
	return least
}
