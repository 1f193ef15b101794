package retry

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/stream"
)

// Ask makes one request to the model, with req.Messages after the caller's own,
// and returns the response. The request must end when ctx is done.
//
// An error from it or from the source fails the stream, unless the connection could
// not be made or broke, or the error has a method Temporary that returns true, as
// package sse's does for a rate limit or a server's fault. Those are tried again after
// a wait, which is at least the error's RetryDelay if it has such a method.
type Ask func(ctx context.Context, req Request) (stream.Source, error)

// A Request says what to ask for. Most callers need only Messages.
type Request struct {
	Attempt  int            // from 1
	Messages []Message      // to send after the caller's own
	Fields   map[string]any // to add to the request's body; only [VLLM] needs any
	Err      error          // what was wrong with the attempt before

	// The fields below are what Messages is made of, for callers who word their own.

	Quoted  string // the last bad output as a JSON string, if there has been one
	Prefill string // the text that the model is to go on from
	Anchor  string // the text that the model is to repeat first, in a follow-up
}

// A Message is one turn of a conversation. Unless it has Raw, it marshals as Chat Completions takes it.
type Message struct {
	Role    string `json:"role"` // "user", "assistant", or "tool" for the result of a call
	Content string `json:"content"`

	// Some APIs need one of these on a prefill. [PrefillFor] sets it.
	Prefix  bool `json:"prefix,omitempty"`
	Partial bool `json:"partial,omitempty"`

	// These are set only in the correction of a reply with tool calls.

	ToolCallID string          `json:"tool_call_id,omitempty"` // the call that a "tool" message answers
	Raw        json.RawMessage `json:"-"`                      // the whole message, in the provider's own shape
}

// MarshalJSON returns Raw if it is set, and otherwise the other fields.
func (m Message) MarshalJSON() ([]byte, error) {
	if m.Raw != nil {
		return m.Raw, nil
	}
	type fields Message
	return json.Marshal(fields(m))
}

// New returns a stream of the model's answer, over as many attempts as it takes
// and the bounds allow. The first request is made by the first call that reads. If
// no attempt succeeds, the verdict is an [*Error].
//
// It takes this package's options and those of [stream.New]. A [partial.Prefix] is
// put in the Messages of each request, so leave it out of your own.
func New(ctx context.Context, ask Ask, opts ...stream.Option) *stream.Stream {
	config, opts := newConfig(opts)
	s := &source{ask: ask, config: config}
	s.ctx, s.cancel = context.WithCancel(ctx)
	if err := config.api.check(); err != nil {
		s.state, s.end = ended, err
	}
	answer := stream.New(s, slices.Concat([]stream.Option{stream.Context(ctx), stream.Observe(s.completeResult)}, opts)...)
	s.stream = sources.ControlOf(answer)
	return answer
}

// An Answer is the model's value, or the caller's in its place.
type Answer[T any] struct {
	Value    T
	Fallback bool  // Value is the caller's
	Cause    error // why the fallback was needed: an [*Error] with every attempt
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
