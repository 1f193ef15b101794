package sse_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
)

type rawEvent string

func (e rawEvent) RawJSON() string { return string(e) }

// fakeSDK has the methods of an SDK's stream. Module e2e tests the real ones.
type fakeSDK struct {
	payloads []string
	err      error
	taken    int
	closed   int
}

func (f *fakeSDK) Next() bool        { f.taken++; return f.taken <= len(f.payloads) }
func (f *fakeSDK) Current() rawEvent { return rawEvent(f.payloads[f.taken-1]) }
func (f *fakeSDK) Err() error        { return f.err }
func (f *fakeSDK) Close() error      { f.closed++; return nil }

type apiError struct {
	rawEvent
	Response *http.Response
}

func (*apiError) Error() string { return "POST /v1?key=private" }

func TestSDKEndings(t *testing.T) {
	text, finished := []string{wiretest.ChatOpening, wiretest.ChatClosing}, []string{wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatStop}
	for _, tt := range []struct {
		name string
		sdk  fakeSDK
		want partial.Outcome
	}{
		{"finished", fakeSDK{payloads: finished}, partial.Complete},
		{"no finish reason", fakeSDK{payloads: text}, partial.Truncated},
		{"aborted", fakeSDK{payloads: text, err: io.ErrUnexpectedEOF}, partial.Truncated},
		{"reset", fakeSDK{payloads: text, err: &net.OpError{Op: "read", Err: errors.New("reset")}}, partial.Truncated},
		{"HTTP/2", fakeSDK{payloads: text, err: errors.New("stream error: stream ID 1; INTERNAL_ERROR")}, partial.Truncated},
		{"aborted after the finish", fakeSDK{payloads: finished, err: io.ErrUnexpectedEOF}, partial.Complete},
		{"the SDK's own failure", fakeSDK{payloads: finished, err: bufio.ErrTooLong}, partial.Failed},
		{"never sent", fakeSDK{err: &url.Error{Op: "Post", URL: "/v1?key=private", Err: &net.OpError{Op: "dial", Err: errors.New("refused")}}}, partial.Failed},
		{"hung up before the headers", fakeSDK{err: &url.Error{Op: "Post", URL: "/v1?key=private", Err: io.EOF}}, partial.Truncated},
	} {
		result := wiretest.Wait(sse.FromSDK(&tt.sdk))
		if result.Outcome != tt.want || tt.sdk.closed != 1 || strings.Contains(fmt.Sprint(result.Err), "private") {
			t.Errorf("%s: %v (%v), closed %d times; want %v, once, and no URL", tt.name, result.Outcome, result.Err, tt.sdk.closed, tt.want)
		}
	}
}

// A lingeringSDK waits after its payloads until it is closed.
type lingeringSDK struct {
	fakeSDK
	hungUp chan struct{}
}

func (l *lingeringSDK) Next() bool {
	if l.fakeSDK.Next() {
		return true
	}
	<-l.hungUp
	return false
}

func (l *lingeringSDK) Close() error { close(l.hungUp); return nil }

func TestSDKLingersAfterTheEndMarker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		payloads := []string{`{"type":"content_block_start","content_block":{"type":"text","text":"{}"}}`, `{"type":"message_stop"}`}
		sdk := &lingeringSDK{fakeSDK{payloads: payloads, err: http.ErrBodyReadAfterClose}, make(chan struct{})}
		if err := wiretest.Wait(sse.FromSDK(sdk)).Err; err != nil {
			t.Error(err)
		}
	})
}

func TestSDKProviderErrors(t *testing.T) {
	limited := wiretest.Respond(429, http.Header{"Retry-After": {"2"}}, strings.NewReader("<p>wait"))
	defer limited.Body.Close()
	for err, want := range map[error]sse.Error{
		&apiError{`{"code":"c","message":"` + wiretest.Secret + `"}`, limited}: {Status: 429, Code: "c", Message: "[redacted]", RetryAfter: 2 * time.Second},
		&apiError{"", limited}: {Status: 429, Message: "<p>wait", RetryAfter: 2 * time.Second},
		fmt.Errorf("wrapped: %w", &apiError{rawEvent: `{"error":{"message":"m"}}`}): {Message: "m"},
		errors.New(`received error while streaming: {"type":"t","message":"m"}`):    {Code: "t", Message: "m"},
		errors.New(`received error while streaming: plain`):                         {Message: "plain"},
	} {
		wiretest.WantError(t, sse.FromSDK(&fakeSDK{err: err}), want)
	}
}
