package sse

import (
	"math"

	"github.com/jsondrip/jsondrip/partial"
)

// A feed gives the events of a response, and then io.EOF or another error.
type feed interface {
	next() (event, error)
}

// An event is one unit of a response: a server-sent event, a line of NDJSON, an element of
// an array, a frame or a pushed payload.
type event struct {
	Type string // the event field of a server-sent event, or the name of a frame
	Data string
	Cut  bool // the body ended before the event's blank line, so Data may stop short

	bare     bool // Data stood outside any SSE field, and the body has already indexed it
	arrayEnd bool // the event is only the ] that ends a body
	status   int  // the HTTP status that DashScope gives in a comment, or 0
}

// isKeepAlive reports whether an event of this type only keeps the connection open.
func isKeepAlive(eventType string) bool { return eventType == "ping" || eventType == "keepalive" }

// limitEventSize names the limit that a [sizeLimit] sets.
const limitEventSize partial.Limit = "size of a wire event in bytes"

// largestEvent is the greatest limit. It keeps every offset in a payload within an int32.
const largestEvent = math.MaxInt32 / 2

// A sizeLimit is the most bytes that one event may have.
type sizeLimit int

// check returns a limit error if an event of this size is too large.
func (limit sizeLimit) check(size int) error {
	if size > int(limit) {
		return &partial.LimitError{Limit: limitEventSize, Max: int(limit)}
	}
	return nil
}
