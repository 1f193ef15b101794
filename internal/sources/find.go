package sources

import "reflect"

// Hidden holds abilities that must stay out of a type's API. Embed it under an unexported
// alias: it adds no name that users can see, and [Find] looks inside it.
type Hidden struct{ abilities any }

// Hide returns a Hidden that holds one value, which may have several abilities.
func Hide(abilities any) Hidden { return Hidden{abilities} }

func (h Hidden) hidden() any { return h.abilities }

// A holder is a type that embeds a [Hidden].
type holder interface{ hidden() any }

// maxWrappers ends the search in a source that wraps itself.
const maxWrappers = 100

// Find returns the outermost source that is a T, or that holds one in a
// [Hidden]. S is the interface of all sources. One source wraps another if
// it has a method Unwrap that returns it, or is a struct that embeds it.
func Find[T, S any](source S) (ability T, found bool) {
	for range maxWrappers {
		if ability, ok := any(source).(T); ok {
			return ability, true
		}
		if h, ok := any(source).(holder); ok {
			if ability, ok := h.hidden().(T); ok {
				return ability, true
			}
		}
		inner, wraps := unwrap(source)
		if !wraps {
			break
		}
		source = inner
	}
	return ability, false
}

func unwrap[S any](source S) (inner S, found bool) {
	if wrapper, ok := any(source).(interface{ Unwrap() S }); ok {
		return wrapper.Unwrap(), true
	}
	v := reflect.Indirect(reflect.ValueOf(source))
	if v.Kind() != reflect.Struct {
		return inner, false
	}
	for i := range v.NumField() {
		field := v.Field(i)
		mayBeSource := field.Kind() == reflect.Interface || field.Kind() == reflect.Pointer || field.Kind() == reflect.Struct
		if !mayBeSource || !field.CanInterface() || !v.Type().Field(i).Anonymous {
			continue
		}
		if inner, ok := reflect.TypeAssert[S](field); ok {
			return inner, true
		}
	}
	return inner, false
}
