package stream

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/jsondrip/jsondrip/internal/sources"
)

// Every From function returns an adapter, and says only how to get the next delta. The adapter
// alone decides what the end and an error mean, so one response has one verdict through all.

// An adapter makes a [Source] of a function that gives deltas.
type adapter struct {
	next    func() (Delta, error) // io.EOF at the end; text that comes with an error still counts
	release func() error          // may be nil

	// plainText says that the deltas carry no finish, so that their end counts as a normal one.
	plainText bool

	ready []Delta // to give before anything else
	given int     // how many of those it has given
	err   error   // what Next returns after those, once next has ended
}

func (a *adapter) Next() (Delta, error) {
	if a.given < len(a.ready) {
		a.given++
		return a.ready[a.given-1], nil
	}
	if a.err != nil {
		return Delta{}, a.err
	}
	d, err := a.next()
	if err != nil {
		return a.end(d, err)
	}
	return d, nil
}

// end notes the error that ends the source, and returns what is still to be given.
func (a *adapter) end(d Delta, err error) (Delta, error) {
	ended := err == io.EOF //nolint:errorlint // An error that wraps io.EOF is a broken connection.
	a.err = err
	if !ended {
		a.err = sources.MarkDropped(err)
	}
	d.Finish, d.End = nil, ended && a.plainText
	if d.Text == "" && !d.End {
		return Delta{}, a.err
	}
	return d, nil
}

// Unwrap says that an adapter wraps no source, which saves a search by reflection.
func (a *adapter) Unwrap() Source { return nil }

func (a *adapter) Close() error {
	if a.release == nil {
		return nil
	}
	return a.release()
}

// A wakeableAdapter is an adapter that is also an [Interrupter].
type wakeableAdapter struct {
	adapter
	wake func()
}

func (a *wakeableAdapter) Interrupt() { a.wake() }

// FromText returns a source of the model's text in r. Plain text has no finish
// reason, so its end counts as a normal one, and a read error as a cut. If r is
// an [io.Closer], closing or cancelling the stream closes it.
func FromText(r io.Reader) Source {
	buf := make([]byte, 4096)
	next := func() (Delta, error) {
		for {
			n, err := r.Read(buf)
			if err != nil && err != io.EOF { //nolint:errorlint // An error that wraps io.EOF is a broken connection.
				err = sources.Dropped(err)
			}
			if n > 0 || err != nil {
				return Delta{Text: string(buf[:n])}, err
			}
		}
	}
	closer, ok := r.(io.Closer)
	if !ok {
		return &adapter{next: next, plainText: true}
	}
	closeOnce := sync.OnceValue(closer.Close)
	wake := func() { _ = closeOnce() } // Close reports the error.
	return &wakeableAdapter{adapter{next: next, release: closeOnce, plainText: true}, wake}
}

// FromSeq returns a source of the pieces of text in seq, whose end counts as a
// normal one. A sequence that blocks cannot be cancelled until it yields.
func FromSeq(seq iter.Seq[string]) Source {
	pull, stop := iter.Pull(seq)
	return &adapter{
		next:      func() (Delta, error) { return textOrEOF(pull()) },
		release:   func() error { stop(); return nil },
		plainText: true,
	}
}

// FromChan returns a source of the pieces of text sent on a channel. Closing the
// channel counts as a normal end. The sender must stop by itself once the stream
// is closed, for instance by watching the same context.
func FromChan(pieces <-chan string) Source {
	woken := make(chan struct{})
	next := func() (Delta, error) {
		select {
		case text, ok := <-pieces:
			return textOrEOF(text, ok)
		case <-woken:
			return Delta{}, ErrDropped
		}
	}
	return &wakeableAdapter{adapter{next: next, plainText: true}, sync.OnceFunc(func() { close(woken) })}
}

func textOrEOF(text string, ok bool) (Delta, error) {
	if !ok {
		return Delta{}, io.EOF
	}
	return Delta{Text: text}, nil
}

// FromDeltas returns a source of exactly these deltas. Unless one has a Finish
// or End, the response counts as cut.
func FromDeltas(deltas ...Delta) Source { return &adapter{ready: deltas, err: io.EOF} }

// FromSeq2 returns a source of the deltas in seq. Unless one has a Finish or End, the
// response counts as cut. An error ends it: as a cut if the connection broke, and otherwise
// as a failure. A sequence that blocks cannot be cancelled until it yields, so give its
// request the stream's context.
func FromSeq2(seq iter.Seq2[Delta, error]) Source {
	pull, stop := iter.Pull2(seq)
	return &adapter{
		next: func() (Delta, error) {
			d, err, ok := pull()
			if !ok {
				return Delta{}, io.EOF
			}
			return d, err
		},
		release: func() error { stop(); return nil },
	}
}

// FromCallback returns a source for a client that calls a function with each piece of the
// response. The first read starts request on a goroutine of its own. It passes each piece
// to send, and returns how the response ended: the provider's finish, which sse.Finish
// makes from its word, or an error. With the zero Finish, the response counts as cut.
//
// The context given to request is done once ctx is, or the stream has ended. Then send
// returns an error. Send waits until the stream takes the delta, and any goroutine may
// call it.
func FromCallback(ctx context.Context, request func(ctx context.Context, send func(Delta) error) (Finish, error)) Source {
	ctx, cancel := context.WithCancel(ctx)
	c := &callback{ctx: ctx, request: request, deltas: make(chan Delta), done: make(chan struct{})}
	return &wakeableAdapter{adapter{next: c.next, release: func() error { cancel(); return nil }}, cancel}
}

// A callback runs a request that pushes its deltas, so that the stream can pull them.
type callback struct {
	ctx     context.Context
	request func(context.Context, func(Delta) error) (Finish, error) // nil once it has started
	deltas  chan Delta

	done chan struct{} // closed when the request has returned
	err  error         // what ended the request; set before done is closed
}

func (c *callback) next() (Delta, error) {
	if c.request != nil {
		go c.run(c.request)
		c.request = nil
	}
	select {
	case d := <-c.deltas:
		return d, nil
	case <-c.ctx.Done():
	case <-c.done:
		if c.ctx.Err() == nil {
			return Delta{}, c.err
		}
	}
	return Delta{}, endOf(c.ctx)
}

func (c *callback) run(request func(context.Context, func(Delta) error) (Finish, error)) {
	defer close(c.done)
	defer func() { // The caller has no way to recover from a panic on this goroutine.
		if cause := recover(); cause != nil {
			c.err = fmt.Errorf("the request panicked: %v", cause)
		}
	}()
	finish, err := request(c.ctx, c.send)
	if err == nil && finish.Class != 0 {
		err = c.send(Delta{Finish: &finish})
	}
	c.err = cmp.Or(err, io.EOF)
}

func (c *callback) send(d Delta) error {
	// The sender goes on while the stream reads the delta, and may reuse what it points to.
	d.Call, d.Finish, d.Usage = clone(d.Call), clone(d.Finish), clone(d.Usage)
	select {
	case c.deltas <- d:
		return nil
	case <-c.ctx.Done():
		return context.Cause(c.ctx)
	}
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
