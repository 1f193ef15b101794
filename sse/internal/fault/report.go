// Package fault has the errors with which a response can end: what a provider reports, in
// any of their shapes, and what cannot be read.
//
// Such an error holds the provider's text as it came, which may be huge or echo a key. The
// source passes each one through [Report.Cleaned] or [CleanText] before a caller sees it.
package fault

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// A Report is an error that the provider reported. Its text is still as it came, so it must
// pass through [Report.Cleaned] before anyone sees it.
type Report struct {
	Status     int
	Code       string
	Message    string
	RetryAfter time.Duration
	Hints      Hints

	Body    string        // the body of the response, if the error came in place of a stream
	Request *http.Request // the request that a client made, if its error holds that
	excerpt bool          // Message is the start of a body
}

// Hints are what an error says about trying again, besides its status and its code.
type Hints struct {
	header advice // what x-should-retry says, which counts most
	body   advice // what the rest of the error says, which counts for more than Status and Code
}

// Error leaves out the provider's text, which has not been cleaned.
func (e *Report) Error() string { return "the provider reported an error" }

// Temporary reports whether the same request may succeed later.
func (e *Report) Temporary() bool {
	switch {
	case e.Hints.header != noAdvice:
		return e.Hints.header == retryLater
	case e.Hints.body != noAdvice:
		return e.Hints.body == retryLater
	case codeAdvice[e.Code] == giveUp:
		return false
	case e.Status != 0:
		return slices.Contains(temporaryStatuses, e.Status) || e.Status >= 500 && e.Status != http.StatusNotImplemented
	}
	return codeAdvice[e.Code] == retryLater
}

// WithStatus gives the error the HTTP status that came with it, unless that is 0 or a
// success. The status then says whether to retry, in place of a code.
func (e *Report) WithStatus(status int) *Report {
	if status != 0 && status/100 != 2 {
		e.Status = status
		if e.Hints.body == retryLater {
			e.Hints.body = noAdvice
		}
	}
	return e
}

// IsFilter reports whether the error stands for a content filter, and not for a failure.
func (e *Report) IsFilter() bool { return slices.Contains(filterCodes, e.Code) }

// IsSet reports whether a member named error says that there was one. Some
// gateways put an object of zero values in every response.
func IsSet(v payload.Value) bool {
	if !v.IsObject() {
		return v.Filled() || v.IsTrue() || v.Int() != 0
	}
	for member := range v.Each {
		if member.Filled() || member.Int() != 0 {
			return true
		}
	}
	return false
}

// IsError reports whether a payload has the shape of any provider's error.
func IsError(root payload.Value) bool {
	return IsSet(root.Get("error")) || root.Get("detail").Filled() || root.Get("base_resp").Get("status_code").Int() != 0 ||
		root.Get("type").Text() == "error" || root.Get("object").Text() == "error" || isFlatError(root)
}

// isFlatError reports whether a payload is an error with no wrapper. Its code may be
// null, but not 0: iFlytek has that, and the message "Success", in every chunk.
func isFlatError(root payload.Value) bool {
	code := root.Get("code")
	return root.Get("message").IsString() && code.Text() != "0" && (code.Exists() || root.Get("request_id").IsString())
}

// In reads the error in a payload. If the error has no message, the text stands in for one.
func In(root payload.Value, text string) *Report {
	if status := root.Get("base_resp"); status.Get("status_code").Int() != 0 && !IsSet(root.Get("error")) {
		return FromMiniMax(status)
	}
	detail := root.Get("error").Or(root.Get("detail"))
	if !detail.IsObject() {
		detail = root
	}
	e := &Report{Message: detail.Get("message").Or(detail.Get("error")).Or(detail.Get("detail")).Text()}
	if root.IsString() {
		e.Message = root.Text()
	}
	if e.Message == "" {
		e.Message, e.excerpt = text, true
	}

	// Providers put an HTTP status, a code or a type under any of these keys.
	said := detailsAdvice(detail.Get("details"))
	for _, key := range []string{"code", "status", "type", "status_code"} {
		switch v := detail.Get(key); {
		case 400 <= v.Int() && v.Int() < 600:
			e.Status = v.Int()
		case v.Text() != "error":
			e.Code = cmp.Or(e.Code, v.Text())
			said = max(said, codeAdvice[v.Text()])
		}
	}
	if said == giveUp || e.Status == 0 {
		e.Hints.body = said
	}
	for more := range detail.Get("details").Each {
		e.RetryAfter = max(e.RetryAfter, duration(strings.TrimSuffix(more.Get("retryDelay").Text(), "s"), time.Second))
	}
	return e
}

// FromAWS returns an exception. In a stream its name begins with a small letter,
// and in the header X-Amzn-ErrorType a colon and more may follow it.
func FromAWS(name string, body payload.Value, text string) *Report {
	name, _, _ = strings.Cut(name, ":")
	if name != "" {
		name = strings.ToUpper(name[:1]) + name[1:]
	}
	e := &Report{Code: name, Message: body.Get("message").Or(body.Get("Message")).Or(body.Get("originalMessage")).Text()}
	if e.Message == "" {
		e.Message, e.excerpt = text, true
	}
	return e
}
