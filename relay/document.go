package relay

import (
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/patch"
	"github.com/jsondrip/jsondrip/stream"
)

// A document is one that the page may see. Its fields are copied from the stream,
// which only the reading goroutine may touch.
type document struct {
	place
	choice      int
	call        *stream.Call // if it is sent as a tool call's arguments
	proseBefore int          // how many bytes of prose came before it
	provisional bool         // a later document would replace it, as with partial.Last

	value   partial.Value // what the page may see
	ended   bool
	verdict verdict // once it has ended

	source  partial.Value // as the model wrote it; never sent
	filter  *filter       // nil if there are no rules
	inStock bool          // it is kept from the page while another document is the answer

	delivery
}

// A place says which document of which part.
type place struct{ part, index int }

// A delivery is how far a document has come on its way to the receiver.
type delivery struct {
	withdrawn bool // it was in the view, and has been taken back
	told      bool // the receiver knows of it

	patches patch.Encoder
	sent    partial.Value // what the patches so far add up to

	changed bool // it is among the documents of the next update
	inView  bool
}

// isAnswer reports whether the document is one of the first choice, and not a call.
func (d *document) isAnswer() bool { return d.choice == 0 && d.call == nil }

// nextPatch appends to an empty buffer the operations that bring the receiver up to
// date, if any are due.
func (d *document) nextPatch(buffer []byte) []byte {
	if d.ended {
		buffer = d.patches.Flush(buffer, d.value)
	} else {
		buffer = d.patches.Extend(buffer, d.value)
	}
	if len(buffer) > 0 {
		d.sent = d.value
	}
	return buffer
}
