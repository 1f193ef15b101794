package partial_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

func TestErrors(t *testing.T) {
	tests := []struct {
		text    string
		opts    []partial.Option
		outcome partial.Outcome
		want    string
	}{
		{"Sure:\n{\"金额\": [1, 3万]}", nil, partial.Malformed, `malformed JSON at line 2, column 12, in /金额: "3万" is not a JSON number`},
		{`{"a": {"b": 1, "b": 2}}`, nil, partial.Malformed, `malformed JSON at line 1, column 17, in /a/b: the key "b" is repeated`},
		{`{"a": {}}, "b": 1}`, nil, partial.Malformed,
			"malformed JSON at line 1, column 10, in the document: the JSON goes on after the root's closer, so it closed too early or its opener is missing"},
		{"[1,] [2]", []partial.Option{partial.Strict()}, partial.Malformed, `malformed JSON at line 1, column 4, in the document: expected a value, found "]"`},
		{`{"summary": `, nil, partial.Truncated, "output cut by the end of the text inside /summary, after 12 bytes"},
		{"{\"a\": ?}\n{\"\\u001b\": [", nil, partial.Truncated, `output cut by the end of the text inside /\x1b, after 21 bytes`},
		{"\n Sorry,\nno.", nil, partial.NoJSON, `no JSON document in the text "Sorry,\nno."`},
		{strings.Repeat("不", 99), nil, partial.NoJSON, `no JSON document in the text "` + strings.Repeat("不", 26) + `…"`},
		{" ", nil, partial.NoJSON, "no JSON document: the text is empty"},
		{`{"a":1} {"a":2}`, nil, partial.Invalid, "invalid JSON in the document: expected one document, found different ones at bytes 0 and 8"},
		{`[[[1]]]`, []partial.Option{partial.MaxDepth(2)}, partial.Failed, "nesting depth is over the limit of 2"},
		{`["abcdef"]`, []partial.Option{partial.MaxSize(9)}, partial.Failed, "document size in bytes is over the limit of 9"},
		{`[1.2345]`, []partial.Option{partial.MaxDigits(4)}, partial.Failed, "number of digits is over the limit of 4"},
		{`[1e-99999999999999999999]`, nil, partial.Failed, "exponent of a number is over the limit of 1000"},
	}
	for _, test := range tests {
		_, err := partial.Parse[any](test.text, test.opts...)
		if partial.OutcomeOf(err) != test.outcome || fmt.Sprint(err) != test.want {
			t.Errorf("%q\n got %s: %v\nwant %s: %s", test.text, partial.OutcomeOf(err), err, test.outcome, test.want)
		}
		checkEverySplit(t, test.text, test.opts...)
	}
}

