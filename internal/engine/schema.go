package engine

import (
	"github.com/jsondrip/jsondrip/internal/engine/bridge"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

type (
	// A Checker stands between the lexer and the document. See [bridge.Checker].
	Checker = bridge.Checker[partial.Value]

	// A Draft is the open document, as a checker sees it. See [bridge.Draft].
	Draft = bridge.Draft[partial.Value]

	// A KeyUse says which field of a struct a member may fill. See [bridge.KeyUse].
	KeyUse = bridge.KeyUse

	// Kinds is a set of JSON's types. See [bridge.Kinds].
	Kinds = bridge.Kinds

	// A Schema is a [partial.Schema], and so is any type that embeds one.
	Schema = bridge.Field[bridge.Schema[partial.Value]]
)

// The uses of a key.
const (
	AnyField    = bridge.AnyField
	ExactField  = bridge.ExactField
	TaggedField = bridge.TaggedField
	NoField     = bridge.NoField
	Ignored     = bridge.Ignored
)

// NewSchema returns a schema that allows these roots, and gives each parser a checker.
func NewSchema(roots lexer.Roots, newChecker func() Checker) Schema {
	return bridge.NewField(bridge.Schema[partial.Value]{Roots: roots, NewChecker: newChecker})
}

// WithKinds returns a schema that also answers [KindsAt].
func WithKinds(schema Schema, kindsAt func(key string) Kinds) Schema {
	inner := bridge.Open(schema)
	inner.KindsAt = kindsAt
	return bridge.NewField(inner)
}

// KindsAt returns the kinds of value that a schema allows for a key of its root. It returns
// zero if the schema is nil, or does not say.
func KindsAt(schema partial.Schema, key string) Kinds {
	if schema == nil || bridge.Open(schema).KindsAt == nil {
		return 0
	}
	return bridge.Open(schema).KindsAt(key)
}
