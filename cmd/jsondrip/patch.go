package main

import (
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/patch"
	"github.com/jsondrip/jsondrip/stream"
)

// A patchView is --output patch. No line has the operations of two documents.
type patchView struct {
	con     *console
	encoder patch.Encoder
	latest  partial.Value
}

func (v *patchView) grow(_ *stream.Part, _, snapshot partial.Value) {
	v.latest = snapshot
	v.print(v.encoder.Extend(v.con.buffer(), snapshot))
}

func (v *patchView) end() {
	v.print(v.encoder.Flush(v.con.buffer(), v.latest))
	v.encoder = patch.Encoder{}
}

func (*patchView) finish(*stream.Result) {}

func (v *patchView) print(operations []byte) {
	if len(operations) > 0 {
		v.con.writeLine(operations)
	}
}
