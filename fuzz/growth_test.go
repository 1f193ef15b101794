package fuzz_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/stream"
)

// BenchmarkGrowth reports the cost of a byte of each shape, at two sizes. Where
// the work is linear they are about the same; were it quadratic, the second would
// be sixteen times the first.
func BenchmarkGrowth(b *testing.B) {
	for _, s := range shapes(b) {
		for _, size := range []int{32 << 10, 512 << 10} {
			b.Run(fmt.Sprintf("%s/%dKiB", s.name, size>>10), func(b *testing.B) {
				text := s.text(size)
				allocated := allocatedBy(func() {
					for b.Loop() {
						s.mustRead(b, text)
					}
				})
				total := float64(b.N * len(text))
				b.ReportMetric(float64(b.Elapsed())/total, "ns/byte")
				b.ReportMetric(allocated/total, "B/byte")
			})
		}
	}
}

func allocatedBy(work func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestAllocationIsLinear(t *testing.T) {
	for _, s := range shapes(t) {
		t.Run(s.name, func(t *testing.T) {
			perByte := func(size int) float64 {
				text := s.text(size)
				return allocatedBy(func() { s.mustRead(t, text) }) / float64(len(text))
			}
			// Buffers that double may be twice as large as they need to be.
			if small, large := perByte(4<<10), perByte(64<<10); large > 3*small {
				t.Errorf("a byte costs %.1f bytes in 4 KiB, and %.1f in 64 KiB", small, large)
			}
		})
	}
}

// TestMemoryIsFlat sends 4 MiB that a stream has no reason to keep, and looks at
// the heap just before the end.
func TestMemoryIsFlat(t *testing.T) {
	tests := []struct {
		name, head, unit, tail string
		delta                  stream.Delta
		read                   func(*stream.Stream) error
	}{
		{name: "tiny documents", unit: `{"a":1}`, read: each},
		{name: "tiny documents as events", unit: `{"a":1}`, read: events},
		{name: "the same document again", unit: `{"a":1}`, read: decode[any]},
		{name: "drafts", unit: `{"a":1}</think>`, tail: "{}", read: events},
		{name: "space before a document", unit: " \n", tail: "{}", read: decode[any]},
		{name: "space in a document", head: `{"a":"b"`, unit: " \n", tail: "}", read: decode[any]},
		{name: "a comment", head: `{/*`, unit: "text ", tail: `*/ "a": 1}`, read: decode[any]},
		{name: "prose", unit: "Some {text} [1]. ", tail: "\n{}", read: decode[any]},
		{name: "mentions after the answer", head: "{}", unit: ` like {"a":1}`, read: decode[any]},
		{name: "extra closers", head: "{}", unit: "}", read: decode[any]},
		{name: "a think block", head: "<think>", unit: "{} ", tail: "</think>{}", read: decode[any]},
		{name: "reasoning", unit: "Hmm. ", tail: "{}", delta: stream.Delta{Kind: stream.ReasoningPart}, read: decode[any]},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			const size, most = 4 << 20, 256 << 10
			test.delta.Text = strings.Repeat(test.unit, 1+256/len(test.unit))
			source := &heapWatcher{Source: stream.FromDeltas(slices.Concat(
				[]stream.Delta{{Text: test.head}}, slices.Repeat([]stream.Delta{test.delta}, size/len(test.delta.Text)),
				[]stream.Delta{{Text: test.tail, End: true}},
			)...)}
			before := liveHeap()
			if err := test.read(stream.New(source, stream.MaxSpace(2*size))); err != nil {
				t.Fatal(err)
			}
			if held := source.heap - before; source.heap == 0 || held > most {
				t.Errorf("the stream held %d bytes, want at most %d", held, most)
			}
		})
	}
}

// A heapWatcher measures the heap when the end marker passes.
type heapWatcher struct {
	stream.Source
	heap int64
}

func (w *heapWatcher) Next() (stream.Delta, error) {
	delta, err := w.Source.Next()
	if delta.End {
		w.heap = liveHeap()
	}
	return delta, err
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
