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
