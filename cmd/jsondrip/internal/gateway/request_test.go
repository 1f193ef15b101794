package gateway

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
)

func TestARequestGoesUpstreamAsItCame(t *testing.T) {
	for _, body := range []string{ask(`"n": 2`), ask(wantsTrip, `"top_k": 4.0, "x": "<\u00e9>"`), ask(hasTools)} {
		r := newRig(t, nil, says(trip))
		r.post(body, "X-Team", "blue", promptHeader, "v1", "Connection", "X-Hop", "X-Hop", "1")
		got := r.requests()[0]
		check(t, "request", []string{"/v1/chat/completions", body, "Bearer " + key, "blue", "", ""},
			[]string{got.uri, got.body, got.header.Get("Authorization"), got.header.Get("X-Team"), got.header.Get(promptHeader), got.header.Get("X-Hop")})
	}
}

func TestOtherRequestsPassThroughUntouched(t *testing.T) {
	const body = "data: {not even JSON\n\n"
	r := newRig(t, nil, sends(http.StatusTeapot, body, "X-Own", "1"))
	for _, got := range []response{r.post(ask()), r.post(ask(`"tools":[ ]`, `"response_format":{"type":"text"}`)), r.get("/v1/models")} {
		check(t, "response", []string{"418", body, "1"}, []string{fmt.Sprint(got.status), got.body, got.header.Get("X-Own")})
	}
	check(t, "path", "/v1/models", r.requests()[2].uri)
}

// member returns the JSON at a path in a request that the upstream got.
func (r received) member(path string) partial.Value {
	return must(partial.Parse[partial.Value](r.body, partial.Strict())).Get(path)
}

func TestHowTheUpstreamIsHeldToASchema(t *testing.T) {
	type held struct {
		Type                          string
		HasSchema, Strict, Instructed bool
	}
	for constraint, want := range map[string]held{
		"as-is":       {Type: "json_schema", HasSchema: true},
		"openai-chat": {Type: "json_schema", HasSchema: true, Strict: true},
		"llama.cpp":   {Type: "json_schema", HasSchema: true},
		"vllm":        {Type: "json_schema", HasSchema: true},
		"json-mode":   {Type: "json_object", Instructed: true},
		"prompt":      {Instructed: true},
	} {
		r := newRig(t, func(c *Config) { c.Constrain = constraint }, says(trip))
		check(t, constraint, answered(trip), r.post(ask(wantsTrip, `"top_k":4.0`)).reply())
		check(t, constraint+" from the registry", answered(trip), r.post(ask(`"top_k":4.0`), schemaHeader, "trip").reply())
		for _, got := range r.requests() {
			check(t, constraint, want, held{
				Type:       got.member("/response_format/type").Text(),
				HasSchema:  got.member("/response_format/json_schema/schema/properties/days").Kind() != 0,
				Strict:     got.member("/response_format/json_schema/strict").Bool(),
				Instructed: strings.Contains(got.member("/messages/0/content").Text(), `"required":["city","days"]`),
			})
			checkHas(t, got.body, `"top_k":4.0`, prompt)
		}
	}
}

func TestLaterAttemptsKeepTheRolesInTurn(t *testing.T) {
	r := newRig(t, func(c *Config) { c.Constrain = "json-mode" }, says(badTrip), cutTrip, says(trip))
	body := `{"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":[{"type":"text","text":"Go."}]}],` + wantsTrip + `}`
	check(t, "reply", answered(trip), r.post(body, "Idempotency-Key", "once").reply())

	var got []string
	for _, request := range r.requests() {
		summary := []string{request.header.Get("Idempotency-Key"), request.member("/response_format/type").Text()}
		for _, message := range request.member("/messages").Elements() {
			summary = append(summary, message.Member("role").Text())
		}
		got = append(got, strings.TrimSpace(strings.Join(summary, " ")))
	}
	check(t, "requests", []string{"once json_object system user", "json_object system user", "system user assistant user"}, got)
	checkHas(t, r.requests()[1].member("/messages/1/content/1/text").Text(), "/days")
}

