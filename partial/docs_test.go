package partial_test

import (
	"os"
	"strings"
	"testing"
)

func TestTheManualsRules(t *testing.T) {
	page, err := os.ReadFile("../docs/reading-rules.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := 0
	for line := range strings.Lines(string(page)) {
		cells := strings.Split(strings.Trim(line, "| \n"), " | ")
		if len(cells) != 3 || cells[1] == "Input" {
			continue
		}
		input, fenced := strings.CutPrefix(cells[1], "```` ")
		if input = strings.TrimSuffix(input, " ````"); !fenced {
			input = strings.Trim(input, "`")
		}
		if got, want := summary(strings.ReplaceAll(input, "⏎", "\n")), strings.Trim(cells[2], "`"); got != want {
			t.Errorf("%s\n got %s\nwant %s", input, got, want)
		}
		rows++
	}
	if rows < 50 {
		t.Errorf("found only %d rules", rows)
	}
}
