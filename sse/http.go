package sse

import (
	"errors"
	"io"
	"net/http"

	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
)

// Read returns a source of the response's deltas, which closes its body. A status
// outside 2xx fails the stream with an [*Error]. Nothing is read until the stream
// asks.
func Read(resp *http.Response, opts ...Option) *Source {
	if resp == nil || resp.Body == nil {
		s := FromReader(http.NoBody, opts...)
		s.end(errors.New("sse.Read was given no response body; check the error of the request first"))
		return s
	}
	s := FromReader(resp.Body, opts...)
	s.request = resp.Request
	if resp.StatusCode != 0 && resp.StatusCode/100 != 2 {
		s.feed = rejection{resp}
	}
	return s
}

// FromReader returns a source of the deltas in a response's body, such as a saved
// one. If r is an [io.Closer], closing or cancelling the stream closes it.
func FromReader(r io.Reader, opts ...Option) *Source {
	hangUp := func() error { return nil }
	if closer, ok := r.(io.Closer); ok {
		hangUp = closer.Close
	}
	s := newSource(hangUp, opts)
	s.feed = unreadBody{framing.NewBody(r, s.limit, &s.index, hasKnownShape), s}
	return s
}

// A rejection is the feed of a response whose status is an error.
type rejection struct{ resp *http.Response }

func (r rejection) Next() (framing.Event, error) { return framing.Event{}, fault.FromResponse(r.resp) }

// An unreadBody is the feed of a body until its first bytes tell whether it is text or frames.
type unreadBody struct {
	body   *framing.Body
	source *Source
}

var errNoFrames = errors.New("the body holds Bedrock's binary frames: give sse the option bedrock.Frames(), from package sse/bedrock")

func (u unreadBody) Next() (framing.Event, error) {
	s := u.source
	s.feed, s.cache.body = u.body, u.body
	if u.body.HasFrames() {
		s.cache.body = nil
		if s.format.name == "" {
			s.use(Bedrock)
		}
		if s.openFrame == nil {
			return framing.Event{}, errNoFrames
		}
		s.feed, s.recognized = u.body.Frames(s.openFrame), s.format.name == Bedrock.name
	}
	return s.feed.Next()
}
