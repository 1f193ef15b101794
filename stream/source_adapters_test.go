package stream_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/jsondrip/jsondrip/stream"
)

func TestSources(t *testing.T) {
	pieces := make(chan string, 2)
	pieces <- `{"a":`
	pieces <- `1}`
	close(pieces)
	expect(t, decode(stream.New(stream.FromChan(pieces))), "{1 0}")
	expect(t, decode(stream.New(stream.FromText(iotest.DataErrReader(strings.NewReader(`{"a":1}`))))), "{1 0}")

	broken := io.MultiReader(strings.NewReader(`{"a":1}`), iotest.ErrReader(fmt.Errorf("read: %w", io.EOF)))
	expect(t, each("")(stream.New(stream.FromText(broken))), "{1 0} truncated")
}

// failsOnce gives some bytes together with an error, and then a normal end.
type failsOnce struct{ text string }

func (r *failsOnce) Read(buf []byte) (int, error) {
	if r.text == "" {
		return 0, io.EOF
	}
	n := copy(buf, r.text)
	r.text = ""
	return n, errors.New("the disk is gone")
}

func TestBytesThatComeWithAnErrorAreReadAndTheErrorCounts(t *testing.T) {
	s := stream.New(stream.FromText(&failsOnce{`{"a":1}`}))
	expect(t, each("")(s), "{1 0} truncated")
	if err := s.Wait().Err; !strings.Contains(fmt.Sprint(err), "the disk is gone") {
		t.Errorf("the verdict is %v", err)
	}
}

// synctest fails these tests if a goroutine is left, or if all of them block.

func TestCancellingWakesABlockedSource(t *testing.T) {
	sources := map[string]func() stream.Source{
		"channel": func() stream.Source { return stream.FromChan(make(chan string)) },
		"reader":  func() stream.Source { r, _ := io.Pipe(); return stream.FromText(r) },
	}
	for name, source := range sources {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			go func() { synctest.Wait(); cancel() }()
			if r := stream.New(source(), stream.Context(ctx)).Wait(); !errors.Is(r.Err, context.Canceled) || r.Outcome.String() != "stopped" {
				t.Errorf("%s: got %s: %v", name, r.Outcome, r.Err)
			}
		})
	}
}

func TestNothingIsLeftAfterBreakAndClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stopped := false
		s := stream.New(stream.FromSeq(func(yield func(string) bool) {
			for yield(`{"a":1}`) {
			}
			stopped = true
		}), stream.Context(t.Context()))
		expect(t, first("")(s), "{1 0}")
		s.Close()
		if !stopped {
			t.Error("the sequence is still running")
		}
	})
}

func TestAdaptersTellEveryEnding(t *testing.T) {
	tests := []struct {
		finish stream.FinishClass
		err    error
		want   string
	}{
		{stream.FinishComplete, nil, "{1 0}"},
		{stream.FinishLength, nil, "truncated"},
		{stream.FinishFiltered, nil, "filtered"},
		{0, nil, "truncated"},
		{0, fmt.Errorf("reading: %w", io.ErrUnexpectedEOF), "truncated"},
		{0, errors.New("overloaded"), "failed"},
	}
	for _, test := range tests {
		synctest.Test(t, func(t *testing.T) {
			expect(t, decode(stream.New(stream.FromSeq2(func(yield func(stream.Delta, error) bool) {
				if yield(text(`{"a":1}`), nil) && (test.finish != 0 || test.err != nil) {
					yield(finish(test.finish), test.err)
				}
			}))), test.want)
			expect(t, decode(stream.New(stream.FromCallback(t.Context(), func(_ context.Context, send func(stream.Delta) error) (stream.Finish, error) {
				return stream.Finish{Class: test.finish}, errors.Join(send(text(`{"a":1}`)), test.err)
			}))), test.want)
		})
	}
}

// The bubble fails if the request is left running.
func TestACallbackEndsWithItsStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := stream.New(stream.FromCallback(context.Background(), func(_ context.Context, send func(stream.Delta) error) (stream.Finish, error) {
			for {
				if err := send(text(`{"a":1}`)); err != nil {
					return stream.Finish{}, err
				}
			}
		}))
		expect(t, run(s, calls{next}), "{1 0}")
	})
}

func TestACallbackThatPanicsFailsTheStream(t *testing.T) {
	source := stream.FromCallback(t.Context(), func(context.Context, func(stream.Delta) error) (stream.Finish, error) { panic("oops") })
	expect(t, fmt.Sprint(stream.New(source).Wait().Err), "the request panicked: oops")
}
