package partial_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// A reading is a text, in which ⏎ is a line break, and its summary.
type reading struct{ text, want string }

func checkReadings(t *testing.T, readings []reading, opts ...partial.Option) {
	t.Helper()
	for _, r := range readings {
		text := strings.ReplaceAll(r.text, "⏎", "\n")
		if got := summary(text, opts...); got != r.want {
			_, err := partial.Documents(text, opts...)
			t.Errorf("%s\n got %s (%v)\nwant %s", r.text, got, err, r.want)
		}
		checkEverySplit(t, text, opts...)
	}
}

func TestLaTeXAndOtherBackslashes(t *testing.T) {
	checkReadings(t, []reading{
		// Anything that JSON does not allow, before or after, keeps a command whole.
		{`["\times \d"]`, `complete ["\\times \\d"]`},
		{`["\theta is "half" of it"]`, `complete ["\\theta is \"half\" of it"]`},
		{`["a⏎\nu \to \rho\right)\boxed2"]`, `complete ["a\n\\nu \\to \\rho\\right)\\boxed2"]`},
		{`["\triangleABC⏎\textra"]`, `complete ["\\triangleABC\n\textra"]`},
		{`{'a': '\frac12'}`, `complete {"a":"\\frac12"}`},
		{`{"\beta \pi": 1}`, `complete {"\\beta \\pi":1}`},
		{`["\beta ` + strings.Repeat(`\u6625\"`, 50) + `\pi"]`, `complete ["\\beta ` + strings.Repeat(`春\"`, 50) + `\\pi"]`},

		// A valid string stays as it is, whatever its neighbours need.
		{`{"\beta": "\times"⏎"b": "\pi\times",}`, `complete {"\u0008eta":"\times","b":"\\pi\\times"}`},
		{`["\neq \u0041 \" \\"]`, `complete ["\neq A \" \\"]`},

		// Other escapes stay escapes, where the string is clearly LaTeX.
		{`["\(x\)\nnext\tthen\nequal \\(y\\)"]`, `complete ["\\(x\\)\nnext\tthen\nequal \\(y\\)"]`},
		{`["So:\n$2\pi r$"]`, `complete ["So:\n$2\\pi r$"]`},
		{`["\mine{x}\nDone"]`, `complete ["\\mine{x}\nDone"]`},
		{`["\(a \ne 0\) \ne.g. this\nmid = 1.\nu = 2"]`, `complete ["\\(a \\ne 0\\) \ne.g. this\nmid = 1.\nu = 2"]`},
		{`["\begin{x} 1 \\ 2\\3 \\\\ \\alpha \end{x} \\"]`, `complete ["\\begin{x} 1 \\\\ 2\\\\3 \\\\ \\alpha \\end{x} \\"]`},

		// Some commands are also an escape and a name. The text around them decides, or nothing does.
		{`["f("a") {\n\tr := 1\n\text, o := 2\n\t\top++\r\nu()}"]`, `complete ["f(\"a\") {\n\tr := 1\n\text, o := 2\n\t\top++\r\nu()}"]`},
		{`["⏎$x\to 0$\n\text{so}"]`, `complete ["\n$x\\to 0$\n\\text{so}"]`},
		{`["⏎h\nu"]`, `complete ["\nh\\nu"]`},
		{`["⏎h\nu\n\pi"]`, `complete ["\nh\\nu\n\\pi"]`},
		{`["so "x"\nv = 1\nu = 2"]`, `malformed`},

		// Paths and patterns are not LaTeX.
		{`["C:\temp\log"]`, `malformed`},
		{`["C:\log\temp"]`, `malformed`},
		{`["src\beta\new\data"]`, `malformed`},
		{`["\d+\n"]`, `malformed`},
		{`["\bword\(\)"]`, `malformed`},
		{`["C:\data\text"]`, `complete ["C:\\data\\text"]`},

		{`{"a\_b": "\x41 a\_b"}`, `complete {"a_b":"\\x41 a\\_b"}`},
	})
}

func TestLaTeXOption(t *testing.T) {
	checkReadings(t, []reading{
		{`{"\beta": "x\times\ny \\frac \to"}`, `complete {"\\beta":"x\\times\ny \\frac \\to"}`},
	}, partial.LaTeX())
	checkReadings(t, []reading{{`["\times"]`, `complete ["\times"]`}}, partial.LaTeX(), partial.Strict())
}

