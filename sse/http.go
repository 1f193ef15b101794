package sse

import (
	"errors"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// maxErrorBody is how much of an error's body is read.
const maxErrorBody = 64 << 10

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
		s.feed = &rejection{resp, s}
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
	s.feed = unopened{&body{in: buffer{r: r, limit: s.limit}, bare: bareJSON{payload: &s.payload}}, s}
	return s
}

// A rejection is the feed of a response whose status is an error.
type rejection struct {
	resp   *http.Response
	source *Source
}

func (r *rejection) next() (event, error) {
	text, _ := io.ReadAll(io.LimitReader(r.resp.Body, maxErrorBody)) // The status is the news, however little came.
	return event{}, r.source.httpError(r.resp.StatusCode, r.resp.Header, string(text))
}

func (s *Source) httpError(status int, header http.Header, text string) *Error {
	if _, data, found := strings.Cut(text, "\ndata:"); found { // DashScope sends it as an event.
		text = data
	}
	_ = s.payload.parse(text) // What is not JSON becomes an excerpt.
	root := s.payload.root()
	if root.isArray() {
		root = root.first()
	}
	if s.format.name == "" && isError(root) {
		s.use(formatOfError(root))
	}
	e := errorIn(root, text)
	if name := header.Get("X-Amzn-Errortype"); name != "" {
		e = bedrockError(name, root, text)
	}
	e = e.withStatus(status)
	e.header = headerAdvice[header.Get("X-Should-Retry")]
	if wait := retryAfter(header); wait > 0 {
		e.RetryAfter = wait
	}
	return e
}

func retryAfter(header http.Header) time.Duration {
	if wait := duration(header.Get("Retry-After-Ms"), time.Millisecond); wait > 0 {
		return wait
	}
	text := header.Get("Retry-After")
	date, err := http.ParseTime(text)
	if err != nil {
		return duration(text, time.Second)
	}
	if sent, err := http.ParseTime(header.Get("Date")); err == nil {
		return date.Sub(sent) // The server's clock may differ from ours.
	}
	return time.Until(date)
}

// duration reads a count of units, and gives 0 for anything else.
func duration(count string, unit time.Duration) time.Duration {
	n, err := strconv.ParseFloat(strings.TrimSpace(count), 64)
	if err != nil || !(n > 0) {
		return 0
	}
	return time.Duration(min(n*float64(unit), math.MaxInt64/2))
}
