package batch

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
)

// A spreadsheet's export has one output in each row. Read as one model's text, it would
// count as a single output, and usually a complete one. So a table is refused.

// tableExtensions end the names of files that hold a table, whatever is in its cells.
var tableExtensions = []string{".csv", ".tsv", ".xls", ".xlsx", ".ods", ".parquet"}

// isTable reports whether a text starts with a table that has a model's JSON in a column.
func isTable(head []byte) bool {
	return slices.ContainsFunc([]rune{',', ';', '\t'}, func(separator rune) bool {
		rows := csv.NewReader(bytes.NewReader(head))
		rows.Comma, rows.FieldsPerRecord = separator, -1
		rows.LazyQuotes = separator == '\t' // Cells between tabs are seldom quoted.
		return hasColumnOfJSON(rows)
	})
}

// hasColumnOfJSON looks for a row with an output in it, under a row of plain words that
// has as many cells. Titles and empty rows may stand between them.
func hasColumnOfJSON(rows *csv.Reader) bool {
	headerWidths := map[int]bool{}
	for {
		row, err := rows.Read()
		switch {
		case err != nil:
			return false
		case !strings.ContainsAny(strings.Join(row, ""), "{}[]"):
			headerWidths[len(row)] = true
		case headerWidths[len(row)] && hasOutputCell(row, rows.LazyQuotes):
			return true
		}
	}
}

// hasOutputCell reports whether a row has a whole object in one cell, and is more than a
// line of a model's text. Another cell shows that, and so do quotes around the cell.
func hasOutputCell(row []string, bareQuotes bool) bool {
	row = slices.DeleteFunc(row, func(cell string) bool { return strings.TrimSpace(cell) == "" })
	return slices.ContainsFunc(row, func(cell string) bool {
		opener, closer := strings.IndexByte(cell, '{'), strings.LastIndexByte(cell, '}')
		wasQuoted := !bareQuotes && strings.Contains(cell, `"`)
		return 0 <= opener && opener < closer && (wasQuoted || opener == 0 && len(row) > 1)
	})
}