func TestAStringIsHeldFromACommandUntilItsReadingIsKnown(t *testing.T) {
	p := partial.NewParser()
	var got []string
	for _, piece := range []string{`["a\n`, `b \fr`, `ac{1}`, `{2} \p`, `i x`, `", "c\tan`, ` d`, `"]`} {
		write(t, p, piece)
		got = append(got, p.Snapshot().Last().Text())
	}
	want := []string{"a", "a\nb ", "a\nb ", "a\nb \\frac{1}{2} ", "a\nb \\frac{1}{2} \\pi x", "c", "c", "c\tan d"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("texts (-want +got):\n%s", diff)
	}
}

func TestMissingClosingQuote(t *testing.T) {
	checkReadings(t, []reading{
		{"{\r\n\t\"a\": \"x\r\n\t\"b\": \"y\r\n\t\"c\": []}", `complete {"a":"x","b":"y","c":[]}`},
		{`{⏎  "a": "x⏎y "z".⏎  ⏎  "b": 1}`, `complete {"a":"x\ny \"z\".","b":1}`},
		{`{⏎  "a": "x⏎⏎y⏎⏎"b": 1}`, `complete {"a":"x\n\ny","b":1}`},
		{`{⏎  'a': 'x⏎  'b': 1}`, `complete {"a":"x","b":1}`},
		{`{⏎  "a": "` + strings.Repeat("x ", 600) + `y⏎  "b": 1}`, `complete {"a":"` + strings.Repeat("x ", 600) + `y","b":1}`},
		{`{⏎  "a": "x⏎  "b" y"}`, `complete {"a":"x\n  \"b\" y"}`},

		{`{⏎  "a": "x⏎    "b": 1}`, `malformed`},
		{`{⏎  "a": "x⏎"b": 1}`, `malformed`},
		{`{⏎  "a": "x,⏎  "b": 1}`, `malformed`},
		{`{⏎  "a": "x = {⏎  "b": 1}"}`, `malformed`},
		{`{⏎  "a": "x⏎  "b": some words"}`, `malformed`},
		{`{⏎  "a": "x "y⏎  "b": 1}`, `malformed`},
		{`[⏎  "x⏎  "b": 1]`, `malformed`},
	})
}

func TestQuotes(t *testing.T) {
	checkReadings(t, []reading{
		{`{"a": """say "hi"""", "b": """""", 'c': '''it's'''}`, `complete {"a":"say \"hi\"","b":"","c":"it's"}`},
		{`["""f("a", "b")\n"": 1⏎""" ]`, `complete ["f(\"a\", \"b\")\n\"\": 1\n"]`},
		{`{"a": """, "b": """}`, `malformed`},
		{`{"a": """def f():⏎  """doc"""⏎"""}`, `malformed`},

		{`["„a“ „b” „c", d", "e"]`, `complete ["„a“ „b” „c\", d","e"]`},
		{`{„a“: „b", "c": „d”}`, `complete {"a":"b","c":"d"}`},
		{`["„a", 1, "„b", "c"]`, `complete ["„a",1,"„b","c"]`},

		{`["8x10" print", "a 2.5" disk", "屏幕27"的"]`, `complete ["8x10\" print","a 2.5\" disk","屏幕27\"的"]`},
		{`["x_1" w", "c"]`, `malformed`},
		{`{"a": "call f("x", "y") on ["p", "q"] now", "b": 1}`, `complete {"a":"call f(\"x\", \"y\") on [\"p\", \"q\"] now","b":1}`},
		{`{"a": "say "hi", "b": "c"}`, `malformed`},

		{`{"a": "s = "" or f("") or " failed: " in e"}`, `complete {"a":"s = \"\" or f(\"\") or \" failed: \" in e"}`},
		{`{"a": "def f():⏎  """Do."""⏎  pass"}`, `complete {"a":"def f():\n  \"\"\"Do.\"\"\"\n  pass"}`},
		{`{"a": "say ""hi"""}`, `malformed`},
		{`["a "" b"]`, `malformed`},

		{`["甲"、"乙"、"丙"]`, `malformed`},
		{`["x"; "y"]`, `malformed`},
		{`{"a": "First. " +⏎ "Second."}`, `malformed`},
		{`["选"甲"、"乙"", "split on ";" here"]`, `complete ["选\"甲\"、\"乙\"","split on \";\" here"]`},
	})
}

