package lexer_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// example is a mention, which is the document only if nothing else seems to be the answer.
const example = `Like {"x":0} or so. `

// long is further than a peek can see.
var long = strings.Repeat("word ", 70)

func TestWhereADocumentBegins(t *testing.T) {
	checkReadings(t, []reading{
		{"~~~json\n{\"a\":1}\n~~~", `complete {"a":1}`},
		{"``` json\n[1]\n```", `complete [1]`},
		{"```json\n[1]\n```json\n[2]\n```", `complete [1] [2]`},
		{"```[1, 2]```", `complete [1,2]`},
		{"```\nfunc main() {\n\tgo run()\n}\n```\n{\"a\":1}", `complete {"a":1}`},
		{"```py\ns = \"```json\"\nd = {\"x\": 1}\n```\n{\"a\":1}", `complete {"a":1}`},
		{"````md\n```json\n{\"x\":1}\n```\n````\n{\"a\":1}", `complete {"a":1}`},
		{"Use ``` to fence, or ```code``` inline: {\"a\":1}", `complete {"a":1}`},
		{"Not ```python here\n{\"a\":1}", `complete {"a":1}`},
		{"```json\n// see [1] and {x}\n/* [2] */ # [3]\n{\"a\":1}\n```", `complete {"a":1}`},
		{"<THINK>{\"x\":1}</THINK>[1]", `complete [1]`},
		{"<|im_start|>{\"a\":1}<|im_end|>", `complete {"a":1}`},
		{"a < b {1, 2} {#id} {x: y} {0:.2f} ['tis] [[Page]] [{name}] [“A” by B] {\"a\":1}", `complete {"a":1}`},
		{"结果：｛“名”：1｝。", `complete {"名":1}`},
		{"So {a: -1} and {b: true} and { # c\n d: 1} and ['x', 1].", `complete {"a":-1} {"b":true} {"d":1} ["x",1]`},
		{`So {"` + long + `": 1}.`, `complete {"` + long + `":1}`},
		{"So [" + strings.Repeat("1, ", 30) + "1].", "complete [" + strings.Repeat("1,", 30) + "1]"},
		{"So [[1], 2].", `complete [[1],2]`},
		{"[1,\n2] done", `complete [1,2]`},
		{"[1, 2],\n[3, 4]", `complete [1,2] [3,4]`},
		{"[True, None, .5,]", `complete [true,null,0.5]`},
		{"[1] Smith, 2020\n[2]: https://example.com", `no_json`},
		{"So {", `no_json`},
		{"So {\"", `truncated`},
		{"[1, 2", `truncated`},
		{`{"a":1}{`, `truncated {"a":1}`},

		{example + "```js {\"a\":1}```", `no_json`},
	})
}

func TestARootThatClosedTooEarly(t *testing.T) {
	checkReadings(t, []reading{
		{"{\"a\": ?}\n{\"a\": 1, hmm\n</think>\n{\"a\":2}", `complete {"a":2}`},
		{"```json\n{\"a\":1}\n</think>[1] {\"a\":2}", `complete {"a":2}`},
		{`{"a":1}{"b":{}}}, "c": [{"d":1}]}` + "\n" + `{"e":1}`, `malformed {"a":1} {"e":1}`},
		{`{"code": "print("}")"}`, `malformed`},
		{`{"code": "s = "}"; }", "n": 1}`, `malformed`},
		{`Send "{"a":"b"}" or "c", "d".`, `complete {"a":"b"}`},
		{`{a:{b:1}}, c: 2}`, `malformed`},
		{`{"a":1}, note: 2 more follow, "later"`, `complete {"a":1}`},

		{`{]"a": 1, "items": [{"cost": 2}]`, `no_json`},
		{"It is {ok: no\n  old: {\"x\":0}}", `no_json`},
		{"{\"a\":1}\nNote: use } to close it.", `complete {"a":1}`},
		{"{\"a\":1}\nconfirm: false}", `malformed`},
		{"```json\n{\"a\":1} // a note\n, \"b\":2}\n```", `malformed`},
		{`{"a":1}; "b":2}`, `malformed`},
	})
}

