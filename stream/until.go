package stream

import (
	"errors"
	"slices"

	"github.com/jsondrip/jsondrip/partial"
)

// Until reads until the values at all of the paths have closed, and returns the
// document as it stood at that moment. It holds no half-written string or number.
// If the document closes first, the error names the paths and is a
// [partial.ErrMissing].
//
// Until only looks ahead: the next call still gets all of the document. The stream
// may yet be cut, so be ready to undo what was started.
func Until[T any](r Reader, paths ...string) (T, error) {
	var zero T
	p := r.part()
	fields, err := newWatchlist(paths)
	if err != nil {
		return zero, err
	}
	for err == nil {
		var doc *partial.Document
		var snapshot partial.Value
		if p.cursor != nil && !p.lost && !p.orphan {
			doc, snapshot = p.cursor.Peek()
		}
		if doc == nil || doc.Err != nil || doc.Withdrawn() {
			err = p.passToDocument()
			continue
		}

		var fault error
		if moment, found := fields.look(doc, snapshot); found {
			var value T
			if value, fault = partial.Decode[T](moment.Root()); fault == nil {
				p.hand(doc)
				return value, nil
			}
		} else if doc.Open() {
			p.stream.read()
			continue
		} else {
			fault = fields.missing(doc)
			p.step(true)
		}
		err = p.refuse(doc, fault)
	}
	return zero, err
}

// passToDocument takes one event on the way to a good document.
func (p *Part) passToDocument() error {
	event, err := p.expectDocument()
	if err == nil && event.Kind == partial.DocumentFailed {
		return p.giveUp(event.Document.Err)
	}
	return err
}

// A watchlist waits for some paths to close in a document.
type watchlist struct {
	all, waiting []watched
	doc          *partial.Document
	seen         partial.Value
}

type watched struct {
	path    string
	pattern partial.Pattern
}

func newWatchlist(paths []string) (*watchlist, error) {
	if len(paths) == 0 {
		return nil, errors.New("stream.Until needs a path to wait for; Next waits for a whole document")
	}
	w := &watchlist{}
	for _, path := range paths {
		pattern, err := partial.ParsePattern(path)
		if err != nil {
			return nil, err
		}
		w.all = append(w.all, watched{path, pattern})
	}
	return w, nil
}

// look reads what a snapshot adds, and returns the value that was the last to be
// waited for, if that is in it.
func (w *watchlist) look(doc *partial.Document, snapshot partial.Value) (partial.Value, bool) {
	if doc != w.doc {
		w.doc, w.seen, w.waiting = doc, partial.Value{}, append(w.waiting[:0], w.all...)
	}
	for event := range snapshot.Since(w.seen) {
		if event.Kind != partial.ValueClosed {
			continue
		}
		w.waiting = slices.DeleteFunc(w.waiting, func(f watched) bool { return f.pattern.Match(event.Value) })
		if len(w.waiting) == 0 {
			return event.Value, true
		}
	}
	w.seen = snapshot
	return partial.Value{}, false
}

func (w *watchlist) missing(doc *partial.Document) error {
	err := partial.Blame(doc.Value, "", partial.ErrMissing)
	err.Problems = nil
	for _, f := range w.waiting {
		err.Problems = append(err.Problems, partial.Problem{Path: f.path, Message: "the document closed without this value"})
	}
	return err
}
