package gateway

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jsondrip/jsondrip/stream/streamtest"
)

func TestRoutes(t *testing.T) {
	r := newRig(t, nil, says(trip))
	for path, want := range map[string]string{
		"/health":          `200 {"status":"ok"}`,
		"/schemas":         `200 {"schemas":[{"id":"trip/v1","name":"trip","version":"v1"}]}`,
		"/schemas/trip/v1": "200 " + tripSchema,
		"/schemas/trip":    "200 " + tripSchema,
		"/schemas/trip/v2": `404 {"error":{"message":"no such schema \"trip/v2\": trip has v1"`,
		"/v1/files":        `404 {"error":{"message":"the gateway answers`,
	} {
		got := r.get(path)
		checkHas(t, fmt.Sprint(got.status, " ", got.body), want)
	}
}

func TestTheUpstreamsErrorKeepsItsStatusAndItsWait(t *testing.T) {
	r := newRig(t, nil, sends(429, `{"error":{"message":"Slow down.","code":"rate_limit_exceeded"}}`, "Retry-After", "7", "X-Request-Id", "r1"))
	for _, body := range []string{ask(wantsTrip), ask(hasTools, streamed)} {
		got := r.post(body)
		check(t, "reply", reply{Status: 429, Code: "rate_limit_exceeded"}, got.reply())
		check(t, "headers", []string{"7", "r1"}, []string{got.header.Get("Retry-After"), got.header.Get("X-Request-Id")})
		checkHas(t, got.body, "Slow down.")
	}
	check(t, "requests", 2, len(r.requests()))
}

func TestAnUpstreamThatHangsUpIsABadGateway(t *testing.T) {
	r := newRig(t, nil, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	for _, body := range []string{ask(), ask(wantsTrip), ask(hasTools, streamed)} {
		check(t, "reply", reply{Status: 502, Code: "failed"}, r.post(body).reply())
	}
	check(t, "requests", 3, len(r.requests()))
}

func TestNeitherARequestNorARedirectChoosesTheUpstream(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another server was asked") }))
	defer elsewhere.Close()
	host := elsewhere.Listener.Addr().String()
	r := newRig(t, nil, sends(http.StatusTemporaryRedirect, "", "Location", elsewhere.URL))
	for _, got := range []response{r.post(ask()), r.post(ask(wantsTrip)), r.get("/v1/models")} {
		check(t, "reply", reply{Status: 502, Code: "failed"}, got.reply())
		check(t, "location", "", got.header.Get("Location"))
		checkHas(t, got.body, "redirect")
	}

	for _, body := range []string{ask(), ask(wantsTrip)} {
		r := newRig(t, nil, says(trip))
		request := httptest.NewRequest(http.MethodPost, elsewhere.URL+"/v1/chat/completions?v=1", strings.NewReader(body))
		request.Header.Set("X-Forwarded-Host", host)
		r.gateway.ServeHTTP(httptest.NewRecorder(), request)
		check(t, "path at the upstream", "/v1/chat/completions?v=1", r.requests()[0].uri)
	}
}

func TestNoKeyOrPromptIsWrittenAnywhere(t *testing.T) {
	echo := "Bad key " + key + " for: " + prompt[5:55]
	secret := prompt[20:45]
	for name, upstream := range map[string]http.Handler{
		"in a status":        streamtest.Response{Ending: streamtest.Status(401, echo)},
		"in a page":          sends(500, "<p>"+echo),
		"in an error event":  streamtest.Response{Text: `{"city":"`, Ending: streamtest.Error(echo)},
		"in a finish reason": streamtest.Response{Text: `{"city":"`, Ending: streamtest.Finish(echo)},
		"by the model":       says("Your key is " + key),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, func(c *Config) { c.Attempts = 1 }, upstream)
			all := r.post(ask(wantsTrip)).body + r.post(ask(wantsTrip, streamed), promptHeader, key).body +
				r.post(strings.Replace(ask(wantsTrip), "big", key, 1)).body + r.post(ask(wantsTrip)+"!").body
			all += r.output() + r.get("/metrics").body
			checkHas(t, all, redacted)
			for line := range strings.Lines(all) {
				if strings.Contains(line, key) || strings.Contains(line, secret) {
					t.Errorf("a secret is in: %s", line)
				}
			}
		})
	}
}

