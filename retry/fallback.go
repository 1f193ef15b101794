package retry

import (
	"errors"

	"github.com/jsondrip/jsondrip/stream"
)

// An Answer is the model's value, or the caller's in its place.
type Answer[T any] struct {
	Value    T
	Fallback bool  // Value is the caller's
	Cause    error // why it is: an [*Error] with every attempt
}

// DecodeOr is [stream.Decode] with a value to fall back on when the attempts run
// out. What is never retried, such as a refusal, a wrong key or cancellation, is
// still an error.
func DecodeOr[T any](r stream.Reader, fallback T) (Answer[T], error) {
	value, err := stream.Decode[T](r)
	if errors.Is(err, ErrExhausted) {
		return Answer[T]{Value: fallback, Fallback: true, Cause: err}, nil
	}
	return Answer[T]{Value: value}, err
}
