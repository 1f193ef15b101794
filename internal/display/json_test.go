package display_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/internal/display"
)

// AppendJSON has a path for each range of lengths, so each character is tried at every place
// in strings of up to three words.
func TestACharacterIsWrittenAlikeAtEveryPlace(t *testing.T) {
	for _, test := range []struct{ character, want string }{
		{" ", " "},
		{"~", "~"},
		{"é", "é"},
		{`"`, `\"`},
		{`\`, `\\`},
		{"\n", `\n`},
		{"\x00", `\u0000`},
		{"\x1f", `\u001f`},
		{"\x7f", `\u007f`},
		{"\u009b", `\u009b`},
		{"\u202e", `\u202e`},
		{"\xff", `\ufffd`},
	} {
		const letters = "abcdefghijklmnopqrstuvwx"
		for length := range len(letters) + 1 {
			for at := range length + 1 {
				before, after := letters[:at], letters[at:length]
				got := display.AppendJSON([]byte("["), before+test.character+after)
				want := `["` + before + test.want + after + `"`
				if diff := cmp.Diff(want, string(got)); diff != "" {
					t.Fatalf("%q after %d of %d letters (-want +got):\n%s", test.character, at, length, diff)
				}
			}
		}
	}
}
