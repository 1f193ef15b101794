package partial_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/partial"
)

type Base struct {
	ID     int `json:"id"`
	Hidden string
	Tie    int
}

type Extra struct {
	Note string `json:"note"`
	Tie  int
}

type private struct{ Promoted bool }

type everything struct {
	Base
	*Extra
	private
	Hidden  string
	Skipped string  `json:"-"`
	Small   int8    `json:"small,omitempty"`
	Count   uint16  `json:"count,string"`
	Quoted  string  `json:"quoted,string"`
	Flag    *bool   `json:"flag,string"`
	Ratio   float32 `json:"比率"`
	Text    **string
	Pair    [2]int
	List    []string
	Rows    []*everything
	ByName  map[string][]Base
	ByID    map[int]string
	ByAddr  map[netip.Addr]uint
	Any     any
	Raw     json.RawMessage
	Number  json.Number
	Bytes   []byte
	When    time.Time
	Times   []*time.Time
	Addr    netip.Addr
	Last    int
}

var (
	keysOfEverything = []string{
		"id", "Hidden", "Tie", "NOTE", "Promoted", "Skipped", "-", "small", "count", "quoted", "flag", "比率", "text", "Pair",
		"List", "Rows", "ByName", "ByID", "ByAddr", "Any", "Raw", "Number", "Bytes", "When", "Times", "Addr", "unknown",
	}
	someValues = []string{
		`null`, `true`, `0`, `-7`, `300`, `1.5`, `1e2`, `1e99`, `""`, `"12"`, `"007"`, `"true"`, `"null"`, `"\"x\""`, `"aGk="`, `"春"`,
		`"2031-04-05T10:00:00Z"`, `"127.0.0.1"`, `[]`, `[1]`, `[1,2]`, `["a",null]`, `["2031-04-05T10:00:00Z",null]`, `{}`,
		`[{"id":1,"list":["x"]},null]`, `{"1":"a","-2":"b"}`, `{"a":[{"id":1},{"ID":2}],"b":null}`, `{"::1":1}`, `{"a":{"b":[1,"c",{}]}}`,
	}
	sameDecoding = cmp.Options{cmp.AllowUnexported(everything{}), cmpopts.EquateComparable(netip.Addr{})}
)

// checkAgainstStandard decodes a text whole, and a byte at a time.
func checkAgainstStandard(t tb, text string) {
	t.Helper()
	var want, grown everything
	wantErr := json.Unmarshal([]byte(text), &want)
	got, err := partial.Parse[everything](text)

	decoder := partial.NewDecoder(&grown)
	var grownErr error
	everyCut(t, text, nil, func(_ int, snapshot partial.Value) { grownErr = decoder.Update(snapshot) })

	// A growing value stops at its first problem, and a whole one goes on to name the others.
	if (err == nil) != (wantErr == nil) || !strings.HasPrefix(fmt.Sprint(err), fmt.Sprint(grownErr)) {
		t.Fatalf("%s: got %v whole and %v growing; encoding/json gives %v", text, err, grownErr, wantErr)
	}
	if diff := cmp.Diff([]everything{want, want}, []everything{got, grown}, sameDecoding); err == nil && diff != "" {
		t.Fatalf("%s, whole and growing (-want +got):\n%s", text, diff)
	}
}

