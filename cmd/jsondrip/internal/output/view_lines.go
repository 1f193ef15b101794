package output

import (
	"bytes"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/console"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/patch"
	"github.com/jsondrip/jsondrip/stream"
)

// A partialView is --output partial.
type partialView struct {
	con        *console.Console
	last, next []byte
}

func newPartialPrinter(r *reporter) printer { return newFollower(r, &partialView{con: r.con}) }

func (v *partialView) grow(_ *stream.Part, _, snapshot partial.Value) {
	v.next = append(snapshot.AppendJSON(v.next[:0]), '\n')
	// Closing a value changes the snapshot, but not how it prints.
	if !bytes.Equal(v.next, v.last) {
		v.con.Write(v.next)
		v.last, v.next = v.next, v.last
	}
}

func (v *partialView) end()                { v.last = v.last[:0] }
func (*partialView) withdraw()             {}
func (*partialView) finish(*stream.Result) {}

// A patchView is --output patch. No line has the operations of two documents.
type patchView struct {
	con     *console.Console
	encoder patch.Encoder
	latest  partial.Value
}

func newPatchPrinter(r *reporter) printer { return newFollower(r, &patchView{con: r.con}) }

func (v *patchView) grow(_ *stream.Part, _, snapshot partial.Value) {
	v.latest = snapshot
	v.print(v.encoder.Extend(v.con.Buffer(), snapshot))
}

func (v *patchView) end() {
	v.print(v.encoder.Flush(v.con.Buffer(), v.latest))
	v.encoder = patch.Encoder{}
}

func (*patchView) withdraw()             {}
func (*patchView) finish(*stream.Result) {}

func (v *patchView) print(operations []byte) {
	if len(operations) > 0 {
		v.con.WriteLine(operations)
	}
}
