package lexer_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/lexer"
)

func Example() {
	l := lexer.New(lexer.Options{})
	for _, piece := range []string{`{"ci`, `ty": "苏`, `州", "days": 1`, `2,}`} {
		fmt.Printf("%s gives", piece)
		for _, token := range l.ScanString(piece) {
			fmt.Printf(" %s(%s)", token.Kind, token.Text)
		}
		fmt.Println()
	}
	// Output:
	// {"ci gives begin() object_start()
	// ty": "苏 gives key(city) string_piece(苏)
	// 州", "days": 1 gives string(州) key(days)
	// 2,} gives number(12) repaired() object_end() end()
}

// read spells the tokens of a text that is given size bytes at a time. See spell for the notation.
func read(l *lexer.Lexer, text string, size int) string {
	return spell(scanAll(l, chunks(text, size)...))
}

func TestTokens(t *testing.T) {
	strict := lexer.Options{Strict: true}
	tests := []struct {
		name, text string
		opts       lexer.Options
		want       string
	}{
		{"each kind", `{"a":[-1.5e3,true,false,null,"x"]}`, strict,
			"bare@0 object_start key:a array_start number:-1.5e3 true false null string:x array_end object_end end"},
		{"escapes", `{"\u006b\n":"\"\\\/\b\f\n\r\t\u6625\ud83c\udf38"}`, strict,
			"bare@0 object_start key:k\n string:\"\\/\b\f\n\r\t春🌸 object_end end"},
		{"lone surrogates", `"\ud83c\ud83c\udf38\udf38\ud83c"`, strict, "bare@0 string:\ufffd🌸\ufffd\ufffd end"},
		{"a sequence of scalars", `1 "a"null 2`, strict, "bare@0 number:1 end bare@2 string:a end bare@5 null end bare@10 number:2 end"},
		{"a number that may go on", `[12`, strict, "bare@0 array_start"},
		{"announced", `[12,true]`, lexer.Options{Announce: true}, "bare@0 array_start scalar:1 number:12 scalar:t true array_end end"},
		{"origins", "a: {}\n{}\n```json\n{}```", lexer.Options{},
			"prose:a:  inline@3 object_start object_end end prose:\n bare@6 object_start object_end end prose:\n markup:```json\n " +
				"fenced@17 object_start object_end end markup:```"},
		{"a mention comes again as prose", "a [[]] b", lexer.Options{},
			"prose:a  inline@2 array_start array_start array_end array_end end markup:[[]] prose: b"},
		{"members with no root", `"a": {}}`, lexer.Options{}, `markup:"a": {}} unread`},
		{"reasoning", "<think>{}</think>好", lexer.Options{}, "markup:<think> reasoning:{} markup:</think> prose:好"},
		{"starting in reasoning", "{}</think>", lexer.Options{InReasoning: true}, "reasoning:{} markup:</think>"},
		{"drafts", "{}</think>", lexer.Options{}, "bare@0 object_start object_end end drafts markup:</think>"},
		{"reopened", `{}, "a": []}`, lexer.Options{}, "bare@0 object_start object_end end reopened"},
		{"arguments", `x [1] {y}`, lexer.Options{Arguments: true},
			"prose:x  inline@2 array_start number:1 array_end end prose:  bare@6 object_start malformed"},
		{"repairs have offsets", "\ufeff{a：'b' /**/ “c”:\u3000[+1,None,],\"d\":\"\\d\t\"e\" f\"}}", lexer.Options{},
			"bare@3 unicode_space@0 object_start bare_key@4 key:a full_width@5 single_quotes@8 string:b comment@12 " +
				"missing_comma@17 curly_quotes@17 key:c unicode_space@25 array_start loose_number@29 number:1 python_literal@32 null " +
				"trailing_comma@36 array_end key:d string_piece: invalid_escape@44 string_piece:\\d control_character@46 " +
				"string_piece:\t inner_quote@47 string:\"e\" f object_end end extra_closer@54"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			l := lexer.New(test.opts)
			for size := 1; size <= len(test.text); size++ {
				if diff := cmp.Diff(test.want, read(l, test.text, size)); diff != "" {
					t.Fatalf("in pieces of %d (-want +got):\n%s", size, diff)
				}
				l.Reset()
			}
		})
	}
}

