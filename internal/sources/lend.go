package sources

// A delta is too large for registers. To return one by value costs a copy in each wrapper, and
// the processor stalls on every copy of a delta that has just been built. So the module's own
// sources also give their deltas by address.

// A Lender is a source that can give its deltas without copying them. Delta stands for
// stream.Delta.
type Lender[Delta any] interface {
	// Lend is Next, but the delta stays the source's. The caller must not change it, nor read
	// it after the next call or beside an error.
	Lend() (*Delta, error)

	// Owner returns the source whose Next this stands for.
	Owner() any
}

// A giver is a stream.Source, as far as lending goes.
type giver[Delta any] interface{ Next() (Delta, error) }

// OwnLender returns the lender of this very source, or nil. Unlike other abilities, that of a
// wrapped source does not count, since the wrapper's Next may change the deltas.
func OwnLender[Delta any](source giver[Delta]) Lender[Delta] {
	if h, ok := source.(holder); ok {
		if lender, ok := h.hidden().(Lender[Delta]); ok && lender.Owner() == any(source) {
			return lender
		}
	}
	return nil
}

// Borrow returns the source's own lender, or else one that calls its Next.
func Borrow[Delta any](source giver[Delta]) Lender[Delta] {
	if lender := OwnLender(source); lender != nil {
		return lender
	}
	return &copier[Delta]{source: source}
}

// A copier lends the copies that a source's Next returns.
type copier[Delta any] struct {
	delta  Delta
	source giver[Delta]
}

func (c *copier[Delta]) Lend() (_ *Delta, err error) {
	c.delta, err = c.source.Next()
	return &c.delta, err
}

func (c *copier[Delta]) Owner() any { return c.source }

// Copy returns what Lend has given as the result of Next.
func Copy[Delta any](lent *Delta, err error) (Delta, error) {
	if err != nil {
		var none Delta
		return none, err
	}
	return *lent, nil
}

// An UpdateLender is the [Control] of a stream, which gives its events by address for the same
// reason. Event stands for stream.Event.
type UpdateLender[Event any] interface {
	// LendUpdates gives take the events of Updates, until it returns false. It must not change
	// an event, nor keep its address. The verdict is left to Wait.
	LendUpdates(take func(*Event) bool)
}
