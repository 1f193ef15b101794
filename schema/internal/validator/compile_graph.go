package validator

// The builder makes one node for each schema that the library compiled. Child nodes may form
// loops, as a recursive schema does. In-place nodes may not, so to expand them always ends.

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/schema/internal/pattern"
)

// maxInPlace limits the ways that lead from one node to others for the same value.
// Thirty lines of schema can hold a billion, and some keywords must follow each one.
const maxInPlace = 50_000

// A builder makes the nodes of a schema from what the library compiled.
type builder struct {
	*Schema
	of  map[*jsonschema.Schema]*node
	err error
}

func (s *Schema) buildGraph(root *jsonschema.Schema) error {
	g := &builder{Schema: s, of: map[*jsonschema.Schema]*node{}}
	s.root = g.add(root)
	if g.err != nil {
		return g.err
	}
	ways := make([]int, len(s.nodes))
	for _, n := range s.nodes {
		if err := n.findAdmitted(ways); err != nil {
			return err
		}
	}
	g.markDynamic()
	for _, n := range s.nodes {
		if s.root.dynamic && n.hook.stepCounter != nil {
			if err := n.overrideLibraryKeywords(); err != nil {
				return err
			}
		}
	}
	return nil
}

// add returns the node of a schema, and makes it the first time. A nil schema has a nil node.
func (g *builder) add(s *jsonschema.Schema) *node {
	if s == nil || g.of[s] != nil {
		return g.of[s]
	}
	address, pointer := g.sources.locate(s)
	n := &node{Schema: s, id: len(g.nodes), unique: s.UniqueItems, where: display.Head(libraryJargon.Replace(address)+"#"+pointer, 200)}
	g.of[s], g.nodes = n, append(g.nodes, n)
	// The standard metaschemas, which every compiler shares, have no hook and must not change.
	if h, ours := s.Extensions[hookName].(hook); ours {
		n.hook = h
		correctMisreadings(s)
		if g.options.IgnoreUnknownKeys {
			n.allowUnknownKeys()
		}
	}
	if s.Ref != nil && s.Draft != jsonschema.Draft2020 && s.Draft != jsonschema.Draft2019 {
		n.hook.onlyRef = true // The older drafts ignore the keywords beside a $ref, and call no hook.
	}
	if s.Pattern != nil {
		n.pattern = g.compilePattern(s.Pattern)
	}
	n.readOwnKeywords()
	g.addInPlace(n)
	g.addMembers(n)
	n.indexKeys()
	g.addElements(n)
	return n
}

// addChild returns the node of a member or an element. It passes over a node that holds
// nothing but its $ref, which saves a check for each value.
func (g *builder) addChild(s *jsonschema.Schema) *node {
	if n := g.add(s); n != nil && n.hook.onlyRef {
		return g.add(s.Ref)
	}
	return g.add(s)
}

func (g *builder) compilePattern(re *regexp.Regexp) *pattern.Pattern {
	compiled, err := g.sources.pattern(re)
	if err != nil {
		g.err = err
	}
	return compiled
}

// allowUnknownKeys drops the keywords by which a node forbids the keys that it does not name.
func (n *node) allowUnknownKeys() {
	if n.AdditionalProperties == false {
		n.AdditionalProperties, n.wasClosed = nil, true
	}
	if rest := n.UnevaluatedProperties; rest != nil && rest.Always != nil && !*rest.Always {
		n.UnevaluatedProperties, n.wasClosed = nil, true
	}
}

// wasClosed reports whether IgnoreUnknownKeys has opened a schema, or the one that it refers to.
func (g *builder) wasClosed(s *jsonschema.Schema) bool {
	return g.add(s).wasClosed || s.Ref != nil && g.add(s.Ref).wasClosed
}

// correctMisreadings corrects what the library misreads.
func correctMisreadings(s *jsonschema.Schema) {
	if s.Enum != nil && len(s.Enum) == 0 {
		s.Always = new(false)
	}
	for _, count := range []*int{
		&s.MinLength, &s.MaxLength, &s.MinItems, &s.MaxItems, &s.MinContains, &s.MaxContains, &s.MinProperties, &s.MaxProperties,
	} {
		if *count < -1 { // The count was too large for an int.
			*count = math.MaxInt
		}
	}
	// No draft asserts these two keywords. The library would also parse the JSON within a
	// string, which has passed none of our limits.
	s.ContentSchema, s.RegexProperties = nil, false
}

