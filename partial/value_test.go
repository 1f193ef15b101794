package partial_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/partial"
)

func snapshotOf(t tb, text string, opts ...partial.Option) partial.Value {
	t.Helper()
	p := partial.NewParser(opts...)
	write(t, p, text)
	return p.Snapshot()
}

func TestPaths(t *testing.T) {
	v := snapshotOf(t, `{"a/b": {"~": 1.50, "*": true, "": null}, "0": [], "rows": [[1], {"x": 2}, "c", {"t": "gro`)
	tests := []struct {
		path, json string
		state      partial.State
		kind       partial.Kind
		length     int
	}{
		{"/a~1b", `{"~":1.50,"*":true,"":null}`, partial.Closed, partial.Object, 3},
		{"/a~1b/~0", "1.50", partial.Closed, partial.Number, 0},
		{"/a~1b/~2", "true", partial.Closed, partial.Bool, 0},
		{"/a~1b/", "null", partial.Closed, partial.Null, 0},
		{"/0", "[]", partial.Closed, partial.Array, 0},
		{"/rows", `[[1],{"x":2},"c",{"t":"gro"}]`, partial.Open, partial.Array, 4},
		{"/rows/1/x", "2", partial.Closed, partial.Number, 0},
		{"/rows/3/t", `"gro"`, partial.Open, partial.String, 0},
		{"/rows/4", "null", partial.Absent, 0, 0},
		{"/rows/01", "null", partial.Absent, 0, 0},
		{"/rows/-1", "null", partial.Absent, 0, 0},
		{"/rows/99999999999999999999", "null", partial.Absent, 0, 0},
		{"/rows/2/x", "null", partial.Absent, 0, 0},
		{"rows", "null", partial.Absent, 0, 0},
	}
	for _, test := range tests {
		got := v.Get(test.path)
		if got.String() != test.json || v.State(test.path) != test.state || got.Kind() != test.kind || got.Len() != test.length {
			t.Errorf("%s is %s, %s %s of length %d", test.path, got, v.State(test.path), got.Kind(), got.Len())
		}
	}
}

func TestKey(t *testing.T) {
	v := snapshotOf(t, `{"a/b": [1`+"]}")
	if got := []string{v.Key(), v.Last().Key(), v.Last().Last().Key()}; !cmp.Equal(got, []string{"", "a/b", ""}) {
		t.Errorf("got %q", got)
	}
}

func TestAbsentValue(t *testing.T) {
	var v partial.Value
	got := fmt.Sprint(v.Text(), v.Number(), v.Bool(), v.Len(), v.Path(), v.Last(), v.Parent(), v.Root(), v.Untyped())
	if want := "false 0null null null <nil>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryValueIsAtItsPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := proptest.Document().Draw(t, "text")
		snapshot := snapshotOf(t, text[:rapid.IntRange(1, len(text)).Draw(t, "cut")], partial.Strict())
		for event := range snapshot.Since(partial.Value{}) {
			path := event.Value.Path()
			if got := event.Value.Root().Get(path); got != event.Value {
				t.Fatalf("Get(%q) = %s, want %s", path, got, event.Value)
			}
			if now := snapshot.Get(path); event.Kind == partial.ValueClosed && (!now.Equal(event.Value) || now.State("") != partial.Closed) {
				t.Fatalf("%q closed as %s, and is now %s", path, event.Value, now)
			}
		}
	})
}

