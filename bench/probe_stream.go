package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/stream"
)

// A tokenSource gives some of a text's tokens as deltas, at next to no cost.
type tokenSource struct {
	text          string
	ends          []int32 // of the tokens
	next          int
	start         int32  // of the next token
	before, after string // go around the text
	call          *stream.Call
	finish        stream.FinishClass // zero once it has been given
}

func tokensOf(t *workload.Text) *tokenSource {
	return &tokenSource{text: t.Raw, ends: t.Ends, finish: stream.FinishComplete}
}

func (s *tokenSource) Next() (stream.Delta, error) {
	switch before, finish := s.before, s.finish; {
	case before != "":
		s.before = ""
		return stream.Delta{Call: s.call, Text: before}, nil
	case s.next < len(s.ends):
		start, end := s.start, s.ends[s.next]
		s.start, s.next = end, s.next+1
		return stream.Delta{Call: s.call, Text: s.text[start:end]}, nil
	case finish != 0:
		s.finish = 0
		return stream.Delta{Call: s.call, Text: s.after, Finish: &stream.Finish{Class: finish}}, nil
	}
	return stream.Delta{}, io.EOF
}

func (*tokenSource) Close() error { return nil }

// An envelope gives a document a tag to route by, and a last field to wait for.
type envelope[T any] struct {
	Type string
	Data T
	Done bool
}

func enveloped(t *workload.Text) *tokenSource {
	s := tokensOf(t)
	s.before, s.after = `{"type":"data","data":`, `,"done":true}`
	return s
}

func asCall(t *workload.Text) *tokenSource {
	s := enveloped(t)
	s.call = &stream.Call{Name: "save"}
	return s
}

// consume returns a function that reads a text through a new stream.
func consume[S stream.Source, Out any](source func(*workload.Text) S, read func(*stream.Stream) (Out, error)) func(*workload.Text) (Out, error) {
	return func(t *workload.Text) (Out, error) {
		s := stream.New(source(t))
		defer s.Close()
		return read(s)
	}
}

func glanceAt(s *stream.Stream) (viewer, error) { return view(s, glance) }

// streamProbes covers the typed calls, the plain sources and retry.
func streamProbes[T, E any](w input, s shape) []probe {
	probes := []probe{
		newProbe("stream.Snapshots", w, 0, consume(tokensOf, glanceAt), checkViewer),
		newProbe("stream.Events", w, 0, consume(tokensOf, lastClosed), showsLast),
		newProbe("stream.Into", w, 0, consume(tokensOf, into[T]), holdsLast),
		newProbe("stream.Each", w, 0, consume(tokensOf, func(r *stream.Stream) ([]E, error) {
			return collect(stream.Each[E](r, s.elements))
		}), func(t *workload.Text, got []E) error { return checkElements(t, s, got) }),
		newProbe("stream.Until", w, oneDocument, consume(enveloped, func(r *stream.Stream) (any, error) {
			v, err := stream.Until[envelope[T]](r, "/done")
			return &v.Data, err
		}), holdsLast),
		newProbe("stream.Route", w, manyDocuments, consume(tokensOf, func(r *stream.Stream) (last any, err error) {
			keep := func(v T) error { last = &v; return nil }
			err = stream.Route(r, "/type", stream.On("intent", keep), stream.On("step", keep), stream.On("reply", keep))
			return last, err
		}), holdsLast),
		newProbe("stream.Watch", w, oneDocument, consume(enveloped, func(r *stream.Stream) (last any, err error) {
			err = stream.Route(r, "/type", stream.Watch("data", func(v *envelope[T], _ partial.Value) error { last = &v.Data; return nil }))
			return last, err
		}), holdsLast),
		newProbe("stream.Calls", w, oneDocument, consume(asCall, viewCalls), checkViewer),
		newProbe("stream.FromText", w, 0, consume(func(t *workload.Text) stream.Source {
			return stream.FromText(new(pieceReader).reset(t))
		}, glanceAt), checkViewer),
		newProbe("stream.FromChan", w, 0, consume(throughChannel, glanceAt), checkViewer),
		newProbe("stream.FromSeq2", w, 0, consume(throughSeq2, glanceAt), checkViewer),
		newProbe("stream.FromCallback", w, 0, consume(throughCallback, glanceAt), checkViewer),
		newProbe("retry.New", w, 0, func(t *workload.Text) (viewer, error) { return continued(t, 1) }, checkViewer),
		newProbe("retry.continued", w, 0, func(t *workload.Text) (viewer, error) { return continued(t, 3) }, checkViewer),
	}
	if s.strings == "" {
		return probes
	}
	return append(probes, newProbe("stream.Text", w, 0, consume(tokensOf, func(r *stream.Stream) (size int, err error) {
		for piece, err := range stream.Text(r, s.strings) {
			size += len(piece)
			if err != nil {
				return size, err
			}
		}
		return size, nil
	}), func(t *workload.Text, size int) error {
		whole, err := stringsAt(t, s)
		return errors.Join(err, same(size, len(whole)))
	}))
}

