package partial

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// setNumber fills an integer or a float from the text of v, or from its key.
func (t target) setNumber(v Value, text string) error {
	bits := int(t.plan.size * 8)
	if t.plan.shape == asFloat {
		n, err := parseFloat(v, text, bits)
		if bits == 32 {
			*as[float32](t.address) = float32(n)
		} else {
			*as[float64](t.address) = n
		}
		return err
	}
	n, err := parseInteger(text, t.plan.shape == asInt, bits)
	if err != nil || len(text) > int(v.tape.maxDigits) {
		if overLimit := checkDigits(text, int(v.tape.maxDigits)); overLimit != nil {
			return overLimit
		}
	}
	switch {
	case errors.Is(err, strconv.ErrRange) || err != nil && t.plan.shape == asUint && strings.HasPrefix(text, "-"):
		return invalid(v, fmt.Sprintf("%s is out of range for %s", text, t.plan.typ.Kind()), nil)
	case err != nil:
		return invalid(v, "expected an integer, found "+text, nil)
	case bits == 64:
		*as[uint64](t.address) = n
	case bits == 32:
		*as[uint32](t.address) = uint32(n)
	case bits == 16:
		*as[uint16](t.address) = uint16(n)
	default:
		*as[uint8](t.address) = uint8(n)
	}
	return nil
}

// parseInteger returns the bits of an integer that fits a Go type.
func parseInteger(text string, signed bool, bits int) (uint64, error) {
	if digits, decimals, ok := shortDecimal(text); ok && decimals == 0 && digits < 1<<(bits-1) {
		return digits, nil
	}
	if signed {
		n, err := strconv.ParseInt(text, 10, bits)
		return uint64(n), err
	}
	return strconv.ParseUint(text, 10, bits)
}

// parseFloat reads the text of v as a float of 32 or 64 bits.
func parseFloat(v Value, text string, bits int) (float64, error) {
	if digits, decimals, ok := shortDecimal(text); ok && bits == 64 && len(text) <= int(v.tape.maxDigits) {
		// A float64 holds both operands exactly, so their quotient is rounded correctly.
		return float64(int64(digits)) / powersOfTen[decimals], nil
	}
	if err := checkDigits(text, int(v.tape.maxDigits)); err != nil {
		return 0, err
	}
	n, err := strconv.ParseFloat(text, bits)
	switch {
	case err == nil:
		return n, nil
	case errors.Is(err, strconv.ErrRange):
		return 0, invalid(v, fmt.Sprintf("%s is out of range for float%d", text, bits), nil)
	}
	return 0, invalid(v, "expected a number, found "+text, nil)
}

// exactDigits is how many decimal digits a float64 always holds.
const exactDigits = 15

var powersOfTen = [exactDigits]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

// shortDecimal reads a short number with no sign and no exponent, as most are,
// faster than strconv does. For 12.5 it returns 125 and 1.
func shortDecimal(text string) (digits uint64, decimals int, ok bool) {
	if len(text) == 0 || len(text) > exactDigits {
		return 0, 0, false
	}
	for i := range len(text) {
		switch c := text[i]; {
		case '0' <= c && c <= '9':
			digits = digits*10 + uint64(c-'0')
		case c == '.' && decimals == 0 && i < len(text)-1:
			decimals = len(text) - 1 - i
		default:
			return 0, 0, false
		}
	}
	return digits, decimals, true
}

// isHugeInteger reports whether a JSON number is an integer beyond ±2⁵³.
func isHugeInteger(text string) bool {
	if len(text) <= exactDigits || strings.ContainsAny(text, ".eE") {
		return false
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return err != nil || n > 1<<53 || n < -1<<53
}
