package stream

import (
	"context"
	"fmt"
	"io"
	"iter"

	"github.com/jsondrip/jsondrip/internal/sources"
)

// FromSeq2 returns a source of the deltas in seq. Unless one has a Finish or End, the
// response counts as cut. An error ends it: as a cut if the connection broke, and otherwise
// as a failure. A sequence that blocks cannot be cancelled until it yields, so give its
// request the stream's context.
func FromSeq2(seq iter.Seq2[Delta, error]) Source {
	next, stop := iter.Pull2(seq)
	return seqSource{next, stop}
}

type seqSource struct {
	next func() (Delta, error, bool)
	stop func()
}

func (s seqSource) Next() (Delta, error) {
	d, err, ok := s.next()
	switch {
	case !ok:
		return Delta{}, io.EOF
	case err != nil:
		return Delta{}, sources.MarkDropped(err)
	}
	return d, nil
}

func (s seqSource) Close() error {
	s.stop()
	return nil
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
	s := &callbackSource{request: request, deltas: make(chan Delta), done: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s
}

type callbackSource struct {
	request func(context.Context, func(Delta) error) (Finish, error) // nil once it has started
	ctx     context.Context
	cancel  context.CancelFunc
	deltas  chan Delta

	done   chan struct{} // the request has returned these:
	finish Finish
	err    error
}

func (s *callbackSource) Next() (Delta, error) {
	if s.request != nil {
		go s.run(s.request)
		s.request = nil
	}
	select {
	case d := <-s.deltas:
		return d, nil
	case <-s.ctx.Done():
		return Delta{}, context.Cause(s.ctx)
	case <-s.done:
	}

	finish := s.finish
	s.finish = Finish{}
	switch {
	case s.err != nil:
		return Delta{}, sources.MarkDropped(s.err)
	case finish.Class != 0:
		return Delta{Finish: &finish}, nil
	}
	return Delta{}, io.EOF
}

func (s *callbackSource) run(request func(context.Context, func(Delta) error) (Finish, error)) {
	defer close(s.done)
	defer func() { // No caller can guard this goroutine.
		if cause := recover(); cause != nil {
			s.err = fmt.Errorf("the request panicked: %v", cause)
		}
	}()
	s.finish, s.err = request(s.ctx, s.send)
}

func (s *callbackSource) send(d Delta) error {
	// The sender goes on while the stream reads these, and may use them again.
	d.Call, d.Finish, d.Usage = clone(d.Call), clone(d.Finish), clone(d.Usage)
	select {
	case s.deltas <- d:
		return nil
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

func (s *callbackSource) Interrupt() { s.cancel() }

func (s *callbackSource) Close() error {
	s.cancel()
	return nil
}
