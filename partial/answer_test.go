package partial_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/partial"
)

// summary gives the outcome of a text and its documents, on one line.
func summary(text string, opts ...partial.Option) string {
	docs, err := partial.Documents(text, opts...)
	line := partial.OutcomeOf(err).String()
	for _, doc := range docs {
		line += " " + doc.Value.String()
	}
	return line
}

// TestTheAnswer has the corners of choosing among mentions that the manual's rows do not reach.
// Each row wants the outcome and then the documents. The lexer's tests have the other reading rules.
func TestTheAnswer(t *testing.T) {
	const example = `Like {"x":0} or so. `
	long := strings.Repeat("word ", 60)
	tests := []struct{ text, want string }{
		// Set apart.
		{example + "\n- {\"a\":1}\n  2. {\"a\":2}\n> * {\"a\":3}\n4、{\"a\":4}", `complete {"a":1} {"a":2} {"a":3} {"a":4}`},
		{example + `**Answer:** {"a":1}`, `complete {"a":1}`},
		{example + "\n**{\"a\":1}**", `complete {"a":1}`},
		{example + `答案：{"a":1}`, `complete {"a":1}`},
		{example + `【答案】{"a":1}`, `complete {"a":1}`},
		{"Don`t worry: {\"a\":1}\n{\"a\":2}", `complete {"a":1} {"a":2}`},
		{example + `<output>{"a":1}</output>`, `complete {"a":1}`},
		{example + `[ANSWER]{"a":1}`, `complete {"a":1}`},
		{example + `So: {"a":1} {"b":2}, {"c":3}`, `complete {"a":1} {"b":2} {"c":3}`},

		// Mentioned.
		{"x -> {\"x\":0}, y > {\"y\":0} [1] {\"z\":0}\n42 {\"n\":0}\n{\"a\":1}", `complete {"a":1}`},
		{"Like {\"x\":0}, {\"y\":0} {\"z\":0}\n{\"a\":1}", `complete {"a":1}`},
		{"Call `f(a: {\"x\":0})` so: {\"a\":1}", `complete {"a":1}`},
		{"Like {\"x\": ... and so on.\nAnswer: {\"a\":1}", `complete {"a":1}`},
		{"Like `{\"x\": ...` so: {\"a\":1}", `complete {"a":1}`},
		{"Like {\n\"x\": 0\n} or {\"y\": ?}.\n{\"a\":1}", `complete {"a":1}`},
		{`Like {"x":0,} and {"y":0}}.`, `complete {"x":0} {"y":0}`},
		{`Like {"x":0} and {"y": ?}.`, `malformed {"x":0}`},
		{`Like {"x":0,"x":1}.`, `malformed`},
		{"Use [] or { }.", `no_json`},

		// A correction.
		{`{"a":1,"b":2} I meant {"b":3,"a":{"c":4}}.`, `complete {"a":1,"b":2} {"b":3,"a":{"c":4}}`},
		{`{"a":1,"b":2} Not {"a":3}, or {"a":3,"b":4,"c":5}, or ["a","b"], or {"a":3,"b":?}.`, `complete {"a":1,"b":2}`},
		{`{"a":1} I meant {"a":"` + long + `"}`, `complete {"a":1} {"a":"` + long + `"}`},
		{`{"a":1} Not {"b":"` + long + `"}`, `complete {"a":1}`},
		{`{"a":1} I meant {"a":2`, `truncated {"a":1}`},
		{`{"a":1} Not {"b":2`, `complete {"a":1}`},
		{`["a","b"] I left out ["c"], and meant ["a","d"].`, `complete ["a","b"] ["a","d"]`},
	}
	for _, test := range tests {
		if got := summary(test.text); got != test.want {
			t.Errorf("%q\n got %s\nwant %s", test.text, got, test.want)
		}
		checkEverySplit(t, test.text)
	}
}

func TestWhatTheCallerExpectsCounts(t *testing.T) {
	type level struct{ Level string }
	tests := []struct {
		text string
		want partial.Outcome
	}{
		{"Allowed:\n[\"low\", {\"level\": \"high\"}]\nI pick {\"level\": \"low\"}.", partial.Complete},
		{"{\"level\": \"low\"}\n[\"a\"]", partial.Complete},
		{`Here: [{"level": "low"}]`, partial.NoJSON},
		{`<think>So.</think> [{"level": "low"}]`, partial.Invalid},
		{"Here:\n```\n[{\"level\": \"low\"}]\n```", partial.Invalid},
	}
	for _, test := range tests {
		got, err := partial.Parse[level](test.text)
		if partial.OutcomeOf(err) != test.want || err == nil && got.Level != "low" {
			t.Errorf("%q gave %v and %v, want %s", test.text, got, err, test.want)
		}
	}
}

