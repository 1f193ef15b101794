package sources_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/jsondrip/jsondrip/internal/sources"
)

// In a script, each word is one delta: a finish by its name, "text", "space", or a call by its index.
func TestEnding(t *testing.T) {
	classes := map[string]uint8{"none": 0, "stop": sources.Complete, "length": sources.Length, "filter": sources.Filtered}
	tests := []struct{ script, reason, withMarker string }{
		{"text", "none", "stop"},
		{"text stop", "stop", "stop"},
		{"text length stop", "length", "length"},
		{"text stop length", "length", "length"},
		{"text stop space", "stop", "stop"},
		{"stop text", "none", "stop"},
		{"text length text", "length", "length"},
		{"text length text stop", "stop", "stop"},
		{"text filter text stop", "filter", "filter"},
		{"0 1 stop 0 1", "stop", "stop"},
		{"0 stop 1", "none", "stop"},
	}
	for _, test := range tests {
		var e sources.Ending[uint8]
		for word := range strings.FieldsSeq(test.script) {
			switch word {
			case "text":
				e.AddText("a")
			case "space":
				e.AddText(" \n")
			case "0", "1":
				e.AddCall(int(word[0] - '0'))
			default:
				e.AddFinish(sources.Finish[uint8]{Class: classes[word]})
			}
		}
		if reason, final := e.Reason().Class, e.Final(true).Class; reason != classes[test.reason] || final != classes[test.withMarker] {
			t.Errorf("%s: got the classes %d and %d, want %s and %s", test.script, reason, final, test.reason, test.withMarker)
		}
	}
}

func TestBroke(t *testing.T) {
	request := func(err error) error { return &url.Error{Op: "Post", URL: "http://model.test", Err: err} }
	for err, want := range map[error]bool{
		io.ErrUnexpectedEOF:                               true,
		fmt.Errorf("reading: %w", io.EOF):                 true,
		request(io.EOF):                                   true,
		&net.OpError{Op: "read", Err: syscall.ECONNRESET}: true,
		errors.New("stream error: stream ID 1; INTERNAL_ERROR; received from peer"): true,
		fmt.Errorf("reading: %w", errors.New("http2: client connection lost")):      true,
		request(&net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}):                false,
		request(&net.OpError{Op: "proxyconnect", Err: io.EOF}):                      false,
		sources.Dropped(context.Canceled):                                           false,
		request(context.DeadlineExceeded):                                           false,
		errors.New("overloaded"):                                                    false,
	} {
		if got := sources.Broke(err); got != want {
			t.Errorf("Broke(%v) is %v", err, got)
		}
	}
}
