package textcall

// A call with no marker, or one in a fence, counts only if such calls are the whole reply. This
// file holds those calls back until the text shows whether they are.

// A trial is a run of calls that may prove to be words. Their text is kept, to be read again.
type trial struct {
	open      bool
	quoted    bool // some of it is in a fence that has no marker before it
	namesTool bool // its first call has a name

	start     int // the offset of its text
	firstCall int // how many calls came before it
	pieces    []Piece
	size      int // about how many bytes the pieces hold

	// These are the reader's fields of the same names, as they were before it.
	sinceValue   []*Call
	valueMayGoOn bool

	// rejectedAt is the offset at which the last trial failed. No trial begins before it, so no
	// text is read more than twice.
	rejectedAt int
}

// pieceSize is about what a piece and its call take in memory, besides their text.
const pieceSize = 64

func (t *trial) hold(piece Piece) {
	t.pieces = append(t.pieces, piece)
	t.size += pieceSize + len(piece.Text)
}

// mayTry reports whether the reply may still be nothing but calls.
func (r *Reader) mayTry() bool { return !r.words.begun && r.mark >= r.trial.rejectedAt }

// beginTrial begins a trial at the mark, unless one is open.
func (r *Reader) beginTrial() {
	t := &r.trial
	if !t.open {
		r.flushArguments()
		*t = trial{open: true, start: r.mark, firstCall: len(r.calls), sinceValue: r.sinceValue, valueMayGoOn: r.valueMayGoOn}
	}
	t.quoted = t.quoted || r.gap.quoted
}

// acceptTrial hands on the calls. After a cut nothing shows that words would not have followed
// them, so none may run.
func (r *Reader) acceptTrial() {
	t := &r.trial
	r.flushArguments()
	for _, call := range r.calls[t.firstCall:] {
		if r.cut {
			call.spoil("has no marker, and the cut hides whether such calls were the whole reply")
		}
	}
	r.pieces = append(r.pieces, t.pieces...)
	*t = trial{}
}

// rejectTrial forgets the calls, and reads their text again as words.
func (r *Reader) rejectTrial() bool {
	t := &r.trial
	r.flushArguments()
	for _, call := range r.calls[t.firstCall:] {
		delete(r.gap.ids, call.ID)
	}
	r.sinceValue, r.valueMayGoOn = t.sinceValue, t.valueMayGoOn
	r.calls, r.call, r.mark = r.calls[:t.firstCall], nil, t.start
	r.json, r.tagged, r.literal = jsonCall{}, taggedCall{}, literalCall{}
	*t = trial{rejectedAt: r.pos + 1}
	return r.beginWords(false)
}