func TestDecodingFollowsEncodingJSON(t *testing.T) {
	fitting := map[string][]string{}
	for _, key := range keysOfEverything {
		for _, value := range someValues {
			text := fmt.Sprintf(`{%q:%s,"Last":1}`, key, value)
			checkAgainstStandard(t, text)
			if json.Unmarshal([]byte(text), &everything{}) == nil {
				fitting[key] = append(fitting[key], value)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		text := `{"Last":1}`
		for _, key := range rapid.SliceOfDistinct(rapid.SampledFrom(keysOfEverything), rapid.ID).Draw(t, "keys") {
			text = fmt.Sprintf(`{%q:%s,%s`, key, rapid.SampledFrom(fitting[key]).Draw(t, key), text[1:])
		}
		checkAgainstStandard(t, text)
		checkAgainstStandard(t, `{"Rows":[`+text+","+text+`]}`)
	})
}

func TestDecodingErrors(t *testing.T) {
	tests := map[string]string{
		`{"Rows":[{"id":"7"}]}`:       "/Rows/0/id: expected an integer, found a string",
		`{"id":1.5}`:                  "/id: expected an integer, found 1.5",
		`{"small":300}`:               "/small: 300 is out of range for int8",
		`{"ByAddr":{"::1":-1}}`:       "/ByAddr/::1: -1 is out of range for uint",
		`{"flag":true}`:               "/flag: expected a string that holds true or false, found true",
		`{"Any":[1e400]}`:             "/Any/0: 1e400 is out of range for float64",
		`{"list":[],"List":[]}`:       `/List: the keys "list" and "List" both fill the field List`,
		`{"ByID":{"1":"a","01":"b"}}`: "/ByID/01: this key and an earlier one are the same map key",
		`{"Pair":[1,2,3]}`:            "/Pair/2: expected at most 2 elements",
		`{"Bytes":"?"}`:               "/Bytes: illegal base64 data at input byte 0",
		`{"ByName":[]}`:               "/ByName: expected an object, found an array",
		`[]`:                          "the document: expected an object, found an array",
	}
	for text, want := range tests {
		if _, err := partial.Parse[everything](text); fmt.Sprint(err) != "invalid JSON in "+want {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestIntegersInAnyKeepTheirDigits(t *testing.T) {
	got, err := partial.Parse[[]any](`[9007199254740992, 9007199254740993, -18446744073709551617, 0.5]`)
	want := []any{float64(1 << 53), json.Number("9007199254740993"), json.Number("-18446744073709551617"), 0.5}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestDecodingWhatIsStillOpen(t *testing.T) {
	type open struct {
		Map   map[string][]string
		Any   any
		Times []time.Time
		Bytes []byte
		Value partial.Value
	}
	tests := map[string]string{
		`{"Map": {"a": ["x", "y`:     `{map[a:[x y]] <nil> [] [] null}`,
		`{"Any": {"a": [1, {"b": "c`: `{map[] map[a:[1 map[b:c]]] [] [] null}`,
		`{"Times": ["2031-04`:        `{map[] <nil> [] [] null}`,
		`{"Bytes": "aGk`:             `{map[] <nil> [] [] null}`,
		`{"Value": [1, "t`:           `{map[] <nil> [] [] [1,"t"]}`,
		`{"Value": [1], "Any": "t`:   `{map[] t [] [] [1]}`,
	}
	for text, want := range tests {
		var grown open
		decoder := partial.NewDecoder(&grown)
		everyCut(t, text, nil, func(_ int, snapshot partial.Value) {
			if err := decoder.Update(snapshot); err != nil {
				t.Fatal(err)
			}
		})
		whole, err := partial.Decode[open](snapshotOf(t, text))
		if fmt.Sprint(whole) != want || fmt.Sprint(grown) != want || err != nil {
			t.Errorf("%s: got %v and %v (%v), want %s", text, whole, grown, err, want)
		}
	}
}

func TestAValueUnderALongKeyIsWholeOnceClosed(t *testing.T) {
	key := strings.Repeat("k", 5000)
	var grown map[string]string
	decoder := partial.NewDecoder(&grown)
	everyCut(t, `{"`+key+`": "abcdefg", "b`, nil, func(_ int, snapshot partial.Value) {
		if err := decoder.Update(snapshot); err != nil {
			t.Fatal(err)
		}
	})
	if grown[key] != "abcdefg" {
		t.Errorf("got %q", grown[key])
	}
}

func TestAnAllowedRepeatReplacesTheField(t *testing.T) {
	got, err := partial.Parse[everything](`{"ByID": {"1": "a"}, "ByID": {"2": "b"}}`, partial.AllowDuplicateKeys())
	if diff := cmp.Diff(map[int]string{2: "b"}, got.ByID); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestDecodingThroughAnInterfaceThatHoldsAPointer(t *testing.T) {
	var base Base
	var when time.Time
	holder := struct{ A, B any }{&base, &when}
	decoder := partial.NewDecoder(&holder)
	everyCut(t, `{"A": {"id": 7}, "B": "2031-04-05T10:00:00Z"}`, nil, func(_ int, snapshot partial.Value) {
		if err := decoder.Update(snapshot); err != nil {
			t.Fatal(err)
		}
	})
	if base.ID != 7 || when.Year() != 2031 {
		t.Errorf("got %v and %v", base, when)
	}
}

func TestARootMustHaveAKeyThatItsStructKnows(t *testing.T) {
	type mail struct{ To string }
	const want = `the document: expected at least one of the keys "To", found {"error":"I cannot"}`
	checkRefuses[mail](t, `{"error":"I cannot"}`, want)
	checkRefuses[*mail](t, `{"error":"I cannot"}`, want)
	checkRefuses[mail](t, `{"mail":{"to":"Ada"}}`, "expected at least one of the keys")

	checkDecodes(t, `{}`, mail{})
	checkDecodes(t, `{"error":"I cannot","to":null}`, mail{})
	checkDecodes(t, `[{"error":"I cannot"}]`, []mail{{}})
	checkDecodes(t, `{"error":"I cannot"}`, struct{}{})
}

func TestChangingWhatIsOpenNeverPanics(t *testing.T) {
	type open struct {
		Typed   map[string]map[string][]string
		Untyped map[string]any
		Any     any
		Rows    []*Base
		Figures map[string][]figure
	}
	const text = `{"Typed":{"a":{"b":["cd","e"],"f":[]}},"Untyped":{"a":{"b":[1,"cd"]},"e":"fg"},"Any":[{"a":"bc"},[1]],
		"Rows":[{"Hidden":"ab"},{"id":2}],"Figures":{"a":[{"type":"disc","label":"bc"},{"type":"box"}]}}`
	for when := range len(text) {
		var got open
		decoder := partial.NewDecoder(&got)
		everyCut(t, text, nil, func(at int, snapshot partial.Value) {
			if err := decoder.Update(snapshot); err != nil {
				t.Fatalf("cleared at %d: %v", when, err)
			}
			if at == when {
				got = open{}
			}
		})
		if when < strings.Index(text, "Figures") && len(got.Figures["a"]) != 2 {
			t.Errorf("cleared at %d, a later field is %v", when, got.Figures)
		}
	}
}

func TestKeysReachFieldsInAnyCase(t *testing.T) {
	type folded struct{ Kinds, Été, Σοφός, A int }
	checkDecodes(t, `{"\u212aIND\u017f":1,"éTÉ":2,"σΟΦΌΣ":3,"":9,"a":4}`, folded{1, 2, 3, 4})
}

func TestEveryValueThatDoesNotFitIsNamed(t *testing.T) {
	type order struct {
		ID    int
		Items []struct{ N int }
		Tags  map[string]string
	}
	pathsOf := func(text string) (paths []string) {
		_, err := partial.Parse[order](text)
		invalid, ok := errors.AsType[*partial.InvalidError](err)
		if !ok {
			t.Fatalf("got %v", err)
		}
		for _, problem := range invalid.Problems {
			paths = append(paths, problem.Path)
		}
		return paths
	}
	got := pathsOf(`{"id":{"a":[1]},"items":[{"n":"x"},{"n":1},2],"tags":{"a":1,"b":"ok","c":[]}}`)
	if diff := cmp.Diff([]string{"/id", "/items/0/n", "/items/2", "/tags/a", "/tags/c"}, got); diff != "" {
		t.Error(diff)
	}
	if got := pathsOf(`{"items":[` + strings.Repeat(`{"n":"x"},`, 500) + `{}]}`); len(got) != 100 {
		t.Errorf("got %d problems, want 100", len(got))
	}
}

func TestOnlyANumberMeetsTheLimitOnDigits(t *testing.T) {
	for key, want := range map[string]partial.Outcome{
		"id-550e8400":             partial.Invalid,
		strings.Repeat("#", 1001): partial.Invalid,
		strings.Repeat("1", 1001): partial.Failed,
	} {
		if _, err := partial.Parse[map[int]string](`{"` + key + `": "a"}`); partial.OutcomeOf(err) != want {
			t.Errorf("the key %.12q gives %v, want %v", key, err, want)
		}
	}
}
