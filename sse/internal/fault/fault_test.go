package fault_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
	"github.com/jsondrip/jsondrip/stream"
)

func TestProviderErrors(t *testing.T) {
	tests := []struct {
		name   string
		status int
		body   string
		want   sse.Error
	}{
		{"OpenAI", 429, `{"error":{"message":"m","type":"t","code":"c"}}`, sse.Error{Status: 429, Code: "c", Message: "m"}},
		{"null code", 400, `{"error":{"message":"m","type":"t","code":null}}`, sse.Error{Status: 400, Code: "t", Message: "m"}},
		{"numeric code", 400, `{"error":{"message":"m","code":1301}}`, sse.Error{Status: 400, Code: "1301", Message: "m"}},
		{"Mistral", 400, `{"object":"error","message":"m","code":"1500"}`, sse.Error{Status: 400, Code: "1500", Message: "m"}},
		{"detail", 422, `{"detail":[{"msg":"m"}]}`, sse.Error{Status: 422, Message: `[{"msg":"m"}]`}},
		{"string", 404, `{"error":"没有模型"}`, sse.Error{Status: 404, Message: "没有模型"}},
		{
			"Gemini", 429, `[{"error":{"code":429,"message":"m","status":"S","details":[{},{"retryDelay":"1.5s"}]}}]`,
			sse.Error{Status: 429, Code: "S", Message: "m", RetryAfter: 1500 * time.Millisecond},
		},
		{"unknown JSON", 500, `{"oops": 1}`, sse.Error{Status: 500, Message: `{"oops": 1}`}},
		{"empty", 302, ``, sse.Error{Status: 302}},
		{"a stream under a bad status", 500, "data: [DONE]\n\n", sse.Error{Status: 500, Message: "data: [DONE]"}},
		{"page", 502, "<p>\n  " + strings.Repeat("x", 1<<20), sse.Error{Status: 502, Message: "<p> " + strings.Repeat("x", 296) + "…"}},
		{"page under a good status", 200, "<!DOCTYPE html>\n<p>down", sse.Error{Message: "<!DOCTYPE html> <p>down"}},
		{"page with no doctype", 200, "<html><p>down", sse.Error{Message: "<html><p>down"}},
		{"long message", 400, `{"error":"` + strings.Repeat("x", 5000) + `"}`, sse.Error{Status: 400, Message: strings.Repeat("x", 2000) + "…"}},
		{"control characters", 400, `{"error":{"message":"\u001b[2J\n","code":"\u0007"}}`, sse.Error{Status: 400, Code: `\a`, Message: `\x1b[2J\n`}},
		{"status in the stream", 200, wiretest.Events(`{"error":{"code":502,"message":"m"}}`), sse.Error{Status: 502, Message: "m"}},
		{
			"echoed request", 401, `{"error":"` + wiretest.Secret + ` query-key tenant-of-the-caller /v1/chat?alt=sse&key=query-key application/json sse"}`,
			sse.Error{Status: 401, Message: "[redacted] [redacted] [redacted] [redacted] application/json sse"},
		},
		{"key at the cut", 401, strings.Repeat("x", 290) + wiretest.Secret, sse.Error{Status: 401, Message: strings.Repeat("x", 290) + "[redacted]"}},
		{"key in the stream", 200, wiretest.Events(`{"error":"` + wiretest.Secret + `"}`), sse.Error{Message: "[redacted]"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			wiretest.WantError(t, sse.Read(wiretest.Respond(tt.status, nil, strings.NewReader(tt.body))), tt.want) //nolint:bodyclose // The source closes it.
		})
	}
}

