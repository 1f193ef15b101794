package sse

// This file is a source's life. Next hands out the deltas of one event before it reads
// another, and every way to end goes through end, after the deltas read so far.

import (
	"errors"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/sse/internal/format"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// linger is how long a response may stay open after its end marker. Reading to
// its end lets the connection be reused, and shows an error that comes late.
const linger = 250 * time.Millisecond

// A Source gives the deltas of one response. It is a [stream.Source] and a
// [stream.Interrupter]: hand it to [stream.New], which closes it.
type Source struct {
	hiddenAbilities // see [stream.Stream.Messages] and [stream.MaxMemory]

	feed    framing.Feed
	hangUp  func() error  // closes what the feed reads, once, from any goroutine
	hungUp  atomic.Bool   // Interrupt was called
	request *http.Request // nil if it is not known
	limit   framing.SizeLimit

	openFrame framing.FrameOpener // nil without the option bedrock.Frames

	format     Format
	reader     format.Reader   // nil until the format is known, and for a format of the caller's own
	custom     Decoder         // the decoder of such a format
	recognized bool            // a payload had the format's shape
	unknown    []framing.Event // the payloads until then, of no known shape
	oddPayload string          // the latest payload, if it was of no known shape

	index     payload.Index // of the latest payload
	cache     repeatCache
	out       emit.Output
	ownMemory sources.Memory // the limit, until a stream shares its own
	taken     int            // deltas of out that Next has returned
	err       error          // what Next returns once the deltas have run out
	timer     *time.Timer    // hangs up on a response that lingers
}

func newSource(hangUp func() error, opts []Option) *Source {
	s := &Source{hangUp: sync.OnceValue(hangUp), limit: DefaultMaxEventSize}
	s.ownMemory.Limit, s.out.Memory = stream.DefaultMaxMemory, &s.ownMemory
	s.hiddenAbilities = sources.Hide(abilities{s})
	for _, opt := range opts {
		opt(s)
	}
	return s
}

// Format returns the name of the wire format, or "" until it is known.
func (s *Source) Format() string { return s.format.name }

// Next waits for the next delta. A provider's error is an [*Error].
func (s *Source) Next() (stream.Delta, error) { return sources.Copy(s.lend()) }

// lend is Next, but the delta stays the source's.
func (s *Source) lend() (*stream.Delta, error) {
	for s.taken == len(s.out.Deltas) {
		if s.err != nil {
			return nil, s.err
		}
		s.out.Deltas, s.taken = s.out.Deltas[:0], 0
		if err := s.advance(); err != nil {
			s.end(err)
		}
	}
	s.taken++
	return &s.out.Deltas[s.taken-1], nil
}

// Interrupt closes the response, so that a call of Next that is waiting for it
// returns. It may be called from any goroutine.
func (s *Source) Interrupt() {
	s.hungUp.Store(true)
	_ = s.hangUp() // Close reports the error.
}

// Close releases the response.
func (s *Source) Close() error {
	if s.err == nil {
		s.out.Deltas, s.taken = nil, 0
		s.end(stream.ErrClosed)
	}
	return s.hangUp()
}

// end settles what Next returns once the deltas run out.
func (s *Source) end(err error) {
	if s.timer != nil {
		s.timer.Stop()
	}
	if pulled, ok := s.feed.(interface{ release() }); ok {
		pulled.release()
	}
	if !errors.Is(err, stream.ErrClosed) {
		if r, ok := s.reader.(format.Flusher); ok {
			r.Flush(&s.out)
		}
		s.out.SettleDoubts()
	}
	eof := err == io.EOF //nolint:errorlint // Feeds return it bare, and a wrapped one is not a normal end.
	switch {
	case eof && !s.recognized && s.unknown != nil:
		err = s.unrecognized()
	case eof, s.out.Ended && errors.Is(err, stream.ErrDropped):
		s.out.FlushSurrogates()
		err = io.EOF
		if s.oddPayload != "" && !s.out.Ended && s.out.LastFinish.Class == 0 {
			err = fault.OddEnding(s.oddPayload)
		}
	}
	s.err = s.present(err)
	s.cache = repeatCache{}
	s.index.Release()
	s.feed, s.unknown = nil, nil
}
