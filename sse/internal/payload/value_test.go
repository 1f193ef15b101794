package payload_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// A view is all that a reader can learn of one value.
type view struct {
	Exists, Given, Filled bool
	Text, JSON            string
	Int, Children         int
}

func viewOf(v payload.Value) view {
	got := view{Exists: v.Exists(), Given: v.Given(), Filled: v.Filled(), Text: v.Text(), JSON: v.JSON(), Int: v.Int()}
	for range v.Each {
		got.Children++
	}
	return got
}

func TestValues(t *testing.T) {
	long := strings.Repeat("x", 5000) // It takes several scans.
	text := `{"null":null,"empty":"","escaped":"a\n\u00e9","number":12,"digits":"7","no":false,"object":{"a":[{}], "b":2},` +
		`"tokens":[1,2,3],"arguments":{"a":1},"input":{},"k\u0065y":1,"long":"` + long + `"}`
	var index payload.Index
	if err := index.Parse(text); err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]view{
		"missing":   {},
		"null":      {Exists: true, JSON: "null"},
		"empty":     {Exists: true, Given: true, JSON: `""`},
		"escaped":   {Exists: true, Given: true, Filled: true, Text: "a\né", JSON: `"a\n\u00e9"`},
		"number":    {Exists: true, Given: true, Text: "12", JSON: "12", Int: 12},
		"digits":    {Exists: true, Given: true, Filled: true, Text: "7", JSON: `"7"`, Int: 7},
		"no":        {Exists: true, Given: true, Text: "false", JSON: "false"},
		"key":       {Exists: true, Given: true, Text: "1", JSON: "1", Int: 1},
		"long":      {Exists: true, Given: true, Filled: true, Text: long, JSON: `"` + long + `"`},
		"object":    {Exists: true, Given: true, Filled: true, Text: `{"a":[{}], "b":2}`, JSON: `{"a":[{}], "b":2}`, Children: 2},
		"tokens":    {Exists: true, Given: true, Filled: true, Text: "[1,2,3]", JSON: "[1,2,3]", Children: 1}, // Only the first number is indexed.
		"arguments": {Exists: true, Given: true, Filled: true, Text: `{"a":1}`, JSON: `{"a":1}`},              // Nothing in it is indexed.
		"input":     {Exists: true, Given: true, Text: "{}", JSON: "{}"},
	} {
		if diff := cmp.Diff(want, viewOf(index.Root().Get(key))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", key, diff)
		}
	}
}

func TestParseTellsACutTextFromABadOne(t *testing.T) {
	for _, tt := range []struct {
		text       string
		fails, cut bool
	}{
		{`{"a":1}`, false, false},
		{`{"a":1`, true, true},
		{`{"a":"b`, true, true},
		{`{"a":1}{}`, true, false},
		{`{'a':1}`, true, false},
	} {
		err := new(payload.Index).Parse(tt.text)
		if (err != nil) != tt.fails || errors.Is(err, payload.ErrUnfinished) != tt.cut {
			t.Errorf("%s: got %v, want an error: %t, for a cut: %t", tt.text, err, tt.fails, tt.cut)
		}
	}
}
