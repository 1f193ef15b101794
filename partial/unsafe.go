package partial

import "unsafe"

// frozen returns the bytes as a string without copying them, as strings.Builder
// does. They must be bytes of a tape, which are written once and never reused.
//
// A copy would make reading a growing string cost its whole length per token.
func frozen(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// borrowed returns the bytes as a string for a call that keeps none of it.
func borrowed(b []byte) string { return frozen(b) }
