package partial

import (
	"reflect"
	"unsafe"
)

// frozen returns the bytes as a string without copying them, as strings.Builder
// does. A byte must not be written once it has been read through the string.
//
// A copy would make reading a growing string cost its whole length per token.
func frozen(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// borrowed returns the bytes as a string for a call that keeps none of it.
func borrowed(b []byte) string { return frozen(b) }

// An address points to a Go value whose type a plan knows. Decoding through
// addresses takes about half the instructions that reflect.Value does.
type address struct{ pointer unsafe.Pointer }

func addressOf[T any](p *T) address { return address{unsafe.Pointer(p)} }

// pointee returns the address in a reflected pointer.
func pointee(v reflect.Value) address { return address{v.UnsafePointer()} }

func (a address) plus(offset uintptr) address { return address{unsafe.Add(a.pointer, offset)} }

// as views an address as a T, which must have the layout of what is there.
func as[T any](a address) *T { return (*T)(a.pointer) }

func (a address) reflect(t reflect.Type) reflect.Value { return reflect.NewAt(t, a.pointer).Elem() }

// sliceHeader has the layout of every slice.
type sliceHeader struct {
	data     address
	len, cap int
}
