package sse

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// How many bytes of a provider's text an error keeps.
const (
	maxMessage = 2000
	maxExcerpt = 300
	maxCode    = 100
)

// ErrNotResponse says that a body is no provider's response: it is plain text, or
// JSON of no known shape. A model's own text is for [stream.FromText].
var ErrNotResponse = errors.New("the body is not a provider's response")

var (
	errCutEvent  = fmt.Errorf("%w: the body ended inside an event", stream.ErrDropped)
	errOddEnding = fmt.Errorf("%w: the body ended on a payload of no known shape", stream.ErrDropped)
	errNotObject = errors.New("it is not a JSON object")
)

// An Error is one that the provider reported, by its HTTP status or in the body.
// Its text is bounded and printable, and holds nothing of the request: should the
// provider echo a header or the URL, [Read] blanks it out.
type Error struct {
	Status     int           // the HTTP status, or the one that a later error names; otherwise 0
	Code       string        // the provider's code or type, such as rate_limit_error
	Message    string        // the provider's words, or the start of a body that is not JSON
	RetryAfter time.Duration // how long the provider asks to wait; 0 if it does not say

	excerpt bool   // Message is the start of a body
	header  advice // what x-should-retry says, which counts most
	advice  advice // what the rest of the error says, which counts for more than Status and Code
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
func (e *Error) Temporary() bool {
	switch {
	case e.header != noAdvice:
		return e.header == retryLater
	case e.advice != noAdvice:
		return e.advice == retryLater
	case codeAdvice[e.Code] == giveUp:
		return false
	case e.Status != 0:
		return slices.Contains(temporaryStatuses, e.Status) || e.Status >= 500 && e.Status != http.StatusNotImplemented
	}
	return codeAdvice[e.Code] == retryLater
}

// RetryDelay returns RetryAfter. Package retry waits that long before asking again.
func (e *Error) RetryDelay() time.Duration { return e.RetryAfter }

// withStatus gives the error the HTTP status that came with it, unless that is 0 or a
// success. The status then says whether to retry, in place of a code.
func (e *Error) withStatus(status int) *Error {
	if status != 0 && status/100 != 2 {
		e.Status = status
		if e.advice == retryLater {
			e.advice = noAdvice
		}
	}
	return e
}

// filterIn returns the finish that an error stands for, if it reports a content filter.
func filterIn(err error) (finish stream.Finish, ok bool) {
	e, isReported := errors.AsType[*Error](err)
	if !isReported || !slices.Contains(filterCodes, e.Code) {
		return stream.Finish{}, false
	}
	return stream.Finish{Class: stream.FinishFiltered, Reason: e.Code, Message: e.Message}, true
}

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
func isError(payload value) bool {
	return isFault(payload.get("error")) || payload.get("detail").filled() || payload.get("base_resp").get("status_code").int() != 0 ||
		payload.get("type").text() == "error" || payload.get("object").text() == "error" || isFlatError(payload)
}

// isFlatError reports whether a payload is an error with no wrapper. Its code may be
// null, but not 0: iFlytek has that, and the message "Success", in every chunk.
func isFlatError(payload value) bool {
	code := payload.get("code")
	return payload.get("message").isString() && code.text() != "0" && (code.kind() != 0 || payload.get("request_id").isString())
}

// errorIn reads the error in a payload. If that has no message, its text stands in.
func errorIn(payload value, text string) *Error {
	if status := payload.get("base_resp"); status.get("status_code").int() != 0 && !isFault(payload.get("error")) {
		return miniMaxError(status)
	}
	detail := payload.get("error").or(payload.get("detail"))
	if !detail.isObject() {
		detail = payload
	}
	e := &Error{Message: detail.get("message").or(detail.get("error")).or(detail.get("detail")).text()}
	if payload.isString() {
		e.Message = payload.text()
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
		e.advice = said
	}
	for more := range detail.get("details").each {
		e.RetryAfter = max(e.RetryAfter, duration(strings.TrimSuffix(more.get("retryDelay").text(), "s"), time.Second))
	}
	return e
}

// A textError is a cause, and the text that it is about.
type textError struct {
	cause error
	text  string
}

func (e *textError) Error() string { return fmt.Sprintf("%v; it starts: %s", e.cause, e.text) }
func (e *textError) Unwrap() error { return e.cause }

func notResponse(text string) error { return &textError{ErrNotResponse, text} }

func unreadable(cause error, text string) error {
	if limit, ok := errors.AsType[*lexer.LimitError](cause); ok {
		if limit.Limit == lexer.LimitDepth {
			return &partial.LimitError{Limit: LimitDepth, Max: limit.Max}
		}
		return &partial.LimitError{Limit: limit.Limit, Max: limit.Max}
	}
	return &textError{fmt.Errorf("a payload is unreadable: %w", cause), text}
}

// presentable makes the provider's text in an error fit to log. Secrets go before
// the text is shortened, so that no part of one is left at the cut. Every error comes here
// with its request, so this is also where the host has its say in whether to retry.
func presentable(err error, request *http.Request) error {
	clean := func(text string, size int) string {
		return display.Head(withoutSecrets(text[:min(len(text), maxErrorBody)], request), size)
	}
	excerpt := func(text string) string {
		return clean(strings.Join(strings.Fields(text[:min(len(text), maxErrorBody)]), " "), maxExcerpt)
	}
	switch e := err.(type) { //nolint:errorlint // It is replaced, which a wrapped one could not be.
	case *textError:
		if errors.Is(e.cause, ErrNotResponse) || errors.Is(e.cause, errOddEnding) {
			return &textError{e.cause, excerpt(e.text)}
		}
		// A syntax error holds some of the text too.
		return &textError{errors.New(clean(e.cause.Error(), maxMessage)), excerpt(e.text)}
	case *Error:
		shown := &Error{Status: e.Status, Code: clean(e.Code, maxCode), Message: clean(e.Message, maxMessage), RetryAfter: e.RetryAfter}
		shown.header, shown.advice = e.header, cmp.Or(alibabaAdvice(e, request), e.advice)
		if e.excerpt {
			shown.Message = excerpt(e.Message)
		}
		return shown
	}
	return err
}
