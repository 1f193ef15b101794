// Package decimal says when two JSON numbers have the same value, as 1.50 and 15e-1 do.
// It works on their digits, so it is exact at any size and takes linear time.
package decimal

import (
	"cmp"
	"strconv"
	"strings"
)

// Equal reports whether two JSON numbers have the same value.
func Equal(a, b string) bool { return a == b || Canonical(a) == Canonical(b) }

// Canonical returns the one spelling that all JSON numbers with this value share. It is a
// JSON number itself: digits with no zero at either end, and an exponent unless that is 0.
//
// A number whose exponent is beyond ±2⁴⁷ is returned as it is, so it equals only itself.
func Canonical(number string) string {
	if !strings.ContainsAny(number, ".eE") && !strings.HasSuffix(number, "0") {
		return number
	}
	unsigned := strings.TrimPrefix(number, "-")
	sign := number[:len(number)-len(unsigned)]
	mantissa, exponentText, _ := strings.Cut(strings.ToLower(unsigned), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return "0"
	}
	exponent, err := strconv.ParseInt(cmp.Or(exponentText, "0"), 10, 48)
	if err != nil {
		return number
	}
	significant := strings.TrimRight(digits, "0")
	exponent += int64(len(digits) - len(significant) - len(fraction))
	if exponent == 0 {
		return sign + significant
	}
	return sign + significant + "e" + strconv.FormatInt(exponent, 10)
}
