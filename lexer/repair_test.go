package lexer_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

func TestSlipsWithOneReading(t *testing.T) {
	checkReadings(t, []reading{
		{`[{"a":1}{"b":2} [3] "x" true]`, `complete [{"a":1},{"b":2},[3],"x",true]`},
		{"{a: 1\n b: 'x'\n c: 2 d: 3\"e\":4}", `complete {"a":1,"b":"x","c":2,"d":3,"e":4}`},
		{"{\"a\": [1\n2 // c\n3/* c */, 4 ]}", `complete {"a":[1,2,3,4]}`},
		{"[\"a\"\n null // c\n]", `complete ["a",null]`},
		{"{a: 1\n b: /* c */ 2}", `complete {"a":1,"b":2}`},
		{`{1: 'one', 'it's': 'rock 'n' roll', ‘k’: ‘the boys’ toys’}`, `complete {"1":"one","it's":"rock 'n' roll","k":"the boys’ toys"}`},
		{`{"a": "x = """, "b": ""Hi" she said"}`, `complete {"a":"x = \"\"","b":"\"Hi\" she said"}`},
		{`{"a": "3"x5" card", "b": "第3"章"完", "c": "27", wide"}`, `complete {"a":"3\"x5\" card","b":"第3\"章\"完","c":"27\", wide"}`},
		{`{"a": "他说"注意"：别动", "b": "说"好”了"}`, `complete {"a":"他说\"注意\"：别动","b":"说\"好”了"}`},
		{`["said "yes", then left", "f("}x")"]`, `complete ["said \"yes\", then left","f(\"}x\")"]`},
		{`{"a": "say "hi" ` + long + `"}`, `complete {"a":"say \"hi\" ` + long + `"}`},
		{`{"a": "s.join(" ") or " x " y"}`, `complete {"a":"s.join(\" \") or \" x \" y"}`},
		{`{"a": "\d \"x\" \u0041"}`, `complete {"a":"\\d \"x\" A"}`},
	})
}

func TestSlipsWithTwoReadingsOrNone(t *testing.T) {
	checkReadings(t, []reading{
		{`{"a": "low" | "mid" | "high"}`, `malformed`},
		{`["a", b, "c"]`, `malformed`},
		{`["a1", b, "c"]`, `malformed`},
		{`{a: "x1", b: undefined, c: "y"}`, `malformed`},
		{`{'a': 'x', b: undefined, c: 'y'}`, `malformed`},
		{`{"a"："x，"b"：2}`, `malformed`},
		{`{"a": ["x"}`, `malformed`},
		{`{"a": [1 2]}`, `malformed`},
		{`{"a": [1 /* c */ 2]}`, `malformed`},
		{`{"a": [truefalse]}`, `malformed`},
		{`{"a": 5 kg}`, `malformed`},
		{`{"a": 2031-04-05}`, `malformed`},
		{`{"a": 10:30}`, `malformed`},
		{`{"a": 27", "b": 1}`, `malformed`},
		{`{"a": 1, …}`, `malformed`},
		{`{"a": 1 / 2}`, `malformed`},
		{`{"a": "\\server\share"}`, `malformed`},
		{`{"a": "say "hi"}`, `malformed`},
		{"```json\n{\"a\": \"x\"\n```\n{\"b\":1}", `malformed {"b":1}`},
		{"{\"a\": \"\xff\"}", `malformed`},
	})
}

func TestACutIsNoSlip(t *testing.T) {
	checkReadings(t, []reading{
		{`{"a": "press "Save"`, `truncated`},
		{"{\"a\":1}\n\xef\xbd", `truncated {"a":1}`},
		{`{"a": Tr`, `truncated`},
		{`{"a": 1 /`, `truncated`},
		{`{"a": 1e`, `truncated`},
		{`{"a": 1, b`, `truncated`},
		{"{\"a\": \"\xe6\x98", `truncated`},
	})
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
	const text = `{"\beta": "x\times\ny \\frac \to"}`
	if got, err := summary(text, partial.LaTeX()); got != `complete {"\\beta":"x\\times\ny \\frac \\to"}` {
		t.Errorf("got %s (%v)", got, err)
	}
	checkEverySplit(t, text, lexer.Options{LaTeX: true})
	if got, err := summary(`["\times"]`, partial.LaTeX(), partial.Strict()); got != `complete ["\times"]` {
		t.Errorf("in strict mode, got %s (%v)", got, err)
	}
}

func TestMarkdownsUnderscore(t *testing.T) {
	checkReadings(t, []reading{
		{`["get\_time", "\_\_init\_\_\n"]`, `complete ["get_time","__init__\n"]`},
		{`["C:\_build", "\alpha\_1"]`, `complete ["C:\\_build","\\alpha\\_1"]`},
		{`["src\_build\dist"]`, `malformed`},
		{`["a\_b \times c"]`, `malformed`},
	})
}

