package lexer_test

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// A sloppyPrinter writes a value with random slips that have only one reading.
type sloppyPrinter struct {
	strings.Builder
	t *rapid.T
}

var bareKey = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

const formula = `\(\frac{\theta}{2} \neq \beta\right)\)`

// mathAndNames puts formulas and underscores in the strings of a random document.
var (
	mathAndNames = strings.NewReplacer("key", "due_date", "None", strings.ReplaceAll(formula, `\`, `\\`))
	noFormulas   = strings.NewReplacer(formula, "")
)

func (p *sloppyPrinter) either(choices ...string) {
	p.WriteString(rapid.SampledFrom(choices).Draw(p.t, "spelling"))
}

func (p *sloppyPrinter) space() {
	p.either("", "", " ", "\u3000", " /* \"}] */ ", " // it's }\n", " # [\n", `\n `, `\r\n\t`)
}

func quoted(text string) string { return string(display.AppendJSON(nil, text)) }

func (p *sloppyPrinter) text(text string, isValue bool) {
	escaped := quoted(text)
	spellings, content := []string{escaped}, escaped[1:len(escaped)-1]
	if !strings.Contains(text, `\`) {
		spellings = append(spellings, strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(escaped))
	}
	spellings = append(spellings, "'"+strings.ReplaceAll(content, "'", `\'`)+"'")
	if !strings.ContainsAny(text, "“”") {
		spellings = append(spellings, "“"+content+"”", "„"+content+"“")
	}
	if isValue && strings.IndexAny(text, ",，]}］｝)") != 0 {
		spellings = append(spellings, `"""`+content+`"""`)
	}
	if strings.Contains(text, `\(`) && !strings.Contains(noFormulas.Replace(text), `\`) {
		spellings = append(spellings, strings.ReplaceAll(escaped, `\\`, `\`))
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
		p.text(v.Text(), true)
	case partial.Array:
		if v.Len() > 1 && v.Path() != "" && rapid.Bool().Draw(p.t, "tuple") {
			p.tuple(v)
			return
		}
		p.either("[", "［")
		for i, element := range v.Elements() {
			p.child(element, i == v.Len()-1)
		}
		p.either("]", "］")
	case partial.Object:
		if rapid.Bool().Draw(p.t, "lines") {
			p.lines(v)
			return
		}
		p.either("{", "｛")
		for key, member := range v.Members() {
			switch {
			case bareKey.MatchString(key) && rapid.Bool().Draw(p.t, "bare"):
				p.WriteString(key)
			case strings.Contains(key, "_") && rapid.Bool().Draw(p.t, "Markdown"):
				p.WriteString(strings.ReplaceAll(quoted(key), "_", `\_`))
			default:
				p.text(key, false)
			}
			p.either(":", "：", " : ")
			p.child(member, member == v.Last())
		}
		p.either("}", "｝")
	}
}

func (p *sloppyPrinter) tuple(v partial.Value) {
	p.WriteString("(")
	for i, element := range v.Elements() {
		p.space()
		p.value(element)
		if i < v.Len()-1 {
			p.either(",", ", ")
		}
	}
	p.either(")", ",)", " )")
}

// unclosed writes a member's string with no closing quote, if the next key can show
// where it ends. The member must begin its line.
func (p *sloppyPrinter) unclosed(v partial.Value) bool {
	if v.Kind() != partial.String || !bareKey.MatchString(v.Text()) || !rapid.Bool().Draw(p.t, "unclosed") {
		return false
	}
	p.WriteString(`"` + v.Text())
	return true
}

// lines writes an object with a line for each member.
func (p *sloppyPrinter) lines(v partial.Value) {
	p.WriteString("{")
	for key, member := range v.Members() {
		p.WriteString("\n  " + quoted(key) + ": ")
		if member == v.Last() || !p.unclosed(member) {
			p.value(member)
			p.WriteString(",")
		}
	}
	p.WriteString("\n}")
}

func (p *sloppyPrinter) child(v partial.Value, last bool) {
	p.space()
	p.value(v)
	switch {
	case last:
		p.either("", ",", "，", ", /* last */")
		return // A comment with a line of its own could stand for more data.
	case v.Kind() == partial.String: // What follows a quote must confirm it, which a comma always does.
		p.either(",", "，")
	default:
		p.either(",", "，", "\n")
	}
	p.space()
}

func TestSlipsParseBackAndTheirCutsDoNot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, err := partial.Parse[partial.Value](mathAndNames.Replace(proptest.Document().Draw(t, "document")))
		if err != nil {
			t.Fatal(err)
		}
		printer := sloppyPrinter{t: t}
		printer.value(want)
		text := "```json\n" + printer.String()
		if want.Len() > 0 && rapid.IntRange(0, 9).Draw(t, "inside a string") == 0 {
			text = "```json\n" + quoted(want.String())
		}

		got, err := partial.Parse[partial.Value](text + "\n```")
		if err != nil || got.String() != want.String() {
			t.Fatalf("%s\n got %s, %v\nwant %s", text, got, err, want)
		}
		checkEverySplit(t, text, lexer.Options{})
		for n := range len(text) {
			if docs, err := partial.Documents(text[:n]); len(docs) > 0 || !errors.Is(err, partial.ErrTruncated) && !errors.Is(err, partial.ErrNoJSON) {
				t.Fatalf("%q gives %d documents and %v", text[:n], len(docs), err)
			}
		}
	})
}

// stringParts are what the rules for strings look at.
var stringParts = []string{
	`\frac`, `\ne`, `\nu`, `\n`, `\t`, `o`, `imes`, `\(`, `\pi`, `\d`, `\\`, `\begin{x}`, `\"`, `\u6625`, `\_`, `\x41`,
	`"`, `"`, `"""`, `'`, "“", "”", "„", "27", "v1", "x", " ", " ", ",", ":", ".", "(", ")", "}", "]",
	"#", "//", "/*", "*/", "\n", "\r\n  ", "\t", "\n  \"b\": ", `", "c": "`, `", 1, "`,
}

func TestAnyStringReadsAlikeAtEverySplitAndAValidOneIsNotRepaired(t *testing.T) {
	frames := [][2]string{{"{\n  \"a\": \"", `"}`}, {`["`, `"]`}, {`{"`, `": 1}`}, {`{"a": ("`, `", 1)}`}, {`"{\"a\": \"`, `\"}"`}}
	rapid.Check(t, func(t *rapid.T) {
		frame := rapid.SampledFrom(frames).Draw(t, "frame")
		text := frame[0] + strings.Join(rapid.SliceOfN(rapid.SampledFrom(stringParts), 1, 8).Draw(t, "parts"), "") + frame[1]
		checkEverySplit(t, text, lexer.Options{})
		checkEverySplit(t, text, lexer.Options{LaTeX: true})
		if !json.Valid([]byte(text)) || text[0] == '"' {
			return
		}
		docs, err := partial.Documents(text, partial.AllowDuplicateKeys())
		if err != nil || len(docs) != 1 || len(docs[0].Repairs) > 0 {
			t.Fatalf("%s gives %d documents and %v, or was repaired", text, len(docs), err)
		}
		var want any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, docs[0].Value.Untyped()); diff != "" {
			t.Fatalf("%s (-want +got):\n%s", text, diff)
		}
	})
}
