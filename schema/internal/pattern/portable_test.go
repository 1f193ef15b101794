package pattern_test

import (
	"testing"

	"github.com/jsondrip/jsondrip/schema/internal/pattern"
)

func TestIsPortable(t *testing.T) {
	for source, want := range map[string]bool{
		`^(?:a|\d)+$`: true, `[(?]`: true, `\\p`: true,
		`(?=a)`: false, `(a)\1`: false, `(?i)a`: false, `\p{L}`: false, `[[:alpha:]]`: false,
	} {
		if got := pattern.IsPortable(source); got != want {
			t.Errorf("%s: got %v", source, got)
		}
	}
}

func TestLargestCount(t *testing.T) {
	for source, want := range map[string]int{`a+`: 0, `a{3}`: 3, `a{40,}`: 40, `a{2,5}b{1,300}`: 300} {
		if got := pattern.LargestCount(source); got != want {
			t.Errorf("%s: got %d, want %d", source, got, want)
		}
	}
}

func TestForGrammar(t *testing.T) {
	// An empty result means that the pattern has no form for a grammar.
	for source, want := range map[string]string{
		`^\d\.(?:a|\/)$`: `^[0-9]\.(a|/)$`,
		`^[\w\-]$`:       `^[0-9A-Za-z_\x2d]$`,
		`^.+$`:           `^[^\x22\x5c\x00-\x1f]+$`,
		`^[^,]+$`:        `^[^\x22\x5c\x00-\x1f,]+$`,
		`^[.]$`:          `^[.]$`,
		`^[ -~]$`:        "",
		`^[A-z]$`:        "",
		`^"a"$`:          "",
		`^\u0022$`:       "",
		`^\s$`:           "",
		`^a{1000}$`:      "",
		`^a$|^b$`:        "",
		`a`:              "",
	} {
		if got, ok := pattern.ForGrammar(source); ok != (want != "") || ok && got != want {
			t.Errorf("%s: got %s, %v; want %s", source, got, ok, want)
		}
	}
}
