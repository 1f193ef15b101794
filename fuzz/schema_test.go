package fuzz_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
)

// FuzzSchema makes a schema and some values. Checking a value while it arrives must
// agree with another library's check of the whole, and not depend on the split.
// What coercion and defaults let through must be valid too, and neither may fail a valid value.
func FuzzSchema(f *testing.F) {
	values := recipes(400, 64)
	for i, recipe := range recipes(400, 48) {
		f.Add(recipe, values[len(values)-1-i], seedSizes)
	}
	f.Fuzz(func(t *testing.T, schemaRecipe, valueRecipe, sizes string) {
		d := dice(schemaRecipe)
		text := fmt.Sprintf(`{%s"$defs": {"d": %s}, %s}`, pick(&d, "", "", `"$schema": "http://json-schema.org/draft-07/schema#", `),
			d.schema(1, nil), d.keywords(1+d.roll(3), []string{"#/$defs/d"}))
		full, err := jsonschema.CompileString("mem:///schema.json", text)
		if err != nil || repeatsKey(t, text) {
			return // The recipe mixed two drafts, or made a constant that is malformed.
		}
		plain, coercing, mending := compile(t, text), compile(t, text, schema.Coerce()), compile(t, text, schema.Coerce(), schema.Defaults())

		d = dice(valueRecipe)
		// To compile costs more than to check, so each schema also meets some fixed values.
		for _, source := range append([]string{d.instance(3), d.instance(3), d.instance(3), d.instance(3)}, fixedValues...) {
			repeats := partial.AllowDuplicateKeys()
			if !repeatsKey(t, source) {
				repeats = partial.Strict()
			}
			read := func(s partial.Schema) (partial.Value, error) {
				opts := []partial.Option{partial.Strict(), repeats, partial.Validate(s)}
				mustMatch(t, "under "+text, source, settled([]string{source}, opts), settled(split(source, sizes), opts))
				return partial.Parse[partial.Value](source, opts...)
			}
			value, _ := read(nil) // It is valid JSON.
			wantErr := full.Validate(value.Untyped())
			want := partial.Complete
			if wantErr != nil {
				want = partial.Invalid
			}

			_, err := read(plain)
			wholeErr := plain.Check(value)
			if partial.OutcomeOf(err) != want || partial.OutcomeOf(wholeErr) != want || !namesEveryPath(err, wholeErr) {
				t.Fatalf("%s under %s:\nearly: %v\nwhole: %v\n want: %v", source, text, err, wholeErr, wantErr)
			}
			if got, err := read(coercing); wantErr == nil && (err != nil || integers.Replace(got.String()) != integers.Replace(value.String())) {
				t.Fatalf("the valid %s under %s is coerced to %v, %v", source, text, got, err)
			}
			if got, err := read(coercing); err == nil && full.Validate(got.Untyped()) != nil {
				t.Fatalf("%s under %s is coerced to the invalid %v", source, text, got)
			}
			if got, err := read(mending); err == nil && full.Validate(got.Untyped()) != nil || err != nil && wantErr == nil {
				t.Fatalf("%s under %s is mended to %v, %v", source, text, got, err)
			}
		}
	})
}

// namesEveryPath reports whether an early error has a problem wherever the whole one does.
func namesEveryPath(early, whole error) bool {
	found, isInvalid := errors.AsType[*partial.InvalidError](early)
	wanted, _ := errors.AsType[*partial.InvalidError](whole)
	return !isInvalid || !slices.ContainsFunc(wanted.Problems, func(want partial.Problem) bool {
		return !slices.ContainsFunc(found.Problems, func(p partial.Problem) bool { return p.Path == want.Path })
	})
}

// integers undoes the only change that coercion may make to a valid document.
var integers = strings.NewReplacer("1.0", "1", "1e1", "10")

// settled lists the closed values, the repairs and the error. How much of a string
// is shown before the piece that dooms it does depend on the split.
func settled(pieces []string, opts []partial.Option) []string {
	p := partial.NewParser(opts...)
	cursor := p.Cursor()
	for _, piece := range pieces {
		_, _ = p.WriteString(piece) // Close returns the same error.
	}
	lines := []string{details(p.Close())}
	for event, ok := cursor.Next(); ok; event, ok = cursor.Next() {
		if event.Kind == partial.ValueClosed || event.Kind == partial.Repaired {
			lines = append(lines, describe(event))
		}
	}
	return lines
}

func compile(t testing.TB, text string, opts ...schema.Option) *schema.Schema {
	t.Helper()
	s, err := schema.Compile([]byte(text), opts...)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return s
}

