package input_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/input"
)

func TestIsResponse(t *testing.T) {
	const chunk = `{"object":"chat.completion.chunk","choices":[{"index":0,"delta":{"content":"{"}}]}`
	for head, want := range map[string]bool{
		"data: " + chunk + "\n\n":            true,
		"data: " + chunk[:60]:                true,
		chunk:                                true,
		`{"error":{"message":"Overloaded"}}`: true,
		`{"error":"none","answer":4}`:        false,
		`{"choices":["tea","rice"]}`:         false,
		"The API sends " + chunk:             false,
		"":                                   false,
	} {
		if got := input.IsResponse([]byte(head)); got != want {
			t.Errorf("%q: got %v", head, got)
		}
	}
}

func TestOpenGivesUTF8(t *testing.T) {
	for name, saved := range map[string]string{
		"plain":           "[é]",
		"byte order mark": "\ufeff[é]",
		"UTF-16":          "\xff\xfe[\x00\xe9\x00]\x00",
	} {
		file, err := input.Open(t.Context(), input.Stdin, strings.NewReader(saved), nil)
		if err != nil {
			t.Fatal(err)
		}
		if text, err := io.ReadAll(file); string(text) != "[é]" || err != nil {
			t.Errorf("%s: got %q and %v", name, text, err)
		}
		file.Close()
	}
}

func TestExpandSkipsHiddenFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"runs/b.txt", "runs/a/c.txt", "runs/.DS_Store", "runs/.git/config"} {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	for name, err := range input.Expand([]string{"runs", input.Stdin}) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, filepath.ToSlash(name))
	}
	if diff := cmp.Diff([]string{"runs/a/c.txt", "runs/b.txt", input.Stdin}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
