package validator

// JSON Schema tells "Role" from "role", and the decoder of structs does not. A key in the
// wrong case therefore passes the schema unchecked, and would then fill the field. The
// verdict on the document must stay that of JSON Schema, so such a key is not refused.
// Its member is marked instead, and the decoder obeys the mark.
//
// The invariant is that a member fills a field only if the schema checked it as that field.

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/gotype"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// OmittedKeyword is a keyword of our own. It lists the fields that a struct has but that
// its schema leaves out, which no key may fill.
const OmittedKeyword = "x-jsondrip-omitted"

// spellings holds every key that a schema names, grouped by their letters in any case.
type spellings struct {
	index  *gotype.Keys
	groups [][]string // in the order of the index
	starts [256]bool  // the bytes with which a name starts, in any case
}

// mayHave reports whether a key may be some spelling of a name. Most unknown keys are ruled
// out by their first byte, which spares them a search.
func (s *spellings) mayHave(key []byte) bool { return len(key) > 0 && s.starts[key[0]] }

// of returns the names that differ from a key at most in case.
func (s *spellings) of(key []byte) []string {
	if i := s.index.Find(string(key)); i >= 0 {
		return s.groups[i]
	}
	return nil
}

// findSpellings groups the names of the schema's keys, along with some others, and
// notes the members that no other name can be taken for.
func (s *Schema) findSpellings(others []string) {
	names := others
	for _, n := range s.nodes {
		for _, m := range n.keys {
			names = append(names, m.key)
		}
	}
	slices.Sort(names)
	byFold := map[string][]string{}
	for _, name := range slices.Compact(names) {
		folded := gotype.Fold(name)
		byFold[folded] = append(byFold[folded], name)
	}
	folds := sortedKeys(byFold)
	s.spellings.index = gotype.NewKeys(folds)
	for _, folded := range folds {
		s.spellings.groups = append(s.spellings.groups, byFold[folded])
		first, _ := utf8.DecodeRuneInString(folded)
		for r := unicode.SimpleFold(first); ; r = unicode.SimpleFold(r) {
			s.spellings.starts[string(r)[0]] = true
			if r == first {
				break
			}
		}
	}
	for _, n := range s.nodes {
		for _, m := range n.keys {
			m.unambiguous = !m.omitted && len(byFold[gotype.Fold(m.key)]) == 1
		}
	}
}

// useOfKey says which field a key may fill. The checks on its object run from first to end.
// The key is caseBound if another spelling might fare otherwise under patternProperties or
// propertyNames. Those list no names to compare it with, so only a json tag can vouch for it.
func (e *evaluator) useOfKey(key []byte, first, end int32, caseBound bool) engine.KeyUse {
	var named, omitted, respelled bool
	alike := e.spellings.of(key)
	for i := first; i < end && alike != nil; i++ {
		if !e.active(i) {
			continue
		}
		n := e.checks[i].node
		own := n.find(key)
		named = named || own != nil && !own.omitted
		omitted = omitted || own != nil && own.omitted && !n.isClosed()
		respelled = respelled || slices.ContainsFunc(alike, func(name string) bool { return n.members[name] != nil && n.members[name] != own })
	}
	switch {
	case omitted && named: // Two branches of a union disagree, and either may be the one.
		return engine.NoField
	case omitted:
		return engine.Ignored
	case respelled && !named:
		return engine.NoField
	case respelled: // The schema names another spelling of the key too.
		return engine.ExactField
	case caseBound && !named:
		return engine.TaggedField
	}
	return engine.AnyField
}

// useOfKeyAnywhere is useOfKey for a schema with dynamic references. It is not known which
// nodes apply to an object there, so each name counts in every object.
func (s *Schema) useOfKeyAnywhere(key []byte) engine.KeyUse {
	if slices.ContainsFunc(s.spellings.of(key), func(name string) bool { return name != string(key) }) {
		return engine.NoField
	}
	return engine.AnyField
}

// CheckKeys is for a value that has passed [Schema.Check]. Its members can no longer be marked,
// so it is refused if one of them may fill no field.
func (s *Schema) CheckKeys(v partial.Value) (err error) {
	e := s.newEvaluator(s.root, mode{shortcuts: true})
	defer s.recycle(e)
	replay(v, func(t *lexer.Token) {
		e.feed(t)
		if e.keyUse >= engine.NoField && err == nil {
			err = engine.Invalid(v, `has the key "`+display.Head(string(t.Text), 80)+`", which could fill a struct's field unchecked`, nil)
		}
	})
	return err
}

// mayTellCase reports whether a node may take a string in one letter case and not in another.
func (n *node) mayTellCase() bool {
	return n.pattern != nil || n.format != nil || n.enum != nil || len(n.inPlace) > 0 || n.dynamic
}

// isClosed reports whether a node forbids the keys that it does not name.
func (n *node) isClosed() bool { return n.additional != nil && n.additional.kinds == 0 }
