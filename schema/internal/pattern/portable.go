package pattern

// Providers match patterns with engines of their own. These functions say which patterns are
// safe to send them.

import (
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"
)

// parts yields each element of a pattern, and whether it is inside a character class.
func parts(source string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		inClass := false
		for rest := source; rest != ""; {
			part := element.FindString(rest)
			if !yield(part, inClass) {
				return
			}
			inClass, rest = part == "[" || inClass && part != "]", rest[len(part):]
		}
	}
}

var specialEscape = regexp.MustCompile(`^(\\[pPAzZQck1-9]|\\u\{|\[:)`)

// IsPortable reports whether a pattern keeps to the syntax that every engine has. That
// excludes lookaround, backreferences, flags, named groups and Unicode properties.
func IsPortable(source string) bool {
	for part, inClass := range parts(source) {
		if part == "(?" && !inClass || specialEscape.MatchString(part) {
			return false
		}
	}
	return true
}

var count = regexp.MustCompile(`\{([0-9]*),?([0-9]*)\}`)

// LargestCount returns the largest number in a repetition such as {2,40}, or 0 if there is none.
func LargestCount(source string) int {
	largest := 0
	for _, match := range count.FindAllStringSubmatch(source, -1) {
		least, _ := strconv.Atoi(match[1]) // No digits give 0, and too many give the largest int.
		most, _ := strconv.Atoi(match[2])
		largest = max(largest, least, most)
	}
	return largest
}

var shorthands = map[string]string{`\d`: "0-9", `\w`: "0-9A-Za-z_"}

// needsEscape is the characters that a JSON string cannot hold as they are, written for the
// inside of a character class.
const needsEscape = `\x22\x5c\x00-\x1f`

var hasNeedOfEscape = regexp.MustCompile("[" + needsEscape + "]")

// ForGrammar rewrites a pattern for llama.cpp, which copies it into a grammar that has few
// escapes. It reports false if there is no such form. The pattern must have ^ and $ at its
// ends, and nowhere else.
//
// The grammar applies the pattern to the text between the quotes, not to the string's value.
// So the result must match no character that JSON escapes, or the model could break the JSON.
func ForGrammar(source string) (string, bool) {
	const largestCount = 999
	inner, starts := strings.CutPrefix(source, "^")
	inner, ends := strings.CutSuffix(inner, "$")
	if !starts || !ends || !IsPortable(source) || LargestCount(source) > largestCount {
		return "", false
	}
	var out, class strings.Builder
	for part, inClass := range parts(inner) {
		written, ok := partForGrammar(part, inClass)
		switch {
		case !ok:
			return "", false
		case inClass && part == "]":
			written, ok = classForGrammar(class.String())
			if !ok {
				return "", false
			}
			out.WriteString(written)
			class.Reset()
		case inClass:
			class.WriteString(written)
		case part != "[":
			out.WriteString(written)
		}
	}
	return "^" + out.String() + "$", true
}

// partForGrammar rewrites one part of a pattern, and reports whether the grammar can hold it.
func partForGrammar(part string, inClass bool) (string, bool) {
	switch {
	case !inClass && (part == "^" || part == "$"):
		return "", false
	case !inClass && part == "(?:":
		return "(", true
	case !inClass && part == ".":
		return "[^" + needsEscape + "]", true
	case part[0] != '\\':
		return part, inClass || !hasNeedOfEscape.MatchString(part)
	case shorthands[part] != "" && inClass:
		return shorthands[part], true
	case shorthands[part] != "":
		return "[" + shorthands[part] + "]", true
	case len(part) == len(`\u4e00`) && part[1] == 'u':
		return part, inClass || !hasNeedOfEscape.MatchString(string(hex(part[2:])))
	case len(part) != 2 || !strings.Contains(punctuation, part[1:]):
		return "", false
	case inClass:
		return fmt.Sprintf(`\x%02x`, part[1]), true
	case !strings.Contains(operators, part[1:]):
		return part[1:], true
	}
	return part, true
}

// classForGrammar returns the character class with this content. A negated class also leaves
// out what JSON escapes. For any other class that holds such a character it reports false.
func classForGrammar(content string) (string, bool) {
	if excluded, negated := strings.CutPrefix(content, "^"); negated {
		return "[^" + needsEscape + excluded + "]", true
	}
	class, err := regexp.Compile(translate("[" + content + "]"))
	for c := range rune(' ') {
		if err != nil || class.MatchString(string(c)) {
			return "", false
		}
	}
	return "[" + content + "]", !class.MatchString(`"\`)
}

const (
	// operators need a backslash to stand for themselves.
	operators = "^$.[]()|{}*+?"

	// punctuation stands for itself after a backslash, and needs none in a JSON string.
	punctuation = operators + "!#%&',-/:;<=>@_`~ "
)
