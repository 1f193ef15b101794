package wiretest

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
)

// A ReaderFunc is a function that serves as an io.Reader.
type ReaderFunc func([]byte) (int, error)

// Read calls f.
func (f ReaderFunc) Read(buf []byte) (int, error) { return f(buf) }

// Endless returns a reader that repeats a pattern for ever.
func Endless(pattern string) io.Reader {
	return ReaderFunc(func(buf []byte) (int, error) {
		return copy(buf, strings.Repeat(pattern, len(buf)/len(pattern))), nil
	})
}

// Secret is the key in the request of [Respond], which no error may show.
const Secret = "sk-0123456789/abcdef"

// Respond returns a response to a request that holds credentials.
func Respond(status int, header http.Header, body io.Reader) *http.Response {
	request := httptest.NewRequest(http.MethodPost, "/v1/chat?alt=sse&key=query-key", nil)
	request.Header = http.Header{"Authorization": {"Bearer " + Secret}, "X-Tenant": {"tenant-of-the-caller"}, "Content-Type": {"application/json"}}
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(body), Request: request}
}

// WantError checks that a source fails with this error of the provider.
func WantError(t *testing.T, source *sse.Source, want sse.Error) {
	t.Helper()
	result := Wait(source)
	got, _ := errors.AsType[*sse.Error](result.Err)
	if diff := cmp.Diff(&want, got, cmpopts.IgnoreUnexported(want)); diff != "" || result.Outcome != partial.Failed {
		t.Errorf("%v: %v (-want +got):\n%s", result.Outcome, result.Err, diff)
	}
}
