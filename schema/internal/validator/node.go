package validator

// Nodes are complete when Compile returns, and never change after that. All that varies with a
// document is in the evaluator, so any number of parsers can share a schema.

import (
	"encoding/json"
	"math"
	"math/big"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/jsondrip/jsondrip/internal/gotype"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/pattern"
)

// A node is a compiled schema, arranged for checking a token at a time. Keywords
// that need no arranging are read from the library's schema.
type node struct {
	*jsonschema.Schema
	id    int
	where string // its address, which is only a fragment within the root schema

	kinds      kinds // the kinds of value that its own keywords allow
	admitted   kinds // those of them that its in-place nodes allow too
	integer    bool
	unique     bool
	enum       *enum
	bounds     []bound
	pattern    *pattern.Pattern
	format     *jsonschema.Schema // checks only the format and the encoding of a string
	readText   bool               // some keyword needs the text of a string
	safeLength int                // the length up to which no open string can fail

	inPlace      []edge
	decidesAtEnd bool // some in-place node is decided only when the value closes

	members         map[string]*member // every key that a keyword names
	byLength        [][]*member        // the members by the length of their keys; nil if many have one length
	keys            []*member          // the members in a fixed order, which is that of their indexes
	required        []*member
	anyCase         []*member // the members that a key matches in any letter case
	patterns        []patternNode
	additional      *node
	wasClosed       bool // it forbade other keys, until IgnoreUnknownKeys
	keyNames        *node
	unevaluatedKeys *node // unevaluatedProperties

	prefix           []*node
	rest             *node
	contains         *node
	unevaluatedItems *node // unevaluatedItems

	hook hook

	children     childUse
	typeOnly     bool // admitted and onlyIntegers say all that it and its in-place nodes ask
	onlyIntegers bool

	// passingMayHurt says that the document may fail because this node passes. Only Defaults sets it.
	passingMayHurt bool

	// dynamic says that a $dynamicRef or $recursiveRef is here or below. Only the
	// library follows those, so this node's failure is certain but its success is not.
	dynamic bool
}

// An edge leads to an in-place node.
type edge struct {
	*node
	role role
	key  *member // the key whose presence makes a dependent apply
}

// A role says what the result of one check means to another.
type role uint8

const (
	must        role = iota // $ref, allOf and child nodes: the other check fails if this one does
	anyBranch               // anyOf
	oneBranch               // oneOf
	negated                 // not
	condition               // if
	consequence             // then
	alternative             // else
	dependent               // dependentSchemas
	counted                 // contains
	unevaluated             // unevaluatedProperties and unevaluatedItems
)

// A member is a key that a node names.
type member struct {
	key           string
	index         int
	node          *node // nil unless the key is among the properties
	required      bool
	omitted       bool          // it is a field that the schema of its struct leaves out
	unambiguous   bool          // it is not omitted, and the schema has no other spelling of its key
	dependentKeys []*member     // dependentRequired
	defaultValue  partial.Value // absent unless Defaults is on and the default fits the node
}

// A patternNode is one entry of patternProperties.
type patternNode struct {
	pattern *pattern.Pattern
	node    *node
}

// A bound is a limit on numbers.
type bound struct {
	exact   *big.Rat
	rounded float64
	side    int // +1 if numbers must be above it, -1 if below
	strict  bool
}

// readOwnKeywords arranges the keywords that hold no other schema.
func (n *node) readOwnKeywords() {
	n.kinds = anyKind
	if len(n.Types) > 0 {
		n.kinds = 0
		for _, name := range n.Types {
			n.kinds |= 1 << kindOfType[name]
		}
		if n.hook.alsoNull {
			n.kinds |= 1 << partial.Null
		}
		n.integer = slices.Contains(n.Types, "integer") && !slices.Contains(n.Types, "number")
	}
	n.enum = newEnum(n.Enum, n.Constant)
	if n.enum != nil {
		n.kinds &= n.enum.kinds
	}
	if n.Always != nil && !*n.Always {
		n.kinds = 0
	}

	for _, b := range []bound{
		{exact: n.Minimum, side: +1}, {exact: n.ExclusiveMinimum, side: +1, strict: true},
		{exact: n.Maximum, side: -1}, {exact: n.ExclusiveMaximum, side: -1, strict: true},
	} {
		if b.exact != nil {
			b.rounded, _ = b.exact.Float64()
			n.bounds = append(n.bounds, b)
		}
	}

	if n.Format != "" || n.ContentEncoding != "" || n.ContentMediaType != "" {
		// The library does not export whether it asserts these keywords, but a copy of its
		// schema keeps that setting. The copy loses every other keyword of strings.
		f := *n.Schema
		f.Ref, f.DynamicRef, f.RecursiveRef, f.Not, f.If, f.AllOf, f.AnyOf, f.OneOf = nil, nil, nil, nil, nil, nil, nil, nil
		f.Types, f.Enum, f.Constant, f.Pattern, f.Extensions, f.MinLength, f.MaxLength = nil, nil, nil, nil, nil, -1, -1
		n.format = &f
	}
	n.safeLength = math.MaxInt
	if n.enum != nil {
		n.safeLength = 0
	} else if n.MaxLength >= 0 {
		n.safeLength = n.MaxLength
	}
	n.readText = n.enum != nil || n.format != nil || n.pattern != nil || n.MinLength > 0 || n.MaxLength >= 0
}

