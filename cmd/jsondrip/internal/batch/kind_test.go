package batch

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestKindOfFile(t *testing.T) {
	const chunk = `{"object":"chat.completion.chunk","choices":[{"index":0,"delta":{"content":"{"}}]}`
	for _, c := range []struct {
		name, content string
		want          Kind
		wantErr       error
	}{
		{name: "a.txt", content: `Sure: {"a": 1}`, want: Text},
		{name: "a.txt", content: "", want: Text},
		{name: "-", content: "", want: Lines},
		{name: "a.json", content: `[{"say":"hi"},{"say":"bye"}]`, want: Text},
		{name: "a.log", content: `{"text":"{}"}` + "\n" + `{"text":"no"}`, want: Lines},
		{name: "a.jsonl", content: `{"reply":"no"}`, want: Lines},
		{name: "a.jsonl", content: "data: " + chunk + "\n\n", want: Response},
		{name: "a.log", content: `{"output":"{}"}` + "\n" + `{"output":"{"}`, wantErr: errUnclearKind},

		{name: "a.xlsx", content: "PK\x03\x04", wantErr: errTable},
		{name: "-", content: ",output\r\n0,\"{\"\"a\"\": 1}\"\r\n", wantErr: errTable},
		{name: "-", content: "id;output\n1;\"```json\n{\"\"a\"\": 1}\n```\"\n", wantErr: errTable},
		{name: "-", content: "id\toutput\n1\t{\"a\": 1}\n", wantErr: errTable},
		{name: "a.txt", content: "Yes, here:\n{a: 1, b: 2}\n", want: Text},
		{name: "a.txt", content: "Here:\n{\"a\": 1}\n", want: Text},
		{name: "a.txt", content: "[\n{a: 1}, {a: 2}\n]\n", want: Text},
		{name: "a.txt", content: "{\n\t\"a\":\n\t{\"b\": 1}\n}\n", want: Text},
	} {
		kind, file, err := (&Reader{Kind: Auto}).kindOf(c.name, strings.NewReader(c.content))
		if kind != c.want || !errors.Is(err, c.wantErr) {
			t.Errorf("%s with %q: got %q and %v", c.name, c.content, kind, err)
		}
		if err != nil {
			continue
		}
		if again, _ := io.ReadAll(file); string(again) != c.content {
			t.Errorf("%s with %q: only %q is left to read", c.name, c.content, again)
		}
	}
}
