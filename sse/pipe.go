package sse

import (
	"fmt"
	"io"
	"sync"

	"github.com/jsondrip/jsondrip/stream"
)

// A Pusher is the sending end of a [Pipe]. Its methods may be called from any
// goroutine but the one that reads the stream.
type Pusher struct {
	payloads chan string
	hungUp   chan struct{} // the source was closed
	closed   chan struct{} // the pusher was
	once     sync.Once
	err      error
}

// Pipe returns a source of the payloads given to the pusher, for responses that
// come by other means than an HTTP body, such as a WebSocket or a queue.
func Pipe(opts ...Option) (*Source, *Pusher) {
	p := &Pusher{payloads: make(chan string), hungUp: make(chan struct{}), closed: make(chan struct{})}
	s := newSource(func() error { close(p.hungUp); return nil }, opts)
	s.feed = p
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

// Close says that no more payloads will come, with the error that broke the
// connection, or nil. Either way it is the payloads that tell whether the response
// had finished. Only the first call counts.
func (p *Pusher) Close(cause error) {
	p.once.Do(func() {
		if p.err = io.EOF; cause != nil {
			p.err = dropped(cause)
		}
		close(p.closed)
	})
}

func (p *Pusher) next() (event, error) {
	select {
	case data := <-p.payloads:
		return event{Event: Event{Data: data}}, nil
	case <-p.closed:
		return event{}, p.err
	case <-p.hungUp:
		return event{}, stream.ErrDropped
	}
}

func (*Pusher) release() {}

func dropped(cause error) error { return fmt.Errorf("%w: %w", stream.ErrDropped, withoutURL(cause)) }