func TestAStringIsHeldFromACommandUntilItsReadingIsKnown(t *testing.T) {
	p := partial.NewParser()
	var got []string
	for _, piece := range []string{`["a\n`, `b \fr`, `ac{1}`, `{2} \p`, `i x`, `", "c\tan`, ` d`, `"]`} {
		if _, err := p.WriteString(piece); err != nil {
			t.Fatal(err)
		}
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

		// Four quotes may be a string that begins with a docstring.
		{`{"a": """"Doc.""""}`, `malformed`},
		{`{"a": """"⏎Doc.⏎"""⏎x = """y""""}`, `malformed`},
		{`{"a": """", "b": 1}`, `complete {"a":"\"\"","b":1}`},

		// A quote may belong after the comma.
		{`{"a": "Oslo," "b": 1}`, `malformed`},
		{`["甲，" // c⏎ "乙"]`, `malformed`},
		{`["a,", 1⏎"b", ["c," ] "d"]`, `complete ["a,",1,"b",["c,"],"d"]`},

		// A mark may join two strings.
		{`{"a": "Hi " + name + "!"}`, `malformed`},
		{`{'a': 'Hi '+name}`, `malformed`},
		{`{"a": "x".upper() + "!"}`, `malformed`},
		{`{"a": "1 + 2 is "three" +"}`, `malformed`},
		{`{"a": "1 +", "b": "say "x" to 1 + 2"}`, `complete {"a":"1 +","b":"say \"x\" to 1 + 2"}`},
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

func TestACommentThatMayStandForData(t *testing.T) {
	checkReadings(t, []reading{
		{`{"a": [100,⏎// ... 47 more⏎]}`, `malformed`},
		{`{"a": [1, /**⏎ * ... more⏎ */ 9]}`, `malformed`},
		{`{"a": [1, /// ...⏎9]}`, `malformed`},
		{`{"a": [1, /**/ 9]}`, `complete {"a":[1,9]}`},
		{`{"a": [1, /* … */ 9]}`, `malformed`},
		{`{"a": [1, # (...)⏎ 9]}`, `malformed`},
		{`{"a": [/* ids */]}`, `malformed`},
		{`{"a": { // none⏎ // at all⏎}}`, `malformed`},
		{`{"a": (1, 2,⏎ // more⏎)}`, `malformed`},
		{`{"a": [1⏎ /* more */ ,\n]}`, `malformed`},
		{`{"a": 1,⏎ // "b": 2⏎}⏎{"c": [1]}`, `malformed {"c":[1]}`},

		{`{"a": [ // first⏎ 1,⏎ // wait...⏎ [] // last⏎]}`, `complete {"a":[1,[]]}`},
		{`{"a":⏎ // none⏎ [], "b"⏎ /* c */ : {}}`, `complete {"a":[],"b":{}}`},
		{`{"a": [1⏎ // two⏎ , 2]}`, `complete {"a":[1,2]}`},
		{`{"a": 1` + strings.Repeat(" ", 60) + `// one⏎}`, `complete {"a":1}`},
		{`{"a": 1⏎` + strings.Repeat(" ", 60) + `// more⏎}`, `malformed`},
		{`{"a": [1,⏎ // more`, `truncated`},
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

func TestWhichRepairsAreReported(t *testing.T) {
	tests := []struct{ text, want string }{
		// A string, or a run of comments, reports each kind once.
		{`["` + strings.Repeat("a\n\\d \"b\" \\x41 \\frac ", 1000) + `"]`, "control_character invalid_escape inner_quote foreign_escape latex"},
		{`["C:\apps", "\033" /**/ /**/, /**/ 1]`, "invalid_escape foreign_escape comment comment"},

		// Two kinds mark the slips whose reading is only likely, and come beside the usual kind.
		{`["app\[id]\route.ts"]`, "invalid_escape mixed_escapes"},
		{`["\d\u000d"]`, "invalid_escape mixed_escapes"},
		{`["\d \" \u0041", "\r"]`, "invalid_escape"},
		{`["/tmp/" "cache"]`, "missing_comma adjacent_strings"},
		{`['a' /* c */⏎'b']`, "single_quotes comment missing_comma adjacent_strings single_quotes"},
		{`["a" 1⏎"b"⏎["c"] "d"]`, "missing_comma missing_comma missing_comma missing_comma"},
		{`{"a": "x" "b": "y"}`, "missing_comma"},
	}
	for _, test := range tests {
		var kinds []string
		for _, token := range scanAll(lexer.New(lexer.Options{Arguments: true}), lineBreaks(test.text)) {
			if token.Kind == lexer.Repaired {
				kinds = append(kinds, token.Repair.String())
			}
		}
		if diff := cmp.Diff(test.want, strings.Join(kinds, " ")); diff != "" {
			t.Errorf("%.40s (-want +got):\n%s", test.text, diff)
		}
	}
}
