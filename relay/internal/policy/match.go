package policy

// This file is the one matcher of all rules. It works from the root down: the scope of a
// value follows from its parent's scope, its key or index, and its kind. All three are
// known when the value begins, so nothing is sent before its rule has been found.
//
// A model does not always write the shape that it was asked for, so a path matches in
// either case, and whether or not a list was added or left out. What cannot be matched,
// because a string stands where the path goes on, is not sent. doubt.go has the changes of
// shape that cannot be told from a good answer.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/internal/pointer"
	"github.com/jsondrip/jsondrip/partial"
)

// An action is what happens to a value. Of two, the greater one wins.
type action uint8

const (
	show    action = iota // send it as it grows
	hold                  // send it once it has closed
	screen                // hold a string, and drop it if it has a bracket that could open JSON
	drop                  // send nothing of a string that stands where a path goes on
	refuse                // end the document, since the value does not fit its Go type
	replace               // send what a converter makes of it
	hide                  // send nothing of it
)

// A scope is what the rules say about one value and its contents.
type scope struct {
	action  action
	convert Converter
	key     string     // the key under which the page gets it
	paths   []pathRule // the rules for the values inside it
	shape   *shape     // nil if it may hold anything
	chosen  *shape     // of a union: the case that its tag names, once that is known

	doubt       doubt      // why it may be a value that a rule conceals
	doubtIfJSON doubt      // of a string: the same, if it proves to hold JSON
	asMap       []pathRule // the rules that apply if it is a map with a list around it
}

// rootScope returns the scope of a document's root.
func (r Rules) rootScope(root partial.Value) scope {
	var s scope
	for _, rule := range r.paths {
		s.add(rule, root.Kind(), false)
	}
	if r.only != nil {
		s.restrict(r.only.shape, root)
	}
	return s
}

// enter returns the scope of v, a child of the value that s is for. The index is that of
// an element, or -1 for a member. The members of an object are entered in their order.
func (s *scope) enter(v partial.Value, index int) scope {
	inner := scope{key: v.Key()}
	key, kind, isMember := inner.key, v.Kind(), index < 0
	if s.shape != nil {
		child, spelling, known := s.shape.child(key, s.chosen)
		if !known {
			return scope{action: hide}
		}
		inner.key = spelling
		inner.restrict(child, v)
	}
	for _, rule := range s.paths {
		switch first := rule.steps[0]; {
		case first.wild:
			inner.add(rule.afterFirstStep(), kind, isMember)
		case isMember && first.names(key), !isMember && first.index == index:
			inner.add(rule.afterFirstStep(), kind, false)
		case !isMember && first.isKey():
			inner.add(rule, kind, false) // The model put a list around the object.
		}
	}
	switch {
	case s.shape != nil:
	case !isMember:
		s.followLists(&inner, kind)
	default:
		s.followMap(&inner, kind)
		if kind == partial.Object {
			s.followBraces(&inner)
		}
	}
	return inner
}

// names reports whether a step is for a key, whatever its case and the spaces around it.
func (s step) names(key string) bool {
	return strings.EqualFold(strings.TrimSpace(s.key), strings.TrimSpace(key))
}

func (s step) isKey() bool { return !s.wild && s.index < 0 }

func (r pathRule) afterFirstStep() pathRule {
	r.steps = r.steps[1:]
	return r
}

// add takes in a rule whose path has matched as far as this value. The match is a guess if
// a star has just matched a key: in {"items":{"name":"tea"}}, the path /items/*/cost may
// lead into the name, but more likely the list is missing and the name is innocent.
func (s *scope) add(rule pathRule, kind partial.Kind, isGuess bool) {
	switch {
	case rule.doubt != noDoubt && (len(rule.steps) == 0 || kind == partial.String):
		s.addDoubted(rule)
		return
	case len(rule.steps) == 0:
		if rule.action >= s.action {
			s.action, s.convert = rule.action, rule.convert
		}
		return
	case kind == partial.String && (isGuess || rule.action == hold):
		s.action = max(s.action, screen)
	case kind == partial.String:
		s.action = max(s.action, drop)
	case rule.skipsList(kind):
		s.add(rule.afterFirstStep(), kind, isGuess)
	}
	s.paths = append(s.paths, rule)
}

