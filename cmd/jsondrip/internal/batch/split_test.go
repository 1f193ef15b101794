package batch

import (
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
)

// Each wanted entry is its place, a space, and its record or the word "bad".
func TestEntries(t *testing.T) {
	for _, c := range []struct {
		name, file string
		want       []string
	}{
		{"lines", "{\"a\":1}\r\n\r\n\"b\"", []string{`f:1 {"a":1}`, `f:3 "b"`}},
		{"joined files", "{}\n\ufeff{}\n", []string{"f:1 {}", "f:2 {}"}},
		{"indented", "{\n \"a\": {\n }\n}\n{\n}", []string{`f:1 {"a":{}}`, "f:5 {}"}},
		{"cut indented record", "{\n \"a\":\n{}\n", []string{"f:1 bad", "f:3 {}"}},
		{"array", `[{"a":1}, "b"]`, []string{`f:/0 {"a":1}`, `f:/1 "b"`}},
	} {
		var got []string
		for entry, err := range Entries("f", iotest.HalfReader(strings.NewReader(c.file))) {
			if err != nil {
				t.Fatalf("%s: %v", c.name, err)
			}
			text := "bad"
			if record, err := entry.Value(); err == nil {
				text = record.String()
			}
			got = append(got, entry.Place+" "+text)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}
