// Package engine is the one way into package partial for the module's other packages. They
// need controls that no user does, so those are here and not in partial's API:
//
//   - a [Parser] with its events, its records and what it expects (engine.go);
//   - the options that packages share, and what partial's options say (options.go);
//   - the contract by which a schema checks a document as it arrives (schema.go);
//   - the rules about values: decoding, equality and the choice of an answer (values.go).
//
// The code behind them is in partial, and partial/engine.go lists what this package calls.
package engine

import (
	"reflect"

	"github.com/jsondrip/jsondrip/internal/engine/bridge"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// A Parser is a [partial.Parser] with all of its controls.
type Parser interface {
	WriteString(text string) (int, error)
	Snapshot() partial.Value
	Close() error
	Cut(reason string) *partial.TruncatedError
	Err() error

	// CloseAsWords is Close for a reply that may be words alone. JSON that begins in the middle
	// of a sentence and never ends is then prose, unless it grew too long to be held back.
	CloseAsWords() error

	// ReadArguments says, before the first write, that the text is a tool call's
	// arguments: any opener starts a document, and no prefix or reasoning comes first.
	ReadArguments()

	// WriteProse is WriteString for text that holds no documents, whatever it looks like.
	WriteProse(text string)

	// Expect says that documents are decoded into t, from here on. If that fixes the
	// kind of the root, a document of another kind is prose unless it is fenced or
	// opens the text. A nil t goes back to what the schema expects, if there is one.
	Expect(t reflect.Type)

	// Allow is Expect for a caller who may ask for another type next. It lets a short
	// array or a scalar be a document if t is one, and makes prose of nothing.
	Allow(t reflect.Type)

	// Listen makes the parser queue events for Step. Call it before the first write.
	Listen()

	// Overhear shows f, from here on, each token of the text around documents and the
	// first and last of each document, whether or not the parser holds it back. It may
	// show others too. A nil f stops that.
	Overhear(f func(*lexer.Token))

	// Offset returns the offset that the next byte written will have.
	Offset() int64

	// Step sets event to the next one, as [partial.Cursor.Next] would, or with leap as
	// [partial.Cursor.Leap] would. It reports false if there is none.
	Step(leap bool, event *partial.Event) bool

	// Growth is a leaping Step for the commonest case. If a document is open and no other event
	// waits, it returns true, and the document's snapshot unless that has not grown. Otherwise
	// it does not move.
	Growth() (snapshot partial.Value, onlyNews bool)

	// Peek returns the document that Step is in and its newest snapshot, without
	// moving. Between documents it returns nil.
	Peek() (*partial.Document, partial.Value)

	// Keep makes the parser hold on to each document that closes from here on.
	Keep()

	// Kept returns the kept documents that still stand. Their repairs include any
	// extra closers after them. The slice is good until the next write.
	Kept() []*partial.Document

	// Reject records a fault that the caller found in a document, which may be nil.
	// It is ignored if the document has been withdrawn.
	Reject(doc *partial.Document, fault error)

	// Held returns, in constant time, about how many bytes the parser holds: the newest
	// document, those that it keeps, and all that waits for Step. Room that is
	// allocated and not yet used can add as much again.
	Held() int

	// Faults returns the errors of the bad documents so far, in order. After the
	// first sixteen, only one that is graver than those is added.
	Faults() []error

	// TextCall returns a tool call that is marked in the text so far, or nil. It is the first
	// that is no envelope, which is also a fault once the text ends, or else the first envelope.
	TextCall() *partial.TextCallError

	// Repairs counts by kind the repairs in documents that have closed or failed. It
	// is nil if there were none.
	Repairs() map[lexer.RepairKind]int
}

// inside has the functions of package partial that are only for this module.
var inside = bridge.Open(new(partial.Parser))

// NewParser returns a parser at the start of a text.
func NewParser(opts ...partial.Option) Parser { return inside.NewParser(opts) }
