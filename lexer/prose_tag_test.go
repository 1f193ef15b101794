package lexer_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/lexer"
)

func TestReasoningHoldsNoDocuments(t *testing.T) {
	checkReadings(t, []reading{
		{"<scratchpad>\n{\"x\":0}</scratchpad><思考>{\"x\":0}</思考>{\"a\":1}", `complete {"a":1}`},
		{"<seed:think>\n{\"x\":0}</seed:think>{\"a\":1}", `complete {"a":1}`},
		{"<think><thought></thought>\n{\"x\":0}</think>{\"a\":1}", `complete {"a":1}`},
		{"{\"x\":0}[/THINK]{\"a\":1}", `complete {"a":1}`},
		{"{\"x\":? ◁/think▷{\"a\":1}", `complete {"a":1}`},
		{"analysis\n{\"x\":0}assistantfinal{\"a\":1}", `complete {"a":1}`},
		{"{\"x\":0}<|end|><|start|>assistant<|channel|>final<|message|>{\"a\":1}<|end|>", `complete {"a":1}`},
		{"{\"a\":1} I drop `<think>` and `</think>`: {\"b\":2}", `complete {"a":1} {"b":2}`},
		{`<longcat_think>{"x":0}</longcat_think>{"a":1}`, `complete {"a":1}`},
		{`<think>⏎{"x":0}`, `no_json`},
		{`Sure. <think>{"x":0}</think>{"a":1}`, `complete {"a":1}`},
		{`The prompt has a <reasoning> section.⏎{"a":1}`, `complete {"a":1}`},
	})
}

func TestAnOpenerInTheMiddleOfALine(t *testing.T) {
	tests := []struct{ text, want string }{
		{"A <think> and a [THINK] tag.", "prose:A <think> and a [THINK] tag."},
		{"A <think>b</think>c", "prose:A  markup:<think> reasoning:b markup:</think> prose:c"},
		{"A\n <think>b", "prose:A\n  markup:<think> reasoning:b"},
		{"<|start|>assistant<|channel|>analysisb", "markup:<|start|>assistant markup:<|channel|>analysis reasoning:b"},
	}
	for _, test := range tests {
		if diff := cmp.Diff(test.want, spell(scanAll(lexer.New(lexer.Options{}), test.text))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.text, diff)
		}
		checkEverySplit(t, test.text, lexer.Options{})
	}
}

func TestAnUnclosedOpenerIsReasoningIfTheTextIsCutOrLong(t *testing.T) {
	l := lexer.New(lexer.Options{})
	l.ScanString("A <think>b")
	if got, want := spell(l.Cut()), "markup:<think> reasoning:b"; got != want {
		t.Errorf("a cut text gives %q, want %q", got, want)
	}

	l.Reset()
	text := "A <think>" + strings.Repeat("b ", 150_000)
	for _, size := range []int{5, len(text)} {
		if tokens := scanAll(l, chunks(text, size)...); tokens[len(tokens)-1].Kind != lexer.Reasoning {
			t.Errorf("in pieces of %d, a long text ends as %v", size, tokens[len(tokens)-1].Kind)
		}
		l.Reset()
	}
}