func TestCaretIsUnderTheFault(t *testing.T) {
	_, err := partial.Documents("{\n\t\"城市\": 苏州}")
	want := &partial.SyntaxError{
		Offset: 13, Line: 2, Column: 8, Path: "/城市", Kind: lexer.UnexpectedWord, Cause: `expected a value, found "苏州"`,
		Excerpt: "\\t\"城市\": 苏\n          ^",
	}
	if diff := cmp.Diff(want, err); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOneOfSeveral(t *testing.T) {
	const text = `First: {"n": 1}, so: {"n": 2}`
	type doc struct{ N int }
	if _, err := partial.Parse[doc](text); !errors.Is(err, partial.ErrExtraDocument) {
		t.Errorf("got %v, want ErrExtraDocument", err)
	}
	first, _ := partial.Parse[doc](text, partial.First())
	last, _ := partial.Parse[doc](text, partial.Last())
	same, _ := partial.Parse[doc](`{"n": 3, "m": 0} {"m": 0, "n": 3}`)
	sameOnceReplaced, _ := partial.Parse[doc](`{"n": 0, "n": 4} {"n": 4}`, partial.AllowDuplicateKeys())
	if diff := cmp.Diff([]doc{{1}, {2}, {3}, {4}}, []doc{first, last, same, sameOnceReplaced}); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTheTypeAdmitsOtherRoots(t *testing.T) {
	primes, _ := partial.Parse[[]int]("The primes are [2, 3, 5] of course.")
	answer, _ := partial.Parse[*int]("It took 7 steps:\n```json\n42\n```")
	word, _ := partial.Parse[string]("\"a \"b\" c\"\n")
	yes, _ := partial.Parse[bool]("True story:\nTrue")
	if got := fmt.Sprint(primes, *answer, word, yes); got != `[2 3 5] 42a "b" ctrue` {
		t.Errorf("got %s", got)
	}
	if _, err := partial.Parse[[]int](`{"a": 1}`); !errors.Is(err, partial.ErrInvalid) {
		t.Errorf("a document of the wrong kind gives %v", err)
	}
}

// Each line has a document's index, origin, start, end and repairs.
func TestDocumentsTellWhereAndHow(t *testing.T) {
	docs, err := partial.Documents("{a: 1}}\nor:[\"b\"]")
	var got []string
	for _, doc := range docs {
		got = append(got, fmt.Sprint(doc.Index, doc.Origin, doc.Start, doc.End, doc.Repairs))
	}
	if diff := cmp.Diff([]string{"0 bare 0 6 [{bare_key 1} {extra_closer 6}]", "1 inline 11 16 []"}, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestWithdrawalReachesTheCursor(t *testing.T) {
	got := transcript([]string{`{}`, `</think>{}{}, "a":1}`})
	want := []string{
		"document_opened bare at 0", "value_opened  {}", "value_closed  {}", "document_closed  {}", "withdrawn from 0",
		"was_reasoning  null", "prose  </think>",
		"document_opened bare at 10", "value_opened  {}", "value_closed  {}", "document_closed  {}",
		"document_opened bare at 12", "value_opened  {}", "value_closed  {}", "document_closed  {}", "withdrawn from 2",
	}
	if diff := cmp.Diff(want, got[:len(got)-1]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWritesAfterTheEndFail(t *testing.T) {
	p := engine.NewParser()
	write(t, p, "{a: 1, b: 2,}")
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := p.WriteString("{}"); err == nil {
		t.Error("a write after Close succeeded")
	}
	if diff := cmp.Diff(map[lexer.RepairKind]int{lexer.BareKey: 2, lexer.TrailingComma: 1}, p.Repairs()); diff != "" {
		t.Errorf("repairs (-want +got):\n%s", diff)
	}
}

func TestFaultsAreBoundedAndKeepTheGravest(t *testing.T) {
	p := engine.NewParser()
	write(t, p, strings.Repeat("{\"a\": ?}\n", 100)+`{"a`)
	if err := p.Close(); !errors.Is(err, partial.ErrTruncated) || len(p.Faults()) != 17 {
		t.Errorf("got %v and %d faults", err, len(p.Faults()))
	}
}

// noNulls is a schema that turns false into 0, and refuses null.
type noNulls struct{}

var validated = partial.Validate(engine.NewSchema(0, func() engine.Checker { return noNulls{} }))

func (noNulls) Pass([]lexer.Token) int { return 0 }
func (noNulls) Held() int              { return 0 }

func (noNulls) Check(doc engine.Draft, token *lexer.Token) error {
	if token.Kind != lexer.False && token.Kind != lexer.Null {
		return doc.Add(token)
	}
	err := errors.Join(
		doc.Add(&lexer.Token{Kind: lexer.Number, Text: []byte("0")}),
		doc.Add(&lexer.Token{Kind: lexer.Repaired, Repair: lexer.Coerced, Offset: token.Offset}),
	)
	if token.Kind == lexer.Null {
		return &partial.InvalidError{Problems: []partial.Problem{{Path: doc.Snapshot().Last().Path(), Message: "is null"}}}
	}
	return err
}

// Each result is an outcome, followed by the good documents.
func TestCheckers(t *testing.T) {
	tests := []struct{ text, want string }{
		{`{"a": false}`, `complete {"a":0}`},
		{`{"a": null, "b": {}} {"c": 1}`, `invalid {"c":1}`},
		{`{"a": null, "b": ?}`, `malformed`},
		{`{"a": null, "b": `, `truncated`},
		{`{"a": 1, "a": 2}`, `malformed`},
		{`{"a": 1e1001} {}`, `failed`},
	}
	for _, test := range tests {
		if got := summary(test.text, validated); got != test.want {
			t.Errorf("%s: got %s, want %s", test.text, got, test.want)
		}
		checkEverySplit(t, test.text, validated)
	}

	got := transcript([]string{`["a", null]`}, validated)
	want := `document_failed ["a"] invalid JSON in /1: is null {"Problems":[{"Path":"/1","Message":"is null"}],"Excerpt":"[\"a\", n","Err":null}`
	if len(got) != 7 || got[5] != want {
		t.Errorf("what the checker refused was seen:\n%s", strings.Join(got, "\n"))
	}
}
