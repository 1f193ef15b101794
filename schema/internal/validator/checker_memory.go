package validator

// A checker's memory counts toward a stream's limit, so the checker must be able to say in
// constant time what it holds. Each frame is charged for what is kept on its behalf, and the
// charge ends when the frame is popped.

import (
	"encoding/json"
	"reflect"
)

// These are about what Go allocates for each thing, apart from its text.
const (
	bytesPerElement = 32  // an interface in a slice, and the value that it points to
	bytesPerEntry   = 56  // an entry of a map, with its share of the empty slots
	bytesPerMap     = 336 // a map and its first group of slots
)

var (
	bytesPerFrame = int(reflect.TypeFor[frame]().Size())
	bytesPerCheck = int(reflect.TypeFor[check]().Size())
	bytesPerLink  = int(reflect.TypeFor[link]().Size())
	bytesPerToken = int(reflect.TypeFor[heldToken]().Size())
)

// Held returns about how many bytes the checker holds for the open document.
func (c *checker) Held() int {
	return c.evaluator.held() + c.reply.held() + c.heldBytes + len(c.text)
}

// held returns about how many bytes an evaluator holds. The evaluator may be nil.
func (e *evaluator) held() int {
	if e == nil {
		return 0
	}
	stacks := len(e.frames)*bytesPerFrame + len(e.checks)*bytesPerCheck + len(e.links)*bytesPerLink + 4*len(e.inPlaceChecks) + len(e.seen)
	return e.charged + stacks + len(e.keys) + len(e.text)
}

// chargeContainer counts bytes that are kept until the top value's container closes.
func (e *evaluator) chargeContainer(bytes int) {
	e.frames[len(e.frames)-2].charged += bytes
	e.charged += bytes
}

// recordedSize returns the bytes of a recorded value, apart from its children.
func recordedSize(untyped any) int {
	switch v := untyped.(type) {
	case string:
		return bytesPerElement + len(v)
	case json.Number:
		return bytesPerElement + len(v)
	case map[string]any:
		return bytesPerElement + bytesPerMap
	case canonicalValue:
		return bytesPerElement + len(v.form) + recordedSize(v.value)
	}
	return bytesPerElement
}
