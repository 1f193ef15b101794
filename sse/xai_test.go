package sse_test

import (
	"fmt"
	"testing"
)

func TestCallsThatXAIRuns(t *testing.T) {
	response := func(id, name string) string {
		return fmt.Sprintf(`{"object":"response","output":[{"type":"custom_tool_call","call_id":%q,"name":%q,"input":"v"}]}`, id, name)
	}
	checkReadings(t, "openai-responses", []reading{
		{name: "by its name", body: response("c", "view_x_video"), want: "no_json/completed | server(c view_x_video)=v"},
		{name: "by its id", body: response("xs_call_1", "new"), want: "no_json/completed | server(xs_call_1 new)=v"},
		{name: "the caller's", body: response("c", "new"), want: "complete/completed | tool(c new)=v"},
	})
}
