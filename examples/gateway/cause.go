package main

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// causeOf says what went wrong at the provider and what to do, or returns "" if the
// fault is not the provider's. It quotes no error, so the page may show it.
func causeOf(err error) string {
	if refusal, ok := errors.AsType[*sse.Error](err); ok {
		return causeOfStatus(refusal.Status)
	}
	network, ok := errors.AsType[net.Error](err)
	if ok && network.Timeout() || errors.Is(err, stream.ErrIdle) {
		return "The provider went silent. Check that it is running, or raise -timeout."
	}
	if _, ok := errors.AsType[*url.Error](err); ok {
		return "The provider could not be reached. Check -endpoint."
	}
	if errors.Is(err, sse.ErrNotResponse) {
		return "The reply did not come from a model's API. Check -endpoint."
	}
	return ""
}

func causeOfStatus(status int) string {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Sprintf("The provider refused the key (status %d). Check GATEWAY_API_KEY.", status)
	case http.StatusNotFound:
		return "The provider has no such path or model (status 404). Check -endpoint and -model."
	case http.StatusTooManyRequests:
		return "The provider's rate limit or quota was reached (status 429). Wait, or check the account."
	case 0:
		return "The provider reported an error, or -endpoint is a web page. With -log-text, the log has its words."
	}
	return fmt.Sprintf("The provider reported an error (status %d). With -log-text, the log has its words.", status)
}

// delayOf says why a request that failed has to wait for its next attempt. It returns ""
// if the request did not fail, or will not be made again.
func delayOf(err error) string {
	if _, ok := errors.AsType[*url.Error](err); ok {
		return "The provider did not answer."
	}
	refusal, ok := errors.AsType[*sse.Error](err)
	switch {
	case !ok || !refusal.Temporary():
		return ""
	case refusal.RetryAfter > 0:
		return fmt.Sprintf("The provider answered with status %d, and asked for a pause of %v.", refusal.Status, refusal.RetryAfter)
	}
	return fmt.Sprintf("The provider answered with status %d.", refusal.Status)
}

func logCause(err error, attempt int) {
	if cause := causeOf(err); cause != "" {
		slog.Warn("an attempt failed", "attempt", attempt, "cause", cause)
	}
}
