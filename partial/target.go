package partial

import (
	"cmp"
	"encoding"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// A target is a Go value to fill.
type target struct {
	address
	plan *plan
}

func targetOf[T any](dst *T) target { return target{addressOf(dst), planOf(reflect.TypeFor[T]())} }

func (t target) value() reflect.Value { return t.reflect(t.plan.typ) }

// follow goes through pointers, making them as needed, to what a value of this
// kind fills. An interface that holds a pointer counts as one.
func (t target) follow(kind Kind) target {
	for kind != Null {
		if t.plan.shape == asPointer {
			t = target{deref(t.address, t.plan.elem.typ), t.plan.elem}
			continue
		}
		if t.plan.shape != asInterface {
			break
		}
		held := t.value().Elem()
		if held.Kind() != reflect.Pointer || held.IsNil() || held.Elem().Kind() == reflect.Interface {
			break
		}
		t = target{pointee(held), planOf(held.Type().Elem())}
	}
	return t
}

// untypedTarget returns a new value of the type that stands for a kind in an
// interface.
func untypedTarget(kind Kind) target {
	switch kind {
	case Array:
		return targetOf(new([]any))
	case Object:
		return targetOf(new(map[string]any))
	default:
		return targetOf(new(string))
	}
}

// set fills the target from a closed value, in one go.
func (t target) set(v Value) error {
	switch shape, kind := t.plan.shape, v.node().kind(); {
	case kind == Number && asInt <= shape && shape <= asFloat:
		return t.setNumber(v, v.content())
	case kind == Bool && shape == asBool:
		*as[bool](t.address) = v.Bool()
	case kind == String && (shape == asString || shape == asText || shape == asBytes):
		return t.setFromText(v, v.content())
	case shape == asValue:
		*as[Value](t.address) = v
	case shape == asJSON:
		return refusedBy(v, t.value().Addr().Interface().(json.Unmarshaler).UnmarshalJSON(v.AppendJSON(nil)))
	case kind == Null:
		if k := t.plan.typ.Kind(); k == reflect.Pointer || k == reflect.Interface || k == reflect.Map || k == reflect.Slice {
			t.value().SetZero()
		}
	case shape == asNumber && (kind == Number || kind == String && scalarIn(v.content()).Kind() == Number):
		*as[string](t.address) = v.content()
	case shape == asInterface && t.plan.typ.NumMethod() == 0:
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

func (t target) setNumber(v Value, text string) (err error) {
	if len(text) > v.tape.maxDigits || t.plan.shape == asFloat {
		if err := checkDigits(text, v.tape.maxDigits); err != nil {
			return err
		}
	}
	switch bits := int(t.plan.size * 8); t.plan.shape {
	case asInt:
		var n int64
		n, err = strconv.ParseInt(text, 10, bits)
		t.setBits(uint64(n))
	case asUint:
		var n uint64
		n, err = strconv.ParseUint(text, 10, bits)
		t.setBits(n)
	default:
		var n float64
		if n, err = strconv.ParseFloat(text, bits); bits == 32 {
			*as[float32](t.address) = float32(n)
		} else {
			*as[float64](t.address) = n
		}
	}
	if err == nil {
		return nil
	}
	t.setBits(0)
	return cmp.Or(checkDigits(text, v.tape.maxDigits), t.badNumber(v, text, err))
}

func (t target) setBits(n uint64) {
	switch t.plan.size {
	case 8:
		*as[uint64](t.address) = n
	case 4:
		*as[uint32](t.address) = uint32(n)
	case 2:
		*as[uint16](t.address) = uint16(n)
	default:
		*as[uint8](t.address) = uint8(n)
	}
}

func (t target) badNumber(v Value, text string, err error) error {
	if errors.Is(err, strconv.ErrRange) || t.plan.shape == asUint && strings.HasPrefix(text, "-") {
		return Blame(v, fmt.Sprintf("%s is out of range for %s", text, t.plan.typ.Kind()), nil)
	}
	return Blame(v, fmt.Sprintf("expected %s, found %s", t.plan.wants(), text), nil)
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
	} else if t = t.follow(Number); asInt <= t.plan.shape && t.plan.shape <= asFloat && strings.IndexAny(text, "-0123456789") == 0 {
		return t.setNumber(v, text) // encoding/json takes "007" too.
	}
	t = t.follow(String)
	return Blame(v, fmt.Sprintf("expected a string that holds %s, found %s", t.plan.wants(), v.excerpt()), nil)
}

// scalarIn returns the JSON scalar that is the whole of text, if there is one.
func scalarIn(text string) Value {
	docs, err := Documents(text, Strict())
	if err != nil || docs[0].Start != 0 || int(docs[0].End) != len(text) || docs[0].Value.Kind().nests() {
		return Value{}
	}
	return docs[0].Value
}

// setUntyped fills an interface. A number becomes a float64, unless it is an
// integer that a float64 could not be trusted with.
func (t target) setUntyped(v Value) (err error) {
	untyped := v.untyped(func(number Value) any {
		const largestExact = 1 << 53
		text := number.content()
		if len(text) > 15 && !strings.ContainsAny(text, ".eE") {
			if n, err := strconv.ParseInt(text, 10, 64); err != nil || n > largestExact || n < -largestExact {
				return json.Number(text)
			}
		}
		if err == nil {
			err = checkDigits(text, v.tape.maxDigits)
		}
		n, tooLarge := strconv.ParseFloat(text, 64)
		if tooLarge != nil && err == nil {
			err = Blame(number, text+" is out of range for float64", nil)
		}
		return n
	})
	*as[any](t.address) = untyped
	return err
}

func (t target) mismatch(v Value) error {
	found := [...]string{Bool: "a boolean", Number: "a number", String: "a string", Array: "an array", Object: "an object"}
	return Blame(v, fmt.Sprintf("expected %s, found %s", t.plan.wants(), found[v.Kind()]), nil)
}

// refusedBy blames a value for the error of the code that was to convert it.
func refusedBy(v Value, err error) error {
	if err == nil {
		return nil
	}
	return Blame(v, err.Error(), err)
}
