// Package ability has the former names of package sources.
package ability

import "github.com/jsondrip/jsondrip/internal/sources"

type (
	// A Messenger is a [sources.Messenger].
	Messenger = sources.Messenger
	// A Turn is a [sources.Turn].
	Turn = sources.Turn
)

// Find is [sources.Find].
func Find[T, S any](source S) (T, bool) { return sources.Find[T](source) }
