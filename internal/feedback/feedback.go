// Package feedback words what a model is told about an answer or a call that could not be used.
//
// Whatever the model wrote goes into that text as data: quoted on one line, bounded in size, and
// with its tags escaped.
package feedback

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
)

// The bounds of what a model is told, which the caller pays for as input.
const (
	MaxQuoted   = 32 << 10
	MaxProblems = 50
)

// NotRun returns the result of a call that a fault kept from running. It tells the model what to do.
func NotRun(arguments string, fault error) string {
	problems := Bullets(Problems("", fault))
	switch outcome := partial.OutcomeOf(fault); {
	case outcome > partial.Truncated: // The error is the provider's or the caller's, and not for the model to read.
		return "This call was not run, because your reply was interrupted. Make the call again if it is still needed."
	case outcome == partial.Truncated:
		return "This call was not run, because it was not finished:\n- " + problems +
			"\n\nMake the whole call again. If it was too long, do the work in several shorter calls."
	}
	return "This call was not run. Here are its arguments, quoted as a JSON string:\n\n" + Quote(arguments) +
		"\n\nWhat is wrong with it:\n- " + problems + "\n\nMake the call again, with the mistake corrected."
}

// UnknownTool completes a sentence about a call whose tool is none of these.
func UnknownTool(tools iter.Seq[string]) string {
	names := slices.Sorted(tools)
	if len(names) == 0 {
		return "is for an unknown tool; no tool is declared, so declare each with stream.Tool"
	}
	return "is for an unknown tool; the tools are " + strings.Join(names, ", ")
}

// NotRunBeside returns the result of a call that did not run because its reply had a fault somewhere.
func NotRunBeside(fault error) string {
	return "This call was not run. What is wrong with the reply that it was part of:\n- " + Bullets(Problems("", fault)) +
		"\n\nMake the call again, with any mistake corrected."
}

// Bullets returns the lines of a list of problems, whose first dash the prompt has.
func Bullets(problems []string) string {
	list := strings.Join(problems[:min(len(problems), MaxProblems)], "\n- ")
	if more := len(problems) - MaxProblems; more > 0 {
		list += fmt.Sprintf("\n- and %d more", more)
	}
	return escapeTags(list)
}

// Problems returns one line for each problem in a fault. Each line begins with where.
func Problems(where string, fault error) []string {
	if errors.Is(fault, partial.ErrNoJSON) {
		return []string{where + "it holds no JSON"}
	}
	invalid, ok := errors.AsType[*partial.InvalidError](fault)
	if !ok {
		return []string{where + display.Line(fault.Error())}
	}
	lines := make([]string, len(invalid.Problems))
	for i, problem := range invalid.Problems {
		lines[i] = where + problem.String()
	}
	return lines
}

// Quote returns an output as a JSON string, which has one line that nothing in it can
// end. Of a long output it keeps the end.
func Quote(output string) string {
	if start := len(output) - MaxQuoted; start > 0 {
		for start < len(output) && !utf8.RuneStart(output[start]) {
			start++
		}
		output = "…" + output[start:]
	}
	return escapeTags(string(display.AppendJSON(nil, output)))
}

var tagOpener = regexp.MustCompile(`<+[^ =<]`)

// escapeTags escapes tags, since a server may read one such as <|im_end|> as the end of a turn.
func escapeTags(text string) string {
	return tagOpener.ReplaceAllStringFunc(text, func(tag string) string { return strings.ReplaceAll(tag, "<", `\u003c`) })
}
