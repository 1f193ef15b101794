package partial_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

func TestACallInTheText(t *testing.T) {
	const envelope = `<tool_call>{"name": "f", "arguments": {}}</tool_call>`
	tests := []struct {
		text    string
		want    *partial.TextCallError
		outcome partial.Outcome
	}{
		{`Hi [TOOL_CALLS]f[ARGS]{"a": 1}`, &partial.TextCallError{Syntax: "Mistral", Offset: 3}, partial.Malformed},
		{"Like {\n\"a\": 1} <function=f></function>\n{\"a\": 2}", &partial.TextCallError{Syntax: "Qwen XML", Offset: 15}, partial.Malformed},
		{envelope + envelope, &partial.TextCallError{Syntax: "Hermes", Envelope: true}, partial.Complete},
		{envelope + "<tool_call>", &partial.TextCallError{Syntax: "Hermes", Offset: int64(len(envelope))}, partial.Malformed},
		{`Use <tool_call> tags.</think>{"a": 1}`, nil, partial.Complete},
	}
	for _, test := range tests {
		p := engine.NewParser()
		write(t, p, test.text)
		err := p.Close()
		if diff := cmp.Diff(test.want, p.TextCall()); diff != "" || partial.OutcomeOf(err) != test.outcome {
			t.Errorf("%s gives %v, want %s (-want +got):\n%s", test.text, err, test.outcome, diff)
		}
		checkEverySplit(t, test.text)
	}
}

func TestTheErrorOfACallNamesItsSyntaxAndTheOption(t *testing.T) {
	_, err := partial.Parse[map[string]int](`<|tool_call>call:dim{room:3}<tool_call|>`)
	if _, ok := errors.AsType[*partial.TextCallError](err); !ok {
		t.Fatalf("got %v", err)
	}
	for _, want := range []string{"Gemma", "stream.TextCalls", "--text-calls"} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%q does not name %s", err, want)
		}
	}
}

func TestACutAfterAWrapperIsOnlyACut(t *testing.T) {
	p := engine.NewParser()
	write(t, p, "{}\n<tool_call>\n")
	if cut := p.Cut("the token limit"); cut == nil || p.Err() != nil {
		t.Errorf("got %v and %v, want a cut and no fault, since an envelope may follow", cut, p.Err())
	}
}