// member returns the entry of a key, adding it if need be.
func (n *node) member(key string) *member {
	if n.members[key] == nil {
		if n.members == nil {
			n.members = map[string]*member{}
		}
		n.members[key] = &member{key: key, index: len(n.keys)}
		n.keys = append(n.keys, n.members[key])
	}
	return n.members[key]
}

// indexKeys fills byLength. To compare a key with a few others is quicker than to hash it.
func (n *node) indexKeys() {
	const longest, few = 31, 8
	for _, m := range n.keys {
		if size := len(m.key); size <= longest {
			n.byLength = append(n.byLength, make([][]*member, max(0, size+1-len(n.byLength)))...)
			n.byLength[size] = append(n.byLength[size], m)
		}
	}
	if slices.ContainsFunc(n.byLength, func(alike []*member) bool { return len(alike) > few }) {
		n.byLength = nil
	}
}

// find returns the entry that a key in a document matches, or nil.
func (n *node) find(key []byte) *member {
	if len(key) < len(n.byLength) {
		for _, m := range n.byLength[len(key)] {
			if m.key == string(key) {
				return m
			}
		}
	} else if m := n.members[string(key)]; m != nil {
		return m
	}
	for _, m := range n.anyCase {
		if gotype.MayReach(string(key), m.key) {
			return m
		}
	}
	return nil
}

// element returns the node of element i, or nil.
func (n *node) element(i int) *node {
	if i < len(n.prefix) {
		return n.prefix[i]
	}
	return n.rest
}

func (n *node) hasDynamicRef() bool { return n.DynamicRef != nil || n.RecursiveRef != nil }

// below returns the in-place and child nodes.
func (n *node) below() []*node {
	nodes := append([]*node{n.additional, n.keyNames, n.unevaluatedKeys, n.rest, n.contains, n.unevaluatedItems}, n.prefix...)
	for _, e := range n.inPlace {
		nodes = append(nodes, e.node)
	}
	for _, m := range n.keys {
		nodes = append(nodes, m.node)
	}
	for _, p := range n.patterns {
		nodes = append(nodes, p.node)
	}
	return slices.DeleteFunc(nodes, func(n *node) bool { return n == nil })
}

// kinds is a set of JSON types.
type kinds uint8

const (
	scalarKinds kinds = 1<<partial.Null | 1<<partial.Bool | 1<<partial.Number | 1<<partial.String
	anyKind           = scalarKinds | 1<<partial.Array | 1<<partial.Object
)

func (k kinds) has(kind partial.Kind) bool { return k&(1<<kind) != 0 }

var kindOfType = map[string]partial.Kind{
	"null": partial.Null, "boolean": partial.Bool, "number": partial.Number, "integer": partial.Number,
	"string": partial.String, "array": partial.Array, "object": partial.Object,
}

// kindOf returns the kind of an untyped value.
func kindOf(untyped any) partial.Kind {
	switch untyped.(type) {
	case bool:
		return partial.Bool
	case json.Number:
		return partial.Number
	case string:
		return partial.String
	case []any:
		return partial.Array
	case map[string]any:
		return partial.Object
	}
	return partial.Null
}

// noun returns a type's name with its article.
func noun(typeName string) string {
	switch typeName {
	case "null":
		return typeName
	case "integer", "array", "object":
		return "an " + typeName
	}
	return "a " + typeName
}