func collect[E any](seq iter.Seq2[E, error]) (all []E, err error) {
	for element, err := range seq {
		if err != nil {
			return all, err
		}
		all = append(all, element)
	}
	return all, nil
}

// checkElements checks the elements, members or documents of a text.
func checkElements[E any](t *workload.Text, s shape, got []E) error {
	dec := json.NewDecoder(bytes.NewReader(t.JSON))
	keyed := s.elements != "" && t.JSON[0] == '{'
	var want []E
	var err error
	if s.elements != "" {
		_, err = dec.Token()
	}
	for err == nil && dec.More() {
		if keyed {
			_, err = dec.Token()
		}
		want = slices.Grow(want, 1)[:len(want)+1]
		err = errors.Join(err, dec.Decode(&want[len(want)-1]))
	}
	return errors.Join(err, same(got, want))
}

func lastClosed(s *stream.Stream) (last partial.Value, err error) {
	for event, err := range s.Events() {
		if err != nil {
			return last, err
		}
		if event.Kind == partial.DocumentClosed {
			last = event.Value
		}
	}
	return last, nil
}

func into[T any](s *stream.Stream) (any, error) {
	dst := new(T)
	for _, err := range stream.Into(s, dst) {
		if err != nil {
			return nil, err
		}
	}
	return dst, nil
}

// viewCalls watches the arguments of the one tool call, which have the text under "data".
func viewCalls(s *stream.Stream) (v viewer, err error) {
	for call, err := range s.Calls() {
		if err != nil {
			return v, err
		}
		v, err = view(call, glance)
		if err != nil {
			return v, err
		}
	}
	v.last = v.last.Member("data")
	return v, nil
}

func throughChannel(t *workload.Text) stream.Source {
	pieces := make(chan string, 64)
	go func() {
		defer close(pieces)
		for piece := range t.Pieces(1) {
			pieces <- piece
		}
	}()
	return stream.FromChan(pieces)
}

func throughSeq2(t *workload.Text) stream.Source {
	return stream.FromSeq2(func(yield func(stream.Delta, error) bool) {
		for piece := range t.Pieces(1) {
			if !yield(stream.Delta{Text: piece}, nil) {
				return
			}
		}
		yield(stream.Delta{End: true}, nil)
	})
}

func throughCallback(t *workload.Text) stream.Source {
	return stream.FromCallback(context.Background(), func(_ context.Context, send func(stream.Delta) error) (stream.Finish, error) {
		for piece := range t.Pieces(1) {
			if err := send(stream.Delta{Text: piece}); err != nil {
				return stream.Finish{}, err
			}
		}
		return stream.Finish{Class: stream.FinishComplete}, nil
	})
}

// continued reads a text from a model whose token limit makes it take several
// responses, each of which goes on from a prefill.
func continued(t *workload.Text, responses int) (viewer, error) {
	s := retry.New(context.Background(), func(_ context.Context, request retry.Request) (stream.Source, error) {
		source := tokensOf(t)
		if sent := len(request.Prefill); sent > 0 {
			inside, _ := slices.BinarySearch(t.Ends, int32(sent)+1)
			source.start, source.next = int32(sent), inside
		}
		if request.Attempt < responses {
			source.ends, source.finish = t.Ends[:t.TokenCount()*request.Attempt/responses], stream.FinishLength
		}
		return source, nil
	}, retry.Prefill())
	defer s.Close()
	return glanceAt(s)
}
