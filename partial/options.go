package partial

import (
	"math"
	"reflect"

	"github.com/jsondrip/jsondrip/internal/engine/bridge"
)

// An Option changes how a text is read. stream.New takes these too. A limit that
// is not positive stands for its default.
type Option = bridge.Option[settings]

type settings = bridge.Settings[Value]

// DefaultMaxDigits is the limit that [MaxDigits] changes.
const DefaultMaxDigits = 1000

// Strict reads a sequence of RFC 8259 values and nothing else: no prose, no
// repairs, and no reading on after a syntax error.
func Strict() Option { return func(c *settings) { c.Strict = true } }

// AllowDuplicateKeys lets the last of a repeated key win. Without it the
// document is malformed, since a consumer may have acted on the first.
func AllowDuplicateKeys() Option { return func(c *settings) { c.AllowDuplicateKeys = true } }

// LaTeX keeps the backslash of a LaTeX command such as \frac or \times in every
// string. Without it, that happens only in a string that is not valid JSON anyway,
// since JSON reads \f as a form feed and \t as a tab.
func LaTeX() Option { return func(c *settings) { c.LaTeX = true } }

// InReasoning says that the text starts inside <think>, as it does when a chat
// template writes that tag itself. No draft is then taken for a document.
func InReasoning() Option { return func(c *settings) { c.InReasoning = true } }

// Prefix gives the start of the text, where the caller wrote that for the model as a
// prefill. It counts as part of the text, but not of a tool call's arguments.
func Prefix(text string) Option { return func(c *settings) { c.Prefix = text } }

// Validate checks each document against a schema while it arrives. Package
// schema makes one. A nil schema turns an earlier Validate off.
func Validate(schema Schema) Option {
	if v := reflect.ValueOf(schema); v.Kind() == reflect.Pointer && v.IsNil() {
		schema = nil
	}
	return func(c *settings) { c.Schema = schema }
}

// First settles for the first document where one was asked for and the text has
// several that differ.
func First() Option { return func(c *settings) { c.Pick = bridge.PickFirst } }

// Last is like [First], and settles for the last.
func Last() Option { return func(c *settings) { c.Pick = bridge.PickLast } }

// MaxDepth limits how deeply objects and arrays nest. The default is 1,000.
func MaxDepth(n int) Option { return func(c *settings) { c.MaxDepth = max(n, 0) } }

// MaxSize limits the bytes of one document. The default is 64 MiB, and the most
// that can be allowed is 512 MiB.
func MaxSize(n int) Option {
	return func(c *settings) { c.MaxSize = min(max(n, 0), largestDocument) }
}

// MaxDigits limits the digits, and the exponent, of a number that is validated
// or converted to a Go number. The default is 1,000.
func MaxDigits(n int) Option {
	return func(c *settings) { c.MaxDigits = min(max(n, 0), math.MaxInt32) }
}
