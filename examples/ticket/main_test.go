package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/stream/streamtest"
)

func Example() {
	if err := run(context.Background(), os.Stdout, scripted, samples); err != nil {
		fmt.Println(err)
	}
	// Output:
	// "导出报表时页面一直转圈。"
	//   technical, normal, refund false: "导出报表时页面卡住"
	// "The app crashed at checkout and charged me twice."
	//   attempt 2, because of: invalid JSON in /team: a refund must go to billing
	//   billing, urgent, refund true: "Charged twice after a crash"
	// "It doesn't work."
	//   ask the customer for ["the product" "what happens"]
	// "Please rename my workspace."
	//   attempt 2, because of: no JSON document in the text "That is one for the account team."
	//   general, by default: after 2 attempts (no_json): no JSON document in the text "I would send it to the account team."
}

func TestAHostedModelIsToldWhichRuleItBroke(t *testing.T) {
	replies := script[samples[1]]
	server := streamtest.NewServer(t, streamtest.Response{Text: replies[0]}, streamtest.Response{Text: replies[1]})
	var out strings.Builder
	if err := run(t.Context(), &out, hosted(server.URL, "model", "key"), samples[1:2]); err != nil {
		t.Fatal(err)
	}
	requests := server.Requests()
	if len(requests) != 2 || !strings.Contains(requests[1], "/team: a refund must go to billing") || !strings.Contains(out.String(), "billing, urgent") {
		t.Errorf("sent %q, and printed %s", requests, &out)
	}
}
