package stream_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

type (
	embedding struct{ stream.Source }
	holding   struct{ inner stream.Source }
)

func (h holding) Next() (stream.Delta, error) { return h.inner.Next() }
func (h holding) Close() error                { return h.inner.Close() }
func (h holding) Unwrap() stream.Source       { return h.inner }

func TestAWrappedSourceIsStillWoken(t *testing.T) {
	wrappers := map[string]func(stream.Source) stream.Source{
		"bare":      func(s stream.Source) stream.Source { return s },
		"embedded":  func(s stream.Source) stream.Source { return struct{ stream.Source }{s} },
		"unwrapped": func(s stream.Source) stream.Source { return holding{s} },
		"nested":    func(s stream.Source) stream.Source { return &embedding{holding{embedding{s}}} },
	}
	for name, wrap := range wrappers {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				defer cancel()
				r := stream.New(wrap(stream.FromChan(nil)), stream.Context(ctx)).Wait()
				if !errors.Is(r.Err, context.DeadlineExceeded) || r.Elapsed != time.Second {
					t.Errorf("cancelled: got %v after %v", r.Err, r.Elapsed)
				}

				s := stream.New(wrap(stream.FromChan(nil)))
				time.AfterFunc(time.Second, func() { s.Close() })
				if r := s.Wait(); !errors.Is(r.Err, stream.ErrClosed) || r.Elapsed != time.Second {
					t.Errorf("closed: got %v after %v", r.Err, r.Elapsed)
				}
			})
		})
	}
}

// The source is not safe for two goroutines, so the race detector sees any overlap.
func TestCloseFromAnyGoroutine(t *testing.T) {
	readers := calls{into, decode, each("/a"), func(s *stream.Stream) string { return show(s.SafeCalls()) }}
	for i := range 400 {
		source := &script{deltas: byteByByte(`{"a":1,"b":2}`)}
		observed := 0
		var s *stream.Stream
		s = stream.New(source, stream.Observe(func(*stream.Result) {
			observed++
			s.Close()
		}))
		var closers sync.WaitGroup
		for range 2 {
			closers.Go(func() { s.Close() })
		}
		s.Choice(0).Snapshot()
		readers[i%len(readers)](s)
		closers.Wait()
		r := s.Wait()
		if source.closes != 1 || observed != 1 || r.Err != nil && !errors.Is(r.Err, stream.ErrClosed) && r.Outcome != partial.Invalid {
			t.Fatalf("closed %d times, observed %d times: %v", source.closes, observed, r.Err)
		}
	}
}

func TestCloseInsideALoop(t *testing.T) {
	for _, breaks := range []bool{false, true} {
		source := &script{deltas: byteByByte(`{"a":1,"b":2}`)}
		s := stream.New(source)
		for _, err := range stream.Snapshots(s) {
			s.Close()
			if breaks && err == nil {
				break
			}
		}
		if source.closes != 1 || !errors.Is(s.Wait().Err, stream.ErrClosed) {
			t.Errorf("closed %d times: %v", source.closes, s.Wait().Err)
		}
	}
}

func TestALoopMayClearWhatIsOpen(t *testing.T) {
	var dst struct {
		M map[string][]int
		L []map[string]string
		P *pair
	}
	s := open(byteByByte(`{"m":{"a":[1,2],"b":[3]},"l":[{"k":"value"},{"j":"v"}],"p":{"a":1,"b":2}}`))
	for _, err := range stream.Into(s, &dst) {
		if err != nil {
			t.Fatal(err)
		}
		dst.M, dst.L, dst.P = nil, nil, nil
	}
	expect(t, drain(stream.Into[pair](s, nil)), "failed")
}
