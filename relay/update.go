package relay

// This file is the only one in the relay that works out which documents still stand. The
// protocols are told the result: the view, and the documents that an update takes back.

import "slices"

// An update is what has happened since the last one, in the order to tell it. It holds
// only what the page may see.
type update struct {
	restarted      bool
	withdrawals    []place // each takes back its part's documents from that index on
	proseWithdrawn bool    // all prose of earlier updates was reasoning

	reasoning, raw, prose text

	documents []*document // those that grew or ended, and still stand

	// The view already has this update in it, and takenBack is what the update removed
	// from it, the newest first. Both are empty unless the feed keeps a view.
	view      view
	takenBack []*document
}

// A view is the sum of all updates: what a page shows.
type view struct {
	documents             []*document
	reasoning, raw, prose []byte
	restarts              int // how many new attempts there have been
}

// hasText reports whether there may be any reasoning, raw text or prose to tell.
func (u *update) hasText() bool {
	return len(u.reasoning.pending)+len(u.raw.pending)+len(u.prose.pending) > 0
}

func (u *update) add(d *document) {
	if !d.changed && !d.inStock {
		d.changed, u.documents = true, append(u.documents, d)
	}
}

// withdraw takes back the documents of one part, from an index on.
func (u *update) withdraw(from place) {
	u.withdrawals = append(u.withdrawals, from)
	u.documents, _ = from.split(u.documents)
	standing, gone := from.split(u.view.documents)
	u.view.documents = standing
	u.takeBack(gone)
}

func (u *update) takeBack(documents []*document) {
	for _, d := range slices.Backward(documents) {
		d.withdrawn, u.takenBack = true, append(u.takenBack, d)
	}
}

// covers reports whether a withdrawal from this place on takes d with it.
func (from place) covers(d *document) bool {
	return d != nil && d.part == from.part && d.index >= from.index
}

// split removes the documents that a withdrawal covers. A part's documents are in order,
// so it looks back only as far as one that stays.
func (from place) split(documents []*document) (standing, gone []*document) {
	i := len(documents)
	for i > 0 && (documents[i-1].part != from.part || from.covers(documents[i-1])) {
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

func (u *update) withdrawProse() {
	u.proseWithdrawn = u.proseWithdrawn || u.prose.told > 0
	u.prose, u.view.prose = text{trimmed: true}, nil
}

// restart takes back everything, for a new attempt.
func (u *update) restart() {
	u.takeBack(u.view.documents)
	*u = update{restarted: true, prose: text{trimmed: true}, view: view{restarts: u.view.restarts + 1}, takenBack: u.takenBack}
}

// extendView adds the update's new documents and text to the view.
func (u *update) extendView() {
	v := &u.view
	for _, d := range u.documents {
		if !d.inView && (d.ended || d.value.Kind() != 0) {
			d.inView, v.documents = true, append(v.documents, d)
		}
	}
	if u.hasText() {
		v.reasoning = append(v.reasoning, u.reasoning.ready()...)
		v.raw = append(v.raw, u.raw.ready()...)
		v.prose = append(v.prose, u.prose.ready()...)
	}
}

// advance forgets what has been told, so that u collects the next update.
func (u *update) advance() {
	for i, d := range u.documents {
		d.changed, u.documents[i] = false, nil
	}
	u.documents = u.documents[:0]
	if u.restarted || u.proseWithdrawn || len(u.withdrawals) > 0 {
		u.restarted, u.proseWithdrawn, u.withdrawals, u.takenBack = false, false, nil, nil
	}
	if u.hasText() {
		u.reasoning.advance()
		u.raw.advance()
		u.prose.advance()
	}
}