func TestCommentsBesideQuotes(t *testing.T) {
	checkReadings(t, []reading{
		{`["a"//c⏎,"b"# c⏎,"c"/*c*/]`, `complete ["a","b","c"]`},
		{`{"a": "x" // not "y"⏎}`, `complete {"a":"x"}`},
		{`{"a": "ls "/*.go" or "//host/` + strings.Repeat("x", 80) + `" now"}`, `complete {"a":"ls \"/*.go\" or \"//host/` + strings.Repeat("x", 80) + `\" now"}`},
		{`["use "/* x */" here"]`, `complete ["use \"/* x */\" here"]`},
		{`{"a": "split on " # " and stop.",⏎"b": 2}`, `malformed`},
		{`{"a": "write "// x" here",⏎"b": 2}`, `malformed`},
		{`{"a": "f("x")⏎"⏎# more",⏎"b": 2}`, `malformed`},
		{`{"a": 1 #c⏎}`, `malformed`},
	})
}

func TestTuples(t *testing.T) {
	checkReadings(t, []reading{
		{`{"a": ((1, "x"), ('y',), (), ([2], {"b": None} , ))}`, `complete {"a":[[1,"x"],["y"],[],[[2],{"b":null}]]}`},
		{`[(1, 2), (3, 4)]`, `complete [[1,2],[3,4]]`},
		{`["1", (2, 3)]`, `complete ["1",[2,3]]`},
		{`{"a": (1)}`, `malformed`},
		{`{"a": ([1, 2])}`, `malformed`},
		{`{"a": ("x" "y", 1)}`, `malformed`},
		{`{"a": (1, 2]}`, `malformed`},
		{`{"a": (]}`, `malformed`},
		{`{"a": [1, 2)}`, `malformed`},
		{`{"a": ((1, x))}⏎{"b": 1}`, `malformed {"b":1}`},
		{`{"a": (1, 2`, `truncated`},
	})
}

func TestEscapedSyntax(t *testing.T) {
	checkReadings(t, []reading{
		{`{"a":\t1\r\n, "b": "2",\n "c": "x"\n "d": [true\n,"y"\n]\n}`, `complete {"a":1,"b":"2","c":"x","d":[true,"y"]}`},
		{`["print("\n")"]`, `complete ["print(\"\n\")"]`},
		{`{"a": \"x\", \"b\": 1}`, `complete {"a":"x","b":1}`},
		{`{"a": \"C:\\new\"}`, `malformed`},
		{`{"a": \"x", "b": 1}`, `malformed`},
		{`{\n  \"a\": [\n1]}`, `complete {"a":[1]}`},
	})
}

func TestADocumentInsideAString(t *testing.T) {
	checkReadings(t, []reading{
		{`"{\n \"a\\\"\": \"\\frac \\\\ \u6625\\u6625\\ud83c\\udf38\\ud83c“\"}\n"`, `complete {"a\"":"\u000crac \\ 春春🌸�“"}`},
		{`"[{\u0022a\u0022:1}]"`, `complete [{"a":1}]`},
		{`"[1, true]"`, `complete [1,true]`},
		{"```json⏎\"{}\"⏎```", `complete {}`},
		{`"{\"a\": 1} and more"`, `malformed`},
		{`"{\"a\": \"x"`, `malformed`},
		{`"{\"a\": \"\\d\"}"`, `malformed`},
		{`"{\"a\": 1}`, `truncated`},
		{`"[1] is a note"⏎{"a": 1}`, `complete {"a":1}`},
	})
}

func TestAStringOrARunReportsEachKindOfRepairOnce(t *testing.T) {
	docs, err := partial.Documents(`["` + strings.Repeat("a\n\\d \"b\" \\x41 \\frac ", 1000) + `", "C:\apps", "\033" /**/ /**/, /**/ 1]`)
	if err != nil {
		t.Fatal(err)
	}
	var got []lexer.RepairKind
	for _, repair := range docs[0].Repairs {
		got = append(got, repair.Kind)
	}
	want := []lexer.RepairKind{
		lexer.ControlCharacter, lexer.InvalidEscape, lexer.InnerQuote, lexer.ForeignEscape, lexer.LaTeX,
		lexer.InvalidEscape, lexer.ForeignEscape, lexer.Comment, lexer.Comment,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("repairs (-want +got):\n%s", diff)
	}
}
