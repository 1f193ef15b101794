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

// follow goes through pointers, making them as needed, to what a value of this
// kind fills. An interface that holds a pointer counts as one.
func (t target) follow(kind Kind) target {
	for kind != Null {
		switch {
		case t.plan.shape == asPointer:
			t = target{deref(t.Value), t.plan.elem}
		case t.plan.shape == asInterface && t.holdsPointer():
			held := t.Elem().Elem()
			t = target{held, planOf(held.Type())}
		default:
			return t
		}
	}
	return t
}

func (t target) holdsPointer() bool {
	held := t.Elem()
	return held.Kind() == reflect.Pointer && !held.IsNil() && held.Elem().Kind() != reflect.Interface
}

// untypedTarget returns a new value of the type that stands for a kind in an
// interface.
func untypedTarget(kind Kind) target {
	t := reflect.TypeFor[string]()
	switch kind {
	case Array:
		t = reflect.TypeFor[[]any]()
	case Object:
		t = reflect.TypeFor[map[string]any]()
	}
	return target{reflect.New(t).Elem(), planOf(t)}
}

// set fills the target from a closed value, in one go.
func (t target) set(v Value) error {
	switch shape, kind := t.plan.shape, v.node().kind(); {
	case kind == String && shape == asString:
		t.SetString(v.content())
	case kind == Number && asInt <= shape && shape <= asFloat, kind == String && (shape == asText || shape == asBytes):
		return t.setFromText(v, v.content())
	case kind == Bool && shape == asBool:
		t.SetBool(v.Bool())
	case shape == asValue:
		t.Set(reflect.ValueOf(v))
	case shape == asJSON && t.CanInterface():
		return refusedBy(v, t.Addr().Interface().(json.Unmarshaler).UnmarshalJSON(v.AppendJSON(nil)))
	case kind == Null:
		if k := t.Kind(); k == reflect.Pointer || k == reflect.Interface || k == reflect.Map || k == reflect.Slice {
			t.SetZero()
		}
	case shape == asNumber && (kind == Number || kind == String && scalarIn(v.content()).Kind() == Number):
		t.SetString(v.content())
	case shape == asInterface && t.NumMethod() == 0:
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
		t.SetString(text)
	case asInt:
		var n int64
		if n, err = strconv.ParseInt(text, 10, t.plan.bits); err == nil {
			t.SetInt(n)
		}
	case asUint:
		var n uint64
		if n, err = strconv.ParseUint(text, 10, t.plan.bits); err == nil {
			t.SetUint(n)
		}
	case asFloat:
		if err := checkDigits(text, v.tape.maxDigits); err != nil {
			return err
		}
		var n float64
		if n, err = strconv.ParseFloat(text, t.plan.bits); err == nil {
			t.SetFloat(n)
		}
	case asBytes:
		data, err := base64.StdEncoding.DecodeString(text)
		t.SetBytes(data)
		return refusedBy(v, err)
	default:
		if !t.CanInterface() {
			return t.mismatch(v)
		}
		return refusedBy(v, t.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text)))
	}
	if err == nil {
		return nil
	}
	return cmp.Or(checkDigits(text, v.tape.maxDigits), t.badNumber(v, text, err))
}

func (t target) badNumber(v Value, text string, err error) error {
	if errors.Is(err, strconv.ErrRange) || t.plan.shape == asUint && strings.HasPrefix(text, "-") {
		return Blame(v, fmt.Sprintf("%s is out of range for %s", text, t.Kind()), nil)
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
		return t.setFromText(v, text) // encoding/json takes "007" too.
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
	t.Set(reflect.ValueOf(untyped))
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
