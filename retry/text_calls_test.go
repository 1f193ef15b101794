package retry_test

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

func TestCallsInTheText(t *testing.T) {
	parameters, err := schema.For[struct {
		Days int `json:"days"`
	}]()
	if err != nil {
		t.Fatal(err)
	}
	tide := func(arguments string) streamtest.Response {
		return streamtest.Response{Text: "Looking.\n", Syntax: streamtest.QwenXML, Calls: []streamtest.Call{{Name: "tide", Arguments: arguments}}}
	}
	good := tide(`{"days":2}`)
	cut := streamtest.Response{Text: `<tool_call>{"name": "tide", "arguments": {"days": 1`, Ending: streamtest.Length()}
	tests := []struct {
		name  string
		first streamtest.Response
		roles []string // of the messages that the second request adds
	}{
		{"a bad call goes back with its result", tide(`{"days":"soon"}`), []string{"assistant", "tool"}},
		{"a cut call is asked for again, and not continued", cut, nil},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var roles []string
			ask := func(_ context.Context, req retry.Request) (stream.Source, error) {
				if req.Attempt == 1 {
					return test.first.Source(), nil
				}
				for _, m := range req.Messages {
					roles = append(roles, m.Role)
					if sent, _ := json.Marshal(m); strings.Contains(string(sent), "parameter=") {
						t.Errorf("the request has the markup: %s", sent)
					}
				}
				return good.Source(), nil
			}
			s := retry.New(t.Context(), ask, stream.TextCalls(), stream.Tool("tide", partial.Validate(parameters)), stream.KeepMessages())
			calls, err := s.SafeCalls()
			if err != nil || len(calls) != 1 {
				t.Fatalf("got %d calls: %v", len(calls), err)
			}
			if diff := cmp.Diff(test.roles, roles); diff != "" {
				t.Errorf("the second request (-want +got):\n%s", diff)
			}
			messages, err := s.Messages()
			want := `^\{"role":"assistant","content":"Looking.","tool_calls":\[\{"id":"` + calls[0].ID + `",.*"arguments":"\{\\"days\\":2\}"\}\}\]\}$`
			if err != nil || !regexp.MustCompile(want).Match(messages[0]) {
				t.Errorf("the turn is %s: %v", messages, err)
			}
		})
	}
}
