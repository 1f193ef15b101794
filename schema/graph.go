package schema

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// maxInPlace limits the ways that lead from one node to others for the same value.
// The library takes each of them, and thirty lines of schema can hold a billion.
const maxInPlace = 50_000

// A graph is the nodes of a schema.
type graph struct {
	root  *node
	nodes []*node
	of    map[*jsonschema.Schema]*node
	idle  sync.Pool // of evaluators
}

func newGraph(root *jsonschema.Schema) (*graph, error) {
	g := &graph{of: map[*jsonschema.Schema]*node{}}
	g.root = g.add(root)
	ways := make([]int, len(g.nodes))
	for _, n := range g.nodes {
		if err := n.settle(ways); err != nil {
			return nil, err
		}
	}
	g.markDynamic()
	return g, nil
}

func (g *graph) add(s *jsonschema.Schema) *node {
	if s == nil || g.of[s] != nil {
		return g.of[s]
	}
	n := &node{Schema: s, id: len(g.nodes), unique: s.UniqueItems}
	g.of[s], g.nodes = n, append(g.nodes, n)
	// The standard metaschemas, which every compiler shares, have no hook.
	if h, ours := s.Extensions[hookName].(hook); ours {
		n.hook = h
		mend(s)
	}
	n.readLocal()
	g.addInPlace(n)
	g.addMembers(n)
	g.addElements(n)
	return n
}

// mend corrects what the library misreads.
func mend(s *jsonschema.Schema) {
	if s.Enum != nil && len(s.Enum) == 0 {
		s.Always = new(false)
	}
	for _, count := range []*int{
		&s.MinLength, &s.MaxLength, &s.MinItems, &s.MaxItems, &s.MinContains, &s.MaxContains, &s.MinProperties, &s.MaxProperties,
	} {
		if *count < -1 { // It overflowed.
			*count = math.MaxInt
		}
	}
	if s.UniqueItems {
		s.UniqueItems, s.Extensions["uniqueItems"] = false, distinct{}
	}
	// No draft asserts these two, and the JSON within a string has passed no limit.
	s.ContentSchema, s.RegexProperties = nil, false
}

func (g *graph) addInPlace(n *node) {
	add := func(role role, schemas ...*jsonschema.Schema) {
		for _, s := range schemas {
			if s != nil {
				n.inPlace = append(n.inPlace, edge{node: g.add(s), role: role})
				n.forks = n.forks || role > anyBranch
			}
		}
	}
	add(must, n.Ref)
	add(must, n.AllOf...)
	add(anyBranch, n.AnyOf...)
	add(oneBranch, n.OneOf...)
	add(negated, n.Not)
	add(condition, n.If)
	add(consequence, n.Then)
	add(alternative, n.Else)

	depend := func(key string, on any) {
		switch on := on.(type) {
		case *jsonschema.Schema:
			add(dependent, on)
			n.inPlace[len(n.inPlace)-1].key = n.member(key)
		case []string:
			m := n.member(key)
			for _, needed := range on {
				m.needs = append(m.needs, n.member(needed))
			}
		}
	}
	for _, key := range sortedKeys(n.Dependencies) {
		depend(key, n.Dependencies[key])
	}
	for _, key := range sortedKeys(n.DependentSchemas) {
		depend(key, n.DependentSchemas[key])
	}
	for _, key := range sortedKeys(n.DependentRequired) {
		depend(key, n.DependentRequired[key])
	}
}

func (g *graph) addMembers(n *node) {
	for _, key := range n.Required {
		n.member(key).required = true
		n.required = append(n.required, n.member(key))
	}
	for _, key := range sortedKeys(n.Properties) {
		n.member(key).node = g.add(n.Properties[key])
	}
	byText := func(a, b *regexp.Regexp) int { return strings.Compare(a.String(), b.String()) }
	for _, pattern := range slices.SortedFunc(maps.Keys(n.PatternProperties), byText) {
		n.patterns = append(n.patterns, patternNode{pattern, g.add(n.PatternProperties[pattern])})
	}
	n.additional, n.keyNames, n.otherKeys = g.addEither(n.AdditionalProperties), g.add(n.PropertyNames), g.add(n.UnevaluatedProperties)
}

func (g *graph) addElements(n *node) {
	prefix := n.PrefixItems
	n.rest = g.add(n.Items2020)
	switch items := n.Items.(type) {
	case *jsonschema.Schema:
		n.rest = g.add(items)
	case []*jsonschema.Schema:
		prefix, n.rest = items, g.addEither(n.AdditionalItems)
	}
	for _, s := range prefix {
		n.prefix = append(n.prefix, g.add(s))
	}
	n.contains, n.otherItems = g.add(n.Contains), g.add(n.UnevaluatedItems)
}

var (
	everything = blank(new(true))
	nothing    = blank(new(false))
)

// blank returns a schema with no keywords, or a boolean one.
func blank(always *bool) *jsonschema.Schema {
	return &jsonschema.Schema{
		Always: always, MinLength: -1, MaxLength: -1, MinItems: -1, MaxItems: -1,
		MinContains: -1, MaxContains: -1, MinProperties: -1, MaxProperties: -1,
	}
}

// addEither adds what the library holds as a schema, a bool or nil.
func (g *graph) addEither(either any) *node {
	switch either {
	case true:
		return g.add(everything)
	case false:
		return g.add(nothing)
	}
	s, _ := either.(*jsonschema.Schema)
	return g.add(s)
}

// settle works out which kinds a node admits, and refuses in-place nodes that loop
// or multiply. For each node, ways is 0 before that and -1 during it.
func (n *node) settle(ways []int) error {
	if ways[n.id] < 0 {
		return fmt.Errorf("%s refers to itself in an endless loop", n.Location)
	} else if ways[n.id] > 0 {
		return nil
	}
	ways[n.id] = -1
	total := 1
	var either [oneBranch + 1]kinds
	n.admitted = n.kinds
	for _, e := range n.inPlace {
		if err := e.settle(ways); err != nil {
			return err
		}
		if total += ways[e.id]; total > maxInPlace {
			return fmt.Errorf("%s applies more than %d subschemas to one value, through references that multiply", n.Location, maxInPlace)
		}
		if e.role == must {
			n.admitted &= e.admitted
		} else if e.role <= oneBranch {
			either[e.role] |= e.admitted
		}
	}
	if len(n.AnyOf) > 0 {
		n.admitted &= either[anyBranch]
	}
	if len(n.OneOf) > 0 {
		n.admitted &= either[oneBranch]
	}
	ways[n.id] = total
	return nil
}

func (g *graph) markDynamic() {
	above := make([][]*node, len(g.nodes))
	var queue []*node
	for _, n := range g.nodes {
		for _, under := range n.below() {
			above[under.id] = append(above[under.id], n)
		}
		if n.DynamicRef != nil || n.RecursiveRef != nil {
			queue = append(queue, n)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !n.dynamic {
			n.dynamic, queue = true, append(queue, above[n.id]...)
		}
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
