package bridge

import "github.com/jsondrip/jsondrip/lexer"

// A Schema judges documents while they arrive.
type Schema[V any] struct {
	Roots      lexer.Roots       // the kinds of root that it allows; zero if it does not say
	NewChecker func() Checker[V] // called once for each parser

	// KindsAt returns the kinds of value that a key of the root allows, or zero if the
	// schema does not say. It may be nil.
	KindsAt func(key string) Kinds
}

// Kinds is a set of JSON's types, with the bit 1<<kind for each partial.Kind.
type Kinds uint8

// A Checker stands between the lexer and the document.
type Checker[V any] interface {
	// Check gets each token of each document, from Begin to End, repairs aside. It
	// passes the token on with doc.Add, or others in its place, and may then look
	// at the result.
	//
	// An error fails the document, and nothing added from that call on is ever seen.
	// After a partial.InvalidError the checker still gets the rest of the root, so that
	// it can add to that error's problems; a second error ends this. End does not come
	// for a document that failed, so Begin must reset the checker.
	Check(doc Draft[V], token *lexer.Token) error

	// Pass may be offered the next tokens first. It returns how many of them it has
	// checked, and lets into the document as they are; the one after those goes to Check.
	// It passes only tokens of values, and no number that may be over the limit.
	Pass(tokens []lexer.Token) int

	// Held returns, in constant time, about how many bytes the checker holds.
	Held() int
}

// A Draft is the open document, as a [Checker] sees it.
type Draft[V any] interface {
	// Add puts a token in the document. It ignores Begin, End and Scalar, and reports
	// Repaired like any repair. The only error is that of a repeated key.
	Add(token *lexer.Token) error

	// Snapshot returns the document so far.
	Snapshot() V

	// WaitingKey returns the key just added, if its value has not begun.
	WaitingKey() (key string, waits bool)

	// RestrictKey limits the struct fields that the waiting key may fill.
	RestrictKey(use KeyUse)

	// AllowsDuplicateKeys reports whether a later member may replace an earlier one.
	AllowsDuplicateKeys() bool

	// MaxDigits returns the limit on numbers. Check gets none that is over it.
	MaxDigits() int
}

// A KeyUse says which field of a struct a member may fill. A schema tells keys apart by their
// case and a struct does not, so a checker marks each member that could reach a field unchecked.
// Maps and untyped values ignore the mark.
type KeyUse uint8

// The uses of a key.
const (
	AnyField    KeyUse = iota // the field that the key reaches, in any case
	ExactField                // only a field that the key spells exactly; to reach another is invalid
	TaggedField               // like ExactField, and a json tag must have named the field
	NoField                   // to reach any field is invalid
	Ignored                   // the key counts as one that the struct does not know
)
