package retry

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
)

// Chat is what a model says before it goes on. To skip text that is really data
// would lose it silently, so only what is plainly talk counts: no brackets, and
// either sentences or a line that opens a fence at its end.

// maxChat is the most that is skipped, reasoning aside.
const maxChat = 2048

var (
	fenceLine = regexp.MustCompile("(?m)^[ \t]*```+[A-Za-z0-9]*\\s*\\z")
	sentences = regexp.MustCompile(`^(?:\s*[^\n]*\pL[\pN)）*` + "`" + `]*[.:!…。：！]+\**[ \t\r]*(?:\n|\z))*\s*\z`)
	reasoning = regexp.MustCompile(`(?s)^.*?</think(?:ing)?>`)
)

func isChat(text string) bool {
	return !strings.ContainsAny(text, "{}[]｛｝［］") && (fenceLine.MatchString(text) || sentences.MatchString(text))
}

// afterChat yields what is left of a response without its chat, for each line at
// which that may end, the longest chat last. The first may have skipped nothing.
func afterChat(response string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := 0; start <= maxChat; {
			if isChat(response[:start]) && !yield(response[start:]) {
				return
			}
			line, _, more := strings.Cut(response[start:], "\n")
			if !more {
				return
			}
			start += len(line) + 1
		}
	}
}

// talks reports whether a response begins with what looks like reasoning or chat.
// A parser alone would not object to that in a string that has raw line breaks.
func talks(response string) bool {
	for rest := range afterChat(response) {
		if trimIndent(response[:len(response)-len(rest)]) != "" {
			return true
		}
	}
	return strings.HasPrefix(trimIndent(response), "<think")
}

// afterReasoning returns the response without any reasoning that it starts with.
func afterReasoning(response string, s survey) string {
	if !s.reasoned {
		return response
	}
	return response[len(reasoning.FindString(response)):]
}

func trimIndent(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }
