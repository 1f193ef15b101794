package schema

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
)

// longKey is the length past which a key is kept out of the library's paths. It
// copies the path once for each value under the key.
const longKey = 1024

// A judge has the library check a whole document, in bounded time. Left alone, the
// library checks a value again for each way that leads to it, which under a
// recursive union is exponential.
type judge struct {
	dynamic *jsonschema.Schema // the root, if it has dynamic references
	meter   *meter

	usual, forLongKeys sync.Pool // of memos
}

func newJudge(g *graph, steps *meter) *judge {
	if g.root.dynamic {
		return &judge{dynamic: g.root.Schema, meter: steps}
	}
	j, heavy := &judge{}, g.heavyNodes()
	j.usual.New = func() any { return newMemo(g, heavy) }
	j.forLongKeys.New = func() any { return newMemo(g, slices.Repeat([]bool{true}, len(g.nodes))) }
	return j
}

func (j *judge) check(doc partial.Value, longKeys bool) error {
	memos := &j.usual
	switch {
	case j.dynamic != nil && longKeys:
		return &partial.LimitError{Limit: "size of a key" + underDynamic, Max: longKey}
	case j.dynamic != nil:
		return j.meter.validate(j.dynamic, doc)
	case longKeys:
		memos = &j.forLongKeys
	}
	m := memos.Get().(*memo)
	defer memos.Put(m)
	return m.validate(doc.Untyped())
}

func (j *judge) validate(doc partial.Value, longKeys bool) error {
	err := j.check(doc, longKeys)
	if broken, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return invalid(doc, libraryProblems(broken), nil)
	} else if loop, ok := errors.AsType[jsonschema.InfiniteLoopError](err); ok {
		return fmt.Errorf("%w: bad schema: %w", partial.ErrFailed, plainError(loop))
	}
	return err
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

// unescape undoes the percent signs in a pointer.
func unescape(pointer string) string {
	if plain, err := url.PathUnescape(pointer); err == nil {
		return plain
	}
	return pointer
}

// The limits on a document whose schema has dynamic references. What those mean
// depends on the way taken, so no result can be remembered.
const (
	maxDynamicDepth = 64
	baseSteps       = 20_000
	stepsPerValue   = 100

	underDynamic = " under a schema with $dynamicRef or $recursiveRef"
)

// A meter stops the library when it has taken too many steps.
type meter struct {
	mu          sync.Mutex // the library gives a hook no way to tell whose document it is in
	steps, most int
}

func (m *meter) validate(s *jsonschema.Schema, doc partial.Value) error {
	values, depth := 0, 0
	for event := range doc.Since(partial.Value{}) {
		nests := event.Value.Kind() >= partial.Array
		switch {
		case event.Kind == partial.ValueOpened && nests:
			if depth++; depth > maxDynamicDepth {
				return &partial.LimitError{Limit: "nesting depth" + underDynamic, Max: maxDynamicDepth}
			}
		case event.Kind == partial.ValueClosed:
			if values++; nests {
				depth--
			}
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steps, m.most = 0, baseSteps+stepsPerValue*values
	return validate(s, doc.Untyped())
}

// Validate implements [jsonschema.ExtSchema].
func (h hook) Validate(jsonschema.ValidationContext, any) error {
	if h.steps++; h.steps > h.most {
		panic(&partial.LimitError{Limit: "number of steps through unions" + underDynamic, Max: h.most})
	}
	return nil
}