// Schemas and values share a few words, so that they often meet.
var (
	schemaKeys    = []string{`"a"`, `"b"`, `"ab"`, `"春"`}
	schemaScalars = []string{
		"null", "true", "false", "0", "1", "1.0", "2", "-1", "0.5", "1e1", "10", "-0",
		`""`, `"a"`, `"A"`, `"ab"`, `"abc"`, `"春天"`, `"🌸"`, `"1"`, `"true"`, `"[1]"`, `"{\"a\":1}"`, `"2026-02-30"`, `"2026-01-02"`,
	}
	fixedValues = append(strings.Fields(`[] [1] [1,1.0] [1,"a",2] ["a","a",null] {} {"a":1} {"b":"a"} {"a":"a","b":1} {"ab":[],"春":{}}`), schemaScalars...)
	schemaTypes = []string{`"object"`, `"array"`, `"string"`, `"integer"`, `"number"`, `"boolean"`, `"null"`, `["string", "null"]`, `["object", "array"]`}
)

func (d *dice) instance(depth int) string {
	switch kind := d.roll(3); {
	case kind == 0 || depth == 0:
		return pick(d, schemaScalars...)
	case kind == 1:
		return d.list("[%s]", func() string { return d.instance(depth - 1) })
	}
	return d.list("{%s}", func() string { return pick(d, schemaKeys...) + ": " + d.instance(depth-1) })
}

// schema makes a subschema that may refer to refs. Only those for a member or an
// element may refer to the root, or a check would never end.
func (d *dice) schema(depth int, refs []string) string {
	if depth == 0 || d.roll(8) == 0 {
		return pick(d, "true", "false", "{}", `{"type": "string"}`, `{"const": 1}`, `{"type": "integer", "default": 2}`, `{"required": ["a"]}`)
	}
	return "{" + d.keywords(depth, refs) + "}"
}

func (d *dice) keywords(depth int, refs []string) string {
	seen := map[string]bool{}
	var keywords []string
	for range 1 + d.roll(3) {
		if name, value := d.keyword(depth-1, refs); !seen[name] {
			seen[name], keywords = true, append(keywords, quote(name)+": "+value)
		}
	}
	return strings.Join(keywords, ", ")
}

func (d *dice) keyword(depth int, refs []string) (name, value string) {
	inPlace := func() string { return d.schema(depth, refs) }
	child := func() string { return d.schema(depth, []string{"#", "#/$defs/d"}) }
	switch d.roll(20) {
	case 0:
		return "type", pick(d, schemaTypes...)
	case 1:
		return "enum", fmt.Sprintf(`["abc", %s, [%s]]`, pick(d, schemaScalars[:16]...), d.instance(1))
	case 2:
		return pick(d, "const", "default"), d.instance(1)
	case 3, 18:
		return pick(d, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"), pick(d, "1", "2", "0.5", "10")
	case 4, 16, 17:
		name, value = pick(d, "min", "max")+pick(d, "Length", "Items", "Properties"), pick(d, "0", "1", "2")
		if d.roll(4) == 0 {
			return "contains", fmt.Sprintf(`%s, "%sContains": %s`, child(), name[:3], value)
		}
		return name, value
	case 5, 19:
		simple := pick(d, [2]string{"pattern", `"^a"`}, [2]string{"pattern", `"b$"`}, [2]string{"format", `"date"`}, [2]string{"uniqueItems", "true"})
		return simple[0], simple[1]
	case 6:
		return "required", pick(d, `["a"]`, `["a", "b"]`, `["春"]`)
	case 7, 8:
		return "properties", fmt.Sprintf(`{"a": %s, %s: %s}`, child(), pick(d, schemaKeys[1:]...), child())
	case 9:
		return pick(d, "additionalProperties", "unevaluatedProperties", "propertyNames", "items", "contains", "unevaluatedItems", "additionalItems"), child()
	case 10:
		return pick(d, "prefixItems", "prefixItems", "items"), fmt.Sprintf("[%s, %s]", child(), child())
	case 11:
		return "patternProperties", `{"^a": ` + child() + "}"
	case 12:
		return pick(d, "anyOf", "oneOf", "allOf"), fmt.Sprintf("[%s, %s]", inPlace(), inPlace())
	case 13:
		return "if", fmt.Sprintf(`%s, "then": %s, "else": %s`, inPlace(), inPlace(), inPlace())
	case 14:
		if d.roll(3) == 0 {
			return pick(d, "dependentRequired", "dependencies"), `{"a": ["b"]}`
		}
		return pick(d, "dependentSchemas", "dependencies"), `{"b": ` + inPlace() + "}"
	}
	if len(refs) > 0 && d.roll(2) == 0 {
		return "$ref", quote(pick(d, refs...))
	}
	return "not", inPlace()
}
