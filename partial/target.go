package partial

import (
	"encoding"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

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

func (t target) mismatch(v Value) error {
	found := [...]string{Bool: "a boolean", Number: "a number", String: "a string", Array: "an array", Object: "an object"}
	return invalid(v, fmt.Sprintf("expected %s, found %s", t.plan.wants(), found[v.Kind()]), nil)
}

// refusedBy blames a value for the error of the code that was to convert it.
func refusedBy(v Value, err error) error {
	if err == nil {
		return nil
	}
	return invalid(v, err.Error(), err)
}
