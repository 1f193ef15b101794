package fuzz_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
)

// FuzzRepair checks each document found in a text. It prints as valid JSON, which
// reads again unchanged and with no repair; it was repaired if and only if its
// source is not valid JSON; and written out with new slips, it reads the same.
func FuzzRepair(f *testing.F) {
	slips := recipes(40, 64)
	for i, input := range seedTexts(f) {
		f.Add(input, slips[i%len(slips)])
	}
	f.Fuzz(func(t *testing.T, input, slips string) {
		text := textOf(input)
		docs, _ := partial.Documents(text) // The good ones are enough.
		for _, doc := range docs {
			output, source := doc.Value.String(), text[doc.Start:doc.End]
			if !isJSON(output) {
				t.Fatalf("%q is repaired to %q, which is not JSON", source, output)
			}
			if again := onlyDocument(t, output); again.Value.String() != output || len(again.Repairs) > 0 {
				t.Fatalf("%q reads again as %v, with the repairs %v", output, again.Value, again.Repairs)
			}

			valid := isJSON(source) && source[0] != '"' // A string is not the document in it.
			inside := func(r partial.Repair) bool { return doc.Start <= r.Offset && r.Offset < doc.End }
			if slices.ContainsFunc(doc.Repairs, inside) == valid {
				t.Fatalf("%q has the repairs %v", source, doc.Repairs)
			}
			if valid {
				mustMatch(t, "the value", source, tokensOf(t, source), tokensOf(t, output))
			}

			d := dice(slips)
			wrapper := pick(&d, "```json\n%s\n```", "Sure! See [1].\n```JSON %s``` Done {name}.", "<think>{\"draft\": 1}</think>~~~json\n%s")
			sloppy := fmt.Sprintf(wrapper, d.sloppy(doc.Value))
			if got := onlyDocument(t, sloppy).Value.String(); got != output {
				t.Fatalf("%q reads as %s, want %s", sloppy, got, output)
			}
		}
	})
}

func onlyDocument(t *testing.T, text string) *partial.Document {
	t.Helper()
	docs, err := partial.Documents(text)
	if err != nil || len(docs) != 1 {
		t.Fatalf("%q gives %d documents and the error %v", text, len(docs), err)
	}
	return docs[0]
}

// sloppy writes a value with slips that have only one reading.
func (d *dice) sloppy(v partial.Value) string {
	switch v.Kind() {
	case partial.String:
		return d.sloppyString(v.Text())
	case partial.Number:
		number := v.String()
		if strings.HasPrefix(number, "0.") {
			return pick(d, number, number[1:])
		}
		return pick(d, number, strings.Replace("+"+number, "+-", "-", 1))
	case partial.Array:
		var elements []string
		for _, element := range v.Elements() {
			elements = append(elements, d.sloppy(element))
		}
		return pick(d, "[", "[", "［") + d.sloppyList(elements) + pick(d, "]", "]", "］")
	case partial.Object:
		var members []string
		for key, member := range v.Members() {
			if !plainWord.MatchString(key) || d.roll(2) == 0 {
				key = d.sloppyString(key)
			}
			members = append(members, key+pick(d, ":", ": ", "：", " : ")+d.sloppy(member))
		}
		return pick(d, "{", "{", "｛") + d.sloppyList(members) + pick(d, "}", "}", "｝")
	}
	return pick(d, v.String(), strings.NewReplacer("true", "True", "false", "False", "null", "None").Replace(v.String()))
}

var (
	plainWord = regexp.MustCompile(`^[a-z\p{Han}][a-z_]{0,8}$`)

	// endsInComma matches an item whose last quote could be misplaced, if no comma followed it.
	endsInComma = regexp.MustCompile(`[,，] *["'”“]$`)
)

func (d *dice) sloppyList(items []string) string {
	var list strings.Builder
	for i, item := range items {
		comment := " // c\"\n"
		if strings.HasSuffix(list.String(), "\n") { // With no comma before it, its quote could end the last string.
			comment = " // c\n"
		}
		list.WriteString(pick(d, "", "", " ", "\n  ", `\n `, "\u3000", " /* [c] */ ", comment, " # c\n") + item)
		switch {
		case i == len(items)-1:
			list.WriteString(pick(d, "", "", ",", " // c\n", ",\n"))
		case strings.HasPrefix(items[i+1], "+"): // With no comma, the sign could join it to a string.
			list.WriteString(",")
		case len(items[i+1]) < 40 && !endsInComma.MatchString(item): // The lexer looks only so far for the key after a missing comma.
			list.WriteString(pick(d, ",", ", ", "，", "\n", " /* c */,"))
		default:
			list.WriteString(",")
		}
	}
	return list.String()
}

// sloppyString escapes every quote in the text, since a bare one may have two
// readings.
func (d *dice) sloppyString(text string) string {
	quotes := pick(d, [2]string{`"`, `"`}, [2]string{`"`, `"`}, [2]string{"'", "'"}, [2]string{"“", "”"}, [2]string{"„", "“"})
	var content strings.Builder
	for _, r := range text {
		if r < ' ' || strings.ContainsRune(`"'\“”„‘’`, r) {
			fmt.Fprintf(&content, `\u%04x`, r)
		} else {
			content.WriteRune(r)
		}
	}
	return quotes[0] + content.String() + quotes[1]
}
