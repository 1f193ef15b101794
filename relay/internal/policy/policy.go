// Package policy applies the relay's rules to a growing document.
//
// [Rules] are what the caller wrote. A [Filter] applies them to one document, and makes a
// second document of what the page may see. It finds each value's rule with the matcher in
// match.go, which asks shape.go what a Go type allows.
package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/internal/pointer"
	"github.com/jsondrip/jsondrip/partial"
)

// A Rules is all the rules for a document. The zero value shows everything.
type Rules struct {
	paths []pathRule
	only  *typeRule // nil if any member is allowed
}

// A typeRule allows what a Go type has fields for.
type typeRule struct {
	typ    reflect.Type
	shape  *shape
	decode func(root partial.Value) error
}

// A pathRule is an action for the values at one path.
type pathRule struct {
	steps   []step // those that have yet to match
	action  action
	convert Converter // of a replacement
	doubt   doubt     // of a copy that looks for the value in another place
}

// A step of a path matches one key or index, or all of them.
type step struct {
	key   string
	index int // the key as a number, or -1
	wild  bool
}

// A Converter makes the value that replaces a closed one.
type Converter func(context.Context, partial.Value) (partial.Value, error)

// Hide returns the rules that leave out the values at some paths.
func Hide(paths []string) (Rules, error) { return atPaths(pathRule{action: hide}, paths) }

// Hold returns the rules that send the values at some paths once they have closed.
func Hold(paths []string) (Rules, error) { return atPaths(pathRule{action: hold}, paths) }

// Only returns the rule that allows what T has fields for.
func Only[T any]() Rules {
	t := reflect.TypeFor[T]()
	return Rules{only: &typeRule{typ: t, shape: shapeOf(t), decode: func(root partial.Value) error {
		_, err := partial.Decode[T](root)
		return err
	}}}
}

// Replace returns the rule that sends what f makes of each value at a path.
func Replace[In, Out any](path string, f func(context.Context, In) (Out, error)) (Rules, error) {
	convert := func(ctx context.Context, v partial.Value) (partial.Value, error) {
		in, err := partial.Decode[In](v)
		if err != nil {
			return partial.Value{}, err
		}
		out, err := f(ctx, in)
		if err != nil {
			return partial.Value{}, fmt.Errorf("replacing a value at %q: %w", path, err)
		}
		text, err := json.Marshal(out)
		if err != nil {
			return partial.Value{}, fmt.Errorf("replacing a value at %q: %w", path, err)
		}
		return partial.Parse[partial.Value](string(text), verbatim...)
	}
	return atPaths(pathRule{action: replace, convert: convert}, []string{path})
}

// atPaths returns a copy of a rule for each of some paths.
func atPaths(rule pathRule, paths []string) (Rules, error) {
	if _, err := partial.ParsePattern(paths...); err != nil {
		return Rules{}, fmt.Errorf("a rule of the relay: %w", err)
	}
	var r Rules
	for _, path := range paths {
		rule.steps = nil
		for _, name := range strings.Split(path, "/")[1:] {
			index, err := strconv.Atoi(name)
			if err != nil {
				index = -1
			}
			rule.steps = append(rule.steps, step{key: pointer.Unescape(name), index: index, wild: name == "*"})
		}
		r.paths = append(r.paths, rule)
	}
	return r, nil
}

// With returns both sets of rules as one. If both have a type, that of more counts.
func (r Rules) With(more Rules) Rules {
	return Rules{paths: slices.Concat(r.paths, more.paths), only: cmp.Or(more.only, r.only)}
}

// ShowsAll reports whether there are no rules.
func (r Rules) ShowsAll() bool { return len(r.paths) == 0 && r.only == nil }

// Conceals reports whether a rule keeps a value from the page even after it has closed.
func (r Rules) Conceals() bool {
	return r.only != nil || slices.ContainsFunc(r.paths, func(rule pathRule) bool { return rule.action >= replace })
}

// RootType returns the Go type that a document must fit, or nil if there is none.
func (r Rules) RootType() reflect.Type {
	if r.only == nil {
		return nil
	}
	return r.only.typ
}
