package sse

import "github.com/jsondrip/jsondrip/sse/internal/framing"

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
// the SDK's own error holds. For other clients, see [FromChunks].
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

// An sdkFeed takes the raw JSON of each event from an SDK's stream.
type sdkFeed[E SDKEvent] struct {
	events SDKStream[E]
	source *Source
}

func (f *sdkFeed[E]) Next() (framing.Event, error) {
	if f.events.Next() {
		return framing.Event{Data: f.events.Current().RawJSON()}, nil
	}
	return framing.Event{}, f.source.clientError(f.events.Err())
}
