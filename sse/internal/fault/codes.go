package fault

// This file has what providers mean by their codes: whether to ask again, and whether an error
// is really a content filter. A provider's new code is one more row here.

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// An advice says whether to send a request again. Where an error gives two, the greater counts.
type advice uint8

const (
	noAdvice advice = iota
	retryLater
	giveUp
)

// temporaryStatuses are those below 500 that the official SDKs retry.
var temporaryStatuses = []int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}

// codeAdvice has the codes and types of errors. The advice to retry counts only where
// there is no status, as inside a stream. The advice to give up always counts.
var codeAdvice = map[string]advice{
	"overloaded_error":             retryLater, // Anthropic
	"api_error":                    retryLater, // Anthropic
	"rate_limit_error":             retryLater, // Anthropic
	"timeout_error":                retryLater, // Anthropic
	"server_error":                 retryLater, // OpenAI
	"rate_limit_exceeded":          retryLater, // OpenAI
	"server_is_overloaded":         retryLater, // OpenAI
	"engine_overloaded_error":      retryLater, // Kimi
	"rate_limit_reached_error":     retryLater, // Kimi
	"insufficient_quota":           giveUp,     // OpenAI, under the status 429
	"exceeded_current_quota_error": giveUp,     // Kimi, under the status 429

	"enforced_spend_limit_reached": giveUp, // Anthropic: the month's cap, under the status 429
	"contract_spend_limit_reached": giveUp, // Anthropic: the month's cap, under the status 429
	"1113":                         giveUp, // GLM: no balance, under the status 429

	"InternalServerException":       retryLater, // Bedrock
	"ModelNotReadyException":        retryLater, // Bedrock
	"ModelStreamErrorException":     retryLater, // Bedrock
	"ModelTimeoutException":         retryLater, // Bedrock
	"ServiceUnavailableException":   retryLater, // Bedrock
	"ThrottlingException":           retryLater, // Bedrock
	"ServiceQuotaExceededException": giveUp,     // Bedrock

	"InternalError":              retryLater, // DashScope
	"InternalError.Algo":         retryLater, // DashScope
	"ModelServiceFailed":         retryLater, // DashScope
	"SystemError":                retryLater, // DashScope
	"RequestTimeOut":             retryLater, // DashScope
	"Throttling":                 retryLater, // DashScope
	"Throttling.AllocationQuota": retryLater, // DashScope: tokens in a minute
	"Throttling.BurstRate":       retryLater, // DashScope
	"Throttling.RateQuota":       retryLater, // DashScope

	"deadline_exceeded":   retryLater, // Gemini Interactions
	"gateway_timeout":     retryLater, // Gemini Interactions
	"service_unavailable": retryLater, // Gemini Interactions
	"quota_exceeded":      giveUp,     // Gemini Interactions: the day's, under the status 429
}

// filterCodes are those of errors that report a content filter, not a failure.
var filterCodes = []string{
	"DataInspectionFailed",   // DashScope
	"data_inspection_failed", // DashScope's compatible mode
}

// detailsAdvice reads the details of an error, where a cap that lasts for a day or a month
// differs from a rate limit. Anthropic's details are an object, and Gemini's a list.
func detailsAdvice(details payload.Value) advice {
	for detail := range details.Each {
		for violation := range detail.Get("violations").Each {
			if strings.Contains(violation.Get("quotaId").Text(), "PerDay") {
				return giveUp
			}
		}
	}
	return codeAdvice[details.Get("error_code").Text()]
}

// Alibaba uses the same codes for its limit on tokens in a minute, which passes, and for a
// free allowance or a plan that is spent. One of them is OpenAI's code for a spent quota.
var (
	alibabaQuotaCodes = []string{"insufficient_quota", "Throttling.AllocationQuota", "throttling"}
	alibabaSpent      = regexp.MustCompile(`(?i)\b(free|hour|week|month) allocated quota|quota.* exhausted`)
	alibabaWords      = regexp.MustCompile(`^Allocated quota exceeded|\b(aliyun|alibabacloud)\.com/`)
)

// alibabaAdvice tells Alibaba's errors about a quota apart. The request may be nil.
func alibabaAdvice(e *Report, request *http.Request) advice {
	isAlibabasHost := request != nil && request.URL != nil && strings.HasSuffix(request.URL.Hostname(), ".aliyuncs.com")
	switch {
	case !slices.Contains(alibabaQuotaCodes, e.Code):
		return noAdvice
	case alibabaSpent.MatchString(e.Message):
		return giveUp
	case isAlibabasHost, alibabaWords.MatchString(e.Message):
		return retryLater
	}
	return noAdvice
}

// headerAdvice has the values of the header x-should-retry.
var headerAdvice = map[string]advice{"true": retryLater, "false": giveUp}

// miniMaxCodes are those of base_resp, where MiniMax reports errors under the
// status 200. Any other but 0 is a final error.
var miniMaxCodes = map[int]struct {
	advice   advice
	filtered bool
}{
	1000: {advice: retryLater}, // unknown error
	1001: {advice: retryLater}, // timeout
	1002: {advice: retryLater}, // rate limit
	1024: {advice: retryLater}, // internal error
	1026: {filtered: true},     // sensitive input
	1027: {filtered: true},     // sensitive output
	1033: {advice: retryLater}, // system error
}

// IsMiniMaxFilter reports whether a code of base_resp stands for a content filter.
func IsMiniMaxFilter(code int) bool { return miniMaxCodes[code].filtered }

// FromMiniMax returns the error in a base_resp.
func FromMiniMax(status payload.Value) *Report {
	code := status.Get("status_code").Int()
	return &Report{Code: strconv.Itoa(code), Message: status.Get("status_msg").Text(), Hints: Hints{body: miniMaxCodes[code].advice}}
}
