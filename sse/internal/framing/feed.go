// Package framing cuts a response's body into events. It knows how a body can hold its
// payloads, and leaves what they mean to the formats.
//
// A [Body] reads server-sent events, JSON objects one after another, and the elements of an
// array. [Body.Frames] reads Bedrock's binary frames. The events are the same however the
// bytes are split into reads, and none is held past the limit on its size.
package framing

import (
	"math"

	"github.com/jsondrip/jsondrip/partial"
)

// A Feed gives the events of a response, and then io.EOF or another error.
type Feed interface {
	Next() (Event, error)
}

// An Event is one unit of a response: a server-sent event, a line of NDJSON, an element of
// an array, a frame or a pushed payload.
type Event struct {
	Type string // the event field of a server-sent event, or the name of a frame
	Data string
	Cut  bool // the body ended before the event's blank line, so Data may stop short

	Bare     bool // Data stood outside any SSE field, and the body has already indexed it
	ArrayEnd bool // the event is only the ] that ends a body
	Status   int  // the HTTP status that DashScope gives in a comment, or 0
}

// IsKeepAlive reports whether an event of this type only keeps the connection open.
func IsKeepAlive(eventType string) bool { return eventType == "ping" || eventType == "keepalive" }

// LimitEventSize names the limit that a [SizeLimit] sets.
const LimitEventSize partial.Limit = "size of a wire event in bytes"

// LargestEvent is the greatest limit. It keeps every offset in a payload within an int32.
const LargestEvent = math.MaxInt32 / 2

// A SizeLimit is the most bytes that one event may have.
type SizeLimit int

// Check returns a limit error if an event of this size is too large.
func (limit SizeLimit) Check(size int) error {
	if size > int(limit) {
		return &partial.LimitError{Limit: LimitEventSize, Max: int(limit)}
	}
	return nil
}