func TestNoKeyInOtherErrors(t *testing.T) {
	for _, body := range []string{"your key is " + wiretest.Secret, wiretest.Events(`{"key":"` + wiretest.Secret + `" oops}`), `{"key":"` + strings.ReplaceAll(wiretest.Secret, "/", `\/`) + `"}`} {
		err := wiretest.Wait(sse.Read(wiretest.Respond(200, nil, strings.NewReader(body)))).Err //nolint:bodyclose // The source closes it.
		if text := err.Error(); strings.Contains(text, "0123456789") || !strings.Contains(text, "[redacted]") {
			t.Errorf("the key is not blanked out of %q", text)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for _, tt := range []struct {
		header http.Header
		want   time.Duration
	}{
		{http.Header{"Retry-After": {"20"}}, 20 * time.Second},
		{http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"250"}}, 250 * time.Millisecond},
		{http.Header{"Retry-After": {"Wed, 21 Oct 2015 07:28:30 GMT"}, "Date": {"Wed, 21 Oct 2015 07:28:00 GMT"}}, 30 * time.Second},
		{http.Header{"Retry-After": {"Wed, 21 Oct 2015 07:28:30 GMT"}}, 0},
		{http.Header{"Retry-After": {"-3"}}, 0},
		{http.Header{"Retry-After": {"NaN"}}, 0},
		{http.Header{"Retry-After": {"1e300"}}, 1 << 62},
	} {
		wiretest.WantError(t, sse.Read(wiretest.Respond(429, tt.header, http.NoBody)), sse.Error{Status: 429, RetryAfter: tt.want}) //nolint:bodyclose // The source closes it.
	}
}

func TestTemporary(t *testing.T) {
	for e, want := range map[sse.Error]bool{
		{Status: 408}: true, {Status: 429, RetryAfter: time.Second}: true, {Status: 529}: true, {Code: "overloaded_error"}: true,
		{Status: 429, Code: "insufficient_quota"}: false, {Status: 400, Code: "server_error"}: false, {Status: 501}: false, {Message: "m"}: false,
	} {
		if e.Temporary() != want || e.RetryDelay() != e.RetryAfter {
			t.Errorf("%v: temporary %v, delay %v", &e, e.Temporary(), e.RetryDelay())
		}
	}
}

func TestTemporaryResponses(t *testing.T) {
	inStream := func(members string) string {
		return wiretest.Events(wiretest.ChatOpening, `{"choices":[{"finish_reason":"error"}],"error":{`+members+`}}`)
	}
	for _, tt := range []struct {
		status      int
		shouldRetry string
		body        string
		want        bool
	}{
		{200, "", inStream(`"code":502`), true},
		{200, "", inStream(`"code":"502"`), true},
		{200, "", inStream(`"code":402`), false},
		{200, "", wiretest.Events(wiretest.ChatChunk(`"finish_reason":"error","error":{"code":502}`)), true},
		{200, "", inStream(`"code":"server_is_overloaded"`), true},
		{200, "", inStream(`"code":"busy","type":"engine_overloaded_error"`), true},
		{200, "", inStream(`"code":"server_error","type":"insufficient_quota"`), false},
		{200, "", `{"base_resp":{"status_code":1002,"status_msg":"rate limit"}}`, true},
		{200, "", `{"base_resp":{"status_code":1008,"status_msg":"no balance"}}`, false},
		{429, "", `{"error":{"code":"spent","type":"insufficient_quota"}}`, false},
		{429, "", `{"error":{"type":"exceeded_current_quota_error"}}`, false},
		{400, "", `{"error":{"type":"server_error"}}`, false},
		{429, "", `{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`, false},
		{429, "", `{"error":{"type":"rate_limit_error","details":{"error_code":"contract_spend_limit_reached"}}}`, false},
		{429, "", `{"error":{"type":"rate_limit_error","details":{"error_code":"other"}}}`, true},
		{429, "", `{"error":{"code":429,"details":[{"violations":[{"quotaId":"RequestsPerMinute"},{"quotaId":"RequestsPerDay"}]}]}}`, false},
		{429, "", `{"error":{"code":429,"details":[{"violations":[{"quotaId":"RequestsPerMinute"}]}]}}`, true},
		{429, "", `{"error":{"code":"1113","message":"no balance"}}`, false},
		{200, "", inStream(`"code":"SystemError"`), true},
		{200, "", inStream(`"code":"ModelServiceFailed"`), true},
		{200, "", inStream(`"code":"Throttling.BurstRate"`), true},
		{200, "", "event:error\n:HTTP_STATUS/500\n" + wiretest.Events(`{"code":"NewFault","message":"m"}`), true},
		{200, "", "event:error\n:HTTP_STATUS/400\n" + wiretest.Events(`{"code":"InternalError.Algo","message":"m"}`), false},
		{200, "", ":HTTP_STATUS/500\n" + wiretest.Events(wiretest.ChatOpening, `{"error":{"code":"NewFault"}}`), false},
		{409, "", "", true},
		{400, "true", "", true},
		{503, "false", "", false},
	} {
		resp := wiretest.Respond(tt.status, http.Header{"X-Should-Retry": {tt.shouldRetry}}, strings.NewReader(tt.body)) //nolint:bodyclose // The source closes it.
		err := wiretest.Wait(sse.Read(resp)).Err
		if got, ok := errors.AsType[*sse.Error](err); !ok || got.Temporary() != tt.want {
			t.Errorf("%+v: %v", tt, err)
		}
	}
}