// skipsList reports whether a value of this kind may be the only element of a list that
// the rule's first step is for, and that the model left out.
func (r pathRule) skipsList(kind partial.Kind) bool {
	switch first := r.steps[0]; {
	case kind == partial.Array || kind == partial.Null:
		return false
	case first.wild && kind == partial.Object:
		// With no key after it, the star means the object's own members.
		return slices.ContainsFunc(r.steps, step.isKey)
	default:
		return first.wild || first.index == 0
	}
}

// restrict limits the value to a shape, which is nil if it may be anything.
func (s *scope) restrict(to *shape, v partial.Value) {
	if to == nil {
		return
	}
	s.shape, s.action = to, max(s.action, to.actionFor(v.Kind()))
	if to.cases != nil {
		s.chooseCase(v.Member(to.tag))
	}
}

// chooseCase reports whether a member is the closed tag of a union whose case was not
// known. If it is, the fields of that case are allowed from here on.
func (s *scope) chooseCase(member partial.Value) bool {
	if s.shape == nil || s.shape.cases == nil || s.chosen != nil {
		return false
	}
	if member.Key() != s.shape.tag || member.State("") != partial.Closed {
		return false
	}
	s.chosen = s.shape.cases[member.Text()]
	return s.chosen != nil
}

// ofResult returns the scope of the value that replaces this one. The caller's own code
// made that value, so only the rules that hide apply to it.
func (s *scope) ofResult(result partial.Value) scope {
	var inner scope
	for _, rule := range s.paths {
		if rule.action == hide && rule.doubt == noDoubt {
			inner.add(rule, result.Kind(), true)
		}
	}
	return inner
}

// omits reports whether nothing of v is sent, as far as is known so far.
func (s *scope) omits(v partial.Value) bool {
	return s.action == hide || s.action == drop || s.action == screen && strings.ContainsAny(v.Text(), "{[")
}

// ShownPath turns a path in the model's document into one in the page's. It stops before
// a value that is hidden or absent, and at one that is held or replaced.
func (r Rules) ShownPath(root partial.Value, path string) string {
	if !r.Conceals() {
		return path
	}
	var shown []byte
	v, s := root, r.rootScope(root)
	for _, name := range strings.Split(path, "/")[1:] {
		child, index := childAt(v, name)
		if s.action != show || child.Kind() == 0 {
			break
		}
		inner := s.enter(child, index)
		if inner.omits(child) {
			break
		}
		if index >= 0 {
			inner.key = strconv.Itoa(s.shownBefore(v, index))
		}
		shown, v, s = pointer.Append(shown, inner.key), child, inner
	}
	return string(shown)
}

// shownBefore counts the elements before an index that the page gets.
func (s *scope) shownBefore(array partial.Value, index int) (n int) {
	for i, element := range array.Elements() {
		if inner := s.enter(element, i); i < index && !inner.omits(element) {
			n++
		}
	}
	return n
}

// overrides reports whether a rule replaces or hides the value at a path, or one around it.
// The page then never gets that value, so it need not fit its Go type.
func (r Rules) overrides(root partial.Value, path string) bool {
	v, s := root, Rules{paths: r.paths}.rootScope(root)
	for _, name := range strings.Split(path, "/")[1:] {
		child, index := childAt(v, name)
		if s.action >= replace || child.Kind() == 0 {
			break
		}
		v, s = child, s.enter(child, index)
	}
	return s.action >= replace
}

// childAt returns the child that one step of a path names, and its index or -1.
func childAt(v partial.Value, step string) (child partial.Value, index int) {
	index = -1
	if v.Kind() == partial.Array {
		index, _ = strconv.Atoi(step) // If it is no number, the child is absent.
	}
	return v.Get("/" + step), index
}
