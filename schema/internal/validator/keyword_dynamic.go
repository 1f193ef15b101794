package validator

// What a $dynamicRef or $recursiveRef means depends on the way taken to it, so the evaluator
// cannot follow one. If a schema has any, the library checks each whole document too.

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/pattern"
)

// These limits bound the library's check, which can take exponential time.
const (
	maxDynamicDepth = 64
	maxDynamicKey   = 1024 // the library copies a key once for each value under it
	baseSteps       = 20_000
	stepsPerValue   = 100

	underDynamic = " under a schema with $dynamicRef or $recursiveRef"
)

// A stepCounter stops the library when it has taken too many steps.
type stepCounter struct {
	mu          sync.Mutex // the library gives a hook no way to tell whose document it is in
	steps, most int
	budget      pattern.Budget
}

// Validate implements [jsonschema.ExtSchema].
func (h hook) Validate(jsonschema.ValidationContext, any) error {
	h.steps++
	if h.steps > h.most {
		panic(&partial.LimitError{Limit: "number of steps through unions" + underDynamic, Max: h.most})
	}
	return nil
}

// checkDynamic has the library check a whole document.
func (s *Schema) checkDynamic(doc partial.Value) error {
	values, err := countValues(doc)
	if err != nil {
		return err
	}
	s.stepCounter.mu.Lock()
	defer s.stepCounter.mu.Unlock()
	s.stepCounter.steps, s.stepCounter.most, s.stepCounter.budget = 0, baseSteps+stepsPerValue*values, pattern.Budget{}
	err = validate(s.root.Schema, doc.Untyped())
	if broken, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return invalid(doc, libraryProblems(broken), nil)
	}
	if loop, ok := errors.AsType[jsonschema.InfiniteLoopError](err); ok {
		return fmt.Errorf("%w: bad schema: %w", partial.ErrFailed, plainError(loop))
	}
	return err
}

// countValues counts the values in a document, and applies the limits on depth and on keys.
func countValues(doc partial.Value) (int, error) {
	values, depth := 0, 0
	for event := range doc.Since(partial.Value{}) {
		nests := event.Value.Kind() >= partial.Array
		switch {
		case event.Kind == partial.ValueOpened && nests:
			depth++
		case event.Kind == partial.ValueClosed && nests:
			values, depth = values+1, depth-1
		case event.Kind == partial.ValueClosed:
			values++
		}
		if depth > maxDynamicDepth {
			return 0, &partial.LimitError{Limit: "nesting depth" + underDynamic, Max: maxDynamicDepth}
		}
		if len(event.Value.Key()) > maxDynamicKey {
			return 0, &partial.LimitError{Limit: "size of a key" + underDynamic, Max: maxDynamicKey}
		}
	}
	return values, nil
}

// validate is the library's Validate, without its panics.
func validate(s *jsonschema.Schema, untyped any) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *partial.LimitError:
			err = cause
		default:
			err = fmt.Errorf("%w: the schema cannot be applied to the document: %v", partial.ErrFailed, cause)
		}
	}()
	return s.Validate(untyped)
}

// libraryProblems returns the leaves of the library's error, sorted.
func libraryProblems(err *jsonschema.ValidationError) []partial.Problem {
	var problems []partial.Problem
	var visit func(*jsonschema.ValidationError)
	visit = func(err *jsonschema.ValidationError) {
		if len(err.Causes) == 0 {
			problems = append(problems, partial.Problem{Path: unescape(err.InstanceLocation), Message: display.Head(err.Message, 400)})
		}
		for _, cause := range err.Causes {
			visit(cause)
		}
	}
	visit(err)
	slices.SortFunc(problems, func(a, b partial.Problem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	problems = slices.Compact(problems)
	return problems[:min(len(problems), maxProblems)]
}

// A keyword is a check of our own that the library calls in place of its own.
type keyword func(jsonschema.ValidationContext, any) error

// Validate implements [jsonschema.ExtSchema].
func (k keyword) Validate(ctx jsonschema.ValidationContext, untyped any) error {
	return k(ctx, untyped)
}

// overrideLibraryKeywords makes the library use our patterns and our uniqueItems for a node. Its
// own uniqueItems takes quadratic time on elements that differ only in their signs.
func (n *node) overrideLibraryKeywords() error {
	if n.unique {
		n.UniqueItems, n.Extensions["uniqueItems"] = false, keyword(uniqueItems)
	}
	if n.pattern != nil {
		n.Pattern, n.Extensions["pattern"] = nil, keyword(n.patternKeyword)
	}
	n.PatternProperties = map[*regexp.Regexp]*jsonschema.Schema{}
	for _, p := range n.patterns {
		if p.pattern.Linear() == nil {
			return fmt.Errorf("at %s, patternProperties cannot have lookaround or backreferences%s", n.where, underDynamic)
		}
		n.PatternProperties[p.pattern.Linear()] = p.node.Schema
	}
	return nil
}

func uniqueItems(ctx jsonschema.ValidationContext, untyped any) error {
	elements, _ := untyped.([]any)
	indexes := make(map[string]int, len(elements))
	for i, element := range elements {
		form := canonical(element)
		if earlier, ok := indexes[form]; ok {
			return ctx.Error("uniqueItems", "item %d "+repeatedItem, i, earlier)
		}
		indexes[form] = i
	}
	return nil
}

func (n *node) patternKeyword(ctx jsonschema.ValidationContext, untyped any) error {
	text, isString := untyped.(string)
	if !isString {
		return nil
	}
	matched, err := n.pattern.Match([]byte(text), &n.hook.budget)
	if err != nil {
		panic(tooSlow(n.pattern))
	}
	if !matched {
		return ctx.Error("pattern", "must match the pattern %s", n.pattern)
	}
	return nil
}
