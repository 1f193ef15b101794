package sse

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A report is an error that the provider reported. Its text is still as it came, so it must
// pass through [report.cleaned] before anyone sees it.
type report struct {
	Status     int
	Code       string
	Message    string
	RetryAfter time.Duration
	Hints      hints

	Body    string        // of the response that held the error, if it was not an event
	Request *http.Request // that a client made, if its error tells
	excerpt bool          // Message is the start of a body
}

// hints are what an error says about trying again, besides its status and its code.
type hints struct {
	header advice // what x-should-retry says, which counts most
	body   advice // what the rest of the error says, which counts for more than Status and Code
}

// Error leaves out the provider's text, which has not been cleaned.
func (e *report) Error() string { return "the provider reported an error" }

// temporary reports whether the same request may succeed later.
func (e *report) temporary() bool {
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

// withStatus gives the error the HTTP status that came with it, unless that is 0 or a
// success. The status then says whether to retry, in place of a code.
func (e *report) withStatus(status int) *report {
	if status != 0 && status/100 != 2 {
		e.Status = status
		if e.Hints.body == retryLater {
			e.Hints.body = noAdvice
		}
	}
	return e
}

// isFilter reports whether the error stands for a content filter, and not for a failure.
func (e *report) isFilter() bool { return slices.Contains(filterCodes, e.Code) }

// isFault reports whether a member named error says that there was one. Some
// gateways put an object of zero values in every response.
func isFault(v value) bool {
	if !v.isObject() {
		return v.filled() || v.isTrue() || v.int() != 0
	}
	for member := range v.each {
		if member.filled() || member.int() != 0 {
			return true
		}
	}
	return false
}

// isError reports whether a payload has the shape of any provider's error.
func isError(root value) bool {
	return isFault(root.get("error")) || root.get("detail").filled() || root.get("base_resp").get("status_code").int() != 0 ||
		root.get("type").text() == "error" || root.get("object").text() == "error" || isFlatError(root)
}

// isFlatError reports whether a payload is an error with no wrapper. Its code may be
// null, but not 0: iFlytek has that, and the message "Success", in every chunk.
func isFlatError(root value) bool {
	code := root.get("code")
	return root.get("message").isString() && code.text() != "0" && (code.exists() || root.get("request_id").isString())
}

// errorIn reads the error in a payload. If the error has no message, the text stands in for one.
func errorIn(root value, text string) *report {
	if status := root.get("base_resp"); status.get("status_code").int() != 0 && !isFault(root.get("error")) {
		return miniMaxError(status)
	}
	detail := root.get("error").or(root.get("detail"))
	if !detail.isObject() {
		detail = root
	}
	e := &report{Message: detail.get("message").or(detail.get("error")).or(detail.get("detail")).text()}
	if root.isString() {
		e.Message = root.text()
	}
	if e.Message == "" {
		e.Message, e.excerpt = text, true
	}

	said := detailsAdvice(detail.get("details"))
	for _, key := range []string{"code", "status", "type", "status_code"} {
		switch v := detail.get(key); {
		case 400 <= v.int() && v.int() < 600:
			e.Status = v.int()
		case v.text() != "error":
			e.Code = cmp.Or(e.Code, v.text())
			said = max(said, codeAdvice[v.text()])
		}
	}
	if said == giveUp || e.Status == 0 {
		e.Hints.body = said
	}
	for more := range detail.get("details").each {
		e.RetryAfter = max(e.RetryAfter, duration(strings.TrimSuffix(more.get("retryDelay").text(), "s"), time.Second))
	}
	return e
}

// bedrockError returns an exception. In a stream its name begins with a small letter,
// and in the header X-Amzn-ErrorType a colon and more may follow it.
func bedrockError(name string, body value, text string) *report {
	name, _, _ = strings.Cut(name, ":")
	if name != "" {
		name = strings.ToUpper(name[:1]) + name[1:]
	}
	e := &report{Code: name, Message: body.get("message").or(body.get("Message")).or(body.get("originalMessage")).text()}
	if e.Message == "" {
		e.Message, e.excerpt = text, true
	}
	return e
}
