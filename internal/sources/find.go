package sources

import (
	"iter"
	"reflect"
	"sync"
)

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

// Find returns the outermost of a source's [Layers] that is a T.
func Find[T, S any](source S) (ability T, found bool) {
	for layer := range Layers(source) {
		if ability, ok := layer.(T); ok {
			return ability, true
		}
	}
	return ability, false
}

// Layers yields a source, what it holds in a [Hidden], and then the layers of the source that it
// wraps. S is the interface of all sources. One source wraps another if it has a method Unwrap
// that returns it, or is a struct that embeds it.
func Layers[S any](source S) iter.Seq[any] {
	return func(yield func(any) bool) {
		for range maxWrappers {
			if !yield(source) {
				return
			}
			if h, ok := any(source).(holder); ok && !yield(h.hidden()) {
				return
			}
			inner, wraps := unwrap(source)
			if !wraps {
				return
			}
			source = inner
		}
	}
}

func unwrap[S any](source S) (inner S, found bool) {
	if wrapper, ok := any(source).(interface{ Unwrap() S }); ok {
		return wrapper.Unwrap(), true
	}
	v := reflect.Indirect(reflect.ValueOf(source))
	if v.Kind() != reflect.Struct {
		return inner, false
	}
	for _, i := range embeddedIn(v.Type()) {
		if inner, ok := reflect.TypeAssert[S](v.Field(i)); ok {
			return inner, true
		}
	}
	return inner, false
}

// embedded caches [embeddedIn], since every new stream asks it.
var embedded sync.Map

// embeddedIn returns the indexes of a struct's embedded fields that may be a source.
func embeddedIn(t reflect.Type) []int {
	if known, ok := embedded.Load(t); ok {
		return known.([]int)
	}
	var indexes []int
	for field := range t.Fields() {
		kind := field.Type.Kind()
		if field.Anonymous && field.IsExported() && (kind == reflect.Interface || kind == reflect.Pointer || kind == reflect.Struct) {
			indexes = append(indexes, field.Index[0])
		}
	}
	embedded.Store(t, indexes)
	return indexes
}