func TestAPieceIsNoDocument(t *testing.T) {
	checkReadings(t, []reading{
		{`Result {status: error, data: {"id":7}}`, `no_json`},
		{`So {"a" {"id":7}}`, `no_json`},
		{`{first name: "A", boss: {"id":7}}`, `no_json`},
		{`So [name: "f", args: {"id":7}]`, `malformed`},
		{`So [abc, {"id":7}, 3]`, `malformed`},
		{`Sure "boss": {"id":7}}`, `malformed`},
		{`{"id":1}, {"id":2}]`, `malformed`},
		{"{\"a\":1}\n[[1,2]], [3,4]]", `malformed {"a":1}`},
		{`["a"], "` + long + `]", 5, null]`, `malformed`},
		{`{"a":"x"}"b":true}`, `malformed`},
		{`{"a":1}, b: no}`, `malformed`},
		{"{\"a\":{}}\nb: 2\n}", `malformed`},
		{example + "\n{approved: no}", `no_json`},
		{"\"a\": 1,\n\"b\":\n{\"id\":7}\n\nSo: {\"c\":1}", `complete {"c":1}`},
		{"{\"a\":1}\n\"a\": the count", `complete {"a":1}`},
		{`{"a":1}, then: {"b":2}}`, `malformed`},
		{`{"a":1}, then: {"b":2}`, `complete {"a":1} {"b":2}`},
		{`{"a":1}, {"b":2}}`, `complete {"a":1} {"b":2}`},
		{`{"a":1}, see [2] and "c"]`, `complete {"a":1}`},
		{`Start with "{" like so: {"a":1}`, `complete {"a":1}`},
		{`With the keys "a", "b": {"a":1}`, `complete {"a":1}`},
		{`[{'name': 'f'}], ['name': 'g']`, `malformed [{"name":"f"}]`},
	})
}

func TestReadingOnAfterAFault(t *testing.T) {
	checkReadings(t, []reading{
		{`{"a": ?, "s": "}", "t": '}', "c": {"x":1}} then: {"b":1}`, `malformed {"b":1}`},
		{`{"body": "{"id": 7}", "items": [{"x":1}]} {"b":1}`, `malformed {"b":1}`},
		{`{"a": ?}}, "c": {"x":1}} {"b":1}`, `malformed {"b":1}`},
		{"[{\"a\": \"x, \"b\": 2}]\n{\"b\":1}", `malformed {"b":1}`},
		{"{\"a\":1,\"a\":{\"x\":1}}{\"b\":1}", `malformed {"b":1}`},
	})
}

func TestMembersAfterAListMarker(t *testing.T) {
	checkReadings(t, []reading{
		{`- "a": {"c": 1}⏎- "b": ["x"]`, `no_json`},
		{`1. 'a': 1, 'b': {⏎"c": ["x"]⏎}`, `no_json`},
		{`- "a":⏎  {"c": 1}`, `no_json`},
		{example + `⏎* “a”: {"c": 1}`, `no_json`},
		{`- "a": "x" is the name⏎Answer: {"a": "x"}`, `complete {"a":"x"}`},
		{`- "a": the count, so: {"a": 1}`, `complete {"a":1}`},
		{`- Answer: {"a": 1}`, `complete {"a":1}`},
	})
}

func TestCodeHoldsNoDocuments(t *testing.T) {
	checkReadings(t, []reading{
		// A call.
		{`[find(city="Oslo", filter={"stars": 4}), g.h(a=[["x"]])]`, `no_json`},
		{`f(⏎  a={"x": 1},⏎  b=["y"]⏎)`, `no_json`},
		{`f(a=")", b='it\'s)', c=g(1), d={"x": 1}) gives {"y": 1}`, `complete {"y":1}`},
		{`f(a="C:\\") gives {"y": 1}`, `complete {"y":1}`},
		{`json!({"a": 1})`, `no_json`},
		{`f(甲（乙）, b={"x": 1})`, `no_json`},
		{`f(a)(b={"x": 1}) and m["k"]({"x": 1})`, `no_json`},
		{`以下是JSON(已格式化）：⏎{"a": 1}`, `complete {"a":1}`},
		{`天气(city={"a": 1})`, `no_json`},
		{"```json⏎f(a={\"x\": 1})⏎```", `no_json`},
		{`{"a": 1}, f(a={"a": 2})`, `complete {"a":1}`},

		// A subscript.
		{`m["a"]["b"], f(x)["k"], vec!["a"] and a_[0]["z"]`, `no_json`},
		{`<![CDATA[{"a": 1}]]>`, `no_json`},

		// Words.
		{`The item(s) (as JSON): ["a"]`, `complete ["a"]`},
		{`结果({"a": 1})是["红"]`, `complete {"a":1} ["红"]`},
		{`It is _["a"]_`, `complete ["a"]`},
		{"```json[\"a\"]```", `complete ["a"]`},
		{`size(27", boys' too): {"a": 1}`, `complete {"a":1}`},

		// Code with no closer.
		{`f(x⏎⏎{"a": 1}`, `complete {"a":1}`},
		{"f(\"x⏎```json⏎{\"a\": 1}⏎```", `complete {"a":1}`},
		{`f(x <answer>{"a": 1}</answer>`, `complete {"a":1}`},
		{`f("x</think>{"a": 1}`, `complete {"a":1}`},
		{"Use `f(` so: {\"a\": 1}", `complete {"a":1}`},
		{example + `f(x⏎{"a": 1}`, `no_json`},
		{example + `f(x={"k": {"z": 1}})`, `complete {"x":0}`},
	})
}

