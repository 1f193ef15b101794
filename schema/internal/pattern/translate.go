package pattern

// ECMAScript and Go spell most patterns alike, but differ in \s, the dot, escapes and a few corners
// of character classes. A translated pattern matches in Go what the original does in Node.

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// What \s and \S mean in ECMAScript, written for the inside of a character class. Each
// ends with a range, so that a hyphen after it stays a hyphen.
const (
	spaces    = `\t-\r \x{a0}\x{1680}\x{202f}\x{205f}\x{3000}\x{feff}\x{2000}-\x{200a}\x{2028}-\x{2029}`
	notSpaces = `\x00-\x08\x0e-\x1f!-\x{9f}\x{a1}-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
		`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`
)

var (
	// element matches the next part of a pattern. The last alternative takes anything.
	element = regexp.MustCompile(`^(?s:` +
		`\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\u\{[[:xdigit:]]+\}|` +
		`\\[pP]\{[^}]*\}?|\\c[A-Za-z]|\\Q.*?(?:\\E|$)|\\.|\[:\^?[a-z]+:\]|\(\?:?|.)`)

	startsWithSet = regexp.MustCompile(`^\\[dDsSwW]`)
	dotAllFlag    = regexp.MustCompile(`\(\?[imU]*s`)
	propertyName  = regexp.MustCompile(`\{(?:Script|sc|General_Category|gc)=`)
)

// translate rewrites an ECMAScript pattern in the syntax of package regexp. What that
// package lacks, such as lookahead, is left as it is, and so fails to compile there.
func translate(source string) string {
	var out strings.Builder
	inClass, dotAll := false, dotAllFlag.MatchString(source)
	for rest, previous := source, ""; rest != ""; {
		part := element.FindString(rest)
		written := part
		switch {
		case part[0] == '\\' && len(part) > 1:
			written = translateEscape(part, inClass)
		case inClass && part == "-" && (startsWithSet.MatchString(previous) || startsWithSet.MatchString(rest[1:])):
			written = `\-` // A set such as \d cannot be the end of a range.
		case inClass && part == "[":
			written = `\[`
		case inClass:
			inClass = part != "]"
		case strings.HasPrefix(rest, "[^]"):
			part, written = "[^]", `[\x00-\x{10ffff}]`
		case strings.HasPrefix(rest, "[]"):
			part, written = "[]", `[^\x00-\x{10ffff}]`
		case part == "[":
			inClass = true
		case part == "." && !dotAll:
			written = `[^\n\r\x{2028}\x{2029}]`
		}
		out.WriteString(written)
		rest, previous = rest[len(part):], part
	}
	return out.String()
}

// plainLetters mean nothing after a backslash, in ECMAScript or in Go. Each stands for itself.
const plainLetters = "eghijlmoqyCEFGHIJKLMNORTUVXY"

// wordBoundaries spells \b and \B with the letters of \w, which are ASCII.
var wordBoundaries = map[string]string{
	`\b`: `(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))`,
	`\B`: `(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))`,
}

// withASCIIBoundaries rewrites a translated pattern for the backtracking engine, whose own \b
// takes any letter for part of a word.
func withASCIIBoundaries(translated string) string {
	var out strings.Builder
	for part := range parts(translated) {
		out.WriteString(cmp.Or(wordBoundaries[part], part))
	}
	return out.String()
}

func translateEscape(escape string, inClass bool) string {
	class := func(content string) string {
		if inClass {
			return content
		}
		return "[" + content + "]"
	}
	switch letter := escape[1]; {
	case letter == 's':
		return class(spaces)
	case letter == 'S':
		return class(notSpaces)
	case letter == 'b' && inClass:
		return `\x08`
	case letter == 'Z': // Python's, in a schema from pydantic
		return `\z`
	case letter == 'p' || letter == 'P':
		return propertyName.ReplaceAllString(escape, "{")
	case letter == 'c' && len(escape) > 2:
		return character(rune(escape[2] % 32))
	case letter == 'u' && len(escape) > 2:
		first, second, isPair := strings.Cut(strings.Trim(escape[2:], "{}"), `\u`)
		if isPair {
			return character(utf16.DecodeRune(hex(first), hex(second)))
		}
		return character(hex(first))
	case letter >= utf8.RuneSelf || strings.IndexByte(plainLetters, letter) >= 0:
		return escape[1:]
	}
	return escape
}

func character(r rune) string { return fmt.Sprintf(`\x{%x}`, r) }

func hex(digits string) rune {
	n, _ := strconv.ParseInt(digits, 16, 32) // Out of range gives the largest, which no engine takes.
	return rune(n)
}
