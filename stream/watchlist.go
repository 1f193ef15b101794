package stream

import (
	"errors"

	"github.com/jsondrip/jsondrip/partial"
)

// A watchlist waits for some paths to close in a document.
type watchlist struct {
	paths    []string
	pattern  partial.Pattern
	closedIn []*partial.Document // for each path, the last document it closed in

	doc     *partial.Document
	seen    partial.Value
	waiting int
}

func newWatchlist(paths []string) (*watchlist, error) {
	if len(paths) == 0 {
		return nil, errors.New("stream.Until needs a path to wait for; Next waits for a whole document")
	}
	pattern, err := partial.ParsePattern(paths...)
	return &watchlist{paths: paths, pattern: pattern, closedIn: make([]*partial.Document, len(paths))}, err
}

// look reads what a snapshot adds, and returns the value that was the last to be
// waited for, if that is in it.
func (w *watchlist) look(doc *partial.Document, snapshot partial.Value) (partial.Value, bool) {
	if doc != w.doc {
		w.doc, w.seen, w.waiting = doc, partial.Value{}, len(w.paths)
	}
	for event := range snapshot.Since(w.seen) {
		if event.Kind != partial.ValueClosed {
			continue
		}
		for i := range w.pattern.Matches(event.Value) {
			if w.closedIn[i] != doc {
				w.closedIn[i] = doc
				w.waiting--
			}
		}
		if w.waiting == 0 {
			return event.Value, true
		}
	}
	w.seen = snapshot
	return partial.Value{}, false
}

func (w *watchlist) missing(doc *partial.Document) error {
	var paths []string
	for i, path := range w.paths {
		if w.closedIn[i] != doc {
			paths = append(paths, path)
		}
	}
	return missingFrom(doc, paths...)
}
