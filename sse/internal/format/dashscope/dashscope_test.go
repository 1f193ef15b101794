package dashscope_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
	"github.com/jsondrip/jsondrip/stream"
)

// qwen returns one event for each text, each of which costs a token. The last has the reason.
func qwen(reason string, texts ...string) string {
	var payloads []string
	for i, text := range texts {
		quoted, _ := json.Marshal(text)
		finish := "null"
		if i == len(texts)-1 {
			finish = reason
		}
		payloads = append(payloads, fmt.Sprintf(`{"output":{"finish_reason":%q,"text":%s},"usage":{"output_tokens":%d}}`, finish, quoted, i+1))
	}
	return wiretest.Events(payloads...)
}

func qwenCall(id, name, arguments string) string {
	return fmt.Sprintf(`{"id":%q,"type":"function","function":{"name":%q,"arguments":%q}}`, id, name, arguments)
}

func textOf(body string) (string, error) {
	result := wiretest.Wait(sse.FromReader(strings.NewReader(body)))
	if len(result.Parts) == 0 {
		return "", result.Err
	}
	return result.Parts[0].Raw(), result.Err
}

func TestDashScopeModes(t *testing.T) {
	for _, tt := range []struct{ name, body, want string }{
		{"incremental", qwen("stop", "[1", ", 2", "]", ""), "[1, 2]"},
		{"incremental, with text in the last event", qwen("stop", "[1", "]"), "[1]"},
		{"incremental, and the second piece begins as the first", qwen("stop", "[", "[[", "1]]]"), "[[[1]]]"},
		{"incremental, and all pieces do", qwen("stop", "1", "11", "111", ""), "111111"},
		{"incremental, and only that reading is JSON", qwen("stop", "[", "[1]]"), "[[1]]"},
		{"incremental, and all pieces are the same for a long time", qwen("stop", slices.Repeat([]string{"ab"}, 40)...), strings.Repeat("ab", 40)},
		{"cumulative", qwen("stop", "[", "[1", "[1, 2", "[1, 2]"), "[1, 2]"},
		{"cumulative, with the last text twice", qwen("stop", "[", "[]", "[]"), "[]"},
		{"cumulative, in one piece", wiretest.Events(`{"output":{"text":"[1]","finish_reason":"null"},"usage":{"output_tokens":3}}`, `{"output":{"text":"[1]","finish_reason":"stop"},"usage":{"output_tokens":4}}`), "[1]"},
		{"cumulative, with half a character", qwen("stop", "\uFFFD", "🌸", "🌸 and \uFFFD", "🌸 and 🌸"), "🌸 and 🌸"},
		{"cumulative, with an empty last event", qwen("stop", "Once upon", "Once upon a", "Once upon a time", ""), "Once upon a time"},
		{"cumulative and short, with an empty last event", qwen("stop", "{", `{"a`, `{"a":1}`, ""), `{"a":1}`},
		{"cut after an object has grown", qwen("null", "{", `{"a`), `{`},
		{"cut when it is likely cumulative", qwen("null", "Once", "Once upon", "Once upon a"), "Once upon a"},
		{"cut when it may be either", qwen("null", "[", "[["), "["},
	} {
		if got, err := textOf(tt.body); got != tt.want {
			t.Errorf("%s: %q (%v), want %q", tt.name, got, err, tt.want)
		}
	}
}

func hasTwoReadings(err error) bool {
	return strings.Contains(fmt.Sprint(err), "set incremental_output")
}

func TestDashScopeRefusesTwoReadings(t *testing.T) {
	for _, pieces := range [][]string{{"1", "12"}, {"1", "12", "123"}, {"12", "123", ""}, {"哈", "哈"}, {"no", "no, no"}} {
		if got, err := textOf(qwen("stop", pieces...)); got != pieces[0] || !hasTwoReadings(err) {
			t.Errorf("%q: %q (%v), want the first piece and a refusal", pieces, got, err)
		}
	}
}

