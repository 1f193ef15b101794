package sse

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/stream"
)

// ErrNotResponse says that a body is no provider's response: it is plain text, or
// JSON of no known shape. A model's own text is for [stream.FromText].
var ErrNotResponse = fault.ErrNotResponse

// An Error is one that the provider reported, by its HTTP status or in the body.
// Its text is bounded and printable, and holds nothing of the request: should the
// provider echo a header or the URL, [Read] blanks it out.
type Error struct {
	Status     int           // the HTTP status, or the one that a later error names; otherwise 0
	Code       string        // the provider's code or type, such as rate_limit_error
	Message    string        // the provider's words, or the start of a body that is not JSON
	RetryAfter time.Duration // how long the provider asks to wait; 0 if it does not say

	hints fault.Hints
}

func (e *Error) Error() string {
	if e.Message == "" {
		return e.describe(e.Code)
	}
	return e.describe(e.Code) + ": " + e.Message
}

// Summary is the error's text without the provider's message, which may quote the prompt
// or the answer. It has the code only if that is one word. [stream.Log] writes it.
func (e *Error) Summary() string {
	if strings.ContainsFunc(e.Code, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return e.describe("")
	}
	return e.describe(e.Code)
}

func (e *Error) describe(code string) string {
	var labels []string
	if e.Status != 0 {
		labels = append(labels, strings.TrimSpace(fmt.Sprint("HTTP ", e.Status, " ", http.StatusText(e.Status))))
	}
	if code != "" {
		labels = append(labels, code)
	}
	if e.RetryAfter > 0 {
		labels = append(labels, fmt.Sprint("retry after ", e.RetryAfter))
	}
	text := "the provider reported an error"
	if labels != nil {
		text += " (" + strings.Join(labels, ", ") + ")"
	}
	return text
}

// Temporary reports whether the same request may succeed later: the provider was
// overloaded, timed out, limited the rate or had a fault of its own. A spent quota
// is not temporary. The header x-should-retry overrules all of that.
func (e *Error) Temporary() bool { return e.report().Temporary() }

// RetryDelay returns RetryAfter. Package retry waits that long before asking again.
func (e *Error) RetryDelay() time.Duration { return e.RetryAfter }

func (e *Error) report() *fault.Report {
	return &fault.Report{Status: e.Status, Code: e.Code, Message: e.Message, RetryAfter: e.RetryAfter, Hints: e.hints}
}

// clientError sorts the error with which another client ended a response: a normal
// end, the provider's error, a broken connection, or any other failure.
func (s *Source) clientError(err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // A wrapped one is not a normal end.
		return io.EOF
	}
	if reported, ok := errors.AsType[*Error](err); ok {
		return reported
	}
	return fault.FromClient(err, s.hungUp.Load())
}

// present returns the error that ended a response, as the caller may see it. Every error
// leaves the source through here. One that stands for a content filter becomes a finish.
func (s *Source) present(err error) error {
	var reported *fault.Report
	switch e := err.(type) { //nolint:errorlint // It is replaced, which a wrapped one could not be.
	case *fault.Report:
		reported = e
	case *Error:
		reported = e.report()
	default:
		return fault.CleanText(err, s.request)
	}
	if s.format.name == "" {
		if root := fault.ParseBody(reported.Body); fault.IsError(root) {
			s.use(formatOfError(root))
		}
	}
	shown := reported.Cleaned(s.request)
	if shown.IsFilter() {
		s.out.Finish(0, stream.Finish{Class: stream.FinishFiltered, Reason: shown.Code, Message: shown.Message})
		return io.EOF
	}
	return &Error{Status: shown.Status, Code: shown.Code, Message: shown.Message, RetryAfter: shown.RetryAfter, hints: shown.Hints}
}
