package sources

import (
	"reflect"

	"github.com/jsondrip/jsondrip/internal/hidden"
)

// maxWrappers ends the search in a source that wraps itself.
const maxWrappers = 100

// Abilities are those of a source that keeps them out of its API, in a [hidden.Field].
type Abilities interface {
	Messenger
	MemoryLimiter
}

// Find returns the outermost source that is a T, or whose hidden
// [Abilities] are. S is the interface of all sources. One source wraps another if
// it has a method Unwrap that returns it, or is a struct that embeds it.
func Find[T, S any](source S) (ability T, found bool) {
	for range maxWrappers {
		if ability, ok := any(source).(T); ok {
			return ability, true
		}
		if holder, ok := any(source).(hidden.Holder[Abilities]); ok {
			if ability, ok := hidden.Of(holder).(T); ok {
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