func TestNoArgumentOfAPythonCallIsADocument(t *testing.T) {
	forms := []string{"[find(a=%s)]", "g.h(1, b=(2, 3), c=%s)\nf()", "I would call f(\n  %s,\n) now."}
	rapid.Check(t, func(t *rapid.T) {
		argument, err := partial.Parse[partial.Value](proptest.Document().Draw(t, "argument"))
		if err != nil {
			t.Fatal(err)
		}
		text := fmt.Sprintf(rapid.SampledFrom(forms).Draw(t, "form"), argument)
		if got, _ := summary(text); got != "no_json" && !strings.Contains(text, "</think>") { // That tag ends code.
			t.Fatalf("%s\ngives %s", text, got)
		}
	})
}

func TestNoDamageToARootMakesAChildADocument(t *testing.T) {
	const child = `{"child": true}`
	roots := []struct{ head, rest string }{ // The head is the opener and the first member.
		{`{"approved": false`, `, "previous": ` + child + `}`},
		{"{\n  \"approved\": \"no\"", ",\n  \"previous\": [\n    " + child + "\n  ]\n}"},
		{`{approved: 1`, `, previous: ` + child + `, n: 2}`},
		{`{'approved': 'no'`, `, 'previous': ` + child + `}`},
		{`["no"`, `, ` + child + `]`},
		{"[\n  12", ",\n  " + child + ",\n  " + child + "\n]"},
	}
	slips := []string{"", "", "no", "?", "...", " ", `"`, `\`, "'", ":", ",", "=", "是", "{", "\n"}
	check := func(t *rapid.T, text string) {
		docs, _ := partial.Documents(text)
		for _, doc := range docs {
			if doc.Value.Member("child").Bool() || doc.Value.Index(0).Member("child").Bool() && strings.Contains(text, "previous") {
				t.Fatalf("%s\ngave the child %s", text, doc.Value)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, root := range roots {
			from := rapid.IntRange(0, len(root.head)).Draw(t, "from")
			to := rapid.IntRange(from, len(root.head)).Draw(t, "to")
			lead := rapid.SampledFrom([]string{"", "Here: ", "It is ", "```json\n"}).Draw(t, "lead")
			check(t, lead+root.head[:from]+rapid.SampledFrom(slips).Draw(t, "slip")+root.head[to:]+root.rest)

			// While a key and its colon are left, not even a cut before the closer gives the child.
			key, _, isObject := strings.Cut(root.head, ":")
			rest := root.rest[:len(root.rest)-1]
			if isObject {
				check(t, lead+key+": "+rapid.SampledFrom(slips).Draw(t, "value")+rest)
			}
			if isObject && strings.ContainsAny(key, `"'`) {
				check(t, root.head[1:]+rest)
			}
		}
	})
}

// proseParts are what the rules for prose look at.
var proseParts = []string{
	`{"a": 1}`, `["x"]`, `{`, `}`, `[`, `]`, `(`, `)`, `f(`, `cfg`, `天`, `k=`, `"a": `, `"`, `'`, `\`, `- `, `, `, `: `, ` `, "\n", "\n",
	"`", "```", "```json\n", "// ", "<think>", "</think>", "<|channel|>", "analysis", "final", "assistant", "<|end|>",
	"<tool_call>", "</tool_call>", "[TOOL_CALLS]", "[ARGS]", "<parameter=a>", "</parameter>", " to=functions.f", "call:f", "<|call|>",
}

func TestAnyProseReadsAlikeAtEverySplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(proseParts), 4, 16).Draw(t, "parts"), "")
		checkEverySplit(t, text, lexer.Options{})
		checkEverySplit(t, text, lexer.Options{InReasoning: true})
		checkEverySplit(t, text, lexer.Options{Arguments: true})
	})
}

func TestAnObjectInABrokenListIsNoDocument(t *testing.T) {
	checkReadings(t, []reading{
		{`[1, x, {"a": 1}]`, "no_json"},
		{`[1, x {"a": 1}]`, "no_json"},
		{`[1, x,⏎{"a": 1}, y z]`, "no_json"},
		{`[1, x, {"a": 1}`, "no_json"},
		{`For [0, n): {"a": 1}`, `complete {"a":1}`},
		{`See [1, p. 4]: {"a": 1}`, `complete {"a":1}`},
		{`For [0, n⏎{"a": 1}`, `complete {"a":1}`},
	})
}
