package decimal_test

import (
	"encoding/json"
	"math/big"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/decimal"
	"github.com/jsondrip/jsondrip/internal/proptest"
)

func TestMain(m *testing.M) {
	proptest.Seed()
	os.Exit(m.Run())
}

func TestEqual(t *testing.T) {
	tests := []struct {
		a, b string
		want bool
	}{
		{"1.50", "15e-1", true},
		{"100", "1E+2", true},
		{"-0", "0.0e7", true},
		{"-1", "1", false},
		{"9007199254740993", "9007199254740992", false},
		{"9007199254740993", "9007199254740993.0", true},
		{"1e1000000000000", "10e999999999999", true},
		{"1e99999999999999999999", "1e99999999999999999998", false},
	}
	for _, test := range tests {
		if got := decimal.Equal(test.a, test.b); got != test.want {
			t.Errorf("Equal(%s, %s) = %v", test.a, test.b, got)
		}
	}
}

func TestCanonicalAgreesWithExactArithmetic(t *testing.T) {
	// With so few digits, many pairs have the same value.
	number := rapid.StringMatching(`-?(0|1[01]{0,2})(\.[01]{1,2})?([eE][+-]?0?[012])?`)
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(rapid.OneOf(number, proptest.Number()), 2, 30).Draw(t, "numbers")
		spellings := map[string]string{} // by value
		for _, text := range numbers {
			canonical := decimal.Canonical(text)
			value := valueOf(text)
			if !json.Valid([]byte(canonical)) || valueOf(canonical) != value {
				t.Fatalf("%s became %s", text, canonical)
			}
			if earlier, found := spellings[value]; found && earlier != canonical {
				t.Fatalf("%s became %s, and an equal number became %s", text, canonical, earlier)
			}
			spellings[value] = canonical
		}
	})
}

func valueOf(number string) string {
	exact, _ := new(big.Rat).SetString(number)
	return exact.RatString()
}
