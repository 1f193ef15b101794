package main

import (
	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A goType makes the library's generic calls for one Go type, so that workloads
// of different types can share a list. Each any is a pointer to that type.
type goType interface {
	zero() any
	parsing(w input) timing.Side
	fill(r stream.Reader, c consumer) (filled, error)
}

type typeOf[T any] struct{}

func (typeOf[T]) zero() any { return new(T) }

// parsing returns the value as it is. To put it in an any would cost an allocation
// that no caller pays.
func (typeOf[T]) parsing(w input) timing.Side {
	return &timing.Func[*workload.Text, T]{
		Title:  us,
		Inputs: w.Texts(),
		Units:  (*workload.Text).Size,
		Run:    func(t *workload.Text) (T, error) { return partial.Parse[T](t.Raw) },
		Check:  func(t *workload.Text, got T) error { return holdsLast(t, &got) },
	}
}

func (typeOf[T]) fill(r stream.Reader, c consumer) (filled, error) {
	dst, v := new(T), viewer{consumer: c}
	for snapshot, err := range stream.Into(r, dst) {
		if err != nil {
			return filled{}, err
		}
		v.see(snapshot)
	}
	return filled{dst, v}, nil
}
