package tags_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/internal/tags"
)

type found struct {
	Text   string
	Role   tags.Role
	Syntax string
}

func describe(text string, tag tags.Tag) found {
	if tag.Size == 0 {
		return found{}
	}
	return found{text[:tag.Size], tag.Role, tag.Family.Syntax}
}

func TestMatch(t *testing.T) {
	tests := []struct {
		text string
		want found
	}{
		{"<think>So", found{"<think>", tags.OpensReasoning, ""}},
		{"</Seed:THINK>So", found{"</Seed:THINK>", tags.ClosesReasoning, ""}},
		{"◁think▷So", found{"◁think▷", tags.OpensReasoning, ""}},
		{"<|channel|>analysis<|message|>", found{"<|channel|>analysis", tags.OpensReasoning, "Harmony"}},
		{"<|channel|>analysis to=f", found{"<|channel|>analysis to=", tags.Header, "Harmony"}},
		{"<|channel|>commentary<|message|>", found{"<|channel|>", tags.Markup, ""}},
		{"<tool_call>\n{", found{"<tool_call>", tags.Wrapper, "Hermes"}},
		{"<tool_call>tide\n", found{"<tool_call>tide", tags.Header, "GLM"}},
		{"[TOOL_CALLS][{", found{"[TOOL_CALLS]", tags.Wrapper, "Mistral"}},
		{"[ARGS]{}", found{"[ARGS]", tags.Header, "Mistral"}},
		{"[ARGS]...", found{"[ARGS]", tags.Markup, ""}},
		{"<｜tool▁sep｜>{", found{"<｜tool▁sep｜>", tags.Header, "DeepSeek"}},
		{`<｜｜DSML｜｜invoke name="f">x`, found{`<｜｜DSML｜｜invoke name="f">`, tags.Header, "DeepSeek DSML"}},
		{"</|DSML|parameter>x", found{"</|DSML|parameter>", tags.ClosesValue, "DeepSeek DSML"}},
		{"<function=" + strings.Repeat("f", 200), found{"<function=", tags.Header, "Qwen XML"}},
		{"<|im_end|>x", found{"<|im_end|>", tags.Markup, ""}},
		{"[think] ", found{}},
		{"<b>bold", found{}},
		{"<|" + strings.Repeat("x", tags.MaxSize) + "|>", found{}},
	}
	for _, test := range tests {
		tag, undecided := tags.Match(test.text)
		if diff := cmp.Diff(test.want, describe(test.text, tag)); diff != "" || undecided {
			t.Errorf("%s: undecided is %v (-want +got):\n%s", test.text, undecided, diff)
		}
		for n := range len(test.text) {
			if early, undecided := tags.Match([]byte(test.text[:n])); !undecided && early != tag {
				t.Errorf("%q is decided as %v, but the whole text gives %v", test.text[:n], early, tag)
			}
		}
	}
}

func TestMatchStripped(t *testing.T) {
	tests := []struct {
		before, text string
		want         found
	}{
		{"commentary to", "=functions.tide json{", found{"=functions.", tags.Header, "Harmony"}},
		{"functions", ".tide:0{", found{".tide:0", tags.Header, "Kimi"}},
		{"call", ":tide{", found{":tide", tags.Header, "Gemma"}},
		{"the call", ": {", found{}},
		{"two functions", ". Then", found{}},
		{"set to", "=5 ", found{}},
	}
	for _, test := range tests {
		tag, _ := tags.MatchStripped([]byte(test.before), []byte(test.text))
		if diff := cmp.Diff(test.want, describe(test.text, tag)); diff != "" {
			t.Errorf("%s%s (-want +got):\n%s", test.before, test.text, diff)
		}
	}
}

func TestSkip(t *testing.T) {
	tests := []struct {
		text, rest string
		reasoning  bool
	}{
		{" plain", " plain", false},
		{"\n<|channel>thought\nSo", "\nSo", true},
		{"<|start|>assistant<|channel|>analysis<|message|>So", "So", true},
		{"<|end|><|start|>assistant<|channel|>final<|message|> 1]", " 1]", false},
		{"</think>\n<b>", "\n<b>", false},
	}
	for _, test := range tests {
		if rest, reasoning := tags.Skip(test.text); rest != test.rest || reasoning != test.reasoning {
			t.Errorf("Skip(%q) = %q, %v; want %q, %v", test.text, rest, reasoning, test.rest, test.reasoning)
		}
	}
}
