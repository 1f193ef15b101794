package retry_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

func TestOneStreamOverEachKindOfTroubleInEveryFormat(t *testing.T) {
	for _, format := range sse.Formats() {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				responses := []streamtest.Response{
					{Reasoning: "Three words.", Text: `{"words": ["春`, Ending: streamtest.Length()},
					{Ending: streamtest.Status(429, "Slow down.")},
					{Text: `天", "夏`, Ending: streamtest.Drop()},
					{Text: `天", "秋`, Ending: streamtest.Stall()},
					{Reasoning: "The last.", Text: `天"]}`},
				}
				got, err := watch(retry.New(t.Context(), func(_ context.Context, req retry.Request) (stream.Source, error) {
					r := responses[req.Attempt-1]
					r.Format, r.Text = format, req.Anchor+r.Text
					return r.Source(), nil
				}, retry.Attempts(len(responses))))
				if diff := cmp.Diff(seen{Docs: []string{`{"words":["春天","夏天","秋天"]}`}}, got); err != nil || diff != "" {
					t.Error(err, diff)
				}
			})
		})
	}
}

func TestWhichOfAProvidersErrorsAreRetried(t *testing.T) {
	const (
		start = `data: {"choices":[{"delta":{"content":"{\"n\":"}}]}` + "\n\n"
		plain = `{"error":{"message":"No."}}`
	)
	tests := []struct {
		name        string
		status      int
		shouldRetry string
		body        string
		retried     bool
	}{
		{"a conflict", 409, "", plain, true},
		{"a bad request", 400, "", plain, false},
		{"a bad request, but told to", 400, "true", plain, true},
		{"a server's fault, but told not to", 500, "false", plain, false},
		{"a spent quota", 429, "", `{"error":{"message":"Pay.","type":"insufficient_quota","code":"billing"}}`, false},
		{"overloaded midway", 200, "", start + `data: {"error":{"message":"Busy.","code":"server_is_overloaded"}}` + "\n\n", true},
		{"a 502 beside the finish", 200, "", start + `data: {"error":{"message":"Lost.","code":502},"choices":[{"delta":{},"finish_reason":"error"}]}` + "\n\n", true},
		{"no balance", 200, "", start + `data: {"base_resp":{"status_code":1008,"status_msg":"insufficient balance"}}` + "\n\n", false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				result := retry.New(t.Context(), func(_ context.Context, req retry.Request) (stream.Source, error) {
					if req.Attempt > 1 {
						return whole(goodCount), nil
					}
					header := http.Header{"X-Should-Retry": {test.shouldRetry}}
					return sse.Read(&http.Response{StatusCode: test.status, Header: header, Body: io.NopCloser(strings.NewReader(test.body))}), nil
				}).Wait()
				if (result.Err == nil) != test.retried || (result.Attempts == 2) != test.retried {
					t.Errorf("got %v after %d attempts", result.Err, result.Attempts)
				}
			})
		})
	}
}

func TestARefusedConnectionGetsARetryAndTheFallback(t *testing.T) {
	refused := &url.Error{Op: "Post", Err: &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}}
	noHost := &url.Error{Op: "Post", Err: &net.OpError{Op: "dial", Net: "tcp", Err: &net.DNSError{IsNotFound: true}}}
	tests := []struct {
		name     string
		source   stream.Source
		err      error
		attempts int
	}{
		{"from the request", nil, refused, 3},
		{"from an SDK's stream", fails("", refused), nil, 3},
		{"a host that does not exist", nil, noHost, 1},
	}
	for _, test := range tests {
		synctest.Test(t, func(t *testing.T) {
			s := retry.New(t.Context(), func(context.Context, retry.Request) (stream.Source, error) { return test.source, test.err })
			answer, err := retry.DecodeOr(s, count{-1})
			if s.Wait().Attempts != test.attempts || answer.Fallback != (test.attempts > 1) || answer.Fallback != errors.Is(answer.Cause, syscall.ECONNREFUSED) {
				t.Errorf("%s: got %+v, %v after %d attempts", test.name, answer, err, s.Wait().Attempts)
			}
		})
	}
}
