package policy

// Two mistakes put a value where its path does not name it, and leave JSON that is well-formed
// so far. The matcher follows a copy of each rule to those places. A value that a copy finds
// may as well be innocent, so it is not treated as the rule says, but by the kind of doubt.
//
// A type says what belongs where, so there are no doubts inside a value that has a shape.

import (
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
)

// A doubt is why a value may be one that a rule is for. Of two, the greater one wins.
type doubt uint8

const (
	noDoubt doubt = iota

	// moved means that one brace too few or too many would put the rule's value here. Such a
	// slip shows by the end of the document, so the value waits for that.
	moved

	// wrapped means that a list around a map would put the rule's value here. Nothing that
	// can still arrive would settle that, so the document is refused.
	wrapped
)

// doubted returns the copy of a rule for a place where it may apply.
func (r pathRule) doubted(d doubt) pathRule {
	r.doubt = d
	if r.action == hold {
		r.doubt = moved // To hold an innocent value does no harm, so nothing is refused for it.
	}
	return r
}

// addDoubted is [scope.add] for such a copy, if its path ends here or meets a string.
func (s *scope) addDoubted(rule pathRule) {
	switch {
	case len(rule.steps) > 0:
		s.doubtIfJSON = max(s.doubtIfJSON, rule.doubt)
	case rule.action == hold:
		s.action = max(s.action, hold)
	default:
		s.doubt = max(s.doubt, rule.doubt)
	}
}

// doubtOf returns the doubt about a value, of which the last n bytes are new if it is a string.
// There is none if the page does not get the value as it is.
func (s *scope) doubtOf(v partial.Value, n int) doubt {
	if s.action >= drop {
		return noDoubt
	}
	if s.doubtIfJSON > s.doubt && endsKey(v.Text(), n) && strings.IndexAny(strings.TrimSpace(v.Text()), "{[") == 0 {
		return s.doubtIfJSON
	}
	return s.doubt
}

// followLists gives an element the rules for which its list may stand around a map.
func (s *scope) followLists(inner *scope, kind partial.Kind) {
	if kind < partial.Array {
		return
	}
	inner.asMap = slices.Clip(s.asMap)
	for _, rule := range s.paths {
		if rule.doubt == noDoubt && rule.steps[0].wild && slices.ContainsFunc(rule.steps, step.isKey) {
			inner.asMap = append(inner.asMap, rule.doubted(wrapped))
		}
	}
}

// followMap gives a member the rules that apply if its object is a map in a list. The object
// is known to be an ordinary element once it has had a scalar, or the key after a rule's star.
func (s *scope) followMap(inner *scope, kind partial.Kind) {
	if slices.ContainsFunc(s.asMap, func(rule pathRule) bool { return rule.steps[1].names(inner.key) }) {
		s.asMap = nil
	}
	for _, rule := range s.asMap {
		inner.add(rule.afterFirstStep(), kind, true)
	}
	if kind < partial.Array && kind != partial.Null {
		s.asMap = nil
	}
}

// followBraces exchanges rules between an object and a member that is an object too. If the
// member closes late, it takes in the members after it. If it closes early, it leaves its own.
func (s *scope) followBraces(inner *scope) {
	own := inner.paths
	inner.paths = withMoved(inner.paths, s.paths)
	s.paths = withMoved(s.paths, own)
}

// withMoved adds to some paths a copy of each certain rule of a neighbour, unless they have it.
func withMoved(paths, neighbours []pathRule) []pathRule {
	for _, rule := range neighbours {
		isCopy := func(r pathRule) bool { return r.doubt == moved && &r.steps[0] == &rule.steps[0] }
		if rule.doubt == noDoubt && !slices.ContainsFunc(paths, isCopy) {
			paths = append(slices.Clip(paths), rule.doubted(moved))
		}
	}
	return paths
}

// findWrapper returns a member of a closed root that seems to be the answer itself, as in
// {"data":{...}}, or an absent value. That is an object in which a concealing rule finds a
// value, while the root lacks the rule's first key. Such a value has waited, as a moved one.
func (r Rules) findWrapper(root partial.Value) partial.Value {
	for _, rule := range r.paths {
		if rule.action < replace || len(rule.steps) == 0 || !rule.steps[0].isKey() || rule.steps[0].namesMemberOf(root) {
			continue
		}
		outer := r.rootScope(root)
		for _, member := range root.Members() {
			isShown := outer.enter(member, -1).action < drop
			if isShown && member.Kind() == partial.Object && conceals(Rules{paths: []pathRule{rule}}.rootScope(member), member) {
				return member
			}
		}
	}
	return partial.Value{}
}

func (s step) namesMemberOf(v partial.Value) bool {
	for _, member := range v.Members() {
		if s.names(member.Key()) {
			return true
		}
	}
	return false
}

// conceals reports whether the page would not get v, or some value in it, as it is.
func conceals(s scope, v partial.Value) bool {
	found := s.omits(v) || s.action == replace
	for i, element := range v.Elements() {
		found = found || conceals(s.enter(element, i), element)
	}
	for _, member := range v.Members() {
		found = found || conceals(s.enter(member, -1), member)
	}
	return found
}

// mayHaveClosedEarly reports whether v is a member that ends in two braces. If the model
// doubled one, the members that follow v are its own.
func mayHaveClosedEarly(v partial.Value) bool {
	var last partial.Value
	for _, member := range v.Members() {
		last = member
	}
	return last.Kind() == partial.Object && v.Parent().Kind() == partial.Object
}
