package partial

import (
	"reflect"

	"github.com/jsondrip/jsondrip/internal/decimal"
	"github.com/jsondrip/jsondrip/internal/engine/bridge"
)

// This file is the one way into this package for the module's others. Package engine takes
// an internals from a Parser, calls its methods, and documents them.

// engineDoor is embedded in [Parser], where it takes no room.
type engineDoor = bridge.Field[internals]

// internals has, as its methods, the functions that are only for this module.
type internals struct{}

func (internals) NewParser(opts []Option) *parser { return &NewParser(opts...).state }

func (internals) NewAnswer() *answer { return new(answer) }

func (internals) Decode(dst reflect.Value, v Value, keys bridge.KeyRule) error {
	d := Decoder{keys: keys}
	return d.decodeOnce(target{pointee(dst), planOf(dst.Type().Elem())}, v)
}

func (internals) Advance(earlier, now Value, doc *Document, event *Event) bool {
	return now.advance(earlier, doc, event)
}

func (internals) Recycle(d *Decoder) { d.recycle() }

func (internals) SetKeyRule(d *Decoder, keys bridge.KeyRule) { d.keys = keys }

func (internals) EqualByValue(v, w Value) bool { return equal(v, w, decimal.Equal) }

func (internals) HasDoubtfulQuotes(doc *Document) bool { return doc.doubtfulQuotes }

func (internals) EchoedSchema(root Value) *InvalidError { return echoedSchema(root) }

func (internals) Invalid(v Value, message string, cause error) *InvalidError {
	return invalid(v, message, cause)
}
