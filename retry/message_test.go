package retry_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

// turnOf returns the message that a stream has to send back.
func turnOf(t *testing.T, s *stream.Stream) string {
	t.Helper()
	s.Wait()
	messages, err := s.Messages()
	if err != nil {
		t.Fatal(err)
	}
	turn, err := json.Marshal(messages)
	if err != nil {
		t.Fatal(err)
	}
	return string(turn)
}

func TestTheMessageIsThatOfOneResponseWithTheWholeAnswer(t *testing.T) {
	type response = streamtest.Response
	calls := []streamtest.Call{{Name: "count", Arguments: goodCount}}
	start := response{Text: `{"n":1`, Ending: streamtest.Length()}
	cheap := retry.NewRepairer(func(context.Context, []retry.Message) (stream.Source, error) { return whole(goodCount), nil }, 1<<20)
	tests := []struct {
		name      string
		option    stream.Option
		responses []response
		want      response
	}{
		{"asked again", retry.Attempts(2), []response{{Text: `{"n":one}`}, {Text: goodCount}}, response{Text: goodCount}},
		{"a follow-up", retry.Attempts(2), []response{start, {Text: "Sure.\n" + `{"n":12}`}}, response{Text: `{"n":12}`}},
		{"a prefill, and a call", retry.Prefill(), []response{start, {Text: `2}`, Calls: calls}}, response{Text: `{"n":12}`, Calls: calls}},
		{"a reply that is not used", retry.Attempts(2), []response{start, {Text: `{"m":2}`, Calls: calls}}, start},
		{"a prefix", partial.Prefix(`{"n":`), []response{{Text: `1}`}}, response{Text: goodCount}},
		{"a repair", retry.Repair(cheap), []response{{Text: `{"n":one}`}}, response{Text: goodCount}},
	}
	for _, format := range sse.Formats() {
		for _, test := range tests {
			t.Run(fmt.Sprint(format, "/", test.name), func(t *testing.T) {
				got := turnOf(t, retry.New(t.Context(), func(_ context.Context, req retry.Request) (stream.Source, error) {
					r := test.responses[req.Attempt-1]
					r.Format = format
					return r.Source(), nil
				}, test.option, stream.KeepMessages()))
				test.want.Format = format
				if diff := cmp.Diff(turnOf(t, stream.New(test.want.Source(), stream.KeepMessages())), got); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}
