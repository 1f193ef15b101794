package stream_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// chatResponse returns a source of a Chat response with one delta, which is given as JSON.
func chatResponse(delta string) *sse.Source {
	body := `data: {"choices":[{"index":0,"delta":` + delta + `,"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"
	return sse.Read(&http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(body))})
}

// A shouting source embeds one that lends its deltas, and changes them.
type shouting struct{ *sse.Source }

func (s shouting) Next() (stream.Delta, error) {
	d, err := s.Source.Next()
	d.Text = strings.ToUpper(d.Text)
	return d, err
}

func TestTheNextOfAWrapperIsNeverBypassed(t *testing.T) {
	s := stream.New(shouting{chatResponse(`{"content":"{\"a\":\"b\"}"}`)})
	expect(t, show(stream.Decode[map[string]string](s)), "map[A:B]")
}

func TestArgumentsAreSentBackAsValidJSON(t *testing.T) {
	for _, tt := range []struct{ written, want string }{
		{`{\"a\": 1}`, `{\"a\": 1}`},
		{`{\"a\": 1,}`, `{\"a\":1}`},
		{`{\"a\": 1}}`, `{\"a\":1}`},
		{`{}{\"a\": 1}`, `{\"a\":1}`},
		{`  `, `{}`},
		{`{\"a\": 1`, `{}`},
	} {
		source := chatResponse(`{"tool_calls":[{"index":0,"id":"1","function":{"name":"f","arguments":"` + tt.written + `"}}]}`)
		messages, err := stream.New(source, stream.KeepMessages()).Messages()
		if err != nil || !strings.Contains(string(messages[0]), `"arguments":"`+tt.want+`"`) {
			t.Errorf("%s: got %s, %v; want the arguments %s", tt.written, messages, err, tt.want)
		}
	}
}
