package retry_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/stream"
)

func records(size int) string {
	var text strings.Builder
	text.WriteString(`{"items":[`)
	for i := 0; text.Len() < size-50; i++ {
		fmt.Fprintf(&text, `{"id":%d,"name":"item number %d","tags":["a","b"]},`, i, i*7)
	}
	return text.String() + "{}]}"
}

// BenchmarkOverhead takes a snapshot after each three-byte token: from a plain
// stream, through retry, and through retry with a cut in the middle.
func BenchmarkOverhead(b *testing.B) {
	for _, size := range []int{200, 10_000, 1_000_000} {
		text := records(size)
		half := len(text)/2 + strings.Index(text[len(text)/2:], "number")
		uncut, first := whole(text).deltas, cut(text[:half]).deltas
		through := func(opts []stream.Option, replies ...[]stream.Delta) func() *stream.Stream {
			return func() *stream.Stream {
				return retry.New(b.Context(), func(_ context.Context, req retry.Request) (stream.Source, error) {
					return stream.FromDeltas(replies[req.Attempt-1]...), nil
				}, opts...)
			}
		}
		asked := script(cut(text[:half]))
		retry.New(b.Context(), asked.ask).Wait()
		fromAnchor := whole(anchored(text, asked.requests[1])).deltas
		for _, job := range []struct {
			name string
			open func() *stream.Stream
		}{
			{"plain", func() *stream.Stream { return stream.New(stream.FromDeltas(uncut...), stream.Context(b.Context())) }},
			{"uncut", through(nil, uncut)},
			{"follow-up", through(nil, first, fromAnchor)},
			{"prefill", through(options(2, true), first, whole(text[half-1:]).deltas)},
			{"started-over", through(nil, first, uncut)},
		} {
			b.Run(fmt.Sprint(size, "/", job.name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					for _, err := range stream.Snapshots(job.open()) {
						if err != nil {
							b.Fatal(err)
						}
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(uncut)), "ns/token")
			})
		}
	}
}
