package stream

import (
	"iter"

	"github.com/jsondrip/jsondrip/partial"
)

// Snapshots yields the open document after each delta that changed it, and once
// more when it closes. A bad document ends the loop with its error.
func Snapshots(r Reader) iter.Seq2[partial.Value, error] {
	return func(yield func(partial.Value, error) bool) {
		finishWith(yield, r.part().eachSnapshot(nil, yield))
	}
}

// Into is [Snapshots] that first brings *dst up to date, in place and at the cost
// of only what the delta added. The snapshot's State tells a field that is absent
// from one that is zero or still growing.
//
// *dst changes during the loop, so hand other goroutines the snapshot instead. If
// a second document begins, *dst is zeroed for it.
func Into[T any](r Reader, dst *T) iter.Seq2[partial.Value, error] {
	return func(yield func(partial.Value, error) bool) {
		p := r.part()
		p.admit(partial.RootsOf[T]())
		g := growing[T]{dst: dst}
		finishWith(yield, p.eachSnapshot(g.update, yield))
	}
}

// growing keeps a Go value in step with whichever document is open.
type growing[T any] struct {
	dst     *T
	doc     *partial.Document
	decoder *partial.Decoder
}

func (g *growing[T]) update(doc *partial.Document, snapshot partial.Value) error {
	if doc != g.doc {
		if g.doc != nil {
			var zero T
			*g.dst = zero
		}
		g.doc, g.decoder = doc, partial.NewDecoder(g.dst)
	}
	return g.decoder.Update(snapshot)
}

func (p *Part) eachSnapshot(update func(*partial.Document, partial.Value) error, yield func(partial.Value, error) bool) error {
	for {
		event, err := p.advance(true)
		switch {
		case err != nil:
			return p.ending(err)
		case event.Kind == partial.DocumentGrew || event.Kind == partial.DocumentClosed:
			if update != nil {
				if fault := update(event.Document, event.Value); fault != nil {
					err = p.refuse(event.Document, fault)
					break
				}
			}
			if p.hand(event.Document); !yield(event.Value, nil) {
				return nil
			}
		case event.Kind == partial.DocumentFailed:
			err = p.giveUp(event.Document.Err)
		}
		if err != nil {
			return err
		}
	}
}