func TestACachedRepairStaysWithItsKey(t *testing.T) {
	bad, repair := says(badTrip), says(trip)
	r := newRig(t, withRepairModel, bad, repair, bad, bad, repair, bad, repair)
	for _, headers := range [][]string{nil, nil, {"Authorization", "Bearer another-key"}, {"Api-Key", "third"}} {
		check(t, "reply", answered(trip), r.post(ask(wantsTrip), headers...).reply())
	}
	var got []string
	for _, request := range r.requests() {
		model := request.member("/model").Text()
		got = append(got, model+" "+request.header.Get("Authorization")[7:11])
		if model == "small" && strings.Contains(request.body, prompt) {
			t.Error("the repair model saw the prompt")
		}
	}
	check(t, "requests", []string{"big sk-t", "small sk-t", "big sk-t", "big anot", "small anot", "big sk-t", "small sk-t"}, got)
}

func TestWaitsAreBounded(t *testing.T) {
	brief := func(c *Config) { c.Timeout = 50 * time.Millisecond }
	silent := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for _, c := range []struct {
		upstream http.Handler
		body     string
	}{{silent, ask()}, {silent, ask(wantsTrip)}, {streamtest.Response{Ending: streamtest.Stall()}, ask(hasTools, streamed)}} {
		got := newRig(t, brief, c.upstream).post(c.body)
		check(t, "reply", failed("failed"), got.reply())
		checkHas(t, got.body, "--timeout")
	}

	t.Run("for a body", func(t *testing.T) {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		g := newRig(t, brief, silent).gateway
		go func() { _ = g.Serve(t.Context(), listener) }() // It ends with the test.
		connection := must(net.Dial("tcp", listener.Addr().String()))
		defer connection.Close()
		fmt.Fprint(connection, "POST /v1/chat/completions HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{")
		checkHas(t, string(must(io.ReadAll(connection))), "408", "did not arrive whole")
	})
}

func TestMetricsCountByModelAndSchema(t *testing.T) {
	r := newRig(t, withRepairModel, atOnce(badTrip), atOnce(`{"city":"Oslo","days":3,}`), atOnce("No."))
	r.post(ask(), schemaHeader, "trip")
	r.post(ask(wantsTrip))
	r.post(ask())
	r.post("")
	checkHas(t, r.get("/metrics").body,
		`jsondrip_requests_total{model="big",outcome="complete",schema="trip/v1"} 1`,
		`jsondrip_requests_total{model="big",outcome="invalid",schema="trip/v1"} 0`,
		`jsondrip_requests_total{model="big",outcome="no_json",schema="trip"} 1`,
		`jsondrip_attempts_total{model="big",schema="trip"} 3`,
		`jsondrip_repairs_total{kind="trailing_comma",model="big",schema="trip/v1"} 1`,
		`jsondrip_mended_total{model="big",schema="trip/v1"} 1`,
		`jsondrip_tokens_total{kind="input",model="big",schema="trip/v1"} 2`,
		`jsondrip_request_seconds_count{model="big",schema="trip"} 1`,
		`jsondrip_first_value_seconds_count{model="big",schema="trip/v1"} 1`,
		`jsondrip_bad_requests_total{code="invalid_request"} 1`, "jsondrip_passed_total 1")
}

func TestLabelsAreBounded(t *testing.T) {
	r := newRig(t, nil, sends(401, "{}"), atOnce(trip))
	for i := range maxLabelPairs + 5 {
		r.post(strings.Replace(ask(wantsTrip), "big", fmt.Sprint(i, strings.Repeat("é", 200)), 1))
	}
	metrics := r.get("/metrics").body
	checkHas(t, metrics, `jsondrip_attempts_total{model="other",schema="other"} 5`)
	check(t, "series", maxLabelPairs+1, strings.Count(metrics, "jsondrip_attempts_total{"))
	if strings.Contains(metrics, `model="0`) || strings.Contains(metrics, strings.Repeat("é", maxLabelLength)) {
		t.Error("a label is of a request that was turned down, or is too long")
	}
}

func TestASampledRecordStandsForThoseLeftOut(t *testing.T) {
	r := newRig(t, func(c *Config) { c.Sample = 4 }, atOnce(trip))
	for range 200 {
		r.post(ask(wantsTrip))
	}
	records := strings.Count(r.output(), "\n")
	check(t, "records with their weight", records, strings.Count(r.output(), `"stands_for":4`))
	if records < 10 || records > 100 { // Chance gives that less than once in a trillion runs.
		t.Errorf("%d of 200 answers were recorded", records)
	}
}

func TestARecordThatCannotBeWrittenCostsNoAnswer(t *testing.T) {
	closed := must(os.Create(t.TempDir() + "/records"))
	closed.Close()
	r := newRig(t, func(c *Config) { c.Record, c.Sample = closed, 1 }, says(trip))
	for range 2 {
		check(t, "reply", answered(trip), r.post(ask(wantsTrip)).reply())
	}
	check(t, "notes", 1, strings.Count(r.output(), "records are being lost"))
	checkHas(t, r.get("/metrics").body, "jsondrip_records_lost_total 2")
}