func (g *builder) addInPlace(n *node) {
	add := func(role role, schemas ...*jsonschema.Schema) {
		for _, s := range schemas {
			if s != nil {
				n.inPlace = append(n.inPlace, edge{node: g.add(s), role: role})
				n.decidesAtEnd = n.decidesAtEnd || role > anyBranch
			}
		}
	}
	// Once unknown keys are ignored, an object may fit two branches that only their keys told
	// apart. A oneOf would then fail a valid document, so it becomes an anyOf.
	if g.options.IgnoreUnknownKeys && n.AnyOf == nil && slices.ContainsFunc(n.OneOf, g.wasClosed) {
		n.AnyOf, n.OneOf = n.OneOf, nil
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
				m.dependentKeys = append(m.dependentKeys, n.member(needed))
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

func (g *builder) addMembers(n *node) {
	for _, key := range n.Required {
		n.member(key).required = true
		n.required = append(n.required, n.member(key))
	}
	for _, key := range sortedKeys(n.Properties) {
		n.member(key).node = g.addChild(n.Properties[key])
	}
	for _, key := range n.hook.omitted {
		n.member(key).omitted = n.Properties[key] == nil
	}
	for _, m := range n.keys {
		if g.options.AnyCase[m.key] {
			n.anyCase = append(n.anyCase, m)
		}
	}
	byText := func(a, b *regexp.Regexp) int { return strings.Compare(a.String(), b.String()) }
	for _, re := range slices.SortedFunc(maps.Keys(n.PatternProperties), byText) {
		n.patterns = append(n.patterns, patternNode{g.compilePattern(re), g.add(n.PatternProperties[re])})
	}
	n.additional, n.keyNames, n.unevaluatedKeys = g.addEither(n.AdditionalProperties), g.add(n.PropertyNames), g.add(n.UnevaluatedProperties)
}

func (g *builder) addElements(n *node) {
	prefix := n.PrefixItems
	n.rest = g.addChild(n.Items2020)
	switch items := n.Items.(type) {
	case *jsonschema.Schema:
		n.rest = g.addChild(items)
	case []*jsonschema.Schema:
		prefix, n.rest = items, g.addEither(n.AdditionalItems)
	}
	for _, s := range prefix {
		n.prefix = append(n.prefix, g.add(s))
	}
	n.contains, n.unevaluatedItems = g.add(n.Contains), g.add(n.UnevaluatedItems)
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
func (g *builder) addEither(either any) *node {
	switch either {
	case true:
		return g.add(everything)
	case false:
		return g.add(nothing)
	}
	s, _ := either.(*jsonschema.Schema)
	return g.add(s)
}

// findAdmitted works out which kinds a node admits, and refuses in-place nodes that loop
// or multiply. For each node, ways counts the paths to its in-place nodes. That count is 0
// before the node is visited, and -1 during the visit.
func (n *node) findAdmitted(ways []int) error {
	if ways[n.id] < 0 {
		return fmt.Errorf("%s refers to itself in an endless loop", n.Location)
	}
	if ways[n.id] > 0 {
		return nil
	}
	ways[n.id] = -1
	total := 1
	var either [oneBranch + 1]kinds
	n.admitted = n.kinds
	for _, e := range n.inPlace {
		if err := e.findAdmitted(ways); err != nil {
			return err
		}
		total += ways[e.id]
		if total > maxInPlace {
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
	n.findShortcuts()
	return nil
}

// markDynamic marks each node that has a dynamic reference in it or below it.
func (g *builder) markDynamic() {
	above := make([][]*node, len(g.nodes))
	var queue []*node
	for _, n := range g.nodes {
		for _, under := range n.below() {
			above[under.id] = append(above[under.id], n)
		}
		if n.hasDynamicRef() {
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
