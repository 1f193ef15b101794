package partial_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/partial"
)

// A sloppyPrinter writes a value with random slips that have only one reading.
type sloppyPrinter struct {
	strings.Builder
	t *rapid.T
}

var bareKey = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

func (p *sloppyPrinter) either(choices ...string) {
	p.WriteString(rapid.SampledFrom(choices).Draw(p.t, "spelling"))
}

func (p *sloppyPrinter) space() {
	p.either("", "", " ", "\u3000", " /* \"}] */ ", " // it's }\n", " # [\n")
}

func (p *sloppyPrinter) text(text string) {
	quoted, err := partial.Parse[partial.Value](`["` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"]`)
	if err != nil {
		p.t.Fatal(err)
	}
	escaped := quoted.Index(0).String()
	spellings, content := []string{escaped}, escaped[1:len(escaped)-1]
	if !strings.Contains(text, `\`) {
		spellings = append(spellings, strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(escaped))
	}
	spellings = append(spellings, "'"+strings.ReplaceAll(content, "'", `\'`)+"'")
	if !strings.ContainsAny(text, "“”") {
		spellings = append(spellings, "“"+content+"”")
	}
	p.either(spellings...)
}

func (p *sloppyPrinter) value(v partial.Value) {
	switch number := string(v.Number()); v.Kind() {
	case partial.Null:
		p.either("null", "None")
	case partial.Bool:
		p.either(v.String(), strings.ToUpper(v.String()[:1])+v.String()[1:])
	case partial.Number:
		p.either(number, strings.Replace("+"+number, "+-", "-", 1), regexp.MustCompile(`^(-?)0\.`).ReplaceAllString(number, "$1."))
	case partial.String:
		p.text(v.Text())
	case partial.Array:
		p.either("[", "［")
		for i, element := range v.Elements() {
			p.child(element, i == v.Len()-1)
		}
		p.either("]", "］")
	case partial.Object:
		p.either("{", "｛")
		for key, member := range v.Members() {
			if bareKey.MatchString(key) && rapid.Bool().Draw(p.t, "bare") {
				p.WriteString(key)
			} else {
				p.text(key)
			}
			p.either(":", "：", " : ")
			p.child(member, member == v.Last())
		}
		p.either("}", "｝")
	}
}

func (p *sloppyPrinter) child(v partial.Value, last bool) {
	p.space()
	p.value(v)
	switch {
	case last:
		p.either("", ",", "，")
	case v.Kind() == partial.String: // What follows a quote must confirm it, which a comma always does.
		p.either(",", "，")
	default:
		p.either(",", "，", "\n")
	}
	p.space()
}

func TestSlipsParseBackAndTheirCutsDoNot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, err := partial.Parse[partial.Value](proptest.Document().Draw(t, "document"))
		if err != nil {
			t.Fatal(err)
		}
		printer := sloppyPrinter{t: t}
		printer.value(want)
		text := "```json\n" + printer.String()

		got, err := partial.Parse[partial.Value](text + "\n```")
		if err != nil || got.String() != want.String() {
			t.Fatalf("%s\n got %s, %v\nwant %s", text, got, err, want)
		}
		checkEverySplit(t, text)
		for n := range len(text) {
			if docs, err := partial.Documents(text[:n]); len(docs) > 0 || !errors.Is(err, partial.ErrTruncated) && !errors.Is(err, partial.ErrNoJSON) {
				t.Fatalf("%q gives %d documents and %v", text[:n], len(docs), err)
			}
		}
	})
}
