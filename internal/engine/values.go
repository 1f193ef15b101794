package engine

import (
	"reflect"
	"strings"

	"github.com/jsondrip/jsondrip/internal/engine/bridge"
	"github.com/jsondrip/jsondrip/partial"
)

// A KeyRule says how well the keys of an object must suit the struct that it fills.
type KeyRule = bridge.KeyRule

const (
	// SomeKnownKey is the rule of [partial.Decode]. A document that has keys must have one
	// that its struct knows, and must not be an [EchoedSchema].
	SomeKnownKey = bridge.SomeKnownKey

	// AnyKeys takes any object. It is for a document that a tag, a path or a schema has
	// already identified.
	AnyKeys = bridge.AnyKeys

	// NoMistakenKey is for the arguments of a call. Beyond [SomeKnownKey], no object at any
	// depth may have a key that its struct does not know while it lacks one that it does.
	NoMistakenKey = bridge.NoMistakenKey
)

// Decode is [partial.Decode] with another rule for keys.
func Decode[T any](v partial.Value, keys KeyRule) (T, error) {
	var result, zero T
	if err := inside.Decode(reflect.ValueOf(&result), v, keys); err != nil {
		return zero, err
	}
	return result, nil
}

// Fits returns the error that decoding a value into a Go type would give, under [AnyKeys].
func Fits(v partial.Value, t reflect.Type) error { return inside.Decode(reflect.New(t), v, AnyKeys) }

// NewDecoder is [partial.NewDecoder] with another rule for keys.
func NewDecoder[T any](dst *T, keys KeyRule) *partial.Decoder {
	d := partial.NewDecoder(dst)
	inside.SetKeyRule(d, keys)
	return d
}

// Recycle lets a later [partial.NewDecoder] use the memory of a decoder, which may be nil. The
// caller must not use that one again.
func Recycle(d *partial.Decoder) {
	if d != nil {
		inside.Recycle(d)
	}
}

// EchoedSchema returns the error for a document that is itself a JSON Schema, and nil for any
// other. Ask it where the expected type or schema names keys, none of them "properties".
func EchoedSchema(root partial.Value) *partial.InvalidError { return inside.EchoedSchema(root) }

// Advance is one step of [partial.Value.Since], without the cost of copying an event. It sets the
// first event that leads from an earlier snapshot to now, and reports whether there is one. The
// event's Value is the snapshot to go on from.
func Advance(earlier, now partial.Value, doc *partial.Document, event *partial.Event) bool {
	return inside.Advance(earlier, now, doc, event)
}

// HasDoubtfulQuotes reports whether a document of a stream has needed a repair that changes
// which quotes end a string. Unlike the document's Repairs, that is known while it is open.
func HasDoubtfulQuotes(doc *partial.Document) bool { return inside.HasDoubtfulQuotes(doc) }

// Invalid returns the error of a value that has one problem. The cause may be nil.
func Invalid(v partial.Value, message string, cause error) *partial.InvalidError {
	return inside.Invalid(v, message, cause)
}

// EqualByValue is like [partial.Value.Equal], which compares numbers by their digits, but
// compares them by value: 1.50 equals 1.5.
func EqualByValue(v, w partial.Value) bool { return inside.EqualByValue(v, w) }

// SameText reports whether two texts are each one document, and those are [EqualByValue].
// Any other text is the same only as itself, white space at its ends aside.
func SameText(a, b string) bool {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	if a == b {
		return true
	}
	v := onlyDocument(a)
	return v.Kind() != 0 && EqualByValue(v, onlyDocument(b))
}

// onlyDocument returns the document that is the whole of a text, or an absent value.
func onlyDocument(text string) partial.Value {
	docs, err := partial.Documents(text)
	if err != nil || docs[0].Start != 0 || docs[0].End != int64(len(text)) {
		return partial.Value{}
	}
	return docs[0].Value
}

// An Answer chooses the one document that a caller asked for, among the good ones of a text.
// Exact repeats count as one. Of several that differ, it chooses as [partial.First] or
// [partial.Last] says, if the parser that read them had that option.
//
// It notices withdrawals by itself, and holds at most two documents.
type Answer interface {
	// Add considers the next document, which has closed without a fault.
	Add(doc *partial.Document)

	// WouldChoose reports whether a document, which may be open, becomes the chosen one
	// if it is added next.
	WouldChoose(doc *partial.Document) bool

	// Chosen returns the answer so far, or nil if there is none. The error is a
	// [partial.ErrExtraDocument] if another document differs and no option chooses.
	Chosen() (*partial.Document, error)
}

// NewAnswer returns an answer that has been given no document.
func NewAnswer() Answer { return inside.NewAnswer() }