func TestWhatCannotBeHonouredIsRefused(t *testing.T) {
	withSchema := func(text string) string { return ask(strings.Replace(wantsTrip, tripSchema, text, 1)) }
	large := `{"description":"` + strings.Repeat("x", 1<<16) + `"}`
	r := newRig(t, nil, says(trip))
	for _, c := range []struct {
		body, schema string
		status       int
		code, phrase string
	}{
		{body: "[]", status: 400, code: "invalid_request", phrase: "not a JSON object"},
		{body: `{` + wantsTrip + `,"messages":[null]}`, status: 400, code: "invalid_request", phrase: "list of one or more objects"},
		{body: ask(wantsTrip, `"stream":"yes"`), status: 400, code: "invalid_request", phrase: "true or false"},
		{body: ask(wantsTrip, `"n":2`), status: 400, code: "unsupported_parameter", phrase: "must be 1"},
		{body: ask(hasTools, `"logprobs":true`), status: 400, code: "unsupported_parameter", phrase: "logprobs"},
		{body: ask(hasTools, `"audio":{"voice":"a"}`), status: 400, code: "unsupported_parameter", phrase: "audio"},
		{body: ask(`"functions":[{"name":"f"}]`), status: 400, code: "unsupported_parameter", phrase: "send them as"},
		{body: ask(wantsTrip), schema: "trip", status: 400, code: "invalid_request", phrase: "give only one"},
		{body: ask(), schema: "trip/v9", status: 400, code: "unknown_schema", phrase: "trip has v1"},
		{body: withSchema(`{"type":"objekt"}`), status: 400, code: "invalid_schema", phrase: "type"},
		{body: withSchema(`{"$ref":"other.json"}`), status: 400, code: "invalid_schema", phrase: "other.json"},
		{body: ask(`"tools":"all"`), status: 400, code: "invalid_schema", phrase: "tools"},
		{body: withSchema(large), status: 413, code: "too_large", phrase: "--max-schema"},
		{body: ask(`"tools":[` + large + `]`), status: 413, code: "too_large", phrase: "--max-schema"},
		{body: ask(`"x":"` + strings.Repeat("x", 1<<20) + `"`), status: 413, code: "too_large", phrase: "--max-body"},
	} {
		got := r.post(c.body, schemaHeader, c.schema)
		check(t, c.phrase, reply{Status: c.status, Code: c.code}, got.reply())
		checkHas(t, got.body, c.phrase)
	}
	check(t, "requests", 0, len(r.requests()))
	check(t, "what asks for nothing more", answered(trip), r.post(ask(wantsTrip, `"n":1, "logprobs":false, "stream":null`)).reply())
}

func TestCompiledSchemasAreCachedWithinBounds(t *testing.T) {
	for _, c := range []struct{ size, want int }{{10, maxCachedRules}, {maxCachedSize / 4, 4}} {
		g := newRig(t, func(c *Config) { c.MaxSchema = maxCachedSize }).gateway
		compiled := 0
		for i := range c.want + 5 {
			for range 2 {
				source := append(fmt.Appendf(nil, "%05d", i), make([]byte, c.size-5)...)
				_, _ = g.rulesOf("tools", source, func() (*rules, error) { compiled++; return &rules{}, nil })
			}
		}
		check(t, "compiled and kept", []int{c.want + 5, c.want}, []int{compiled, g.rules.entries.Len()})
	}
}

func TestParseUpstream(t *testing.T) {
	for text, want := range map[string]string{
		"http://localhost:8080":                      "http://localhost:8080/v1",
		"https://example.com/v1/":                    "https://example.com/v1",
		"https://example.com/api/chat/completions?v": "https://example.com/api?v",
		"localhost:8080":                             "",
		"https://me:secret@example.com":              "",
	} {
		got := ""
		if base, err := ParseUpstream(text); err == nil {
			got = base.String()
		}
		check(t, text, want, got)
	}
}
