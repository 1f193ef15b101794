package stream_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// drawAnswer returns the deltas of a text that may hold good, bad, cut and withdrawn documents.
func drawAnswer(t *rapid.T) (list deltas) {
	pieces := []string{
		`{"l":[{"a":1},{"b":2}],"t":"你好"}`, `{"l":[{"a":3}],"t":"x"}`, `{l: [], t: 'y',}`, `{"l":[{"a":"x"},{"a":4}],"t":7}`,
		`{"l":5,"t":null}`, `{"l":[{"a":5},?],"t":"z"}`, `{"l":[{"a":6},{"a`, `, "k": 1}`, "\n", "\n", "So.\n", "</think>",
	}
	answer := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 4).Draw(t, "pieces"), "")
	for piece := range slices.Chunk([]byte(answer), rapid.IntRange(1, 50).Draw(t, "size")) {
		list = append(list, text(string(piece)))
	}
	return list
}

// readAll lists the values and the verdict of a source.
func readAll(source stream.Source) string {
	s := stream.New(source)
	defer s.Close()
	return fmt.Sprint(each("/l/*")(s), " | ", s.Wait().Err)
}

func TestAllAdaptersAgree(t *testing.T) {
	breaks := []error{
		io.ErrUnexpectedEOF, &net.OpError{Op: "read", Err: syscall.ECONNRESET},
		errors.New("stream error: stream ID 3; INTERNAL_ERROR; received from peer"),
	}
	rapid.Check(t, func(t *rapid.T) {
		list := drawAnswer(t)
		var texts []string
		var readers []io.Reader
		for _, d := range list {
			texts, readers = append(texts, d.Text), append(readers, strings.NewReader(d.Text))
		}

		// The response ends normally, or with another finish, a broken connection or a failure.
		var ending stream.Finish
		var err, meaning error
		adapters := map[string]stream.Source{}
		switch rapid.IntRange(0, 3).Draw(t, "ending") {
		case 0:
			ending.Class = stream.FinishComplete
			pieces := make(chan string, len(texts))
			for _, piece := range texts {
				pieces <- piece
			}
			close(pieces)
			adapters["FromChan"] = stream.FromChan(pieces)
			adapters["FromSeq"] = stream.FromSeq(slices.Values(texts))
			adapters["FromText"] = stream.FromText(iotest.DataErrReader(io.MultiReader(readers...)))
		case 1:
			ending.Class = stream.FinishClass(rapid.IntRange(0, int(stream.FinishFailed)).Draw(t, "class"))
		case 2:
			err = rapid.SampledFrom(breaks).Draw(t, "break")
			meaning = fmt.Errorf("%w: %w", stream.ErrDropped, err)
			adapters["FromText"] = stream.FromText(iotest.DataErrReader(io.MultiReader(append(readers, iotest.ErrReader(err))...)))
		case 3:
			err = errors.New("overloaded")
			meaning = err
		}
		whole := list
		if ending.Class != 0 {
			whole = append(slices.Clip(list), stream.Delta{Finish: &ending})
		}
		if err == nil {
			adapters["FromDeltas"] = stream.FromDeltas(whole...)
		}
		adapters["FromSeq2"] = stream.FromSeq2(func(yield func(stream.Delta, error) bool) {
			if !slices.ContainsFunc(whole, func(d stream.Delta) bool { return !yield(d, nil) }) && err != nil {
				yield(stream.Delta{}, err)
			}
		})
		adapters["FromCallback"] = stream.FromCallback(context.Background(), func(_ context.Context, send func(stream.Delta) error) (stream.Finish, error) {
			for _, d := range list {
				if err := send(d); err != nil {
					return stream.Finish{}, err
				}
			}
			return ending, err
		})

		want := readAll(&script{deltas: whole, err: meaning})
		for name, source := range adapters {
			if diff := cmp.Diff(want, readAll(source)); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
		}
	})
}

// Every good document in these answers has the paths, which only an iterator requires. A loop
// over whole documents goes on after a bad one, as Handle does with OnFailure.
func TestIteratorsAndHandlersAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := append(drawAnswer(t), rapid.SampledFrom(deltas{stop, stop, length, {}}).Draw(t, "ending"))
		var got []string
		note := func(value string) { got = append(got, value) }
		skipFaults := stream.OnFailure(func(_ *stream.Part, err error) error {
			if errors.Is(err, stream.ErrWithdrawn) {
				return err
			}
			return nil
		})
		for name, way := range map[string]struct {
			iterate  func(*stream.Stream) string
			handlers []stream.Handler
		}{
			"values": {each("/l/*"), []stream.Handler{stream.OnValue("/l/*", func(_ *stream.Part, v pair) error { note(fmt.Sprint(v)); return nil })}},
			"text": {
				func(s *stream.Stream) string { return drain(stream.Text(s, "/t")) },
				[]stream.Handler{stream.OnText("/t", func(_ *stream.Part, piece string) error { note(piece); return nil })},
			},
			"documents": {
				func(s *stream.Stream) string { return drain(stream.Each[partial.Value](s, "")) },
				[]stream.Handler{skipFaults, stream.OnValue("", func(_ *stream.Part, v partial.Value) error { note(v.String()); return nil })},
			},
		} {
			got = nil
			iterated, handled := open(list), open(list)
			want := way.iterate(iterated)
			if err := stream.Handle(handled, way.handlers...); err != nil {
				got = append(got, show(0, err))
			}
			iterated.Close()
			handled.Close()
			if diff := cmp.Diff(fmt.Sprint(want, iterated.Wait().Err), fmt.Sprint(strings.Join(got, " "), handled.Wait().Err)); diff != "" {
				t.Errorf("%s (-iterator +handler):\n%s", name, diff)
			}
		}
	})
}
