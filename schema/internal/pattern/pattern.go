// Package pattern matches the regular expressions of JSON Schema, which are those of
// ECMAScript. Most are translated for package regexp, which takes linear time. The
// rest, such as those with lookahead, go to a backtracking engine with a time limit.
package pattern

import (
	"errors"
	"regexp"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// A Pattern is a compiled regular expression. It is safe for concurrent use.
type Pattern struct {
	source       string
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp // if linear is nil
}

// Timeout is how long a backtracking match may take.
const Timeout = time.Second

// maxStack bounds the memory of a backtracking match, in words.
const maxStack = 4 << 20

// Compile reads a pattern. Syntax that only Go has, such as (?i) or \p{Han}, works too.
func Compile(source string) (*Pattern, error) {
	translated := translate(source)
	if linear, err := regexp.Compile(translated); err == nil {
		return &Pattern{source: source, linear: linear}, nil
	}
	stack := regexp2.OptionMaxBacktrackingStackSize(maxStack)
	re, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode, stack)
	if err != nil {
		// Strict ECMAScript refuses much that is common, such as the escape in a\-b.
		re, err = regexp2.Compile(withASCIIBoundaries(translated), regexp2.RE2, stack)
	}
	if err != nil {
		return nil, err
	}
	re.MatchTimeout = Timeout
	return &Pattern{source: source, backtracking: re}, nil
}

// String returns the pattern as it was written.
func (p *Pattern) String() string { return p.source }

// Linear returns the pattern for package regexp, or nil if it needs backtracking.
func (p *Pattern) Linear() *regexp.Regexp { return p.linear }

// ErrTooSlow says that a document has used up its [Budget].
var ErrTooSlow = errors.New("too much backtracking")

// A Budget is the time that one document may spend on backtracking: [Timeout], and a
// little more for each byte matched. Without it, many strings could each take just
// under the limit. The zero Budget is full.
type Budget struct{ spent time.Duration }

const timePerByte = 20 * time.Microsecond

// Match reports whether the text contains a match. The only error is [ErrTooSlow].
func (p *Pattern) Match(text []byte, budget *Budget) (bool, error) {
	if p.linear != nil {
		return p.linear.Match(text), nil
	}
	start := time.Now()
	matched, err := p.backtracking.MatchString(string(text))
	budget.spent += time.Since(start) - time.Duration(len(text)+1)*timePerByte
	if err != nil || budget.spent > Timeout {
		return false, ErrTooSlow
	}
	return matched, nil
}
