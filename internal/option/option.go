// Package option lets stream.New take the options of two packages in one list.
package option

// Sealed is implemented only by types that embed [Seal].
type Sealed interface{ sealed() }

// Seal marks a type as an option of this module.
type Seal struct{}

func (Seal) sealed() {}
