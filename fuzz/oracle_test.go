package fuzz_test

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/partial"
)

// isJSON reports whether a text is one RFC 8259 value. encoding/json alone would
// let invalid UTF-8 through.
func isJSON(text string) bool { return utf8.ValidString(text) && json.Valid([]byte(text)) }

func decoderOf(text string) *json.Decoder {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decoder
}

// tokensOf returns what encoding/json reads in a valid text. Unlike a decoded
// value, tokens keep the order of keys and any that repeat.
func tokensOf(t *testing.T, text string) []json.Token {
	t.Helper()
	var tokens []json.Token
	for decoder := decoderOf(text); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return tokens
		}
		if err != nil {
			t.Fatalf("encoding/json cannot read %q: %v", text, err)
		}
		tokens = append(tokens, token)
	}
}

// extends reports whether a later snapshot holds all of an earlier one, with
// nothing changed or added in what had closed.
func extends(earlier, later partial.Value) bool {
	switch {
	case earlier.Kind() == 0:
		return true
	case earlier.Kind() != later.Kind():
		return false
	case earlier.State("") == partial.Closed:
		return later.State("") == partial.Closed && earlier.String() == later.String()
	case earlier.Kind() == partial.String:
		return utf8.ValidString(earlier.Text()) && strings.HasPrefix(later.Text(), earlier.Text())
	}
	before, after := childrenOf(earlier), childrenOf(later)
	for i, child := range before {
		if i == len(after) || child.Path() != after[i].Path() || !extends(child, after[i]) {
			return false
		}
	}
	return true
}

func childrenOf(v partial.Value) []partial.Value {
	var children []partial.Value
	for _, element := range v.Elements() {
		children = append(children, element)
	}
	for _, member := range v.Members() {
		children = append(children, member)
	}
	return children
}

// details spells out an error with all of its fields.
func details(err error) string {
	if err == nil {
		return "no error"
	}
	fields, _ := json.Marshal(err) // They are all plain data.
	return partial.OutcomeOf(err).String() + ": " + err.Error() + " " + string(fields)
}

// mustMatch fails the test at the first difference between two lists.
func mustMatch[T comparable](t *testing.T, what, text string, want, got []T) {
	t.Helper()
	for i := range max(len(want), len(got)) {
		if i == min(len(want), len(got)) || want[i] != got[i] {
			t.Fatalf("%s, for %q, item %d:\nwant %#v\n got %#v", what, text, i, want[i:min(i+1, len(want))], got[i:min(i+1, len(got))])
		}
	}
}
