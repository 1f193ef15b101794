package sse

import (
	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

// DefaultMaxEventSize is the limit that [MaxEventSize] changes.
const DefaultMaxEventSize = 16 << 20

// The limits of this package, as a [*partial.LimitError] names them.
const (
	LimitEventSize   partial.Limit = limitEventSize   // see [MaxEventSize]
	LimitMessageSize partial.Limit = limitMessageSize // see [stream.KeepMessages]
	LimitValues      partial.Limit = limitValues      // 500,000
	LimitDepth       partial.Limit = limitDepth       // 1,000
	LimitEntries     partial.Limit = limitEntries     // 100,000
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
	return func(s *Source) { s.limit = sizeLimit(min(engine.Limit(n, DefaultMaxEventSize), largestEvent)) }
}