// Each pattern has the paths that it matches, or "none", or its error.
func TestPatterns(t *testing.T) {
	v := snapshotOf(t, `{"items": [{"n": 1}, {"n": 2, "*": 3}], "1": {"n": 4}}`)
	tests := map[string]string{
		"":             "",
		"/items/*":     "/items/0 /items/1",
		"/items/1/*":   "/items/1/n /items/1/*",
		"/items/*/~2":  "/items/1/*",
		"/*/n":         "/1/n",
		"/1":           "/1",
		"/items/n":     "none",
		"/*/*/*/*":     "none",
		"items":        `path "items" must start with a slash, as in /items/0/name`,
		"/items/a~b/c": `path "/items/a~b/c" has a bare ~: write ~0 for a tilde, ~1 for a slash and ~2 for a star`,
	}
	for text, want := range tests {
		pattern, err := partial.ParsePattern(text)
		var paths []string
		for event := range v.Since(partial.Value{}) {
			if event.Kind == partial.ValueClosed && pattern.Match(event.Value) {
				paths = append(paths, event.Value.Path())
			}
		}
		got := strings.Join(paths, " ")
		if err != nil {
			got = err.Error()
		} else if paths == nil {
			got = "none"
		}
		if got != want {
			t.Errorf("%q matches %q, want %q", text, got, want)
		}
	}
}

func TestEqual(t *testing.T) {
	tests := []struct {
		a, b string
		want bool
	}{
		{`{"a":[1,{"b":null}],"c":"x"}`, `{"c":"\u0078","a":[1,{"b":null}]}`, true},
		{`{"a":1}`, `{"a":1,"b":1}`, false},
		{`{"a":null}`, `{"b":null}`, false},
		{`[[1],2]`, `[[1],3]`, false},
		{`[1]`, `[1,1]`, false},
		{`[1]`, `[1.0]`, false},
		{`[true]`, `[false]`, false},
	}
	for _, test := range tests {
		a, b := snapshotOf(t, test.a, partial.Strict()), snapshotOf(t, test.b, partial.Strict())
		if a.Equal(b) != test.want || b.Equal(a) != test.want {
			t.Errorf("%s equals %s: want %v", a, b, test.want)
		}
	}
}

func TestJSONCannotControlATerminal(t *testing.T) {
	got, err := json.Marshal(snapshotOf(t, "{\"\x1b[2J\": \"\x7f\u009b\u202e\u2028好\\r."))
	if want := `{"\u001b[2J":"\u007f\u009b\u202e\u2028好\r."}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestDuplicateKeys(t *testing.T) {
	for _, width := range []int{1, 5, 23, 24, 25, 300} {
		var members strings.Builder
		for i := range width {
			fmt.Fprintf(&members, `"k%d":{"k%d":%d},`, i, i, i)
		}
		for repeated := range width {
			text := fmt.Sprintf(`{%s"k%d":"last","z":0}`, &members, repeated)
			if got := summary(text); got != "malformed" {
				t.Fatalf("key %d of %d repeated: %s", repeated, width, got)
			}
			v := snapshotOf(t, text, partial.AllowDuplicateKeys())
			if diff := cmp.Diff(oracle(t, text), oracle(t, v.String())); diff != "" || v.Len() != width+1 || v.Member(fmt.Sprint("k", repeated)).Text() != "last" {
				t.Fatalf("key %d of %d repeated and allowed: %s\n%s", repeated, width, v, diff)
			}
		}
	}
}

func TestEachSnapshotOfAWideObjectKnowsItsOwnKeys(t *testing.T) {
	const width = 200
	for name, repeat := range map[string]string{"distinct": "", "with a repeat": `"k0":0,`} {
		p := partial.NewParser(partial.AllowDuplicateKeys())
		write(t, p, `{"other":{"k7":true},`)
		var snapshots []partial.Value
		for i := range width {
			write(t, p, fmt.Sprintf(`"k%d":%[1]d,`, i), repeat)
			snapshots = append(snapshots, p.Snapshot())
		}
		for newest, snapshot := range snapshots {
			if got := snapshot.Len(); got != newest+2 {
				t.Fatalf("%s: Len is %d after k%d", name, got, newest)
			}
			for i := range width {
				want := "null"
				if i <= newest {
					want = fmt.Sprint(i)
				}
				if got := snapshot.Member(fmt.Sprint("k", i)).String(); got != want {
					t.Fatalf("%s: k%d is %s after k%d", name, i, got, newest)
				}
			}
		}
	}
}
