// Package bridge holds the declarations that packages partial and engine both need. Engine
// imports partial, so they can live in neither. No other package imports this one: engine
// has the same names, with partial.Value in place of the type parameter V.
package bridge

// A Field is a value in an exported type that this module can reach and its users cannot.
// Embedded under an unexported alias, it adds no name to that type's API.
type Field[T any] struct{ value T }

// A Holder is a type that embeds a [Field].
type Holder[T any] interface{ field() T }

// NewField returns a field that holds value.
func NewField[T any](value T) Field[T] { return Field[T]{value} }

// Open returns the value that a holder carries.
func Open[T any](holder Holder[T]) T { return holder.field() }

func (f Field[T]) field() T { return f.value }

// An Option changes one package's configuration, of type C.
type Option[C any] func(*C)

// AnyOption is an [Option] of any package, so that stream.New and retry.New can take
// those of several packages in one list.
type AnyOption interface{ option() }

func (Option[C]) option() {}

// Limit returns n, or the usual limit if n is not positive.
func Limit(n, usual int) int {
	if n > 0 {
		return n
	}
	return usual
}

// A KeyRule says how well the keys of an object must suit the struct that it fills.
// Package engine describes each.
type KeyRule uint8

// The rules for keys.
const (
	SomeKnownKey KeyRule = iota
	AnyKeys
	NoMistakenKey
)