func TestAlibabasQuotas(t *testing.T) {
	const (
		alibaba = "dashscope-intl.aliyuncs.com"
		gateway = "gateway.example"
		billing = "You exceeded your current quota, please check your plan and billing details."
	)
	for _, tt := range []struct {
		host, code, message, shouldRetry string
		want                             bool
	}{
		{alibaba, "insufficient_quota", billing, "", true},
		{alibaba, "insufficient_quota", billing, "false", false},
		{gateway, "insufficient_quota", billing, "", false},
		{gateway, "insufficient_quota", billing + " See https://help.aliyun.com/model-studio", "", true},
		{gateway, "insufficient_quota", "Allocated quota exceeded.", "", true},
		{alibaba, "insufficient_quota", "Free allocated quota exceeded.", "", false},
		{alibaba, "Throttling.AllocationQuota", "Allocated quota exceeded.", "", true},
		{alibaba, "Throttling.AllocationQuota", "Free allocated quota exceeded.", "", false},
		{gateway, "throttling", "month allocated quota exceeded.", "", false},
		{gateway, "throttling", "concurrency allocated quota exceeded.", "", true},
	} {
		body := fmt.Sprintf(`{"error":{"code":%q,"message":%q}}`, tt.code, tt.message)
		resp := wiretest.Respond(429, http.Header{"X-Should-Retry": {tt.shouldRetry}}, strings.NewReader(body)) //nolint:bodyclose // The source closes it.
		resp.Request.URL.Host = tt.host
		err := wiretest.Wait(sse.Read(resp)).Err
		if got, ok := errors.AsType[*sse.Error](err); !ok || got.Temporary() != tt.want {
			t.Errorf("%+v: %v", tt, err)
		}
	}
}

func TestErrorThatIsAFilter(t *testing.T) {
	const body = `{"error":{"code":"data_inspection_failed","message":"blocked for ` + wiretest.Secret + `"}}`
	want := stream.Finish{Class: stream.FinishFiltered, Reason: "data_inspection_failed", Message: "blocked for [redacted]"}
	for status, body := range map[int]string{400: body, 200: wiretest.Events(wiretest.ChatOpening, body)} {
		result := wiretest.Wait(sse.Read(wiretest.Respond(status, nil, strings.NewReader(body)))) //nolint:bodyclose // The source closes it.
		if diff := cmp.Diff(want, result.Finish); diff != "" || result.Outcome != partial.Filtered {
			t.Errorf("status %d: %v (-want +got):\n%s", status, result.Outcome, diff)
		}
	}
}

func TestEndingOnAPayloadOfNoKnownShape(t *testing.T) {
	const (
		text = `{"model":"m","response":"[","done":false}`
		odd  = `{"error parsing tool call":"bad byte at start"}`
	)
	for body, wantQuote := range map[string]bool{
		text + odd:        true,
		text + odd + text: false,
		text + `{"model":"m","response":"]","done":true}` + odd: false,
	} {
		err := wiretest.Wait(sse.FromReader(strings.NewReader(body))).Err
		if strings.Contains(fmt.Sprint(err), odd) != wantQuote || wantQuote && !errors.Is(err, stream.ErrDropped) {
			t.Errorf("%s: %v", body, err)
		}
	}
}

func TestNoResponse(t *testing.T) {
	if result := wiretest.Wait(sse.Read(nil)); result.Outcome != partial.Failed || !strings.Contains(result.Err.Error(), "no response") {
		t.Errorf("%v: %v", result.Outcome, result.Err)
	}
}
