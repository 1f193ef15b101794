// Package option has the old names of what package engine now holds.
package option

import "github.com/jsondrip/jsondrip/internal/engine/bridge"

// Sealed is engine.AnyOption.
type Sealed = bridge.AnyOption

// A Func is an engine.Option.
type Func[C any] = bridge.Option[C]

// Limit is engine.Limit.
func Limit(n, usual int) int { return bridge.Limit(n, usual) }
