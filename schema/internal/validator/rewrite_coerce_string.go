package validator

// What a string becomes is known only at its end, and a snapshot can never be taken back. So a
// string is held for as long as it may need a change, and flows on as soon as it cannot.

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// coerceString holds a string back for as long as it may turn out to need a change.
func (r *rewriter) coerceString(t *lexer.Token) {
	if !r.holdsString {
		if r.inString || r.needsNoChange(t) {
			r.passString(t)
			return
		}
		r.holdsString, r.text, r.start = true, r.text[:0], t.Offset
	}
	r.text = append(r.text, t.Text...)
	if t.Kind == lexer.StringPiece && (r.mayConvert() || r.stringBecomesList()) {
		return
	}
	r.holdsString = false
	if t.Kind == lexer.String && r.convert() {
		return
	}
	r.heldString = lexer.Token{Kind: t.Kind, Offset: r.start, Text: r.text}
	if r.stringBecomesList() && !isWordForNull(r.text) && r.wrap(partial.String, r.start) {
		r.coerceString(&lexer.Token{Kind: t.Kind, Offset: r.start, Text: bytes.Clone(r.text)})
	} else {
		r.passString(&r.heldString)
	}
}

// needsNoChange reports whether a string is sure to stay as it is, given its first token.
func (r *rewriter) needsNoChange(t *lexer.Token) bool {
	if t.Kind == lexer.String {
		return r.takesString(t.Text)
	}
	return !r.refuses(func(n *node) bool { return !n.kinds.has(partial.String) || n.enum != nil })
}

// stringBecomesList reports whether the held string becomes a list of one. A blank string, or
// one that looks like a list gone wrong, is not meant as an element.
func (r *rewriter) stringBecomesList() bool {
	first, size := utf8.DecodeRune(r.text)
	return size > 0 && first > ' ' && !unicode.IsSpace(first) && first != '[' && r.becomesList(partial.String)
}

// wordsForNull are what models write in a string when they have no value to give.
var wordsForNull = []string{"null", "none", "nil", "undefined", "n/a"}

func isWordForNull(text []byte) bool {
	word := string(bytes.TrimSpace(text))
	return slices.ContainsFunc(wordsForNull, func(null string) bool { return strings.EqualFold(null, word) })
}

func (r *rewriter) passString(t *lexer.Token) {
	r.inString = t.Kind == lexer.StringPiece
	if r.inString {
		r.pass(t)
	} else {
		r.passLast(t)
	}
}

// takesString reports whether the types and enums of the next value allow this string.
func (r *rewriter) takesString(text []byte) bool {
	return !r.refuses(func(n *node) bool {
		if n.enum == nil || !n.kinds.has(partial.String) {
			return !n.kinds.has(partial.String)
		}
		_, whole := n.enum.find(text)
		return !whole
	})
}

// choices yields the strings of the enums that apply to the next value.
func (r *rewriter) choices(yield func(string) bool) {
	for _, check := range r.evaluator.checks[r.evaluator.top().checks:] {
		if check.node.enum == nil {
			continue
		}
		for _, choice := range check.node.enum.strings {
			if !yield(choice) {
				return
			}
		}
	}
}

// mayConvert reports whether the held text could go on to be something that
// convert changes. If not, the checks need not wait for the end of it.
func (r *rewriter) mayConvert() bool {
	if len(r.text) == 0 {
		return true
	}
	kind := kindStartedBy(r.text[0])
	switch r.text[0] {
	case '[':
		kind = partial.Array
	case '{':
		kind = partial.Object
	}
	if kind != 0 && (kind >= partial.Number || len(r.text) <= len("false")) && r.becomesJSON(kind) {
		return true
	}
	// An enum may have thousands of values, so the exact spelling is looked up first.
	for _, check := range r.evaluator.checks[r.evaluator.top().checks:] {
		if check.node.enum != nil && check.node.enum.starts(r.text) {
			return true
		}
	}
	for choice := range r.choices {
		if startsAlike(choice, r.text) {
			return true
		}
	}
	return false
}

// becomesJSON reports whether a string that holds JSON of this kind becomes that JSON. For
// a list of strings, "7" is an element as it stands.
func (r *rewriter) becomesJSON(kind partial.Kind) bool {
	return r.takesKind(kind) || r.becomesList(kind) && !r.becomesList(partial.String)
}

// startsAlike reports whether text starts with prefix, whatever their letter case.
func startsAlike(text string, prefix []byte) bool {
	for _, letter := range text {
		if len(prefix) == 0 {
			break
		}
		other, size := utf8.DecodeRune(prefix)
		prefix = prefix[size:]
		if letter != other && !strings.EqualFold(string(letter), string(other)) {
			return false
		}
	}
	return len(prefix) == 0
}

// convert sends on what the whole held string stands for, if it needs a change and
// there is one such thing.
func (r *rewriter) convert() bool {
	if r.takesString(r.text) || !r.mayConvert() {
		return false
	}
	var alike []string
	for choice := range r.choices {
		if bytes.EqualFold([]byte(choice), r.text) && !slices.Contains(alike, choice) && r.takesString([]byte(choice)) {
			alike = append(alike, choice)
		}
	}
	if len(alike) == 1 {
		r.report(lexer.Coerced, r.start)
		r.emitLast(lexer.Token{Kind: lexer.String, Offset: r.start, Text: []byte(alike[0])})
	}
	if len(alike) > 0 {
		return len(alike) == 1
	}

	value, err := Read(string(r.text), partial.MaxDigits(r.maxDigits))
	if err != nil || value.Kind() == partial.String || !r.becomesJSON(value.Kind()) ||
		value.Kind() < partial.Array && value.String() != string(r.text) {
		return false
	}
	start := r.start // Whatever is changed within the string is reported here.
	r.report(lexer.Coerced, start)
	replay(value, func(t *lexer.Token) {
		t.Offset = start
		r.coerce(t)
	})
	return true
}