func TestDashScopeFollowsTheRequest(t *testing.T) {
	for parameters, want := range map[string]string{`{"incremental_output":true}`: "112123", `{"incremental_output":false}`: "123", `{}`: "1"} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(`{"parameters":`+parameters+`}`))
		if err != nil {
			t.Fatal(err)
		}
		resp := &http.Response{Request: request, Body: io.NopCloser(strings.NewReader(qwen("stop", "1", "12", "123")))}
		if got := wiretest.Wait(sse.Read(resp)).Parts[0].Raw(); got != want {
			t.Errorf("%s: %q, want %q", parameters, got, want)
		}
	}
}

func TestDashScopeTextIsNeitherDoubledNorLost(t *testing.T) {
	proptest.Seed()
	rapid.Check(t, func(t *rapid.T) {
		tokens := []string{"[", "[[", "]", " ", "  ", "\n", "1", "11", "哈", `{"`, `"`}
		pieces := rapid.SliceOfN(rapid.SampledFrom(tokens), 1, 30).Draw(t, "pieces")
		want := strings.Join(pieces, "")
		if got, err := textOf(qwen("stop", append(pieces, "")...)); got != want && !hasTwoReadings(err) {
			t.Fatalf("incremental: %q, want %q", got, want)
		}
		for i := 1; i < len(pieces); i++ {
			pieces[i] = pieces[i-1] + pieces[i]
		}
		if got, err := textOf(qwen("stop", pieces...)); got != want && !hasTwoReadings(err) {
			t.Fatalf("cumulative: %q, want %q", got, want)
		}
	})
}

func TestDashScopeWaitsOnlyAFewEvents(t *testing.T) {
	body := qwen("null", `{"`, `{"name`, `{"name":`, `{"name": "`, `{"name": "Ada`)
	pipe, writer := io.Pipe()
	go io.WriteString(writer, body) //nolint:errcheck // It ends when the source closes the pipe.
	source := sse.FromReader(pipe)
	defer source.Close()
	for text := ""; text != `{"name": "Ada`; {
		delta, err := source.Next()
		if err != nil {
			t.Fatal(err)
		}
		text += delta.Text
	}
}

