package validator

// Numbers are judged exactly, by their digits, so 9007199254740993 differs from its neighbours.
// A float64 only spares the exact comparison where it cannot change the answer.

import (
	"cmp"
	"encoding/json"
	"math/big"
	"slices"
	"strconv"

	"github.com/jsondrip/jsondrip/partial"
)

// A number is the text of a JSON number, with the forms in which it is compared.
type number struct {
	text    []byte
	rounded float64  // set if there are bounds
	exact   *big.Rat // made when first needed
}

func (n *number) rat() *big.Rat {
	if n.exact == nil {
		n.exact, _ = new(big.Rat).SetString(string(n.text)) // SetString fails only past maxExponent.
	}
	return n.exact
}

// maxExponent is less than what math/big takes. It matters only if the caller has raised
// the parser's own limit.
const maxExponent = 100_000

// isE reports whether a byte of a JSON number is the e or E of its exponent.
func isE(c byte) bool { return c > '9' }

func hasExponent(number []byte) bool { return slices.ContainsFunc(number, isE) }

// computable reports whether math/big takes a number.
func computable(text []byte) bool {
	if len(text) > maxExponent {
		return false
	}
	i := slices.IndexFunc(text, isE)
	if i < 0 {
		return true
	}
	exponent, _ := strconv.Atoi(string(text[i+1:])) // Out of range gives the largest int.
	return -maxExponent <= exponent && exponent <= maxExponent
}

// integerDigits returns a number such as 3.0 or 1e3 as a plain integer. It returns nil
// for a fraction, and for a number that would grow past the 20 digits of a uint64.
func integerDigits(text []byte) []byte {
	if !computable(text) {
		return nil
	}
	exact := (&number{text: text}).rat()
	if digits := exact.Num().Append(nil, 10); exact.IsInt() && len(digits) <= max(len(text), 20) {
		return digits
	}
	return nil
}

// plainInteger reports whether a JSON number has no fraction and no exponent.
func plainInteger(number []byte) bool {
	for i := range len(number) {
		if number[i] == '.' || number[i] > '9' {
			return false
		}
	}
	return true
}

func (n *number) within(b bound) bool {
	// Rounding keeps order, so floats that differ settle the comparison. A number that is
	// out of range has been rounded to an infinity.
	order := cmp.Compare(n.rounded, b.rounded)
	if order == 0 {
		order = n.rat().Cmp(b.exact)
	}
	return order == b.side || order == 0 && !b.strict
}

// canCompute is computable, but stops the evaluator if the answer is no.
func (e *evaluator) canCompute(text []byte) bool {
	if !computable(text) {
		e.exceed(&partial.LimitError{Limit: partial.LimitExponent, Max: maxExponent})
	}
	return e.err == nil
}

func (e *evaluator) isInteger(text []byte) bool {
	return plainInteger(text) || e.canCompute(text) && (&number{text: text}).rat().IsInt()
}

// closeNumber applies the keywords of numbers.
func (e *evaluator) closeNumber(text []byte) {
	value := number{text: text}
	for i := e.top().checks; i < e.end(); i++ {
		n := e.checks[i].node
		if !n.integer && n.bounds == nil && n.MultipleOf == nil || e.hasFailed(i) {
			continue
		}
		if !e.canCompute(text) {
			return
		}
		if n.integer && !e.isInteger(text) {
			e.failNumber(i, string(text), "an integer", nil)
		}
		if n.bounds != nil {
			value.rounded, _ = strconv.ParseFloat(string(text), 64)
		}
		for _, b := range n.bounds {
			if !value.within(b) {
				e.failNumber(i, string(text), b.words(), b.exact)
			}
		}
		if n.MultipleOf != nil && !new(big.Rat).Quo(value.rat(), n.MultipleOf).IsInt() {
			e.failNumber(i, string(text), "a multiple of ", n.MultipleOf)
		}
	}
}

func (e *evaluator) failNumber(i int32, got, wanted string, limit *big.Rat) {
	rule := func() string {
		words := "must be " + wanted
		if limit != nil {
			digits, _ := limit.FloatPrec()
			words += show(json.Number(limit.FloatString(digits)))
		}
		return words
	}
	e.failValue(i, rule, func() string { return ", not " + show(json.Number(got)) })
}

func (b bound) words() string {
	switch {
	case b.side > 0 && b.strict:
		return "greater than "
	case b.side > 0:
		return "at least "
	case b.strict:
		return "less than "
	}
	return "at most "
}
