package framing_test

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
)

func TestFraming(t *testing.T) {
	whole, text := wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatStop), wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing)
	const complete, cut, failed = `complete/stop | text={"a":1}`, `truncated | text={"a":1}`, `failed | text={"a":1}`
	multiline := text + "data: {\"choices\":\ndata: [{\"finish_reason\":\"stop\"}]}\n\n"
	wiretest.CheckReadings(t, "openai-chat", []wiretest.Reading{
		{"CRLF", strings.ReplaceAll(multiline, "\n", "\r\n"), complete, ""},
		{"CR", strings.ReplaceAll(multiline, "\n", "\r"), complete, ""},
		{"byte order mark and blank lines", "\uFEFF\r\n \n\n" + whole, complete, ""},
		{"no space after the colon", strings.ReplaceAll(whole, "data: ", "data:"), complete, ""},
		{"comments and other fields", ": PROCESSING\n:\n\nid: 1\nretry: 5\n" + text + "x-trace: 9\ndata\n\nevent: ping\ndata: pong\n\n" + wiretest.Events(wiretest.ChatStop), complete, ""},
		{"a gateway speaks first", wiretest.Events(`{"queue":3}`) + strings.Repeat(wiretest.Events(`{"type":"ping"}`), 20) + whole, complete, ""},
		{"a comment as data", "data: : keep-alive\n\n" + whole, complete, ""},
		{"fields with no colon", "id\n" + text + "retry\nping\n\nevent\n" + wiretest.Events(wiretest.ChatStop), complete, ""},
		{"an unknown first field", "x-trace: 1\n\n" + whole, complete, ""},
		{"indented", strings.ReplaceAll("\n"+multiline, "\n", "\n  "), complete, ""},
		{"a comment inside an event", strings.ReplaceAll(multiline, "\ndata", "\n: ping\ndata"), complete, ""},
		{"no last blank line", strings.TrimSuffix(whole, "\n"), complete, ""},
		{"no last newline", strings.TrimSpace(whole), complete, ""},
		{"marker with no newline", text + "data: [DONE]", `complete | text={"a":1}`, ""},
		{"NDJSON", "\uFEFF\n" + wiretest.ChatOpening + "\r\n\r\n" + wiretest.ChatClosing + wiretest.ChatStop, complete, ""},

		{"cut in a field's name", text + "da", cut, ""},
		{"cut after the event's type", text + "event: error\n", cut, ""},
		{"cut in a payload", text + "data: " + wiretest.ChatStop[:len(wiretest.ChatStop)-1], cut, ""},
		{"cut between data lines", text + "data: {\"choices\":\n", cut, ""},
		{"cut in the marker", text + "data: [DO", cut, ""},
		{"cut after the finish", whole + `data: {"usage":{"pro`, complete, ""},
		{"cut in an error after the finish", whole + "event: error\ndata: {\"err", `failed/stop | text={"a":1}`, "reported an error"},

		{"unfinished payload in a whole event", text + wiretest.Events(`{"choices":[`, wiretest.ChatStop), failed, "stops short"},
		{"bad payload", text + wiretest.Events(`{"choices":oops}`, wiretest.ChatStop), failed, `it starts: {"choices":oops}`},
		{"bad last payload", text + `data: {"choices":oops,`, failed, "unreadable"},
		{"two payloads in one event", text + wiretest.Events(wiretest.ChatStop+wiretest.ChatStop), failed, "more after"},
		{"not an object", text + wiretest.Events(`[1]`, wiretest.ChatStop), failed, "not a JSON object"},
		{"invalid UTF-8", text + wiretest.Events(wiretest.ChatDelta("\"content\":\"\xcb\xd5\""), wiretest.ChatStop), failed, "UTF-8"},
		{"too deep", text + wiretest.Events(strings.Repeat(`{"a":`, 2000)), failed, "depth"},

		{"error field", text + `error: {"code":500,"message":"context is full"}` + "\n\n" + wiretest.Events("[DONE]"), failed, "context is full"},
		{"error event in plain text", text + "event: error\ndata: it broke\n\n", failed, "it broke"},
		{"error event as a string", text + "event: error\ndata: \"it \\u0062roke\"\n\n", failed, ": it broke"},
		{"error with only a code", text + wiretest.Events(`{"code":"Throttling","message":"wait"}`), failed, "(Throttling): wait"},
		{"error with a null code", text + wiretest.Events(`{"message":"wait","type":"busy","code":null}`, "[DONE]"), failed, "(busy): wait"},
		{"error with only a request id", text + `{"message":"Unauthorized","request_id":"r"}`, failed, ": Unauthorized"},
		{"code 0 is no error", text + wiretest.Events(`{"code":0,"message":"Success","choices":[{"delta":{"content":""}}]}`, wiretest.ChatStop), complete, ""},
		{"bare error right after data", strings.TrimSuffix(text, "\n") + `{"detail":"gone"}`, failed, "gone"},
		{"stray text", text + "upstream connect error", failed, "upstream connect error"},
		{"stray page", text + "<html>\n<title>502</title>\n", failed, "<html> <title>502</title>"},
	})
}