func TestModelOutputsAtEverySize(t *testing.T) {
	data, err := os.ReadFile("../partial/testdata/cases.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	l := lexer.New(lexer.Options{})
	for line := range bytes.Lines(data) {
		var output struct{ ID, Text string }
		if err := json.Unmarshal(line, &output); err != nil {
			t.Fatal(err)
		}
		l.Reset()
		want := read(l, output.Text, len(line))
		for size := 1; size < len(output.Text); size++ {
			l.Reset()
			if diff := cmp.Diff(want, read(l, output.Text, size)); diff != "" {
				t.Fatalf("%s in pieces of %d (-whole +pieces):\n%s", output.ID, size, diff)
			}
		}
	}
}

func TestStrictErrors(t *testing.T) {
	tests := []struct {
		text   string
		offset int64
		want   string
	}{
		{`{"a" 1}`, 5, `line 1, column 6: expected ':', found "1"`},
		{"{\n  \"名字\": 甲乙}", 14, `line 2, column 9: expected a value, found "甲乙"`},
		{`{"a":1,}`, 7, `line 1, column 8: expected a key, found "}"`},
		{`{'a':1}`, 1, `line 1, column 2: expected a key or '}', found "'"`},
		{`[,]`, 1, `line 1, column 2: expected a value or ']', found ","`},
		{`[1}`, 2, `line 1, column 3: expected ',' or ']', found "}"`},
		{`[tru]`, 1, `line 1, column 2: expected a value, found "tru"`},
		{`[01]`, 1, `line 1, column 2: "01" is not a JSON number`},
		{`[1.]`, 1, `line 1, column 2: "1." is not a JSON number`},
		{`[1e+]`, 1, `line 1, column 2: "1e+" is not a JSON number`},
		{`[2/3]`, 1, `line 1, column 2: "2/3" is not a JSON number`},
		{`[2*3]`, 2, `line 1, column 3: expected the end of the number, found "*"`},
		{`["\x"]`, 2, `line 1, column 3: expected one of "\/bfnrt, or u and four hex digits, after the backslash`},
		{`["\u12g4"]`, 2, `line 1, column 3: expected one of "\/bfnrt, or u and four hex digits, after the backslash`},
		{"[\"abcdefgh\x1f\"]", 10, `line 1, column 11: expected an escape, found the control character '\x1f' in a string`},
		{"[\"\xe4\xb8\"]", 2, `line 1, column 3: expected UTF-8, found the byte 0xe4; the text may be in another encoding`},
		{"[\"\xed\xa0\x80\"]", 2, `line 1, column 3: expected UTF-8, found the byte 0xed; the text may be in another encoding`},
		{"[\xff]", 1, `line 1, column 2: expected UTF-8, found the byte 0xff; the text may be in another encoding`},
		{strings.Repeat("[\"好\"]\n", 500) + strings.Repeat(`["好"]`, 500) + "?", 7500, `line 501, column 2501: expected a value, found "?"`},
	}
	for _, test := range tests {
		for _, size := range []int{1, 7, 1 << 20} {
			l := lexer.New(lexer.Options{Strict: true})
			tokens := read(l, test.text+" {}", size)
			err, ok := errors.AsType[*lexer.SyntaxError](l.Err())
			if !ok || err.Error() != test.want || err.Offset != test.offset {
				t.Errorf("%.20q in pieces of %d: got %#v, want %s at %d", test.text, size, l.Err(), test.want, test.offset)
			}
			if !strings.HasSuffix(tokens, "malformed") {
				t.Errorf("%.20q: tokens came after the error", test.text)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	tests := []struct {
		text      string
		opts      lexer.Options
		want, err string
	}{
		{`[["a"]]`, lexer.Options{MaxDepth: 2, MaxSize: 7}, "bare@0 array_start array_start string:a array_end array_end end", "<nil>"},
		{`[[["a"]]] {}`, lexer.Options{MaxDepth: 2}, "bare@0 array_start array_start", "nesting depth is over the limit of 2"},
		{`["a",［[]]]`, lexer.Options{MaxDepth: 1}, "bare@0 array_start string:a full_width@5", "nesting depth is over the limit of 1"},
		{"{}\n[\"a\",1,2,3]", lexer.Options{MaxSize: 8}, "bare@0 object_start object_end end prose:\n bare@3 array_start string:a number:1",
			"document size in bytes is over the limit of 8"},
	}
	for _, test := range tests {
		for size := 1; size <= len(test.text); size++ {
			l := lexer.New(test.opts)
			if got := read(l, test.text, size); got != test.want || fmt.Sprint(l.Err()) != test.err {
				t.Errorf("%s in pieces of %d: got %q and %v, want %q and %s", test.text, size, got, l.Err(), test.want, test.err)
			}
		}
	}
}

func TestCutHoldsBackALastNumber(t *testing.T) {
	l := lexer.New(lexer.Options{Strict: true})
	l.ScanString("25")
	if tokens := l.Cut(); len(tokens) > 0 {
		t.Errorf("got %v from a number that might have gone on", tokens)
	}
}

func TestNoAllocationPerToken(t *testing.T) {
	pieces := slices.Collect(slices.Chunk([]byte(`{"k\u00e9y": [1.5, 2 , true, "春\n\ud83c\udf38 “x”"], "b": null}`+"\n"), 3))
	l := lexer.New(lexer.Options{})
	scan := func() {
		for range 100 {
			for _, piece := range pieces {
				l.Scan(piece)
			}
		}
	}
	if allocations := testing.AllocsPerRun(5, scan); allocations > 0 {
		t.Errorf("%v allocations for 100 documents", allocations)
	}
}

func TestOmitRepairsLeavesOutOnlyTheirTokens(t *testing.T) {
	const text = "{a: 'x', // note\n b: [None,],}"
	kinds := func(opts lexer.Options) (kinds []lexer.Kind) {
		for _, token := range lexer.New(opts).ScanString(text) {
			kinds = append(kinds, token.Kind)
		}
		return kinds
	}
	all := kinds(lexer.Options{})
	want := slices.DeleteFunc(slices.Clone(all), func(k lexer.Kind) bool { return k == lexer.Repaired })
	if len(want) == len(all) {
		t.Fatal("the text needed no repair")
	}
	if diff := cmp.Diff(want, kinds(lexer.Options{OmitRepairs: true})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
