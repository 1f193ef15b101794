package feed

// This file is the only one in the relay that works out which documents still stand. The
// protocols are told the result: the view, and the documents that an update takes back.

import (
	"slices"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/internal/policy"
	"github.com/jsondrip/jsondrip/relay/patch"
	"github.com/jsondrip/jsondrip/stream"
)

// An Update is what has happened since the last one, in the order to tell it. It holds
// only what the page may see.
type Update struct {
	Restarted      bool
	Withdrawals    []Place // each takes back its part's documents from that index on
	ProseWithdrawn bool    // all prose of earlier updates was reasoning

	Reasoning, Raw, Prose Text

	Documents []*Document // the documents that grew or ended, and still stand

	// View already has this update in it. TakenBack is the documents that the update removed
	// from it, the newest first. Both are empty unless the feed keeps a view.
	View      View
	TakenBack []*Document
}

// A View is the sum of all updates: what a page shows.
type View struct {
	Documents             []*Document
	Reasoning, Raw, Prose []byte
	Restarts              int // how many new attempts there have been
}

// HasText reports whether there may be any reasoning, raw text or prose to tell.
func (u *Update) HasText() bool {
	return len(u.Reasoning.pending)+len(u.Raw.pending)+len(u.Prose.pending) > 0
}

// add notes that a document has grown or ended.
func (u *Update) add(d *Document) {
	if !d.changed && !d.inReserve {
		d.changed, u.Documents = true, append(u.Documents, d)
	}
}

// withdraw takes back the documents of one part, from an index on.
func (u *Update) withdraw(from Place) {
	u.Withdrawals = append(u.Withdrawals, from)
	u.Documents, _ = from.split(u.Documents)
	standing, gone := from.split(u.View.Documents)
	u.View.Documents = standing
	u.takeBack(gone)
}

func (u *Update) takeBack(documents []*Document) {
	for _, d := range slices.Backward(documents) {
		d.Withdrawn, u.TakenBack = true, append(u.TakenBack, d)
	}
}

// covers reports whether a withdrawal from this place on takes d with it.
func (from Place) covers(d *Document) bool {
	return d != nil && d.Part == from.Part && d.Index >= from.Index
}

// split removes the documents that a withdrawal covers. A part's documents are in order,
// so it looks back only as far as one that stays.
func (from Place) split(documents []*Document) (standing, gone []*Document) {
	i := len(documents)
	for i > 0 && (documents[i-1].Part != from.Part || from.covers(documents[i-1])) {
		i--
	}
	standing = documents[:i]
	for _, d := range documents[i:] {
		if from.covers(d) {
			gone = append(gone, d)
		} else {
			standing = append(standing, d)
		}
	}
	return standing, gone
}

func (u *Update) withdrawProse() {
	u.ProseWithdrawn = u.ProseWithdrawn || u.Prose.told > 0
	u.Prose, u.View.Prose = Text{trimmed: true}, nil
}

// restart takes back everything, for a new attempt.
func (u *Update) restart() {
	u.takeBack(u.View.Documents)
	*u = Update{Restarted: true, Prose: Text{trimmed: true}, View: View{Restarts: u.View.Restarts + 1}, TakenBack: u.TakenBack}
}

// extendView adds the update's new documents and text to the view.
func (u *Update) extendView() {
	v := &u.View
	for _, d := range u.Documents {
		if !d.inView && (d.Ended || d.Value.Kind() != 0) {
			d.inView, v.Documents = true, append(v.Documents, d)
		}
	}
	if u.HasText() {
		v.Reasoning = append(v.Reasoning, u.Reasoning.Ready()...)
		v.Raw = append(v.Raw, u.Raw.Ready()...)
		v.Prose = append(v.Prose, u.Prose.Ready()...)
	}
}

// advance forgets what has been told, so that u collects the next update.
func (u *Update) advance() {
	for i, d := range u.Documents {
		d.changed, u.Documents[i] = false, nil
	}
	u.Documents = u.Documents[:0]
	if u.Restarted || u.ProseWithdrawn || len(u.Withdrawals) > 0 {
		u.Restarted, u.ProseWithdrawn, u.Withdrawals, u.TakenBack = false, false, nil, nil
	}
	if u.HasText() {
		u.Reasoning.advance()
		u.Raw.advance()
		u.Prose.advance()
	}
}

// A Document is one that the page may see. Its fields are copied from the stream,
// which only the reading goroutine may touch.
type Document struct {
	Place
	Choice      int
	Call        *stream.Call // nil unless it is sent as a tool call's arguments
	ProseBefore int          // how many bytes of prose came before it
	Provisional bool         // a later document would replace it, as with partial.Last

	Value   partial.Value // what the page may see
	Ended   bool
	Verdict Verdict // set once it has ended

	Source    partial.Value     // as the model wrote it; never sent
	filter    *policy.Filter    // nil if there are no rules
	unsettled *partial.Document // the model's, if it has closed while values in it still wait
	inReserve bool              // it is kept from the page while another document is the answer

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