func TestAMentionIsHeldUntilItOutgrowsOne(t *testing.T) {
	tests := []struct{ held, more string }{
		{`So {"a": 1,`, "\n\"b\": "},
		{`So {"a": "` + strings.Repeat("x", 240), strings.Repeat("x", 20)},
		{strings.Repeat(`So {"a": 1} `, 2000), strings.Repeat(`So {"a": 1} `, 100)},
	}
	for _, test := range tests {
		p := partial.NewParser()
		write(t, p, test.held)
		if got := p.Snapshot(); got.Kind() != 0 {
			t.Errorf("%.30q shows %s too early", test.held, got)
		}
		write(t, p, test.more)
		if p.Snapshot().Kind() != partial.Object {
			t.Errorf("%.30q is still held after %.30q", test.held, test.more)
		}
	}
}

func TestAHeldFaultKeepsItsPosition(t *testing.T) {
	_, err := partial.Parse[partial.Value]("So\nit is {\"a\": ?} " + strings.Repeat("word\n", 1000))
	fault, ok := errors.AsType[*partial.SyntaxError](err)
	if !ok || fault.Line != 2 || fault.Column != 13 || !strings.HasPrefix(fault.Excerpt, `it is {"a": ?`) {
		t.Errorf("got %#v", err)
	}
}

func TestProseTellsWordsFromMarkup(t *testing.T) {
	p := partial.NewParser()
	cursor := p.Cursor()
	write(t, p, "Hmm.</think>Use {\"x\":0} for <b>.\n```json\n{\"a\":1}\n```\n```sh\nls\n```\nBye<|im_end|>")
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
	var words, markup string
	for event, ok := cursor.Leap(); ok; event, ok = cursor.Leap() {
		switch {
		case event.Kind == partial.WasReasoning:
			words = ""
		case event.Markup:
			markup += event.Text
		case event.Kind == partial.Prose:
			words += event.Text
		}
	}
	want := []string{"Use  for <b>.\n\n\nBye", "</think>{\"x\":0}```json\n\n``````sh\nls\n```<|im_end|>"}
	if diff := cmp.Diff(want, []string{words, markup}); diff != "" {
		t.Errorf("words and markup (-want +got):\n%s", diff)
	}
}

// Sentences that hold JSON, or what looks like it, and no answer. Each ends its line.
var (
	strays = []string{
		`For example {"stray": 1} would do.`, "Use `{\"stray\": [1]}` here.", `例如{"stray": "甲"}就可以。`,
		`It looks like {"stray": 1, ...} in short.`, `In Go, use interface{} for it.`, `Pick from [{"stray": 1}, 2, 3, 4, 5].`,
		`Fill in {name} and {0:.2f}, see [1] and [the guide](x).`, `A set such as {"red", "green"} is not JSON.`,
		"```python\nx = {\"stray\": 1}\n```", `The form {kind: word, child: {"stray": 1}} is loose.`,
		`It calls find(filter={"stray": 1}) and reads cfg["stray"].`,
	}
	reasoningTags = [][2]string{
		{"<think>", "</think>"}, {"<seed:thinking>", "</seed:thinking>"}, {"<Thought>", "</Thought>"}, {"[THINK]", "[/THINK]"},
		{"<reasoning>", "</reasoning>"}, {"◁think▷", "◁/think▷"}, {"<|channel>thought\n", "<channel|>"},
		{"<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"},
	}
	settings = [][2]string{{"", ""}, {"Answer: ", " Done."}, {"结果：", "。"}, {"- ", ""}, {"```json\n", "\n```"}, {"<result>", "</result>"}}
)

func TestAnAnswerInProseReadsAsThatAnswerAlone(t *testing.T) {
	talk := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(strays), 0, 3), func(lines []string) string {
		return strings.Join(append(lines, ""), "\n")
	})
	rapid.Check(t, func(t *rapid.T) {
		answer := `{"answer": ` + proptest.Document().Draw(t, "answer") + `}`
		var text string
		if rapid.Bool().Draw(t, "reasons") {
			tags := rapid.SampledFrom(reasoningTags).Draw(t, "tags")
			text = tags[0] + talk.Draw(t, "reasoning") + "{\"answer\": \"draft\"}\n" + tags[1]
		}
		setting := rapid.SampledFrom(settings).Draw(t, "setting")
		text += talk.Draw(t, "before") + setting[0] + answer + setting[1] + "\n" + talk.Draw(t, "after")

		if got, want := summary(text), summary(answer); got != want {
			t.Fatalf("%s\n got %s\nwant %s", text, got, want)
		}
		events := strings.Join(transcript(bytesOf(text)), "\n")
		if n := strings.Count(events, string(partial.DocumentOpened)); n != 1 {
			t.Fatalf("%s\nopened %d documents:\n%s", text, n, events)
		}
	})
}
