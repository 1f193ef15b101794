package validator

import (
	"errors"
	"sync"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// Options are those of package schema, which documents them.
type Options struct {
	Defaults          bool
	Coerce            bool
	Formats           bool
	IgnoreUnknownKeys bool
	Resources         []Resource
	Rules             []func(partial.Value) error
	Reply             *Reply

	// AnyCase holds the names of properties that a key matches in any letter case.
	AnyCase map[string]bool
}

// A Resource is a schema that another may refer to.
type Resource struct{ URL, Text string }

// A Reply is the document that a model may give in place of an answer.
type Reply struct {
	Schema *Schema
	Decode func(text string) error // returns the error that stands for the reply
}

// A Schema is a compiled schema with its options. It is safe for concurrent use.
type Schema struct {
	options     Options
	root        *node
	nodes       []*node
	sources     sources
	stepCounter *stepCounter
	idle        sync.Pool // of evaluators

	spellings   spellings
	refusesEcho bool // the root names keys, and "properties" is not among them
}

// Roots returns the kinds of root that the schema or its reply allows, or zero if any
// may come.
func (s *Schema) Roots() lexer.Roots {
	admitted := s.root.admitted
	if admitted == anyKind {
		return 0
	}
	if reply := s.options.Reply; reply != nil {
		admitted |= reply.Schema.root.admitted
	}
	var roots lexer.Roots
	if admitted.has(partial.Object) {
		roots |= lexer.Objects
	}
	if admitted.has(partial.Array) {
		roots |= lexer.Arrays
	}
	if admitted&scalarKinds != 0 {
		roots |= lexer.Scalars
	}
	return roots
}

// TakesObjects reports whether the root may be an object.
func (s *Schema) TakesObjects() bool { return s.root.admitted.has(partial.Object) }

// Check judges a whole value as it is, with no coercion and no defaults.
func (s *Schema) Check(v partial.Value) error {
	if reply := s.options.Reply; reply != nil && reply.Schema.Check(v) == nil {
		return reply.Decode(v.String())
	}
	fits, err := s.fits(s.root, v)
	if err != nil {
		return err
	}
	if fits {
		return s.finish(v)
	}
	problems, err := s.allProblems(v, Options{}, 0)
	if err != nil {
		return err
	}
	return invalid(v, problems, nil)
}

// fits reports whether a node takes a whole value. The error is that of a limit.
func (s *Schema) fits(n *node, v partial.Value) (bool, error) {
	e := s.newEvaluator(n, mode{shortcuts: true})
	defer s.recycle(e)
	replay(v, e.feed)
	return !e.failed(), e.err
}

// allProblems lists what is wrong with a whole value, leaving out what the options mend.
func (s *Schema) allProblems(v partial.Value, options Options, maxDigits int) ([]partial.Problem, error) {
	e := s.newEvaluator(s.root, mode{explains: true, findsAll: true})
	defer s.recycle(e)
	r := rewriter{schema: s, evaluator: e, coerces: options.Coerce, fillsDefaults: options.Defaults, maxDigits: maxDigits, out: e.feed}
	replay(v, r.rewrite)
	if e.err != nil {
		return nil, e.err
	}
	return e.problems(), nil
}

// finish applies what needs the whole document, once the evaluator has passed it:
// the test for an echoed schema, dynamic references, and then the caller's rules.
func (s *Schema) finish(doc partial.Value) error {
	if s.refusesEcho {
		if echo := engine.EchoedSchema(doc); echo != nil {
			return echo
		}
	}
	if s.root.dynamic {
		if err := s.checkDynamic(doc); err != nil {
			return err
		}
	}
	var problems []partial.Problem
	var causes []error
	for _, rule := range s.options.Rules {
		err := rule(doc)
		if err == nil {
			continue
		}
		causes = append(causes, err)
		if named, ok := errors.AsType[*partial.InvalidError](err); ok && len(named.Problems) > 0 {
			problems = append(problems, named.Problems...)
		} else {
			problems = append(problems, partial.Problem{Message: err.Error()})
		}
	}
	if len(problems) == 0 {
		return nil
	}
	return invalid(doc, problems, errors.Join(causes...))
}

// invalid returns the error of a whole value that has problems.
func invalid(v partial.Value, problems []partial.Problem, cause error) *partial.InvalidError {
	if culprit := v.Get(problems[0].Path); culprit.Kind() != 0 {
		v = culprit
	}
	err := engine.Invalid(v, "", cause)
	err.Problems = problems
	return err
}
