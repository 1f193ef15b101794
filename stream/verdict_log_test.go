package stream_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// withoutTimes drops what differs from run to run.
func withoutTimes(_ []string, a slog.Attr) slog.Attr {
	if kind := a.Value.Kind(); kind == slog.KindTime || kind == slog.KindDuration {
		return slog.Attr{}
	}
	return a
}

func ExampleLog() {
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: withoutTimes}))
	stream.New(stream.FromText(strings.NewReader(`{name: "Ada", "born": 18`)), stream.Log(logger)).Wait()
	// Output:
	// level=WARN msg="stream ended" outcome=truncated finish=complete attempts=1 bytes=24 tokens.input=0 tokens.output=0 tokens.reasoning=0 repairs.bare_key=1 cause="cut by the end of the text after 24 bytes"
}

func TestModelTextIsLoggedOnlyOnRequest(t *testing.T) {
	tests := []struct {
		source script
		want   string
	}{
		{script{deltas: deltas{text(`{"a":1,"secret":1}`), stop}}, "level=INFO"},
		{script{deltas: deltas{text(`{"secret":"secret`), length}}, `cause="cut by the token limit after 17 bytes"`},
		{script{deltas: deltas{text(`{"secret":secret}`), stop}}, `cause="syntax error at line 1, column 11"`},
		{script{deltas: deltas{text(`{"a":"secret"}`), stop}}, "cause=invalid"},
		{script{deltas: deltas{text(`A secret.`), stop}}, "cause=no_json"},
		{script{deltas: deltas{{Kind: stream.RefusalPart, Text: "secret"}, stop}}, "cause=refused"},
		{script{deltas: deltas{{Finish: &stream.Finish{Class: stream.FinishFailed, Reason: "secret", Message: "secret"}}}}, "cause=failed"},
		{script{deltas: deltas{text(`{"secret":[[[[`)}}, "nesting depth"},
		{script{err: errors.New("bad prompt: secret")}, `cause="source error of type *errors.errorString"`},
		{script{err: &sse.Error{Status: 401, Code: "invalid_api_key", Message: "secret"}}, "(HTTP 401 Unauthorized, invalid_api_key)"},
		{script{err: &sse.Error{Status: 400, Code: "bad prompt: secret"}}, "(HTTP 400 Bad Request)"},
		{script{err: fmt.Errorf("?key=secret: %w", &net.OpError{Op: "dial", Err: errors.New("refused")})}, `cause="dial: refused"`},
		{script{err: fmt.Errorf("secret: %w", context.Canceled)}, `cause="context canceled"`},
	}
	for _, test := range tests {
		var plain, full strings.Builder
		_, _ = stream.Decode[pair](stream.New(&test.source, stream.Keep(), partial.MaxDepth(3),
			stream.Log(slog.New(slog.NewTextHandler(&plain, nil))), stream.LogWithText(slog.New(slog.NewTextHandler(&full, nil)))))
		if got := plain.String(); !strings.Contains(got, test.want) || strings.Contains(got, "secret") || strings.Count(got, "\n") != 1 {
			t.Errorf("Log wrote %q, want one line with %s and no text", got, test.want)
		}
		if !strings.Contains(full.String(), "secret") {
			t.Errorf("LogWithText wrote %q", full.String())
		}
	}
}
