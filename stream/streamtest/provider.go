package streamtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/bedrock"
	"github.com/jsondrip/jsondrip/stream"
)

// Source returns the response as package sse reads it from a provider, with no
// network.
func (r Response) Source() stream.Source {
	return sse.Read(r.open(context.Background()), bedrock.Frames()) //nolint:bodyclose // The source closes it.
}

// Body returns all that the provider sends before it ends, stalls or drops.
func (r Response) Body() string {
	var body strings.Builder
	for s := newScript(r); !s.ended; {
		body.WriteString(s.next())
	}
	return body.String()
}

// ServeHTTP sends the response, flushing each event, whatever the request.
func (r Response) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	// Only once the body is read does the server notice that the client has left.
	_, _ = io.Copy(io.Discard, request.Body)
	response := r.open(request.Context())
	defer response.Body.Close()

	w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
	w.WriteHeader(response.StatusCode)
	out := flusher{w}
	_, _ = out.Write(nil) // The headers must not wait for a stall.
	if _, err := io.CopyBuffer(out, response.Body, make([]byte, 1024)); err != nil {
		panic(http.ErrAbortHandler) // This is how a handler breaks its connection.
	}
}

// A flusher sends each write to the client at once.
type flusher struct{ w http.ResponseWriter }

func (f flusher) Write(data []byte) (int, error) {
	n, err := f.w.Write(data)
	return n, errors.Join(err, http.NewResponseController(f.w).Flush())
}

// open returns the response as an HTTP client would.
func (r Response) open(ctx context.Context) *http.Response {
	b := &body{script: newScript(r)}
	b.ctx, b.cancel = context.WithCancel(ctx)
	status, contentType := http.StatusOK, b.script.wire.contentType()
	if r.Ending.kind == rejects {
		status, contentType = r.Ending.status, "application/json"
	}
	return &http.Response{
		Status: fmt.Sprintf("%d %s", status, http.StatusText(status)), StatusCode: status,
		Header: http.Header{"Content-Type": {contentType}}, Body: b, ContentLength: -1,
	}
}

// A body gives at most one event a read. Closing it wakes a read that waits.
type body struct {
	script *script
	unread string
	ctx    context.Context
	cancel func()
}

func (b *body) Read(buffer []byte) (int, error) {
	if b.unread == "" {
		if err := b.fill(); err != nil {
			return 0, err
		}
	}
	n := copy(buffer, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

// fill takes the next event, after any delay, or returns how the body ends.
func (b *body) fill() error {
	r := &b.script.response
	b.unread = b.script.next()
	switch {
	case b.unread != "" && r.Delay > 0:
		select {
		case <-time.After(r.Delay):
		case <-b.ctx.Done():
		}
	case b.unread != "":
	case r.Ending.kind == stalls:
		<-b.ctx.Done()
	case r.Ending.kind == drops:
		return io.ErrUnexpectedEOF
	default:
		return io.EOF
	}
	if b.ctx.Err() != nil {
		b.unread = ""
		return http.ErrBodyReadAfterClose
	}
	return nil
}

func (b *body) Close() error {
	b.cancel()
	return nil
}

// A Server is a fake provider on the loopback interface.
type Server struct {
	URL string // give it to a client as the provider's base URL

	mu       sync.Mutex
	requests []string
}

// NewServer starts a server that answers its first request with the first
// response, and so on; the last is repeated. It stops when the test ends.
func NewServer(t testing.TB, first Response, later ...Response) *Server {
	responses := append([]Response{first}, later...)
	s := &Server{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body) // After an error, the part that arrived is kept as the request.
		s.mu.Lock()
		response := responses[min(len(s.requests), len(responses)-1)]
		s.requests = append(s.requests, string(body))
		s.mu.Unlock()
		response.ServeHTTP(w, request)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections() // Close would wait for a stall.
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Requests returns the bodies of the requests so far.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}
