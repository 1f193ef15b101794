package lexer_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/lexer"
)

// quotedParts are what a string may hold, and what it may not.
var quotedParts = []string{
	"a", "plain words", " ", "\x7f", "é", "春天", "🌸", "“", "\uFFFD", `"`, `'`,
	`\"`, `\\`, `\/`, `\n`, `\t`, `\frac`, `\u00e9`, `\u0000`, `\ud83c`, `\udf38`,
	`\`, `\x`, `\u12`, "\n", "\x00", "\xff", "\xe6\x98", "\xed\xa0\x80",
}

func TestUnquoteReadsAStringAsAStrictLexerDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(quotedParts), 0, 6).Draw(t, "parts"), "")
		text += rapid.SampledFrom([]string{"", `"`, `", "more": 1}`}).Draw(t, "ending")
		room := make([]byte, rapid.IntRange(0, 16).Draw(t, "room"))

		want, wantEnd, wantOK := firstString(text)
		got, end, ok := lexer.Unquote([]byte(text), room)
		if string(got) != want || end != wantEnd || ok != wantOK {
			t.Fatalf("Unquote(%q) = %q, %d, %v; want %q, %d, %v", text, got, end, ok, want, wantEnd, wantOK)
		}
	})
}

// firstString gives a strict lexer a quote and then the text, a byte at a time, until the string ends.
func firstString(text string) (content string, end int, ok bool) {
	l := lexer.New(lexer.Options{Strict: true})
	l.ScanString(`"`)
	for end := range len(text) {
		for _, token := range l.ScanString(text[end : end+1]) {
			content += string(token.Text)
			if token.Kind == lexer.String {
				return content, end, true
			}
		}
	}
	return "", 0, false
}
