package eval

import (
	"errors"
	"regexp"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
)

// A Cause is one reason why outputs were in a class.
type Cause struct {
	Class   Class  `json:"class"`
	Cause   string `json:"cause"`
	Outputs int    `json:"outputs"`
	Example string `json:"example"` // the name of the first
}

type causeKey struct {
	class Class
	text  string
}

// These match where a message quotes the model: the value that broke a schema, and
// the word or number that is not JSON.
var (
	valueFound = regexp.MustCompile(`, (not|which) .*`)
	wordFound  = regexp.MustCompile(`(found )"[\pL\pN].*"$|^".*"( is not)`)
)

// causesOf words a verdict without what is particular to one output, such as an
// offset or an index, so that like faults are counted together.
func causesOf(verdict error) []causeKey {
	outcome := partial.OutcomeOf(verdict)
	class := Class(outcome.String())
	if invalid, ok := errors.AsType[*partial.InvalidError](verdict); ok {
		var causes []causeKey
		for _, problem := range invalid.Problems {
			problem.Path, problem.Message = fieldOf(problem.Path), valueFound.ReplaceAllString(problem.Message, "")
			causes = append(causes, causeKey{class, problem.String()})
		}
		return causes
	}
	text := verdict.Error()
	if cut, ok := errors.AsType[*partial.TruncatedError](verdict); ok {
		text = "cut by " + cut.Reason
	} else if syntax, ok := errors.AsType[*partial.SyntaxError](verdict); ok {
		text = wordFound.ReplaceAllString(syntax.Cause, "${1}a word$2")
	} else if outcome == partial.NoJSON {
		text = partial.ErrNoJSON.Error()
	} else if outcome == partial.Refused {
		text = partial.ErrRefused.Error()
	}
	return []causeKey{{class, display.Head(text, 200)}}
}

// countCauses counts each cause once, however often the output had it.
func (e *Evaluator) countCauses(causes []causeKey, name string) {
	seen := map[causeKey]bool{}
	for _, key := range causes {
		if e.causes[key] == nil {
			e.causes[key] = &Cause{Class: key.class, Cause: key.text, Example: display.Head(name, 200)}
		}
		if !seen[key] {
			seen[key] = true
			e.causes[key].Outputs++
		}
	}
}

// fieldOf returns a path with * in place of each index.
func fieldOf(path string) string {
	steps := strings.Split(path, "/")
	for i, step := range steps {
		if step != "" && strings.Trim(step, "0123456789") == "" {
			steps[i] = "*"
		}
	}
	return strings.Join(steps, "/")
}
