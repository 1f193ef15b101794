package stream_test

import (
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// The tables in this package write what a caller saw as one line:
//
//	{1 0}             a value, as fmt prints it; this one is a pair
//	truncated         an error, by its outcome
//	withdrawn         an error that is an ErrWithdrawn
//	ok                no error, from a call that returns no value
//	{1 0} | {2 0}     what two calls in a row gave
//	f{"a":1}          a call of the tool f, with its arguments
//	2:f{"a":1}        a handler got that call when two deltas had been read
//	3:f!withdrawn     OnFailure got that error for f when three had been read

func TestMain(m *testing.M) {
	proptest.Seed()
	os.Exit(m.Run())
}

type deltas = []stream.Delta

func text(s string) stream.Delta { return stream.Delta{Text: s} }

func call(index int, name, arguments string) stream.Delta {
	return stream.Delta{Call: &stream.Call{Index: index, Name: name}, Text: arguments}
}

func finish(class stream.FinishClass) stream.Delta {
	return stream.Delta{Finish: &stream.Finish{Class: class, Reason: "why"}}
}

var (
	stop   = finish(stream.FinishComplete)
	length = finish(stream.FinishLength)
)

// byteByByte returns the deltas of an answer that ends normally.
func byteByByte(answer string) (list deltas) {
	for i := range len(answer) {
		list = append(list, text(answer[i:i+1]))
	}
	return append(list, stop)
}

// script is a source that gives some deltas and then an error, and counts.
type script struct {
	deltas        deltas
	err           error
	reads, closes int
}

func (s *script) Next() (stream.Delta, error) {
	s.reads++
	if s.reads <= len(s.deltas) {
		return s.deltas[s.reads-1], nil
	}
	if s.err != nil {
		return stream.Delta{}, s.err
	}
	return stream.Delta{}, io.EOF
}

func (s *script) Close() error { s.closes++; return nil }

func open(list deltas, opts ...stream.Option) *stream.Stream {
	return stream.New(stream.FromDeltas(list...), opts...)
}

// drain lists what an iterator yields, with an error as its outcome.
func drain[T any](seq iter.Seq2[T, error]) string {
	var words []string
	for value, err := range seq {
		words = append(words, show(value, err))
	}
	return strings.Join(words, " ")
}

func show[T any](value T, err error) string {
	switch {
	case err == nil:
		return fmt.Sprint(value)
	case strings.HasPrefix(err.Error(), stream.ErrWithdrawn.Error()):
		return "withdrawn"
	}
	return partial.OutcomeOf(err).String()
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}
