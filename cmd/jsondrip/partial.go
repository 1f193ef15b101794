package main

import (
	"bytes"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A partialView is --output partial.
type partialView struct {
	con        *console
	last, next []byte
}

func (v *partialView) grow(_ *stream.Part, _, snapshot partial.Value) {
	// Closing a value changes the snapshot, but not how it prints.
	if v.next = append(snapshot.AppendJSON(v.next[:0]), '\n'); !bytes.Equal(v.next, v.last) {
		v.con.write(v.next)
		v.last, v.next = v.next, v.last
	}
}

func (v *partialView) end()                { v.last = v.last[:0] }
func (*partialView) finish(*stream.Result) {}
