package sse_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
	"github.com/jsondrip/jsondrip/stream"
)

// A receiver is a client's stream. Module e2e/recipes tests real ones.
type receiver struct {
	chunks []json.RawMessage
	err    error
	closed int
}

func (r *receiver) Recv() (json.RawMessage, error) {
	if len(r.chunks) == 0 {
		return nil, r.err
	}
	chunk := r.chunks[0]
	r.chunks = r.chunks[1:]
	return chunk, nil
}

func (r *receiver) Close() { r.closed++ }

func receiving(r *receiver, err error) *sse.Source {
	return sse.FromChunks(context.Background(), func(context.Context) iter.Seq2[json.RawMessage, error] { return sse.Recv(r, err) })
}

type statusError struct {
	StatusCode  int
	Message     string
	RequestBody string
	cause       error
}

func (e *statusError) Error() string { return e.Message }
func (e *statusError) Unwrap() error { return e.cause }

func TestChunksEndings(t *testing.T) {
	for _, tt := range []struct {
		name  string
		last  string
		err   error
		want  partial.Outcome
		cause string
	}{
		{"finished", wiretest.ChatStop, io.EOF, partial.Complete, ""},
		{"no finish reason", "", io.EOF, partial.Truncated, ""},
		{"aborted", "", fmt.Errorf("receive: %w", io.ErrUnexpectedEOF), partial.Truncated, ""},
		{"HTTP/2, wrapped", "", fmt.Errorf("receive: %w", errors.New("stream error: stream ID 1")), partial.Truncated, ""},
		{"half an event", "", json.Unmarshal([]byte(`{"a"`), new(any)), partial.Truncated, ""},
		{"half an event as the error", "", errors.New(`{"model":"m","mess`), partial.Truncated, ""},
		{"a drop in an error with no status", "", &statusError{Message: "gone", cause: io.ErrUnexpectedEOF}, partial.Truncated, ""},
		{"a status", wiretest.ChatStop, fmt.Errorf("ask: %w", &statusError{StatusCode: 429, Message: "wait", RequestBody: "private"}), partial.Failed, "(HTTP 429 Too Many Requests): wait"},
		{"the client's own failure", wiretest.ChatStop, errors.New("too long"), partial.Failed, "the client failed: too long"},
	} {
		client := &receiver{chunks: []json.RawMessage{[]byte(wiretest.ChatOpening), []byte(wiretest.ChatClosing), []byte(tt.last)}, err: tt.err}
		result := wiretest.Wait(receiving(client, nil))
		message := fmt.Sprint(result.Err)
		if result.Outcome != tt.want || !strings.Contains(message, tt.cause) || strings.Contains(message, "private") {
			t.Errorf("%s: %v (%v), want %v with %q", tt.name, result.Outcome, result.Err, tt.want, tt.cause)
		}
		if text := result.Parts[0].Raw(); text != `{"a":1}` || client.closed != 1 {
			t.Errorf("%s: read %q, and closed the client %d times", tt.name, text, client.closed)
		}
	}
}

func TestChunksOfARequestThatFailed(t *testing.T) {
	reported, _ := errors.AsType[*sse.Error](wiretest.Wait(receiving(nil, &statusError{StatusCode: 503, Message: "busy"})).Err)
	if reported == nil || !reported.Temporary() {
		t.Errorf("got %v, want a temporary error", reported)
	}
}

func TestChunksThatAreNotJSON(t *testing.T) {
	source := sse.FromChunks(t.Context(), func(context.Context) iter.Seq2[func(), error] {
		return func(yield func(func(), error) bool) { yield(func() {}, nil) }
	})
	if err := wiretest.Wait(source).Err; !strings.Contains(fmt.Sprint(err), "cannot be written as JSON") {
		t.Errorf("got %v", err)
	}
}

func TestChunksStopWithTheStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started, returned := 0, 0
		stalling := func() *sse.Source {
			return sse.FromChunks(context.Background(), func(ctx context.Context) iter.Seq2[[]byte, error] {
				return sse.Callback(func(send func([]byte) error) error {
					started++
					defer func() { returned++ }()
					_, _ = send([]byte(wiretest.ChatOpening)), send([]byte(wiretest.ChatClosing)) // A client may go on after an error.
					<-ctx.Done()
					return ctx.Err()
				})
			})
		}
		unread, halfRead := stalling(), stalling()
		if _, err := halfRead.Next(); errors.Join(err, unread.Close(), halfRead.Close()) != nil {
			t.Fatal("a source failed")
		}
		result := stream.New(stalling(), stream.IdleTimeout(time.Second)).Wait()
		if result.Outcome == partial.Complete || started != 2 || returned != 2 {
			t.Errorf("the verdict is %v; %d requests started and %d returned, want 2", result.Err, started, returned)
		}
	})
}

func ExampleFromChunks() {
	// These stand for a client's type and its method, as in Ollama's.
	type Chunk struct {
		Response string `json:"response"`
		Done     bool   `json:"done"`
	}
	generate := func(_ context.Context, onChunk func(Chunk) error) error {
		return errors.Join(onChunk(Chunk{Response: `["Lima", `}), onChunk(Chunk{Response: `"Oslo"]`, Done: true}))
	}

	source := sse.FromChunks(context.Background(), func(ctx context.Context) iter.Seq2[Chunk, error] {
		return sse.Callback(func(send func(Chunk) error) error { return generate(ctx, send) })
	})
	fmt.Println(stream.Decode[[]string](stream.New(source)))
	// Output: [Lima Oslo] <nil>
}

func ExampleRecv() {
	// This stands for a client's method, such as CreateChatCompletionStream in go-openai.
	create := func(ctx context.Context) (*receiver, error) {
		chunk := json.RawMessage(`{"choices":[{"delta":{"content":"[1, 2]"},"finish_reason":"stop"}]}`)
		return &receiver{chunks: []json.RawMessage{chunk}, err: io.EOF}, ctx.Err()
	}

	source := sse.FromChunks(context.Background(), func(ctx context.Context) iter.Seq2[json.RawMessage, error] {
		return sse.Recv(create(ctx))
	})
	fmt.Println(stream.Decode[[]int](stream.New(source)))
	// Output: [1 2] <nil>
}
