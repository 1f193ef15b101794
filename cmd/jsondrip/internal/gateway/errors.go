package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
)

var errTimeout = errors.New("the request took too long (--timeout raises the limit)")

// An apiError is an error in OpenAI's shape, with its HTTP status.
type apiError struct {
	Message string  `json:"message"`
	Type    string  `json:"type"`
	Param   *string `json:"param"`
	Code    string  `json:"code"`

	status     int
	retryAfter time.Duration
}

// refusal returns the error for a request that is not sent upstream. The param is the member at
// fault, and may be empty.
func refusal(status int, code, param, message string) *apiError {
	e := &apiError{Message: message, Type: "invalid_request_error", Code: code, status: status}
	if param != "" {
		e.Param = &param
	}
	return e
}

func badRequest(param, message string) *apiError {
	return refusal(http.StatusBadRequest, "invalid_request", param, message)
}

func unsupported(param, message string) *apiError {
	return refusal(http.StatusBadRequest, "unsupported_parameter", param, message)
}

func tooLargeError(param, what string, limit int, flag string) *apiError {
	return refusal(http.StatusRequestEntityTooLarge, "too_large", param, fmt.Sprintf("%s is over %d bytes (%s raises the limit)", what, limit, flag))
}

// busyError has a status that SDKs retry, since nothing has been paid for.
func busyError(limit int) *apiError {
	return &apiError{
		Message: fmt.Sprintf("the gateway is running %d requests already (--max-requests raises the limit)", limit),
		Type:    "server_error", Code: "busy", status: http.StatusServiceUnavailable, retryAfter: time.Second,
	}
}

// failure returns the error for a verdict. Its status is one that SDKs do not retry, since the
// attempts have been paid for. The exceptions are the upstream's own errors, and its silence.
func failure(verdict error, message string) *apiError {
	e := &apiError{Message: message, Type: "jsondrip_error", Code: partial.OutcomeOf(verdict).String(), status: http.StatusUnprocessableEntity}
	_, unanswered := errors.AsType[unansweredError](verdict)
	reported, _ := errors.AsType[*sse.Error](verdict)
	switch {
	case errors.Is(verdict, errTimeout):
	case reported != nil && reported.Status >= http.StatusBadRequest && reported.Status < 600:
		e.Type, e.Code, e.status, e.retryAfter = "upstream_error", cmp.Or(reported.Code, e.Code), reported.Status, reported.RetryAfter
	case unanswered || errors.Is(verdict, sse.ErrNotResponse):
		e.Type, e.Code, e.status = "upstream_error", partial.Failed.String(), http.StatusBadGateway
	}
	return e
}

func (e *apiError) body() map[string]*apiError { return map[string]*apiError{"error": e} }

func (e *apiError) write(w http.ResponseWriter) {
	switch header := w.Header(); {
	case e.status == http.StatusUnprocessableEntity:
		header.Set("X-Should-Retry", "false")
	case e.retryAfter > 0 && header.Get("Retry-After") == "": // Some providers name the wait in the body.
		header.Set("Retry-After", strconv.Itoa(int(math.Ceil(e.retryAfter.Seconds()))))
	}
	writeJSON(w, e.status, e.body())
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(append(encode(value), '\n')) // A client that has left needs no reply.
}
