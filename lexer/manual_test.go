package lexer_test

import (
	"os"
	"strings"
	"testing"
)

func TestTheManualsRules(t *testing.T) {
	for _, name := range []string{"reading-rules.md", "repairs.md"} {
		t.Run(name, func(t *testing.T) { checkReadings(t, manualRows(t, "../docs/"+name)) })
	}
}

// manualRows returns the rows of a page's tables that have a rule, an input and a result.
func manualRows(t *testing.T, name string) (rows []reading) {
	t.Helper()
	page, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(page)) {
		cells := strings.Split(strings.Trim(line, "| \n"), " | ")
		if len(cells) != 3 || cells[1] == "Input" {
			continue
		}
		input, fenced := strings.CutPrefix(cells[1], "```` ")
		input = strings.TrimSuffix(input, " ````")
		if !fenced {
			input = strings.Trim(input, "`")
		}
		rows = append(rows, reading{input, strings.Trim(cells[2], "`")})
	}
	if len(rows) < 20 {
		t.Errorf("found only %d rules", len(rows))
	}
	return rows
}
