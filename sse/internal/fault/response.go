package fault

import (
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// maxErrorBody is how much of an error's body is read.
const maxErrorBody = 64 << 10

// FromResponse reads the error in a response whose status is not a success.
func FromResponse(resp *http.Response) *Report {
	text, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // The status stands, however little of the body came.
	return fromHTTP(resp.StatusCode, resp.Header, string(text))
}

// ParseBody returns the JSON in the body of an error, or as much of it as can be read.
func ParseBody(text string) payload.Value {
	var body payload.Index
	_ = body.Parse(text) // What is not JSON becomes an excerpt.
	if body.Root().IsArray() {
		return body.Root().First()
	}
	return body.Root()
}

// fromHTTP reads an error from the parts of a response. The status may be 0, and the header nil.
func fromHTTP(status int, header http.Header, text string) *Report {
	if _, data, found := strings.Cut(text, "\ndata:"); found { // DashScope sends it as an event.
		text = data
	}
	root := ParseBody(text)
	e := In(root, text)
	if name := header.Get("X-Amzn-Errortype"); name != "" {
		e = FromAWS(name, root, text)
	}
	e = e.WithStatus(status)
	e.Body, e.Hints.header = text, headerAdvice[header.Get("X-Should-Retry")]
	if wait := retryAfter(header); wait > 0 {
		e.RetryAfter = wait
	}
	return e
}

// retryAfter returns how long the headers ask the client to wait, or 0.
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
