package partial_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
)

// tb is what the helpers need of a test, and what rapid's has too.
type tb interface {
	Helper()
	Fatalf(format string, args ...any)
}

func write(t tb, p io.StringWriter, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if _, err := p.WriteString(piece); err != nil {
			t.Fatalf("WriteString(%q): %v", piece, err)
		}
	}
}

// oracle is what encoding/json makes of a text.
func oracle(t tb, text string) any {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("encoding/json cannot read %q: %v", text, err)
	}
	return value
}

// transcript lists all that a parser reports for some pieces, with the pieces of
// strings and prose joined. Each line is an event's kind, and then:
//
//	document_opened          its origin, and "at" its offset
//	repaired                 the kind of repair, and "at" its offset
//	document_failed          its last snapshot, the error, and the error's fields as JSON
//	withdrawn                "from" the index of the first document taken back
//	prose, string_grew, ...  the path, and the text
//	any other                the path, and the value
//
// The last line is "complete", or the error of Close and its fields.
func transcript(pieces []string, opts ...partial.Option) []string {
	p := partial.NewParser(opts...)
	cursor := p.Cursor()
	var lines []string
	var last partial.Event
	drain := func() {
		for event, ok := cursor.Next(); ok; event, ok = cursor.Next() {
			switch doc := event.Document; {
			case event.Text != "" && event.Kind == last.Kind && event.Markup == last.Markup:
				lines[len(lines)-1] += event.Text
			case event.Text != "":
				lines = append(lines, fmt.Sprintf("%s %s %s", event.Kind, event.Value.Path(), event.Text))
			case event.Kind == partial.DocumentOpened:
				lines = append(lines, fmt.Sprintf("%s %s at %d", event.Kind, doc.Origin, doc.Start))
			case event.Kind == partial.Repaired:
				lines = append(lines, fmt.Sprintf("%s %s at %d", event.Kind, event.Repair.Kind, event.Repair.Offset))
			case event.Kind == partial.DocumentFailed:
				lines = append(lines, fmt.Sprintf("%s %s %s", event.Kind, event.Value, details(doc.Err)))
			case event.Kind == partial.Withdrawn:
				lines = append(lines, fmt.Sprintf("%s from %d", event.Kind, doc.Index))
			default:
				lines = append(lines, fmt.Sprintf("%s %s %s", event.Kind, event.Value.Path(), event.Value))
			}
			last = event
		}
	}
	for _, piece := range pieces {
		_, _ = p.WriteString(piece) // Close reports it.
		drain()
	}
	err := p.Close()
	drain()
	return append(lines, details(err))
}

func details(err error) string {
	if err == nil {
		return "complete"
	}
	fields, _ := json.Marshal(err) // Its fields are all plain.
	return fmt.Sprintf("%v %s", err, fields)
}

func bytesOf(text string) []string {
	pieces := make([]string, len(text))
	for i := range pieces {
		pieces[i] = text[i : i+1]
	}
	return pieces
}

// checkEverySplit compares one write with a byte at a time, and with each split
// in two.
func checkEverySplit(t tb, text string, opts ...partial.Option) {
	t.Helper()
	want := transcript([]string{text}, opts...)
	check := func(pieces ...string) {
		t.Helper()
		if got := transcript(pieces, opts...); strings.Join(got, "\n") != strings.Join(want, "\n") {
			t.Fatalf("split %q differs from one write (-whole +split):\n%s", pieces, cmp.Diff(want, got))
		}
	}
	check(bytesOf(text)...)
	for i := 1; i < len(text); i++ {
		check(text[:i], text[i:])
	}
}
