package sse

import (
	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// DefaultMaxEventSize is the limit that [MaxEventSize] changes.
const DefaultMaxEventSize = 16 << 20

// The limits of this package, as a [*partial.LimitError] names them.
const (
	LimitEventSize   partial.Limit = framing.LimitEventSize // see [MaxEventSize]
	LimitMessageSize partial.Limit = emit.LimitMessageSize  // see [stream.KeepMessages]
	LimitValues      partial.Limit = payload.LimitValues    // 500,000
	LimitDepth       partial.Limit = fault.LimitDepth       // 1,000
	LimitEntries     partial.Limit = emit.LimitEntries      // 100,000
)

// An Option changes how a [Source] reads.
type Option func(*Source)

// As names the format, in place of telling it from the first payload. The zero
// Format leaves it to be told.
func As(format Format) Option { return func(s *Source) { s.use(format) } }

// MaxEventSize limits one wire event to n bytes, and at most 1 GiB. A larger one
// fails the stream with a [*partial.LimitError]. A response that is not streamed
// is one event. If n is not positive, the default applies.
func MaxEventSize(n int) Option {
	return func(s *Source) {
		s.limit = framing.SizeLimit(min(engine.Limit(n, DefaultMaxEventSize), framing.LargestEvent))
	}
}
