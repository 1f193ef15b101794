package lexer_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

func TestMain(m *testing.M) {
	proptest.Seed()
	m.Run()
}

// tb is what the helpers need of a test, and what rapid's has too.
type tb interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A reading is a row of a table of rules. In the text, ⏎ is a line break. What is wanted is
// the outcome and then each good document, as in `malformed {"b":1}`. Package partial builds
// those from the tokens, because documents are far easier to read than tokens.
type reading struct{ text, want string }

// checkReadings checks the result of each text, and that its tokens are the same at every split.
func checkReadings(t *testing.T, readings []reading) {
	t.Helper()
	for _, r := range readings {
		text := lineBreaks(r.text)
		if got, err := summary(text); got != r.want {
			t.Errorf("%s\n got %s (%v)\nwant %s", r.text, got, err, r.want)
		}
		checkEverySplit(t, text, lexer.Options{})
	}
}

func lineBreaks(text string) string { return strings.ReplaceAll(text, "⏎", "\n") }

// summary returns the outcome of a text and its documents, on one line, and its error.
func summary(text string, opts ...partial.Option) (string, error) {
	docs, err := partial.Documents(text, opts...)
	line := partial.OutcomeOf(err).String()
	for _, doc := range docs {
		line += " " + doc.Value.String()
	}
	return line, err
}

// scanAll returns the tokens of a finished text. It joins the pieces of each string and each
// run of prose, which are all that may depend on the split.
func scanAll(l *lexer.Lexer, pieces ...string) []lexer.Token {
	var all []lexer.Token
	add := func(tokens []lexer.Token) {
		for _, t := range tokens {
			if n := len(all) - 1; n >= 0 && continues(all[n], t) {
				all[n].Kind, all[n].Text = t.Kind, append(all[n].Text, t.Text...)
				continue
			}
			t.Text = append([]byte{}, t.Text...)
			all = append(all, t)
		}
	}
	for _, piece := range pieces {
		add(l.ScanString(piece))
	}
	add(l.Close())
	return all
}

func continues(last, next lexer.Token) bool {
	switch last.Kind {
	case lexer.StringPiece:
		return next.Kind == lexer.StringPiece || next.Kind == lexer.String
	case lexer.Prose, lexer.Reasoning:
		return next.Kind == last.Kind && next.Markup == last.Markup && !last.ReasoningTag && !next.ReasoningTag
	}
	return false
}

// spell writes tokens as words with a space between them:
//
//	bare@3             a document of that origin begins at byte 3
//	comment@12         a repair of that kind at byte 12
//	call:Kimi@0        a call or an envelope in that syntax at byte 0
//	key:a, string:b    a token of that kind, and its text
//	prose:Hi           words for the reader
//	markup:<think>     prose that is markup
//	object_end         any other token
func spell(tokens []lexer.Token) string {
	var words []string
	for _, t := range tokens {
		word := t.Kind.String()
		switch t.Kind {
		case lexer.Begin:
			word = fmt.Sprint(t.Origin, "@", t.Offset)
		case lexer.Repaired:
			word = fmt.Sprint(t.Repair, "@", t.Offset)
		case lexer.Call, lexer.Envelope:
			word = fmt.Sprintf("%s:%s@%d", t.Kind, t.Text, t.Offset)
		case lexer.Key, lexer.StringPiece, lexer.String, lexer.Number, lexer.Scalar, lexer.Prose, lexer.Reasoning:
			if t.Markup {
				word = "markup"
			}
			word += ":" + string(t.Text)
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// chunks splits a text into pieces of size bytes.
func chunks(text string, size int) (pieces []string) {
	for piece := range slices.Chunk([]byte(text), size) {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

// checkEverySplit compares the tokens of one piece with those of a byte at a time, and with
// those of each split in two.
func checkEverySplit(t tb, text string, opts lexer.Options) {
	t.Helper()
	l := lexer.New(opts)
	want := scanAll(l, text)
	check := func(pieces ...string) {
		t.Helper()
		l.Reset()
		if got := scanAll(l, pieces...); !reflect.DeepEqual(want, got) { // It is much faster than cmp.
			t.Fatalf("split %q differs from one piece (-whole +split):\n%s", pieces, cmp.Diff(want, got))
		}
	}
	check(chunks(text, 1)...)
	for i := 1; i < len(text); i++ {
		check(text[:i], text[i:])
	}
}
