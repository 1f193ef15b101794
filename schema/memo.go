package schema

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// heavyNodes tells which nodes are recursive, or large once their references are
// written out.
func (g *graph) heavyNodes() []bool {
	const large = 500
	sizes := make([]int, len(g.nodes))
	var size func(*node) int
	size = func(n *node) int {
		if sizes[n.id] == 0 {
			sizes[n.id] = large // To come back here is recursion.
			total := 1
			for _, under := range n.below() {
				total += size(under)
			}
			sizes[n.id] = min(total, large)
		}
		return sizes[n.id]
	}
	heavy := make([]bool, len(g.nodes))
	for _, n := range g.nodes {
		heavy[n.id] = size(n) == large
	}
	return heavy
}

// A memo is a copy of a compiled schema that remembers whether each container
// passed each heavy child node. It serves one document at a time.
type memo struct {
	graph   *graph
	heavy   []bool
	copies  []*jsonschema.Schema
	root    *jsonschema.Schema
	results map[visit]error
}

type visit struct {
	schema    *jsonschema.Schema
	container uintptr // the document outlives the results, and a heap object does not move
}

func newMemo(g *graph, heavy []bool) *memo {
	m := &memo{graph: g, heavy: heavy, copies: make([]*jsonschema.Schema, len(g.nodes))}
	m.root = m.copy(g.root.Schema)
	return m
}

func (m *memo) validate(untyped any) error {
	defer func() { m.results = nil }()
	return validate(m.root, untyped)
}

func (m *memo) copy(s *jsonschema.Schema) *jsonschema.Schema {
	if s == nil {
		return nil
	}
	n := m.graph.of[s].target()
	if m.copies[n.id] != nil {
		return m.copies[n.id]
	}
	c := new(*n.Schema)
	m.copies[n.id], c.Extensions = c, maps.Clone(c.Extensions)
	delete(c.Extensions, hookName)
	for _, field := range []**jsonschema.Schema{&c.Ref, &c.Not, &c.If, &c.Then, &c.Else} {
		*field = m.copy(*field)
	}
	c.AllOf, c.AnyOf, c.OneOf = mapSlice(c.AllOf, m.copy), mapSlice(c.AnyOf, m.copy), mapSlice(c.OneOf, m.copy)
	c.DependentSchemas = mapValues(c.DependentSchemas, m.copy)
	c.Dependencies = mapValues(c.Dependencies, func(either any) any { return mapEither(either, m.copy) })

	for _, field := range []**jsonschema.Schema{&c.PropertyNames, &c.UnevaluatedProperties, &c.Items2020, &c.Contains, &c.UnevaluatedItems} {
		*field = m.child(*field)
	}
	for _, field := range []*any{&c.AdditionalProperties, &c.Items, &c.AdditionalItems} {
		*field = mapEither(*field, m.child)
	}
	c.Properties, c.PatternProperties = mapValues(c.Properties, m.child), mapValues(c.PatternProperties, m.child)
	c.PrefixItems = mapSlice(c.PrefixItems, m.child)
	return c
}

// child returns what stands in for a child node. In-place nodes get no stand-in,
// since unevaluatedProperties needs more from them than a yes or no.
func (m *memo) child(s *jsonschema.Schema) *jsonschema.Schema {
	if s == nil || !m.heavy[m.graph.of[s].id] {
		return m.copy(s)
	}
	standIn := blank(nil)
	standIn.Extensions = map[string]jsonschema.ExtSchema{hookName: recall{m, m.copy(s)}}
	return standIn
}

// target follows nodes that hold nothing but a $ref.
func (n *node) target() *node {
	for n.hook.onlyRef {
		n = n.inPlace[0].node
	}
	return n
}

type recall struct {
	*memo
	schema *jsonschema.Schema
}

// Validate implements [jsonschema.ExtSchema]. Starting afresh also keeps short the
// paths that the library builds for each failed branch, in time cubic in the depth.
func (r recall) Validate(ctx jsonschema.ValidationContext, untyped any) error {
	var err error
	if v := reflect.ValueOf(untyped); (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() > 0 {
		key, known := visit{r.schema, v.Pointer()}, false
		if err, known = r.results[key]; !known {
			err = r.schema.Validate(untyped)
			if r.results == nil {
				r.results = map[visit]error{}
			}
			r.results[key] = err
		}
	} else {
		err = r.schema.Validate(untyped)
	}
	if _, broken := errors.AsType[*jsonschema.ValidationError](err); broken {
		return ctx.Error("", "does not fit the schema at %s", libraryWords.Replace(r.schema.Location))
	}
	return err
}

type rewrite = func(*jsonschema.Schema) *jsonschema.Schema

func mapSlice(schemas []*jsonschema.Schema, f rewrite) []*jsonschema.Schema {
	schemas = slices.Clone(schemas)
	for i, s := range schemas {
		schemas[i] = f(s)
	}
	return schemas
}

func mapValues[K comparable, V any](values map[K]V, f func(V) V) map[K]V {
	values = maps.Clone(values)
	for key, value := range values {
		values[key] = f(value)
	}
	return values
}

// mapEither rewrites a field that may hold a schema, several, or something else.
func mapEither(either any, f rewrite) any {
	switch either := either.(type) {
	case *jsonschema.Schema:
		return f(either)
	case []*jsonschema.Schema:
		return mapSlice(either, f)
	}
	return either
}
