package sse

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"strings"
)

// An SDKEvent is an event of an official SDK.
type SDKEvent interface{ RawJSON() string }

// An SDKStream is what NewStreaming returns in openai-go and anthropic-sdk-go.
type SDKStream[E SDKEvent] interface {
	Next() bool
	Current() E
	Err() error
	Close() error
}

// FromSDK returns a source of the deltas in an SDK's stream, which it closes. An
// error that the provider reported becomes an [*Error], without the request that
// the SDK's own error holds.
//
// The SDKs keep [DONE] to themselves, so a Chat response that never gives a finish
// reason counts as cut, where [Read] would see it end normally.
//
// Cancelling calls the stream's Close during its Next, which both SDKs allow.
func FromSDK[E SDKEvent](events SDKStream[E], opts ...Option) *Source {
	s := newSource(events.Close, opts)
	s.feed = &sdkFeed[E]{events, s}
	return s
}

type sdkFeed[E SDKEvent] struct {
	events SDKStream[E]
	source *Source
}

func (f *sdkFeed[E]) next() (event, error) {
	if f.events.Next() {
		return event{Event: Event{Data: f.events.Current().RawJSON()}}, nil
	}
	if err := f.events.Err(); err != nil {
		return event{}, f.source.sdkError(err)
	}
	return event{}, io.EOF
}

func (*sdkFeed[E]) release() {}

// streamingError is how both SDKs introduce an error event that they have no type for.
const streamingError = "received error while streaming: "

// sdkError sorts an SDK's error into the provider's, a broken connection and the rest.
func (s *Source) sdkError(err error) error {
	if reported, ok := errors.AsType[interface {
		error
		SDKEvent
	}](err); ok {
		text := reported.RawJSON()
		resp := responseOf(reported) //nolint:bodyclose // The SDK has closed it.
		if s.request = resp.Request; text == "" && resp.Body != nil {
			body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // The SDKs leave a copy there.
			text = string(body)
		}
		return s.httpError(resp.StatusCode, resp.Header, text)
	}
	if _, text, ok := strings.Cut(err.Error(), streamingError); ok {
		return s.httpError(0, nil, text)
	}

	_, unsent := errors.AsType[*url.Error](err)
	_, network := errors.AsType[net.Error](err)
	// The errors of HTTP/2 have no exported type.
	http2 := strings.HasPrefix(err.Error(), "http2: ") || strings.HasPrefix(err.Error(), "stream error: ")
	// After the end marker the cause may be our own hanging up, in any transport's words.
	if s.out.ended || !unsent && (network || http2 || errors.Is(err, io.ErrUnexpectedEOF)) {
		return dropped(err)
	}
	return &sdkFailure{withoutURL(err)}
}

// An sdkFailure hides an io.EOF in its cause, which would read as a normal end.
type sdkFailure struct{ cause error }

func (e *sdkFailure) Error() string { return "the SDK failed: " + e.cause.Error() }

func (e *sdkFailure) Unwrap() error {
	if errors.Is(e.cause, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return e.cause
}

// responseOf returns the Response field of an SDK's error. They have no method for
// it, and naming their types would make every user of this package import them.
func responseOf(err error) *http.Response {
	if v := reflect.Indirect(reflect.ValueOf(err)); v.Kind() == reflect.Struct {
		if field := v.FieldByName("Response"); field.IsValid() {
			if resp, _ := reflect.TypeAssert[*http.Response](field); resp != nil {
				return resp
			}
		}
	}
	return &http.Response{}
}
