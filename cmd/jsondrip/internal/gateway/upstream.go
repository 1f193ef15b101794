package gateway

// Every request to the upstream is made by newRequest, from the configured URL and a fixed path.
// It goes through a transport, and not a client, so no redirect is ever followed.

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
)

// The paths below the upstream's base URL.
const (
	completionsPath = "/chat/completions"
	modelsPath      = "/models"
)

// maxIdleConnections is how many connections to the upstream are kept for later requests.
const maxIdleConnections = 256

var errRedirect = errors.New("it answered with a redirect, which is never followed; give --upstream the final URL")

// ParseUpstream reads a base URL, as OpenAI's SDKs take it. One with no path gets /v1. Its
// error does not quote the URL, which may hold a key.
func ParseUpstream(text string) (*url.URL, error) {
	base, err := url.Parse(text)
	switch {
	case err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "":
		return nil, errors.New("--upstream needs a base URL, such as https://api.openai.com/v1 or http://localhost:8080")
	case base.User != nil:
		return nil, errors.New("--upstream cannot hold a user or a password: each client sends its own key")
	case strings.Trim(base.Path, "/") == "":
		base.Path = "/v1"
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), completionsPath)
	return base, nil
}

// An upstream is the server behind the gateway.
type upstream struct {
	base      *url.URL
	transport *http.Transport
	log       *log.Logger
}

func newUpstream(base *url.URL, logger *log.Logger) *upstream {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = maxIdleConnections, maxIdleConnections
	return &upstream{base, transport, logger}
}

// unforwardedHeaders describe the connection to the gateway, or a body that the gateway replaces.
var unforwardedHeaders = []string{
	"Connection", "Keep-Alive", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
	"Accept-Encoding", "Content-Length", "Expect",
}

// newRequest returns a client's request as it goes upstream, with this body.
func (u *upstream) newRequest(ctx context.Context, from *http.Request, path string, body []byte) *http.Request {
	target := *u.base
	target.Path += path
	target.RawQuery = strings.Trim(target.RawQuery+"&"+from.URL.RawQuery, "&")
	to := (&http.Request{Method: from.Method, URL: &target, Header: http.Header{}}).WithContext(ctx)
	for name, values := range from.Header {
		if !slices.Contains(unforwardedHeaders, name) && !strings.HasPrefix(name, headerPrefix) {
			to.Header[name] = values
		}
	}
	for name := range strings.SplitSeq(from.Header.Get("Connection"), ",") {
		to.Header.Del(strings.TrimSpace(name))
	}
	if body != nil {
		// With GetBody, the transport may use another connection if a kept one was closed before any write.
		to.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		to.Body, to.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		to.Header.Set("Content-Type", "application/json")
	}
	return to
}

// RoundTrip sends a request. A redirect is an error, since a client that was given it would
// take its key and its prompt there.
func (u *upstream) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := u.transport.RoundTrip(request)
	if err == nil && response.StatusCode/100 == 3 && response.StatusCode != http.StatusNotModified {
		err = errors.Join(errRedirect, response.Body.Close())
	}
	if err != nil {
		return nil, unansweredError{err}
	}
	return response, nil
}

// An unansweredError says that a request got no response that the gateway can use.
type unansweredError struct{ err error }

func (e unansweredError) Error() string { return "the upstream could not be used: " + e.err.Error() }
func (e unansweredError) Unwrap() error { return e.err }

// pass proxies a request that the gateway does not check.
func (u *upstream) pass(w http.ResponseWriter, r *http.Request, path string, body []byte) {
	proxy := httputil.ReverseProxy{
		Transport: u, ErrorLog: u.log,
		Rewrite: func(p *httputil.ProxyRequest) { p.Out = u.newRequest(p.Out.Context(), r, path, body) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if errors.Is(context.Cause(r.Context()), errTimeout) {
				err = errTimeout
			}
			failure(err, err.Error()).write(w)
		},
	}
	proxy.ServeHTTP(w, r)
}

// forwardedHeaders are the starts of the names of the upstream's headers that a checked reply keeps.
var forwardedHeaders = []string{"Retry-After", "X-Should-Retry", "X-Request-Id", "X-Ratelimit-", "Openai-", "Www-Authenticate"}

func forwardHeaders(to, from http.Header) {
	for name, values := range from {
		if slices.ContainsFunc(forwardedHeaders, func(start string) bool { return strings.HasPrefix(name, start) }) {
			to[name] = values
		}
	}
}
