package sse

import (
	"io"
	"sync"

	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/stream"
)

// A Pusher is the sending end of a [Pipe]. Its methods may be called from any
// goroutine but the one that reads the stream.
type Pusher struct {
	payloads chan string
	hungUp   chan struct{} // the source was closed
	closed   chan struct{} // the pusher was closed
	once     sync.Once
	cause    error
}

// Pipe returns a source of the payloads given to the pusher, for responses that
// come by other means than an HTTP body, such as a WebSocket or a queue.
func Pipe(opts ...Option) (*Source, *Pusher) {
	p := &Pusher{payloads: make(chan string), hungUp: make(chan struct{}), closed: make(chan struct{})}
	s := newSource(func() error { close(p.hungUp); return nil }, opts)
	s.feed = pipeFeed{p, s}
	return s, p
}

// Push hands over one payload, without any framing, and waits until the stream
// takes it. The caller may then reuse the bytes. Once either end has closed, it
// returns [io.ErrClosedPipe].
func (p *Pusher) Push(payload []byte) error {
	select {
	case p.payloads <- string(payload):
		return nil
	case <-p.hungUp:
	case <-p.closed:
	}
	return io.ErrClosedPipe
}

// Close says that no more payloads will come, with the error that ended them, or
// nil. Only the first call counts.
//
// After nil, [io.EOF] or a broken connection, the payloads tell whether the response
// had finished. A connection broke if the error is a failed read or write on the network,
// a reset of HTTP/2, [io.ErrUnexpectedEOF] or [stream.ErrDropped]. Any other error fails the stream.
func (p *Pusher) Close(cause error) {
	p.once.Do(func() {
		p.cause = cause
		close(p.closed)
	})
}

// A pipeFeed is the receiving end of a [Pipe].
type pipeFeed struct {
	pusher *Pusher
	source *Source
}

func (f pipeFeed) Next() (framing.Event, error) {
	select {
	case data := <-f.pusher.payloads:
		return framing.Event{Data: data}, nil
	case <-f.pusher.closed:
		return framing.Event{}, f.source.clientError(f.pusher.cause)
	case <-f.pusher.hungUp:
		return framing.Event{}, stream.ErrDropped
	}
}
