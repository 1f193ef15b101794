// Package proptest holds what the module's property tests share.
package proptest

import (
	"flag"
	"fmt"
	"strings"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/display"
)

// Seed makes rapid repeatable. Call it in TestMain, before the flags are parsed,
// so that -rapid.seed can still choose other inputs.
func Seed() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

// awkward is what a reader might take for syntax, were it not in a string.
var awkward = []string{
	`"`, `'`, `\`, "“", "”", "‘", "’", ",", ", ", ":", "，", "：", "{", "}", "[", "]", "｛", "］",
	"```", "```json\n", "<think>", "</think>", "//", "/*", "*/", "#", "\n", "\t", " ", "\u3000",
	`", "`, `”, `, "true", "None", "...", "27", "a", "key", "春天", "é", "🌸", "\x00", "\u2028", "~", "/", "*",
}

// Text generates the content of a string, full of quotes, fences, tags and brackets.
func Text() *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(awkward), 0, 5), func(parts []string) string { return strings.Join(parts, "") })
}

// Number generates a JSON number.
func Number() *rapid.Generator[string] {
	return rapid.StringMatching(`-?(0|[1-9][0-9]{0,20})(\.[0-9]{1,3})?([eE][+-]?[0-9]{1,2})?`)
}

// Document generates a valid JSON object or array with no repeated key, spaced
// and escaped in any way.
func Document() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string { return container(t, 3) })
}

func container(t *rapid.T, depth int) string {
	var children []string
	if rapid.Bool().Draw(t, "array") {
		for range rapid.IntRange(0, 4).Draw(t, "elements") {
			children = append(children, spaced(t, value(t, depth)))
		}
		return "[" + strings.Join(children, ",") + "]"
	}
	for _, key := range rapid.SliceOfNDistinct(Text(), 0, 4, rapid.ID).Draw(t, "keys") {
		children = append(children, spaced(t, quote(t, key))+":"+spaced(t, value(t, depth)))
	}
	return "{" + strings.Join(children, ",") + "}"
}

func value(t *rapid.T, depth int) string {
	switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
	case kind == 0:
		return rapid.SampledFrom([]string{"true", "false", "null"}).Draw(t, "literal")
	case kind == 1:
		return Number().Draw(t, "number")
	case kind > 3 && depth > 0:
		return container(t, depth-1)
	}
	return quote(t, Text().Draw(t, "string"))
}

func quote(t *rapid.T, text string) string {
	if rapid.IntRange(0, 4).Draw(t, "escaping") < 4 {
		return string(display.AppendJSON(nil, text))
	}
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		fmt.Fprintf(&escaped, `\u%04x`, unit)
	}
	return `"` + escaped.String() + `"`
}

func spaced(t *rapid.T, text string) string {
	space := rapid.SampledFrom([]string{"", "", "", " ", "\n  ", "\r\n\t"})
	return space.Draw(t, "before") + text + space.Draw(t, "after")
}
