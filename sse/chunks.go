package sse

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"

	"github.com/jsondrip/jsondrip/sse/internal/framing"
)

// FromChunks returns a source of the deltas in any client's chunks. Each chunk must
// marshal to a payload of a known [Format]; bytes, and a chunk with a method RawJSON, are
// taken as they are. [Recv] and [Callback] make the sequence for a client that has none.
//
// The first read calls request. It must make the request with the context that it is
// given, which is done once ctx is, or the stream has ended.
//
// The sequence's first error ends it. One that the provider reported becomes an [*Error],
// a broken connection is a cut, and any other fails the stream. Clients keep [DONE] to
// themselves, so a Chat response that gives no finish reason counts as cut.
func FromChunks[C any](ctx context.Context, request func(context.Context) iter.Seq2[C, error], opts ...Option) *Source {
	ctx, cancel := context.WithCancel(ctx)
	s := newSource(func() error { cancel(); return nil }, opts)
	s.feed = &chunkFeed[C]{source: s, chunks: func(yield func(C, error) bool) { request(ctx)(yield) }}
	return s
}

// A chunkFeed pulls the chunks of a client one at a time.
type chunkFeed[C any] struct {
	source *Source
	chunks iter.Seq2[C, error]
	pull   func() (C, error, bool) // nil until the first read
	stop   func()
}

func (f *chunkFeed[C]) Next() (framing.Event, error) {
	if f.pull == nil {
		f.pull, f.stop = iter.Pull2(f.chunks)
	}
	chunk, err, ok := f.pull()
	if err != nil || !ok {
		return framing.Event{}, f.source.clientError(err)
	}
	data, err := payloadOf(chunk)
	return framing.Event{Data: string(data)}, err
}

// release hangs up first, so that a client that is told to stop does not wait for the provider.
func (f *chunkFeed[C]) release() {
	_ = f.source.hangUp() // It only cancels a context, which cannot fail.
	if f.stop != nil {
		f.stop()
	}
}

// payloadOf returns the JSON of a chunk.
func payloadOf(chunk any) ([]byte, error) {
	switch chunk := chunk.(type) {
	case json.RawMessage:
		return chunk, nil
	case []byte:
		return chunk, nil
	case SDKEvent:
		if raw := chunk.RawJSON(); raw != "" { // A chunk that a program built has no raw JSON.
			return []byte(raw), nil
		}
	}
	data, err := json.Marshal(chunk)
	if err != nil {
		return nil, fmt.Errorf("a chunk cannot be written as JSON: %w", err)
	}
	return data, nil
}

// Recv takes both results of a request whose stream has a method Recv, as in go-openai and
// gRPC, and returns its chunks for [FromChunks]. When they end, it closes the stream if that
// has a method Close. It prefers a method RecvRaw, which keeps what the client has no field for.
func Recv[C any](chunks interface{ Recv() (C, error) }, err error) iter.Seq2[json.RawMessage, error] {
	return Callback(func(send func(json.RawMessage) error) error {
		if err != nil {
			return err
		}
		defer closeStream(chunks)
		for {
			data, err := receive(chunks)
			if err == nil {
				err = send(data)
			}
			if err != nil {
				return err
			}
		}
	})
}

// receive returns the JSON of a stream's next chunk.
func receive[C any](chunks interface{ Recv() (C, error) }) ([]byte, error) {
	if raw, ok := chunks.(interface{ RecvRaw() ([]byte, error) }); ok {
		return raw.RecvRaw()
	}
	chunk, err := chunks.Recv()
	if err != nil {
		return nil, err
	}
	return payloadOf(chunk)
}

func closeStream(chunks any) {
	switch chunks := chunks.(type) {
	case io.Closer:
		_ = chunks.Close() // The response has been read, or is not wanted.
	case interface{ Close() }:
		chunks.Close()
	}
}

// Callback returns the chunks of a client that calls a function with each, as Ollama's does,
// for [FromChunks]. The request must call send from its own goroutine and no other, and
// should return once send gives an error.
func Callback[C any](request func(send func(C) error) error) iter.Seq2[C, error] {
	return func(yield func(C, error) bool) {
		wanted := true
		err := request(func(chunk C) error {
			wanted = wanted && yield(chunk, nil)
			if !wanted {
				return io.ErrClosedPipe
			}
			return nil
		})
		if wanted && err != nil && err != io.EOF { //nolint:errorlint // A wrapped one is not a normal end.
			var none C
			yield(none, err)
		}
	}
}