func TestNotResponse(t *testing.T) {
	for _, body := range []string{
		"Sure! Here it is.", "Note: a\n", "Error: no\n", "```json\n{}\n```", "<think>\nhm", "\xef\xbc\xa1\n", `{"name":"Ada"}`, `{name: 1}`,
		`{"choices":["a"]}`, `{"type":"message"}`, `{"type":"ping"}`, `[1, 2]`, `[]`, `[{"a":1}]`, wiretest.Events(`{"a":1}`), strings.Repeat(wiretest.Events(`{"a":1}`), 20) + wiretest.Events(wiretest.ChatStop),
	} {
		if result := wiretest.Wait(sse.FromReader(strings.NewReader(body))); result.Outcome != partial.Failed || !errors.Is(result.Err, sse.ErrNotResponse) {
			t.Errorf("%q: %v, want ErrNotResponse", body, result.Err)
		}
	}
}

func TestBrokenConnection(t *testing.T) {
	reset := errors.New("reset by peer")
	for _, tt := range []struct {
		body string
		err  error
		want partial.Outcome
	}{
		{"", reset, partial.Truncated},
		{wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing) + `data: {"cho`, reset, partial.Truncated},
		{wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing), io.EOF, partial.Truncated},
		{wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatStop), reset, partial.Complete},
	} {
		broken := iotest.ErrReader(&url.Error{Op: "Post", URL: "/v1?key=private", Err: tt.err})
		result := wiretest.Wait(sse.FromReader(io.MultiReader(strings.NewReader(tt.body), broken)))
		if result.Outcome != tt.want || tt.want == partial.Truncated && !errors.Is(result.Err, tt.err) || strings.Contains(fmt.Sprint(result.Err), "private") {
			t.Errorf("%q: %v (%v), want %v caused by %v, with no URL", tt.body, result.Outcome, result.Err, tt.want, tt.err)
		}
	}
}

// A delta must not wait for any byte after its event.
func TestNoWaiting(t *testing.T) {
	for _, body := range []string{wiretest.Events(wiretest.ChatOpening), "data: " + wiretest.ChatOpening + "\r\n\r", wiretest.ChatOpening, "[" + wiretest.GeminiCandidate(`{"text":"{\"a\":"}`, "")} {
		source := sse.FromReader(io.MultiReader(strings.NewReader(body), wiretest.ReaderFunc(func([]byte) (int, error) {
			t.Errorf("%q: read past the event", body)
			return 0, io.EOF
		})))
		if got, err := source.Next(); got.Text != `{"a":` || err != nil {
			t.Errorf("%q: %+v, %v", body, got, err)
		}
		source.Close()
	}
}
