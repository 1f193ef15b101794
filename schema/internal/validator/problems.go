package validator

// Failures form a graph with one entry for each way in which a check failed, and most of them
// belong to branches that the model never meant. This file reduces that graph to the few
// problems that a reader can act on, in the order of the text.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/pointer"
	"github.com/jsondrip/jsondrip/partial"
)

const maxProblems = 100

// A failure says why a check failed. It is one fault, the causes of one check, or
// the branches of a union. Checks that share a cause share its failure.
type failure struct {
	at     *location
	words  func() string // the rule that is broken or, if wanted is set, the value that came
	detail func() string // what the message adds about the value; may be nil

	wanted *node        // the node whose types or enum do not allow the value
	kind   partial.Kind // the kind of value that came, if that alone failed it

	causes []*failure
	union  bool
}

// A location is a path, kept as a list so that it shares its start with others. The root's
// is nil.
type location struct {
	parent *location
	step   string
	isKey  bool // the key is meant, not its value
}

func (p *location) path() string {
	var steps []string
	for ; p != nil; p = p.parent {
		steps = append(steps, "/"+pointer.Escape(p.step))
	}
	slices.Reverse(steps)
	return strings.Join(steps, "")
}

// A finding is a fault, or a union's faults summed up.
type finding struct {
	at      *location
	words   func() string
	detail  func() string
	wanted  []*node    // if there are any, the value had to be one that they take
	options []*finding // if it sums up branches, the first finding of each
}

// A reporter turns failures into findings, visiting each once.
type reporter map[*failure][]*finding

// problems returns what the root check found.
func (e *evaluator) problems() []partial.Problem {
	if !e.failed() {
		return nil
	}
	var problems []partial.Problem
	for _, f := range (reporter{}).findings(e.failure) {
		rule, message := f.describe()
		problem := partial.Problem{Path: f.at.path(), Message: message, Rule: rule}
		if !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	return problems
}

// sameRule reports whether two problems differ at most in how they quote the value.
func sameRule(a, b partial.Problem) bool {
	return a.Path == b.Path && cmp.Or(a.Rule, a.Message) == cmp.Or(b.Rule, b.Message)
}

// describe returns the rule that is broken, and the message, which may also quote the value.
func (f *finding) describe() (rule, message string) {
	switch {
	case f.options != nil:
		const none = "fits none of the alternatives: either "
		rules, messages := describeOptions(f.at, f.options)
		rule, message = none+strings.Join(rules, "; or "), none+strings.Join(messages, "; or ")
	case f.wanted != nil:
		rule, message = expectation(f.wanted, f.words())
	case f.detail != nil:
		rule = f.words()
		message = rule + f.detail()
	default:
		rule = f.words()
		message = rule
	}
	if f.at != nil && f.at.isKey {
		rule, message = "the key "+rule, "the key "+message
	}
	return display.Head(rule, 600), display.Head(message, 600)
}

// findings returns what a failure comes to.
func (r reporter) findings(f *failure) []*finding {
	if found, ok := r[f]; ok {
		return found
	}
	var found []*finding
	switch {
	case f.union:
		found = r.union(f)
	case f.causes != nil:
		for _, cause := range f.causes {
			if len(found) == maxProblems {
				break
			}
			for _, finding := range r.findings(cause) {
				if len(found) < maxProblems && !slices.Contains(found, finding) {
					found = append(found, finding)
				}
			}
		}
	case f.wanted == nil:
		found = []*finding{{at: f.at, words: f.words, detail: f.detail}}
	case f.words == nil:
		found = []*finding{{at: f.at, wanted: []*node{f.wanted}, words: func() string { return noun(f.kind.String()) }}}
	default:
		found = []*finding{{at: f.at, wanted: []*node{f.wanted}, words: f.words}}
	}
	r[f] = found
	return found
}

// union reports on the branch that the writer meant, if that can be told: a branch
// is ruled out by the value's type, or else by a tag that has another value.
func (r reporter) union(f *failure) []*finding {
	var wrongType, wrongTag, meant [][]*finding
	for _, branch := range f.causes {
		found := r.findings(branch)
		if i := slices.IndexFunc(found, func(x *finding) bool { return x.wanted != nil && x.at == f.at }); i >= 0 {
			wrongType = append(wrongType, found[i:i+1])
		} else if i := slices.IndexFunc(found, func(x *finding) bool { return x.isTagOf(f.at) }); i >= 0 {
			wrongTag = append(wrongTag, found[i:i+1])
		} else {
			meant = append(meant, found)
		}
	}
	if meant == nil {
		meant = wrongTag
	}
	if meant == nil {
		meant = wrongType
	}
	if len(meant) == 1 {
		return meant[0]
	}
	var firsts []*finding
	for _, found := range meant {
		if !slices.Contains(firsts, found[0]) {
			firsts = append(firsts, found[0])
		}
	}
	return []*finding{merge(f.at, firsts)}
}

// isTagOf reports whether the finding is a member of the object that differs from a constant.
func (f *finding) isTagOf(object *location) bool {
	return f.at != nil && f.at.parent == object && len(f.wanted) > 0 && f.wanted[0].enum != nil && len(f.wanted[0].enum.values) == 1
}

// merge makes one finding of the first of each branch of a union.
func merge(at *location, firsts []*finding) *finding {
	if len(firsts) == 1 {
		return firsts[0]
	}
	if !slices.ContainsFunc(firsts, func(f *finding) bool { return f.wanted == nil || f.at != firsts[0].at }) {
		merged := &finding{at: firsts[0].at, words: firsts[0].words}
		for _, f := range firsts {
			merged.wanted = append(merged.wanted, f.wanted...)
			// The branch that lasted longest saw most of a string.
			if got := f.words(); strings.HasPrefix(got, `"`) && (len(got) > len(merged.words()) || !strings.HasSuffix(got, "…")) {
				merged.words = f.words
			}
		}
		return merged
	}
	if i := slices.IndexFunc(firsts, func(f *finding) bool { return f.options != nil }); i >= 0 {
		return firsts[i] // Alternatives within alternatives are past reading; the inner ones are the more exact.
	}
	shown := firsts[:min(len(firsts), 5)]
	if _, messages := describeOptions(at, shown); len(messages) == 1 && len(shown) == len(firsts) {
		return firsts[0]
	}
	return &finding{at: at, options: shown}
}

// describeOptions describes the findings of a union's branches, and leaves out repeats.
func describeOptions(at *location, options []*finding) (rules, messages []string) {
	for _, f := range options {
		rule, message := f.describe()
		if f.at != at {
			rule, message = f.at.path()+" "+rule, f.at.path()+" "+message
		}
		if !slices.Contains(messages, message) {
			rules, messages = append(rules, rule), append(messages, message)
		}
	}
	return rules, messages
}
