package schema

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
)

// A sketch is a JSON object that can be edited and keeps its order: a model writes
// members in the order of properties, and that decides what can be acted on early.
type sketch struct {
	fields []field
	node   *node // that it was drawn from, if any
	never  bool  // it is the schema false
}

// A field's value is a *sketch, a []*sketch or other JSON.
type field struct {
	key   string
	value any
}

func sketchOf(fields ...field) *sketch { return &sketch{fields: fields} }

// MarshalJSON implements json.Marshaler.
func (s *sketch) MarshalJSON() ([]byte, error) {
	if s.never {
		return []byte("false"), nil
	}
	var members []string
	for _, f := range s.fields {
		members = append(members, encode(f.key)+":"+encode(f.value))
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func (s *sketch) index(key string) int {
	return slices.IndexFunc(s.fields, func(f field) bool { return f.key == key })
}

func (s *sketch) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return s.index(key) >= 0 })
}

// lookup returns the value of a key, if it is there and is a T.
func lookup[T any](s *sketch, key string) (value T) {
	if i := s.index(key); i >= 0 {
		value, _ = s.fields[i].value.(T)
	}
	return value
}

func (s *sketch) set(key string, value any) {
	if i := s.index(key); i >= 0 {
		s.fields[i].value = value
	} else {
		s.fields = append(s.fields, field{key, value})
	}
}

func (s *sketch) remove(keys ...string) {
	s.fields = slices.DeleteFunc(s.fields, func(f field) bool { return slices.Contains(keys, f.key) })
}

func (s *sketch) rename(from, to string) {
	if i := s.index(from); i >= 0 {
		s.fields[i].key = to
	}
}

// The keywords that hold a schema or a list of them, those that hold schemas by
// name, and those that only help references to resolve.
var (
	holdsSchemas = strings.Fields(`items prefixItems additionalItems unevaluatedItems contains additionalProperties
		unevaluatedProperties propertyNames allOf anyOf oneOf not if then else`)
	holdsNamed  = strings.Fields("properties patternProperties dependentSchemas dependencies")
	bookkeeping = strings.Fields("$schema $id id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $comment $defs definitions")
)

// A bundler writes a schema for others to read: in the words of draft 2020-12, and
// with all that it refers to under the root's $defs.
type bundler struct {
	schema      *Schema
	nodes       map[partial.Value]*node
	refs        map[*node]string
	definitions sketch
	visit       func(*sketch) // changes each schema once it is drawn
	err         error
}

// bundle returns the schema, or if it has an error reply, the union of the two.
func (s *Schema) bundle(withReply bool, visit func(*sketch)) (*sketch, error) {
	b := &bundler{refs: map[*node]string{}, visit: visit}
	b.enter(s)
	var root *sketch
	if top := s.graph.root.target(); s.reply == nil || !withReply {
		b.refs[s.graph.root], b.refs[top] = "#", "#"
		root = b.drawNode(top)
	} else {
		answer := sketchOf(field{"$ref", b.refer(top, "Answer")})
		b.enter(s.reply.schema)
		root = sketchOf(field{"anyOf", []*sketch{answer, sketchOf(field{"$ref", b.refer(b.schema.graph.root, "ErrorReply")})}})
	}
	if len(b.definitions.fields) > 0 {
		root.set("$defs", &b.definitions)
	}
	return root, b.err
}

func (b *bundler) enter(s *Schema) {
	b.schema, b.nodes = s, map[partial.Value]*node{}
	for _, n := range s.graph.nodes {
		if source := s.sourceOf(n); source.Kind() != 0 {
			b.nodes[source] = n
		}
	}
}

// sourceOf returns the JSON of a node, which is absent for a standard metaschema.
func (s *Schema) sourceOf(n *node) partial.Value {
	address, pointer, _ := strings.Cut(n.Location, "#")
	return s.sources[address].Get(unescape(pointer))
}

// refer returns the reference to a node, and defines it at its first use.
func (b *bundler) refer(n *node, name string) string {
	if b.refs[n] != "" {
		return b.refs[n]
	}
	if name == "" {
		address := strings.TrimSuffix(strings.TrimSuffix(n.Location, "#"), ".json")
		name = notInName.ReplaceAllString(unescape(address[strings.LastIndexByte(address, '/')+1:]), "_")
	}
	for base, i := name, 2; name == "" || b.definitions.has(name); i++ {
		name = base + strconv.Itoa(i)
	}
	b.refs[n] = definitionsPath + name
	b.definitions.set(name, nil)
	b.definitions.set(name, b.drawNode(n))
	return b.refs[n]
}

func (b *bundler) drawNode(n *node) *sketch {
	source := b.schema.sourceOf(n)
	if source.Kind() == 0 {
		b.err = fmt.Errorf("a reference to %s", display.Line(n.Location))
	}
	return b.draw(source)
}

func (b *bundler) draw(source partial.Value) *sketch {
	s := &sketch{node: b.nodes[source], never: source.Kind() == partial.Bool && !source.Bool()}
	if s.node == nil {
		return s // A boolean, or something that its draft does not apply.
	}
	for key, value := range source.Members() {
		switch {
		case slices.Contains(bookkeeping, key) || s.node.ignores(key):
		case key == "$ref":
			s.set(key, b.refer(s.node.inPlace[0].node, ""))
		case key == "$dynamicRef" || key == "$recursiveRef":
			b.err = errors.New(key + " at " + s.node.where())
		case slices.Contains(holdsNamed, key):
			named := &sketch{}
			for name, child := range value.Members() {
				if child.Kind() == partial.Array {
					named.fields = append(named.fields, field{name, child})
				} else {
					named.fields = append(named.fields, field{name, b.draw(child)})
				}
			}
			s.set(key, named)
		case !slices.Contains(holdsSchemas, key):
			s.set(key, value)
		case value.Kind() == partial.Array:
			var children []*sketch
			for _, child := range value.Elements() {
				children = append(children, b.draw(child))
			}
			s.set(key, children)
		case value.Kind() == partial.Bool || b.nodes[value] != nil:
			s.set(key, b.draw(value))
		}
	}
	s.modernize()
	if b.visit != nil {
		b.visit(s)
	}
	return s
}

// ignores reports whether a keyword means nothing in the node's draft, though it
// would in the newest.
func (n *node) ignores(keyword string) bool {
	switch {
	case n.Draft == jsonschema.Draft2020:
		return false
	case n.Draft == jsonschema.Draft2019:
		return keyword == "prefixItems"
	case n.Ref != nil:
		return keyword != "$ref" && keyword != "description"
	}
	return slices.Contains(sinceDraft7, keyword)
}

var sinceDraft7 = strings.Fields("prefixItems minContains maxContains dependentRequired dependentSchemas unevaluatedItems unevaluatedProperties")

// modernize respells the keywords that older drafts use in another sense.
func (s *sketch) modernize() {
	if lookup[[]*sketch](s, "items") != nil {
		s.rename("items", "prefixItems")
		s.rename("additionalItems", "items")
	}
	for exclusive, inclusive := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if flag := lookup[partial.Value](s, exclusive); flag.Kind() == partial.Bool {
			if s.remove(exclusive); flag.Bool() {
				s.rename(inclusive, exclusive)
			}
		}
	}
}