func TestDashScope(t *testing.T) {
	calls := func(reason string, entries ...string) string {
		return wiretest.QwenMessage(reason, `"content":"ok","tool_calls":[`+strings.Join(entries, ",")+`]`)
	}
	first := qwenCall("a", "f", `{"x":1}`)
	wiretest.CheckReadings(t, "dashscope", []wiretest.Reading{
		{
			Name: "reasoning and usage",
			Body: wiretest.Events(wiretest.QwenMessage("null", `"content":"","reasoning_content":"hm"`),
				`{"output":{"choices":[{"message":{"content":"{}"},"finish_reason":"stop"}]},"usage":{"input_tokens":1,"output_tokens":5,"output_tokens_details":{"reasoning_tokens":3}}}`),
			Want: "complete/stop | reasoning=hm | text={} | usage={1 5 3}",
		},
		{Name: "multimodal", Body: wiretest.Events(wiretest.QwenMessage("null", `"content":[{"text":"{"}]`), wiretest.QwenMessage("null", `"content":[{"text":"}"}]`), wiretest.QwenMessage("length", `"content":[]`)), Want: "truncated/length | text={}"},
		{
			Name: "cumulative calls",
			Body: wiretest.Events(calls("null", qwenCall("a", "f", "")), calls("null", qwenCall("a", "f", `{"x"`)), calls("null", first), calls("null", first, qwenCall("b", "f", `{`)), calls("tool_calls", first, qwenCall("b", "f", `{}`))),
			Want: `complete/tool_calls | text=ok | tool(a f)={"x":1} | tool(b f)={}`,
		},
		{
			Name: "cumulative calls with no ids",
			Body: wiretest.Events(calls("null", qwenCall("", "f", `{"x"`)), calls("null", qwenCall("", "f", `{"x":1}`), qwenCall("", "f", `{`)), calls("tool_calls", qwenCall("", "f", `{"x":1}`), qwenCall("", "f", `{"y":2}`))),
			Want: `complete/tool_calls | text=ok | tool( f)={"x":1} | tool( f)={"y":2}`,
		},
		{
			Name: "incremental calls with the same arguments",
			Body: wiretest.Events(wiretest.QwenMessage("null", `"tool_calls":[`+first+`]`), wiretest.QwenMessage("tool_calls", `"tool_calls":[`+qwenCall("b", "f", `{"x":1}`)+`]`)),
			Want: `complete/tool_calls | tool(a f)={"x":1} | tool(b f)={"x":1}`,
		},
		{Name: "not streamed", Body: calls("tool_calls", first, qwenCall("b", "g", `{}`)), Want: `complete/tool_calls | text=ok | tool(a f)={"x":1} | tool(b g)={}`},
		{
			Name: "two choices", Body: wiretest.Events(`{"output":{"choices":[{"message":{"content":"[1"}},{"message":{"content":"[2"}}]}}`,
				`{"output":{"choices":[{"message":{"content":"[1]"},"finish_reason":"stop"},{"message":{"content":"[2]"},"finish_reason":"stop"}]}}`),
			Want: "complete/stop | text=[1] | text1=[2]",
		},
		{
			Name: "a text that changes", Body: qwen("stop", "Once upon a", "Once upon a time", "Once upon a time there", "Twice"),
			Want: "failed/stop | text=Once upon a time there | usage={0 4 0}", Cause: "does not repeat the text so far",
		},
		{
			Name: "a filter", Body: qwen("null", "Once", " upon") + "id:3\nevent:error\n:HTTP_STATUS/400\n" + `data:{"code":"DataInspectionFailed","message":"no","request_id":"1"}` + "\n\n",
			Want: "filtered/DataInspectionFailed | text=Once upon | usage={0 2 0}", Cause: "no",
		},
		{Name: "only an error", Body: `{"code":"InvalidApiKey","message":"no","request_id":"1"}`, Want: "failed", Cause: "(InvalidApiKey): no"},
	})
}

func TestDashScopeMessage(t *testing.T) {
	for _, tt := range []struct{ name, body, want string }{
		{"text", qwen("stop", "Once", "Once upon", "Once upon a"), `{"role":"assistant","content":"Once upon a"}`},
		{"multimodal", wiretest.Events(wiretest.QwenMessage("null", `"content":[{"text":"a"}]`), wiretest.QwenMessage("stop", `"content":[{"text":"b"}]`)), `{"role":"assistant","content":[{"text":"ab"}]}`},
		{
			"a call", wiretest.QwenMessage("tool_calls", `"content":"","reasoning_content":"hm","tool_calls":[`+qwenCall("a", "f", "{}")+`]`),
			`{"role":"assistant","content":"","tool_calls":[` + qwenCall("a", "f", "{}") + `],"reasoning_content":"hm"}`,
		},
	} {
		if diff := cmp.Diff(tt.want, wiretest.SentBack(t, tt.body)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tt.name, diff)
		}
	}
}

func TestDashScopeRejectsInAnEvent(t *testing.T) {
	body := "id:1\nevent:error\n:HTTP_STATUS/429\n" + `data:{"code":"Throttling","message":"wait","request_id":"1"}` + "\n\n"
	resp := &http.Response{StatusCode: http.StatusTooManyRequests, Body: io.NopCloser(strings.NewReader(body))}
	got, _ := errors.AsType[*sse.Error](stream.New(sse.Read(resp)).Wait().Err)
	if got == nil || got.Code != "Throttling" || got.Message != "wait" || !got.Temporary() {
		t.Errorf("got %v", got)
	}
}
