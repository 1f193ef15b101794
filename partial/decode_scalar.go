package partial

import (
	"encoding"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// This file fills a Go value in one step, from a JSON value that has closed: a scalar, or any
// value for a type that reads its own JSON. A number that does not fit its type is an error,
// and is never cut down to size.

// A target is a Go value to fill.
type target struct {
	address
	plan *plan
}

func (t target) value() reflect.Value { return t.reflect(t.plan.typ) }

// follow goes through pointers, making them as needed, to what a value of this
// kind fills. An interface that holds a pointer counts as one, but only the first:
// more could lead round in a circle.
func (t target) follow(kind Kind) target {
	for passedInterface := false; kind != Null; {
		if t.plan.shape == asPointer {
			t = target{deref(t.address, t.plan.elem.typ), t.plan.elem}
			continue
		}
		if t.plan.shape != asInterface || passedInterface {
			break
		}
		held := t.value().Elem()
		if held.Kind() != reflect.Pointer || held.IsNil() || held.Elem().Kind() == reflect.Interface {
			break
		}
		t, passedInterface = target{pointee(held), planOf(held.Type().Elem())}, true
	}
	return t
}

// set fills the target from a closed value, in one go.
func (t target) set(v Value) error {
	switch shape, kind := t.plan.shape, v.node().kind(); {
	case kind == Number && shape.isNumeric():
		return t.setNumber(v, v.content())
	case kind == Bool && shape == asBool:
		*as[bool](t.address) = v.Bool()
	case kind == String && (shape == asString || shape == asText || shape == asBytes):
		return t.setFromText(v, v.content())
	case shape == asValue:
		*as[Value](t.address) = v
	case shape == asJSON:
		if err := checkUnmarshaler(v, t.plan.typ); err != nil {
			return err
		}
		return refusedBy(v, t.value().Addr().Interface().(json.Unmarshaler).UnmarshalJSON(v.AppendJSON(nil)))
	case kind == Null:
		if k := t.plan.typ.Kind(); k == reflect.Pointer || k == reflect.Interface || k == reflect.Map || k == reflect.Slice {
			t.value().SetZero()
		}
	case shape == asNumber && (kind == Number || kind == String && scalarIn(v.content()).Kind() == Number):
		*as[string](t.address) = v.content()
	case t.plan.takesUntyped(kind):
		return t.setUntyped(v)
	default:
		return t.mismatch(v)
	}
	return nil
}

// setFromText fills the target from the text of v, or from its key.
func (t target) setFromText(v Value, text string) (err error) {
	switch t.plan.shape {
	case asString:
		*as[string](t.address) = text
	case asBytes:
		*as[[]byte](t.address), err = base64.StdEncoding.DecodeString(text)
	case asText:
		err = t.value().Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	default:
		return t.setNumber(v, text)
	}
	return refusedBy(v, err)
}

// setQuoted fills a field that has the ",string" option.
func (t target) setQuoted(v Value) error {
	text := v.Text()
	if v.Kind() == Null {
		return t.set(v)
	}
	if inner := scalarIn(text); inner.Kind() != 0 {
		if t.follow(inner.Kind()).set(inner) == nil {
			return nil
		}
	} else if number := t.follow(Number); number.plan.shape.isNumeric() && strings.IndexAny(text, "-0123456789") == 0 {
		return number.setNumber(v, text) // encoding/json takes "007" too.
	}
	t = t.follow(String)
	return invalid(v, fmt.Sprintf("expected a string that holds %s, found %s", t.plan.wants(), v.excerpt()), nil)
}

// scalarIn returns the JSON scalar that is the whole of text, if there is one.
func scalarIn(text string) Value {
	docs, err := Documents(text, Strict())
	if err != nil || docs[0].Start != 0 || int(docs[0].End) != len(text) || docs[0].Value.Kind().nests() {
		return Value{}
	}
	return docs[0].Value
}

// mismatch returns the error for a value whose kind cannot fill the target.
func (t target) mismatch(v Value) error {
	found := [...]string{Bool: "a boolean", Number: "a number", String: "a string", Array: "an array", Object: "an object"}
	return invalid(v, fmt.Sprintf("expected %s, found %s", t.plan.wants(), found[v.Kind()]), nil)
}

// refusedBy turns the error of an unmarshaler, which may be nil, into a problem with the value.
func refusedBy(v Value, err error) error {
	if err == nil {
		return nil
	}
	return invalid(v, err.Error(), err)
}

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
		// A map's key may be any text, and the limit is only for numbers.
		if overLimit := checkDigits(text, int(v.tape.maxDigits)); overLimit != nil && scalarIn(text).Kind() == Number {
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
