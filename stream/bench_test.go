package stream_test

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

type pieces struct {
	rest  []string
	ended bool
}

func (s *pieces) Next() (stream.Delta, error) {
	if len(s.rest) > 0 {
		text := s.rest[0]
		s.rest = s.rest[1:]
		return stream.Delta{Text: text}, nil
	}
	if s.ended {
		return stream.Delta{}, io.EOF
	}
	s.ended = true
	return stop, nil
}

func (*pieces) Close() error { return nil }

// BenchmarkOverhead compares a stream with the parser and decoder that it drives.
func BenchmarkOverhead(b *testing.B) {
	type answer struct {
		Items []struct {
			Name string
			N    int
		}
	}
	for name, items := range map[string]int{"small": 2, "large": 200} {
		var tokens []string
		document := `{"items": [` + strings.Repeat(`{"name": "a name that is long enough", "n": 12345}, `, items) + `{}]}`
		for token := range slices.Chunk([]byte(document), 4) {
			tokens = append(tokens, string(token))
		}
		run := func(what string, read func()) {
			b.Run(name+"/"+what, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					read()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(tokens)), "ns/token")
			})
		}
		run("parser", func() {
			p, d := partial.NewParser(), partial.NewDecoder(new(answer))
			for _, token := range tokens {
				_, _ = p.WriteString(token)
				_ = d.Update(p.Snapshot())
			}
			_ = p.Close()
		})
		run("Into", func() {
			s := stream.New(&pieces{rest: tokens})
			defer s.Close()
			for _, err := range stream.Into(s, new(answer)) {
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkReaders times each way to read a stream, on a short answer and a long one.
func BenchmarkReaders(b *testing.B) {
	type item struct {
		Name string
		N    int
	}
	type answer struct{ Items []item }
	onItem := stream.OnValue("/items/*", func(*stream.Part, item) error { return nil })
	onAnswer := func(*stream.Part, answer) error { return nil }
	readers := []struct {
		name   string
		inCall bool
		read   func(*stream.Stream) error
	}{
		{"Into", false, func(s *stream.Stream) error { return lastError(stream.Into(s, new(answer))) }},
		{"Each", false, func(s *stream.Stream) error { return lastError(stream.Each[item](s, "/items/*")) }},
		{"Text", false, func(s *stream.Stream) error { return lastError(stream.Text(s, "/items/*/name")) }},
		{"Decode", false, func(s *stream.Stream) error { _, err := stream.Decode[answer](s); return err }},
		{"Updates", false, func(s *stream.Stream) error { return lastError(s.Updates()) }},
		{"OnValue", false, func(s *stream.Stream) error { return stream.Handle(s, onItem) }},
		{"OnWords", false, func(s *stream.Stream) error {
			return stream.Handle(s, stream.OnWords(func(string) error { return nil }))
		}},
		{"Watch", false, func(s *stream.Stream) error {
			return stream.Route(s, "/type", stream.Watch("list", func(*answer, partial.Value) error { return nil }))
		}},
		{"OnCall", true, func(s *stream.Stream) error {
			return stream.Handle(s, stream.InCall("f", onItem), stream.OnCall("f", onAnswer))
		}},
	}
	for _, items := range []int{2, 200} {
		document := `{"type": "list", "items": [` + strings.Repeat(`{"name": "a name that is long enough", "n": 12345}, `, items) + `{}]}`
		for _, reader := range readers {
			var list deltas
			for token := range slices.Chunk([]byte(document), 4) {
				list = append(list, text(string(token)))
				if reader.inCall {
					list[len(list)-1] = call(0, "f", string(token))
				}
			}
			list = append(list, stop)
			b.Run(fmt.Sprintf("%d items/%s", items, reader.name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if err := reader.read(open(list)); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(list)), "ns/delta")
			})
		}
	}
}

func lastError[T any](seq iter.Seq2[T, error]) (last error) {
	for _, err := range seq {
		last = err
	}
	return last
}
