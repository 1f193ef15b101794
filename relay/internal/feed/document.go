package feed

import (
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/internal/policy"
	"github.com/jsondrip/jsondrip/relay/patch"
	"github.com/jsondrip/jsondrip/stream"
)

// A Document is one that the page may see. Its fields are copied from the stream,
// which only the reading goroutine may touch.
type Document struct {
	Place
	Choice      int
	Call        *stream.Call // if it is sent as a tool call's arguments
	ProseBefore int          // how many bytes of prose came before it
	Provisional bool         // a later document would replace it, as with partial.Last

	Value   partial.Value // what the page may see
	Ended   bool
	Verdict Verdict // once it has ended

	Source  partial.Value  // as the model wrote it; never sent
	filter  *policy.Filter // nil if there are no rules
	inStock bool           // it is kept from the page while another document is the answer

	delivery
}

// A Place says which document of which part.
type Place struct{ Part, Index int }

// A delivery is how far a document has come on its way to the receiver.
type delivery struct {
	Withdrawn bool // it was in the view, and has been taken back
	Told      bool // the receiver knows of it

	Patches patch.Encoder
	Sent    partial.Value // what the patches so far add up to

	changed bool // it is among the documents of the next update
	inView  bool
}

// IsAnswer reports whether the document is one of the first choice, and not a call.
func (d *Document) IsAnswer() bool { return d.Choice == 0 && d.Call == nil }

// NextPatch appends to an empty buffer the operations that bring the receiver up to
// date, if any are due.
func (d *Document) NextPatch(buffer []byte) []byte {
	if d.Ended {
		buffer = d.Patches.Flush(buffer, d.Value)
	} else {
		buffer = d.Patches.Extend(buffer, d.Value)
	}
	if len(buffer) > 0 {
		d.Sent = d.Value
	}
	return buffer
}
